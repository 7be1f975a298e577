"""Aligns written lines with their standard spelling, and counts each corpus's words and replacements."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import chain
from math import log

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Indel

from engine.assets import ASSETS
from engine.text.lang.vi import strip_accents, tokens_of

# A longer block without one word in common is a rewording, and not worth the search for its alignment.
_LONGEST_BLOCK = 40
_MOST_WORDS_FOR_ONE = 6


@dataclass(frozen=True)
class Pair:
    """A line as it was written, aligned with its standard spelling.

    `standard` has an entry for each of `written`: one word, several, or none.
    """

    written: tuple[str, ...]
    standard: tuple[str, ...]

    @classmethod
    def of(cls, written: str, standard: str) -> "Pair":
        """Align two versions of one line, word by word."""
        words = composed(written).split()
        return cls(tuple(words), align(words, composed(standard).split()))

    def in_tokens(self) -> "Pair":
        """Return the pair as models read it, with punctuation apart and the standard side in lower case."""
        written: list[str] = []
        standard: list[str] = []
        for word, answer in zip(self.written, self.standard, strict=True):
            forms = [token.form for token in tokens_of(word)]
            written += forms
            standard += align(forms, [token.form for token in tokens_of(answer)]) if word != answer else forms
        return Pair(tuple(written), tuple(answer.lower() for answer in standard))


@dataclass(frozen=True, kw_only=True)
class PairCorpus:
    """One community's lines, in tokens. `plain` are further lines, which have no standard spelling."""

    train: Sequence[Pair]
    validation: Sequence[Pair] = ()
    plain: Sequence[tuple[str, ...]] = ()

    def whole(self) -> "PairCorpus":
        """Return the corpus with nothing held out, for models that only count."""
        return PairCorpus(train=[*self.train, *self.validation], plain=self.plain)


def composed(text: str) -> str:
    """Return the text in Unicode's composed form (NFC)."""
    return unicodedata.normalize("NFC", text)


def align(written: Sequence[str], standard: Sequence[str]) -> tuple[str, ...]:
    """Share out the standard words among the written ones, in order and with none left over."""
    shares: list[list[str]] = [[] for _ in written]
    for start, end, first, last in _blocks(written, standard) if written else ():
        if start == end:
            shares[max(start - 1, 0)] += standard[first:last]
        else:
            for place, share in enumerate(_align_block(written[start:end], standard[first:last]), start):
                shares[place] += share
    return tuple(" ".join(share) for share in shares)


def _blocks(written: Sequence[str], standard: Sequence[str]) -> Iterator[tuple[int, int, int, int]]:
    """Yield the bounds in both versions of each word that they share, and of each block between such words."""
    start = first = 0
    blocks = Indel.opcodes([word.lower() for word in written], [word.lower() for word in standard])
    for end, last, size in blocks.as_matching_blocks():
        if (start, first) != (end, last):
            yield start, end, first, last
        yield from ((end + n, end + n + 1, last + n, last + n + 1) for n in range(size))
        start, first = end + size, last + size


def _align_block(written: Sequence[str], standard: Sequence[str]) -> Sequence[Sequence[str]]:
    count, words = len(written), len(standard)
    if count == 1 or count > _LONGEST_BLOCK or words > _MOST_WORDS_FOR_ONE * count:
        return [standard[n * words // count : (n + 1) * words // count] for n in range(count)]
    bare_written, bare_standard = (
        [strip_accents(word.lower()) for word in side] for side in (written, standard)
    )

    @cache
    def best(place: int, used: int) -> tuple[float, tuple[Sequence[str], ...]]:
        if place == count:
            return (0.0 if used == words else -float("inf")), ()
        return max(
            (_match_score(bare_written[place], bare_standard[used:end]) + score, (standard[used:end], *rest))
            for end in range(used, min(used + _MOST_WORDS_FOR_ONE, words) + 1)
            for score, rest in [best(place + 1, end)]
        )

    return best(0, 0)[1]


def _match_score(word: str, share: Sequence[str]) -> float:
    """Score how well standard words explain a written one: by similar letters, or as their initials."""
    if not share:
        return -1.0
    initials = "".join(one[:1] for one in share)
    kept = (len(word) + len(initials) - Indel.distance(word, initials)) / 2
    return Indel.normalized_similarity(word, "".join(share)) + 0.6 * kept - 0.4 * len(share)


Replacements = Mapping[str, Mapping[str, float]]
Ids = NDArray[np.int64]

UNKNOWN, EDGE = 0, 1

_DISCOUNT = 0.8

bare = lru_cache(maxsize=1 << 16)(strip_accents)


def count_replacements(pairs: Sequence[Pair]) -> Replacements:
    """Count what each word became, commonest first and including the word itself.

    A line with several right answers counts once in all.
    """
    counts: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for pair, weight in zip(pairs, line_weights(pairs), strict=True):
        for word, answer in zip(pair.written, pair.standard, strict=True):
            counts[word.lower()][answer or word.lower()] += weight
    return {
        word: {answer: round(own[answer], 2) for answer in sorted(own, key=lambda answer: -own[answer])}
        for word, own in counts.items()
    }


def usual_replacements(pairs: Sequence[Pair]) -> dict[str, str]:
    """Return what each word most often became, where that isn't the word itself."""
    usual = {word: next(iter(answers)) for word, answers in count_replacements(pairs).items()}
    return {word: answer for word, answer in usual.items() if answer != word}


def line_weights(pairs: Sequence[Pair]) -> list[float]:
    """Return a weight for each pair, such that the pairs of one written line add up to 1."""
    repeats = Counter(pair.written for pair in pairs)
    return [1 / repeats[pair.written] for pair in pairs]


@dataclass
class Bigrams:
    """Counts of neighbouring words in the standard text. The sorted `keys` are left id × all ids + right id."""

    words: Sequence[str]
    keys: Ids
    counts: Ids

    def __post_init__(self) -> None:
        self.ids = {word: id for id, word in enumerate(self.words, EDGE + 1)}
        self._size = len(self.words) + EDGE + 1
        left = self.keys // self._size
        self.frequency = np.bincount(left, self.counts, self._size)
        self._frequency = dict(zip(self.words, self.frequency[EDGE + 1 :].tolist(), strict=True))
        self._followers = np.bincount(left, minlength=self._size)

    @classmethod
    def count(cls, lines: Sequence[Sequence[str]]) -> "Bigrams":
        """Count the lines' bigrams. Words that occur once, many of them names and typos, are left out."""
        words = [word for word, count in Counter(chain.from_iterable(lines)).most_common() if count > 1]
        ids = {word: id for id, word in enumerate(words, EDGE + 1)} | {"": EDGE}
        text = np.array([EDGE, EDGE, *(ids.get(word, UNKNOWN) for line in lines for word in (*line, ""))])
        known = (text[:-1] != UNKNOWN) & (text[1:] != UNKNOWN)
        keys = text[:-1] * (len(words) + EDGE + 1) + text[1:]
        return cls(words, *np.unique(keys[known], return_counts=True))

    def frequency_of(self, word: str) -> float:
        """Return how often the word was seen."""
        return self._frequency.get(word, 0)

    def lift(self, left: Ids, right: Ids) -> tuple[NDArray[np.float64], Ids]:
        """Return P(right | left) / P(right) with absolute discounting, and how often the two were seen together."""
        keys = left * self._size + right
        places = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
        together = np.where(self.keys[places] == keys, self.counts[places], 0)
        share = (self.frequency[right] + 1) / self.frequency.sum()
        spare = _DISCOUNT * self._followers[left] + 1
        return ((together - _DISCOUNT).clip(0) / share + spare) / (self.frequency[left] + 1), together

    def together(self, left: str, right: str) -> int:
        """Return how often `right` followed `left`."""
        key = self.ids.get(left, UNKNOWN) * self._size + self.ids.get(right, UNKNOWN)
        place = min(int(self.keys.searchsorted(key)), len(self.keys) - 1)
        return int(self.counts[place]) if self.keys[place] == key else 0

    def frequent(self, fewest: int) -> Iterator[tuple[str, str, int]]:
        """Yield the bigrams seen at least `fewest` times, with their counts. A line's edge is the empty word."""
        words, often = ["", "", *self.words], self.counts >= fewest
        for key, count in zip(self.keys[often].tolist(), self.counts[often].tolist(), strict=True):
            yield words[key // self._size], words[key % self._size], count


# A corpus's own count is mixed with this many sightings at the pooled rate.
_POOLED_WORDS, _POOLED_ANSWERS = 4, 1


@dataclass(frozen=True)
class CorpusPriors:
    """What each training corpus says of a word, before any context is read.

    `dictionaries` has each corpus's replacements. `log_ratios` has, for each word, the log of how much likelier it is
    in each corpus than overall. `glossary` has the expansions of common short forms, seen in training or not.
    """

    glossary: Mapping[str, Sequence[str]]
    dictionaries: Sequence[Replacements]
    log_ratios: Mapping[str, Sequence[float]]

    @classmethod
    def count(cls, corpora: Sequence[PairCorpus]) -> "CorpusPriors":
        """Count the priors of the corpora."""
        usage = [
            Counter(
                word.lower() for line in {*(pair.written for pair in one.train), *one.plain} for word in line
            )
            for one in corpora
        ]
        pooled = sum(usage, Counter())
        shares = [(own.total() + 1) / (pooled.total() + 1) for own in usage]
        log_ratios = {
            word: [
                round(log((own[word] / share + _POOLED_WORDS) / (count + _POOLED_WORDS)), 2)
                for own, share in zip(usage, shares, strict=True)
            ]
            for word, count in sorted(pooled.items())
            if count > 2 and word.isalnum()
        }
        return cls(_glossary(), [count_replacements(one.train) for one in corpora], log_ratios)

    def pooled(self) -> Replacements:
        """Return the replacements of all the corpora added together, commonest first."""
        counts: dict[str, dict[str, float]] = {}
        for dictionary in self.dictionaries:
            for word, answers in dictionary.items():
                own = counts.setdefault(word, {})
                for answer, count in answers.items():
                    own[answer] = own.get(answer, 0) + count
        return {word: dict(sorted(own.items(), key=lambda item: -item[1])) for word, own in counts.items()}

    def log_ratios_of(self, word: str) -> Sequence[float]:
        """Return the word's log ratio for each corpus, which is 0 for a rare word."""
        return self.log_ratios.get(word) or [0.0] * len(self.dictionaries)

    def probabilities(self, word: str, pooled: Mapping[str, float]) -> list[list[float]]:
        """Return each corpus's probability for each answer in `pooled`, which has their overall probabilities."""
        return [
            [
                (own.get(answer, 0) + _POOLED_ANSWERS * probability) / total
                for answer, probability in pooled.items()
            ]
            for dictionary in self.dictionaries
            for own in [dictionary.get(word, {})]
            for total in [sum(own.values()) + _POOLED_ANSWERS]
        ]


def _glossary() -> dict[str, list[str]]:
    lines = (ASSETS / "spelling" / "short_forms.txt").read_text(encoding="utf-8").splitlines()
    entries = (line.split(" = ") for line in lines if not line.startswith("#"))
    return {word: expansions.split(", ") for word, expansions in entries}

"""Proposes what a word may stand for: learned replacements, respellings and words typed as one."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from math import log, log1p
from typing import NamedTuple

import regex
from rapidfuzz.distance import Indel

from engine.models.vietnamese.lexicon import (
    UNKNOWN,
    Bigrams,
    CorpusPriors,
    PairCorpus,
    Replacements,
    bare,
    usual_replacements,
)
from engine.text.lang.vi import destretched, is_syllable

_FEWEST_TOGETHER = 4
_NUMBER = 25


class Splitter:
    """Proposes two words for one that may be both typed together, or their abbreviation."""

    def __init__(self, replacements: Replacements, bigrams: Bigrams) -> None:
        self._replacements, self._bigrams = replacements, bigrams
        self._phrases: dict[str, list[tuple[str, float]]] = defaultdict(list)
        for left, right, count in bigrams.frequent(_FEWEST_TOGETHER):
            if left.isalpha() and right.isalpha():
                # Words that keep to each other are the ones that people shorten.
                weight = count**2 / (bigrams.frequency_of(left) * bigrams.frequency_of(right)) ** 0.5
                first, second = bare(left), bare(right)
                for short in {first + second, first[0] + second, first[0] + second[0]}:
                    self._phrases[short].append((f"{left} {right}", weight))

    def guesses(self, word: str, most: int) -> list[tuple[str, float]]:
        """Return up to `most` phrases that the word may stand for, likeliest first, each with its weight."""
        found = dict(self._cuts(word)) | dict(self._phrases.get(bare(word), ()))
        return sorted(found.items(), key=lambda guess: -guess[1])[:most]

    def _cuts(self, word: str) -> Iterator[tuple[str, float]]:
        """Yield each way to cut the word in two, with each half in its usual standard spelling."""
        for cut in range(1, len(word)):
            if (left := self._usual(word[:cut])) and (right := self._usual(word[cut:])):
                together = self._bigrams.together(left[0].split()[-1], right[0].split()[0])
                if together or word[:cut].isdigit():
                    yield f"{left[0]} {right[0]}", (min(left[1], right[1]) * (together + 0.5)) ** 0.5

    def _usual(self, word: str) -> tuple[str, float] | None:
        if word.isdigit():
            return word, _NUMBER
        return next(iter(self._replacements.get(word, {}).items()), None)


_TONE = regex.compile("[\u0300\u0301\u0303\u0309\u0323]")
_ONSET = regex.compile("qu|gi(?=[aăâeêoôơuư])|[b-dđf-hj-np-tv-xz]*")
_RARE_SHARE, _NEGLIGIBLE = 0.01, 0.002
_CHANGES_TRIED = 8


class Respeller:
    """Proposes syllables that sound like a word.

    It is a noisy channel: P(written | standard) is the product of the onset's, the rime's and the tone's.
    """

    def __init__(self, replacements: Replacements, bigrams: Bigrams) -> None:
        self._syllables: dict[tuple[str, str], list[tuple[str, str, float]]] = defaultdict(list)
        self._weights = {
            word: bigrams.frequency_of(word) ** 0.7 for word in bigrams.words if is_syllable(bare(word))
        }
        for word, weight in self._weights.items():
            onset, rime, tone = _parts(word)
            self._syllables[onset, rime].append((word, tone, weight))
        changes = [
            (_parts(destretched(word)), _parts(answer))
            for word, answers in replacements.items()
            for answer in answers
            if answer != word and word.isalpha() and answer.isalpha()
        ]
        self._onsets, self._rimes, self._tones = (
            _change_probabilities([(written[part], standard[part]) for written, standard in changes])
            for part in range(3)
        )
        for side, probabilities in enumerate((self._onsets, self._rimes)):
            for part in sorted({key[side] for key in self._syllables}):
                for written in (part, bare(part)):
                    probabilities[written].setdefault(part, 0.3)
        self._sounding_like = lru_cache(maxsize=1 << 14)(self._find_sounds)

    def guesses(self, word: str, most: int) -> list[tuple[str, float]]:
        """Return known syllables that `word` may stand for, likeliest first, each with its weight."""
        onset, rime, tone = _parts(destretched(word))
        tones = self._tones.get(tone, {})
        found = [
            (weight * tones.get(own_tone, _RARE_SHARE), syllable)
            for weight, syllable, own_tone in self._sounding_like(onset, rime)
            if syllable != word
        ]
        return [(syllable, weight) for weight, syllable in sorted(found, reverse=True)[:most]]

    def typos(self, word: str, most: int) -> list[tuple[str, float]]:
        """Return known syllables that differ from `word` by one stray letter, or by two swapped letters."""
        word = destretched(word)
        near = (
            word[:at] + swapped + word[at + 2 :]
            for at in range(len(word))
            for swapped in (word[at + 1 : at + 2], word[at : at + 2][::-1])
        )
        found = {one: self._weights[one] for one in near if one in self._weights and one != word}
        return sorted(found.items(), key=lambda guess: -guess[1])[:most]

    def _find_sounds(self, onset: str, rime: str) -> list[tuple[float, str, str]]:
        """Return the syllables of any tone that sound like this, each with its weight and its tone."""
        return [
            (probability * weight, syllable, tone)
            for own_rime, rime_probability in self._rimes.get(rime, {}).items()
            for own_onset, onset_probability in self._onsets.get(onset, {}).items()
            if (probability := onset_probability * rime_probability) > _NEGLIGIBLE
            for syllable, tone, weight in self._syllables.get((own_onset, own_rime), ())
        ]


@lru_cache(maxsize=1 << 15)
def _parts(word: str) -> tuple[str, str, str]:
    letters = unicodedata.normalize("NFD", word)
    toneless = unicodedata.normalize("NFC", _TONE.sub("", letters))
    rime = _ONSET.sub("", toneless, count=1)
    return toneless.removesuffix(rime), rime, "".join(_TONE.findall(letters)[:1])


def _change_probabilities(changes: list[tuple[str, str]]) -> dict[str, dict[str, float]]:
    """Return the standard parts that each written part most often stands for, with P(written | standard)."""
    totals = Counter(standard for _, standard in changes)
    probabilities: dict[str, dict[str, float]] = defaultdict(dict)
    for (written, standard), count in Counter(changes).most_common():
        if len(probabilities[written]) < _CHANGES_TRIED:
            probabilities[written][standard] = (count - 0.5) / (totals[standard] + 1)
    return probabilities


MOST_CANDIDATES = 14

# The dictionary is taken to know every reading of an accented word seen this often, and mostly unchanged.
_WELL_KNOWN = 25
# Below this count, what is no syllable may be a slip or two words.
_RARE = 4


class SpellingCandidate(NamedTuple):
    """One standard spelling that a word may stand for.

    `first` and `last` are the ids of its outer words, and `weight` is its unnormalised probability. The `features`
    end with its probability in each corpus.
    """

    text: str
    first: int
    last: int
    weight: float
    features: tuple[float, ...]


class CandidateGenerator:
    """Gathers a word's candidates from the dictionaries, the glossary, the respeller and the splitter."""

    def __init__(self, priors: CorpusPriors, bigrams: Bigrams) -> None:
        self.priors, self.bigrams = priors, bigrams
        self.replacements = priors.pooled()
        self._respeller = Respeller(self.replacements, bigrams)
        self._splitter = Splitter(self.replacements, bigrams)

    @classmethod
    def count(cls, corpora: Sequence[PairCorpus]) -> "CandidateGenerator":
        """Build a generator from the corpora. Plain lines add to the bigrams, in their usual standard spelling."""
        pairs = [pair for corpus in corpora for pair in corpus.train]
        usual = usual_replacements(pairs)
        lines = [
            *{pair.written: pair.standard for pair in pairs}.values(),
            *([usual.get(word, word) for word in line] for corpus in corpora for line in corpus.plain),
        ]
        return cls(CorpusPriors.count(corpora), Bigrams.count([" ".join(line).split() for line in lines]))

    def candidates(self, word: str) -> list[SpellingCandidate]:
        """Return a lower-case token's candidates, of which the first is always the token itself."""
        short, plain = destretched(word), bare(word)
        own = self.replacements.get(word, {})
        unstretched = self.replacements.get(short, {}) if short != word else {}
        seen, seen_short = sum(own.values()), sum(unstretched.values())
        unsure = word.isalpha() and (plain == word or seen < _WELL_KNOWN or own.get(word, 0) < 0.9 * seen)
        odd = word.isalnum() and not word.isdigit() and seen < _RARE and not is_syllable(plain)
        guesses = dict(self._respeller.guesses(word, 6 if plain == word else 4) if unsure else ())
        typos = dict(self._respeller.typos(word, 2) if odd else ())
        splits = dict(self._splitter.guesses(word, 3) if odd else ())
        listed = self.priors.glossary.get(word) or self.priors.glossary.get(short, ())
        texts = dict.fromkeys(
            [word, *islice(own, 6), *listed, *islice(unstretched, 3), *guesses, *splits, *typos]
        )
        probabilities = {text: own.get(text, 0) / (seen + 0.5) for text in islice(texts, MOST_CANDIDATES)}

        frequency = self.bigrams.frequency_of
        about_word = (
            log1p(seen) / 3,
            (own.get(word, 0) + 0.25) / (seen + 0.5),
            not seen,
            bool(listed),
            log1p(frequency(word)) / 3,
            is_syllable(plain),
            plain == word,
            short != word,
            not word.isalpha(),
            min(len(word), 10) / 5,
        )
        guessed = sum(guesses.values()) + 0.05
        found = []
        for text, *by_corpus in zip(
            probabilities, *self.priors.probabilities(word, probabilities), strict=True
        ):
            parts, count, guess = text.split(), own.get(text, 0), guesses.get(text, 0)
            by_short = unstretched.get(text, 0) / (seen_short + 0.5)
            features = (
                *about_word,
                text == word,
                log1p(count) / 2,
                probabilities[text],
                log((count + 0.05) / (seen + 0.5)) / 3,
                by_short,
                log1p(100 * guess) / 3,
                guess / guessed,
                text in listed,
                text in listed[:1],
                text in typos,
                text in splits,
                log1p(splits.get(text, 0)) / 2,
                log1p(min(map(frequency, parts))) / 3,
                len(parts) > 1,
                bare(text) == plain,
                text == short,
                Indel.normalized_similarity(bare(text), plain),
                Indel.normalized_similarity(text, short),
                *by_corpus,
            )
            weight = (
                count**0.5
                + by_short
                + guess / guessed
                + 0.5 * (text == word)
                + 0.2 * (text in splits or text in listed)
            )
            first, last = self.bigrams.ids.get(parts[0], UNKNOWN), self.bigrams.ids.get(parts[-1], UNKNOWN)
            found.append(SpellingCandidate(text, first, last, weight, features))
        return found

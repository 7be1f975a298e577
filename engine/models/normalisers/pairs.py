"""What a normaliser learns from: lines as they were written, each word beside its standard spelling."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from rapidfuzz.distance import Indel

from engine.text.vi import strip_accents
from engine.text.vi_tokens import tokens_of

# A longer stretch without one word in common is a rewording, and not worth the search for its alignment.
_LONGEST_STRETCH = 40
_MOST_WORDS_FOR_ONE = 6


@dataclass(frozen=True)
class Pair:
    """`standard` has an entry for each of `written`: one word, several, or none."""

    written: tuple[str, ...]
    standard: tuple[str, ...]

    @classmethod
    def of(cls, written: str, standard: str) -> "Pair":
        """Two versions of one line, aligned word by word."""
        words = composed(written).split()
        return cls(tuple(words), align(words, composed(standard).split()))

    def in_tokens(self) -> "Pair":
        """As models read it: punctuation apart from the words, and the answers in lower case."""
        written: list[str] = []
        standard: list[str] = []
        for word, answer in zip(self.written, self.standard, strict=True):
            forms = [token.form for token in tokens_of(word)]
            written += forms
            standard += align(forms, [token.form for token in tokens_of(answer)]) if word != answer else forms
        return Pair(tuple(written), tuple(answer.lower() for answer in standard))


@dataclass(frozen=True, kw_only=True)
class Source:
    """Lines from one place, in tokens. `plain` are further lines from there, which have no answers."""

    train: Sequence[Pair]
    validation: Sequence[Pair] = ()
    plain: Sequence[tuple[str, ...]] = ()

    def whole(self) -> "Source":
        """For what is counted and not fitted, and so needs nothing held out."""
        return Source(train=[*self.train, *self.validation], plain=self.plain)


def composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def align(written: Sequence[str], standard: Sequence[str]) -> tuple[str, ...]:
    """Share out the standard words among the written ones, in order and with none left over."""
    shares: list[list[str]] = [[] for _ in written]
    for start, end, first, last in _stretches(written, standard) if written else ():
        if start == end:
            shares[max(start - 1, 0)] += standard[first:last]
        else:
            for place, share in enumerate(_shares(written[start:end], standard[first:last]), start):
                shares[place] += share
    return tuple(" ".join(share) for share in shares)


def _stretches(written: Sequence[str], standard: Sequence[str]) -> Iterator[tuple[int, int, int, int]]:
    """Each word that both versions have, and each stretch between such words."""
    start = first = 0
    blocks = Indel.opcodes([word.lower() for word in written], [word.lower() for word in standard])
    for end, last, size in blocks.as_matching_blocks():
        if (start, first) != (end, last):
            yield start, end, first, last
        yield from ((end + n, end + n + 1, last + n, last + n + 1) for n in range(size))
        start, first = end + size, last + size


def _shares(written: Sequence[str], standard: Sequence[str]) -> Sequence[Sequence[str]]:
    count, words = len(written), len(standard)
    if count == 1 or count > _LONGEST_STRETCH or words > _MOST_WORDS_FOR_ONE * count:
        return [standard[n * words // count : (n + 1) * words // count] for n in range(count)]
    sources, targets = ([strip_accents(word.lower()) for word in side] for side in (written, standard))

    @cache
    def best(place: int, used: int) -> tuple[float, tuple[Sequence[str], ...]]:
        if place == count:
            return (0.0 if used == words else -float("inf")), ()
        return max(
            (_fit(sources[place], targets[used:end]) + score, (standard[used:end], *rest))
            for end in range(used, min(used + _MOST_WORDS_FOR_ONE, words) + 1)
            for score, rest in [best(place + 1, end)]
        )

    return best(0, 0)[1]


def _fit(word: str, share: Sequence[str]) -> float:
    """A word looks like its standard form, and an abbreviation has the initials of its words."""
    if not share:
        return -1.0
    initials = "".join(one[:1] for one in share)
    kept = (len(word) + len(initials) - Indel.distance(word, initials)) / 2
    return Indel.normalized_similarity(word, "".join(share)) + 0.6 * kept - 0.4 * len(share)

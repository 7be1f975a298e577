"""What the training pairs say by counting alone: each word's replacements, and which words follow which."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from engine.models.normalisers.pairs import Pair
from engine.text.vi import strip_accents

Replacements = Mapping[str, Mapping[str, float]]
Ids = NDArray[np.int64]

UNKNOWN, EDGE = 0, 1

_DISCOUNT = 0.8

bare = lru_cache(maxsize=1 << 16)(strip_accents)


def count_replacements(pairs: Sequence[Pair]) -> Replacements:
    """Commonest first, the word itself among them. A line with several right answers counts once in all."""
    counts: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for pair, weight in zip(pairs, line_weights(pairs), strict=True):
        for word, answer in zip(pair.written, pair.standard, strict=True):
            counts[word.lower()][answer or word.lower()] += weight
    return {
        word: {answer: round(own[answer], 2) for answer in sorted(own, key=lambda answer: -own[answer])}
        for word, own in counts.items()
    }


def usual_answers(pairs: Sequence[Pair]) -> dict[str, str]:
    """What each word most often became, where that isn't the word itself."""
    usual = {word: next(iter(answers)) for word, answers in count_replacements(pairs).items()}
    return {word: answer for word, answer in usual.items() if answer != word}


def line_weights(pairs: Sequence[Pair]) -> list[float]:
    repeats = Counter(pair.written for pair in pairs)
    return [1 / repeats[pair.written] for pair in pairs]


@dataclass
class Bigrams:
    """Neighbours in the standard text. `keys`, in order, are left id × number of ids + right id."""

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
        """Words that occur once, many of them names and slips, are left out."""
        words = [word for word, count in Counter(chain.from_iterable(lines)).most_common() if count > 1]
        ids = {word: id for id, word in enumerate(words, EDGE + 1)} | {"": EDGE}
        text = np.array([EDGE, EDGE, *(ids.get(word, UNKNOWN) for line in lines for word in (*line, ""))])
        known = (text[:-1] != UNKNOWN) & (text[1:] != UNKNOWN)
        keys = text[:-1] * (len(words) + EDGE + 1) + text[1:]
        return cls(words, *np.unique(keys[known], return_counts=True))

    def frequency_of(self, word: str) -> float:
        return self._frequency.get(word, 0)

    def attraction(self, left: Ids, right: Ids) -> tuple[NDArray[np.float64], Ids]:
        """P(right | left) / P(right) with absolute discounting, and how often the two were seen together."""
        keys = left * self._size + right
        places = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
        together = np.where(self.keys[places] == keys, self.counts[places], 0)
        share = (self.frequency[right] + 1) / self.frequency.sum()
        spare = _DISCOUNT * self._followers[left] + 1
        return ((together - _DISCOUNT).clip(0) / share + spare) / (self.frequency[left] + 1), together

    def together(self, left: str, right: str) -> int:
        key = self.ids.get(left, UNKNOWN) * self._size + self.ids.get(right, UNKNOWN)
        place = min(int(self.keys.searchsorted(key)), len(self.keys) - 1)
        return int(self.counts[place]) if self.keys[place] == key else 0

    def frequent(self, fewest: int) -> Iterator[tuple[str, str, int]]:
        """A line's edge is the empty word."""
        words, often = ["", "", *self.words], self.counts >= fewest
        for key, count in zip(self.keys[often].tolist(), self.counts[often].tolist(), strict=True):
            yield words[key // self._size], words[key % self._size], count

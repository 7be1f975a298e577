"""Describes every candidate of every token by its features, and scores the candidates."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.models.vietnamese.candidates import Proposer
from engine.models.vietnamese.lexicon import EDGE, Bigrams, Ids


def rank(weights: Mapping[str, Any], features: Any) -> Any:
    """A score per row. It takes torch's tensors in training and NumPy's arrays in use, which so needs no torch."""
    hidden = (features @ weights["first"] + weights["first_bias"]).clip(min=0)
    hidden = (hidden @ weights["second"] + weights["second_bias"]).clip(min=0)
    return hidden @ weights["last"]


_EDGE_TOKEN = "\n"
# A neighbour's reading counts as context from this chance up.
_PLAUSIBLE = 0.02


@dataclass(frozen=True)
class Lattice:
    """Lines lie end to end with an edge token between them. A token's rows start at `starts`, itself first.

    `starts`, `sizes` and `line` are per token. `texts` and `owner`, a row's token, are per row. Only the
    `contested` rows, those of tokens with several, have `features`.
    """

    starts: Ids
    sizes: Ids
    line: Ids
    texts: list[str]
    owner: Ids
    contested: Ids
    features: NDArray[np.float32]


class _Word(NamedTuple):
    """`rows` has, for each candidate: the ids of its first and last word, its chance, and its features."""

    texts: list[str]
    rows: NDArray[np.float32]
    leaning: Sequence[float]


class LatticeBuilder:
    def __init__(self, proposer: Proposer) -> None:
        self.proposer = proposer
        self._word = lru_cache(maxsize=1 << 16)(self._describe)

    def build(self, lines: Sequence[Sequence[str]]) -> Lattice:
        tokens = [_EDGE_TOKEN, *(token for line in lines for token in (*line, _EDGE_TOKEN))]
        words = [self._word(token.lower()) for token in tokens]
        sizes = np.array([len(word.texts) for word in words])
        rows = np.concatenate([word.rows for word in words])
        owner = np.repeat(np.arange(len(words)), sizes)
        line = np.repeat(np.arange(len(lines) + 1), [1, *(len(line) + 1 for line in lines)])
        starts, contested = sizes.cumsum() - sizes, np.flatnonzero(sizes[owner] > 1)

        token, own = owner[contested], rows[contested, 3:]
        context = _context(self.proposer.bigrams, rows, owner, contested)
        gains = context - context[contested.searchsorted(starts[token])]
        likeness = _likeness(np.array([word.leaning for word in words]), line)[token]
        chance_there = (likeness * own[:, -likeness.shape[1] :]).sum(axis=1, keepdims=True)
        parts = [own, context, gains, _shapes(tokens, line)[token], likeness, chance_there]
        texts = [text for word in words for text in word.texts]
        return Lattice(starts, sizes, line, texts, owner, contested, np.hstack(parts, dtype=np.float32))

    def _describe(self, word: str) -> _Word:
        if word == _EDGE_TOKEN:
            stop = self._describe(".")
            stop.rows[0, :3] = EDGE, EDGE, 1
            return _Word([""], stop.rows[:1], stop.leaning)
        found = self.proposer.candidates(word)
        total = sum(one.weight for one in found)
        rows = np.array(
            [(one.first, one.last, one.weight / total, *one.features) for one in found], np.float32
        )
        return _Word([one.text for one in found], rows, self.proposer.habits.leaning(word))


def spread(starts: Ids, sizes: Ids) -> tuple[Ids, Ids]:
    """Ranges laid end to end: for each member, the number of its range and its own value."""
    which = np.repeat(np.arange(len(sizes)), sizes)
    return which, np.arange(len(which)) + (starts - sizes.cumsum() + sizes)[which]


def _context(bigrams: Bigrams, rows: NDArray[np.float32], owner: Ids, contested: Ids) -> NDArray[Any]:
    """How well each contested row suits the word on either side, averaged over what that word may stand for."""
    (first, last), chance = rows[:, :2].astype(np.int64).T, rows[:, 2]
    plausible = np.flatnonzero(chance >= _PLAUSIBLE)
    sizes = np.bincount(owner[plausible], minlength=owner[-1] + 1)
    starts = sizes.cumsum() - sizes
    columns = []
    for side in (-1, 1):
        which, places = spread(starts[owner[contested] + side], sizes[owner[contested] + side])
        own, other = contested[which], plausible[places]
        left, right = (other, own) if side < 0 else (own, other)
        for values in bigrams.attraction(last[left], first[right]):
            columns.append(np.log(np.bincount(which, chance[other] * values, len(contested)) + 0.1) / 2)
    return np.stack(columns, axis=1)


def _likeness(leanings: NDArray[Any], line: Ids) -> NDArray[Any]:
    """For each token, how like each corpus its line is: naive Bayes, tempered."""
    sums = np.stack([np.bincount(line, column) for column in leanings.T], axis=1)
    odds = np.exp((sums - sums.max(axis=1, keepdims=True)) / 2)
    return (odds / odds.sum(axis=1, keepdims=True))[line]


def _shapes(tokens: Sequence[str], line: Ids) -> NDArray[Any]:
    """Capitals, and how freely accents are used nearby and in the line: some people type none."""
    flags = np.frombuffer(b"".join(map(_shape, tokens)), dtype=bool)
    letters, plain, capital, upper, number = flags.reshape(len(tokens), -1).T
    words, accented = np.bincount(line, letters), letters & ~plain
    accents, capitals = (np.bincount(line, flag) / (words + 0.5) for flag in (accented, upper))
    beside = [np.roll(flag, side) for flag in (accented, letters, number) for side in (1, -1)]
    return np.stack(
        [capital, upper, accents[line], capitals[line], np.log1p(words[line]) / 3, *beside], axis=1
    )


@lru_cache(maxsize=1 << 16)
def _shape(token: str) -> bytes:
    return bytes([token.isalpha(), token.isascii(), token[0].isupper(), token.isupper(), token[0].isdigit()])

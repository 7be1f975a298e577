"""Every candidate of every token in a batch of lines, described in its context: the rows that are ranked."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.models.normalisers.candidates import Proposer
from engine.models.normalisers.lexicon import EDGE, UNKNOWN, Bigrams, Ids

_EDGE_TOKEN = "\n"
# A neighbour's reading counts as context from this chance up.
_PLAUSIBLE = 0.02


@dataclass(frozen=True)
class Lattice:
    """Lines lie end to end with an edge token between them. A token's rows start at `starts`, itself first.

    Per token: `starts`, `sizes`, `line` and `words`, its number in the ranker's own vocabulary.
    Per row: `texts`, `answers` in that vocabulary, `owner`, its token, and `features`.
    """

    starts: Ids
    sizes: Ids
    line: Ids
    words: Ids
    texts: list[str]
    answers: Ids
    owner: Ids
    features: NDArray[np.float32]


class _Word(NamedTuple):
    """`rows` has, per candidate: the ids of its first and last word and of itself, its chance, its features."""

    texts: list[str]
    rows: NDArray[np.float32]
    id: int
    leaning: Sequence[float]


class LatticeBuilder:
    def __init__(self, proposer: Proposer, vocabulary: Sequence[str]) -> None:
        self._proposer = proposer
        self._ids = {word: id for id, word in enumerate(vocabulary, EDGE + 1)} | {_EDGE_TOKEN: EDGE}
        self._word = lru_cache(maxsize=1 << 16)(self._describe)

    def build(self, lines: Sequence[Sequence[str]]) -> Lattice:
        tokens = [_EDGE_TOKEN, *(token for line in lines for token in (*line, _EDGE_TOKEN))]
        words = [self._word(token.lower()) for token in tokens]
        sizes = np.array([len(word.texts) for word in words])
        rows = np.concatenate([word.rows for word in words])
        owner = np.repeat(np.arange(len(words)), sizes)
        line = np.repeat(np.arange(len(lines) + 1), [1, *(len(line) + 1 for line in lines)])
        first, last, answers = rows[:, :3].astype(np.int64).T
        context = _context(self._proposer.bigrams, owner, first, last, rows[:, 3])
        starts = sizes.cumsum() - sizes
        gains = context - context[starts][owner]
        likeness = _likeness(np.array([word.leaning for word in words]), line)[owner]
        # The last column is the candidate's chance in the sources that the line is like.
        expected = (likeness * rows[:, -likeness.shape[1] :]).sum(axis=1, keepdims=True)
        shapes = _shapes(tokens, line)[owner]
        features = np.hstack([rows[:, 4:], context, gains, shapes, likeness, expected], dtype=np.float32)
        texts = [text for word in words for text in word.texts]
        return Lattice(
            starts, sizes, line, np.array([word.id for word in words]), texts, answers, owner, features
        )

    def _describe(self, word: str) -> _Word:
        found = self._proposer.candidates(word if word != _EDGE_TOKEN else ".")
        total = sum(one.weight for one in found)
        rows = np.array(
            [
                (one.first, one.last, self._ids.get(one.text, UNKNOWN), one.weight / total, *one.features)
                for one in found
            ],
            dtype=np.float32,
        )
        if word == _EDGE_TOKEN:
            found, rows = found[:1], rows[:1]
            rows[0, :4] = EDGE
        return _Word(
            [one.text for one in found],
            rows,
            self._ids.get(word, UNKNOWN),
            self._proposer.habits.leaning(word),
        )


def spread(starts: Ids, sizes: Ids) -> tuple[Ids, Ids]:
    """Ranges laid end to end: for each member, the number of its range and its own value."""
    which = np.repeat(np.arange(len(sizes)), sizes)
    return which, np.arange(len(which)) + (starts - sizes.cumsum() + sizes)[which]


def _context(bigrams: Bigrams, owner: Ids, first: Ids, last: Ids, chance: NDArray[Any]) -> NDArray[Any]:
    """How well each row suits the word on either side, averaged over what that word may stand for."""
    plausible = np.flatnonzero(chance >= _PLAUSIBLE)
    sizes = np.bincount(owner[plausible], minlength=owner[-1] + 1)
    starts = sizes.cumsum() - sizes
    contested = np.flatnonzero(np.bincount(owner)[owner] > 1)
    columns = []
    for side in (-1, 1):
        which, places = spread(starts[owner[contested] + side], sizes[owner[contested] + side])
        own, other = contested[which], plausible[places]
        left, right = (other, own) if side < 0 else (own, other)
        attraction, together = bigrams.attraction(last[left], first[right])
        for values in (attraction, together):
            columns.append(np.log(np.bincount(own, chance[other] * values, len(owner)) + 0.1) / 2)
    return np.stack(columns, axis=1)


def _likeness(leanings: NDArray[Any], line: Ids) -> NDArray[Any]:
    """For each token, how like each source its line is: naive Bayes, tempered."""
    sums = np.stack([np.bincount(line, column) for column in leanings.T], axis=1)
    odds = np.exp((sums - sums.max(axis=1, keepdims=True)) / 2)
    return (odds / odds.sum(axis=1, keepdims=True))[line]


def _shapes(tokens: Sequence[str], line: Ids) -> NDArray[Any]:
    """Capitals, and how freely accents are used nearby and in the line: some people type none."""
    letters, plain, capital, upper, number = np.array(
        [(one.isalpha(), one.isascii(), one[0].isupper(), one.isupper(), one[0].isdigit()) for one in tokens]
    ).T
    words, accented = np.bincount(line, letters), letters & ~plain
    accents, capitals = (np.bincount(line, flag) / (words + 0.5) for flag in (accented, upper))
    beside = [np.roll(flag, side) for flag in (accented, letters, number) for side in (1, -1)]
    return np.stack(
        [capital, upper, accents[line], capitals[line], np.log1p(words[line]) / 3, *beside], axis=1
    )

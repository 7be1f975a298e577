"""Turns a preprocessed sample into the classifiers' features: counts, sequences and ordered patterns."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix, hstack

from engine.lab.density.sample import Sample

Numbers = NDArray[np.int64]

# Support counts cases, since the posts of one case often copy each other.
MIN_SUPPORT = 2
LONGEST = 5
WIDEST_GAP = 3
GAP = "…"
# Few different elements make nearly every pattern frequent. Growth stops before a length with more to try.
_MOST_CANDIDATES = 5_000_000


@dataclass(frozen=True)
class Patterns:
    """Holds the frequent ordered patterns of a sample.

    `found` has a 1 for each message and pattern in it. A pattern is its `parent`, perhaps a gap, and `last`.
    """

    found: csr_matrix
    parent: Numbers
    gapped: Numbers
    last: Numbers

    def spelling(self, pattern: int, elements: Sequence[str]) -> list[str]:
        """Return a pattern's elements in order, with `GAP` where it skips some."""
        before = [] if self.parent[pattern] < 0 else self.spelling(self.parent[pattern], elements)
        return [*before, *[GAP] * self.gapped[pattern], elements[self.last[pattern]]]


def mine(sequences: Sequence[Numbers], cases: NDArray[np.intp]) -> Patterns:
    """Find the frequent patterns by growing them one element at a time. It never sees the labels."""
    text = np.concatenate([np.append(sequence, [-1] * (WIDEST_GAP + 1)) for sequence in sequences])
    message_at = np.repeat(np.arange(len(sequences)), [len(one) + WIDEST_GAP + 1 for one in sequences])
    size = text.max() + 1
    # Each occurrence is where it ends, and one number for its parent + 1, its gap and its last element.
    ends = np.flatnonzero(text >= 0)
    keys = text[ends]
    kept_keys: list[Numbers] = []
    blocks = []
    while True:
        distinct, pattern = np.unique(keys, return_inverse=True)
        frequent = _presence(cases[message_at[ends]], pattern, cases.max() + 1).getnnz(axis=0) >= MIN_SUPPORT
        renumbered = (np.cumsum(frequent) - 1)[pattern]
        places = np.sort((renumbered * len(text) + ends)[frequent[pattern]])
        pattern, ends = np.divmod(places[np.diff(places, prepend=-1) > 0], len(text))
        blocks.append(_presence(message_at[ends], pattern, len(sequences)))
        parents = pattern + sum(map(len, kept_keys)) + 1
        kept_keys.append(distinct[frequent])
        if len(blocks) == LONGEST or len(ends) * (WIDEST_GAP + 1) > _MOST_CANDIDATES:
            break
        steps = np.arange(1, WIDEST_GAP + 2)
        ends = ends[:, None] + steps
        keys = (parents[:, None] * 2 + (steps > 1)) * size + text[ends]
        keys, ends = keys[text[ends] >= 0], ends[text[ends] >= 0]
    before, last = np.divmod(np.concatenate(kept_keys), size)
    return Patterns(hstack(blocks, "csr"), before // 2 - 1, before % 2, last)


def _presence(rows: NDArray[np.integer], columns: Numbers, height: int) -> csr_matrix:
    shape = (height, columns.max(initial=-1) + 1)
    return csr_matrix((np.ones(len(rows), bool), (rows, columns)), shape).astype(np.float32)


class Features:
    """Holds a sample under one preprocessing.

    `sequences` hold each message's elements as indices into `elements`.
    """

    def __init__(self, sample: Sample, documents: Sequence[Sequence[str]]) -> None:
        index: dict[str, int] = {}
        self.sample = sample
        self.sequences = [
            np.array([index.setdefault(element, len(index)) for element in document], np.int64)
            for document in documents
        ]
        self.elements = list(index)
        self.total = sum(map(len, documents))

    @cached_property
    def counts(self) -> csr_matrix:
        """Return how often each message has each element."""
        rows = np.repeat(np.arange(len(self.sequences)), list(map(len, self.sequences)))
        shape = (len(self.sequences), len(self.elements))
        return csr_matrix((np.ones(self.total), (rows, np.concatenate(self.sequences))), shape)

    @cached_property
    def patterns(self) -> Patterns:
        """Return the sample's frequent patterns."""
        return mine(self.sequences, self.sample.cases)

    def frequencies(self, fold: int) -> np.ndarray:
        """Return how many messages outside the fold have each element."""
        return self.counts[self.sample.folds != fold].getnnz(axis=0)

    def tfidf(self, fold: int) -> csr_matrix:
        """Return every message's tf-idf (Equation 1), with the elements and idf of those outside the fold."""
        frequencies = self.frequencies(fold)
        known = frequencies > 0
        idf = np.log((self.sample.folds != fold).sum() / frequencies[known])
        return self.counts[:, known].multiply(idf).tocsr()

"""A sample under one preprocessing, in the forms that the classifiers read."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy.sparse import csr_matrix

from engine.density.patterns import Patterns, mine
from engine.density.sample import Sample


class Features:
    """`sequences` hold each message's elements as indices into `elements`."""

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
        rows = np.repeat(np.arange(len(self.sequences)), list(map(len, self.sequences)))
        shape = (len(self.sequences), len(self.elements))
        return csr_matrix((np.ones(self.total), (rows, np.concatenate(self.sequences))), shape)

    @cached_property
    def patterns(self) -> Patterns:
        return mine(self.sequences, self.sample.cases)

    def frequencies(self, fold: int) -> np.ndarray:
        """How many messages outside the fold have each element."""
        return self.counts[self.sample.folds != fold].getnnz(axis=0)

    def tfidf(self, fold: int) -> csr_matrix:
        """The paper's Equation 1, for every message, with the elements and idf of those outside the fold."""
        frequencies = self.frequencies(fold)
        known = frequencies > 0
        idf = np.log((self.sample.folds != fold).sum() / frequencies[known])
        return self.counts[:, known].multiply(idf).tocsr()

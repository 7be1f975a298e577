"""Differential evolution's operators, on centres whose categories are probability vectors."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np


@dataclass(frozen=True)
class Genes:
    """Equations 7 and 9: a number is one gene, and a category one gene per option.

    `widths` are each column's number of categories, or 0 for numbers. Leading axes are kept.
    """

    widths: np.ndarray

    @cached_property
    def _starts(self) -> np.ndarray:
        return np.cumsum([0, *np.maximum(self.widths, 1)])

    def __len__(self) -> int:
        return int(self._starts[-1])

    def of(self, centres: np.ndarray) -> np.ndarray:
        genes = np.zeros((*centres.shape[:-1], len(self)))
        places = self._starts[:-1] + np.where(self.widths, centres, 0).astype(int)
        np.put_along_axis(genes, places, np.where(self.widths, 1, centres), axis=-1)
        return genes

    def centres(self, genes: np.ndarray) -> np.ndarray:
        centres = np.take(genes, self._starts[:-1], axis=-1)
        for column in np.flatnonzero(self.widths):
            centres[..., column] = genes[..., self._starts[column] : self._starts[column + 1]].argmax(axis=-1)
        return centres


@dataclass(frozen=True, kw_only=True)
class Evolution:
    """The settings of a search: the paper's Np, MaxGs, F and Cr, and s of the corrected Equation 11."""

    genes: Genes
    population: int
    generations: int
    mutation: float
    crossover: float
    separation: float
    random: np.random.Generator

    def donors(self) -> np.ndarray:
        """(3, population): for each individual, three different others."""
        lots = self.random.random((self.population, self.population))
        np.fill_diagonal(lots, np.inf)
        return lots.argsort(axis=0)[:3]

    def trials(self, targets: np.ndarray, donors: np.ndarray) -> np.ndarray:
        """Equations 2 and 3, on genes of shape (individuals, clusters, genes) and three such donors."""
        base, plus, minus = donors
        mutants = np.clip(base + self.mutation * (plus - minus), 0, 1)
        crossed = self.random.random((len(targets), targets[0].size)) <= self.crossover
        crossed[np.arange(len(targets)), self.random.integers(targets[0].size, size=len(targets))] = True
        return np.where(crossed.reshape(targets.shape), mutants, targets)

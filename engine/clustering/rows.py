"""The rows that a search works on: each different row once, with a weight."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.clustering import gower, medians


@dataclass(frozen=True)
class Rows:
    """`values` are (columns, rows). A weight is the row's count over its number of known columns."""

    values: np.ndarray
    weights: np.ndarray
    categorical: np.ndarray

    @classmethod
    def distinct(cls, values: np.ndarray, categorical: np.ndarray) -> "Rows":
        known = np.isfinite(values).sum(axis=0)
        _, first, counts = np.unique(
            np.nan_to_num(values.T, nan=-1), axis=0, return_index=True, return_counts=True
        )
        filled = known[first] > 0
        first, counts = first[filled], counts[filled]
        return cls(np.ascontiguousarray(values[:, first]), counts / known[first], categorical)

    def __len__(self) -> int:
        return len(self.weights)

    def sample(self, size: int, random: np.random.Generator) -> "Rows":
        """Priority sampling: a heavy row is sure to stay, and a light one stands for those left out."""
        if len(self) <= size:
            return self
        priorities = self.weights / (1 - random.random(len(self)))
        order = np.argsort(-priorities)
        weights = np.maximum(self.weights[order[:size]], priorities[order[size]])
        return Rows(np.ascontiguousarray(self.values[:, order[:size]]), weights, self.categorical)

    def objective(self, centres: np.ndarray, separation: float) -> float:
        factors = gower.separation_factors(centres, separation)
        return gower.objective(self.values, self.weights, centres, factors)

    def centre_on(self, row: int) -> np.ndarray:
        return np.where(np.isnan(self.values[:, row]), self._levels.overall, self.values[:, row])

    def centres_of(self, labels: np.ndarray) -> np.ndarray:
        return medians.centres_of(self._levels, self.weights, labels, labels.max() + 1)

    def refined(self, centres: np.ndarray) -> np.ndarray:
        return medians.refine(self.values, self._levels, self.weights, centres)

    @cached_property
    def _levels(self) -> medians.Levels:
        return medians.levels_of(self.values, self.weights, self.categorical)

"""Encodes a mixed table as numbers, and measures and minimises Gower's distance on it.

`values` are encoded (columns, rows) and `centres` are (clusters, columns). The signatures make
Numba compile on import, or load what it compiled before, so that no fit is timed with it.

Every cluster keeps a tally of weight per distinct value, so a step costs only the rows that moved
and the centres that changed.
"""

from collections.abc import Collection, Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from numba import njit, typeof
from pandas.api.types import is_bool_dtype, is_numeric_dtype


@dataclass(frozen=True)
class Encoding:
    """Encodes a table as numbers: those are scaled to their range, categories are numbered, and a gap is NaN.

    A column has either `categories`, or a `low` and a `span`. Encoded `values` are (columns, rows), so that
    the compiled loops run along a column.
    """

    names: pd.Index
    categories: dict[int, pd.Index]
    low: np.ndarray
    span: np.ndarray

    @classmethod
    def of(cls, table: pd.DataFrame, categorical: Collection[Hashable] = ()) -> "Encoding":
        """Learn the ranges and categories of a table's columns.

        A column that doesn't hold numbers is categorical whether it is named or not.
        """
        if unknown := [name for name in categorical if name not in table.columns]:
            raise ValueError(f"categorical names {unknown}, but the columns are {list(table.columns)}.")
        categories = {}
        low, span = np.zeros(table.shape[1]), np.ones(table.shape[1])
        for position, (name, column) in enumerate(table.items()):
            known = column.dropna().infer_objects()
            if known.empty:
                span[position] = np.nan
            elif name in categorical or is_bool_dtype(known) or not is_numeric_dtype(known):
                categories[position] = pd.Index(known.unique(), dtype=object)
            else:
                low[position] = known.min()
                span[position] = known.max() - low[position] or 1
                if not np.isfinite(span[position]):
                    raise ValueError(f"Column {name!r} holds an infinite number.")
        return cls(table.columns, categories, low, span)

    @property
    def widths(self) -> np.ndarray:
        """Return each column's number of categories, which is 0 for numbers."""
        return np.array([len(self.categories.get(position, ())) for position in range(len(self.names))])

    def encode(self, table: pd.DataFrame) -> np.ndarray:
        """Return the table as (columns, rows).

        A new category differs from all known ones. A column that was empty stays empty.
        """
        values = np.full(table.shape[::-1], np.nan)
        for position, (_, column) in enumerate(table.items()):
            if position in self.categories:
                codes = self.categories[position].get_indexer(column.astype(object))
                values[position] = np.where(column.isna(), np.nan, codes)
            elif not np.isnan(self.span[position]):
                numbers = column.to_numpy(float, na_value=np.nan)
                values[position] = (numbers - self.low[position]) / self.span[position]
        return values

    def decode(self, centres: np.ndarray) -> pd.DataFrame:
        """Return (clusters, columns) centres in the table's own units and categories."""
        table = pd.DataFrame(centres * self.span + self.low)
        for position, categories in self.categories.items():
            table[position] = categories[centres[:, position].astype(int)].infer_objects()
        return table.set_axis(self.names, axis=1)


@njit("void(f8[:, ::1], f8[:], f8[::1])", cache=True, nogil=True)
def sum_differences(values: np.ndarray, point: np.ndarray, sums: np.ndarray) -> None:
    """Write Gower's numerator from each row to a point into `sums`.

    Each difference is capped at 1, so one formula also serves category numbers.
    """
    sums[:] = 0
    for column in range(len(values)):
        cells, own = values[column], point[column]
        for row in range(len(sums)):
            difference = abs(cells[row] - own)
            sums[row] += 1.0 if difference >= 1 else difference if difference > 0 else 0.0  # 0 for NaN


@njit("f8[:, ::1](f8[:, ::1], f8[:, :])", cache=True, nogil=True)
def differences(values: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Return Gower's numerator from each point to each row, as (points, rows)."""
    sums = np.empty((len(points), values.shape[1]))
    for point in range(len(points)):
        sum_differences(values, points[point], sums[point])
    return sums


def distances(values: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Return Gower's distance from each point to each row, as (points, rows).

    It is the mean difference over the columns that both have, and 1 if there is none.
    """
    shared = np.isfinite(points).astype(np.float32) @ np.isfinite(values).astype(np.float32)
    sums = differences(values, points)
    sums[shared == 0] = 1
    return np.divide(sums, np.maximum(shared, 1, out=shared), out=sums)


def pairwise(values: np.ndarray) -> np.ndarray:
    """Return the distances between all rows, which the indices and hierarchical clustering need but DEK doesn't."""
    matrix = distances(values, values.T)
    np.fill_diagonal(matrix, 0)
    return matrix


def separation_factors(centres: np.ndarray, separation: float) -> np.ndarray:
    """Return 1 / ln(e + s·D) for each centre, where D is its mean distance to the others.

    The paper prints 1 / ln(D), which is negative since D is at most 1, and so rewards bad clusters.
    """
    if not separation or len(centres) == 1:
        return np.ones(len(centres))
    sums = differences(np.ascontiguousarray(centres.T), centres).sum(axis=1)
    return 1 / np.log(np.e + separation * sums / np.isfinite(centres[0]).sum() / (len(centres) - 1))


@njit("f8(f8[:, ::1], f8[::1], f8[:, ::1], f8[::1])", cache=True, nogil=True, fastmath={"reassoc"})
def objective(values: np.ndarray, weights: np.ndarray, centres: np.ndarray, factors: np.ndarray) -> float:
    """Return the cost of these centres (Equation 5).

    A row's weight holds Gower's denominator, which is the same for every centre.
    """
    least, sums = np.full(len(weights), np.inf), np.empty(len(weights))
    for cluster in range(len(centres)):
        sum_differences(values, centres[cluster], sums)
        for row in range(len(weights)):
            least[row] = min(least[row], sums[row] * factors[cluster])
    total = 0.0
    for row in range(len(weights)):
        total += least[row] * weights[row]
    return total


def own_distances(values: np.ndarray, centres: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Return each row's distance to its cluster's centre, which is 0 for a row with no value."""
    sums = differences(values, centres)[labels, np.arange(len(labels))]
    return sums / np.maximum(np.isfinite(values).sum(axis=0), 1)


_MOST_STEPS = 100
# Tallies are sums and differences of fractions, so equal weights agree only to about this.
_ROUNDING = 1e-9


class Levels(NamedTuple):
    """Holds every column's distinct values in order, end to end: column j has `starts[j]` up to `starts[j + 1]`.

    `places` is (rows, columns) and points into `values`, or is -1 for a gap. `overall` is the centre of all
    rows, which stands in for a column that no member of a cluster has.
    """

    values: np.ndarray
    starts: np.ndarray
    places: np.ndarray
    categorical: np.ndarray
    overall: np.ndarray


def levels_of(values: np.ndarray, weights: np.ndarray, categorical: np.ndarray) -> Levels:
    """Index each column's distinct values, so that medians and modes can be found from tallies."""
    distinct = [np.unique(column[np.isfinite(column)]) for column in values]
    starts = np.cumsum([0, *map(len, distinct)], dtype=np.int64)
    places = np.empty(values.shape[::-1], np.int32)
    for column, cells in enumerate(values):
        places[:, column] = np.where(
            np.isnan(cells), -1, starts[column] + distinct[column].searchsorted(cells)
        )
    levels = Levels(np.concatenate(distinct), starts, places, categorical, np.full(len(values), np.nan))
    return levels._replace(overall=centres_of(levels, weights, np.zeros(len(weights), np.int64), 1)[0])


@njit(cache=True, inline="always")
def _count(places: np.ndarray, row: int, weight: float, tally: np.ndarray, totals: np.ndarray) -> None:
    for column in range(len(totals)):
        if places[row, column] >= 0:
            tally[places[row, column]] += weight
            totals[column] += weight


@njit(cache=True)
def _recentre(levels: Levels, tally: np.ndarray, totals: np.ndarray, centre: np.ndarray) -> bool:
    """Whether the centre moved."""
    moved = False
    for column in range(len(centre)):
        place = levels.starts[column]
        if totals[column] < _ROUNDING:
            value = levels.overall[column]
        elif levels.categorical[column]:
            for other in range(place + 1, levels.starts[column + 1]):
                if tally[other] > tally[place] + _ROUNDING:
                    place = other
            value = levels.values[place]
        else:
            lacking = totals[column] / 2 - tally[place]
            while lacking > _ROUNDING:
                place += 1
                lacking -= tally[place]
            value = levels.values[place]
        moved |= abs(value - centre[column]) > 0
        centre[column] = value
    return moved


_LEVELS = typeof(
    Levels(np.zeros(1), np.zeros(1, np.int64), np.zeros((1, 1), np.int32), np.zeros(1, bool), np.zeros(1))
)
_VECTOR, _MATRIX = typeof(np.zeros(1)), typeof(np.zeros((1, 1)))


@njit((_LEVELS, _VECTOR, typeof(np.zeros(1, np.int64)), typeof(1)), cache=True, nogil=True)
def centres_of(levels: Levels, weights: np.ndarray, labels: np.ndarray, clusters: int) -> np.ndarray:
    """Return each cluster's weighted medians and modes, as (clusters, columns)."""
    centres = np.zeros((clusters, len(levels.overall)))
    for cluster in range(clusters):
        tally, totals = np.zeros(len(levels.values)), np.zeros(len(levels.overall))
        for row in range(len(labels)):
            if labels[row] == cluster:
                _count(levels.places, row, weights[row], tally, totals)
        _recentre(levels, tally, totals, centres[cluster])
    return centres


@njit((_MATRIX, _LEVELS, _VECTOR, _MATRIX), cache=True, nogil=True)
def refine(values: np.ndarray, levels: Levels, weights: np.ndarray, start: np.ndarray) -> np.ndarray:
    """Assign rows and recentre clusters in turn, until no centre moves."""
    centres = start.copy()
    clusters, rows = len(centres), len(weights)
    sums = differences(values, centres)
    tallies, totals = np.zeros((clusters, len(levels.values))), np.zeros(centres.shape)
    labels, nearest, least = np.full(rows, -1), np.empty(rows, np.int64), np.empty(rows)
    for _ in range(_MOST_STEPS):
        least[:] = np.inf
        for cluster in range(clusters):
            for row in range(rows):
                nearest[row] = cluster if sums[cluster, row] < least[row] else nearest[row]
                least[row] = min(least[row], sums[cluster, row])
        touched = np.zeros(clusters, np.bool_)
        for row in range(rows):
            old, new = labels[row], nearest[row]
            if old != new:
                _count(levels.places, row, weights[row], tallies[new], totals[new])
                touched[new], labels[row] = True, new
                if old >= 0:
                    _count(levels.places, row, -weights[row], tallies[old], totals[old])
                    touched[old] = True
        settled = True
        for cluster in range(clusters):
            if touched[cluster] and _recentre(levels, tallies[cluster], totals[cluster], centres[cluster]):
                sum_differences(values, centres[cluster], sums[cluster])
                settled = False
        if settled:
            break
    return centres


@dataclass(frozen=True)
class WeightedRows:
    """Holds the rows that a search clusters.

    `values` are (columns, rows). A weight is the row's count over its number of known columns.
    """

    values: np.ndarray
    weights: np.ndarray
    categorical: np.ndarray

    @classmethod
    def distinct(cls, values: np.ndarray, categorical: np.ndarray) -> "WeightedRows":
        """Return the different rows, weighted by how often they occur. Rows with no value are left out."""
        known = np.isfinite(values).sum(axis=0)
        _, first, counts = np.unique(
            np.nan_to_num(values.T, nan=-1), axis=0, return_index=True, return_counts=True
        )
        filled = known[first] > 0
        first, counts = first[filled], counts[filled]
        return cls(np.ascontiguousarray(values[:, first]), counts / known[first], categorical)

    def __len__(self) -> int:
        return len(self.weights)

    def sample(self, size: int, random: np.random.Generator) -> "WeightedRows":
        """Return at most `size` rows by priority sampling.

        A heavy row is sure to stay, and a light one stands for those left out.
        """
        if len(self) <= size:
            return self
        priorities = self.weights / (1 - random.random(len(self)))
        order = np.argsort(-priorities)
        weights = np.maximum(self.weights[order[:size]], priorities[order[size]])
        return WeightedRows(np.ascontiguousarray(self.values[:, order[:size]]), weights, self.categorical)

    def objective(self, centres: np.ndarray, separation: float) -> float:
        """Return the cost of these centres on the rows."""
        factors = separation_factors(centres, separation)
        return objective(self.values, self.weights, centres, factors)

    def centre_on(self, row: int) -> np.ndarray:
        """Return a row as a centre, with its gaps filled from the centre of all rows."""
        return np.where(np.isnan(self.values[:, row]), self._levels.overall, self.values[:, row])

    def refined(self, centres: np.ndarray) -> np.ndarray:
        """Return the centres after reassigning and recentring until none moves."""
        return refine(self.values, self._levels, self.weights, centres)

    @cached_property
    def _levels(self) -> Levels:
        return levels_of(self.values, self.weights, self.categorical)

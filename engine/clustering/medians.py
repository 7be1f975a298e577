"""The K-means half of DEK. Under Gower's distance the best centre is each column's median or mode.

Every cluster keeps a tally of weight per distinct value, so a step costs only the rows that moved
and the centres that changed.
"""

from typing import NamedTuple

import numpy as np
from numba import njit, typeof

from engine.clustering.gower import differences, sum_differences

_MOST_STEPS = 100
# Tallies are sums and differences of fractions, so equal weights agree only to about this.
_ROUNDING = 1e-9


class Levels(NamedTuple):
    """Every column's distinct values in order, end to end: column j has `starts[j]` up to `starts[j + 1]`.

    `places` is (rows, columns) and points into `values`, or is -1 for a gap. `overall` is the centre
    of all rows, which stands in for a column that no member of a cluster has.
    """

    values: np.ndarray
    starts: np.ndarray
    places: np.ndarray
    categorical: np.ndarray
    overall: np.ndarray


def levels_of(values: np.ndarray, weights: np.ndarray, categorical: np.ndarray) -> Levels:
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

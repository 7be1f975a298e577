"""Gower's distance (Equation 10) and the objective built on it (Equations 5 and 11).

`values` are encoded (columns, rows) and `centres` are (clusters, columns). The signatures make
Numba compile on import, or load what it compiled before, so that no fit is timed with it.
"""

import numpy as np
from numba import njit


@njit("void(f8[:, ::1], f8[:], f8[::1])", cache=True, nogil=True)
def sum_differences(values: np.ndarray, point: np.ndarray, sums: np.ndarray) -> None:
    """Gower's numerator from each row to a point. Capped at 1, one formula also serves category numbers."""
    sums[:] = 0
    for column in range(len(values)):
        cells, own = values[column], point[column]
        for row in range(len(sums)):
            difference = abs(cells[row] - own)
            sums[row] += 1.0 if difference >= 1 else difference if difference > 0 else 0.0  # 0 for NaN


@njit("f8[:, ::1](f8[:, ::1], f8[:, :])", cache=True, nogil=True)
def differences(values: np.ndarray, points: np.ndarray) -> np.ndarray:
    """(points, rows)."""
    sums = np.empty((len(points), values.shape[1]))
    for point in range(len(points)):
        sum_differences(values, points[point], sums[point])
    return sums


def distances(values: np.ndarray, points: np.ndarray) -> np.ndarray:
    """(points, rows): the mean difference over the columns that both have, and 1 if there is none."""
    shared = np.isfinite(points).astype(np.float32) @ np.isfinite(values).astype(np.float32)
    sums = differences(values, points)
    sums[shared == 0] = 1
    return np.divide(sums, np.maximum(shared, 1, out=shared), out=sums)


def pairwise(values: np.ndarray) -> np.ndarray:
    """(rows, rows), which the indices and hierarchical clustering need. DEK never does."""
    matrix = distances(values, values.T)
    np.fill_diagonal(matrix, 0)
    return matrix


def separation_factors(centres: np.ndarray, separation: float) -> np.ndarray:
    """1 / ln(e + s·D) for each centre, where D is its mean distance to the others.

    The paper prints 1 / ln(D), which is negative since D is at most 1, and so rewards bad clusters.
    """
    if not separation or len(centres) == 1:
        return np.ones(len(centres))
    sums = differences(np.ascontiguousarray(centres.T), centres).sum(axis=1)
    return 1 / np.log(np.e + separation * sums / np.isfinite(centres[0]).sum() / (len(centres) - 1))


@njit("f8(f8[:, ::1], f8[::1], f8[:, ::1], f8[::1])", cache=True, nogil=True, fastmath={"reassoc"})
def objective(values: np.ndarray, weights: np.ndarray, centres: np.ndarray, factors: np.ndarray) -> float:
    """Equation 5. A row's weight holds Gower's denominator, which is the same for every centre."""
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
    """From each row to its cluster's centre; 0 for a row with no value."""
    sums = differences(values, centres)[labels, np.arange(len(labels))]
    return sums / np.maximum(np.isfinite(values).sum(axis=0), 1)

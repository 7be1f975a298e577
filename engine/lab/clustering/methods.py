"""Puts DEK and the paper's seven rivals, including K-Multiple-Means (Nie et al. 2019), behind one signature."""

import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from skfuzzy.cluster import cmeans
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.kernel_approximation import Nystroem
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.mixture import GaussianMixture

from engine.dek.estimator import DEK
from engine.errors import InputError
from engine.lab.clustering.table import MixedTable
from engine.phrases import N_

_NEIGHBOURS = 5
_ROUNDS = 5
_BENDS = 30


def k_multiple_means(points: np.ndarray, clusters: int, seed: int) -> np.ndarray:
    """Return each row's cluster by K-Multiple-Means.

    Each row is linked to a few of many means. The links are bent until the graph falls into exactly K parts,
    the means move to their rows, and both repeat. If no bending gives K parts, the result has the nearest
    number that was reached.
    """
    count = min(round(np.sqrt(len(points) * clusters)), len(np.unique(points, axis=0)))
    start = KMeans(count, n_init=1, random_state=seed).fit(points)
    if count <= clusters:
        return start.labels_
    means, found = start.cluster_centers_, []
    for _ in range(_ROUNDS):
        links = _bent_links(euclidean_distances(points, means, squared=True), clusters)
        found.append(_parts(links))
        links = links[:, links.any(axis=0)]
        means = links.T @ points / links.sum(axis=0)[:, None]
        if len(means) <= clusters:
            break
    return min(reversed(found), key=lambda labels: abs(labels.max() + 1 - clusters))


def _bent_links(squares: np.ndarray, clusters: int) -> np.ndarray:
    """Adds distance in the graph's spectral embedding: more for too few parts, less for too many."""
    nearest = squares.argsort(axis=1)[:, : _NEIGHBOURS + 1]
    near = np.take_along_axis(squares, nearest, axis=1)
    # The reach at which a row of average surroundings links to all of these but the last.
    reach = (near[:, -1:] - near).sum(axis=1).mean() + 1e-12
    for _ in range(_BENDS):
        links = _links(squares / reach)
        if (parts := _parts(links).max() + 1) <= clusters:
            break
        reach *= 1.5
    weight, embedded = reach, _embedded_squares(links, clusters)
    for _ in range(_BENDS):
        if parts >= clusters:
            break
        trial = _links((squares + weight * embedded) / reach)
        if (found := _parts(trial).max() + 1) > clusters:
            weight /= 3
        else:
            links, parts, weight = trial, found, weight * 2
            embedded = _embedded_squares(links, clusters)
    return links


def _links(costs: np.ndarray) -> np.ndarray:
    """(rows, means): each row's negated costs, projected onto the simplex, which leaves few above 0."""
    levels = (np.sort(costs, axis=1).cumsum(axis=1) + 1) / np.arange(1, costs.shape[1] + 1)
    return np.maximum(levels.min(axis=1, keepdims=True) - costs, 0)


def _embedded_squares(links: np.ndarray, clusters: int) -> np.ndarray:
    """Rows to means, in the top K singular vectors of the degree-normalised links."""
    roots = np.sqrt(links.sum(axis=0) + 1e-12)
    normalised = links / roots
    squares, vectors = np.linalg.eigh(normalised.T @ normalised)
    right = vectors[:, -clusters:]
    left = normalised @ right / np.sqrt(np.maximum(squares[-clusters:], 1e-12))
    return euclidean_distances(left, right / roots[:, None], squared=True)


def _parts(links: np.ndarray) -> np.ndarray:
    """Each row's connected part. Two means are joined when a row is linked to both."""
    linked = (links > 0).astype(np.float32)
    _, of_means = connected_components(csr_array(linked.T @ linked), directed=False)
    return np.unique(of_means[links.argmax(axis=1)], return_inverse=True)[1]


MOST_CLUSTERS = 100
MOST_NUMBERS = 30_000_000

_LANDMARKS = 300


@dataclass(frozen=True)
class Partition:
    """Holds each row's cluster and the time taken.

    Labels count from 0, the largest cluster, and leave no number out.
    """

    labels: np.ndarray
    seconds: float

    @property
    def sizes(self) -> np.ndarray:
        """Return the number of rows in each cluster."""
        return np.bincount(self.labels)


@dataclass(frozen=True)
class ClusteringMethod:
    """Describes one way to cluster a table.

    `numbers` is the size of the largest matrix that it builds for a table and K.
    """

    title: str
    fit: Callable[[MixedTable, int, int], np.ndarray]
    numbers: Callable[[MixedTable, int], float] = lambda table, clusters: len(table) * table.dimensions
    slow: bool = False

    def run(self, table: MixedTable, clusters: int, seed: int) -> Partition:
        """Cluster the table and time it, after checking that K and the table's size are allowed."""
        self._check(table, clusters)
        clusters = min(clusters, table.different_rows)
        start = time.perf_counter()
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            labels = self.fit(table, clusters, seed) if clusters > 1 else np.zeros(len(table), int)
        seconds = time.perf_counter() - start
        ranks = np.argsort(-np.bincount(labels), kind="stable").argsort()
        return Partition(ranks[labels], seconds)

    def _check(self, table: MixedTable, clusters: int) -> None:
        if not 1 <= clusters <= MOST_CLUSTERS:
            raise InputError(N_("K is {k}, but must be from 1 to {most}."), k=clusters, most=MOST_CLUSTERS)
        if clusters > len(table):
            template = N_("{file} has fewer rows ({rows}) than the {k} clusters asked for: lower K.")
            raise InputError(template, file=table.name, rows=len(table), k=clusters)
        if self.numbers(table, clusters) > MOST_NUMBERS:
            template = N_(
                "{file} is too large for the method {method}: use DEK, or fewer rows or categories."
            )
            raise InputError(template, file=table.name, method=self.title)


def _dek(table: MixedTable, clusters: int, seed: int, **settings: Any) -> np.ndarray:
    dek = DEK(n_clusters=clusters, categorical=table.categorical, random_state=seed, **settings)
    return dek.fit_predict(table.frame)


def _k_means(table: MixedTable, clusters: int, seed: int, *, init: str) -> np.ndarray:
    return KMeans(clusters, init=init, n_init=10, random_state=seed).fit_predict(table.points)


def _fuzzy_c_means(table: MixedTable, clusters: int, seed: int) -> np.ndarray:
    # Given a seed instead of a start, the library would reseed NumPy for the whole process.
    start = np.random.default_rng(seed).dirichlet(np.ones(clusters), len(table)).T
    memberships = cmeans(table.points.T, clusters, m=2, error=1e-5, maxiter=300, init=start)[1]
    return memberships.argmax(axis=0)


def _multiple_means(table: MixedTable, clusters: int, seed: int) -> np.ndarray:
    return k_multiple_means(table.points, clusters, seed)


def _kernel_k_means(table: MixedTable, clusters: int, seed: int) -> np.ndarray:
    """K-means in a Gaussian kernel's feature space, as wide as the mean squared distance between rows."""
    gamma = 1 / (2 * table.points.var(axis=0).sum() or 1)
    kernel = Nystroem(gamma=gamma, n_components=min(len(table), _LANDMARKS), random_state=seed)
    return KMeans(clusters, n_init=10, random_state=seed).fit_predict(kernel.fit_transform(table.points))


def _mixture(table: MixedTable, clusters: int, seed: int) -> np.ndarray:
    return GaussianMixture(clusters, covariance_type="diag", random_state=seed).fit_predict(table.points)


def _hierarchical(table: MixedTable, clusters: int, seed: int) -> np.ndarray:
    return AgglomerativeClustering(clusters, metric="precomputed", linkage="average").fit_predict(
        table.pairwise
    )


def _never_large(table: MixedTable, clusters: int) -> float:
    return 0


METHODS = {
    "dek": ClusteringMethod("DEK", _dek, _never_large),
    "dek-paper": ClusteringMethod(
        "DEK as printed",
        partial(_dek, search="printed", population=60, separation=1),
        _never_large,
        slow=True,
    ),
    "kmeans": ClusteringMethod("K-means", partial(_k_means, init="random")),
    "fcm": ClusteringMethod("Fuzzy C-means", _fuzzy_c_means),
    "kmeans++": ClusteringMethod("K-means++", partial(_k_means, init="k-means++")),
    "kmm": ClusteringMethod(
        "K-Multiple-Means",
        _multiple_means,
        lambda table, clusters: len(table) * max(table.dimensions, 5 * np.sqrt(len(table) * clusters)),
    ),
    "kernel-kmeans": ClusteringMethod(
        "Kernel K-means", _kernel_k_means, lambda table, _: len(table) * max(table.dimensions, _LANDMARKS)
    ),
    "gmm": ClusteringMethod("Gaussian mixture", _mixture),
    "hierarchical": ClusteringMethod("Hierarchical", _hierarchical, lambda table, _: len(table) ** 2),
}


def method_named(name: str) -> ClusteringMethod:
    """Return the method with this name, or raise an `InputError` that lists them."""
    if name not in METHODS:
        template = N_("There is no clustering method called {name}: choose one of {known}.")
        raise InputError(template, name=name, known=", ".join(METHODS))
    return METHODS[name]

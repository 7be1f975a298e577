"""DEK and the paper's seven rivals behind one signature: a table, K and a seed give labels."""

import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from skfuzzy.cluster import cmeans
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.kernel_approximation import Nystroem
from sklearn.mixture import GaussianMixture

from engine.clustering.dek import DEK
from engine.clustering.mixed import MixedTable
from engine.clustering.multiple_means import k_multiple_means
from engine.errors import InputError
from engine.phrases import N_

MOST_CLUSTERS = 100
MOST_NUMBERS = 30_000_000

_LANDMARKS = 300


@dataclass(frozen=True)
class Partition:
    """Labels count from 0, the largest cluster, and leave no number out."""

    labels: np.ndarray
    seconds: float

    @property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.labels)


@dataclass(frozen=True)
class Method:
    """`numbers` is the size of the largest matrix that it builds for a table and K."""

    title: str
    fit: Callable[[MixedTable, int, int], np.ndarray]
    numbers: Callable[[MixedTable, int], float] = lambda table, clusters: len(table) * table.dimensions
    slow: bool = False

    def run(self, table: MixedTable, clusters: int, seed: int) -> Partition:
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
    "dek": Method("DEK", _dek, _never_large),
    "dek-paper": Method(
        "DEK as printed",
        partial(_dek, search="printed", population=60, separation=1),
        _never_large,
        slow=True,
    ),
    "kmeans": Method("K-means", partial(_k_means, init="random")),
    "fcm": Method("Fuzzy C-means", _fuzzy_c_means),
    "kmeans++": Method("K-means++", partial(_k_means, init="k-means++")),
    "kmm": Method(
        "K-Multiple-Means",
        _multiple_means,
        lambda table, clusters: len(table) * max(table.dimensions, 5 * np.sqrt(len(table) * clusters)),
    ),
    "kernel-kmeans": Method(
        "Kernel K-means", _kernel_k_means, lambda table, _: len(table) * max(table.dimensions, _LANDMARKS)
    ),
    "gmm": Method("Gaussian mixture", _mixture),
    "hierarchical": Method("Hierarchical", _hierarchical, lambda table, _: len(table) ** 2),
}


def method_named(name: str) -> Method:
    if name not in METHODS:
        template = N_("There is no clustering method called {name}: choose one of {known}.")
        raise InputError(template, name=name, known=", ".join(METHODS))
    return METHODS[name]

"""DEK, K-means assisted by differential evolution, as scikit-learn estimators."""

from collections.abc import Hashable, Sequence
from numbers import Integral, Real
from typing import Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin, clone
from sklearn.utils import Tags, check_random_state, check_scalar
from sklearn.utils.validation import check_is_fitted, validate_data

from engine.clustering import gower
from engine.clustering.elbow import MOST_TRIED, elbow
from engine.clustering.encoding import Encoding
from engine.clustering.evolution import Evolution, Genes
from engine.clustering.rows import Rows
from engine.clustering.search import printed_search, refined_search

SEARCHED_ROWS = 2000
# The last refinement takes as many rows as fit in tallies of this many numbers (200 MB).
_TALLY_SIZE = 25_000_000


class DEK(ClusterMixin, BaseEstimator):
    """Clusters rows of numbers, categories and gaps by Gower's distance to K centres.

    `n_clusters` may be "elbow". `categorical` names columns, or gives an array's positions.
    `separation` rewards centres that lie apart. The "refined" search stops once `patience` generations
    gain nothing; the "printed" one is the paper's, and runs all `max_iter`.

    Clusters are numbered from the largest, and an empty one is left out of `n_clusters_`. `cost_` is the
    sum of the rows' distances to their centres, and `sse_` the sum of their squares.
    """

    def __init__(
        self,
        *,
        n_clusters: int | Literal["elbow"] = 9,
        categorical: Sequence[Hashable] = (),
        search: Literal["refined", "printed"] = "refined",
        population: int = 16,
        mutation: float = 0.7,
        crossover: float = 0.8,
        max_iter: int = 1500,
        patience: int = 12,
        separation: float = 0.0,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.categorical = categorical
        self.search = search
        self.population = population
        self.mutation = mutation
        self.crossover = crossover
        self.max_iter = max_iter
        self.patience = patience
        self.separation = separation
        self.random_state = random_state

    def fit(self, X: pd.DataFrame | ArrayLike, y: None = None) -> Self:
        self._check_settings()
        table = self._table(X, reset=True)
        clusters = self._elbow(table) if self.n_clusters == "elbow" else self.n_clusters
        if len(table) < clusters:
            raise ValueError(f"n_samples={len(table)} is fewer than n_clusters={clusters}.")
        self._encoding = Encoding.of(table, self.categorical)
        values = self._encoding.encode(table)
        rows = Rows.distinct(values, self._encoding.widths > 0)
        if not len(rows):
            raise ValueError("The table holds no value.")
        evolution = Evolution(
            genes=Genes(self._encoding.widths),
            population=self.population,
            generations=self.max_iter,
            mutation=self.mutation,
            crossover=self.crossover,
            separation=self.separation,
            random=np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1)),
        )
        centres, self.n_iter_ = self._search(rows, min(clusters, len(rows)), evolution)
        self._keep(centres, values)
        return self

    def predict(self, X: pd.DataFrame | ArrayLike) -> np.ndarray:
        """A row with no value at all joins cluster 0, the largest."""
        check_is_fitted(self)
        values = self._encoding.encode(self._table(X, reset=False))
        # Loaded from a memory map the centres are read-only, which the compiled loops don't take.
        return _nearest(values, self._centres.copy(), self._factors)

    def _search(self, rows: Rows, clusters: int, evolution: Evolution) -> tuple[np.ndarray, int]:
        searched = rows.sample(max(SEARCHED_ROWS, clusters), evolution.random)
        if self.search == "printed":
            return printed_search(searched, clusters, evolution), self.max_iter
        centres, generations = refined_search(searched, clusters, evolution, self.patience)
        if searched is not rows:
            centres = rows.sample(_TALLY_SIZE // centres.size, evolution.random).refined(centres)
        return centres, generations

    def _keep(self, centres: np.ndarray, values: np.ndarray) -> None:
        factors = gower.separation_factors(centres, self.separation)
        sizes = np.bincount(_nearest(values[:, np.isfinite(values).any(axis=0)].copy(), centres, factors))
        order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
        self._centres, self._factors = centres[order], factors[order]
        self.n_clusters_ = len(order)
        self.cluster_centers_ = self._encoding.decode(self._centres)
        self.labels_ = _nearest(values, self._centres, self._factors)
        own = gower.own_distances(values, self._centres, self.labels_)
        self.cost_, self.sse_ = float(own.sum()), float(own @ own)

    def _elbow(self, table: pd.DataFrame) -> int:
        tried = range(1, min(MOST_TRIED, len(table)) + 1)
        return elbow([clone(self).set_params(n_clusters=clusters).fit(table).sse_ for clusters in tried])

    def _table(self, X: pd.DataFrame | ArrayLike, *, reset: bool) -> pd.DataFrame:
        if isinstance(X, pd.DataFrame):
            return validate_data(self, X, reset=reset, skip_check_array=True)
        dtype = object if len(self.categorical) else float
        return pd.DataFrame(validate_data(self, X, reset=reset, dtype=dtype, ensure_all_finite="allow-nan"))

    def _check_settings(self) -> None:
        if self.n_clusters != "elbow":
            check_scalar(self.n_clusters, "n_clusters", Integral, min_val=1)
        if self.search not in ("refined", "printed"):
            raise ValueError(f"search is {self.search!r}, but must be 'refined' or 'printed'.")
        for name, least in (("population", 4), ("max_iter", 1), ("patience", 1)):
            check_scalar(getattr(self, name), name, Integral, min_val=least)
        for name, most in (("mutation", 1), ("crossover", 1), ("separation", None)):
            check_scalar(getattr(self, name), name, Real, min_val=0, max_val=most)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _nearest(values: np.ndarray, centres: np.ndarray, factors: np.ndarray) -> np.ndarray:
    return (gower.differences(values, centres) * factors[:, None]).argmin(axis=0)

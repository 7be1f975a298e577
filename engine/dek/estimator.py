"""Implements DEK, K-means assisted by differential evolution, as a scikit-learn estimator."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral, Real
from typing import Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment
from sklearn.base import BaseEstimator, ClusterMixin, clone
from sklearn.utils import Tags, check_random_state, check_scalar
from sklearn.utils.validation import check_is_fitted, validate_data

from engine.dek import gower
from engine.dek.elbow import MOST_TRIED, elbow
from engine.dek.gower import Encoding, WeightedRows


@dataclass(frozen=True)
class Genes:
    """Converts centres to genes and back (Equations 7 and 9): a number is one gene, a category one per option.

    `widths` are each column's number of categories, or 0 for numbers. Leading axes are kept.
    """

    widths: np.ndarray

    @cached_property
    def _starts(self) -> np.ndarray:
        return np.cumsum([0, *np.maximum(self.widths, 1)])

    def __len__(self) -> int:
        return int(self._starts[-1])

    def of(self, centres: np.ndarray) -> np.ndarray:
        """Return the genes of these centres."""
        genes = np.zeros((*centres.shape[:-1], len(self)))
        places = self._starts[:-1] + np.where(self.widths, centres, 0).astype(int)
        np.put_along_axis(genes, places, np.where(self.widths, 1, centres), axis=-1)
        return genes

    def centres(self, genes: np.ndarray) -> np.ndarray:
        """Return the centres that these genes stand for. A column takes the category with the highest gene."""
        centres = np.take(genes, self._starts[:-1], axis=-1)
        for column in np.flatnonzero(self.widths):
            centres[..., column] = genes[..., self._starts[column] : self._starts[column + 1]].argmax(axis=-1)
        return centres


@dataclass(frozen=True, kw_only=True)
class Evolution:
    """Holds the settings of a search: the paper's Np, MaxGs, F and Cr, and s of the corrected Equation 11."""

    genes: Genes
    population: int
    generations: int
    mutation: float
    crossover: float
    separation: float
    random: np.random.Generator

    def donors(self) -> np.ndarray:
        """Draw three different others for each individual, as indices of shape (3, population)."""
        lots = self.random.random((self.population, self.population))
        np.fill_diagonal(lots, np.inf)
        return lots.argsort(axis=0)[:3]

    def trials(self, targets: np.ndarray, donors: np.ndarray) -> np.ndarray:
        """Return a trial for each target by mutation and crossover (Equations 2 and 3).

        `targets` are genes of shape (individuals, clusters, genes), and `donors` are three such arrays.
        """
        base, plus, minus = donors
        mutants = np.clip(base + self.mutation * (plus - minus), 0, 1)
        crossed = self.random.random((len(targets), targets[0].size)) <= self.crossover
        crossed[np.arange(len(targets)), self.random.integers(targets[0].size, size=len(targets))] = True
        return np.where(crossed.reshape(targets.shape), mutants, targets)


# A smaller gain than this share of the cost counts as none.
_PLATEAU = 1e-4


def printed_search(rows: WeightedRows, clusters: int, evolution: Evolution) -> np.ndarray:
    """Return the best centres by Algorithm 1, which evolves uniform random vectors through every generation."""
    genes = evolution.genes

    def judged(individuals: np.ndarray) -> np.ndarray:
        return np.array(
            [rows.objective(centres, evolution.separation) for centres in genes.centres(individuals)]
        )

    population = evolution.random.random((evolution.population, clusters, len(genes)))
    costs = judged(population)
    for _ in range(evolution.generations):
        trials = evolution.trials(population, population[evolution.donors()])
        trial_costs = judged(trials)
        better = trial_costs <= costs
        population[better], costs[better] = trials[better], trial_costs[better]
    return genes.centres(population[costs.argmin()])


def refined_search(
    rows: WeightedRows, clusters: int, evolution: Evolution, patience: int
) -> tuple[np.ndarray, int]:
    """Return the best centres and the generations taken. Every candidate is refined before it is judged.

    An individual meets the paper's trial, then one that swaps one of its centres for a row.
    """
    genes, random = evolution.genes, evolution.random
    population = np.array(
        [rows.refined(_spread(rows, clusters, random)) for _ in range(evolution.population)]
    )
    costs = np.array([rows.objective(centres, evolution.separation) for centres in population])

    def select(individual: int, trial: np.ndarray) -> None:
        trial = rows.refined(trial)
        cost = rows.objective(trial, evolution.separation)
        if cost <= costs[individual]:
            population[individual], costs[individual] = trial, cost

    history = [costs.min()]
    for generation in range(1, evolution.generations + 1):
        donors = np.array(
            [list(map(_aligned, population[others], population)) for others in evolution.donors()]
        )
        trials = genes.centres(evolution.trials(genes.of(population), genes.of(donors)))
        for individual, trial in enumerate(trials):
            select(individual, trial)
            swapped = population[individual].copy()
            swapped[random.integers(clusters)] = rows.centre_on(int(random.integers(len(rows))))
            select(individual, swapped)
        history.append(costs.min())
        if generation >= patience and history[-1] >= history[-1 - patience] * (1 - _PLATEAU):
            break
    return population[costs.argmin()], len(history) - 1


def _spread(rows: WeightedRows, clusters: int, random: np.random.Generator) -> np.ndarray:
    """Rows as centres, each drawn in proportion to the cost that the ones before leave it with."""
    centres = np.empty((clusters, len(rows.values)))
    least = np.full(len(rows), float(len(rows.values)))
    for centre in centres:
        cumulative = np.cumsum(least * rows.weights)
        centre[:] = rows.centre_on(int(cumulative.searchsorted(random.random() * cumulative[-1])))
        least = np.minimum(least, gower.differences(rows.values, centre[None])[0])
    return centres


def _aligned(centres: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The centres in the order of the target's nearest: a difference of unrelated centres is only noise."""
    _, order = linear_sum_assignment(gower.differences(np.ascontiguousarray(centres.T), target))
    return centres[order]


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
        """Find the centres and assign each row of `X` to one. `y` is ignored."""
        self._check_settings()
        table = self._table(X, reset=True)
        clusters = self._elbow(table) if self.n_clusters == "elbow" else self.n_clusters
        if len(table) < clusters:
            raise ValueError(f"n_samples={len(table)} is fewer than n_clusters={clusters}.")
        self._encoding = Encoding.of(table, self.categorical)
        values = self._encoding.encode(table)
        rows = WeightedRows.distinct(values, self._encoding.widths > 0)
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
        """Return each row's nearest cluster. A row with no value at all joins cluster 0, the largest."""
        check_is_fitted(self)
        values = self._encoding.encode(self._table(X, reset=False))
        # Loaded from a memory map the centres are read-only, which the compiled loops don't take.
        return _nearest(values, self._centres.copy(), self._factors)

    def _search(self, rows: WeightedRows, clusters: int, evolution: Evolution) -> tuple[np.ndarray, int]:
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


def nearest_centres(
    table: pd.DataFrame, centres: pd.DataFrame, ranges: Mapping[str, Sequence[float]]
) -> np.ndarray:
    """Return each row's nearest of some `cluster_centers_` that were kept without their estimator.

    `ranges` has the lowest and highest value of each numeric column in the table that was fitted.
    """
    encoding = Encoding.of(pd.concat([centres, pd.DataFrame(ranges)]))
    points = np.ascontiguousarray(encoding.encode(centres).T)
    return _nearest(encoding.encode(table), points, np.ones(len(centres)))


def _nearest(values: np.ndarray, centres: np.ndarray, factors: np.ndarray) -> np.ndarray:
    return (gower.differences(values, centres) * factors[:, None]).argmin(axis=0)

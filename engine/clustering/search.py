"""The two searches for centres: the paper's, and one that converges."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from engine.clustering import gower
from engine.clustering.evolution import Evolution
from engine.clustering.rows import Rows

# A smaller gain than this share of the cost counts as none.
_PLATEAU = 1e-4


def printed_search(rows: Rows, clusters: int, evolution: Evolution) -> np.ndarray:
    """Algorithm 1: plain evolution from uniform random vectors, through every generation."""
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


def refined_search(rows: Rows, clusters: int, evolution: Evolution, patience: int) -> tuple[np.ndarray, int]:
    """The best centres and the generations taken. Every candidate is refined before it is judged.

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


def _spread(rows: Rows, clusters: int, random: np.random.Generator) -> np.ndarray:
    """Rows as centres, each drawn in proportion to the cost that the ones before leave it with."""
    centres = np.empty((clusters, len(rows.values)))
    least = np.full(len(rows), float(len(rows.values)))
    for centre in centres:
        chances = np.cumsum(least * rows.weights)
        centre[:] = rows.centre_on(int(chances.searchsorted(random.random() * chances[-1])))
        least = np.minimum(least, gower.differences(rows.values, centre[None])[0])
    return centres


def _aligned(centres: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The centres in the order of the target's nearest: a difference of unrelated centres is only noise."""
    _, order = linear_sum_assignment(gower.differences(np.ascontiguousarray(centres.T), target))
    return centres[order]

"""SPEC, the ordered-pattern method: a message scores the sum of its patterns' weights."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from engine.density.features import Features
from engine.density.patterns import MIN_SUPPORT
from engine.density.sample import Flags

Scores = NDArray[np.floating]

TELLING = 12
_CONSIDERED = 300
# Two patterns say the same if they share this much of the messages that have either.
_SAME = 0.5


@dataclass(frozen=True)
class Telling:
    """A pattern, with the numbers of harmful and harmless messages that have it."""

    elements: list[str]
    weight: float
    harmful: int
    harmless: int


def classify(threshold: Callable[[Scores, Flags], float], features: Features, fold: int) -> Flags:
    """The threshold is chosen on training messages, each scored with weights from the other training folds."""
    sample, found = features.sample, features.patterns.found
    train = sample.folds != fold
    scores = np.zeros(len(train))
    for scored in range(sample.fold_count):
        rows = sample.folds == scored
        scores[rows] = found[rows] @ weights(features, train & ~rows)
    return scores[~train] > threshold(scores[train], sample.harmful[train])


def weights(features: Features, rows: Flags) -> Scores:
    """From -1, only in harmless messages, to 1, with both classes weighing the same. Only `rows` count."""
    sample, found = features.sample, features.patterns.found
    harmful, harmless = (
        (side / np.float32(max(side.sum(), 1))) @ found
        for side in (rows & sample.harmful, rows & ~sample.harmful)
    )
    chosen = np.flatnonzero(rows)
    by_case = csr_matrix((np.ones(len(chosen), np.float32), (sample.cases[chosen], chosen)), (len(rows),) * 2)
    supported = (by_case @ found).getnnz(axis=0) >= MIN_SUPPORT
    return np.divide(harmful - harmless, harmful + harmless, np.zeros_like(harmful), where=supported)


def best_f1(scores: Scores, harmful: Flags) -> float:
    cuts = np.unique(scores)
    missed, cleared = (np.searchsorted(np.sort(scores[side]), cuts, "right") for side in (harmful, ~harmful))
    caught = harmful.sum() - missed
    errors = len(scores) - caught - cleared
    return float(cuts[np.argmax(caught / (2 * caught + errors) + cleared / (2 * cleared + errors))])


def break_even(scores: Scores, harmful: Flags) -> float:
    """Precision equals recall where as many are called harmful as are."""
    return float(np.sort(scores)[(~harmful).sum() - 1])


def telling(features: Features) -> list[Telling]:
    """Each class's patterns by the z-score of their difference in rate, without near repeats."""
    patterns, labels = features.patterns, features.sample.harmful
    harmful, harmless = (side.astype(float) @ patterns.found for side in (labels, ~labels))
    rate = (harmful + harmless) / (len(labels) + 1)
    z = (harmful / labels.sum() - harmless / (~labels).sum()) / np.sqrt(rate * (1 - rate))
    weight, columns = weights(features, np.ones_like(labels)), patterns.found.tocsc()
    chosen: list[int] = []
    for evidence in (z, -z):
        shown: dict[int, set[int]] = {}
        for pattern in np.argsort(-evidence, stable=True)[: min(_CONSIDERED, (evidence > 0).sum())]:
            messages = set(columns[:, [pattern]].indices)
            if all(len(messages & other) < _SAME * len(messages | other) for other in shown.values()):
                shown[pattern] = messages
        chosen += list(shown)[:TELLING]
    return [
        Telling(
            patterns.spelling(at, features.elements),
            round(float(weight[at]), 3),
            int(harmful[at]),
            int(harmless[at]),
        )
        for at in chosen
    ]

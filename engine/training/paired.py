"""Whether one model really beats another on the same items."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.training.metrics import Column, Estimate, estimate, f1_overall
from engine.training.scorecards import Predictions

SWAPS = 2000


@dataclass(frozen=True, kw_only=True)
class Paired:
    """`difference` is in overall F1 over the reference; `gained` and `lost` count items that only one got right."""

    difference: Estimate
    p_value: float
    p_holm: float
    gained: int
    lost: int


def against(reference: Predictions, others: Sequence[Predictions], *, seed: int) -> list[Paired]:
    p_values = [_p_value(reference, other, seed) for other in others]
    return [
        Paired(
            difference=estimate(
                _gain, other.truth, reference.predicted, other.predicted, groups=other.groups
            ),
            p_value=round(p_value, 4),
            p_holm=round(p_holm, 4),
            gained=int((other.right & ~reference.right).sum()),
            lost=int((reference.right & ~other.right).sum()),
        )
        for other, p_value, p_holm in zip(others, p_values, holm(p_values), strict=True)
    ]


def holm(p_values: Sequence[float]) -> list[float]:
    """Each p-value, corrected for there being several."""
    order = np.argsort(p_values)
    adjusted = np.maximum.accumulate(np.array(p_values)[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return adjusted[np.argsort(order)].tolist()


def _gain(truth: Column, reference: Column, other: Column) -> float:
    return f1_overall(truth, other) - f1_overall(truth, reference)


def _p_value(reference: Predictions, other: Predictions, seed: int) -> float:
    """A two-sided permutation test, which swaps the two models' answers for whole threads."""
    truth, first, second = reference.truth, reference.predicted, other.predicted
    names, group = np.unique(reference.groups, return_inverse=True)
    random, observed, as_large = np.random.default_rng(seed), abs(_gain(truth, first, second)), 0
    for _ in range(SWAPS):
        flipped = (random.random(len(names)) < 0.5)[group, None] & (first ^ second)
        as_large += abs(_gain(truth, first ^ flipped, second ^ flipped)) >= observed - 1e-12
    return (as_large + 1) / (SWAPS + 1)

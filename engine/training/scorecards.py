"""All that is measured of one model's predictions, whether the labels are exclusive or not."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import SupportsFloat

import numpy as np

from engine.training.metrics import (
    Column,
    Estimate,
    auc,
    estimate,
    f1_macro,
    f1_overall,
    f1_weighted,
    rate,
    title_of,
)

FIGURE_NAMES = {name: title_of(name) for name in ("accuracy", "f1_macro", "f1_weighted", "f1_overall")}

_CURVE_POINTS = 120
_BINS = 10

Points = Sequence[tuple[float, float]]


@dataclass(frozen=True)
class Predictions:
    """`truth`, `chances` and `predicted` are [items, labels]. Items of one group are resampled together.

    `cut_short` counts the threads that the model didn't read to their end.
    """

    labels: tuple[str, ...]
    exclusive: bool
    truth: Column
    chances: Column
    predicted: Column
    groups: Sequence[str]
    cut_short: int = 0

    def only(self, kept: Column) -> "Predictions":
        groups = [group for group, keep in zip(self.groups, kept, strict=True) if keep]
        return replace(
            self,
            truth=self.truth[kept],
            chances=self.chances[kept],
            predicted=self.predicted[kept],
            groups=groups,
        )

    @property
    def right(self) -> Column:
        """Which items have every label right."""
        return (self.truth == self.predicted).all(axis=1)


@dataclass(frozen=True, kw_only=True)
class LabelFigures:
    """What can't be worked out, for want of items with or without the label, is None or empty."""

    support: int
    predicted: int
    recall: Estimate | None = None
    precision: float | None = None
    auc: Estimate | None = None
    average_precision: float | None = None
    roc: Points = ()
    precision_recall: Points = ()


@dataclass(frozen=True, kw_only=True)
class Bin:
    confidence: float
    observed: float
    count: int


@dataclass(frozen=True, kw_only=True)
class Slice:
    by: str
    name: str
    accuracy: float
    f1_overall: Estimate


def headline(made: Predictions) -> dict[str, Estimate]:
    metrics = {"f1_macro": f1_macro, "f1_weighted": f1_weighted, "f1_overall": f1_overall}
    return {"accuracy": estimate(rate, made.right, groups=made.groups)} | {
        name: estimate(metric, made.truth, made.predicted, groups=made.groups)
        for name, metric in metrics.items()
    }


def label_figures(made: Predictions) -> dict[str, LabelFigures]:
    return {label: _label_figures(made, column) for column, label in enumerate(made.labels)}


def reliability(made: Predictions) -> list[Bin]:
    """How often the model is right at each confidence: in its choice, or for non-exclusive labels in each."""
    confidence = (made.chances[made.predicted] if made.exclusive else made.chances).ravel()
    observed = made.right if made.exclusive else made.truth.ravel()
    bins = np.minimum((confidence * _BINS).astype(int), _BINS - 1)
    return [
        Bin(
            confidence=_short(confidence[own].mean()),
            observed=_short(observed[own].mean()),
            count=int(own.sum()),
        )
        for own in (bins == number for number in np.unique(bins))
    ]


def calibration_error(bins: Sequence[Bin]) -> float:
    """The expected calibration error."""
    gaps = [abs(one.confidence - one.observed) for one in bins]
    return _short(np.average(gaps, weights=[one.count for one in bins]))


def slices(made: Predictions, members: Mapping[tuple[str, str], Column]) -> list[Slice]:
    """`members` says which items are in each slice, by what it goes by and its name."""
    parts = {key: made.only(kept) for key, kept in members.items()}
    return [
        Slice(
            by=by,
            name=name,
            accuracy=_short(part.right.mean()),
            f1_overall=estimate(f1_overall, part.truth, part.predicted, groups=part.groups),
        )
        for (by, name), part in parts.items()
    ]


def length_slices(lengths: Sequence[int], unit: str) -> dict[str, Column]:
    """The shortest, middle and longest third, as far as ties allow."""
    sizes = np.array(lengths)
    thirds = np.searchsorted(np.quantile(sizes, [1 / 3, 2 / 3], method="lower"), sizes)
    parts = (thirds == third for third in np.unique(thirds))
    ends = ((dict.fromkeys((sizes[kept].min(), sizes[kept].max())), kept) for kept in parts)
    return {f"{'–'.join(f'{end:,}' for end in own)} {unit}": kept for own, kept in ends}


def _label_figures(made: Predictions, column: int) -> LabelFigures:
    from sklearn.metrics import average_precision_score, precision_recall_curve, roc_curve

    truth, chances, predicted = (table[:, column] for table in (made.truth, made.chances, made.predicted))
    support, called = int(truth.sum()), int(predicted.sum())
    recall = _recall(made.only(truth), column) if support else None
    precision = _short(truth[predicted].mean()) if called else None
    if support in (0, len(truth)):
        return LabelFigures(support=support, predicted=called, recall=recall, precision=precision)
    precisions, recalls, _ = precision_recall_curve(truth, chances, drop_intermediate=True)
    return LabelFigures(
        support=support,
        predicted=called,
        recall=recall,
        precision=precision,
        auc=estimate(auc, truth, chances, groups=made.groups),
        average_precision=_short(average_precision_score(truth, chances)),
        roc=_thinned(*roc_curve(truth, chances)[:2]),
        precision_recall=_thinned(recalls[::-1], precisions[::-1]),
    )


def _recall(having: Predictions, column: int) -> Estimate:
    """No narrower than Wilson's interval, since resampling finds no doubt in three hits out of three."""
    from scipy.stats import binomtest

    hits = having.predicted[:, column]
    drawn = estimate(rate, hits, groups=having.groups)
    low, high = binomtest(int(hits.sum()), len(hits)).proportion_ci(method="wilson")
    return replace(drawn, low=min(drawn.low, _short(low)), high=max(drawn.high, _short(high)))


def _thinned(xs: Column, ys: Column) -> Points:
    kept = np.unique(np.linspace(0, len(xs) - 1, _CURVE_POINTS).round().astype(int))
    return [(_short(xs[at]), _short(ys[at])) for at in kept]


def _short(value: SupportsFloat) -> float:
    return round(float(value), 4)

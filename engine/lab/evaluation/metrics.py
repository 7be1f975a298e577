"""Computes the published metrics with 95% bootstrap intervals, and tests whether one model beats another."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, SupportsFloat

import numpy as np
from numpy.typing import NDArray

from engine.assessments import Assessment
from engine.threads import SEVERITIES, Thread

Column = NDArray[Any]

RESAMPLES = 500

_TITLES = {
    "accuracy": "Accuracy",
    "f1_macro": "Macro F1",
    "f1_weighted": "Weighted F1",
    "f1_overall": "Overall F1",
    "four_level_f1_overall": "Overall F1",
    "three_level_f1_overall": "Overall F1, three levels",
    "bullying_or_not_macro_f1": "Bullying or not, macro F1",
    "serious_graded_none": "Serious threads graded none",
    "message_auc": "Messages' abuse, AUC",
    "sentence_attention_auc": "Attention on abusive messages, AUC",
}


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float
    count: int

    def __str__(self) -> str:
        return f"{self.value:.3f} ({self.low:.3f} to {self.high:.3f})"


def title_of(figure: str) -> str:
    return _TITLES.get(figure) or figure.replace("auc_of_", "AUC of ", 1)


def f1_scores(truth: Column, predicted: Column) -> tuple[float, float]:
    """Macro and weighted F1 over the labels that occur in `truth`: a class per row, or a flag per row and label."""
    if truth.ndim == 1:
        classes = np.unique(truth)
        truth, predicted = truth[:, None] == classes, predicted[:, None] == classes
    support, called, hits = (flags.sum(axis=0) for flags in (truth, predicted, truth & predicted))
    if not (occurs := support > 0).any():
        return 0.0, 0.0
    f1 = 2 * hits[occurs] / (support + called)[occurs]
    return float(f1.mean()), float(np.average(f1, weights=support[occurs]))


def f1_macro(truth: Column, predicted: Column) -> float:
    return f1_scores(truth, predicted)[0]


def f1_weighted(truth: Column, predicted: Column) -> float:
    return f1_scores(truth, predicted)[1]


def f1_overall(truth: Column, predicted: Column) -> float:
    """The HSAN paper's Equation 29."""
    return sum(f1_scores(truth, predicted)) / 2


def auc(truth: Column, scores: Column) -> float:
    """ROC AUC by the rank formula, quick enough to resample; NaN with one class."""
    positives, negatives = scores[truth == 1], np.sort(scores[truth == 0])
    if not (len(positives) and len(negatives)):
        return float("nan")
    beaten = np.searchsorted(negatives, positives, "left") + np.searchsorted(negatives, positives, "right")
    return float(beaten.mean() / 2 / len(negatives))


def rate(hits: Column) -> float:
    return float(hits.mean())


def estimate(metric: Callable[..., float], *columns: Any, groups: Sequence[object] | None = None) -> Estimate:
    """Resamples rows or, given `groups`, whole groups: the comments of one thread are not independent."""
    arrays = [np.asarray(column) for column in columns]
    count = len(arrays[0])
    members: dict[object, list[int]] = {}
    for row, group in enumerate(groups or ()):
        members.setdefault(group, []).append(row)
    blocks = [np.array(rows) for rows in members.values()] if len(members) < count else []
    random = np.random.default_rng(0)
    values = []
    for _ in range(RESAMPLES):
        drawn = random.integers(len(blocks) or count, size=len(blocks) or count)
        rows = np.concatenate([blocks[block] for block in drawn]) if blocks else drawn
        values.append(metric(*(array[rows] for array in arrays)))
    low, high = np.nanquantile(values, [0.025, 0.975])
    return Estimate(round(metric(*arrays), 4), round(float(low), 4), round(float(high), 4), count)


def thread_figures(threads: Sequence[Thread], assessments: Sequence[Assessment]) -> dict[str, Estimate]:
    """Every figure that the labels and the model allow. Threads that weren't assessed are left out."""
    pairs = list(zip(threads, assessments, strict=True))
    return _severity_figures(pairs) | _message_figures(pairs)


def _severity_figures(pairs: Sequence[tuple[Thread, Assessment]]) -> dict[str, Estimate]:
    graded = [
        (
            SEVERITIES.index(thread.severity),
            SEVERITIES.index(result.severity),
            [result.probabilities[severity] for severity in SEVERITIES],
        )
        for thread, result in pairs
        if thread.severity and result.severity and result.probabilities
    ]
    if not graded:
        return {}
    truth, predicted, chances = (np.array(column) for column in zip(*graded, strict=True))
    bullying, serious = truth > 0, truth == len(SEVERITIES) - 1
    figures = {
        "accuracy": estimate(rate, truth == predicted),
        "four_level_f1_overall": estimate(f1_overall, truth, predicted),
        "bullying_or_not_macro_f1": estimate(f1_macro, bullying, predicted > 0),
    }
    if bullying.any():
        among_three = 1 + chances[bullying, 1:].argmax(axis=1)
        figures["three_level_f1_overall"] = estimate(f1_overall, truth[bullying], among_three)
    if serious.any():
        figures["serious_graded_none"] = estimate(rate, predicted[serious] == 0)
    return figures


def _message_figures(pairs: Sequence[tuple[Thread, Assessment]]) -> dict[str, Estimate]:
    rows = [
        (number, message.abusive, score)
        for number, (thread, result) in enumerate(pairs)
        for message, score in zip(thread.messages, result.messages, strict=True)
        if message.abusive is not None and score.abuse is not None
    ]
    if len({label for _, label, _ in rows}) < 2:
        return {}
    groups, labels, scores = zip(*rows, strict=True)
    figures = {"message_auc": estimate(auc, labels, [score.abuse for score in scores], groups=groups)}
    if any(score.sentences for score in scores):
        attention = [max((one.attention for one in score.sentences or ()), default=0.0) for score in scores]
        figures["sentence_attention_auc"] = estimate(auc, labels, attention, groups=groups)
    return figures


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

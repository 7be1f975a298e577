"""Computes the published metrics with 95% bootstrap intervals, and tests whether one model beats another."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, SupportsFloat

import numpy as np
from numpy.typing import NDArray

from engine.assessments import Assessment
from engine.lab.data.dataset import FEWEST_GROUPS
from engine.lab.unread import UnreadItem
from engine.threads import SEVERITIES, Thread

Array = NDArray[Any]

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
    """A figure with its 95% interval, and the number of items that it rests on.

    `low` and `high` are None where the items come from too few independent groups for an interval.
    """

    value: float
    low: float | None
    high: float | None
    count: int

    def __str__(self) -> str:
        return f"{self.value:.3f} ({self.interval})"

    @property
    def interval(self) -> str:
        """The interval as people read it."""
        return "no interval" if self.low is None else f"{self.low:.3f} to {self.high:.3f}"

    def is_above(self, level: float) -> bool:
        """Return whether there is an interval, and all of it lies above this level."""
        return self.low is not None and self.low > level


def title_of(figure: str) -> str:
    """Return a figure's name as people read it."""
    return _TITLES.get(figure) or figure.replace("auc_of_", "AUC of ", 1).replace("f1_of_", "F1 of ", 1)


def f1_scores(truth: Array, predicted: Array) -> tuple[float, float]:
    """Return macro and weighted F1 over the labels in `truth`, which has a class or a flag per label in each row."""
    if truth.ndim == 1:
        classes = np.unique(truth)
        truth, predicted = truth[:, None] == classes, predicted[:, None] == classes
    support, predicted_count, hits = (flags.sum(axis=0) for flags in (truth, predicted, truth & predicted))
    if not (occurs := support > 0).any():
        return 0.0, 0.0
    f1 = 2 * hits[occurs] / (support + predicted_count)[occurs]
    return float(f1.mean()), float(np.average(f1, weights=support[occurs]))


def f1_macro(truth: Array, predicted: Array) -> float:
    """Return the mean of the labels' F1."""
    return f1_scores(truth, predicted)[0]


def f1_weighted(truth: Array, predicted: Array) -> float:
    """Return the mean of the labels' F1, weighted by how often each occurs."""
    return f1_scores(truth, predicted)[1]


def f1_overall(truth: Array, predicted: Array) -> float:
    """Return the mean of macro and weighted F1, which is the HSAN paper's Equation 29."""
    return sum(f1_scores(truth, predicted)) / 2


def f1_of(truth: Array, predicted: Array) -> float:
    """Return one label's F1, or NaN if it is neither true nor predicted of any item."""
    total = truth.sum() + predicted.sum()
    return float(2 * (truth & predicted).sum() / total) if total else float("nan")


def auc(truth: Array, scores: Array) -> float:
    """Return the ROC AUC, or NaN with one class. It uses the rank formula, which is quick enough to resample."""
    positives, negatives = scores[truth == 1], np.sort(scores[truth == 0])
    if not (len(positives) and len(negatives)):
        return float("nan")
    beaten = np.searchsorted(negatives, positives, "left") + np.searchsorted(negatives, positives, "right")
    return float(beaten.mean() / 2 / len(negatives))


def rate(hits: Array) -> float:
    """Return the share of true values."""
    return float(hits.mean())


def estimate(metric: Callable[..., float], *columns: Any, groups: Sequence[object] | None = None) -> Estimate:
    """Return the metric of these columns with its bootstrap interval.

    It resamples rows or, given `groups`, whole groups, because the comments of one thread are not independent.
    Too few of them give no interval, since their resamples hardly differ.
    """
    arrays = [np.asarray(column) for column in columns]
    count = len(arrays[0])
    members: dict[object, list[int]] = {}
    for row, group in enumerate(groups or ()):
        members.setdefault(group, []).append(row)
    blocks = [np.array(rows) for rows in members.values()] if len(members) < count else []
    if (len(blocks) or count) < FEWEST_GROUPS:
        return Estimate(round(metric(*arrays), 4), None, None, count)
    random = np.random.default_rng(0)
    values = []
    for _ in range(RESAMPLES):
        resampled = random.integers(len(blocks) or count, size=len(blocks) or count)
        rows = np.concatenate([blocks[block] for block in resampled]) if blocks else resampled
        values.append(metric(*(array[rows] for array in arrays)))
    low, high = np.nanquantile(values, [0.025, 0.975])
    return Estimate(round(metric(*arrays), 4), round(float(low), 4), round(float(high), 4), count)


def cohen_kappa(first: Array, second: Array) -> float:
    """Return Cohen's kappa, or NaN if both raters give one and the same answer throughout."""
    chance = sum(np.mean(first == kind) * np.mean(second == kind) for kind in np.unique(first))
    return float((np.mean(first == second) - chance) / (1 - chance)) if chance < 1 else float("nan")


def estimated_kappa(rows: Sequence[tuple[int, object, object]]) -> Estimate | None:
    """Return kappa over rows of a group and two raters' answers, or None if no answer ever differs."""
    if len({answer for row in rows for answer in row[1:]}) < 2:
        return None
    lines, first, second = zip(*rows, strict=True)
    return estimate(cohen_kappa, first, second, groups=lines)


def estimated_share(rows: Sequence[tuple[int, bool]]) -> Estimate | None:
    """Return the share of hits among rows of a group and a hit, or None if there is no row."""
    return estimate(rate, [hit for _, hit in rows], groups=[line for line, _ in rows]) if rows else None


def thread_figures(threads: Sequence[Thread], assessments: Sequence[Assessment]) -> dict[str, Estimate]:
    """Return every figure that the labels and the model allow. Threads that weren't assessed are left out."""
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
    truth, predicted, probabilities = (np.array(column) for column in zip(*graded, strict=True))
    bullying, serious = truth > 0, truth == len(SEVERITIES) - 1
    figures = {
        "accuracy": estimate(rate, truth == predicted),
        "four_level_f1_overall": estimate(f1_overall, truth, predicted),
        "bullying_or_not_macro_f1": estimate(f1_macro, bullying, predicted > 0),
    }
    if len(set(truth[bullying])) > 1:
        among_three = 1 + probabilities[bullying, 1:].argmax(axis=1)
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

_F1_METRICS = {"f1_macro": f1_macro, "f1_weighted": f1_weighted, "f1_overall": f1_overall}
_CURVE_POINTS = 120
_BINS = 10

Points = Sequence[tuple[float, float]]


@dataclass(frozen=True)
class Predictions:
    """A model's answers beside the true labels.

    `truth`, `probabilities` and `predicted` are [items, labels]. Items of one group are resampled together.
    `unread` has the items that the model didn't read whole. Unless it `scored` them, its probabilities are only
    ones and zeros.
    """

    labels: tuple[str, ...]
    exclusive: bool
    truth: Array
    probabilities: Array
    predicted: Array
    groups: Sequence[str]
    unread: Sequence[UnreadItem] = ()
    scored: bool = True

    def only(self, kept: Array) -> "Predictions":
        """Return the predictions for the items that `kept` marks."""
        groups = [group for group, keep in zip(self.groups, kept, strict=True) if keep]
        return replace(
            self,
            truth=self.truth[kept],
            probabilities=self.probabilities[kept],
            predicted=self.predicted[kept],
            groups=groups,
        )

    @property
    def right(self) -> Array:
        """Whether each item has every label right."""
        return (self.truth == self.predicted).all(axis=1)


@dataclass(frozen=True, kw_only=True)
class LabelFigures:
    """One label's figures. Those that need more items with or without the label are None or empty."""

    support: int
    predicted: int
    recall: Estimate | None = None
    precision: float | None = None
    f1: Estimate | None = None
    auc: Estimate | None = None
    average_precision: float | None = None
    roc: Points = ()
    precision_recall: Points = ()


@dataclass(frozen=True, kw_only=True)
class ReliabilityBin:
    """One point of a reliability diagram: the model's mean confidence, and how often it was right."""

    confidence: float
    observed: float
    count: int


@dataclass(frozen=True, kw_only=True)
class Slice:
    """The figures for the items of one language, one length, or one value in a column."""

    by: str
    name: str
    accuracy: float
    f1_overall: Estimate


def headline(predictions: Predictions) -> dict[str, Estimate]:
    """Return the accuracy, and the macro, weighted and overall F1."""
    return {"accuracy": estimate(rate, predictions.right, groups=predictions.groups)} | {
        name: estimate(metric, predictions.truth, predictions.predicted, groups=predictions.groups)
        for name, metric in _F1_METRICS.items()
    }


def label_figures(predictions: Predictions) -> dict[str, LabelFigures]:
    """Return each label's recall, precision, F1, AUC and curves."""
    return {label: _label_figures(predictions, column) for column, label in enumerate(predictions.labels)}


def reliability(predictions: Predictions) -> list[ReliabilityBin]:
    """Return how often the model is right at each confidence, in its choice or in each non-exclusive label."""
    if not predictions.scored:
        return []
    confidence = (
        predictions.probabilities[predictions.predicted]
        if predictions.exclusive
        else predictions.probabilities
    ).ravel()
    observed = predictions.right if predictions.exclusive else predictions.truth.ravel()
    bins = np.minimum((confidence * _BINS).astype(int), _BINS - 1)
    return [
        ReliabilityBin(
            confidence=_rounded(confidence[own].mean()),
            observed=_rounded(observed[own].mean()),
            count=int(own.sum()),
        )
        for own in (bins == number for number in np.unique(bins))
    ]


def calibration_error(bins: Sequence[ReliabilityBin]) -> float | None:
    """Return the expected calibration error, or None for a system that gives no probabilities."""
    if not bins:
        return None
    gaps = [abs(one.confidence - one.observed) for one in bins]
    return _rounded(np.average(gaps, weights=[one.count for one in bins]))


def slices(predictions: Predictions, members: Mapping[tuple[str, str], Array]) -> list[Slice]:
    """Return each slice's figures. `members` marks a slice's items, under what it goes by and its name."""
    parts = {key: predictions.only(kept) for key, kept in members.items()}
    return [
        Slice(
            by=by,
            name=name,
            accuracy=_rounded(part.right.mean()),
            f1_overall=estimate(f1_overall, part.truth, part.predicted, groups=part.groups),
        )
        for (by, name), part in parts.items()
    ]


@dataclass(frozen=True, kw_only=True)
class Spread:
    """A figure's `values` over several training seeds, with their mean and sample standard deviation."""

    mean: float
    sd: float
    values: Sequence[float]

    def __str__(self) -> str:
        return f"{self.mean:.3f} ± {self.sd:.3f}"


def over_seeds(runs: Sequence[Predictions]) -> dict[str, Spread]:
    """Return the spread of the main figures and of each label's F1, over models that differ in their seed."""
    figures = {"accuracy": [rate(run.right) for run in runs]}
    figures |= {
        name: [metric(run.truth, run.predicted) for run in runs] for name, metric in _F1_METRICS.items()
    }
    for at, label in enumerate(runs[0].labels):
        if runs[0].truth[:, at].any():
            figures[f"f1_of_{label}"] = [f1_of(run.truth[:, at], run.predicted[:, at]) for run in runs]
    return {
        name: Spread(
            mean=_rounded(np.mean(own)), sd=_rounded(np.std(own, ddof=1)), values=list(map(_rounded, own))
        )
        for name, own in figures.items()
    }


def length_slices(lengths: Sequence[int], unit: str) -> dict[str, Array]:
    """Mark the shortest, middle and longest third of the items, as far as ties allow."""
    sizes = np.array(lengths)
    thirds = np.searchsorted(np.quantile(sizes, [1 / 3, 2 / 3], method="lower"), sizes)
    parts = (thirds == third for third in np.unique(thirds))
    ends = ((dict.fromkeys((sizes[kept].min(), sizes[kept].max())), kept) for kept in parts)
    return {f"{'–'.join(f'{end:,}' for end in own)} {unit}": kept for own, kept in ends}


def _label_figures(predictions: Predictions, column: int) -> LabelFigures:
    from sklearn.metrics import average_precision_score, precision_recall_curve, roc_curve

    truth, probabilities, predicted = (
        table[:, column] for table in (predictions.truth, predictions.probabilities, predictions.predicted)
    )
    support, predicted_count = int(truth.sum()), int(predicted.sum())
    recall = _recall(predictions.only(truth), column) if support else None
    precision = _rounded(truth[predicted].mean()) if predicted_count else None
    f1 = estimate(f1_of, truth, predicted, groups=predictions.groups) if support else None
    counted = LabelFigures(
        support=support, predicted=predicted_count, recall=recall, precision=precision, f1=f1
    )
    if support in (0, len(truth)) or not predictions.scored:
        return counted
    precisions, recalls, _ = precision_recall_curve(truth, probabilities, drop_intermediate=True)
    return replace(
        counted,
        auc=estimate(auc, truth, probabilities, groups=predictions.groups),
        average_precision=_rounded(average_precision_score(truth, probabilities)),
        roc=_thinned(*roc_curve(truth, probabilities)[:2]),
        precision_recall=_thinned(recalls[::-1], precisions[::-1]),
    )


def _recall(having: Predictions, column: int) -> Estimate:
    """Return a recall no surer than Wilson's interval, since resampling finds no doubt in three hits of three."""
    from scipy.stats import binomtest

    hits = having.predicted[:, column]
    resampled = estimate(rate, hits, groups=having.groups)
    low, high = binomtest(int(hits.sum()), len(hits)).proportion_ci(method="wilson")
    if resampled.low is None or resampled.high is None:
        # Wilson's interval needs no resampling, but holds only for independent items.
        are_independent = len(set(having.groups)) == len(hits)
        return replace(resampled, low=_rounded(low), high=_rounded(high)) if are_independent else resampled
    return replace(resampled, low=min(resampled.low, _rounded(low)), high=max(resampled.high, _rounded(high)))


def _thinned(xs: Array, ys: Array) -> Points:
    kept = np.unique(np.linspace(0, len(xs) - 1, _CURVE_POINTS).round().astype(int))
    return [(_rounded(xs[at]), _rounded(ys[at])) for at in kept]


def _rounded(value: SupportsFloat) -> float:
    return round(float(value), 4)


SWAPS = 2000


@dataclass(frozen=True, kw_only=True)
class PairedTest:
    """One model's result against the reference model on the same items.

    `difference` is its gain in overall F1. `gained` and `lost` count the items that only one of the two got right.
    The p-values are None where there are too few independent groups for a test.
    """

    difference: Estimate
    p_value: float | None
    p_holm: float | None
    gained: int
    lost: int


def compare_paired(reference: Predictions, others: Sequence[Predictions], *, seed: int) -> list[PairedTest]:
    """Test each of the other models against the reference, with Holm's correction."""
    p_values: Sequence[tuple[float | None, float | None]] = [(None, None)] * len(others)
    if len(set(reference.groups)) >= FEWEST_GROUPS:
        plain = [_p_value(reference, other, seed) for other in others]
        p_values = [(round(one, 4), round(held, 4)) for one, held in zip(plain, holm(plain), strict=True)]
    return [
        PairedTest(
            difference=estimate(
                _gain, other.truth, reference.predicted, other.predicted, groups=other.groups
            ),
            p_value=p_value,
            p_holm=p_holm,
            gained=int((other.right & ~reference.right).sum()),
            lost=int((reference.right & ~other.right).sum()),
        )
        for other, (p_value, p_holm) in zip(others, p_values, strict=True)
    ]


def holm(p_values: Sequence[float]) -> list[float]:
    """Return the p-values with Holm's correction for multiple tests."""
    order = np.argsort(p_values)
    adjusted = np.maximum.accumulate(np.array(p_values)[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return adjusted[np.argsort(order)].tolist()


def _gain(truth: Array, reference: Array, other: Array) -> float:
    return f1_overall(truth, other) - f1_overall(truth, reference)


def _p_value(reference: Predictions, other: Predictions, seed: int) -> float:
    """Run a two-sided permutation test, which swaps the two models' answers for whole threads."""
    truth, first, second = reference.truth, reference.predicted, other.predicted
    names, group = np.unique(reference.groups, return_inverse=True)
    random, observed, as_large = np.random.default_rng(seed), abs(_gain(truth, first, second)), 0
    for _ in range(SWAPS):
        flipped = (random.random(len(names)) < 0.5)[group, None] & (first ^ second)
        as_large += abs(_gain(truth, first ^ flipped, second ^ flipped)) >= observed - 1e-12
    return (as_large + 1) / (SWAPS + 1)

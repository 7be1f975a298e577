"""The figures that we publish, each with a 95% bootstrap interval."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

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
        (SEVERITIES.index(thread.severity), [result.probabilities[severity] for severity in SEVERITIES])
        for thread, result in pairs
        if thread.severity and result.probabilities
    ]
    if not graded:
        return {}
    truth, chances = (np.array(column) for column in zip(*graded, strict=True))
    predicted, bullying, serious = chances.argmax(axis=1), truth > 0, truth == len(SEVERITIES) - 1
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

"""Grades a crowd's thread by logistic regression on a few summaries of its messages' scores.

On SCCD this does as well as the sentence network or better, and it can be fitted and cross-validated in moments.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.models.base import Arrays, Floats
from engine.models.hsan.activations import sigmoid
from engine.models.hsan.sentence_level import (
    BENEFIT_OF_DOUBT,
    FOCUS,
    GRAVITY,
    ODDS,
    THREAD_ODDS,
    GradedThread,
    abuse_in_crowd,
    by_message,
    like_training_threads,
)
from engine.threads import SEVERITIES

_SUMMARIES = 11
_WORST = 5
_USUAL_SIZE = 50
_ABSENT = -20.0


def summarise(messages: Sequence[Floats]) -> Floats:
    """Return how much of a thread is abusive, how clearly and how gravely, from its messages' evidence."""
    familiar = like_training_threads(messages)
    odds = by_message(messages, THREAD_ODDS if familiar else ODDS)
    abuse, size = sigmoid(odds), len(messages) + BENEFIT_OF_DOUBT
    gravity = abuse @ np.tanh(np.array([evidence[0, GRAVITY] for evidence in messages]) / 2)
    amounts = [abuse.sum(), np.tanh(odds / 4).sum() - BENEFIT_OF_DOUBT / 2, (abuse > 0.7).sum(), *gravity]
    # On Weibo a long thread is likelier to be bullying. Elsewhere that is unknown, so length adds nothing.
    times = 1 if familiar else max(size / _USUAL_SIZE, 1)
    worst = round(_WORST * times)
    rest = [
        np.log(np.clip(size / times, 10, 400)),
        np.log1p(abuse.sum() / times),
        np.sort(abuse)[-worst:].sum() / worst,
    ]
    return np.array([*np.divide(amounts, size), *gravity / (abuse.sum() + 1), *rest, abuse[0]], np.float32)


@dataclass(frozen=True)
class SummaryGrader:
    """Stands in for a `SentenceNetwork`. A sentence's attention is its part in its message's abuse.

    Its `weights` are the summaries' `mean` and `scale`, the layer `classify`, and `abuse_in_crowd`'s `context`.
    """

    weights: Arrays

    def features(self, threads: Sequence[Sequence[Floats]]) -> Floats:
        """Return the threads' standardised summaries."""
        summaries = np.stack([summarise(thread) for thread in threads])
        return np.divide(summaries - self.weights["mean"], self.weights["scale"], dtype=np.float32)

    def read(self, threads: Sequence[Sequence[Floats]]) -> tuple[Floats, Floats]:
        attention = []
        for thread in threads:
            abuse = abuse_in_crowd(thread, self.weights["context"])
            pairs = zip(sigmoid(by_message(thread, ODDS)) if abuse is None else abuse, thread, strict=True)
            attention += [weight * (0.3 + 0.7 * evidence[:, FOCUS]) for weight, evidence in pairs]
        logits = self.features(threads) @ self.weights["classify.weight"].T + self.weights["classify.bias"]
        return logits, np.concatenate(attention).clip(1e-6, 1 - 1e-6)


def fit_summary_grader(threads: Sequence[GradedThread], context: Floats) -> SummaryGrader:
    """Fit a grader to threads that the word level hasn't trained on. `context` is from `fit_crowd_context`.

    The three grades of bullying weigh alike, and together keep their true share against `none`.
    """
    from sklearn.linear_model import LogisticRegression

    summaries = np.stack([summarise(thread.messages) for thread in threads])
    grades = np.array([thread.severity for thread in threads])
    counts = np.bincount(grades)
    weights = np.where(grades > 0, counts[1:][counts[1:] > 0].mean() / counts[grades], 1)
    mean, scale = summaries.mean(axis=0), summaries.std(axis=0).clip(0.05)
    regression = LogisticRegression(C=0.1, max_iter=1000).fit((summaries - mean) / scale, grades, weights)

    rows = np.zeros((len(SEVERITIES), _SUMMARIES + 1), dtype=np.float32)
    rows[np.setdiff1d(range(len(SEVERITIES)), grades), -1] = _ABSENT
    # Of two classes, scikit-learn gives only the second a row.
    rows[regression.classes_[-len(regression.coef_) :]] = np.c_[regression.coef_, regression.intercept_]
    arrays = {"mean": mean, "scale": scale, "context": context}
    arrays |= {"classify.weight": rows[:, :-1], "classify.bias": rows[:, -1]}
    return SummaryGrader({name: array.astype(np.float32) for name, array in arrays.items()})

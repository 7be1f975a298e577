"""The sentence level, which grades a crowd's thread from its sentences' evidence.

A few hundred graded threads can't teach a wide network anything, so a sentence arrives here as a handful of
numbers that the word level has drawn from it. In a crowd that reads like the training threads, the others' abuse
also shifts a message's probability. Its flag and cues rest on its own words, so that a target's reply isn't
flagged because of the abuse around it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from engine.models.base import Arrays, Floats
from engine.models.hsan.activations import sigmoid
from engine.models.hsan.calibration import fit_logistic

# The first five columns describe the sentence's whole message: its abuse log-odds, those by the training threads'
# standard alone, how much more it reads like them than like any other domain, and two log-odds of gravity.
ODDS, THREAD_ODDS, LIKENESS, GRAVITY = 0, 1, 2, slice(3, 5)
# CONTRIBUTION is the sentence's part in the log-odds. FOCUS is 1 for a message's most abusive sentence, and
# SHARE adds up to 1 over the message.
CONTRIBUTION, FOCUS, SHARE = 5, 6, 7


def sentence_evidence(passages: Floats, contributions: Sequence[Floats]) -> Floats:
    """Return a row for each of a message's sentences, from its passages' columns and the sentences' contributions."""
    odds = passages[:, ODDS]
    worst = odds.argmax()
    focus = np.exp(
        np.concatenate(
            [own - own.max() + at - odds[worst] for at, own in zip(odds, contributions, strict=True)]
        )
    )
    evidence = np.empty((len(focus), SHARE + 1), dtype=np.float32)
    evidence[:, :CONTRIBUTION], evidence[:, CONTRIBUTION] = passages[worst], np.concatenate(contributions)
    evidence[:, FOCUS], evidence[:, SHARE] = focus, focus / focus.sum()
    return evidence


def by_message(messages: Sequence[Floats], column: int) -> Floats:
    """Return one column of the evidence, with a value for each message."""
    return np.array([evidence[0, column] for evidence in messages], dtype=np.float32)


_FEWEST_MESSAGES = 8
# Weibo comments also read like Chinese chat, so their mean likeness is about 0. Other languages are near -0.9.
_LEAST_LIKENESS = -0.5
# The others' share of abuse starts from this many messages at this rate, which steadies it in a short thread.
_PRIOR_MESSAGES, _PRIOR_RATE = 5, 0.2


def like_training_threads(messages: Sequence[Floats]) -> bool:
    """Tell whether a thread is long enough, and reads enough like the graded training threads."""
    return len(messages) >= _FEWEST_MESSAGES and bool(by_message(messages, LIKENESS).mean() > _LEAST_LIKENESS)


def abuse_in_crowd(messages: Sequence[Floats], coefficients: Floats) -> Floats | None:
    """Return each message's probability of abuse given the others', or None where its own words must do."""
    return sigmoid(_features(messages) @ coefficients) if like_training_threads(messages) else None


def fit_crowd_context(threads: Sequence[Sequence[Floats]], labels: Sequence[Sequence[bool | None]]) -> Floats:
    """Fit the coefficients of `abuse_in_crowd`.

    `threads` are ones that the word level has not trained on.
    """
    truth = np.array([label for own in labels for label in own], dtype=np.float32)
    return fit_logistic(
        np.concatenate([_features(messages) for messages in threads]),
        truth,
        np.isfinite(truth).astype(np.float32),
        np.array([[2, 0, 1], [-2, 0, 1]], dtype=np.float32),
    )


def _features(messages: Sequence[Floats]) -> Floats:
    """Each message's own log-odds, those of the others' share of abuse, and a constant."""
    odds = by_message(messages, THREAD_ODDS)
    own = sigmoid(odds)
    others = (own.sum() - own + _PRIOR_MESSAGES * _PRIOR_RATE) / (len(own) - 1 + _PRIOR_MESSAGES)
    return np.stack([odds, np.log(others / (1 - others)), np.ones_like(odds)], axis=1)


# A thread counts as this many harmless messages longer, so that one rude line alone is not graded serious.
BENEFIT_OF_DOUBT = 3


@dataclass(frozen=True)
class GradedThread:
    """A thread to train a grader on: each message's evidence and label, and the thread's grade."""

    messages: Sequence[Floats]
    labels: Sequence[bool | None]
    severity: int


class CrowdGrader(Protocol):
    """A trained sentence level. Its `weights` are what is saved."""

    @property
    def weights(self) -> Arrays:
        """The arrays to save."""

    def read(self, threads: Sequence[Sequence[Floats]]) -> tuple[Floats, Floats]:
        """Return severity logits [threads, 4], and each sentence's attention [sentences]."""

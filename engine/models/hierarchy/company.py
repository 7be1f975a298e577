"""Reads a message's abuse in the light of its thread: among many attacks, a doubtful remark is likelier one too.

That was learned on the training threads, so it applies only to stretches that read like them. Flags and cues never
use it, or a target's reply would be flagged for the company it keeps.
"""

from collections.abc import Sequence

import numpy as np

from engine.models.contract import Floats
from engine.models.hierarchy.calibration import fit_logistic
from engine.models.hierarchy.evidence import LIKENESS, THREAD_ODDS, by_message, sigmoid

_FEWEST_MESSAGES = 8
# The others' share of abuse starts from this many messages at this rate, which steadies it in a short thread.
_PRIOR_MESSAGES, _PRIOR_RATE = 5, 0.2


def like_training_threads(messages: Sequence[Floats]) -> bool:
    return len(messages) >= _FEWEST_MESSAGES and bool(by_message(messages, LIKENESS).mean() > 0)


def abuse_in_company(messages: Sequence[Floats], coefficients: Floats) -> Floats | None:
    """A probability for each message's evidence, or None where its own words must do."""
    return sigmoid(_features(messages) @ coefficients) if like_training_threads(messages) else None


def fit_company(threads: Sequence[Sequence[Floats]], labels: Sequence[Sequence[bool | None]]) -> Floats:
    """`threads` are ones that the word level has not trained on."""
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

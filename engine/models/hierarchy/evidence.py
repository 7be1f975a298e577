"""What the word level hands up about each sentence: a handful of numbers, one row a sentence."""

from collections.abc import Sequence

import numpy as np

from engine.models.contract import Floats

# The first five columns describe the sentence's whole message: its abuse log-odds, those by the training threads'
# standard alone, how much more it reads like them than like any other register, and two log-odds of gravity.
ODDS, THREAD_ODDS, LIKENESS, GRAVITY = 0, 1, 2, slice(3, 5)
# PUSH is the sentence's part in the log-odds. FOCUS is 1 for a message's most abusive sentence, and SHARE adds up
# to 1 over the message.
PUSH, FOCUS, SHARE = 5, 6, 7


def sentence_evidence(passages: Floats, pushes: Sequence[Floats]) -> Floats:
    """For one message, from its passages' columns up to GRAVITY and their sentences' pushes."""
    odds = passages[:, ODDS]
    worst = odds.argmax()
    focus = np.exp(
        np.concatenate([own - own.max() + at - odds[worst] for at, own in zip(odds, pushes, strict=True)])
    )
    evidence = np.empty((len(focus), SHARE + 1), dtype=np.float32)
    evidence[:, :PUSH], evidence[:, PUSH] = passages[worst], np.concatenate(pushes)
    evidence[:, FOCUS], evidence[:, SHARE] = focus, focus / focus.sum()
    return evidence


def by_message(messages: Sequence[Floats], column: int) -> Floats:
    return np.array([evidence[0, column] for evidence in messages], dtype=np.float32)


def sigmoid(odds: Floats) -> Floats:
    return (0.5 + 0.5 * np.tanh(odds / 2)).astype(np.float32)

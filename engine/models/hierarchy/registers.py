"""Registers: kinds of text, such as forums and school chat, whose labellers mean different things by abuse.

Pooled, their labels blur each other. So the n-grams and the calibration have one abuse head for each register,
followed by one head for every other output, and a passage mixes the abuse heads by how much it reads like each.
"""

from collections.abc import Sequence

import numpy as np

from engine.models.contract import Floats
from engine.models.corpus import MessageSet

# The graded threads' own messages come first.
THREADS = 0


def memberships(sets: Sequence[MessageSet]) -> Floats:
    """[sets, registers], 1 where the set is of that register."""
    names = dict.fromkeys(part.register for part in sets)
    return np.array([[part.register == name for name in names] for part in sets], dtype=np.float32)


def head_targets(targets: Floats, members: Floats) -> Floats:
    """[messages, outputs] to [messages, heads]: a register's head knows the abuse labels of its own messages alone."""
    return np.hstack([np.where(members == 1, targets[:, :1], np.nan), targets[:, 1:]]).astype(np.float32)


def mix_heads(logits: Floats, shares: Floats) -> Floats:
    """[passages, heads] to [passages, outputs]."""
    count = shares.shape[1]
    return np.hstack([(logits[:, :count] * shares).sum(axis=1, keepdims=True), logits[:, count:]])

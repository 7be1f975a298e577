"""Defines, in NumPy, the functions that scoring applies between layers."""

import numpy as np

from engine.models.base import Floats


def sigmoid(odds: Floats) -> Floats:
    """Turn log-odds into probabilities, without overflow."""
    return (0.5 + 0.5 * np.tanh(odds / 2)).astype(np.float32)


def softmax(logits: Floats) -> Floats:
    """Turn the logits along the last axis into probabilities."""
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


def squashed(projected: Floats) -> Floats:
    """Return `SquashingAttention`'s α = ‖u‖² / (1 + ‖u‖²) for u = tanh(Wh), from Wh along the last axis."""
    length = np.square(np.tanh(projected)).sum(axis=-1) + 1e-6
    return length / (1 + length)


def gelu(values: Floats) -> Floats:
    """Return xΦ(x). NumPy has no erf, so this is Abramowitz and Stegun's 7.1.26, good to 1.5e-7."""
    size = np.abs(values)
    t = 1 / (1 + 0.3275911 * 0.5**0.5 * size)
    series = t * (0.254829592 + t * (-0.284496736 + t * (1.421413741 + t * (-1.453152027 + t * 1.061405429))))
    return np.maximum(values, 0) - size * series * np.exp(-np.square(size).clip(max=100) / 2) / 2

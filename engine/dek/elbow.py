"""Choosing the number of clusters from the sum of squared errors."""

from collections.abc import Sequence

import numpy as np

MOST_TRIED = 12


def elbow(sse: Sequence[float]) -> int:
    """Where the steep part ends: the K furthest below the line from the first SSE, at K = 1, to the last."""
    perfect = np.flatnonzero(np.isclose(sse, 0))
    below = np.linspace(sse[0], sse[-1], len(sse)) - sse
    return int(below.argmax() if below.max() > 0 or not perfect.size else perfect[0]) + 1

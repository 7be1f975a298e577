"""Chooses the number of clusters from the sum of squared errors."""

from collections.abc import Sequence

import numpy as np

MOST_TRIED = 12


def elbow(sse: Sequence[float]) -> int:
    """Return the K where the curve's steep part ends, given the SSE for each K from 1.

    It is the K that lies furthest below the line from the first SSE to the last.
    """
    perfect = np.flatnonzero(np.isclose(sse, 0))
    below = np.linspace(sse[0], sse[-1], len(sse)) - sse
    return int(below.argmax() if below.max() > 0 or not perfect.size else perfect[0]) + 1

"""How far the grade moves without the most attended fifth of the sentences, against a random fifth."""

from collections.abc import Sequence
from random import Random

import numpy as np

from engine.explain.faithfulness import grade_shifts, without_sentences
from engine.services.scoring import assess
from engine.threads import Thread
from engine.training.metrics import Estimate, estimate

SHARE = 0.2


def deletion_figures(tests: Sequence[tuple[str, Sequence[Thread]]]) -> dict[str, Estimate]:
    """`tests` pair a model with threads that it never saw."""
    shifts: dict[str, list[float]] = {"attended": [], "random": []}
    for model, threads in tests:
        before = list(assess(threads, model=model, detail="attention"))
        for kind, random in (("attended", None), ("random", Random(0))):
            pairs = zip(threads, before, strict=True)
            shorter = [without_sentences(thread, result, SHARE, random) for thread, result in pairs]
            shifts[kind] += grade_shifts(before, list(assess(shorter, model=model)))
    return {
        f"shift_without_{kind}": estimate(lambda own: float(np.mean(own)), own)
        for kind, own in shifts.items()
    }

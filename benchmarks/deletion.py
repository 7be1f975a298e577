"""How far the grade moves without the most attended fifth of the sentences, against a random fifth."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

import numpy as np

from engine.assessments import Assessment
from engine.lab.evaluation.metrics import Estimate, estimate
from engine.scoring.pipeline import assess
from engine.threads import Thread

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


def without_sentences(
    thread: Thread, assessment: Assessment, share: float, random: Random | None = None
) -> Thread:
    """The thread less its most attended `share` of sentences or, given `random`, less as many at random."""
    sentences = [
        (index, sentence)
        for index, score in enumerate(assessment.messages)
        for sentence in score.sentences or ()
    ]
    count = max(round(share * len(sentences)), 1)
    ranked = (
        random.sample(sentences, len(sentences))
        if random
        else sorted(sentences, key=lambda at: -at[1].attention)
    )
    texts = [message.text for message in thread.messages]
    for index, sentence in sorted(ranked[:count], key=lambda at: -at[1].start):
        texts[index] = texts[index][: sentence.start] + texts[index][sentence.end :]
    messages = (replace(message, text=text) for message, text in zip(thread.messages, texts, strict=True))
    return replace(thread, messages=tuple(message for message in messages if message.text.strip()))


def grade_shifts(before: Sequence[Assessment], after: Sequence[Assessment]) -> list[float]:
    """Half the summed change in the four probabilities: 0 for none, 1 for a wholly different grade."""
    return [
        sum(abs(chance - new.probabilities[severity]) for severity, chance in old.probabilities.items()) / 2
        for old, new in zip(before, after, strict=True)
        if old.probabilities and new.probabilities
    ]

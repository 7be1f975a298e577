"""Labelled messages out of labelled threads."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.models.corpus import ABUSE, CUE_OUTPUTS, Corpus, Example, MessageSet
from engine.models.hierarchy.ngrams import Ngrams
from engine.models.prepared import prepare
from engine.text import message_languages
from engine.threads import Thread

# Whether a message of a bullying thread comes from one of these grades: what its words say of gravity.
GRAVITY = {"medium_or_worse": ("medium", "serious"), "serious": ("serious",)}


def message_labels(threads: Sequence[Thread]) -> list[list[bool | None]]:
    """Each message's own label. Where the threads have none at all, messages take their thread's."""
    own = [[message.abusive for message in thread.messages] for thread in threads]
    if {True, False} <= {label for labels in own for label in labels}:
        return own
    return [[thread.severity != "none"] * len(thread.messages) for thread in threads]


def examples_of(threads: Sequence[Thread]) -> list[Example]:
    examples = []
    for thread, labels in zip(threads, message_labels(threads), strict=True):
        for message, language, label in zip(thread.messages, message_languages(thread), labels, strict=True):
            if label is None:
                continue
            targets = {ABUSE: label}
            if label:
                targets |= {name: thread.severity in grades for name, grades in GRAVITY.items()}
            elif message.abusive is False:
                targets |= dict.fromkeys(CUE_OUTPUTS.values(), False)
            examples.append(Example(text=message.text, language=language, targets=targets))
    return examples


def with_guessed_marks(examples: Sequence[Example], ngrams: Ngrams) -> list[Example]:
    """Marks an abusive message where the n-grams find most evidence, for data in which nobody marked words."""
    marked = list(examples)
    for index, example in enumerate(examples):
        if example.targets.get(ABUSE) and not example.marks:
            message = prepare(example.text, example.language)
            passage = message.passages[0]
            (pushes,) = ngrams.find([passage.text]).character_pushes(np.ones((1, 1), dtype=np.float32))
            strong = passage.start + np.flatnonzero(pushes > 0.6 * pushes.max(initial=0))
            marked[index] = replace(
                example, marks=tuple(message.cleaned.original(at, at + 1) for at in strong.tolist())
            )
    return marked


def thread_messages(corpus: Corpus, train: Sequence[Thread]) -> MessageSet:
    return MessageSet(
        name="threads",
        register="threads",
        train=examples_of(train),
        validation=examples_of(corpus.validation),
        vary=corpus.vary,
    )

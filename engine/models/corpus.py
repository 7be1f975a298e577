"""What a model learns from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from random import Random

from engine.assessments import CUES, LABELS
from engine.text import Span
from engine.threads import Thread

# Jigsaw's `threat` label and the `threat` cue are different outputs.
ABUSE = "abuse"
CUE_OUTPUTS = {cue: f"cue:{cue}" for cue in CUES}
OUTPUTS = (ABUSE, *LABELS, *CUE_OUTPUTS.values())
# The stage, counted from 0, that trains `hsan-encoder`'s second reader of cues.
SECOND_READING = 3


@dataclass(frozen=True, slots=True, kw_only=True)
class Example:
    """One labelled message. An output missing from `targets` is unknown; `marks` span the harmful words."""

    text: str
    language: str
    targets: Mapping[str, bool]
    marks: tuple[Span, ...] = ()


@dataclass(frozen=True, kw_only=True)
class MessageSet:
    """A model may train in stages that lean to different sets.

    An epoch of the nth stage goes `repeats[n]` times through `train`, and passes each example through `vary`.
    Sets of one `register` are alike in their text and in what counts as abuse.
    """

    name: str
    register: str = "messages"
    train: Sequence[Example]
    validation: Sequence[Example]
    repeats: tuple[float, ...] = (1, 1, 0.15, 0.1)
    vary: Callable[[Example, Random], Example] | None = None


@dataclass(frozen=True, kw_only=True)
class Corpus:
    """Threads with a known severity, and sets of single messages for the models that can use them.

    With `labels`, the task is instead to give those labels to the messages of `message_sets`, and there are no
    threads. A message has each label whose target is true: exactly one if they are `exclusive`.
    """

    train: Sequence[Thread]
    validation: Sequence[Thread]
    message_sets: Sequence[MessageSet] = ()
    labels: tuple[str, ...] = ()
    exclusive: bool = False
    vary: Callable[[Example, Random], Example] | None = None

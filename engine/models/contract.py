"""What every model offers. Pages and commands ask a model what it can do, and never branch on its name."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from engine.models.corpus import Corpus
from engine.models.prepared import Prepared
from engine.models.task import Loop

if TYPE_CHECKING:
    from torch import Tensor

    from engine.models.settings import Settings

Floats = NDArray[np.float32]


@dataclass(frozen=True, slots=True)
class Scored:
    """One message's result, by output.

    `strengths` has the outputs that pass their threshold: 0 just there, 1 or more past the stricter one.
    `evidence` is whatever the model's own grader needs. `attention` has a weight per cleaned character, and with it
    may come each character's `contribution`: its exact term in the abuse log-odds.
    """

    probabilities: Mapping[str, float]
    strengths: Mapping[str, float]
    evidence: Floats
    attention: Floats | None = None
    contribution: Floats | None = None


@dataclass(frozen=True)
class Stretch:
    """Messages that are graded together, with their scores if the model gives any."""

    messages: Sequence[Prepared]
    scores: Sequence[Scored] = ()


@dataclass(frozen=True)
class Grade:
    """`probabilities` follow `SEVERITIES`. `attention` has, for each message, a weight per sentence.

    A model that scores no messages gives its words' weights here: for each message, one per cleaned character.
    `abuse` has each message's probability in this company, if that replaces the one from its own words.
    `unread` counts the last messages, which lie wholly or partly past the length that the model reads.
    """

    probabilities: Floats
    attention: Sequence[Floats] | None = None
    word_attention: Sequence[Floats] | None = None
    abuse: Floats | None = None
    unread: int = 0


@dataclass(frozen=True)
class Probe:
    """A message's abuse log-odds as `forward([n, tokens, width]) -> [n]` plus a linear part.

    `spans` [tokens, 2] index the cleaned text, and `linear` is each cleaned character's exact share.
    """

    forward: Callable[["Tensor"], "Tensor"]
    embedded: "Tensor"
    baseline: "Tensor"
    spans: NDArray[np.int64]
    linear: Floats


@dataclass(frozen=True)
class TextProbe:
    """A thread's or a message's logits as `forward([n, tokens, width]) -> [n, outputs]`.

    The outputs are `SEVERITIES` for a grader, and else the model's own. `spans` [tokens, 3] give a token's message,
    and its start and end in that message's cleaned text; a token that stands for no text has an empty span.
    `exclusive` logits go through a softmax, and the others through a sigmoid each.
    """

    forward: Callable[["Tensor"], "Tensor"]
    embedded: "Tensor"
    baseline: "Tensor"
    spans: NDArray[np.int64]
    exclusive: bool


@dataclass(frozen=True)
class HeadMaps:
    """`weights` [layers, heads, tokens, tokens]: how much the token of each row attends to that of each column."""

    tokens: Sequence[str]
    weights: Floats


@dataclass(frozen=True)
class State:
    """All that is saved of a model: plain JSON, and arrays of numbers."""

    config: Mapping[str, Any]
    arrays: Mapping[str, NDArray[Any]]


class Model(Protocol):
    """`outputs` are what it says of a message. It is a `ThreadGrader`, a `MessageScorer`, both, or a `Normaliser`."""

    outputs: tuple[str, ...]

    def state(self) -> State: ...


class Trainable(Protocol):
    """The class that a registry entry names."""

    def fit(self, corpus: Corpus, loop: Loop, settings: "Settings") -> Model: ...

    def from_state(self, state: State) -> Model: ...


@runtime_checkable
class ThreadGrader(Protocol):
    def grade(self, stretches: Sequence[Stretch]) -> list[Grade]: ...


@runtime_checkable
class MessageScorer(Protocol):
    def score(self, messages: Sequence[Prepared], *, attention: bool = False) -> list[Scored]: ...


@runtime_checkable
class Normaliser(Protocol):
    """Its class is fitted to a list of `normalisers.pairs.Source` in place of a corpus."""

    def normalise(self, lines: Sequence[Sequence[str]]) -> list[list[str]]:
        """For each token of each line, its standard spelling in lower case: one word or several."""


@runtime_checkable
class Differentiable(Protocol):
    def probe(self, message: Prepared) -> Probe: ...


@runtime_checkable
class TextDifferentiable(Protocol):
    def probe_text(self, messages: Sequence[Prepared]) -> TextProbe:
        """Of a thread's messages for a grader, and of a single one for a message scorer."""


@runtime_checkable
class MultiHeaded(Protocol):
    def head_maps(self, message: Prepared) -> HeadMaps: ...


@runtime_checkable
class Embedder(Protocol):
    def embed(self, messages: Sequence[Prepared]) -> Floats:
        """A unit vector for each word or short text."""

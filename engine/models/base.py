"""Defines what every model offers, what it learns from, and how a message is prepared for it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import TYPE_CHECKING, Any, Literal, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from engine.assessments import CUES, LABELS, Stance
from engine.text import Aligned, Span, clean, message_languages, sentence_spans, word_spans
from engine.text.turns import Turn
from engine.threads import Severity, Thread

if TYPE_CHECKING:
    from torch import Tensor, nn

    from engine.models.settings import Settings
    from engine.models.vietnamese.lexicon import PairCorpus


# Jigsaw's `threat` label and the `threat` cue are different outputs.
ABUSE = "abuse"
CUE_OUTPUTS = {cue: f"cue:{cue}" for cue in CUES}
OUTPUTS = (ABUSE, *LABELS, *CUE_OUTPUTS.values())


@dataclass(frozen=True, slots=True, kw_only=True)
class Example:
    """One labelled message. An output missing from `targets` is unknown; `marks` span the harmful words."""

    text: str
    language: str
    targets: Mapping[str, bool]
    marks: tuple[Span, ...] = ()


@dataclass(frozen=True, kw_only=True)
class MessageSet:
    """A set of labelled single messages, of which each stage of training takes its own share.

    An epoch of the nth stage goes `repeats[n]` times through `train`, and passes each example through `vary`.
    Sets of one `domain` are alike in their text and in what counts as abuse.
    """

    name: str
    domain: str = "messages"
    train: Sequence[Example]
    validation: Sequence[Example]
    repeats: tuple[float, ...] = (1, 1, 0.15, 0.15, 0.15)
    vary: Callable[[Example, Random], Example] | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class TurnLabel:
    """What is known of a message in its chat. `aimed_at` may be someone who never writes; None is unknown."""

    targets: Mapping[str, bool]
    stance: Stance | None = None
    aimed_at: str | None = None


@dataclass(frozen=True, kw_only=True)
class Conversation:
    """A chat of some `kind`, with a label for each message. Its grade, if known, is the thread's severity."""

    thread: Thread
    language: str
    kind: str
    labels: Sequence[TurnLabel]
    target: str | None = None


@dataclass(frozen=True, kw_only=True)
class ConversationSet:
    """What the conversation level learns from.

    `train` and `validation` are labelled in full. `plain` is real or everyday talk, labelled in part, and
    `ordinary` is real harmless talk, held out to set the thresholds. `vary` makes a new version of a training chat.
    """

    train: Sequence[Conversation]
    validation: Sequence[Conversation]
    plain: Sequence[Conversation]
    ordinary: Sequence[Conversation]
    vary: Callable[[Conversation, Random], Conversation]


@dataclass(frozen=True, kw_only=True)
class Corpus:
    """Threads with a known severity, and sets of single messages for the models that can use them.

    With `labels`, the task is instead to give those labels to the messages of `message_sets`, and there are no
    threads. A message has each label whose target is true: exactly one if they are `exclusive`.
    A normaliser learns from `pair_corpora` alone.
    """

    train: Sequence[Thread]
    validation: Sequence[Thread]
    message_sets: Sequence[MessageSet] = ()
    conversations: ConversationSet | None = None
    pair_corpora: Sequence["PairCorpus"] = ()
    labels: tuple[str, ...] = ()
    exclusive: bool = False
    vary: Callable[[Example, Random], Example] | None = None


# In UTF-8 bytes, which cost about the same number of tokens in each language: 150 Chinese characters.
PASSAGE_BYTES = 450


@dataclass(frozen=True, slots=True)
class Passage:
    """Whole sentences that a network reads at once. `start` indexes the cleaned text, `sentences` `text`."""

    text: str
    start: int
    sentences: tuple[Span, ...]
    language: str


@dataclass(frozen=True, slots=True)
class Prepared:
    """A cleaned message, cut into the passages that a network reads.

    A long message is read to its end, in several passages. One without words has one empty passage.
    """

    original: str
    language: str
    cleaned: Aligned
    passages: tuple[Passage, ...]
    _words: list[list[Span]] = field(default_factory=list, init=False, repr=False, compare=False)

    @property
    def words(self) -> list[list[Span]]:
        """Each sentence's words, as spans of the cleaned text. They are cut once, when first needed."""
        if not self._words:
            text = self.cleaned.text
            self._words[:] = [list(word_spans(text, sentence, self.language)) for sentence in self.sentences]
        return self._words

    @property
    def sentences(self) -> list[Span]:
        """The sentences, as spans of the cleaned text."""
        return [
            (passage.start + start, passage.start + end)
            for passage in self.passages
            for start, end in passage.sentences
        ]


def prepare_thread(thread: Thread) -> list[Prepared]:
    """Prepare each of a thread's messages in its own language."""
    pairs = zip(thread.messages, message_languages(thread), strict=True)
    return [prepare(message.text, language) for message, language in pairs]


def prepare(text: str, language: str) -> Prepared:
    """Clean a text, and group its sentences into passages."""
    cleaned = clean(text, language)
    groups: list[list[Span]] = []
    for sentence in sentence_spans(cleaned.text):
        if not groups or len(cleaned.text[groups[-1][0][0] : sentence[1]].encode()) > PASSAGE_BYTES:
            groups.append([])
        groups[-1].append(sentence)
    passages = []
    for group in groups:
        first, last = group[0][0], group[-1][1]
        sentences = tuple((start - first, end - first) for start, end in group)
        passages.append(Passage(cleaned.text[first:last], first, sentences, language))
    return Prepared(text, language, cleaned, tuple(passages) or (Passage("", 0, (), language),))


@dataclass(frozen=True, kw_only=True)
class Task:
    """One network to train, with its batches, loss and validation.

    `batches(epoch)` must give the same batches each time; a higher `validate()` is better.
    """

    name: str
    network: "nn.Module"
    batches: Callable[[int], Sequence[Any]]
    loss: Callable[[Any], "Tensor"]
    validate: Callable[[], float]
    parameter_groups: Sequence[dict[str, Any]]
    epochs: int
    patience: int = 2
    mixed_precision: bool = False


class Loop(Protocol):
    """Whatever runs a model's training tasks."""

    seed: int

    def run(self, task: Task) -> None:
        """Train the task's network in place, and leave it with the weights of its best epoch."""


Floats = NDArray[np.float32]
Arrays = Mapping[str, NDArray[Any]]

# Why a model didn't read something, or not all of it.
Unread = Literal["cut_short", "unknown_tokens", "language", "not_assessed", "no_answer"]


@dataclass(frozen=True, slots=True)
class Scored:
    """One message's result, by output.

    `strengths` has the outputs that pass their threshold: 0 just there, 1 or more past the stricter one.
    `evidence` is whatever the model's own grader needs. `attention` has a weight per cleaned character, and with it
    may come each character's `contribution`: its exact term in the abuse log-odds. A conversation level reads the
    message's `vector`, and its `margins`: the log-odds above each output's threshold. `unread` says why the model
    didn't read all of the message, if it didn't.
    """

    probabilities: Mapping[str, float]
    strengths: Mapping[str, float]
    evidence: Floats
    attention: Floats | None = None
    contribution: Floats | None = None
    vector: NDArray[np.float16] | None = None
    margins: Floats | None = None
    behaviours: Mapping[str, float] | None = None
    unread: Unread | None = None


@dataclass(frozen=True, slots=True)
class InContext:
    """What a message's context changes in its `Scored`, and adds to it."""

    probabilities: Mapping[str, float]
    strengths: Mapping[str, float]
    stance: Stance
    aimed_at: str | None


@dataclass(frozen=True)
class EpisodeInput:
    """Messages that are graded together, with their scores if the model gives any, and their turns in a chat."""

    messages: Sequence[Prepared]
    scores: Sequence[Scored] = ()
    turns: Sequence[Turn] = ()

    def only(self, places: Sequence[int]) -> "EpisodeInput":
        """Return the same input with the messages at these places alone."""
        return EpisodeInput(
            [self.messages[at] for at in places],
            [self.scores[at] for at in places] if self.scores else (),
            [self.turns[at] for at in places] if self.turns else (),
        )


@dataclass(frozen=True)
class Grade:
    """A grader's result for one episode.

    `probabilities` follow `SEVERITIES`. `attention` has, for each message, a weight per sentence.

    A model that scores no messages gives its words' weights here: for each message, one per cleaned character. In
    a crowd, `abuse` may have each message's probability given the others. In a chat, `in_context` may have more.
    `unread` counts the last messages, which lie wholly or partly past the length that the model reads.
    `content_cut` says that it also skipped the end of the first message. A grader may name its own `severity`;
    otherwise that follows from the probability of any bullying.
    """

    probabilities: Floats
    attention: Sequence[Floats] | None = None
    word_attention: Sequence[Floats] | None = None
    abuse: Floats | None = None
    unread: int = 0
    in_context: Sequence[InContext] | None = None
    content_cut: bool = False
    severity: Severity | None = None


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
    """An encoder's self-attention over some tokens.

    `weights` [layers, heads, tokens, tokens]: how much the token of each row attends to that of each column.
    """

    tokens: Sequence[str]
    weights: Floats


@dataclass(frozen=True)
class State:
    """All that is saved of a model: plain JSON, and arrays of numbers."""

    config: Mapping[str, Any]
    arrays: Arrays


def arrays_under(arrays: Arrays, prefix: str) -> Arrays:
    """Return the arrays whose names have this prefix, under the rest of their names."""
    return {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}


class Model(Protocol):
    """A trained model.

    `outputs` are what it says of a message. It is a `ThreadGrader`, a `MessageScorer`, both, or a `Normaliser`.
    """

    outputs: tuple[str, ...]

    def state(self) -> State:
        """Return all that must be saved."""


class Trainable(Protocol):
    """The class that a registry entry names."""

    def fit(self, corpus: Corpus, loop: Loop, settings: "Settings") -> Model:
        """Train a new model."""

    def from_state(self, state: State) -> Model:
        """Rebuild a saved model."""


@runtime_checkable
class ThreadGrader(Protocol):
    """A model that gives episodes a severity."""

    def grade(self, episodes: Sequence[EpisodeInput]) -> list[Grade]:
        """Grade each episode."""


@runtime_checkable
class ConversationGrader(Protocol):
    """A grader that may have a conversation level, which gives each `Grade` of a chat its `in_context`."""

    reads_conversations: bool


@runtime_checkable
class MessageScorer(Protocol):
    """A model that scores single messages."""

    def score(self, messages: Sequence[Prepared], *, attention: bool = False) -> list[Scored]:
        """Score each message by its own words, with the words' weights if `attention` is asked for."""


@runtime_checkable
class Normaliser(Protocol):
    """A model that puts Vietnamese chat into standard spelling."""

    def normalise(self, lines: Sequence[Sequence[str]]) -> list[list[str]]:
        """Return the standard spelling, in lower case, of each token of each line: one word or several."""


@runtime_checkable
class Differentiable(Protocol):
    """A model whose abuse score can be attributed by gradients."""

    def probe(self, message: Prepared) -> Probe:
        """Return a differentiable view of a message's abuse score."""


@runtime_checkable
class TextDifferentiable(Protocol):
    """A model whose logits for a whole text can be attributed by gradients."""

    def probe_text(self, messages: Sequence[Prepared]) -> TextProbe:
        """Return a differentiable view of a thread's grade, or of a single message's scores."""


@runtime_checkable
class MultiHeaded(Protocol):
    """A model with a transformer whose heads can be inspected."""

    def head_maps(self, message: Prepared) -> HeadMaps:
        """Return each head's self-attention over a message."""


@runtime_checkable
class Embedder(Protocol):
    """A model that can place words in a vector space."""

    def embed(self, messages: Sequence[Prepared]) -> Floats:
        """Return a unit vector for each word or short text."""

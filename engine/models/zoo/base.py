"""Puts a classifier of documents behind the model contract, and turns a corpus into documents for it."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Generic, Self, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, softmax

from engine.errors import ModelError
from engine.models.base import (
    Corpus,
    EpisodeInput,
    Example,
    Floats,
    Grade,
    Loop,
    Model,
    MultiHeaded,
    Prepared,
    Scored,
    State,
    TextDifferentiable,
    prepare,
    prepare_thread,
)
from engine.models.settings import Settings
from engine.text import Span
from engine.threads import SEVERITIES, Thread

# A thread's messages, or one message alone.
PreparedDocument = Sequence[Prepared]


def sentences_of(document: PreparedDocument) -> Iterator[tuple[int, int, list[Span]]]:
    """Yield each sentence that has words, as its message's index, its own index there, and its words' spans."""
    for number, message in enumerate(document):
        for place, spans in enumerate(message.words):
            if spans:
                yield number, place, spans


def words_of(document: PreparedDocument) -> list[str]:
    """Return the document's words in order."""
    return [
        document[number].cleaned.text[start:end]
        for number, _, spans in sentences_of(document)
        for start, end in spans
    ]


_FEWEST = 2


@dataclass(frozen=True, kw_only=True)
class Labels:
    """The labels to predict. A document has exactly one if they are `exclusive`, and otherwise any number."""

    names: Sequence[str]
    exclusive: bool
    of_threads: bool

    def probabilities(self, logits: Floats) -> Floats:
        """Turn logits [documents, labels] into probabilities, by a softmax or by a sigmoid each."""
        return softmax(logits, axis=1) if self.exclusive else expit(logits)


@dataclass(frozen=True)
class LabelledDocuments:
    """Documents with their `targets` [documents, labels], each of which is 0 or 1."""

    documents: Sequence[PreparedDocument]
    targets: Floats


@dataclass(frozen=True)
class Problem:
    """A classification problem: its labels, and the documents to train and to validate on."""

    labels: Labels
    train: LabelledDocuments
    validation: LabelledDocuments

    def class_weights(self, balanced: bool) -> Floats:
        """Return each label's weight in the loss. Only exclusive labels are balanced; others all weigh 1."""
        counts = self.train.targets.sum(axis=0)
        if not (balanced and self.labels.exclusive):
            return np.ones_like(counts)
        return (counts.sum() / (np.count_nonzero(counts) * counts.clip(min=1))).astype(np.float32)


def build_problem(corpus: Corpus) -> Problem:
    """Turn a corpus into documents with targets, and raise an error if nothing can be learned from them."""
    if corpus.labels:
        labels = Labels(names=corpus.labels, exclusive=corpus.exclusive, of_threads=False)
        train = _messages([one for part in corpus.message_sets for one in part.train], labels)
        validation = _messages([one for part in corpus.message_sets for one in part.validation], labels)
    else:
        labels = Labels(names=SEVERITIES, exclusive=True, of_threads=True)
        train, validation = _threads(corpus.train), _threads(corpus.validation)
    problem = Problem(labels, train, validation)
    _check(problem)
    return problem


def _threads(threads: Sequence[Thread]) -> LabelledDocuments:
    targets = [[thread.severity == severity for severity in SEVERITIES] for thread in threads]
    return LabelledDocuments([prepare_thread(thread) for thread in threads], _table(targets, SEVERITIES))


def _messages(examples: Sequence[Example], labels: Labels) -> LabelledDocuments:
    targets = [[example.targets.get(name, False) for name in labels.names] for example in examples]
    documents = [[prepare(example.text, example.language)] for example in examples]
    return LabelledDocuments(documents, _table(targets, labels.names))


def _table(rows: Sequence[Sequence[bool]], names: Sequence[str]) -> Floats:
    return np.array(rows, dtype=np.float32).reshape(len(rows), len(names))


def _check(problem: Problem) -> None:
    targets = problem.train.targets
    counts = targets.sum(axis=0).astype(int)
    if not (np.minimum(counts, len(targets) - counts) >= _FEWEST).any():
        raise ModelError(
            "Training needs at least {fewest} examples with a label and {fewest} without it, but the {total} "
            "examples have: {found}.",
            fewest=_FEWEST,
            total=len(targets),
            found=", ".join(
                f"{count} {name}" for name, count in zip(problem.labels.names, counts, strict=True)
            ),
        )
    if not problem.validation.documents:
        raise ModelError("There are too few examples to keep any apart for validation.")
    if problem.labels.exclusive and (targets.sum(axis=1) != 1).any():
        raise ModelError(
            "Each example needs exactly one of {names}, but some have none or several.",
            names=", ".join(problem.labels.names),
        )
    if not any(map(words_of, problem.train.documents)):
        raise ModelError("The examples hold no words to learn from.")


SettingsT = TypeVar("SettingsT", bound=Settings)


class Classifier(ABC, Generic[SettingsT]):
    """The base of the zoo's models, which classify threads and single messages alike.

    A subclass gives its settings class as the type argument, and writes the four abstract methods.
    """

    @classmethod
    @abstractmethod
    def learn(cls, problem: Problem, loop: Loop, settings: SettingsT) -> Self:
        """Return a classifier that has been trained on the problem."""

    @classmethod
    @abstractmethod
    def restore(cls, state: State, labels: Labels) -> Self:
        """Return the classifier that `state` saved."""

    @abstractmethod
    def state(self) -> State:
        """Return all that has to be saved."""

    @abstractmethod
    def predict(self, documents: Sequence[PreparedDocument]) -> list[Grade]:
        """Return each document's probabilities, in the order of the labels."""

    @classmethod
    def fit(cls, corpus: Corpus, loop: Loop, settings: SettingsT) -> Model:
        """Train on the corpus, and return a thread grader or a message scorer, as its labels require."""
        problem = build_problem(corpus)
        return _as_model(cls.learn(problem, loop, settings), problem.labels)

    @classmethod
    def from_state(cls, state: State) -> Model:
        """Return the saved thread grader or message scorer."""
        labels = Labels(**state.config["labels"])
        return _as_model(cls.restore(state, labels), labels)


class _ClassifierModel:
    """A classifier behind the model contract. It has the optional methods that the classifier has."""

    def __init__(self, classifier: Classifier[Any], labels: Labels) -> None:
        self.classifier, self.labels = classifier, labels
        self.outputs = () if labels.of_threads else tuple(labels.names)
        if isinstance(classifier, TextDifferentiable):
            self.probe_text = classifier.probe_text
        if isinstance(classifier, MultiHeaded):
            self.head_maps = classifier.head_maps

    def state(self) -> State:
        own = self.classifier.state()
        return State({"labels": asdict(self.labels), **own.config}, own.arrays)


class Grader(_ClassifierModel):
    """A classifier that was trained on threads, as a `ThreadGrader`."""

    def grade(self, episodes: Sequence[EpisodeInput]) -> list[Grade]:
        """Return each run of messages' most probable severity, as the papers do, with all the probabilities.

        These weigh the four grades alike and may be softened, so their sum overstates the chance of any bullying.
        """
        grades = self.classifier.predict([episode.messages for episode in episodes])
        return [replace(grade, severity=SEVERITIES[grade.probabilities.argmax()]) for grade in grades]


class Labeller(_ClassifierModel):
    """A classifier that was trained on single messages, as a `MessageScorer`."""

    def score(self, messages: Sequence[Prepared], *, attention: bool = False) -> list[Scored]:
        """Score each message. Its `strengths` hold its likeliest label, or each label at one half or more."""
        scores = []
        for result in self.classifier.predict([[message] for message in messages]) if messages else ():
            probabilities = dict(zip(self.outputs, result.probabilities.tolist(), strict=True))
            given = [name for name, probability in probabilities.items() if probability >= 0.5]
            if self.labels.exclusive:
                given = [max(probabilities, key=probabilities.__getitem__)]
            weights = result.word_attention[0] if attention and result.word_attention else None
            scored = Scored(probabilities, dict.fromkeys(given, 0.0), np.zeros(0, np.float32), weights)
            scores.append(replace(scored, unread="cut_short") if result.unread else scored)
        return scores


def _as_model(classifier: Classifier[Any], labels: Labels) -> Model:
    return Grader(classifier, labels) if labels.of_threads else Labeller(classifier, labels)


@dataclass(frozen=True, eq=False)
class Encoded:
    """A document as token ids, of which there is always at least one.

    `spans` [tokens, 3] are each token's message, start and end; a marker's span is empty. For a network that reads by
    sentence, `runs` are the sentences' lengths, and `places` their messages and their indices in those. `unread`
    counts the messages from the one in which the network stopped reading, and `content_cut` says that it also
    skipped the end of the first.
    """

    ids: NDArray[np.int64]
    spans: NDArray[np.int64]
    runs: Sequence[int] = ()
    places: Sequence[tuple[int, int]] = ()
    unread: int = 0
    content_cut: bool = False

    def __len__(self) -> int:
        return len(self.ids)

    def by_character(self, document: PreparedDocument, weights: Floats) -> list[Floats]:
        """Spread the tokens' weights over each message's characters. Text that wasn't read gets 0."""
        spread = [np.zeros(len(message.cleaned.text), dtype=np.float32) for message in document]
        for (number, start, end), weight in zip(self.spans.tolist(), weights.tolist(), strict=True):
            spread[number][start:end] = weight
        return spread

    def by_sentence(self, document: PreparedDocument, weights: Floats) -> list[Floats]:
        """Group the sentences' weights by message. A sentence that wasn't read gets 0."""
        spread = [np.zeros(max(len(message.sentences), 1), dtype=np.float32) for message in document]
        for (number, place), weight in zip(self.places, weights.tolist(), strict=True):
            spread[number][place] = weight
        return spread

"""Defines the base classes of the neural classifiers, and how they are trained."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import islice
from pathlib import Path
from random import Random
from typing import Any, Self, TypeVar, get_args

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from engine.errors import ModelError
from engine.models.base import Floats, Grade, Loop, State, Task, TextProbe
from engine.models.layers import by_length
from engine.models.settings import NeuralSettings, WordSettings
from engine.models.zoo.base import (
    Classifier,
    Encoded,
    Labels,
    PreparedDocument,
    Problem,
    sentences_of,
    words_of,
)
from engine.text import fold

NeuralSettingsT = TypeVar("NeuralSettingsT", bound=NeuralSettings)
WordSettingsT = TypeVar("WordSettingsT", bound=WordSettings)

_TOKENS_AT_ONCE = 4096
_FEWEST_STEPS = 8
_TIE_BREAK = 1e-4
_TEMPERATURES = np.geomspace(1, 8, 22).tolist()


class Training:
    """The batches, the loss and the validation score for training one network on one problem."""

    def __init__(self, network: "NeuralClassifier[Any]", problem: Problem, seed: int) -> None:
        self.network, self.problem, self.seed = network, problem, seed
        self.train = [network.encode(document) for document in problem.train.documents]
        self.validation = [network.encode(document) for document in problem.validation.documents]
        self.class_weights = torch.from_numpy(problem.class_weights(network.settings.balanced))

    def task(self) -> Task:
        """Return the task that the training loop runs."""
        network, settings = self.network, self.network.settings
        trained = [parameter for parameter in network.parameters() if parameter.requires_grad]
        return Task(
            name="network",
            network=network,
            batches=self._batches,
            loss=self._loss,
            validate=self._validate,
            parameter_groups=[{"params": trained, "lr": settings.learning_rate}],
            epochs=settings.epochs,
            patience=settings.patience,
            mixed_precision=network.wants_mixed_precision(),
        )

    @torch.no_grad()
    def best_temperature(self) -> float:
        """Return the logits' divisor with the lowest validation loss. It only softens, and changes no answer."""
        logits, targets = self._validation_logits()
        return min(_TEMPERATURES, key=lambda one: self._mean_error(logits / one, targets).item())

    def _batches(self, epoch: int) -> list[list[int]]:
        count, random = len(self.train), Random(f"{self.seed}/{epoch}")
        # In full batches, an epoch of a few dozen documents would be too few steps to learn anything.
        size = min(self.network.settings.batch_size, max(count // _FEWEST_STEPS, 1))
        # Batches of like length waste less on padding, but a thread's length goes with its severity.
        span = size * (2 if self.problem.labels.of_threads else 8)
        rows = random.sample(range(count), count)
        pools = (
            sorted(rows[at : at + span], key=lambda row: len(self.train[row])) for at in range(0, count, span)
        )
        cut = [pool[at : at + size] for pool in pools for at in range(0, len(pool), size)]
        return random.sample(cut, len(cut))

    def _loss(self, rows: list[int]) -> Tensor:
        logits = self.network([self.train[row] for row in rows]).logits.float()
        return self._mean_error(logits, self.network.tensor(self.problem.train.targets[rows]))

    def _validate(self) -> float:
        """Return the overall F1, as in the HSAN paper, or minus the loss for labels that aren't exclusive.

        On a small set a network grows too sure of itself long before it stops improving, so its lowest loss is often
        that of its first epoch, when it knows nothing.
        """
        from sklearn.metrics import f1_score

        logits, targets = self._validation_logits()
        loss = self._mean_error(logits, targets).item()
        if not self.problem.labels.exclusive:
            return -loss
        truth, given = targets.argmax(dim=1).tolist(), (logits + self.network.offsets).argmax(dim=1).tolist()
        scores = (
            f1_score(truth, given, labels=np.unique(truth), average=way) for way in ("macro", "weighted")
        )
        return sum(scores) / 2 - _TIE_BREAK * loss

    def _validation_logits(self) -> tuple[Tensor, Tensor]:
        """Return the validation documents' logits and their targets."""
        batches = list(by_length(self.validation, _TOKENS_AT_ONCE))
        logits = [self.network([self.validation[row] for row in rows]).logits.float() for rows in batches]
        return torch.cat(logits), self.network.tensor(
            self.problem.validation.targets[np.concatenate(batches)]
        )

    def _mean_error(self, logits: Tensor, targets: Tensor) -> Tensor:
        # An exclusive label sets its document's weight; otherwise every weight is 1.
        weights = self.class_weights.to(logits.device)[targets.argmax(dim=1)]
        return (weights * self.network.errors(logits, targets)).mean()


# The JSON that a network needs to be built again, beside its settings: a vocabulary, above all.
Shape = Mapping[str, Any]

_UNSEEN_LOGIT = -30.0


@dataclass(frozen=True)
class NetworkOutput:
    """A batch's `logits` [documents, labels], and any attention weights on its `words` and `sentences`."""

    logits: Tensor
    words: Tensor | None = None
    sentences: Tensor | None = None


class NeuralClassifier(nn.Module, Classifier[NeuralSettingsT]):
    """The base of the classifiers that are torch networks. It trains, calibrates, saves and runs them."""

    offsets: Tensor
    temperature: Tensor

    def __init__(self, labels: Labels, settings: NeuralSettingsT, shape: Shape) -> None:
        super().__init__()
        self.labels, self.settings, self.shape = labels, settings, shape
        self.drop = nn.Dropout(settings.dropout)
        # Keeps the labels that training never met from being predicted.
        self.register_buffer("offsets", torch.zeros(len(labels.names)))
        self.register_buffer("temperature", torch.ones(()))

    @classmethod
    @abstractmethod
    def untrained(cls, problem: Problem, settings: NeuralSettingsT) -> Self:
        """Return a network for the problem, ready to be trained."""

    @abstractmethod
    def encode(self, document: PreparedDocument) -> Encoded:
        """Return the token ids of as much of the document as the network reads."""

    @abstractmethod
    def embed(self, ids: Tensor) -> Tensor:
        """Turn token ids [tokens] into vectors [tokens, width]."""

    @abstractmethod
    def forward(self, batch: Sequence[Encoded], embedded: Tensor | None = None) -> NetworkOutput:
        """Run the network on a batch. If given, `embedded` replaces its tokens' vectors, laid end to end."""

    def errors(self, logits: Tensor, targets: Tensor) -> Tensor:
        """Return each document's loss."""
        if self.labels.exclusive:
            return functional.cross_entropy(logits, targets, reduction="none")
        return functional.binary_cross_entropy_with_logits(logits, targets, reduction="none").mean(dim=1)

    def wants_mixed_precision(self) -> bool:
        """Return whether training gains from bfloat16."""
        return False

    def tensor(self, array: Any) -> Tensor:
        """Return the array as a tensor on the network's device."""
        return torch.as_tensor(array, device=self.offsets.device)

    @classmethod
    def learn(cls, problem: Problem, loop: Loop, settings: NeuralSettingsT) -> Self:
        torch.manual_seed(loop.seed)
        network = cls.untrained(problem, settings)
        network.offsets[network.tensor(~problem.train.targets.any(axis=0))] = _UNSEEN_LOGIT
        training = Training(network, problem, loop.seed)
        loop.run(training.task())
        network.temperature.fill_(training.best_temperature())
        return network.requires_grad_(False)

    @classmethod
    def restore(cls, state: State, labels: Labels) -> Self:
        # The settings class is the one that the subclass gave to its base, as in `Pretrained[BertKimCnnSettings]`.
        (settings_class,) = get_args(cls.__orig_bases__[0])  # type: ignore[attr-defined]
        network = cls(labels, settings_class.restore(state.config["settings"]), state.config["shape"])
        network.load_state_dict({name: torch.from_numpy(array) for name, array in state.arrays.items()})
        return network.eval().requires_grad_(False)

    def state(self) -> State:
        arrays = {name: tensor.numpy() for name, tensor in self.state_dict().items()}
        return State({"settings": asdict(self.settings), "shape": self.shape}, arrays)

    @torch.no_grad()
    def predict(self, documents: Sequence[PreparedDocument]) -> list[Grade]:
        encoded = [self.encode(document) for document in documents]
        grades = {}
        for rows in by_length(encoded, _TOKENS_AT_ONCE):
            batch = [encoded[row] for row in rows]
            output = self(batch)
            probabilities = self.labels.probabilities(self._calibrated(output.logits).numpy())
            words = _split(output.words, [len(one) for one in batch])
            sentences = _split(output.sentences, [len(one.runs) for one in batch])
            for at, (row, one) in enumerate(zip(rows, batch, strict=True)):
                grades[row] = Grade(
                    probabilities[at],
                    one.by_sentence(documents[row], sentences[at]) if sentences else None,
                    one.by_character(documents[row], words[at]) if words else None,
                    unread=one.unread,
                    content_cut=one.content_cut,
                )
        return [grades[row] for row in range(len(documents))]

    def probe_text(self, messages: PreparedDocument) -> TextProbe:
        """Return the document's logits as a function of its tokens' vectors, for integrated gradients."""
        encoded = self.encode(messages)
        embedded = self.embed(self.tensor(encoded.ids))
        is_marker = self.tensor(encoded.spans[:, 1] == encoded.spans[:, 2])

        def forward(embedded: Tensor) -> Tensor:
            return self._calibrated(self([encoded] * len(embedded), embedded.flatten(0, 1)).logits)

        return TextProbe(
            forward, embedded, embedded * is_marker[:, None], encoded.spans, self.labels.exclusive
        )

    def _calibrated(self, logits: Tensor) -> Tensor:
        return logits / self.temperature + self.offsets


def _split(weights: Tensor | None, lengths: list[int]) -> list[Floats]:
    return [] if weights is None else [own.numpy() for own in weights.split(lengths)]


_UNKNOWN = 0
_VOCABULARY = 30_000


class WordEmbeddingNetwork(NeuralClassifier[WordSettingsT]):
    """The base of the networks that learn their own word vectors. A subclass writes `read`.

    It reads a document's first `sentences` sentences, and the first `words` words of each. With
    `content_sentences`, a thread's first message and its comments each have a cap, as in the HSAN paper.
    """

    def __init__(self, labels: Labels, settings: WordSettingsT, shape: Shape) -> None:
        super().__init__(labels, settings, shape)
        self.ids = {word: index + 1 for index, word in enumerate(shape["words"])}
        self.embedding = nn.Embedding(len(self.ids) + 1, settings.hidden)
        nn.init.normal_(self.embedding.weight, std=0.1)

    @abstractmethod
    def read(self, embedded: Tensor, batch: Sequence[Encoded]) -> NetworkOutput:
        """Turn word vectors [words, hidden], with the batch's documents end to end, into the output."""

    @classmethod
    def untrained(cls, problem: Problem, settings: WordSettingsT) -> Self:
        documents = problem.train.documents
        counts = Counter(word for document in documents for word in words_of(document))
        # The rare words teach the network what to make of an unknown word.
        words = [word for word, count in counts.most_common(_VOCABULARY) if count >= settings.min_count]
        sentences = sum(len(message.sentences) for document in documents for message in document)
        sizes = {"mean_words": counts.total() / len(documents), "mean_sentences": sentences / len(documents)}
        if settings.preset == "paper":
            # The paper divides no sum by a mean length, and at its low rate that decides how fast a network learns.
            sizes = dict.fromkeys(sizes, 1.0)
        network = cls(problem.labels, settings, {"words": words, **sizes})
        if settings.base:
            network.start_from(Path(settings.base))
        return network

    def start_from(self, file: Path) -> None:
        """Copy the vectors of the words that the network knows from a file in word2vec's text format."""
        try:
            with file.open(encoding="utf-8-sig") as lines:
                _, width = map(int, next(lines).split())
                if width != self.settings.hidden:
                    raise ModelError(
                        "{file} has vectors of {width}: set hidden to that.", file=file, width=width
                    )
                for line in lines:
                    word, _, numbers = line.partition(" ")
                    if index := self.ids.get(fold(word)):
                        self.embedding.weight.data[index] = torch.tensor(list(map(float, numbers.split())))
        except (OSError, ValueError, RuntimeError, StopIteration) as error:
            raise ModelError(
                "{file} is no file of word vectors in word2vec's text format.", file=file
            ) from error

    def encode(self, document: PreparedDocument) -> Encoded:
        content = self.settings.content_sentences if self.labels.of_threads else 0
        opening = list(sentences_of(document[:1])) if content else []
        rest = islice(sentences_of(document), len(opening), None)
        kept = [*opening[:content], *islice(rest, self.settings.sentences - content)]
        unread = next((len(document) - number for number, _, _ in rest), 0)
        sentences = [(number, place, spans[: self.settings.words]) for number, place, spans in kept]
        sentences = sentences or [(0, 0, [(0, 0)])]
        spans = [(number, start, end) for number, _, words in sentences for start, end in words]
        ids = [
            self.ids.get(document[number].cleaned.text[start:end], _UNKNOWN) for number, start, end in spans
        ]
        return Encoded(
            np.array(ids, dtype=np.int64),
            np.array(spans, dtype=np.int64),
            [len(words) for _, _, words in sentences],
            [(number, place) for number, place, _ in sentences],
            unread=unread,
            content_cut=len(opening) > content,
        )

    def embed(self, ids: Tensor) -> Tensor:
        return self.embedding(ids)

    def forward(self, batch: Sequence[Encoded], embedded: Tensor | None = None) -> NetworkOutput:
        if embedded is None:
            embedded = self.embed(self.tensor(np.concatenate([one.ids for one in batch])))
        return self.read(self.drop(embedded), batch)

"""What the neural classifiers share. A subclass says how text becomes tokens, and has the forward pass."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from engine.models.contract import Floats, Grade, State, TextProbe
from engine.models.documents.classifier import Classifier
from engine.models.documents.encoded import Encoded, by_length
from engine.models.documents.problem import Labels, Problem
from engine.models.documents.training import Training
from engine.models.documents.words import Document
from engine.models.settings import Settings
from engine.models.task import Loop

# The JSON that a network needs to be built again, beside its settings: a vocabulary, above all.
Shape = Mapping[str, Any]

_UNSEEN_LOGIT = -30.0


@dataclass(frozen=True)
class Reading:
    """`logits` [documents, labels] and, with attention, its weights on the batch's `words` and `sentences`."""

    logits: Tensor
    words: Tensor | None = None
    sentences: Tensor | None = None


class Network(nn.Module, Classifier):
    offsets: Tensor
    temperature: Tensor

    def __init__(self, labels: Labels, settings: Settings, shape: Shape) -> None:
        super().__init__()
        self.labels, self.settings, self.shape = labels, settings, shape
        self.drop = nn.Dropout(settings.dropout)
        # Keeps the labels that training never met from being predicted.
        self.register_buffer("offsets", torch.zeros(len(labels.names)))
        self.register_buffer("temperature", torch.ones(()))

    @classmethod
    @abstractmethod
    def untrained(cls, problem: Problem, settings: Settings) -> Self: ...

    @abstractmethod
    def encode(self, document: Document) -> Encoded: ...

    @abstractmethod
    def embed(self, ids: Tensor) -> Tensor:
        """[tokens] to [tokens, width]."""

    @abstractmethod
    def forward(self, batch: Sequence[Encoded], embedded: Tensor | None = None) -> Reading:
        """`embedded` stands in for the embeddings of the batch's tokens, laid end to end."""

    def errors(self, logits: Tensor, targets: Tensor) -> Tensor:
        """Each document's loss."""
        if self.labels.exclusive:
            return functional.cross_entropy(logits, targets, reduction="none")
        return functional.binary_cross_entropy_with_logits(logits, targets, reduction="none").mean(dim=1)

    def wants_mixed_precision(self) -> bool:
        return False

    def tensor(self, array: Any) -> Tensor:
        return torch.as_tensor(array, device=self.offsets.device)

    @classmethod
    def learn(cls, problem: Problem, loop: Loop, settings: Settings) -> Self:
        torch.manual_seed(loop.seed)
        network = cls.untrained(problem, settings)
        network.offsets[network.tensor(~problem.train.targets.any(axis=0))] = _UNSEEN_LOGIT
        training = Training(network, problem, loop.seed)
        loop.run(training.task())
        network.temperature.fill_(training.best_temperature())
        return network.requires_grad_(False)

    @classmethod
    def restore(cls, state: State, labels: Labels) -> Self:
        network = cls(labels, Settings(**state.config["settings"]), state.config["shape"])
        network.load_state_dict({name: torch.from_numpy(array) for name, array in state.arrays.items()})
        return network.eval().requires_grad_(False)

    def state(self) -> State:
        arrays = {name: tensor.numpy() for name, tensor in self.state_dict().items()}
        return State({"settings": asdict(self.settings), "shape": self.shape}, arrays)

    @torch.no_grad()
    def predict(self, documents: Sequence[Document]) -> list[Grade]:
        encoded = [self.encode(document) for document in documents]
        grades = {}
        for rows in by_length(encoded):
            batch = [encoded[row] for row in rows]
            reading = self(batch)
            probabilities = self.labels.probabilities(self._calibrated(reading.logits).numpy())
            words = _split(reading.words, [len(one) for one in batch])
            sentences = _split(reading.sentences, [len(one.runs) for one in batch])
            for at, (row, one) in enumerate(zip(rows, batch, strict=True)):
                grades[row] = Grade(
                    probabilities[at],
                    one.by_sentence(documents[row], sentences[at]) if sentences else None,
                    one.by_character(documents[row], words[at]) if words else None,
                    unread=one.unread,
                )
        return [grades[row] for row in range(len(documents))]

    def probe_text(self, messages: Document) -> TextProbe:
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

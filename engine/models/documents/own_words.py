"""A network with a vector for each word of its training text, as in the HSAN paper's Section 3.3."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from engine.errors import ModelError
from engine.models.documents.encoded import Encoded
from engine.models.documents.network import Network, Reading, Shape
from engine.models.documents.problem import Labels, Problem
from engine.models.documents.words import Document, sentences_of, words_of
from engine.models.settings import Settings
from engine.text import fold

_UNKNOWN = 0
_VOCABULARY = 30_000


class OwnWords(Network):
    """Reads a document's first `sentences` sentences, and the first `words` words of each."""

    def __init__(self, labels: Labels, settings: Settings, shape: Shape) -> None:
        super().__init__(labels, settings, shape)
        self.ids = {word: index + 1 for index, word in enumerate(shape["words"])}
        self.embedding = nn.Embedding(len(self.ids) + 1, settings.hidden)
        nn.init.normal_(self.embedding.weight, std=0.1)

    @abstractmethod
    def read(self, embedded: Tensor, batch: Sequence[Encoded]) -> Reading:
        """`embedded` [words, hidden] has the batch's documents end to end."""

    @classmethod
    def untrained(cls, problem: Problem, settings: Settings) -> Self:
        documents = problem.train.documents
        counts = Counter(word for document in documents for word in words_of(document))
        # The rare words teach the network what to make of an unknown word.
        words = [word for word, count in counts.most_common(_VOCABULARY) if count >= settings.min_count]
        sentences = sum(len(message.sentences) for document in documents for message in document)
        sizes = {"mean_words": counts.total() / len(documents), "mean_sentences": sentences / len(documents)}
        network = cls(problem.labels, settings, {"words": words, **sizes})
        if settings.base:
            network.start_from(Path(settings.base))
        return network

    def start_from(self, file: Path) -> None:
        """Takes the vectors of the words that it knows from a file in word2vec's text format."""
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

    def encode(self, document: Document) -> Encoded:
        found = sentences_of(document)
        sentences = [
            (number, place, spans[: self.settings.words])
            for number, place, spans in islice(found, self.settings.sentences)
        ] or [(0, 0, [(0, 0)])]
        spans = [(number, start, end) for number, _, words in sentences for start, end in words]
        ids = [
            self.ids.get(document[number].cleaned.text[start:end], _UNKNOWN) for number, start, end in spans
        ]
        return Encoded(
            np.array(ids, dtype=np.int64),
            np.array(spans, dtype=np.int64),
            [len(words) for _, _, words in sentences],
            [(number, place) for number, place, _ in sentences],
            unread=next((len(document) - number for number, _, _ in found), 0),
        )

    def embed(self, ids: Tensor) -> Tensor:
        return self.embedding(ids)

    def forward(self, batch: Sequence[Encoded], embedded: Tensor | None = None) -> Reading:
        if embedded is None:
            embedded = self.embed(self.tensor(np.concatenate([one.ids for one in batch])))
        return self.read(self.drop(embedded), batch)

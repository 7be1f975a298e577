"""A document as a network takes it in, and the network's weights laid back over its text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engine.models.contract import Floats
from engine.models.documents.words import Document


@dataclass(frozen=True, eq=False)
class Encoded:
    """Never empty. `spans` [tokens, 3] are each token's message, start and end; a marker's span is empty.

    For a network that reads by sentence, `runs` are the sentences' lengths, and `places` their messages and their
    numbers in those. `unread` counts the messages from the one in which the network stopped reading.
    """

    ids: NDArray[np.int64]
    spans: NDArray[np.int64]
    runs: Sequence[int] = ()
    places: Sequence[tuple[int, int]] = ()
    unread: int = 0

    def __len__(self) -> int:
        return len(self.ids)

    def by_character(self, document: Document, weights: Floats) -> list[Floats]:
        """Each token's weight on its characters. What wasn't read has none."""
        laid = [np.zeros(len(message.cleaned.text), dtype=np.float32) for message in document]
        for (number, start, end), weight in zip(self.spans.tolist(), weights.tolist(), strict=True):
            laid[number][start:end] = weight
        return laid

    def by_sentence(self, document: Document, weights: Floats) -> list[Floats]:
        laid = [np.zeros(max(len(message.sentences), 1), dtype=np.float32) for message in document]
        for (number, place), weight in zip(self.places, weights.tolist(), strict=True):
            laid[number][place] = weight
        return laid


def by_length(documents: Sequence[Encoded], tokens: int = 4096) -> Iterator[list[int]]:
    """The documents' numbers, in batches of like length that hold about `tokens` once padded."""
    batch: list[int] = []
    for index in sorted(range(len(documents)), key=lambda index: len(documents[index])):
        if batch and (len(batch) + 1) * len(documents[index]) > tokens:
            yield batch
            batch = []
        batch.append(index)
    yield batch

"""TextRCNN (Lai et al. 2015): each word beside its context from a bidirectional LSTM, and max-pooling."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from engine.models.documents.encoded import Encoded
from engine.models.documents.layers import Bidirectional, max_over, pad
from engine.models.documents.network import Reading, Shape
from engine.models.documents.own_words import OwnWords
from engine.models.documents.problem import Labels
from engine.models.settings import Settings


class TextRcnn(OwnWords):
    def __init__(self, labels: Labels, settings: Settings, shape: Shape) -> None:
        super().__init__(labels, settings, shape)
        self.context = Bidirectional(nn.LSTM, settings.hidden, settings.hidden)
        self.meaning = nn.Linear(3 * settings.hidden, 2 * settings.hidden)
        self.head = nn.Linear(2 * settings.hidden, len(labels.names))

    def read(self, embedded: Tensor, batch: Sequence[Encoded]) -> Reading:
        lengths = [len(one) for one in batch]
        meanings = self.meaning(torch.cat([self.context(embedded, lengths), embedded], dim=1)).tanh()
        return Reading(self.head(self.drop(max_over(*pad(meanings, lengths)))))

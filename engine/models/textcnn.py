"""TextCNN (Kim 2014): filters of three sizes over the word vectors, and max-pooling."""

from collections.abc import Sequence

from torch import Tensor, nn

from engine.models.documents.encoded import Encoded
from engine.models.documents.layers import KimCnn, pad
from engine.models.documents.network import Reading, Shape
from engine.models.documents.own_words import OwnWords
from engine.models.documents.problem import Labels
from engine.models.settings import Settings


class TextCnn(OwnWords):
    def __init__(self, labels: Labels, settings: Settings, shape: Shape) -> None:
        super().__init__(labels, settings, shape)
        self.cnn = KimCnn(settings.hidden, settings.channels)
        self.head = nn.Linear(self.cnn.width, len(labels.names))

    def read(self, embedded: Tensor, batch: Sequence[Encoded]) -> Reading:
        words, mask = pad(embedded, [len(one) for one in batch])
        return Reading(self.head(self.drop(self.cnn(words, mask))))

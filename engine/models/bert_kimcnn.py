"""Kim's convolutional network over a frozen BERT's token vectors."""

from torch import Tensor, nn

from engine.models.documents.layers import KimCnn
from engine.models.documents.network import Shape
from engine.models.documents.pretrained import Pretrained
from engine.models.documents.problem import Labels
from engine.models.settings import Settings


class BertKimCnn(Pretrained):
    def __init__(self, labels: Labels, settings: Settings, shape: Shape) -> None:
        super().__init__(labels, settings, shape)
        self.cnn = KimCnn(self.width, settings.channels)
        self.head = nn.Linear(self.cnn.width, len(labels.names))

    def classify(self, states: Tensor, mask: Tensor) -> Tensor:
        return self.head(self.drop(self.cnn(states, mask)))

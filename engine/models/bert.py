"""A pretrained encoder and one linear layer: `bert`, `distilbert` and `longformer` differ only in the encoder."""

from torch import Tensor, nn

from engine.models.documents.layers import mean_over
from engine.models.documents.network import Shape
from engine.models.documents.pretrained import Pretrained
from engine.models.documents.problem import Labels
from engine.models.settings import Settings


class Bert(Pretrained):
    def __init__(self, labels: Labels, settings: Settings, shape: Shape) -> None:
        super().__init__(labels, settings, shape)
        self.head = nn.Linear(self.width, len(labels.names))
        nn.init.zeros_(self.head.weight)

    def classify(self, states: Tensor, mask: Tensor) -> Tensor:
        """The mean of the tokens: under frozen layers, the start marker's state says little of the text."""
        return self.head(self.drop(mean_over(states, mask)))

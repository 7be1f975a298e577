"""DPCNN (Johnson and Zhang 2017): a pyramid of residual convolutions, each level half as long as the last."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from engine.models.documents.encoded import Encoded
from engine.models.documents.layers import Convolution, max_over, pad
from engine.models.documents.network import Reading, Shape
from engine.models.documents.own_words import OwnWords
from engine.models.documents.problem import Labels
from engine.models.settings import Settings


class _Block(nn.Module):
    """Two convolutions, each after its activation, and a shortcut round both."""

    def __init__(self, channels: int, size: int) -> None:
        super().__init__()
        self.first = Convolution(channels, channels, size)
        self.second = Convolution(channels, channels, size)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        return states + self.second(self.first(states.relu(), mask).relu(), mask)


class Dpcnn(OwnWords):
    def __init__(self, labels: Labels, settings: Settings, shape: Shape) -> None:
        super().__init__(labels, settings, shape)
        channels, size = settings.channels, settings.filter_size
        self.regions = Convolution(settings.hidden, channels, size)
        self.blocks = nn.ModuleList(_Block(channels, size) for _ in range(settings.layers))
        self.head = nn.Linear(channels, len(labels.names))

    def read(self, embedded: Tensor, batch: Sequence[Encoded]) -> Reading:
        words, mask = pad(embedded, [len(one) for one in batch])
        states = self.regions(words, mask)
        for level, block in enumerate(self.blocks):
            if level:
                states, mask = _halved(states, mask)
            states = block(states, mask)
        return Reading(self.head(self.drop(max_over(states, mask))))


def _halved(states: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
    real = states.masked_fill(~mask[..., None], -torch.inf).transpose(1, 2)
    pooled, mask = functional.max_pool1d(real, 3, stride=2, padding=1).transpose(1, 2), mask[:, ::2]
    return pooled.masked_fill(~mask[..., None], 0), mask

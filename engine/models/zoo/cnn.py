"""Defines TextCNN (Kim 2014), DPCNN (Johnson and Zhang 2017) and a capsule network (Sabour et al. 2017)."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from engine.models.layers import Convolution, KimCnn, max_over, pad
from engine.models.settings import CapsuleSettings, DpcnnSettings, TextCnnSettings
from engine.models.zoo.base import Encoded, Labels
from engine.models.zoo.neural import NetworkOutput, Shape, WordEmbeddingNetwork

_PRIMARY, _FINAL = 8, 16


def squash(vectors: Tensor) -> Tensor:
    """Scale each vector to the length ‖v‖² / (1 + ‖v‖²), keeping its direction."""
    squared = vectors.square().sum(dim=-1, keepdim=True)
    return vectors * (squared + 1e-12).sqrt() / (1 + squared)


class Capsule(WordEmbeddingNetwork[CapsuleSettings]):
    """A capsule network with dynamic routing, in which each label's capsule is as long as its probability.

    The subscripts are d documents, k primary capsules, p their width, l labels, and f their capsules' width.
    """

    def __init__(self, labels: Labels, settings: CapsuleSettings, shape: Shape) -> None:
        super().__init__(labels, settings, shape)
        # Squashing flattens short vectors, and with them the differences between small word vectors.
        nn.init.normal_(self.embedding.weight)
        self.phrases = Convolution(settings.hidden, settings.channels * _PRIMARY, settings.filter_size)
        self.transforms = nn.Parameter(
            0.1 * torch.randn(settings.channels, len(labels.names), _PRIMARY, _FINAL)
        )

    def read(self, embedded: Tensor, batch: Sequence[Encoded]) -> NetworkOutput:
        words, mask = pad(embedded, [len(one) for one in batch])
        # Each filter counts at its strongest place, so a document of any length has as many capsules. The
        # filters' common level is taken off, or every document's capsules would point the same way.
        features = max_over(self.phrases(words, mask), mask).relu()
        capsules = squash((features - features.mean(dim=1, keepdim=True)).unflatten(1, (-1, _PRIMARY)))
        votes = torch.einsum("dkp,klpf->dklf", capsules, self.transforms)
        agreement = votes.new_zeros(votes.shape[:3])
        for _ in range(self.settings.routing):
            summed = torch.einsum("dkl,dklf->dlf", agreement.softmax(dim=2), votes)
            agreement = agreement + torch.einsum("dklf,dlf->dkl", votes, squash(summed))
        # The log-odds of the squashed length, which is the label's probability.
        return NetworkOutput((summed.square().sum(dim=2) + 1e-12).log())

    def errors(self, logits: Tensor, targets: Tensor) -> Tensor:
        """Return each document's margin loss."""
        lengths = logits.sigmoid()
        short, long = (0.9 - lengths).relu().square(), (lengths - 0.1).relu().square()
        return (targets * short + 0.5 * (1 - targets) * long).sum(dim=1)


class _Block(nn.Module):
    """Two convolutions, each after its activation, and a shortcut round both."""

    def __init__(self, channels: int, size: int) -> None:
        super().__init__()
        self.first = Convolution(channels, channels, size)
        self.second = Convolution(channels, channels, size)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        return states + self.second(self.first(states.relu(), mask).relu(), mask)


class Dpcnn(WordEmbeddingNetwork[DpcnnSettings]):
    """A deep pyramid CNN, which halves the sequence's length before each block but the first."""

    def __init__(self, labels: Labels, settings: DpcnnSettings, shape: Shape) -> None:
        super().__init__(labels, settings, shape)
        channels, size = settings.channels, settings.filter_size
        self.regions = Convolution(settings.hidden, channels, size)
        self.blocks = nn.ModuleList(_Block(channels, size) for _ in range(settings.layers))
        self.head = nn.Linear(channels, len(labels.names))

    def read(self, embedded: Tensor, batch: Sequence[Encoded]) -> NetworkOutput:
        words, mask = pad(embedded, [len(one) for one in batch])
        states = self.regions(words, mask)
        for level, block in enumerate(self.blocks):
            if level:
                states, mask = _halved(states, mask)
            states = block(states, mask)
        return NetworkOutput(self.head(self.drop(max_over(states, mask))))


def _halved(states: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
    real = states.masked_fill(~mask[..., None], -torch.inf).transpose(1, 2)
    pooled, mask = functional.max_pool1d(real, 3, stride=2, padding=1).transpose(1, 2), mask[:, ::2]
    return pooled.masked_fill(~mask[..., None], 0), mask


class TextCnn(WordEmbeddingNetwork[TextCnnSettings]):
    """Kim's convolutional filters over word vectors, with max-pooling and a linear layer."""

    def __init__(self, labels: Labels, settings: TextCnnSettings, shape: Shape) -> None:
        super().__init__(labels, settings, shape)
        self.cnn = KimCnn(settings.hidden, settings.channels)
        self.head = nn.Linear(self.cnn.width, len(labels.names))

    def read(self, embedded: Tensor, batch: Sequence[Encoded]) -> NetworkOutput:
        words, mask = pad(embedded, [len(one) for one in batch])
        return NetworkOutput(self.head(self.drop(self.cnn(words, mask))))

"""A capsule network (Sabour et al. 2017): primary capsules are routed by agreement to one capsule per label."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from engine.models.documents.encoded import Encoded
from engine.models.documents.layers import Convolution, max_over, pad
from engine.models.documents.network import Reading, Shape
from engine.models.documents.own_words import OwnWords
from engine.models.documents.problem import Labels
from engine.models.settings import Settings

_PRIMARY, _FINAL = 8, 16


def squash(vectors: Tensor) -> Tensor:
    """Keeps the direction, and makes the length ‖v‖² / (1 + ‖v‖²)."""
    squared = vectors.square().sum(dim=-1, keepdim=True)
    return vectors * (squared + 1e-12).sqrt() / (1 + squared)


class Capsule(OwnWords):
    """Subscripts: d documents, k primary capsules, p their width, l labels, f their capsules' width."""

    def __init__(self, labels: Labels, settings: Settings, shape: Shape) -> None:
        super().__init__(labels, settings, shape)
        # Squashing flattens short vectors, and with them the differences between small word vectors.
        nn.init.normal_(self.embedding.weight)
        self.phrases = Convolution(settings.hidden, settings.channels * _PRIMARY, settings.filter_size)
        self.transforms = nn.Parameter(
            0.1 * torch.randn(settings.channels, len(labels.names), _PRIMARY, _FINAL)
        )

    def read(self, embedded: Tensor, batch: Sequence[Encoded]) -> Reading:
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
        return Reading((summed.square().sum(dim=2) + 1e-12).log())

    def errors(self, logits: Tensor, targets: Tensor) -> Tensor:
        """The margin loss."""
        lengths = logits.sigmoid()
        short, long = (0.9 - lengths).relu().square(), (lengths - 0.1).relu().square()
        return (targets * short + 0.5 * (1 - targets) * long).sum(dim=1)

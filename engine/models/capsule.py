"""A capsule network (Sabour et al. 2017): phrases' capsules are routed by agreement to one capsule per label."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from engine.models.documents.encoded import Encoded
from engine.models.documents.layers import Convolution, pad
from engine.models.documents.network import Reading, Shape
from engine.models.documents.own_words import OwnWords
from engine.models.documents.problem import Labels
from engine.models.settings import Settings

_KINDS, _PRIMARY, _FINAL = 8, 8, 16


def squash(vectors: Tensor) -> Tensor:
    """Keeps the direction, and makes the length ‖v‖² / (1 + ‖v‖²)."""
    squared = vectors.square().sum(dim=-1, keepdim=True)
    return vectors * (squared + 1e-12).sqrt() / (1 + squared)


class Capsule(OwnWords):
    """Subscripts: d documents, s steps, k kinds of primary capsule, p their width, l labels, f their width."""

    def __init__(self, labels: Labels, settings: Settings, shape: Shape) -> None:
        super().__init__(labels, settings, shape)
        self.phrases = Convolution(settings.hidden, settings.channels, settings.filter_size)
        self.primary = nn.Linear(settings.channels, _KINDS * _PRIMARY)
        # Every step shares them, so that a document may have any length.
        self.transforms = nn.Parameter(0.1 * torch.randn(_KINDS, len(labels.names), _PRIMARY, _FINAL))

    def read(self, embedded: Tensor, batch: Sequence[Encoded]) -> Reading:
        words, mask = pad(embedded, [len(one) for one in batch])
        capsules = squash(self.primary(self.phrases(words, mask).relu()).unflatten(2, (_KINDS, _PRIMARY)))
        # The votes of a long thread would otherwise push every label's length to 1.
        share = (mask / mask.sum(dim=1, keepdim=True).sqrt())[..., None, None]
        agreement = capsules.new_zeros(*capsules.shape[:3], len(self.labels.names))
        for _ in range(self.settings.routing):
            routed = torch.einsum("dskl,dskp->dklp", share * agreement.softmax(dim=3), capsules)
            summed = torch.einsum("dklp,klpf->dlf", routed, self.transforms)
            wanted = torch.einsum("dlf,klpf->dklp", squash(summed), self.transforms)
            agreement = agreement + torch.einsum("dskp,dklp->dskl", capsules, wanted)
        # The log-odds of the squashed length, which is the label's probability.
        return Reading((summed.square().sum(dim=2) + 1e-12).log())

    def errors(self, logits: Tensor, targets: Tensor) -> Tensor:
        """The margin loss."""
        lengths = logits.sigmoid()
        short, long = (0.9 - lengths).relu().square(), (lengths - 0.1).relu().square()
        return (targets * short + 0.5 * (1 - targets) * long).sum(dim=1)

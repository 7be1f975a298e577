"""A linear layer stored at four bits a weight."""

from math import gcd

import torch
from torch import Tensor, nn
from torch.nn import functional

_GROUP = 64
# Sixteen levels, evenly about zero.
_MIDDLE = 7.5
# Clipping a group's largest weight a little often rounds the others better.
_CLIPS = (1.0, 0.95, 0.9, 0.85, 0.8)


class FourBitLinear(nn.Module):
    """For inference. Each run of weights along a row has a scale of its own."""

    pairs: Tensor
    scales: Tensor
    bias: Tensor

    def __init__(self, linear: nn.Linear, *, blank: bool = False) -> None:
        """A `blank` one has only the shape, for saved weights to be loaded into."""
        super().__init__()
        groups = linear.weight.detach().view(-1, gcd(linear.in_features, _GROUP))
        self.register_buffer("pairs", torch.zeros(len(groups), groups.shape[1] // 2, dtype=torch.uint8))
        self.register_buffer("scales", torch.zeros(len(groups), 1, dtype=torch.float16))
        self.register_buffer("bias", linear.bias.detach())
        if not blank:
            self._round(groups)

    def _round(self, groups: Tensor) -> None:
        widest = groups.abs().amax(dim=1, keepdim=True).clamp(min=1e-3) / _MIDDLE
        tried = torch.stack([widest * clip for clip in _CLIPS]).half()
        errors = [((_levels(groups, one) - _MIDDLE) * one - groups).square().sum(dim=1) for one in tried]
        self.scales = tried[torch.stack(errors).argmin(dim=0), torch.arange(len(groups))]
        levels = _levels(groups, self.scales).to(torch.uint8)
        self.pairs = levels[:, ::2] << 4 | levels[:, 1::2]

    @property
    def weight(self) -> Tensor:
        levels = torch.stack([self.pairs >> 4, self.pairs & 15], dim=2).flatten(1)
        return levels.float().sub_(_MIDDLE).mul_(self.scales).view(len(self.bias), -1)

    def forward(self, states: Tensor) -> Tensor:
        return functional.linear(states, self.weight, self.bias)


def _levels(groups: Tensor, scales: Tensor) -> Tensor:
    return (groups / scales + _MIDDLE).round().clamp(0, 15)

"""Runs linear layers in 8-bit integers, and reads those that were saved in 4 bits."""

import warnings
from math import gcd

import torch
from torch import Tensor, nn
from torch.nn import functional

_GROUP = 64
# Sixteen levels, evenly about zero.
_MIDDLE = 7.5


class FourBitLinear(nn.Module):
    """A layer shaped like `linear`, for saved 4-bit weights to be loaded into. Each run of them has its own scale."""

    pairs: Tensor
    scales: Tensor
    bias: Tensor

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        groups = linear.weight.detach().view(-1, gcd(linear.in_features, _GROUP))
        self.register_buffer("pairs", torch.zeros(len(groups), groups.shape[1] // 2, dtype=torch.uint8))
        self.register_buffer("scales", torch.zeros(len(groups), 1, dtype=torch.float16))
        self.register_buffer("bias", linear.bias.detach())

    @property
    def weight(self) -> Tensor:
        """The weights, unpacked to float32."""
        levels = torch.stack([self.pairs >> 4, self.pairs & 15], dim=2).flatten(1)
        return levels.float().sub_(_MIDDLE).mul_(self.scales).view(len(self.bias), -1)

    def forward(self, states: Tensor) -> Tensor:
        """Apply the layer."""
        return functional.linear(states, self.weight, self.bias)


def can_quantise() -> bool:
    """Tell whether this processor runs 8-bit layers. Apple's and other Arm processors stay in float32.

    The list of engines alone doesn't settle it: some Arm builds of torch have listed "x86", whose kernels need
    AVX2.
    """
    return (
        bool(torch.cpu.get_capabilities().get("avx2")) and "x86" in torch.backends.quantized.supported_engines
    )


class QuantisedLinear:
    """An 8-bit layer for scoring. Each token has its own scale, so that no score depends on its neighbours."""

    def __init__(self, linear: nn.Linear) -> None:
        weight = linear.weight.detach()
        # Without VNNI instructions, products of full 8-bit values overflow their 16-bit sums.
        levels = 127 if torch.cpu.get_capabilities().get("avx512_vnni") else 63
        scales = weight.abs().amax(dim=1).clamp(min=1e-12) / levels
        with warnings.catch_warnings(action="ignore"):
            integers = torch.quantize_per_channel(
                weight, scales, torch.zeros(len(weight), dtype=torch.long), 0, torch.qint8
            )
        self._packed = torch.ops.quantized.linear_prepack(integers, None)
        self._bias = linear.bias.detach()

    def __call__(self, states: Tensor) -> Tensor:
        scale = torch.maximum(states.amax(dim=1, keepdim=True), -states.amin(dim=1, keepdim=True)).clamp_(
            min=1e-6
        )
        output = torch.ops.quantized.linear_with_input_q_dq_qweight_dq_output_fp32(
            states / scale, 1 / 127, 128, self._packed
        )
        return torch.addcmul(self._bias, output, scale, out=output)

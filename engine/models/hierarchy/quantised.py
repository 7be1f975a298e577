"""Linear layers in 8-bit integers, which an x86 processor multiplies faster than float32."""

import warnings

import torch
from torch import Tensor, nn


def can_quantise() -> bool:
    """Elsewhere, as on Apple's and other Arm processors, layers stay in float32.

    The list of engines alone doesn't settle it: some Arm builds of torch have listed "x86", whose kernels need AVX2.
    """
    return (
        bool(torch.cpu.get_capabilities().get("avx2")) and "x86" in torch.backends.quantized.supported_engines
    )


class QuantisedLinear:
    """For inference. Each token is scaled by its own largest value, so that no score depends on its neighbours."""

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

"""Integrated gradients: how far each token moves a score on the way from blank tokens to the real ones."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from captum.attr import IntegratedGradients
from torch import Tensor

from engine.lab.explain.subject import LEVELS
from engine.models.base import Differentiable, Floats, Prepared, TextDifferentiable

_STEPS = (6, 18, 54)
_TOKENS_AT_ONCE = 1500
# The attributions should add up to the change in the score; more steps are taken while they miss it by this share.
_TOLERANCE = 0.15


def of_abuse(model: Differentiable, message: Prepared) -> tuple[Floats, float]:
    """Return each cleaned character's part in the abuse log-odds, and the share of their change left unexplained."""
    probe = model.probe(message)
    pushes, gap = _integrate(probe.forward, probe.embedded, probe.baseline)
    values = probe.linear.copy()
    for (start, end), push in zip(probe.spans.tolist(), pushes, strict=True):
        values[start:end] += push / max(end - start, 1)
    return values, gap


def of_text(
    model: TextDifferentiable, messages: Sequence[Prepared], column: int | None
) -> tuple[list[Floats], float]:
    """Do as `of_abuse` does for each message, for the log-odds of the output in `column` or the expected grade."""
    probe = model.probe_text(messages)

    def forward(embedded: Tensor) -> Tensor:
        logits = probe.forward(embedded)
        if column is None:
            return logits.softmax(dim=1) @ torch.from_numpy(LEVELS)
        rivals = [other for other in range(logits.shape[1]) if other != column]
        return logits[:, column] - (logits[:, rivals].logsumexp(dim=1) if probe.exclusive else 0)

    pushes, gap = _integrate(forward, probe.embedded, probe.baseline)
    values = [np.zeros(len(message.cleaned.text), dtype=np.float32) for message in messages]
    for (number, start, end), push in zip(probe.spans.tolist(), pushes, strict=True):
        values[number][start:end] += push / max(end - start, 1)
    return values, gap


def _integrate(
    forward: Callable[[Tensor], Tensor], embedded: Tensor, baseline: Tensor
) -> tuple[list[float], float]:
    for steps in _STEPS:
        attributions, delta = IntegratedGradients(forward).attribute(
            embedded[None],
            baseline[None],
            n_steps=steps,
            internal_batch_size=max(_TOKENS_AT_ONCE // len(embedded), 1),
            return_convergence_delta=True,
        )
        gap = delta.abs().item() / max(1.0, attributions.sum().abs().item())
        if gap <= _TOLERANCE:
            break
    return attributions[0].sum(dim=1).tolist(), gap

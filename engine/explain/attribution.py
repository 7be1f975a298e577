"""Integrated gradients: how far each part of a message pushes its abuse log-odds from those of a blank one."""

from captum.attr import IntegratedGradients

from engine.models.contract import Differentiable, Floats
from engine.models.prepared import Prepared

_STEPS = (6, 18, 54)
_TOKENS_AT_ONCE = 1500
# The attributions should add up to the change in log-odds; more steps are taken while they miss it by this much.
TOLERANCE = 0.15


def attribute(model: Differentiable, message: Prepared) -> Floats:
    """One value per cleaned character."""
    probe = model.probe(message)
    gradients = IntegratedGradients(probe.forward)
    for steps in _STEPS:
        attributions, delta = gradients.attribute(
            probe.embedded[None],
            probe.baseline[None],
            n_steps=steps,
            internal_batch_size=max(_TOKENS_AT_ONCE // len(probe.embedded), 1),
            return_convergence_delta=True,
        )
        if delta.abs().item() <= TOLERANCE * max(1.0, attributions.sum().abs().item()):
            break
    values = probe.linear.copy()
    for (start, end), push in zip(probe.spans.tolist(), attributions[0].sum(dim=1).tolist(), strict=True):
        if end > start:
            values[start:end] += push / (end - start)
    return values

"""Runs a bidirectional GRU on a processor with a backward pass written by hand.

Torch records every step of each direction for autograd, and on a narrow GRU that costs more than the arithmetic.
Here both directions advance together, and the backward pass works out all the steps' derivatives at once.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.autograd.function import once_differentiable

from engine.models.layers import owners


def run_both_ways(gru: nn.Module, items: Tensor, lengths: Sequence[int]) -> Tensor:
    """Return what a `BiGru` or a `Bidirectional` GRU returns for sequences that lie end to end."""
    if items.device.type != "cpu":
        return gru(items, lengths)
    parameters = list(gru.parameters())
    from_input, from_state, input_bias, state_bias = map(
        torch.stack, zip(parameters[:4], parameters[4:], strict=True)
    )
    sizes, owner, place = torch.tensor(lengths), owners(lengths, items.device), torch.arange(len(items))
    step = place - (sizes.cumsum(0) - sizes)[owner]
    # Items are packed by step, and within a step the longest sequence comes first.
    rank = sizes.argsort(descending=True, stable=True).argsort()
    ahead = (step * len(lengths) + rank[owner]).argsort()
    orders = (ahead, (place + sizes[owner] - 1 - 2 * step)[ahead])
    packed = torch.stack([items.index_select(0, order) for order in orders])
    inputs = torch.baddbmm(input_bias[:, None], packed, from_input.mT)
    states = _Steps.apply(inputs, from_state, state_bias, torch.bincount(step).tolist())
    return torch.cat(
        [own.index_select(0, order.argsort()) for own, order in zip(states, orders, strict=True)], dim=1
    )


class _Steps(torch.autograd.Function):
    """The recurrence of `nn.GRU`. Tensors are [directions, packed items, …], and `counts` are the steps' sizes."""

    @staticmethod
    def forward(ctx: Any, inputs: Tensor, weights: Tensor, biases: Tensor, counts: list[int]) -> Tensor:
        hidden = weights.shape[2]
        state, bias, transposed = inputs.new_zeros(2, counts[0], hidden), biases[:, None], weights.mT
        to_gates, to_candidate = (part.split(counts, 1) for part in inputs.split(2 * hidden, 2))
        steps = []
        for count, gate_input, candidate_input in zip(counts, to_gates, to_candidate, strict=True):
            before = state if count == state.shape[1] else state[:, :count]
            gate_state, recalled = torch.baddbmm(bias, before, transposed).tensor_split([2 * hidden], 2)
            reset, update = (gate_input + gate_state).sigmoid_().chunk(2, 2)
            candidate = torch.addcmul(candidate_input, reset, recalled).tanh_()
            state = torch.lerp(candidate, before, update)
            steps.append((state, before, reset, update, recalled, candidate))
        states, *parts = (torch.cat(part, 1) for part in zip(*steps, strict=True))
        ctx.counts = counts
        ctx.save_for_backward(weights, *parts)
        return states

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor, Tensor, None]:
        weights, before, reset, update, recalled, candidate = ctx.saved_tensors
        # How each new state changes with what goes into the candidate, and with the three parts of W·state + b.
        by_candidate = (1 - update) * (1 - candidate.square())
        by_recalled = by_candidate * reset
        by_update = (before - candidate) * update * (1 - update)
        slopes = torch.stack([by_recalled * recalled * (1 - reset), by_update, by_recalled], dim=2)
        gradient = gradient.clone()
        own, own_slopes, kept = (part.split(ctx.counts, 1) for part in (gradient, slopes, update))
        for step in reversed(range(len(own))):
            through_gates = own_slopes[step].mul_(own[step].unsqueeze(2)).flatten(2)
            if step:
                earlier = own[step - 1].narrow(1, 0, ctx.counts[step])
                earlier.add_(torch.baddbmm(own[step] * kept[step], through_gates, weights))
        of_weights, of_biases = slopes.flatten(2).mT @ before, slopes.flatten(2).sum(dim=1)
        slopes[:, :, 2] = gradient * by_candidate
        return slopes.flatten(2), of_weights, of_biases, None

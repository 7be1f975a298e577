"""Layers used at both levels. Sequences travel end to end in one [items, width] tensor, with their lengths."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence


class SquashingAttention(nn.Module):
    """u = tanh(Wh) and α = ‖u‖² / (1 + ‖u‖²), Equations 7 to 9 and 13 to 15 of the HSAN paper.

    With a square W of the usual size every α starts above 0.9 and stays there, so W is narrow and starts small.
    """

    def __init__(self, width: int, rank: int = 32) -> None:
        super().__init__()
        self.project = nn.Linear(width, rank, bias=False)
        nn.init.normal_(self.project.weight, std=(width * rank) ** -0.5)

    def forward(self, states: Tensor) -> Tensor:
        """The log-odds of α, which is log ‖u‖²: a loss on it keeps its gradient where α is nearly 0."""
        return (torch.tanh(self.project(states).float()).square().sum(-1) + 1e-6).log()


class BiGru(nn.Module):
    """A bidirectional GRU that reads each sequence apart, with no padding."""

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.gru = nn.GRU(width, hidden, bidirectional=True)

    def forward(self, items: Tensor, lengths: Sequence[int]) -> Tensor:
        sizes, owner = torch.tensor(lengths), owners(lengths, torch.device("cpu"))
        step = torch.arange(len(items)) - (sizes.cumsum(0) - sizes)[owner]
        # torch packs by step, and within a step the longest sequence first.
        rank = sizes.argsort(descending=True, stable=True).argsort()
        order = (step * len(lengths) + rank[owner]).argsort()
        states, _ = self.gru(PackedSequence(items[order], torch.bincount(step)))
        return states.data[order.argsort()]


def owners(lengths: Sequence[int], device: torch.device) -> Tensor:
    """For each item, the number of its sequence."""
    return torch.repeat_interleave(torch.tensor(lengths, device=device))


def sum_by(values: Tensor, owner: Tensor, count: int) -> Tensor:
    return values.new_zeros(count, *values.shape[1:]).index_add(0, owner, values)

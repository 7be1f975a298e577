"""Defines the neural layers and tensor operations that several models share."""

from collections.abc import Iterator, Sequence, Sized
from typing import TypeVar

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import PackedSequence

from engine.models.base import Arrays

Network = TypeVar("Network", bound=nn.Module)


def weights_of(network: nn.Module) -> Arrays:
    """Return a network's weights as arrays that share its memory."""
    return {name: tensor.numpy() for name, tensor in network.state_dict().items()}


def with_weights(network: Network, weights: Arrays) -> Network:
    """Give a network these weights, whose memory it shares, and return it frozen."""
    network.load_state_dict({name: torch.from_numpy(array) for name, array in weights.items()}, assign=True)
    return network.eval().requires_grad_(False)


def by_length(sequences: Sequence[Sized], tokens: int) -> Iterator[list[int]]:
    """Yield the sequences' indices in batches of like length, each of at most `tokens` once padded.

    A longer sequence is a batch by itself.
    """
    batch: list[int] = []
    for index in sorted(range(len(sequences)), key=lambda index: len(sequences[index])):
        if batch and (len(batch) + 1) * len(sequences[index]) > tokens:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


def pad(items: Tensor, lengths: Sequence[int], multiple: int = 1) -> tuple[Tensor, Tensor]:
    """Turn sequences that lie end to end into zero-padded states [sequences, steps, width] and their mask."""
    steps = torch.arange(max(lengths) + -max(lengths) % multiple, device=items.device)
    mask = steps < torch.tensor(lengths, device=items.device)[:, None]
    return items.new_zeros(*mask.shape, items.shape[1]).index_put((mask,), items), mask


def max_over(states: Tensor, mask: Tensor) -> Tensor:
    """Return each sequence's maximum over its real steps."""
    return states.masked_fill(~mask[..., None], -torch.inf).max(dim=1).values


def mean_over(states: Tensor, mask: Tensor) -> Tensor:
    """Return each sequence's mean over its real steps."""
    return (states * mask[..., None]).sum(dim=1) / mask.sum(dim=1, keepdim=True)


class Bidirectional(nn.Module):
    """A bidirectional recurrent layer for a few long sequences, which it pads.

    Its backward half starts at a sequence's last real step. `BiGru` gives the same result, but the backward pass of
    packed sequences is quadratic in a long thread's length.
    """

    def __init__(self, cell: type[nn.GRU | nn.LSTM], width: int, hidden: int) -> None:
        super().__init__()
        self.ahead = cell(width, hidden, batch_first=True)
        self.back = cell(width, hidden, batch_first=True)

    def forward(self, items: Tensor, lengths: Sequence[int]) -> Tensor:
        """Return each item's two states. The sequences lie end to end, in `items` and in the result."""
        states, mask = pad(items, lengths)
        steps = torch.arange(states.shape[1], device=states.device)
        mirror = torch.where(mask, mask.sum(dim=1, keepdim=True) - 1 - steps, steps)[..., None]
        backwards = self.back(states.take_along_dim(mirror, dim=1))[0].take_along_dim(mirror, dim=1)
        return torch.cat([self.ahead(states)[0], backwards], dim=2)[mask]


class Convolution(nn.Module):
    """A one-dimensional convolution that keeps the length, and sees zeros beyond a sequence's ends."""

    def __init__(self, width: int, channels: int, size: int) -> None:
        super().__init__()
        self.margins = ((size - 1) // 2, size // 2)
        self.convolve = nn.Conv1d(width, channels, size)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        padded = functional.pad((states * mask[..., None]).transpose(1, 2), self.margins)
        return self.convolve(padded).transpose(1, 2)


class KimCnn(nn.Module):
    """Filters over two, three and four tokens, each max-pooled over the sequence (Kim 2014)."""

    def __init__(self, width: int, channels: int) -> None:
        super().__init__()
        self.filters = nn.ModuleList(Convolution(width, channels, size) for size in (2, 3, 4))
        self.width = channels * len(self.filters)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        return torch.cat([max_over(one(states, mask), mask) for one in self.filters], dim=1).relu()


class SquashingAttention(nn.Module):
    """The HSAN paper's attention (Equations 7 to 9 and 13 to 15): u = tanh(Wh), α = ‖u‖² / (1 + ‖u‖²).

    With a square W of the usual size every α starts above 0.9 and stays there, so W is narrow and starts small.
    """

    def __init__(self, width: int, rank: int = 32) -> None:
        super().__init__()
        self.project = nn.Linear(width, rank, bias=False)
        nn.init.normal_(self.project.weight, std=(width * rank) ** -0.5)

    def forward(self, states: Tensor) -> Tensor:
        """Return the log-odds of α, which is log ‖u‖²: a loss on it keeps its gradient where α is nearly 0."""
        return (torch.tanh(self.project(states).float()).square().sum(-1) + 1e-6).log()


class BiGru(nn.Module):
    """A bidirectional GRU for many short sequences, which it packs without padding."""

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.gru = nn.GRU(width, hidden, bidirectional=True)

    def forward(self, items: Tensor, lengths: Sequence[int]) -> Tensor:
        """Return each item's two states. The sequences lie end to end, in `items` and in the result."""
        sizes, owner = torch.tensor(lengths), owners(lengths, torch.device("cpu"))
        step = torch.arange(len(items)) - (sizes.cumsum(0) - sizes)[owner]
        # torch packs by step, and within a step the longest sequence first.
        rank = sizes.argsort(descending=True, stable=True).argsort()
        order = (step * len(lengths) + rank[owner]).argsort()
        states, _ = self.gru(PackedSequence(items[order], torch.bincount(step)))
        return states.data[order.argsort()]


def owners(lengths: Sequence[int], device: torch.device) -> Tensor:
    """Return the index of each item's sequence, for sequences that lie end to end."""
    return torch.repeat_interleave(torch.tensor(lengths, device=device))


def sum_by(values: Tensor, owner: Tensor, count: int) -> Tensor:
    """Return the sum of the values in each of `count` sequences. `owner` gives each value's sequence."""
    return values.new_zeros(count, *values.shape[1:]).index_add(0, owner, values)

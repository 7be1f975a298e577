"""The conversation level's network in torch, as it is trained and adapted. `conversation.py` describes and runs it.

Shapes: b episodes, n messages, p people.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from engine.assessments import STANCES
from engine.models.base import OUTPUTS, EpisodeInput
from engine.models.hsan.conversation import (
    HEADS,
    JUDGED,
    LINKS,
    NEVER,
    OWN,
    OWN_WEIGHTS,
    RELATIONS,
    TRAITS,
    ConversationLevel,
    structure_of,
)
from engine.models.layers import SquashingAttention, weights_of, with_weights
from engine.threads import SEVERITIES


@dataclass(frozen=True)
class Episodes:
    """A padded batch. `margins` [b, n, outputs] are the word level's log-odds above its thresholds."""

    vectors: Tensor
    margins: Tensor
    traits: Tensor
    relations: Tensor
    links: Tensor
    real: Tensor
    present: Tensor

    def to(self, device: torch.device) -> "Episodes":
        """Return the batch on that device."""
        return Episodes(*(getattr(self, field.name).to(device) for field in fields(self)))


def batch_of(episodes: Sequence[EpisodeInput]) -> tuple[Episodes, list[Sequence[str]]]:
    """Return scored episodes as one batch, with the people whom each one's messages may be aimed at."""
    structures = [structure_of(one) for one in episodes]
    arrays = [
        (
            np.array([scored.vector for scored in episode.scores]),
            np.array([scored.margins for scored in episode.scores]),
            *(structure.traits, structure.relations, structure.links),
            *(np.ones(len(episode.scores)), np.ones(len(structure.people))),
        )
        for episode, structure in zip(episodes, structures, strict=True)
    ]
    return Episodes(*map(padded, zip(*arrays, strict=True))), [one.people for one in structures]


def padded(arrays: Sequence[NDArray[Any]], filler: float = 0) -> Tensor:
    """Stack arrays of different shapes, filling each out to the largest."""
    stacked = np.full((len(arrays), *np.max([one.shape for one in arrays], axis=0)), filler, np.float32)
    for row, array in zip(stacked, arrays, strict=True):
        row[tuple(map(slice, array.shape))] = array
    return torch.from_numpy(stacked)


class RelationLayer(nn.Module):
    """A transformer layer in which each head's attention is biased by how two messages are related."""

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.query_key_value = nn.Linear(width, 3 * width)
        self.bias = nn.Parameter(4 * torch.eye(RELATIONS, HEADS))
        self.output = nn.Sequential(nn.Linear(width, width), nn.Dropout(dropout))
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(width),
            nn.Linear(width, 2 * width),
            nn.GELU(),
            nn.Linear(2 * width, width),
            nn.Dropout(dropout),
        )

    def forward(self, states: Tensor, relations: Tensor, real: Tensor) -> Tensor:
        """Map states [b, n, width] to new ones."""
        parts = self.query_key_value(self.norm(states)).unflatten(2, (3, HEADS, -1))
        query, key, value = parts.permute(2, 0, 3, 1, 4)
        bias = (relations @ self.bias).permute(0, 3, 1, 2) + NEVER * (1 - real[:, None, None])
        attended = functional.scaled_dot_product_attention(query, key, value, attn_mask=bias)
        states = states + self.output(attended.transpose(1, 2).flatten(2))
        return states + self.feed_forward(states)


@dataclass(frozen=True)
class Logits:
    """All that the network says of a batch, before any softmax or sigmoid.

    `judged` [b, n, JUDGED], `stances` [b, n, STANCES], `attention` [b, n] and `grades` [b, SEVERITIES].

    `aims` [b, n, 1 + p] and `target` [b, 1 + p] begin with someone who doesn't write in the chat.
    """

    judged: Tensor
    stances: Tensor
    aims: Tensor
    target: Tensor
    attention: Tensor
    grades: Tensor


class ConversationNetwork(nn.Module):
    """Judges a chat's messages in context, and grades it. `shown` and `urgent` are thresholds for `JUDGED`."""

    shown: Tensor
    urgent: Tensor

    def __init__(self, *, vector: int, width: int = 128, layers: int = 3, dropout: float = 0.2) -> None:
        super().__init__()
        self.shape = {"vector": vector, "width": width, "layers": layers}
        self.read_vector = nn.Sequential(nn.LayerNorm(vector), nn.Dropout(dropout), nn.Linear(vector, width))
        self.read_rest = nn.Linear(len(OUTPUTS) + TRAITS, width)
        self.layers = nn.ModuleList(RelationLayer(width, dropout) for _ in range(layers))
        self.norm = nn.LayerNorm(width)
        self.correct = nn.Linear(width, len(JUDGED))
        self.stance = nn.Linear(width, len(STANCES))
        self.seek = nn.Linear(width, width // 4 + LINKS + 2)
        self.person = nn.Sequential(nn.Linear(width, width), nn.GELU(), nn.Linear(width, width // 4))
        self.attend = SquashingAttention(width, rank=16)
        self.classify = nn.Linear(2 * width + 2, len(SEVERITIES))
        self.register_buffer("shown", torch.zeros(len(JUDGED)))
        self.register_buffer("urgent", torch.full((len(JUDGED),), 2.0))

    def forward(self, episodes: Episodes) -> Logits:
        """Return everything that the network says of a batch."""
        real = episodes.real
        rest = torch.cat([torch.tanh(episodes.margins / 4), episodes.traits], dim=2)
        states = self.read_vector(episodes.vectors) + self.read_rest(rest)
        for layer in self.layers:
            states = layer(states, episodes.relations, real)
        states = self.norm(states)
        # Context corrects a message's own score, so what the word level learned from real text carries over.
        judged = episodes.margins[..., OWN].clamp(-8, 8) * states.new_tensor(OWN_WEIGHTS) + self.correct(
            states
        )
        aims, target = self._aims(states, judged[..., 0].detach().sigmoid() * real, episodes)

        odds = self.attend(states)
        attention = (odds.sigmoid() * real)[..., None]
        mass, size = attention.sum(dim=1), real.sum(dim=1, keepdim=True)
        worst, whole = (
            (attention * states).sum(dim=1) / (1 + mass),
            (real[..., None] * states).sum(dim=1) / size,
        )
        grades = self.classify(torch.cat([worst, whole, 2 * mass.log1p(), mass / size], dim=1))
        return Logits(judged, self.stance(states), aims, target, odds, grades)

    def _aims(self, states: Tensor, abuse: Tensor, episodes: Episodes) -> tuple[Tensor, Tensor]:
        """Point each message at a person: first by itself, then drawn to whom the other attacks point at."""
        wrote = episodes.links[..., 0]
        people = self.person(wrote.mT @ states / wrote.sum(dim=1).clamp(min=1)[..., None])
        query, by_link, absent, pull = self.seek(states).split([people.shape[2], LINKS, 1, 1], dim=2)
        own = query @ people.mT / people.shape[2] ** 0.5 + 2 * (episodes.links * by_link[:, :, None]).sum(
            dim=3
        )
        alone = torch.cat([absent, own + NEVER * (wrote + 1 - episodes.present[:, None])], dim=2)
        votes = (abuse[..., None] * alone.softmax(dim=2)).sum(dim=1) + 0.01
        target = votes / votes.sum(dim=1, keepdim=True)
        return alone + 4 * functional.softplus(pull) * target[:, None], target.log()

    def for_scoring(self) -> ConversationLevel:
        """Return the form that scores, which shares these weights."""
        return ConversationLevel(self.shape, weights_of(self))


def network_of(level: ConversationLevel) -> ConversationNetwork:
    """Return a frozen network with a copy of the level's weights."""
    return with_weights(
        ConversationNetwork(**level.shape), {name: one.copy() for name, one in level.weights.items()}
    )

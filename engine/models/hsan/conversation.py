"""The conversation level: a network over a chat's message vectors that knows who speaks, and to whom.

Each message attends to the others, steered by how they are related: one author, a reply, a name, the next
answer, one burst of talk. From that it gets its abuse and cues in context, a stance and a target. Squashing
attention then pools the messages into the episode's grade, as in the HSAN paper.

Shapes: b episodes, n messages, p people.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, cast

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from engine.assessments import HOSTILE, STANCES
from engine.models.base import ABUSE, CUE_OUTPUTS, OUTPUTS, EpisodeInput, Floats, Grade, InContext, Scored
from engine.models.hsan.sentence_level import FOCUS
from engine.models.layers import SquashingAttention
from engine.text.turns import Turn
from engine.threads import SEVERITIES

# The outputs that are judged again in context, and their places among the word level's.
JUDGED = (ABUSE, *CUE_OUTPUTS.values())
_OWN = [OUTPUTS.index(output) for output in JUDGED]

_TRAITS, _RELATIONS, _LINKS = 10, 16, 10
_BURST_SECONDS = 3600
_NEAR = 4
_NEVER = -1e4
_DISTRESS = CUE_OUTPUTS["self_harm"]
# In log-odds.
_TARGETS_LEAD = 1.0


@dataclass(frozen=True)
class Structure:
    """What an episode's turns say, as numbers.

    `traits` [n, traits] describe a message, `relations` [n, n, relations] tie it to each other message, and
    `links` [n, p, links] tie it to each of `people`. Its first link says whether that person wrote it.
    """

    people: Sequence[str]
    traits: Floats
    relations: NDArray[np.bool_]
    links: Floats


def structure_of(turns: Sequence[Turn], lengths: Sequence[int]) -> Structure:
    """Describe an episode. `lengths` are its messages' sizes in bytes."""
    ties = [
        ((one.author,), one.named.surely, one.named.possibly, (one.answered,), (one.other,)) for one in turns
    ]
    people = [person for person in dict.fromkeys(p for own in ties for tie in own for p in tie) if person]
    wrote, names, hints, answers, faces = (
        np.array([[person in own[kind] for person in people] for own in ties], dtype=np.float32)
        for kind in range(5)
    )
    addresses = np.maximum(np.maximum(names, hints), answers)

    pauses = np.diff([np.nan if turn.time is None else turn.time for turn in turns], prepend=np.nan)
    burst = np.cumsum(pauses > _BURST_SECONDS)
    ahead = np.arange(len(turns)) - np.arange(len(turns))[:, None]
    same_burst, same_author = burst == burst[:, None], wrote @ wrote.T > 0
    others = ~same_author & same_burst
    next_answer = others & (ahead > 0) & (np.cumsum(others & (ahead > 0), axis=1) == 1)
    prompt = others & (ahead < 0) & (np.cumsum((others & (ahead < 0))[:, ::-1], axis=1)[:, ::-1] == 1)
    replies = np.array([turn.reply_to for turn in turns])[:, None] == np.array([turn.id for turn in turns])
    before, after = same_burst & (ahead < 0) & (ahead >= -_NEAR), same_burst & (ahead > 0) & (ahead <= _NEAR)
    about = addresses @ wrote.T > 0

    # The first eight are where the eight heads start out looking.
    relations = [
        *(
            same_author,
            next_answer | replies.T,
            prompt | replies,
            about,
            about.T,
            before,
            after,
            ~same_author,
        ),
        *(ahead == 0, ahead == -1, ahead == 1, ahead > 0, same_burst, replies, replies.T),
        addresses @ addresses.T > 0,
    ]
    links = [
        *(wrote, names, hints, answers, faces, prompt @ wrote, next_answer @ wrote),
        *(np.tanh(before @ addresses), np.tanh(after @ wrote), np.tanh(same_burst @ addresses / 2)),
    ]
    traits = [
        np.log1p(lengths) / 2 - 1.5,
        np.log1p(np.nan_to_num(pauses).clip(0) / _BURST_SECONDS).clip(max=4) / 2,
        np.isnan(pauses),
        (same_author & (ahead == -1)).any(axis=1),
        same_author.mean(axis=1),
        *(tie.any(axis=1) for tie in (wrote, names, hints, answers, faces)),
    ]
    return Structure(
        people,
        np.stack(traits, axis=1, dtype=np.float32),
        np.stack(relations, axis=2),
        np.stack(links, axis=2, dtype=np.float32),
    )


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
    structures = [
        structure_of(one.turns, [len(message.cleaned.text.encode()) for message in one.messages])
        for one in episodes
    ]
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

    def __init__(self, width: int, dropout: float, heads: int = 8) -> None:
        super().__init__()
        self.heads = heads
        self.norm = nn.LayerNorm(width)
        self.query_key_value = nn.Linear(width, 3 * width)
        self.bias = nn.Parameter(4 * torch.eye(_RELATIONS, heads))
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
        parts = self.query_key_value(self.norm(states)).unflatten(2, (3, self.heads, -1))
        query, key, value = parts.permute(2, 0, 3, 1, 4)
        bias = (relations @ self.bias).permute(0, 3, 1, 2) + _NEVER * (1 - real[:, None, None])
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
        self.read_rest = nn.Linear(len(OUTPUTS) + _TRAITS, width)
        self.layers = nn.ModuleList(RelationLayer(width, dropout) for _ in range(layers))
        self.norm = nn.LayerNorm(width)
        self.correct = nn.Linear(width, len(JUDGED))
        self.stance = nn.Linear(width, len(STANCES))
        self.seek = nn.Linear(width, width // 4 + _LINKS + 2)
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
        judged = episodes.margins[..., _OWN].clamp(-8, 8) * _OWN_WEIGHTS.to(states) + self.correct(states)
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
        query, by_link, absent, pull = self.seek(states).split([people.shape[2], _LINKS, 1, 1], dim=2)
        own = query @ people.mT / people.shape[2] ** 0.5 + 2 * (episodes.links * by_link[:, :, None]).sum(
            dim=3
        )
        alone = torch.cat([absent, own + _NEVER * (wrote + 1 - episodes.present[:, None])], dim=2)
        votes = (abuse[..., None] * alone.softmax(dim=2)).sum(dim=1) + 0.01
        target = votes / votes.sum(dim=1, keepdim=True)
        return alone + 4 * functional.softplus(pull) * target[:, None], target.log()

    @torch.inference_mode()
    def grade(self, episode: EpisodeInput) -> Grade:
        """Grade one episode. It is read alone, so that its result can't depend on its neighbours in a batch."""
        episodes, (people,) = batch_of([episode])
        logits = self(episodes)
        judged = logits.judged[0]
        strengths = ((judged - self.shown) / (self.urgent - self.shown)).tolist()
        # A stance agrees with the flag: a flagged message attacks or joins in, and no other does.
        stances = (
            logits.stances[0]
            .masked_fill((judged[:, :1] >= self.shown[0]) != _IS_HOSTILE, _NEVER)
            .argmax(dim=1)
        )
        rows = zip(
            judged.sigmoid().tolist(), strengths, stances.tolist(), logits.aims[0].argmax(dim=1), strict=True
        )
        messages = [
            InContext(
                dict(zip(JUDGED, probabilities, strict=True)),
                {output: strength for output, strength in zip(JUDGED, own, strict=True) if strength >= 0},
                STANCES[stance],
                people[aim - 1] if aim and STANCES[stance] != "neutral" else None,
            )
            for probabilities, own, stance, aim in rows
        ]
        by_target = _written_by_target(logits, episodes)[0].tolist()
        messages = [_with_own_cues(*row) for row in zip(messages, episode.scores, by_target, strict=True)]
        weights = zip(logits.attention[0].sigmoid().tolist(), episode.scores, strict=True)
        return Grade(
            logits.grades[0].softmax(dim=0).numpy(),
            [weight * (0.3 + 0.7 * scored.evidence[:, FOCUS]) for weight, scored in weights],
            in_context=messages,
        )


def _written_by_target(logits: Logits, episodes: Episodes) -> Tensor:
    """The chance [b, n] that there is bullying, and that a message's author is its target."""
    is_target = episodes.links[..., 0] @ logits.target[:, 1:, None].exp()
    return is_target[..., 0] * (1 - logits.grades.softmax(dim=1)[:, :1])


def _with_own_cues(context: InContext, scored: Scored, by_target: float) -> InContext:
    """Keep the cues that a message's own words show, where a long, calm chat around it is no reason to doubt them.

    That holds for every cue of an attack, and for distress that isn't play. The thresholds are set on ordinary
    talk, so distress needs less the likelier it is that a bullied child wrote it, which `by_target` says.
    """
    own = dict(scored.strengths) if context.stance in HOSTILE else {}
    margin = cast(Floats, scored.margins)[OUTPUTS.index(_DISTRESS)] + _TARGETS_LEAD * by_target
    if margin >= 0 and context.stance != "banter":
        own[_DISTRESS] = scored.strengths.get(_DISTRESS, 0)
    kept = {cue: max(own[cue], context.strengths.get(cue, 0)) for cue in CUE_OUTPUTS.values() if cue in own}
    return replace(context, strengths={**context.strengths, **kept})


_OWN_WEIGHTS = torch.tensor([0.5, *[1.0] * len(CUE_OUTPUTS)])
_IS_HOSTILE = torch.tensor([stance in HOSTILE for stance in STANCES])

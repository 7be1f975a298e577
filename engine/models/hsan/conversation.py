"""The conversation level: a network over a chat's message vectors that knows who speaks, and to whom.

Each message attends to the others, steered by how they are related: one author, a reply, a name, the next
answer, one burst of talk. From that it gets its abuse and cues in context, a stance and a target. Squashing
attention then pools the messages into the episode's grade, as in the HSAN paper.

Shapes: n messages, p people.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import cast

import numpy as np
from numpy.typing import NDArray

from engine.assessments import HOSTILE, STANCES
from engine.models.base import (
    ABUSE,
    CUE_OUTPUTS,
    OUTPUTS,
    Arrays,
    EpisodeInput,
    Floats,
    Grade,
    InContext,
    Scored,
)
from engine.models.hsan.activations import gelu, sigmoid, softmax, squashed
from engine.models.hsan.sentence_level import FOCUS

# The outputs that are judged again in context, and their places among the word level's.
JUDGED = (ABUSE, *CUE_OUTPUTS.values())
OWN = [OUTPUTS.index(output) for output in JUDGED]
OWN_WEIGHTS = np.array([0.5, *[1.0] * len(CUE_OUTPUTS)], dtype=np.float32)

TRAITS, RELATIONS, LINKS, HEADS = 10, 16, 10, 8
NEVER = -1e4
_BURST_SECONDS = 3600
_NEAR = 4
_IS_HOSTILE = np.array([stance in HOSTILE for stance in STANCES])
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


def structure_of(episode: EpisodeInput) -> Structure:
    """Describe an episode."""
    turns, lengths = episode.turns, [len(message.cleaned.text.encode()) for message in episode.messages]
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
class ChatOutputs:
    """All that the level says of an episode.

    `judged` [n, JUDGED], `stances` [n, STANCES] and `aims` [n, 1 + p] are logits, and `target` [1 + p],
    `attention` [n] and `grades` [SEVERITIES] are probabilities. The people begin with someone who doesn't write.
    """

    judged: Floats
    stances: Floats
    aims: Floats
    target: Floats
    attention: Floats
    grades: Floats


@dataclass(frozen=True)
class ConversationLevel:
    """A trained `ConversationNetwork`, run in NumPy so that scoring needn't load torch."""

    shape: dict[str, int]
    weights: Arrays

    def grade(self, episode: EpisodeInput) -> Grade:
        """Grade one episode. It is read alone, so that its result can't depend on its neighbours in a batch."""
        structure = structure_of(episode)
        outputs, shown, urgent = (
            self.read(episode.scores, structure),
            self.weights["shown"],
            self.weights["urgent"],
        )
        strengths = ((outputs.judged - shown) / (urgent - shown)).tolist()
        # A stance agrees with the flag: a flagged message attacks or joins in, and no other does.
        stances = np.where((outputs.judged[:, :1] >= shown[0]) == _IS_HOSTILE, outputs.stances, NEVER).argmax(
            axis=1
        )
        rows = zip(
            sigmoid(outputs.judged).tolist(), strengths, stances, outputs.aims.argmax(axis=1), strict=True
        )
        messages = [
            InContext(
                dict(zip(JUDGED, probabilities, strict=True)),
                {output: strength for output, strength in zip(JUDGED, own, strict=True) if strength >= 0},
                STANCES[stance],
                structure.people[aim - 1] if aim and STANCES[stance] != "neutral" else None,
            )
            for probabilities, own, stance, aim in rows
        ]
        # The chance that there is bullying, and that a message's author is its target.
        by_target = (structure.links[..., 0] @ outputs.target[1:] * (1 - outputs.grades[0])).tolist()
        messages = [_with_own_cues(*row) for row in zip(messages, episode.scores, by_target, strict=True)]
        weights = zip(outputs.attention.tolist(), episode.scores, strict=True)
        return Grade(
            outputs.grades,
            [weight * (0.3 + 0.7 * scored.evidence[:, FOCUS]) for weight, scored in weights],
            in_context=messages,
        )

    def read(self, scores: Sequence[Scored], structure: Structure) -> ChatOutputs:
        """Run the network over one episode."""
        vectors = np.array([one.vector for one in scores], dtype=np.float32)
        margins = np.array([one.margins for one in scores], dtype=np.float32)
        states = self._linear("read_vector.2", self._norm("read_vector.0", vectors))
        states += self._linear("read_rest", np.hstack([np.tanh(margins / 4), structure.traits]))
        relations = structure.relations.astype(np.float32)
        for number in range(self.shape["layers"]):
            states = self._layer(f"layers.{number}", states, relations)
        states = self._norm("norm", states)
        judged = margins[:, OWN].clip(-8, 8) * OWN_WEIGHTS + self._linear("correct", states)
        aims, target = self._aims(states, sigmoid(judged[:, 0]), structure.links)

        attention = squashed(states @ self.weights["attend.project.weight"].T)
        mass = attention.sum()
        pooled = np.hstack(
            [attention @ states / (1 + mass), states.mean(axis=0), 2 * np.log1p(mass), attention.mean()]
        )
        grades = softmax(self._linear("classify", pooled))
        return ChatOutputs(judged, self._linear("stance", states), aims, target, attention, grades)

    def _layer(self, name: str, states: Floats, relations: Floats) -> Floats:
        size = len(states)
        parts = self._linear(f"{name}.query_key_value", self._norm(f"{name}.norm", states))
        query, key, value = parts.reshape(size, 3, HEADS, -1).transpose(1, 2, 0, 3)
        bias = self.weights[f"{name}.bias"].T @ relations.reshape(-1, RELATIONS).T
        attended = softmax(query @ key.mT / key.shape[2] ** 0.5 + bias.reshape(HEADS, size, size)) @ value
        states = states + self._linear(f"{name}.output.0", attended.swapaxes(0, 1).reshape(size, -1))
        wide = self._linear(f"{name}.feed_forward.1", self._norm(f"{name}.feed_forward.0", states))
        return states + self._linear(f"{name}.feed_forward.3", gelu(wide))

    def _aims(self, states: Floats, abuse: Floats, links: Floats) -> tuple[Floats, Floats]:
        wrote = links[..., 0]
        means = wrote.T @ states / wrote.sum(axis=0).clip(1)[:, None]
        people = self._linear("person.2", gelu(self._linear("person.0", means)))
        width = people.shape[1]
        query, by_link, absent, pull = np.hsplit(self._linear("seek", states), np.cumsum([width, LINKS, 1]))
        own = query @ people.T / width**0.5 + 2 * (links * by_link[:, None]).sum(axis=2)
        alone = np.hstack([absent, own + NEVER * wrote])
        votes = abuse @ softmax(alone) + 0.01
        target = votes / votes.sum()
        return alone + 4 * np.logaddexp(0, pull) * target, target

    def _linear(self, name: str, values: Floats) -> Floats:
        return values @ self.weights[f"{name}.weight"].T + self.weights[f"{name}.bias"]

    def _norm(self, name: str, values: Floats) -> Floats:
        centred = values - values.mean(axis=1, keepdims=True)
        standard = centred / np.sqrt(np.square(centred).mean(axis=1, keepdims=True) + 1e-5)
        return standard * self.weights[f"{name}.weight"] + self.weights[f"{name}.bias"]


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

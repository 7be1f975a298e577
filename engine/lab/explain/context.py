"""Explains what the rest of a chat does to a message's verdict."""

from collections.abc import Mapping
from dataclasses import dataclass

from engine.assessments import Assessment, MessageScore
from engine.lab.explain.subject import Subject

_MOST_LINES = 5
# A smaller change in probability would be shown as none.
_LEAST_EFFECT = 0.005
# No episode of a chat is longer. In a longer excerpt, lines further away than this are not tried.
_REACH = 60


@dataclass(frozen=True, kw_only=True)
class Context:
    """Holds one message's probability of `output`, by its `own_words` and `in_context`, with its whole `verdict`.

    `effects` has, by position, the other messages that matter most, the strongest first. An effect is how far the
    probability falls without that message, so it is negative for a line that makes this one look more harmless.
    """

    model: str
    position: int
    output: str
    own_words: float
    in_context: float
    verdict: MessageScore
    effects: Mapping[int, float]


def context_of(subject: Subject, result: Assessment) -> Context:
    """Drop each other message in turn, and return what that does to the subject, which is one message's output."""
    assert subject.output is not None
    (position,) = subject.positions
    others = [at for at in range(len(subject.episode.messages)) if 0 < abs(at - position) < _REACH]
    effects = zip(others, (subject.score - subject.without_messages(others)).tolist(), strict=True)
    strongest = sorted(effects, key=lambda pair: -abs(pair[1]))[:_MOST_LINES]
    return Context(
        model=result.model,
        position=position,
        output=subject.output,
        own_words=subject.episode.scores[position].probabilities[subject.output],
        in_context=subject.score,
        verdict=result.messages[position],
        effects={at: effect for at, effect in strongest if abs(effect) >= _LEAST_EFFECT},
    )


def changed_verdicts(before: Assessment, after: Assessment) -> list[int]:
    """Return the positions in `before` of the messages that `after` gives another flag, cue, stance or aim."""
    now = {score.id: _verdict(score) for score in after.messages}
    return [at for at, old in enumerate(before.messages) if old.id in now and now[old.id] != _verdict(old)]


def _verdict(score: MessageScore) -> tuple[object, ...]:
    return score.flagged, score.cues, score.stance, score.aimed_at

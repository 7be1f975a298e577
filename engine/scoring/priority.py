"""Works out how soon an episode needs a person, from 0 to 1, and the reasons why.

An urgent cue always comes first. Below that the grade sets the order, raised by a pile-on and by cues that fall
short of urgent, and lowered for a quarrel between equals.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from engine.assessments import CUES, URGENT, Cue, Reason
from engine.models.base import ABUSE, CUE_OUTPUTS, Scored
from engine.text.mentions import Mentions
from engine.threads import Message, Severity, Thread


@dataclass(frozen=True)
class Dynamics:
    """`aimed` are the flagged messages that answer or name one person who doesn't hit back in kind."""

    abusers: int
    quarrel: bool
    aimed: tuple[Message, ...]

    @property
    def against_one(self) -> int:
        return len({message.author for message in self.aimed})


def find_dynamics(thread: Thread, episode: range, flagged: Sequence[Message]) -> Dynamics:
    abuse_by = Counter(message.author for message in flagged if message.author)
    leaders = [count for _, count in abuse_by.most_common(2)]
    quarrel = (
        len(leaders) == 2 and leaders[1] >= max(2, leaders[0] / 3) and sum(leaders) >= 0.8 * len(flagged)
    )
    if quarrel or len(abuse_by) < 2:
        return Dynamics(len(abuse_by), quarrel, ())

    messages = thread.messages[episode.start : episode.stop]
    author_of = {message.id: message.author for message in messages}
    mentions = Mentions({author: thread.name_of(author) for author in author_of.values() if author})
    aimed_at: dict[str, list[Message]] = {}
    for message in flagged:
        if message.author is not None:
            for target in mentions.targets(message, author_of.get(message.reply_to or "")):
                aimed_at.setdefault(target, []).append(message)
    one_sided = [aimed for target, aimed in aimed_at.items() if 2 * abuse_by[target] <= len(aimed)]
    aimed = max(one_sided, key=lambda aimed: len({message.author for message in aimed}), default=[])
    return Dynamics(len(abuse_by), False, tuple(aimed))


_GRADE_WEIGHTS: Mapping[Severity, float] = {"none": 0.0, "slight": 0.5, "medium": 0.75, "serious": 1.0}
_CUE_WEIGHTS: Mapping[Cue, float] = {
    "self_harm": 1.0,
    "threat": 0.9,
    "incitement": 0.9,
    "private_info": 0.8,
    "exclusion": 0.5,
}
_PILE_ON = 3
_LINKS = 20


@dataclass(frozen=True)
class Standing:
    priority: float
    reasons: tuple[Reason, ...]


def judge_episode(
    thread: Thread, episode: range, scores: Sequence[Scored], probabilities: Mapping[Severity, float]
) -> Standing:
    """`scores` are the whole thread's, and empty for a model that scores no messages."""
    expected = sum(_GRADE_WEIGHTS[severity] * probability for severity, probability in probabilities.items())
    # Half is the grade that people see, so that the order seldom seems to contradict it.
    grade = (expected + _GRADE_WEIGHTS[max(probabilities, key=probabilities.__getitem__)]) / 2
    own = {index: scores[index] for index in episode} if scores else {}
    flagged = [thread.messages[index] for index, scored in own.items() if ABUSE in scored.strengths]
    dynamics = find_dynamics(thread, episode, flagged)

    worst_message = max((scored.probabilities[ABUSE] for scored in own.values()), default=0.0)
    crowd = 0.0 if dynamics.quarrel else min(max(dynamics.abusers - 1, 0) / 4, 1.0)
    pile_on = 0.8 * crowd + 0.2 * min(max(dynamics.against_one - 1, 0) / 2, 1.0)
    abuse = grade * (0.65 if dynamics.quarrel else 1.0) * (0.55 + 0.35 * pile_on) + 0.1 * worst_message

    cues = [
        (cue, scored.strengths[output])
        for scored in own.values()
        for cue, output in CUE_OUTPUTS.items()
        if output in scored.strengths
    ]
    if urgent := [(cue, strength) for cue, strength in cues if strength >= 1]:
        gravest = max(_CUE_WEIGHTS[cue] * min(strength / 2, 1.0) for cue, strength in urgent)
        priority = URGENT + (1 - URGENT) * (0.4 * gravest + 0.6 * abuse)
    else:
        hint = max((0.8 * _CUE_WEIGHTS[cue] * strength for cue, strength in cues), default=0.0)
        priority = (URGENT - 0.01) * (1 - (1 - abuse) * (1 - hint))
    return Standing(priority, _abuse_reasons(flagged, len(episode), dynamics))


def cue_reasons(thread: Thread, scores: Sequence[Scored]) -> list[Reason]:
    """Cues anywhere in the thread, the clearest first, whichever episode is the worst."""
    found = []
    for cue in CUES:
        output = CUE_OUTPUTS[cue]
        hits = [
            (scored.strengths[output], index)
            for index, scored in enumerate(scores)
            if output in scored.strengths
        ]
        if hits:
            messages = [thread.messages[index] for _, index in sorted(hits, reverse=True)]
            found.append((max(hits), _reason(cue, messages, count=len(hits))))
    return [reason for _, reason in sorted(found, key=lambda pair: pair[0], reverse=True)]


def _abuse_reasons(flagged: Sequence[Message], size: int, dynamics: Dynamics) -> tuple[Reason, ...]:
    days = {message.time.date() for message in flagged if message.time}
    reasons = []
    if dynamics.against_one > 1:
        reasons.append(_reason("one_target", dynamics.aimed, people=dynamics.against_one))
    if dynamics.quarrel:
        reasons.append(_reason("quarrel", flagged))
    elif dynamics.abusers >= max(_PILE_ON, dynamics.against_one + 1):
        reasons.append(_reason("pile_on", flagged, people=dynamics.abusers, days=max(len(days), 1)))
    if flagged:
        reasons.append(_reason("abusive_share", flagged, flagged=len(flagged), messages=size))
    return tuple(reasons)


def repetition_reasons(thread: Thread, scores: Sequence[Scored], episodes: Sequence[range]) -> list[Reason]:
    """The days with a flagged message, within the episodes that were graded as bullying."""
    days: dict[object, Message] = {}
    for index in (index for episode in episodes for index in episode if scores):
        message = thread.messages[index]
        if message.time and ABUSE in scores[index].strengths:
            days.setdefault(message.time.date(), message)
    return [_reason("repeated", list(days.values()), days=len(days))] if len(days) > 2 else []


def _reason(code: str, messages: Sequence[Message], /, **params: int) -> Reason:
    return Reason(code=code, params=params, message_ids=tuple(message.id for message in messages[:_LINKS]))

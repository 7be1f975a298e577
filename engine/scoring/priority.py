"""Works out a thread's grade, target, priority and reasons from its messages' scores and its episodes' grades.

This is the one policy: a model's scores and a worker's corrections both go through `judge`. An urgent cue
always comes first. Below that each grade has a quarter of the scale, and any danger cue lifts a thread above
those in which nothing was found.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

from engine.assessments import (
    CUES,
    DANGER_CUES,
    HOSTILE,
    URGENT,
    Assessment,
    Cue,
    Episode,
    MessageScore,
    Reason,
)
from engine.scoring.patterns import Pattern, find_patterns, with_stances
from engine.threads import SEVERITIES, Message, Severity, Thread, by_writers, is_crowd

# Part of every score's version. Raise it when the same scores would be judged differently.
POLICY = 2

_CUE_WEIGHTS: Mapping[Cue, float] = {
    "self_harm": 1.0,
    "threat": 0.9,
    "incitement": 0.9,
    "private_info": 0.8,
    "exclusion": 0.2,
}
_HINT = 0.35
_PILE_ON = 3
_LINKS = 20
# The reasons that speak of what the model could read, and which no correction changes.
_LIMITS = ("cut_short", "unvalidated", "unread_messages", "not_assessed", "no_text")

Probabilities = Mapping[Severity, float]


def likeliest(probabilities: Probabilities) -> Severity:
    """Return a grade, which is `none` only if bullying of any grade is less likely than not."""
    return "none" if probabilities["none"] > 0.5 else max(SEVERITIES[1:], key=probabilities.__getitem__)


def judge(
    thread: Thread, assessment: Assessment, *, grade: Severity | None = None, named: str | None = None
) -> Assessment:
    """Return the assessment with its verdict worked out again from its `messages` and `episodes`.

    A worker's `grade` takes the place of the machine's. The thread is graded by its worst episode or by its
    pattern over time, whichever is worse. A thread that was never graded stays so, unless a worker grades it.
    The target whom a worker has `named` stands whatever the grade, and several attacks on them are never `none`.
    """
    scores, crowd = with_stances(thread, assessment.messages), is_crowd(thread)
    thread = by_writers(thread)
    assessment = replace(assessment, episodes=_standing_episodes(assessment))
    patterns = find_patterns(thread.messages, scores)
    grades = [episode.severity for episode in assessment.episodes]
    if grades and not crowd:
        grades += (pattern.severity for pattern in patterns)
    on_named = next((one for one in patterns if named and one.target == named), None)
    if grades and on_named and len(on_named.places) >= _PILE_ON and not on_named.is_quarrel:
        grades.append("slight")
    own = max(grades, key=SEVERITIES.index, default=None)
    severity = grade or own
    probabilities = own and assessment.probabilities and _at_least(assessment.probabilities, own)

    main = patterns[0] if patterns and severity not in (None, "none") else None
    if main and crowd and not main.target:
        # Most of a crowd's abuse addresses nobody, which doesn't mean that it has one absent target.
        main = next((one for one in patterns[1:2] if 3 * len(one.places) >= len(main.places)), None)
    main = on_named if named else main
    target = named or (main.target if main and not main.is_quarrel else None)

    pressing = {cue for score in scores for cue in score.urgent_cues}
    if main and severity in ("medium", "serious") and not crowd:
        pressing |= _cues_around(main)
    priority = priority_of(
        severity or "none", probabilities, scores, pressing, _breadth(thread, scores, main)
    )
    reasons = [*_cue_reasons(thread, scores), *_abuse_reasons(thread, scores, assessment, main, crowd=crowd)]
    if not reasons and own:
        reasons = [Reason(code="nothing_found" if own == "none" else "hostile_tone", params={})]
    return replace(
        assessment,
        messages=scores,
        severity=severity,
        probabilities=probabilities or None,
        priority=priority if severity or priority >= URGENT else None,
        urgent=priority >= URGENT,
        target=target,
        reasons=(*reasons, *(reason for reason in assessment.reasons if reason.code in _LIMITS)),
    )


def priority_of(
    severity: Severity,
    probabilities: Probabilities | None,
    scores: Sequence[MessageScore],
    pressing: set[Cue],
    breadth: float = 0.0,
) -> float:
    """Return how soon these messages need a person, from 0 to 1. It never falls when the grade rises.

    `pressing` are the cues that can't wait, and `breadth`, from 0 to 1, is how many attack and how often.
    """
    expected = sum(SEVERITIES.index(name) * share for name, share in (probabilities or {}).items()) / 3
    worst = max((score.abuse or 0.0 for score in scores), default=0.0)
    level = (SEVERITIES.index(severity) + 0.6 * expected + 0.3 * breadth + 0.09 * worst) / len(SEVERITIES)
    if urgent := pressing.intersection(DANGER_CUES):
        return URGENT + (1 - URGENT) * (0.3 * max(_CUE_WEIGHTS[cue] for cue in urgent) + 0.7 * level)
    hint = _HINT * max((_CUE_WEIGHTS[cue] for score in scores for cue in score.cues or ()), default=0.0)
    return (URGENT - 0.01) * (1 - (1 - level) * (1 - hint))


def _standing_episodes(assessment: Assessment) -> tuple[Episode, ...]:
    """Take the grade from each episode in which a worker has cleared every flag that the model raised."""
    scores = assessment.messages
    place = {score.id: at for at, score in enumerate(scores)}

    def is_cleared(episode: Episode) -> bool:
        own = scores[place.get(episode.first, 0) : place.get(episode.last, -1) + 1]
        return any(one.stance in HOSTILE for one in own) and not any(one.flagged for one in own)

    return tuple(replace(one, severity="none") if is_cleared(one) else one for one in assessment.episodes)


def _at_least(probabilities: Probabilities, severity: Severity) -> Probabilities:
    """Where the pattern raised the grade, give it the probability of the grades below it."""
    if likeliest(probabilities) == severity:
        return probabilities
    lower = SEVERITIES[: SEVERITIES.index(severity)]
    moved = sum(probabilities[name] for name in lower)
    return {
        name: 0.0 if name in lower else share + moved * (name == severity)
        for name, share in probabilities.items()
    }


def _cues_around(pattern: Pattern) -> set[Cue]:
    """In a thread of real bullying, the target's distress and any danger in an attack on them can't wait."""
    pairs = zip(pattern.messages, pattern.scores, strict=True)
    written = (score for message, score in pairs if pattern.target and message.author == pattern.target)
    distress: set[Cue] = {"self_harm" for score in written if "self_harm" in (score.cues or ())}
    return distress | {cue for at in pattern.places for cue in pattern.scores[at].cues or ()}


def _breadth(thread: Thread, scores: Sequence[MessageScore], pattern: Pattern | None) -> float:
    if pattern and pattern.is_quarrel:
        return 0.0
    people = len({one.author for one, score in zip(thread.messages, scores, strict=True) if score.flagged})
    return 1 - math.exp(-max(people - 1, 0) / 4 - (len(pattern.incidents) / 10 if pattern else 0))


def _cue_reasons(thread: Thread, scores: Sequence[MessageScore]) -> list[Reason]:
    """Give each cue in the thread a reason. Urgent ones come first, and so do their messages."""
    found = []
    for cue in CUES:
        hits = [(cue not in one.urgent_cues, at) for at, one in enumerate(scores) if cue in (one.cues or ())]
        if hits:
            messages = [thread.messages[at] for _, at in sorted(hits)]
            found.append((min(hits)[0], -_CUE_WEIGHTS[cue], _reason(cue, messages, count=len(hits))))
    return [reason for *_, reason in sorted(found, key=lambda one: one[:2])]


def _abuse_reasons(
    thread: Thread,
    scores: Sequence[MessageScore],
    assessment: Assessment,
    main: Pattern | None,
    *,
    crowd: bool,
) -> list[Reason]:
    pairs = list(zip(thread.messages, scores, strict=True))
    flagged = [message for message, score in pairs if score.flagged]
    if main and main.is_quarrel:
        return [_reason("quarrel", flagged)]
    reasons = _pattern_reasons(main) if main and (main.target or main.attacks[0].author) else []
    if crowd:
        people = len({message.author for message in flagged} - {None})
        days = {message.time.date(): message for message in reversed(flagged) if message.time}
        if people >= max(_PILE_ON, main.attackers + 1 if main else 0):
            reasons.append(_reason("pile_on", flagged, people=people, days=max(len(days), 1)))
        if len(days) > 2 and not main and any(one.severity != "none" for one in assessment.episodes):
            reasons.append(_reason("repeated", [*reversed(days.values())], days=len(days)))
    if flagged and (crowd or not reasons):
        reasons.append(_reason("abusive_share", flagged, flagged=len(flagged), messages=len(pairs)))
    if not main and len(banter := [message for message, score in pairs if score.stance == "banter"]) > 1:
        reasons.append(_reason("banter", banter, count=len(banter)))
    return reasons


def _pattern_reasons(pattern: Pattern) -> list[Reason]:
    people, days, attacks = pattern.attackers, pattern.days, pattern.attacks
    if days > 1:
        # A link for each day, and not the first day's twenty.
        firsts = [pattern.messages[incident[0]] for incident in pattern.incidents]
        reasons = [_reason("campaign" if people > 1 else "persistent", firsts, people=people, days=days)]
    elif people > 1:
        reasons = [_reason("one_target", attacks, people=people)]
    else:
        reasons = [_reason("one_attacker", attacks, count=len(attacks))]
    if protests := pattern.protests:
        reasons.append(_reason("asked_to_stop", protests, count=len(protests)))
    if pattern.is_growing:
        reasons.append(_reason("growing", attacks[-_LINKS:]))
    if pattern.has_gone_quiet:
        reasons.append(
            _reason("gone_quiet", [one for one in pattern.messages if one.author == pattern.target][-1:])
        )
    return reasons


def _reason(code: str, linked: Sequence[Message], /, **params: int) -> Reason:
    return Reason(code=code, params=params, message_ids=tuple(message.id for message in linked[:_LINKS]))

"""Turns a model's scores and grades for one thread into its assessment."""

from collections.abc import Sequence
from dataclasses import replace

from engine.assessments import URGENT, Assessment, Episode, MessageScore, Reason
from engine.models.contract import Grade, Scored
from engine.models.corpus import ABUSE, CUE_OUTPUTS
from engine.threads import SEVERITIES, Severity, Thread
from engine.triage.priority import cue_reasons, judge_episode, repetition_reasons


def complete(
    start: Assessment,
    thread: Thread,
    scores: Sequence[Scored],
    episodes: Sequence[range],
    grades: Sequence[Grade],
) -> Assessment:
    """`start` names the thread, the model and the language, and holds any reasons about the language."""
    chances = [dict(zip(SEVERITIES, grade.probabilities.tolist(), strict=True)) for grade in grades]
    severities: list[Severity] = [max(own, key=own.__getitem__) for own in chances]
    standings = [
        judge_episode(thread, episode, scores, own) for episode, own in zip(episodes, chances, strict=True)
    ]
    # The grade and its reasons are the worst-graded episode's, even when a cue elsewhere sets the priority.
    worst = max(
        range(len(episodes)), key=lambda at: (SEVERITIES.index(severities[at]), standings[at].priority)
    )
    bullying = [episode for episode, severity in zip(episodes, severities, strict=True) if severity != "none"]
    reasons = [
        *cue_reasons(thread, scores),
        *standings[worst].reasons,
        *repetition_reasons(thread, scores, bullying),
    ]
    if not reasons:
        reasons = [Reason(code="hostile_tone" if bullying else "nothing_found", params={})]
    if unread := sum(grade.unread for grade in grades):
        reasons.append(Reason(code="cut_short", params={"count": unread}))
    priority = max(standing.priority for standing in standings)
    messages = list(message_scores(thread, scores)) if scores else []
    for episode, grade in zip(episodes, grades, strict=True):
        if grade.abuse is not None:
            for index, abuse in zip(episode, grade.abuse.tolist(), strict=True):
                messages[index] = replace(messages[index], abuse=abuse)
    return replace(
        start,
        severity=severities[worst],
        probabilities=chances[worst],
        priority=priority,
        urgent=priority >= URGENT,
        episodes=tuple(
            Episode(
                first=thread.messages[episode[0]].id,
                last=thread.messages[episode[-1]].id,
                severity=severity,
                priority=standing.priority,
            )
            for episode, severity, standing in zip(episodes, severities, standings, strict=True)
        ),
        reasons=(*reasons, *start.reasons),
        messages=tuple(messages) or start.messages,
    )


def message_scores(thread: Thread, scores: Sequence[Scored]) -> tuple[MessageScore, ...]:
    return tuple(_message_score(one.id, scored) for one, scored in zip(thread.messages, scores, strict=True))


def _message_score(message_id: str, scored: Scored) -> MessageScore:
    known = {cue: output for cue, output in CUE_OUTPUTS.items() if output in scored.probabilities}
    cues = tuple(cue for cue, output in known.items() if output in scored.strengths)
    apart = (ABUSE, *known.values())
    return MessageScore(
        id=message_id,
        abuse=scored.probabilities.get(ABUSE),
        flagged=ABUSE in scored.strengths if ABUSE in scored.probabilities else None,
        cues=cues if known else None,
        urgent_cues=tuple(cue for cue in cues if scored.strengths[known[cue]] >= 1),
        labels={name: chance for name, chance in scored.probabilities.items() if name not in apart} or None,
    )

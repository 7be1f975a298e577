"""Applies workers' overrules to the machine's assessment, and stores the result as the case's standing.

Every page, report and export reads the standing. It is stored, so that showing a case never judges it again.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any, Literal, cast

from sqlalchemy import Connection, or_, select

from engine.assessments import DANGER_CUES, Assessment, Cue, MessageScore, shown_grade
from engine.scoring.named_target import NamedTarget, aimed_at_target
from engine.scoring.patterns import with_stances
from engine.scoring.priority import judge
from engine.threads import SEVERITIES, Marker, Message, Severity, Thread
from engine.workspace.cases import (
    SCORE_COLUMNS,
    SCORED_MESSAGES,
    by_id,
    case_row,
    cues_from,
    load_assessment,
    load_target,
    load_thread,
    message_from,
    person_keys,
    save_assessment,
    score_from,
    verdict_from,
    verdict_values,
)
from engine.workspace.schema import among, cases, messages, overrules, scores, standings

# The subject is empty for a grade, and a message's id for a flag or cues.
Kind = Literal["grade", "flag", "cues"]

FLAGGED, NOT_FLAGGED = "flagged", "not_flagged"

# The fields of a message's score that an overrule can change.
_CORRECTABLE = ("flagged", "cues", "urgent_cues", "stance", "aimed_at")

Corrections = Mapping[str, Mapping[str, Any]]


@dataclass(frozen=True, slots=True, kw_only=True)
class Overrules:
    """Holds what workers put in place of the machine's verdicts. `flags` and `cues` are by message id.

    `grade_is_old` says that new abuse has arrived since the `grade` was given.
    """

    grade: Severity | None = None
    grade_is_old: bool = False
    target: NamedTarget | None = None
    flags: Mapping[str, bool] = field(default_factory=dict)
    cues: Mapping[str, tuple[Cue, ...]] = field(default_factory=dict)


def apply_overrules(
    thread: Thread, machine: Assessment, overruled: Overrules, people: Mapping[str, str]
) -> Assessment:
    """Return the assessment that holds, by feeding workers' grade, target, flags and cues to the one policy.

    `people` gives each author a person's key: accounts that a worker merged are judged as one person.
    """
    settled = with_stances(thread, [_overruled(score, overruled) for score in machine.messages])
    named = None
    if target := overruled.target:
        accounts = {author for author, person in people.items() if person == people[target.author]}
        named = next((one.author for one in thread.messages if one.author in accounts), target.author)
        settled = aimed_at_target(
            thread,
            settled,
            replace(target, author=named),
            accounts=accounts,
            mistaken=machine.target,
            cleared={id for id, flagged in overruled.flags.items() if not flagged},
        )
    thread, corrected = _as_persons(thread, replace(machine, messages=settled), people)
    grade = overruled.grade
    if grade and overruled.grade_is_old:
        # A grade given before new abuse arrived may raise a case, but no longer bury it.
        without = judge(thread, corrected, named=named).severity or "none"
        grade = grade if SEVERITIES.index(grade) > SEVERITIES.index(without) else None
    return replace(judge(thread, corrected, grade=grade, named=named), messages=settled)


def _overruled(score: MessageScore, overruled: Overrules) -> MessageScore:
    if score.id in overruled.flags:
        score = replace(score, flagged=overruled.flags[score.id])
    if (cues := overruled.cues.get(score.id)) is not None:
        # A cue that a person confirms is as sure as a cue can be.
        score = replace(score, cues=cues, urgent_cues=tuple(cue for cue in cues if cue in DANGER_CUES))
    return score


def _as_persons(
    thread: Thread, assessment: Assessment, people: Mapping[str, str]
) -> tuple[Thread, Assessment]:
    """Put each person's first account in the place of their others."""
    first: dict[str, str] = {}
    aliases: dict[str | None, str] = {}
    for author in dict.fromkeys(message.author for message in thread.messages if message.author):
        if (own := first.setdefault(people[author], author)) != author:
            aliases[author] = own
    if not aliases:
        return thread, assessment
    written = (replace(one, author=aliases.get(one.author, one.author)) for one in thread.messages)
    aimed = (replace(one, aimed_at=aliases.get(one.aimed_at, one.aimed_at)) for one in assessment.messages)
    return replace(thread, messages=tuple(written)), replace(assessment, messages=tuple(aimed))


def load_overrules(db: Connection, case_id: str) -> Overrules:
    """Return the grade, target, flags and cues that workers gave a case."""
    rows = db.execute(select(overrules).where(overrules.c.case_id == case_id)).all()
    grade = next((row for row in rows if row.kind == "grade"), None)
    new_abuse_at = grade and case_row(db, case_id).new_abuse_at
    return Overrules(
        grade=cast(Severity, grade.value) if grade else None,
        grade_is_old=bool(grade and new_abuse_at and grade.at < new_abuse_at),
        target=load_target(db, case_id),
        flags={row.subject: row.value == FLAGGED for row in rows if row.kind == "flag"},
        cues={row.subject: cues_from(row.value) for row in rows if row.kind == "cues"},
    )


def save_overrule(
    db: Connection, case_id: str, kind: Kind, subject: str, value: str | None, *, who: str
) -> None:
    """Store one overrule, which `refresh` then applies. A `value` of None goes back to the machine's verdict."""
    key = {"case_id": case_id, "kind": kind, "subject": subject}
    db.execute(overrules.delete().filter_by(**key))
    if value is not None:
        db.execute(overrules.insert(), key | {"value": value, "who": who, "at": datetime.now(UTC)})


def save_scored(db: Connection, case_id: str, thread: Thread, assessment: Assessment) -> None:
    """Store a model's assessment of a case's thread, and the standing that follows.

    Scores from an earlier release are judged by today's policy, so that the inbox is on one scale.
    """
    machine = judge(thread, assessment)
    save_assessment(db, case_id, machine)
    _save_standing(db, case_id, thread, machine)


def refresh(db: Connection, case_id: str) -> None:
    """Work out a case's standing again, after a change to its overrules or its people."""
    _save_standing(db, case_id, load_thread(db, case_id), load_assessment(db, case_id, weights=False))


def fill_in(db: Connection) -> None:
    """Judge the cases that a migration has left without a standing."""
    for case_id in db.scalars(select(cases.c.id).where(cases.c.id.not_in(select(standings.c.case_id)))).all():
        save_scored(db, case_id, load_thread(db, case_id), load_assessment(db, case_id))


def _save_standing(db: Connection, case_id: str, thread: Thread, machine: Assessment) -> None:
    standing = apply_overrules(thread, machine, load_overrules(db, case_id), person_keys(db, case_id))
    worrying = {position: score for position, score in enumerate(standing.messages) if score.is_worrying}
    values = verdict_values(standing) | {
        "case_id": case_id,
        "grade": shown_grade(standing.severity, standing.cues),
        "cues": " ".join(standing.cues),
        "flagged_count": sum(bool(score.flagged) for score in worrying.values()),
        "quoted_position": max(worrying, key=lambda position: worrying[position].gravity, default=0),
        "corrections": {
            score.id: {name: getattr(score, name) for name in _CORRECTABLE}
            for score, own in zip(standing.messages, machine.messages, strict=True)
            if score is not own and score != own
        },
    }
    db.execute(standings.insert().prefix_with("OR REPLACE"), values)


def load_standing(db: Connection, machine: Assessment) -> Assessment:
    """Return a case's stored assessment as it holds now, with the messages that `machine` has."""
    row = db.execute(standings.select().where(standings.c.case_id == machine.id)).one()
    corrected = tuple(_corrected(score, row.corrections) for score in machine.messages)
    return replace(machine, messages=corrected, **verdict_from(row))


def _corrections(db: Connection, case_id: str) -> Corrections:
    return db.execute(select(standings.c.corrections).where(standings.c.case_id == case_id)).scalar_one()


def _corrected(score: MessageScore, corrections: Corrections) -> MessageScore:
    if score.id not in corrections:
        return score
    values: dict[str, Any] = {
        name: tuple(value) if isinstance(value, list) else value
        for name, value in corrections[score.id].items()
    }
    return replace(score, **values)


@dataclass(frozen=True, slots=True)
class Concern:
    """Describes a message that is flagged or has a cue, as the case stands. Its `score` has no weights.

    `author` wrote its words, so a forward has none.
    """

    position: int
    author: str | None
    time: datetime | None
    score: MessageScore


def load_concerns(db: Connection, case_id: str) -> list[Concern]:
    """Return a case's worrying messages in order, without loading the others."""
    corrections = _corrections(db, case_id)
    rows = db.execute(
        select(*messages.c["position", "id", "author", "time", "text", "details"], *SCORE_COLUMNS)
        .select_from(SCORED_MESSAGES)
        .where(messages.c.case_id == case_id)
        .where(or_(scores.c.flagged, scores.c.cues != "", among(messages.c.id, corrections)))
        .order_by(messages.c.position)
    )
    found = (
        Concern(row.position, message.writer, message.time, _corrected(score_from(row), corrections))
        for row in rows
        for message in [message_from(row)]
    )
    return [concern for concern in found if concern.score.is_worrying]


@dataclass(frozen=True, slots=True, kw_only=True)
class Line:
    """Holds a message with the message that it answers and the markers that follow it.

    `score` is the one that holds, and `machine` is what the model said.
    """

    position: int
    message: Message
    score: MessageScore
    machine: MessageScore
    answers: Message | None
    markers: tuple[Marker, ...]


def load_lines(
    db: Connection, case_id: str, positions: Iterable[int], markers: Iterable[Marker] = ()
) -> list[Line]:
    """Return the messages at these positions in order, with their scores."""
    query = select(messages, *SCORE_COLUMNS, scores.c.weights).select_from(SCORED_MESSAGES)
    query = query.where(messages.c.case_id == case_id, among(messages.c.position, positions))
    rows = db.execute(query.order_by(messages.c.position)).all()
    found = [message_from(row) for row in rows]
    answered = by_id(db, case_id, {message.reply_to for message in found if message.reply_to})
    corrections = _corrections(db, case_id)
    following = defaultdict[str | None, list[Marker]](list)
    for marker in markers:
        following[marker.after].append(marker)
    return [
        Line(
            position=row.position,
            message=message,
            score=_corrected(machine, corrections),
            machine=machine,
            answers=answered.get(message.reply_to or ""),
            markers=tuple(following[message.id]),
        )
        for row, message in zip(rows, found, strict=True)
        for machine in [score_from(row, row.weights)]
    ]

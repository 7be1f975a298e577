"""Records a worker's decisions, notes and overrules, and works out where a case then stands.

`seen` is the case's revision as the worker last saw it. If the case has changed since, as it does when
another window decides or new lines arrive, the change is refused and overwrites nothing.
"""

import getpass
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal, cast

from sqlalchemy import Connection, or_, select

from engine.assessments import CUE_NAMES, CUES, SEVERITY_NAMES, URGENT, Cue
from engine.errors import InputError, WorkspaceError
from engine.phrases import N_, Phrase
from engine.threads import SEVERITIES, Severity
from engine.workspace import accounts, audit
from engine.workspace.audit import Event
from engine.workspace.cases import SCORED_MESSAGES, case_row, cues_from, update_case
from engine.workspace.database import writing
from engine.workspace.schema import (
    DECISIONS,
    STATUS_NAMES,
    WAITING,
    Status,
    cases,
    grades,
    messages,
    overrules,
    scores,
    standings,
)
from engine.workspace.schema import overrules as overrule_rows
from engine.workspace.settings import preferences

# The subject is empty for a grade, and a message's id for a flag or cues.
Kind = Literal["grade", "flag", "cues"]

FLAGGED, NOT_FLAGGED = "flagged", "not_flagged"


@dataclass(frozen=True, slots=True, kw_only=True)
class Overrules:
    """`flags` and `cues` are by message id."""

    grade: Severity | None
    graded_at: datetime | None
    flags: Mapping[str, bool]
    cues: Mapping[str, tuple[Cue, ...]]


def load(db: Connection, case_id: str) -> Overrules:
    rows = db.execute(select(overrules).where(overrules.c.case_id == case_id)).all()
    grade = next((row for row in rows if row.kind == "grade"), None)
    return Overrules(
        grade=cast(Severity, grade.value) if grade else None,
        graded_at=grade.at if grade else None,
        flags={row.subject: row.value == FLAGGED for row in rows if row.kind == "flag"},
        cues={row.subject: cues_from(row.value) for row in rows if row.kind == "cues"},
    )


def save(db: Connection, case_id: str, kind: Kind, subject: str, value: str | None, *, who: str) -> None:
    """A `value` of None goes back to the machine's verdict."""
    key = {"case_id": case_id, "kind": kind, "subject": subject}
    db.execute(overrules.delete().filter_by(**key))
    if value is not None:
        db.execute(overrules.insert(), key | {"value": value, "who": who, "at": datetime.now(UTC)})


# Where a worker's grade puts a case among the machine's priorities.
_PRIORITIES: Mapping[Severity, float] = {"none": 0.0, "slight": 0.35, "medium": 0.55, "serious": 0.79}


@dataclass(frozen=True, slots=True, kw_only=True)
class Concern:
    """A message that is flagged or has a cue, once overrules are applied."""

    position: int
    message_id: str
    author: str | None
    abuse: float
    flagged: bool
    cues: tuple[Cue, ...]
    urgent: bool


def concerns(db: Connection, case_id: str, overruled: Overrules) -> list[Concern]:
    corrected = select(overrule_rows.c.subject).where(overrule_rows.c.case_id == case_id)
    rows = db.execute(
        select(messages.c.position, messages.c.id, messages.c.author)
        .add_columns(scores.c.abuse, scores.c.flagged, scores.c.cues, scores.c.urgent_cues)
        .select_from(SCORED_MESSAGES)
        .where(messages.c.case_id == case_id)
        .where(or_(scores.c.flagged, scores.c.cues != "", messages.c.id.in_(corrected)))
        .order_by(messages.c.position)
    )
    found = []
    for position, id, author, abuse, model_flag, model_cues, urgent_cues in rows:
        flagged = overruled.flags.get(id, bool(model_flag))
        cues = overruled.cues.get(id, cues_from(model_cues or ""))
        # A cue that a person confirms is as sure as a cue can be.
        urgent = bool(set(cues) - {"exclusion"}) if id in overruled.cues else bool(urgent_cues)
        if flagged or cues:
            found.append(
                Concern(
                    position=position,
                    message_id=id,
                    author=author,
                    abuse=abuse or 0.0,
                    flagged=flagged,
                    cues=cues,
                    urgent=urgent,
                )
            )
    return found


def refresh(db: Connection, case_id: str) -> None:
    """Call after any change to a case's scores or overrules."""
    columns = (grades.c.severity, grades.c.priority, grades.c.urgent, cases.c.new_abuse_at)
    severity, priority, urgent, new_abuse_at = db.execute(
        select(*columns).join(cases).where(cases.c.id == case_id)
    ).one()
    overruled = load(db, case_id)
    found = concerns(db, case_id, overruled)
    if overruled.cues:
        was_urgent, urgent = urgent, any(concern.urgent for concern in found)
        if was_urgent and not urgent and severity:
            priority = min(priority, _PRIORITIES[severity])
        elif urgent:
            priority = max(priority or 0.0, URGENT)
    if overruled.grade and _still_holds(overruled, severity, new_abuse_at):
        if overruled.grade != severity and not urgent:
            priority = _PRIORITIES[overruled.grade]
        severity = overruled.grade
    worst = max(found, key=lambda each: (each.urgent, bool(each.cues), each.abuse), default=None)
    present = {cue for concern in found for cue in concern.cues}
    values = {
        "case_id": case_id,
        "severity": severity,
        "priority": priority,
        "urgent": urgent,
        "cues": " ".join(cue for cue in CUES if cue in present),
        "flagged_count": sum(concern.flagged for concern in found),
        "quoted_position": worst.position if worst else 0,
    }
    db.execute(standings.insert().prefix_with("OR REPLACE"), values)


def _still_holds(
    overruled: Overrules, model_severity: Severity | None, new_abuse_at: datetime | None
) -> bool:
    """A grade given before new abuse arrived may raise a case, but no longer bury it."""
    if not (new_abuse_at and overruled.graded_at and overruled.graded_at < new_abuse_at):
        return True
    return SEVERITIES.index(overruled.grade) > SEVERITIES.index(model_severity or "none")


Seen = Mapping[str, int | None]


def usual_worker() -> str:
    """The name last typed in the dashboard, or else the login, which a container's user may lack."""
    typed = "" if accounts.is_on() else preferences().worker.strip()
    try:
        return typed or getpass.getuser()
    except (KeyError, OSError):
        return "?"


def decide(seen: Seen, status: str | None, reason: str, *, who: str) -> None:
    """Give every case in `seen` a status, or none of them if one has changed."""
    if status is None:
        raise InputError(N_("Choose a status first."))
    if status not in DECISIONS:
        raise InputError(
            N_("{status} is no decision; choose one of: {choices}."),
            status=status,
            choices=", ".join(DECISIONS),
        )
    _require(reason)
    with writing() as db:
        for case_id, revision in seen.items():
            if status in WAITING and case_row(db, case_id).status not in WAITING:
                update_case(db, case_id, waiting_since=datetime.now(UTC))
            _change(db, case_id, revision, status=status)
            audit.append_event(db, case_id, "decision", who=who, value=status, text=reason)


def assign(seen: Seen, assignee: str | None, *, who: str) -> None:
    name = (assignee or "").strip() or None
    with writing() as db:
        for case_id, revision in seen.items():
            _change(db, case_id, revision, assignee=name)
            audit.append_event(db, case_id, "assignment", who=who, value=name)


def hold(case_id: str, held: bool, *, who: str) -> None:
    """A held case outlasts the retention period."""
    with writing() as db:
        _change(db, case_id, None, held=held)
        audit.append_event(db, case_id, "hold", who=who, value="held" if held else None)


def add_note(case_id: str, text: str, *, who: str) -> None:
    """Notes only ever add up, so they never conflict."""
    if text.strip():
        with writing() as db:
            case_row(db, case_id)
            update_case(db, case_id, last_activity=datetime.now(UTC))
            audit.append_event(db, case_id, "note", who=who, text=text)


def overrule_grade(
    case_id: str, grade: Severity | None, reason: str, *, who: str, seen: int | None = None
) -> None:
    """None goes back to the model's grade."""
    _require(reason)
    with writing() as db:
        _change(db, case_id, seen)
        save(db, case_id, "grade", "", grade, who=who)
        audit.append_event(db, case_id, "grade", who=who, value=grade, text=reason)
        refresh(db, case_id)


def overrule_message(
    case_id: str,
    message_id: str,
    *,
    flagged: bool | None = None,
    cues: Sequence[Cue] | None = None,
    reason: str = "",
    who: str,
    seen: int | None = None,
) -> None:
    """Say whether a message is abusive, which cues it holds, or both. None leaves that part as it is."""
    values: dict[Kind, str] = {}
    if flagged is not None:
        values["flag"] = FLAGGED if flagged else NOT_FLAGGED
    if cues is not None:
        values["cues"] = " ".join(cue for cue in CUES if cue in cues)
    with writing() as db:
        _change(db, case_id, seen)
        for kind, value in values.items():
            save(db, case_id, kind, message_id, value, who=who)
            audit.append_event(db, case_id, kind, who=who, subject=message_id, value=value, text=reason)
        refresh(db, case_id)


def _require(reason: str) -> None:
    if not reason.strip():
        raise InputError(N_("Give a reason, so that whoever reads the log later knows why."))


def _change(db: Connection, case_id: str, seen: int | None, **values: object) -> None:
    revision = case_row(db, case_id).revision
    if seen is not None and seen != revision:
        raise WorkspaceError(
            N_("Case {id} changed in another window, so nothing was saved. Read the change and try again."),
            id=case_id,
        )
    update_case(db, case_id, revision=revision + 1, last_activity=datetime.now(UTC), **values)


def describe(event: Event) -> Phrase:
    """What happened. Who, when and why are the event's `who`, `at` and `text`."""
    value = event.value
    match event.kind:
        case "decision":
            return Phrase(N_("Decision: {status}"), {"status": Phrase(STATUS_NAMES[cast(Status, value)])})
        case "note":
            return Phrase(N_("Note"))
        case "assignment":
            return Phrase(N_("Assigned to {name}"), {"name": value}) if value else Phrase(N_("Unassigned"))
        case "hold":
            return Phrase(N_("Put on hold against deletion") if value else N_("Hold lifted"))
        case "grade" if value:
            return Phrase(
                N_("Grade set to: {grade}"), {"grade": Phrase(SEVERITY_NAMES[cast(Severity, value)])}
            )
        case "grade":
            return Phrase(N_("Back to the model's grade"))
        case "flag":
            return Phrase(
                N_("Message marked as abusive") if value == FLAGGED else N_("Message marked as not abusive")
            )
        case "cues" if value:
            names: dict[str, Phrase] = {cue: Phrase(CUE_NAMES[cue]) for cue in cues_from(value)}
            listed = Phrase(" · ".join(f"{{{cue}}}" for cue in names), names)
            return Phrase(N_("Message's cues set to: {cues}"), {"cues": listed})
        case "cues":
            return Phrase(N_("Message's cues dismissed"))
        case "rating" if value:
            return Phrase(N_("Rated intent, repetition and aggression: {scores}"), {"scores": value})
        case "rating":
            return Phrase(N_("Rated as not bullying"))
        case "returned":
            return Phrase(N_("Back in the inbox, since new lines may be abusive"))
        case "merged":
            return Phrase(N_("Case {id} was merged into this one"), {"id": value})

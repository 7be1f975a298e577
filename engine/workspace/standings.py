"""Where a case stands in the inbox: the machine's verdict with people's overrules applied."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, or_, select

from engine.assessments import CUES, URGENT, Cue
from engine.threads import SEVERITIES, Severity
from engine.workspace import overrules
from engine.workspace.overrules import Overrules
from engine.workspace.tables import cases, grades, messages, scores, standings
from engine.workspace.tables import overrules as overrule_rows
from engine.workspace.verdicts import SCORED_MESSAGES, cues_from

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
    overruled = overrules.load(db, case_id)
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

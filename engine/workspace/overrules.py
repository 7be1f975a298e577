"""What people put in place of the machine's verdicts, which stay stored beside them."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal, cast

from sqlalchemy import Connection, select

from engine.assessments import Cue
from engine.threads import Severity
from engine.workspace.tables import overrules
from engine.workspace.verdicts import cues_from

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

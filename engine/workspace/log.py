"""The append-only record of what was decided, noted and changed on a case."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from sqlalchemy import Connection, select

from engine.workspace.tables import events

Kind = Literal[
    "decision", "note", "assignment", "hold", "grade", "flag", "cues", "rating", "returned", "merged"
]


@dataclass(frozen=True, slots=True, kw_only=True)
class Event:
    """`text` is a person's reason or note, and `who` is None for what Upstander did by itself.

    `value` is the new status, assignee, grade and so on, or None where one was taken back. `subject` is the
    id of the message that an overrule concerns.
    """

    at: datetime
    who: str | None
    kind: Kind
    subject: str | None
    value: str | None
    text: str


def append(
    db: Connection,
    case_id: str,
    kind: Kind,
    *,
    who: str | None,
    subject: str | None = None,
    value: str | None = None,
    text: str = "",
) -> None:
    values = {"kind": kind, "who": who, "subject": subject, "value": value, "text": text}
    db.execute(events.insert(), values | {"case_id": case_id, "at": datetime.now(UTC)})


def history(db: Connection, case_id: str) -> list[Event]:
    """Oldest first."""
    query = select(*events.c["at", "who", "kind", "subject", "value", "text"]).where(
        events.c.case_id == case_id
    )
    return [Event(**row._asdict()) for row in db.execute(query.order_by(events.c.id))]

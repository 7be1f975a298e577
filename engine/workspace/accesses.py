"""The append-only record of who saw or took which case. It holds none of a case's text, and outlives it."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from sqlalchemy import Connection, select

from engine.workspace.tables import accesses, events

Action = Literal[
    "view",
    "quotations",
    "lab",
    "report",
    "pseudonymised_report",
    "original",
    "inbox_export",
    "training_export",
    "lab_export",
    "backup",
    "deletion",
]


@dataclass(frozen=True, slots=True, kw_only=True)
class Access:
    at: datetime
    who: str
    action: Action
    case_id: str


def append(db: Connection, case_ids: Iterable[str], action: Action, who: str) -> None:
    now = datetime.now(UTC)
    if rows := [{"at": now, "who": who, "action": action, "case_id": case_id} for case_id in case_ids]:
        db.execute(accesses.insert(), rows)


def history(db: Connection, case_id: str | None = None) -> list[Access]:
    """Oldest first. A case's history includes that of the cases that were merged into it."""
    query = select(*accesses.c["at", "who", "action", "case_id"]).order_by(accesses.c.id)
    if case_id is not None:
        merged = select(events.c.value).where(events.c.case_id == case_id, events.c.kind == "merged")
        query = query.where((accesses.c.case_id == case_id) | accesses.c.case_id.in_(merged))
    return [Access(**row._asdict()) for row in db.execute(query)]

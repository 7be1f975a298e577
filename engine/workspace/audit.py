"""Keeps two append-only logs: what was decided about a case, and who saw or exported it."""

import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Literal

from sqlalchemy import Connection, exists, select

from engine.phrases import N_
from engine.workspace import cases
from engine.workspace.database import reading, writing
from engine.workspace.schema import accesses, among, events
from engine.workspace.schema import cases as case_table

Action = Literal[
    "view",
    "quotations",
    "listing",
    "search",
    "lab",
    "report",
    "pseudonymised_report",
    "brief",
    "pseudonymised_brief",
    "record_change",
    "original",
    "picture",
    "picture_removal",
    "inbox_export",
    "training_export",
    "lab_export",
    "sharing",
    "backup",
    "restore",
    "copy_removal",
    "deletion",
]


@dataclass(frozen=True, slots=True, kw_only=True)
class Access:
    """Records that someone saw, exported, restored or deleted a case."""

    at: datetime
    who: str
    action: Action
    case_id: str


def append_access(db: Connection, case_ids: Iterable[str], action: Action, who: str) -> None:
    """Add an entry for each case to the access log, within the caller's transaction."""
    now = datetime.now(UTC)
    if rows := [{"at": now, "who": who, "action": action, "case_id": case_id} for case_id in case_ids]:
        db.execute(accesses.insert(), rows)


def access_history(db: Connection, case_id: str | None = None) -> list[Access]:
    """Return the access log, oldest first.

    A case's history includes that of the cases that were merged into it.
    """
    query = select(*accesses.c["at", "who", "action", "case_id"]).order_by(accesses.c.at, accesses.c.id)
    if case_id is not None:
        merged = select(events.c.value).where(events.c.case_id == case_id, events.c.kind == "merged")
        merged = merged.where(events.c.value.not_in(select(case_table.c.id)))
        query = query.where((accesses.c.case_id == case_id) | accesses.c.case_id.in_(merged))
    return [Access(**row._asdict()) for row in db.execute(query)]


ACTION_NAMES: Mapping[Action, str] = {
    "view": N_("Opened the case"),
    "quotations": N_("Saw quotations on a person's or a scenario's page"),
    "listing": N_("Saw one line of it in the inbox"),
    "search": N_("Found a line of it by searching the inbox"),
    "lab": N_("Used it for research"),
    "report": N_("Exported a report"),
    "pseudonymised_report": N_("Exported a report with names hidden"),
    "brief": N_("Exported a brief"),
    "pseudonymised_brief": N_("Exported a brief with names hidden"),
    "record_change": N_("Changed the record of a pupil in it"),
    "original": N_("Downloaded an original file"),
    "picture": N_("Looked at a kept screenshot"),
    "picture_removal": N_("Erased a kept screenshot"),
    "inbox_export": N_("Exported its row of the inbox"),
    "training_export": N_("Exported it as training data"),
    "lab_export": N_("Exported an explanation"),
    "sharing": N_("Changed who may label it"),
    "backup": N_("Backed it up"),
    "restore": N_("Restored a backup"),
    "copy_removal": N_("Removed a kept copy that held it"),
    "deletion": N_("Deleted it"),
}


def log_access(case_ids: Collection[str], action: Action, *, who: str) -> None:
    """Add an entry for each case to the access log, in a transaction of its own."""
    if case_ids:
        with writing() as db:
            append_access(db, case_ids, action, who)


def log_daily_access(case_ids: Collection[str], action: Action, *, who: str) -> None:
    """Log an access unless today's log has it already, which keeps one that recurs all day from burying the rest."""
    midnight = datetime.now().replace(hour=0, minute=0, second=0, microsecond=0).astimezone()
    today = select(accesses.c.case_id).filter_by(who=who, action=action).where(accesses.c.at >= midnight)
    with reading() as db:
        logged = set(db.scalars(today.where(among(accesses.c.case_id, case_ids))))
    log_access([case_id for case_id in case_ids if case_id not in logged], action, who=who)


def access_log(case_id: str | None = None) -> list[Access]:
    """Return a case's access log, oldest first.

    Without an id, it covers every case that there is or has been.
    """
    with reading() as db:
        found = access_history(db, case_id)
        if case_id is not None and not found:
            cases.case_row(db, case_id)
        return found


def knows_any(case_ids: Collection[str]) -> bool:
    """Return whether any of these cases is in the workspace, or ever appeared in its access log."""
    with reading() as db:
        columns = (case_table.c.id, accesses.c.case_id)
        return any(db.scalar(select(exists().where(among(column, case_ids)))) for column in columns)


# A restore copies pages between bare connections, so the two functions that it calls take those.
_COLUMNS = "at, who, action, case_id"


def carry_over(replaced: sqlite3.Connection, incoming: sqlite3.Connection) -> None:
    """Add to the access log of a backup that is being restored every entry that it lacks."""
    query = f"SELECT {_COLUMNS} FROM accesses ORDER BY id"
    known = set(incoming.execute(query))
    _insert(incoming, [row for row in replaced.execute(query) if row not in known])


def note_restore(incoming: sqlite3.Connection, case_ids: Iterable[str], who: str) -> None:
    """Log a restore in the backup that is being restored, so that both are saved in one step."""
    now = datetime.now(UTC).timestamp()
    _insert(incoming, [(now, who, "restore", case_id) for case_id in dict.fromkeys(case_ids)])


def _insert(connection: sqlite3.Connection, rows: Iterable[tuple[float, str, str, str]]) -> None:
    with connection:
        connection.execute("BEGIN")
        connection.executemany(f"INSERT INTO accesses ({_COLUMNS}) VALUES (?, ?, ?, ?)", rows)


Kind = Literal[
    "decision",
    "note",
    "assignment",
    "group",
    "outcome",
    "bullying_kind",
    "action",
    "action_changed",
    "action_done",
    "action_dropped",
    "review",
    "reviewed",
    "hold",
    "grade",
    "flag",
    "cues",
    "rating",
    "pick",
    "summary",
    "target",
    "title",
    "arrival",
    "group_changes",
    "target_removed",
    "danger",
    "attacks",
    "returned",
    "merged",
    "unmerged",
    "split",
    "kept_apart",
    "renamed",
    "shifted",
    "redated",
]


@dataclass(frozen=True, slots=True, kw_only=True)
class Event:
    """Records one entry of a case's decision log.

    `text` is a person's reason or note, and `who` is None for what Upstander did by itself.

    `value` is the new status, assignee, grade and so on, or None where one was taken back. `subject` is the
    id of the message that an overrule concerns.
    """

    at: datetime
    who: str | None
    kind: Kind
    subject: str | None
    value: str | None
    text: str

    @property
    def assignee(self) -> str | None:
        """Return whom the entry gives a case or an action to. An action's `value` is its day and then that name."""
        if self.kind in ("action", "action_changed"):
            return str(self.value).partition(" ")[2]
        return self.value if self.kind == "assignment" else None

    def naming(self, called: Callable[[str], str]) -> "Event":
        """Return the entry with its assignee as they are to be `called`."""
        name = self.assignee
        return replace(self, value=str(self.value).removesuffix(name) + called(name)) if name else self


_INVENTED_TIME = ContextVar[datetime | None]("invented_time", default=None)


@contextmanager
def invented_history(at: datetime) -> Iterator[None]:
    """Date the entries that this thread adds meanwhile, for the demo. An entry can't be changed afterwards."""
    token = _INVENTED_TIME.set(at)
    try:
        yield
    finally:
        _INVENTED_TIME.reset(token)


def append_event(
    db: Connection,
    case_id: str,
    kind: Kind,
    *,
    who: str | None,
    subject: str | None = None,
    value: str | None = None,
    text: str = "",
) -> None:
    """Add an entry to a case's decision log, within the caller's transaction."""
    values = {"kind": kind, "who": who, "subject": subject, "value": value, "text": text}
    db.execute(
        events.insert(), values | {"case_id": case_id, "at": _INVENTED_TIME.get() or datetime.now(UTC)}
    )


def event_history(db: Connection, case_id: str) -> list[Event]:
    """Return a case's decision log, oldest first."""
    query = select(*events.c["at", "who", "kind", "subject", "value", "text"]).where(
        events.c.case_id == case_id
    )
    return [Event(**row._asdict()) for row in db.execute(query.order_by(events.c.id))]

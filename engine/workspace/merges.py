"""Records what each merge joined and moves people's work between cases, so that a merge can be undone.

A merge joins either a file's thread or another case to a case. Its record holds both threads and the work on
both as they were. It is deleted with the case.
"""

import zlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache
from typing import TYPE_CHECKING, Any

from sqlalchemy import Connection, Table, TableClause, column, func, select, table

from engine.threads import SEVERITIES, Thread
from engine.workspace.scenarios import role_marks
from engine.workspace.schema import (
    accounts,
    actions,
    among,
    arrivals,
    cases,
    events,
    job_cases,
    labelling_cases,
    merges,
    overrules,
    pupils,
    ratings,
    sources,
    targets,
    trainings,
)

if TYPE_CHECKING:
    from pydantic import TypeAdapter

# A row as SQLite holds it, which JSON can hold too.
Record = dict[str, Any]

_WORK = (overrules, role_marks, ratings, targets, arrivals, sources)
# Whatever used a case's text may have used any part of it.
_USES = (trainings, job_cases, labelling_cases)


@dataclass(frozen=True, kw_only=True)
class CaseRecords:
    """A case's own row, and by table the rows that hold people's work on it and the files that it came from."""

    case: Record = field(default_factory=dict)
    rows: Mapping[str, Sequence[Record]] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Snapshot:
    """The two sides of a merge as they were, and the work on the merged case straight afterwards.

    `ids` gives the id that each incoming message got. `events` are the subjects of the other case's log entries
    by their ids, and `accounts` those of the people whom the merge may have linked.
    `actions` are the ids of the other case's, and `last_event` is the newest entry of any log. `typed` and
    `typed_after` are what workers had typed on those people's records, before the merge and after it.
    """

    before: Thread
    incoming: Thread
    ids: Mapping[str, str]
    own: CaseRecords
    other: CaseRecords
    merged: CaseRecords
    platform_wide: bool = False
    same_post: bool = False
    events: Mapping[int, str | None] = field(default_factory=dict)
    accounts: Sequence[Record] = ()
    actions: Sequence[int] = ()
    last_event: int = 0
    typed: Sequence[Record] = ()
    typed_after: Sequence[Record] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Merge:
    """One merge into a case: of the case `other_id`, or else of a thread from `file`.

    It brought `added` new messages. `aliases` gives the stored name of each author who had another one in it.
    With `same_file`, a file that the case already held was read again, which leaves nothing to undo.
    """

    id: int
    at: datetime
    other_id: str | None
    file: str
    added: int
    aliases: Mapping[str, str]
    same_file: bool


@dataclass(frozen=True, slots=True)
class Renaming:
    """Gives the ids that messages, and the names that authors, have in another case. The rest aren't there."""

    messages: Mapping[str, str]
    authors: Mapping[str, str]

    def of(self, record: Record) -> Record | None:
        """Return a row as it reads in the other case, or None if it concerns something that isn't there."""
        if "author" in record:
            return record | {"author": self.authors.get(record["author"], record["author"])}
        if not record.get("subject"):
            return record
        subject = (self.authors if record.get("kind") == "author" else self.messages).get(record["subject"])
        return None if subject is None else record | {"subject": subject}


def record(
    db: Connection,
    case_id: str,
    snapshot: Snapshot,
    *,
    aliases: Mapping[str, str],
    other_id: str | None = None,
    file: str = "",
    same_file: bool = False,
) -> None:
    """Keep a merge's record."""
    values = {"case_id": case_id, "at": datetime.now(UTC), "other_id": other_id, "file": file}
    db.execute(merges.insert(), values | {"same_file": same_file} | _contents(snapshot, aliases))


def rewrite(
    db: Connection, merge_id: int, case_id: str, snapshot: Snapshot, aliases: Mapping[str, str]
) -> None:
    """Replace the record of a merge that was made again, after an earlier one was undone."""
    db.execute(merges.update().filter_by(id=merge_id), {"case_id": case_id} | _contents(snapshot, aliases))


def _contents(snapshot: Snapshot, aliases: Mapping[str, str]) -> Record:
    return {
        "added": len(set(snapshot.ids.values()) - {message.id for message in snapshot.before.messages}),
        "aliases": dict(aliases),
        "snapshot": zlib.compress(_adapter().dump_json(snapshot, exclude_defaults=True)),
    }


@cache
def _adapter() -> "TypeAdapter[Snapshot]":
    from pydantic import TypeAdapter

    return TypeAdapter(Snapshot)


def merges_into(db: Connection, case_id: str) -> list[Merge]:
    """Return a case's merges, oldest first."""
    query = select(*merges.c["id", "at", "other_id", "file", "added", "aliases", "same_file"])
    return [
        Merge(**row._asdict()) for row in db.execute(query.filter_by(case_id=case_id).order_by(merges.c.id))
    ]


def current_ids(db: Connection, case_ids: Collection[str]) -> list[str]:
    """Return those of these cases that exist, and the cases that the others were merged into."""
    kept = set(db.scalars(select(cases.c.id).where(among(cases.c.id, case_ids))))
    merged = among(events.c.value, set(case_ids) - kept) & (events.c.kind == "merged")
    return sorted(kept.union(db.scalars(select(events.c.case_id).where(merged))))


def load_snapshot(db: Connection, merge_id: int) -> Snapshot:
    """Return what a merge joined."""
    content = db.execute(select(merges.c.snapshot).filter_by(id=merge_id)).scalar_one()
    return _adapter().validate_json(zlib.decompress(content))


def forget(db: Connection, merge_ids: Iterable[int]) -> None:
    """Delete these merges' records."""
    db.execute(merges.delete().where(merges.c.id.in_(merge_ids)))


def aliases(db: Connection, case_id: str) -> dict[str, str]:
    """Return the stored name of each author whom an earlier export called something else."""
    found = db.scalars(select(merges.c.aliases).filter_by(case_id=case_id).order_by(merges.c.id))
    return {alias: author for each in found for alias, author in each.items()}


def _raw(typed: Table) -> TableClause:
    """Return a table without its column types, whose rows are read and written as SQLite holds them."""
    return table(typed.name, *(column(one.name) for one in typed.c))


def _rows(db: Connection, typed: Table, **where: object) -> list[Record]:
    return [row._asdict() for row in db.execute(select(_raw(typed)).filter_by(**where))]


def _insert(db: Connection, typed: Table, case_id: str, rows: Iterable[Record | None], conflict: str) -> None:
    if values := [row | {"case_id": case_id} for row in rows if row]:
        db.execute(_raw(typed).insert().prefix_with(f"OR {conflict}"), values)


def work_on(db: Connection, case_id: str) -> CaseRecords:
    """Return a case's row and people's work on it."""
    rows = {typed.name: _rows(db, typed, case_id=case_id) for typed in _WORK}
    return CaseRecords(case=_rows(db, cases, id=case_id)[0], rows=rows)


def new_sources(before: CaseRecords, after: CaseRecords) -> CaseRecords:
    """Return the source files that a case gained."""
    return CaseRecords(rows={sources.name: _without(after.rows[sources.name], before.rows[sources.name])})


def _without(rows: Iterable[Record], others: Iterable[Record]) -> list[Record]:
    known = {tuple(sorted(row.items())) for row in others}
    return [row for row in rows if tuple(sorted(row.items())) not in known]


def last_event(db: Connection) -> int:
    """Return the id of the newest entry in any case's log."""
    return db.scalar(select(func.max(events.c.id))) or 0


def event_subjects(db: Connection, case_id: str) -> dict[int, str | None]:
    """Return the subject of each of a case's log entries, by the entry's id."""
    return {row.id: row.subject for row in db.execute(events.select().filter_by(case_id=case_id))}


def move_events(db: Connection, into: str, subjects: Mapping[int, str | None]) -> None:
    """Move log entries to a case, each with the subject that it has there."""
    for event_id, subject in subjects.items():
        db.execute(events.update().filter_by(id=event_id).values(case_id=into, subject=subject))


def action_ids(db: Connection, case_id: str) -> list[int]:
    """Return the ids of a case's actions."""
    return list(db.scalars(select(actions.c.id).filter_by(case_id=case_id)))


def move_actions(db: Connection, into: str, ids: Iterable[int]) -> None:
    """Move actions to a case, as they are now."""
    db.execute(actions.update().where(among(actions.c.id, ids)).values(case_id=into))


def accounts_of(db: Connection, people: Iterable[str]) -> list[Record]:
    """Return every account of these people."""
    query = select(*accounts.c["scope", "author", "person"]).where(among(accounts.c.person, people))
    return [row._asdict() for row in db.execute(query)]


def restore_accounts(db: Connection, records: Iterable[Record]) -> None:
    """Give accounts back to the people whom they belonged to."""
    for one in records:
        db.execute(accounts.insert().prefix_with("OR IGNORE"), one)
        account = accounts.update().filter_by(scope=one["scope"], author=one["author"])
        db.execute(account.values(person=one["person"]))


def typed_on(db: Connection, people: Iterable[str]) -> list[Record]:
    """Return what workers have typed on these people's records."""
    raw = _raw(pupils)
    return [row._asdict() for row in db.execute(select(raw).where(among(raw.c.person, people)))]


def restore_typed(db: Connection, snapshot: Snapshot) -> None:
    """Give each record what it held before a merge, unless a worker has rewritten it since."""
    raw = _raw(pupils)
    for row in snapshot.typed_after:
        db.execute(raw.delete().filter_by(**row))
    for row in snapshot.typed:
        db.execute(raw.insert().prefix_with("OR IGNORE"), row)


def copy_work(db: Connection, work: CaseRecords, into: str, renaming: Renaming) -> None:
    """Add people's work to a case. Where it has a verdict of its own that holds, but of two grades the higher."""
    own = [row for row in _rows(db, overrules, case_id=into) if row["kind"] == "grade"]
    for typed in _WORK:
        _insert(db, typed, into, map(renaming.of, work.rows.get(typed.name, ())), "IGNORE")
    if given := own + [row for row in work.rows.get(overrules.name, ()) if row["kind"] == "grade"]:
        _insert(db, overrules, into, [max(given, key=lambda row: SEVERITIES.index(row["value"]))], "REPLACE")


def copy_uses(db: Connection, case_id: str, into: str) -> None:
    """Note that the models, jobs and labelling sets that used one case's text have used the other's too."""
    for typed in _USES:
        _insert(db, typed, into, _rows(db, typed, case_id=case_id), "IGNORE")


def divide_work(db: Connection, snapshot: Snapshot, own: Renaming, other_id: str, other: Renaming) -> None:
    """Give each side of a merge the work that it had, and what was done since to each that it concerns.

    `own` and `other` lead from the merged case to the two sides.
    """
    case_id = snapshot.own.case["id"]
    now = work_on(db, case_id)
    for typed in _WORK:
        merged, current = snapshot.merged.rows.get(typed.name, ()), now.rows[typed.name]
        since, withdrawn = _without(current, merged), _without(merged, current)
        db.execute(typed.delete().filter_by(case_id=case_id))
        _insert(db, typed, case_id, _without(snapshot.own.rows.get(typed.name, ()), withdrawn), "REPLACE")
        _insert(db, typed, case_id, map(own.of, since), "REPLACE")
        _insert(db, typed, other_id, snapshot.other.rows.get(typed.name, ()), "REPLACE")
        _insert(db, typed, other_id, (other.of(row) for row in since if row.get("subject")), "REPLACE")


def split_work(db: Connection, case_id: str, own: Renaming, other_id: str, other: Renaming) -> None:
    """Move the work on some of a case's lines and people to another case, which has the same source files."""
    work = work_on(db, case_id)
    for typed in _WORK:
        rows = work.rows[typed.name]
        db.execute(typed.delete().filter_by(case_id=case_id))
        _insert(db, typed, case_id, map(own.of, rows), "REPLACE")
        going = (
            row
            for row in rows
            if row.get("subject") or typed is sources or row.get("author") in other.authors
        )
        _insert(db, typed, other_id, map(other.of, going), "REPLACE")


def move_sources(db: Connection, work: CaseRecords, into: str) -> None:
    """Move the source files that a merge brought to another case."""
    for row in work.rows.get(sources.name, ()):
        this = sources.update().filter_by(
            case_id=row["case_id"], hash=row["hash"], thread_id=row["thread_id"]
        )
        db.execute(this.prefix_with("OR REPLACE").values(case_id=into))


def restore_case(db: Connection, work: CaseRecords) -> None:
    """Bring back the row of a case that was merged into another."""
    db.execute(_raw(cases).insert(), work.case)


def restore_status(db: Connection, snapshot: Snapshot) -> None:
    """Take back what a merge changed in a case's status, hold and so on, unless people have acted since."""
    case_id = snapshot.own.case["id"]
    acted = events.c.kind.in_(["decision", "hold", "assignment"]) & (events.c.id > snapshot.last_event)
    if db.scalar(select(events.c.id).filter_by(case_id=case_id).where(acted)):
        return
    (now,) = _rows(db, cases, id=case_id)
    untouched = (name for name, value in snapshot.merged.case.items() if now.get(name) == value)
    values = {
        name: snapshot.own.case[name] for name in untouched if name not in ("revision", "last_activity")
    }
    raw = _raw(cases)
    db.execute(raw.update().where(raw.c.id == case_id).values(values))

"""Finds and deletes what labelling sets hold, for casework, which never loads the lab."""

from collections.abc import Collection, Iterable
from datetime import UTC, datetime, timedelta

from sqlalchemy import Connection, select

from engine.workspace.database import reading
from engine.workspace.schema import among, jobs, labelling_cases, labelling_sets, labelling_threads

# In a set's export, it follows a thread's id where the thread is cut into parts.
PART = "/"


def set_ids() -> list[str]:
    """Return the id of every labelling set."""
    with reading() as db:
        return list(db.scalars(select(labelling_sets.c.id)))


def expired_sets(days: int | None) -> list[str]:
    """Return the sets that nobody has changed for that many days."""
    if days is None:
        return []
    untouched = labelling_sets.c.last_activity < datetime.now(UTC) - timedelta(days=days)
    with reading() as db:
        return list(db.scalars(select(labelling_sets.c.id).where(untouched)))


def cases_copied_as(db: Connection, thread_ids: Iterable[str]) -> set[str]:
    """Return the cases of which these threads of a set, or these parts of them, are copies."""
    whole = among(labelling_cases.c.thread_id, {id.partition(PART)[0] for id in thread_ids})
    return set(db.scalars(select(labelling_cases.c.case_id).where(whole)))


def delete_copies_of(db: Connection, case_id: str) -> None:
    """Delete a case's copies, with their labels, from every set. The rest of each set stays."""
    copies = select(labelling_cases.c.thread_id).filter_by(case_id=case_id)
    db.execute(labelling_threads.delete().where(labelling_threads.c.id.in_(copies)))


def delete_sets(db: Connection, ids: Collection[str]) -> None:
    """Delete sets with their messages and labels, and the jobs that were started on them."""
    db.execute(jobs.delete().where(jobs.c.arguments[("source", "labelling_set")].as_string().in_(ids)))
    db.execute(labelling_sets.delete().where(labelling_sets.c.id.in_(ids)))

"""Deletes cases so that none of their text stays in the workspace's files."""

from collections.abc import Sequence
from contextlib import closing
from datetime import UTC, datetime, timedelta

from sqlalchemy import Connection, select

from engine.errors import WorkspaceError
from engine.phrases import N_
from engine.workspace import backups, database, evidence, jobs, scenarios, settings
from engine.workspace.records import FINISHED
from engine.workspace.tables import accounts, cases, originals, participants, sources, trainings

# Set with the deletion and cleared after the scrub, so that one that was cut short is done again.
_SCRUB_OWED = "scrub_owed"


def delete(db: Connection, case_ids: Sequence[str]) -> list[str]:
    """Returns the models that were trained on any of the cases. `scrub` must follow the commit."""
    models: set[str] = set()
    for case_id in case_ids:
        evidence.case_row(db, case_id)
        models.update(db.scalars(select(trainings.c.model).where(trainings.c.case_id == case_id)))
        held_it = select(sources.c.hash).where(sources.c.case_id == case_id)
        db.execute(originals.delete().where(originals.c.hash.in_(held_it)))
        jobs.delete_holding(db, case_id)
        db.execute(cases.delete().where(cases.c.id == case_id))
    forget_leftovers(db)
    settings.put(db, _SCRUB_OWED, True)
    return sorted(models)


def forget_leftovers(db: Connection) -> None:
    """Drop the accounts and scenarios that no case has any longer."""
    scenarios.drop_unused(db)
    db.execute(accounts.delete().where(accounts.c.id.not_in(select(participants.c.account_id))))


def scrub_owed(db: Connection) -> bool:
    return settings.get(db, _SCRUB_OWED, False)


def scrub() -> None:
    """Rewrite the database without its freed pages, and empty the write-ahead log."""
    with database.reading() as db:
        jobs.remove_orphaned_folders(db)
    with database.explained(), closing(database.connect()) as connection:
        backups.remove_copies()
        connection.execute("VACUUM")
        busy, _, _ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    if busy:
        raise WorkspaceError(
            N_(
                "The case is deleted, but another program has the workspace open, so traces of its text "
                "stay on the disk until Upstander next starts."
            )
        )
    with database.writing() as db:
        settings.put(db, _SCRUB_OWED, False)


def expired(db: Connection, days: int | None) -> list[str]:
    """The finished cases, not on hold, that nobody has touched for that many days."""
    if days is None:
        return []
    untouched = cases.c.last_activity < datetime.now(UTC) - timedelta(days=days)
    return list(db.scalars(select(cases.c.id).where(cases.c.status.in_(FINISHED), ~cases.c.held, untouched)))

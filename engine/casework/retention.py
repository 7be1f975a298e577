"""Deletes cases so that none of their text remains, applies the retention period, and makes backups."""

from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from sqlalchemy import Connection, select

from engine.casework.case import stored_ids
from engine.errors import BusyError, WorkspaceError
from engine.phrases import N_, Phrase
from engine.workspace import audit, backups, database, jobs, scenarios, settings
from engine.workspace.audit import log_access
from engine.workspace.cases import case_row
from engine.workspace.database import changing_evidence, reading, writing
from engine.workspace.scenarios import forget_scenarios
from engine.workspace.schema import FINISHED, accounts, cases, originals, participants, sources, trainings

# Set with the deletion and cleared after the scrub, so that one that was cut short is done again.
_SCRUB_OWED = "scrub_owed"


def delete(db: Connection, case_ids: Sequence[str]) -> list[str]:
    """Returns the models that were trained on any of the cases. `scrub` must follow the commit."""
    models: set[str] = set()
    for case_id in case_ids:
        case_row(db, case_id)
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


_BY_RETENTION = "retention period"


@dataclass(frozen=True, kw_only=True)
class Deleted:
    """`models` were trained on a deleted case, and keep what they learned from it."""

    count: int
    models: Sequence[str]

    @property
    def phrases(self) -> list[Phrase]:
        phrases = [
            Phrase(N_("Cases deleted: {count}. Earlier backups still hold them."), {"count": self.count})
        ]
        if self.models:
            template = N_("These models were trained on deleted text, so retrain or remove them: {models}.")
            phrases.append(Phrase(template, {"models": ", ".join(self.models)}))
        return phrases


def workspace_folder() -> Path:
    return database.folder()


def delete_cases(case_ids: Sequence[str], *, who: str) -> Deleted:
    with changing_evidence():
        return _delete(case_ids, who)


def expiring(days: int | None) -> int:
    """How many cases a retention period would delete now."""
    with reading() as db:
        return len(expired(db, days))


def apply_retention() -> Deleted | None:
    """Delete the cases whose time is up, and finish any deletion that was cut short.

    During an import it does nothing, since a page is waiting.
    """
    with reading() as db:
        days = settings.load_preferences(db).retention_days
        if not (expired(db, days) or scrub_owed(db)):
            return None
    with suppress(BusyError), changing_evidence(patience=0):
        with reading() as db:
            case_ids = expired(db, days)
        deleted = _delete(case_ids, _BY_RETENTION)
        return deleted if deleted.count else None
    return None


def back_up(target: Path, *, who: str) -> None:
    backups.back_up(target)
    log_access(stored_ids(), "backup", who=who)


def backup_bytes() -> bytes:
    with changing_evidence(), backups.scratch_folder(database.folder()) as scratch:
        backups.back_up(path := Path(scratch) / "backup")
        return path.read_bytes()


def restore(backup: Path) -> Phrase:
    with changing_evidence():
        return _restore(backup, str(backup))


def restore_bytes(content: bytes, name: str) -> Phrase:
    with changing_evidence(), database.explained(), backups.scratch_folder(database.folder()) as scratch:
        (path := Path(scratch) / "backup").write_bytes(content)
        return _restore(path, name)


def _restore(backup: Path, name: str) -> Phrase:
    backups.restore(backup, name)
    database.prepare()
    forget_scenarios()
    if not backups.replaced_copy().exists():
        return Phrase(N_("{file} is restored."), {"file": name})
    template = N_("{file} is restored. What it replaced stays in {copy} until you next delete a case.")
    return Phrase(template, {"file": name, "copy": backups.replaced_copy()})


def _delete(case_ids: Sequence[str], who: str) -> Deleted:
    with writing() as db:
        models = delete(db, case_ids)
        audit.append_access(db, case_ids, "deletion", who)
    forget_scenarios()
    scrub()
    return Deleted(count=len(case_ids), models=models)

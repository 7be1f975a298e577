"""Deletes cases and labelling sets so that no text remains, applies the retention period, and restores backups."""

import sqlite3
import time
from collections.abc import Collection, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from sqlalchemy import Connection, select

from engine.errors import BusyError, InputError, WorkspaceError
from engine.phrases import N_, Phrase
from engine.workspace import (
    audit,
    backups,
    database,
    drafts,
    jobs,
    labelling,
    pupil_notes,
    scenarios,
    settings,
)
from engine.workspace.cases import case_row
from engine.workspace.database import changing_evidence, reading, writing
from engine.workspace.models import own_folder, own_models
from engine.workspace.schema import (
    FINISHED,
    accesses,
    accounts,
    actions,
    among,
    cases,
    events,
    originals,
    participants,
    sources,
    trainings,
)

# Set with the deletion and cleared after the scrub, so that one that was cut short is done again.
_SCRUB_OWED = "scrub_owed"
# The hashes of the originals that only a hold keeps, each with the time when a case in it was deleted.
_SPARED = "spared_originals"
_BY_RETENTION = "retention period"


@dataclass(frozen=True, kw_only=True)
class Deleted:
    """Says how many cases and labelling sets were deleted, and where something of them remains.

    `models` were trained on them, `held_cases` share an original file with them, and `copies` are the kept
    copies that have them. `scrubbed` is false while traces of their text may be left in the database's files.
    """

    count: int
    labelling_sets: int = 0
    models: Sequence[str] = ()
    held_cases: Sequence[str] = ()
    copies: Sequence[str] = ()
    scrubbed: bool = True

    @property
    def phrases(self) -> list[Phrase]:
        """Return the sentences that tell a person all of this."""
        phrases = []
        if self.count:
            template = N_("Cases deleted: {count}. Earlier backups still hold them.")
            phrases.append(Phrase(template, {"count": self.count}))
        if self.labelling_sets:
            template = N_("Labelling sets deleted: {count}. Earlier backups still hold them.")
            phrases.append(Phrase(template, {"count": self.labelling_sets}))
        remains = {
            N_("Deleted cases are still in these kept copies, until you remove them: {names}."): self.copies,
            N_(
                "An original file with deleted text in it stays until these cases are no longer held: {names}."
            ): self.held_cases,
            N_("These models were trained on deleted text, so retrain or remove them: {names}."): self.models,
        }
        phrases += [Phrase(text, {"names": ", ".join(names)}) for text, names in remains.items() if names]
        if not self.scrubbed:
            template = N_(
                "Traces of deleted text stay on the disk for now, because it is nearly full or another program "
                "has the workspace open. Upstander tries again each time that you open it."
            )
            phrases.append(Phrase(template))
        return phrases


def delete_cases(case_ids: Sequence[str], *, who: str) -> Deleted:
    """Delete cases for good, with their logs, their jobs and the original files that no held case needs."""
    with changing_evidence():
        return _delete(case_ids, who)


def delete_labelling_set(set_id: str, *, who: str) -> Deleted:
    """Delete a labelling set for good, with its labels and its jobs. The cases that it copied stay."""
    with changing_evidence():
        return _delete([], who, [set_id])


def erase_original(hash: str, *, who: str) -> Deleted:
    """Erase a kept picture for good, and log that for each case that has it. A hold on any of them forbids it."""
    with changing_evidence():
        with writing() as db:
            if _holds(db, [hash]):
                raise InputError(N_("A case with this picture is on hold. Lift the hold to erase it."))
            case_ids = db.scalars(select(sources.c.case_id).distinct().where(sources.c.hash == hash)).all()
            _delete_originals(db, [hash])
            audit.append_access(db, case_ids, "picture_removal", who)
        copies = [copy.name for copy in backups.kept_copies() if copy.may_hold((), [hash])]
        return Deleted(count=0, copies=copies, scrubbed=_scrub())


def expiring(days: int | None) -> int:
    """Return how many cases a retention period would delete now."""
    with reading() as db:
        return len(_expired(db, days))


def apply_retention() -> Deleted | None:
    """Delete the cases and sets whose time is up, and finish any deletion. Return None if there is nothing to tell.

    During an import it does nothing, since a page is waiting.
    """
    days = settings.preferences().retention_days
    if expiring(days) or labelling.expired_sets(days):
        with suppress(BusyError), changing_evidence(patience=0):
            with reading() as db:
                case_ids = _expired(db, days)
            return _delete(case_ids, _BY_RETENTION, labelling.expired_sets(days))
    return finish_deleting()


def finish_deleting() -> Deleted | None:
    """Erase what a killed backup, restore or deletion left, and the originals that a hold no longer keeps.

    It returns something to tell only if traces still remain. During an import, the database has to wait.
    """
    drafts.remove_leftovers()
    with reading() as db:
        if not (settings.get(db, _SCRUB_OWED) or settings.get(db, _SPARED, {}) != _still_spared(db)):
            return None
    with suppress(BusyError), changing_evidence(patience=0):
        with writing() as db:
            _delete_originals(db, ())
        return None if _scrub() else Deleted(count=0, scrubbed=False)
    return None


def forget_leftovers(db: Connection) -> None:
    """Drop the accounts, pupils' records and scenarios that no case has any longer."""
    scenarios.drop_unused(db)
    db.execute(accounts.delete().where(accounts.c.id.not_in(select(participants.c.account_id))))
    pupil_notes.drop_unused(db)


def backup_bytes() -> bytes:
    """Return a backup, for a page to offer as a download."""
    database.prepare()
    with database.explained():
        backups.write_backup(file := BytesIO(), database.folder())
    return file.getvalue()


def restore(backup: Path, *, who: str) -> list[Phrase]:
    """Replace the workspace with the backup at a path, and return what to tell the person."""
    with backups.open_backup(backup) as file:
        return restore_file(file, str(backup), who=who)


def restore_file(file: BinaryIO, name: str, *, who: str) -> list[Phrase]:
    """Replace the workspace with an open backup, which the messages call `name`."""
    file.seek(0)
    with changing_evidence():
        phrases = backups.restore(file, name, who=who)
    scenarios.forget_scenarios()
    return phrases


def deleted_cases_in(copy: backups.KeptCopy) -> int:
    """Return how many of a kept copy's cases have been deleted from the workspace."""
    deleted = select(accesses.c.case_id).distinct().where(accesses.c.action == "deletion")
    gone = accesses.c.case_id.not_in(select(cases.c.id))
    with reading() as db:
        return len(
            db.scalars(deleted.where(gone, among(accesses.c.case_id, copy.contents.cases or ()))).all()
        )


def _expired(db: Connection, days: int | None) -> list[str]:
    """Return the finished cases, not on hold and with nothing left to do, untouched for that many days."""
    if days is None:
        return []
    untouched = cases.c.last_activity < datetime.now(UTC) - timedelta(days=days)
    planned = cases.c.id.in_(select(actions.c.case_id).where(actions.c.done_at.is_(None)))
    kept = cases.c.held | planned | cases.c.review_on.is_not(None)
    return list(db.scalars(select(cases.c.id).where(cases.c.status.in_(FINISHED), ~kept, untouched)))


def _delete(case_ids: Sequence[str], who: str, set_ids: Sequence[str] = ()) -> Deleted:
    """Delete cases and sets in one transaction. Nothing after that raises an error, since they are gone by then."""
    with writing() as db:
        hashes = set(db.scalars(select(sources.c.hash).where(among(sources.c.case_id, case_ids))))
        models = set(db.scalars(select(trainings.c.model).where(among(trainings.c.case_id, case_ids))))
        models.update(_models_taught_by(set_ids))
        merged = select(events.c.value).where(events.c.kind == "merged", among(events.c.case_id, case_ids))
        known_as = [*case_ids, *db.scalars(merged), *set_ids]
        copies = [copy.name for copy in backups.kept_copies() if copy.may_hold(known_as, hashes)]
        for case_id in case_ids:
            case_row(db, case_id)
            jobs.delete_holding(db, case_id)
            labelling.delete_copies_of(db, case_id)
            db.execute(cases.delete().where(cases.c.id == case_id))
        labelling.delete_sets(db, set_ids)
        _delete_originals(db, hashes)
        forget_leftovers(db)
        audit.append_access(db, [*case_ids, *set_ids], "deletion", who)
        held_cases = sorted({case_id for case_id, _ in _holds(db, hashes)})
    scenarios.forget_scenarios()
    return Deleted(
        count=len(case_ids),
        labelling_sets=len(set_ids),
        models=sorted(models),
        held_cases=held_cases,
        copies=copies,
        scrubbed=_scrub(),
    )


def _models_taught_by(set_ids: Collection[str]) -> list[str]:
    """Return the folders of the workspace's models whose cards name one of these labelling sets."""
    cards = own_models() if set_ids else {}
    return [
        str(own_folder(name))
        for name, card in cards.items()
        if any(set_id in credit.source for set_id in set_ids for credit in card.data)
    ]


def _holds(db: Connection, hashes: Collection[str]) -> list[tuple[str, str]]:
    """Return each held case that has one of these original files, with the file's hash."""
    query = select(sources.c.case_id, sources.c.hash).join(cases).where(cases.c.held)
    stored = select(originals.c.hash).where(among(originals.c.hash, hashes))
    return [(row.case_id, row.hash) for row in db.execute(query.where(sources.c.hash.in_(stored)))]


def _still_spared(db: Connection) -> dict[str, float]:
    """Return those of the spared originals that a held case still needs."""
    spared: dict[str, float] = settings.get(db, _SPARED, {})
    return {hash: spared[hash] for _, hash in _holds(db, spared)}


def _delete_originals(db: Connection, hashes: Collection[str]) -> None:
    """Delete these original files and those spared earlier, but spare any that a held case needs."""
    spared: dict[str, float] = settings.get(db, _SPARED, {})
    added = db.execute(select(sources.c.hash, sources.c.added).where(among(sources.c.hash, spared)))
    # Adding the file again brought its deleted case back, so there is nothing left to erase.
    returned = {row.hash for row in added if row.added.timestamp() > spared[row.hash]}
    due = {hash: at for hash, at in spared.items() if hash not in returned} | dict.fromkeys(
        hashes, time.time()
    )
    needed = {hash: due[hash] for _, hash in _holds(db, due)}
    db.execute(originals.delete().where(among(originals.c.hash, due.keys() - needed.keys())))
    settings.put(db, _SPARED, needed)
    settings.put(db, _SCRUB_OWED, True)


def _scrub() -> bool:
    """Rewrite the database without its freed pages and empty the write-ahead log. Return whether that worked."""
    try:
        with reading() as db:
            jobs.remove_orphaned_folders(db)
        drafts.remove_leftovers()
        with closing(database.connect()) as connection:
            # The first checkpoint overwrites the text at once and needs no room, unlike the slow rewrite.
            if not _empty_log(connection):
                return False
            try:
                connection.execute("VACUUM")
            finally:
                emptied = _empty_log(connection)
    except (WorkspaceError, sqlite3.DatabaseError, OSError):
        return False
    if emptied:
        with suppress(WorkspaceError), writing() as db:
            settings.put(db, _SCRUB_OWED, False)
    return emptied


def _empty_log(connection: sqlite3.Connection) -> bool:
    busy, _, _ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    return not busy

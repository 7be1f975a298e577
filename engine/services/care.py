"""Care of the data: deleting, the retention period, backups."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from engine.errors import BusyError
from engine.phrases import N_, Phrase
from engine.services.access_log import log_access
from engine.services.cases import stored_ids
from engine.services.scenario_memory import forget_scenarios
from engine.workspace import accesses, backups, database, erasure, settings
from engine.workspace.database import changing_evidence, reading, writing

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
        return len(erasure.expired(db, days))


def apply_retention() -> Deleted | None:
    """Delete the cases whose time is up, and finish any deletion that was cut short.

    During an import it does nothing, since a page is waiting.
    """
    with reading() as db:
        days = settings.preferences(db).retention_days
        if not (erasure.expired(db, days) or erasure.scrub_owed(db)):
            return None
    with suppress(BusyError), changing_evidence(patience=0):
        with reading() as db:
            case_ids = erasure.expired(db, days)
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
        models = erasure.delete(db, case_ids)
        accesses.append(db, case_ids, "deletion", who)
    forget_scenarios()
    erasure.scrub()
    return Deleted(count=len(case_ids), models=models)

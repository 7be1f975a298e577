"""Starts, records, cancels and resumes long work that runs in a process of its own.

That process holds a file lock while it lives, and watches its row in the database for a cancellation.
"""

import secrets
import shutil
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock, Timeout
from sqlalchemy import ColumnElement, Connection, literal, select

from engine.permissions import private_folder
from engine.threads import Thread
from engine.workspace import database, matching, standby
from engine.workspace.database import reading, writing
from engine.workspace.schema import among, cases, job_cases, job_files, jobs

State = Literal["starting", "running", "stopping", "cancelled", "interrupted", "failed", "done"]
ACTIVE: tuple[State, ...] = ("starting", "running", "stopping")
RESUMABLE: tuple[State, ...] = ("cancelled", "interrupted", "failed")


@dataclass(frozen=True, kw_only=True)
class Job:
    """Describes a background job and how far it has got.

    `note` says what it is doing, or why it failed. `curves` are [epoch, value] by network and by measure.

    `owner` is the account that started it, where there is sign-in.
    """

    id: str
    kind: str
    title: str
    arguments: Mapping[str, Any]
    state: State
    started: datetime
    share: float
    note: str
    curves: Mapping[str, Mapping[str, Sequence[Sequence[float]]]]
    owner: str | None

    @property
    def active(self) -> bool:
        """Return whether it is starting, running or stopping."""
        return self.state in ACTIVE


def folder_of(job_id: str) -> Path:
    """Return the folder for a job's checkpoints and log."""
    return database.folder() / "jobs" / job_id


def create_record(
    db: Connection,
    kind: str,
    title: str,
    arguments: Mapping[str, Any],
    files: Mapping[str, bytes],
    case_ids: Iterable[str],
) -> str:
    """Store a new job with its files and the cases that it holds, and return its id."""
    job_id = secrets.token_hex(5)
    row = {"id": job_id, "kind": kind, "title": title, "arguments": arguments, "state": "starting"}
    db.execute(jobs.insert(), row | {"started": datetime.now(UTC), "share": 0, "note": "", "curves": {}})
    for name, content in files.items():
        db.execute(job_files.insert(), {"job_id": job_id, "name": name, "content": content})
    held = select(cases.c.id, literal(job_id)).where(among(cases.c.id, case_ids))
    db.execute(job_cases.insert().from_select(["case_id", "job_id"], held))
    return job_id


def find_record(db: Connection, job_id: str) -> Job | None:
    """Return a job as it is stored, or None if it has been deleted."""
    return next(iter(_where(db, jobs.c.id == job_id)), None)


def of_kinds(db: Connection, kinds: Collection[str]) -> list[Job]:
    """Return the stored jobs of these kinds, newest first."""
    return _where(db, jobs.c.kind.in_(kinds))


def _load_result(db: Connection, job_id: str) -> Any:
    return db.scalar(select(jobs.c.result).where(jobs.c.id == job_id))


def _load_files(db: Connection, job_id: str) -> dict[str, bytes]:
    return {
        row.name: row.content for row in db.execute(job_files.select().where(job_files.c.job_id == job_id))
    }


def delete_files(db: Connection, job_id: str) -> None:
    """Delete the files that a job was given."""
    db.execute(job_files.delete().where(job_files.c.job_id == job_id))


def _load_cases(db: Connection, job_id: str) -> list[str]:
    return list(db.scalars(select(job_cases.c.case_id).where(job_cases.c.job_id == job_id)))


def update_record(db: Connection, job_id: str, only_in: Collection[State], **values: Any) -> bool:
    """Change a job if it is in one of the states `only_in`, and return whether it was."""
    change = jobs.update().where(jobs.c.id == job_id, jobs.c.state.in_(only_in)).values(**values)
    return db.execute(change).rowcount > 0


def _store_owner(db: Connection, job_id: str, owner: str) -> None:
    db.execute(jobs.update().where(jobs.c.id == job_id).values(owner=owner))


def delete_record(db: Connection, job_id: str) -> None:
    """Delete a job with its files and result. Its folder stays until `remove_orphaned_folders`."""
    db.execute(jobs.delete().where(jobs.c.id == job_id))


def delete_holding(db: Connection, case_id: str) -> None:
    """Delete every job that holds a case's text."""
    db.execute(
        jobs.delete().where(jobs.c.id.in_(select(job_cases.c.job_id).where(job_cases.c.case_id == case_id)))
    )


def remove_orphaned_folders(db: Connection) -> None:
    """Remove the folders of the jobs that have been deleted."""
    kept = set(db.scalars(select(jobs.c.id)))
    for folder in database.folder().glob("jobs/*"):
        if folder.name not in kept:
            # A process that still has files open there clears up itself when it finds its job gone.
            shutil.rmtree(folder, ignore_errors=True)


def _where(db: Connection, condition: ColumnElement[bool]) -> list[Job]:
    columns = (jobs.c[field.name] for field in fields(Job))
    rows = db.execute(select(*columns).where(condition).order_by(jobs.c.started.desc()))
    return [Job(**row._asdict()) for row in rows]


# Named here, since the inbox lists these jobs and must start without the readers.
IMPORT = "import"
# Each kind's `function(work, **arguments)` under `engine`. It returns what JSON can hold.
KINDS = {
    "train": "lab.jobs:run_training",
    "compare": "lab.jobs:run_comparison",
    "adapt": "lab.jobs:run_adaptation",
    IMPORT: "casework.importing:run_import",
    "rescore": "casework.rescoring:rescore_in_background",
    "attended": "lab.explain.vocabulary:count_attended_words",
    "density": "lab.density.study:run_study_job",
    "labelling": "lab.labelling.sets:run_sorting",
    "normaliser": "lab.normalization.jobs:run_training",
}
LOG_FILE = "log.txt"

_TIME_TO_START = timedelta(minutes=2)


def start(
    kind: str,
    title: str,
    arguments: Mapping[str, Any],
    *,
    files: Mapping[str, bytes] | None = None,
    threads: Iterable[Thread] = (),
) -> str:
    """Start a job and return its id.

    Where its `threads` are stored cases, deleting one of those deletes the job.
    """
    with reading() as db:
        case_ids = matching.cases_holding(db, threads)
    with writing() as db:
        job_id = create_record(db, kind, title, arguments, files or {}, case_ids)
    _spawn(job_id)
    return job_id


def set_owner(job_id: str, owner: str) -> None:
    """Record which account started a job."""
    with writing() as db:
        _store_owner(db, job_id, owner)


def list_jobs(*kinds: str) -> list[Job]:
    """Return the jobs of these kinds in their present state, newest first."""
    with reading() as db:
        found = of_kinds(db, kinds)
    return [fresh for job in found if (fresh := get_job(job.id) if job.active else job)]


def get_job(job_id: str) -> Job | None:
    """Return a job, or None if it has been deleted. One whose process has died is marked as stopped first."""
    with reading() as db:
        job = find_record(db, job_id)
    if not (job and job.active) or (
        job.state == "starting" and datetime.now(UTC) - job.started < _TIME_TO_START
    ):
        return job
    with suppress(Timeout), lock_of(job_id).acquire(timeout=0), writing() as db:
        update_record(db, job_id, ["stopping"], state="cancelled")
        update_record(db, job_id, [job.state], state="interrupted")
        # An import is never resumed, and may have been stopped before it took its files.
        if job.kind == "import":
            delete_files(db, job_id)
        return find_record(db, job_id)
    return job


def result_of(job_id: str) -> Any:
    """Return what a job's function returned, or None until it is done."""
    with reading() as db:
        return _load_result(db, job_id)


def files_of(job_id: str) -> dict[str, bytes]:
    """Return the files that a job was given, by name."""
    with reading() as db:
        return _load_files(db, job_id)


def cases_of(job_id: str) -> list[str]:
    """Return the ids of the stored cases whose text a job holds."""
    with reading() as db:
        return _load_cases(db, job_id)


def cancel(job_id: str) -> None:
    """Ask a job to stop, which it does within moments."""
    with writing() as db:
        update_record(db, job_id, ["starting", "running"], state="stopping")


def resume(job_id: str) -> None:
    """Run a stopped job's function again. It finds what it left in its folder."""
    with writing() as db:
        stopped = update_record(db, job_id, RESUMABLE, state="starting", started=datetime.now(UTC), note="")
    if stopped:
        _spawn(job_id)


def delete(job_id: str) -> None:
    """Delete a job with its files, result and checkpoints. A model that it finished stays."""
    with writing() as db:
        delete_record(db, job_id)
        remove_orphaned_folders(db)


def lock_of(job_id: str) -> FileLock:
    """Return the lock that a job's process holds while it lives."""
    folder = folder_of(job_id)
    with database.explained():
        private_folder(folder.parent)
        folder.mkdir(exist_ok=True)
    return FileLock(folder / "running.lock", mode=0o600)


def _spawn(job_id: str) -> None:
    lock_of(job_id)
    if (job := get_job(job_id)) and job.kind == IMPORT and standby.hand_over(job_id):
        return
    with (folder_of(job_id) / LOG_FILE).open("wb") as log:
        standby.launch(job_id, stdout=log, stderr=log)

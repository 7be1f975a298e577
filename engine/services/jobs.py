"""Long work in a process of its own, which outlives the page and the server that started it.

That process holds a file lock while it lives, and watches its row in the database for a cancellation.
"""

import os
import subprocess
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from threading import Thread as Waiter
from typing import Any

from filelock import FileLock, Timeout

from engine.threads import Thread
from engine.workspace import database, identity, jobs
from engine.workspace.database import reading, writing
from engine.workspace.jobs import RESUMABLE, Job

# Named here, since the inbox lists these jobs and must start without the readers.
IMPORT = "import"
# Each kind's `function(work, **arguments)` under `engine.services`. It returns what JSON can hold.
KINDS = {
    "train": "lab_jobs:train",
    "compare": "lab_jobs:compare",
    "adapt": "lab_jobs:adapt",
    IMPORT: "imports:add",
    "rescore": "rescoring:rescore_in_background",
    "attended": "attended_words:count",
    "density": "density_jobs:study",
    "normaliser": "normaliser_jobs:train",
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
    """Returns the job's id. Where its `threads` are stored cases, deleting one of those deletes the job."""
    with reading() as db:
        case_ids = identity.cases_holding(db, threads)
    with writing() as db:
        job_id = jobs.create(db, kind, title, arguments, files or {}, case_ids)
    _spawn(job_id)
    return job_id


def set_owner(job_id: str, owner: str) -> None:
    with writing() as db:
        jobs.set_owner(db, job_id, owner)


def list_jobs(*kinds: str) -> list[Job]:
    """The newest first."""
    with reading() as db:
        found = jobs.of_kinds(db, kinds)
    return [fresh for job in found if (fresh := get_job(job.id) if job.active else job)]


def get_job(job_id: str) -> Job | None:
    with reading() as db:
        job = jobs.find(db, job_id)
    if not (job and job.active) or (
        job.state == "starting" and datetime.now(UTC) - job.started < _TIME_TO_START
    ):
        return job
    with suppress(Timeout), lock_of(job_id).acquire(timeout=0), writing() as db:
        jobs.update(db, job_id, ["stopping"], state="cancelled")
        jobs.update(db, job_id, [job.state], state="interrupted")
        # An import is never resumed, and may have been stopped before it took its files.
        if job.kind == "import":
            jobs.delete_files(db, job_id)
        return jobs.find(db, job_id)
    return job


def result_of(job_id: str) -> Any:
    with reading() as db:
        return jobs.result_of(db, job_id)


def files_of(job_id: str) -> dict[str, bytes]:
    with reading() as db:
        return jobs.files_of(db, job_id)


def cases_of(job_id: str) -> list[str]:
    """The stored cases whose text it holds."""
    with reading() as db:
        return jobs.cases_of(db, job_id)


def cancel(job_id: str) -> None:
    with writing() as db:
        jobs.update(db, job_id, ["starting", "running"], state="stopping")


def resume(job_id: str) -> None:
    """Its function runs again, and finds what it left in its folder."""
    with writing() as db:
        stopped = jobs.update(db, job_id, RESUMABLE, state="starting", started=datetime.now(UTC), note="")
    if stopped:
        _spawn(job_id)


def delete(job_id: str) -> None:
    """With its files, result and checkpoints. A model that it finished stays."""
    with writing() as db:
        jobs.delete(db, job_id)
        jobs.remove_orphaned_folders(db)


def lock_of(job_id: str) -> FileLock:
    folder = jobs.folder_of(job_id)
    with database.explained():
        folder.parent.mkdir(mode=0o700, exist_ok=True)
        folder.mkdir(exist_ok=True)
    return FileLock(folder / "running.lock", mode=0o600)


def _spawn(job_id: str) -> None:
    lock_of(job_id)
    # Otherwise torch's threads spin while they wait for one that a page has pushed aside.
    environment = {"OMP_WAIT_POLICY": "PASSIVE", **os.environ}
    environment |= {"UPSTANDER_WORKSPACE": str(database.folder()), "TQDM_DISABLE": "1"}
    with (jobs.folder_of(job_id) / LOG_FILE).open("wb") as log:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "engine.services.job_process", job_id],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            env=environment,
            # Out of Ctrl+C's reach. In a session of its own, Linux would ignore its low priority.
            process_group=0,
        )
    Waiter(target=process.wait, daemon=True).start()

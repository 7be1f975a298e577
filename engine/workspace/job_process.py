"""Runs one background job, in a process of its own."""

import _thread
import os
import sys
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from importlib import import_module
from threading import Event, Thread
from typing import Any

from engine.errors import UpstanderError, WorkspaceError
from engine.processes import settle_in_background
from engine.workspace import jobs
from engine.workspace.database import reading, writing
from engine.workspace.jobs import KINDS, LOG_FILE, Job, files_of, lock_of
from engine.workspace.standby import STAND_BY

_REPORT_SECONDS = 1
# After a cancellation, the time for saving a checkpoint. Work inside a library's own loop can't be interrupted.
_GRACE_SECONDS = 20


class Work:
    """Gives a job's function its files, a folder that outlasts a stop, and ways to report progress.

    Cancelling raises `KeyboardInterrupt` in the function. Reporting is cheap, and can be done at every step.
    """

    def __init__(self, job: Job) -> None:
        self._id = job.id
        self.folder = jobs.folder_of(job.id)
        self.files = files_of(job.id)
        self.status: dict[str, Any] = {"share": job.share, "note": "", "curves": job.curves}

    def take_files(self) -> dict[str, bytes]:
        """Return the job's files and delete the workspace's copy, for work that is never resumed."""
        with writing() as db:
            jobs.delete_files(db, self._id)
        return self.files

    def progress(self, done: float, total: float, note: str = "") -> None:
        """Report how much is done, and optionally what is being done."""
        self.status = self.status | {
            "share": min(done / (total or 1), 1),
            "note": note or self.status["note"],
        }

    def watch(self, name: str, share: float, curves: Mapping[str, Any]) -> None:
        """Report a network's progress and curves, as `TrainingLoop(watch=…)` gives them."""
        self.status = {
            "share": share,
            "note": f"Training {name}",
            "curves": self.status["curves"] | ({name: curves} if curves else {}),
        }


def run(job_id: str) -> None:
    """Run a job that is starting, and store how it ended."""
    with lock_of(job_id):
        with writing() as db:
            job = (
                jobs.find_record(db, job_id)
                if jobs.update_record(db, job_id, ["starting"], state="running")
                else None
            )
        if job:
            work = Work(job)
            outcome = _outcome(job, work)
            with writing() as db:
                jobs.update_record(db, job_id, ["running", "stopping"], **work.status | outcome)
    with reading() as db:
        jobs.remove_orphaned_folders(db)


def _outcome(job: Job, work: Work) -> dict[str, Any]:
    module, _, function = KINDS[job.kind].partition(":")
    try:
        with _reporting(job.id, work):
            result = getattr(import_module(f"engine.{module}"), function)(work, **job.arguments)
    except KeyboardInterrupt:
        return {"state": "cancelled"}
    except UpstanderError as error:
        return {"state": "failed", "note": str(error)}
    except Exception as error:
        # The error's message may quote users' text, so only its place is logged.
        traceback.print_tb(error.__traceback__)
        note = f"It stopped with an unexpected {type(error).__name__}; the details are in {work.folder / LOG_FILE}."
        return {"state": "failed", "note": note}
    return {"state": "done", "share": 1, "note": "", "result": result}


@contextmanager
def _reporting(job_id: str, work: Work) -> Iterator[None]:
    over = Event()

    def report() -> None:
        wanted = True
        while wanted:
            if over.wait(_REPORT_SECONDS):
                return
            # A workspace that is busy for a while is no reason to lose the work.
            with suppress(WorkspaceError), writing() as db:
                wanted = jobs.update_record(db, job_id, ["running"], **work.status)
        if not over.is_set():
            _thread.interrupt_main()
        if not over.wait(_GRACE_SECONDS):
            os._exit(1)

    Thread(target=report, daemon=True).start()
    try:
        yield
    finally:
        over.set()


def _awaited(model: str) -> str:
    """Get ready for an import, and return its id once it comes, or nothing if none does."""
    # The job will meet the same error, and can report it.
    with suppress(Exception):
        import_module("engine.casework.importing").warm_up(model)
    if job_id := sys.stdin.read():
        with (jobs.folder_of(job_id) / LOG_FILE).open("wb") as log:
            for stream in (sys.stdout, sys.stderr):
                os.dup2(log.fileno(), stream.fileno())
    return job_id


if __name__ == "__main__":
    settle_in_background()
    if wanted := _awaited(sys.argv[2]) if sys.argv[1] == STAND_BY else sys.argv[1]:
        run(wanted)

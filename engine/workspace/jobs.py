"""Records of background jobs. A job's files and result may quote cases, so it is deleted with any of them."""

import secrets
import shutil
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, literal, select

from engine.workspace import database
from engine.workspace.tables import among, cases, job_cases, job_files, jobs

State = Literal["starting", "running", "stopping", "cancelled", "interrupted", "failed", "done"]
ACTIVE: tuple[State, ...] = ("starting", "running", "stopping")
RESUMABLE: tuple[State, ...] = ("cancelled", "interrupted", "failed")


@dataclass(frozen=True, kw_only=True)
class Job:
    """`note` says what it is doing, or why it failed. `curves` are [epoch, value] by network and by measure.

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
        return self.state in ACTIVE


def folder_of(job_id: str) -> Path:
    """For its checkpoints and its log."""
    return database.folder() / "jobs" / job_id


def create(
    db: Connection,
    kind: str,
    title: str,
    arguments: Mapping[str, Any],
    files: Mapping[str, bytes],
    case_ids: Iterable[str],
) -> str:
    job_id = secrets.token_hex(5)
    row = {"id": job_id, "kind": kind, "title": title, "arguments": arguments, "state": "starting"}
    db.execute(jobs.insert(), row | {"started": datetime.now(UTC), "share": 0, "note": "", "curves": {}})
    for name, content in files.items():
        db.execute(job_files.insert(), {"job_id": job_id, "name": name, "content": content})
    held = select(cases.c.id, literal(job_id)).where(among(cases.c.id, case_ids))
    db.execute(job_cases.insert().from_select(["case_id", "job_id"], held))
    return job_id


def find(db: Connection, job_id: str) -> Job | None:
    return next(iter(_where(db, jobs.c.id == job_id)), None)


def of_kinds(db: Connection, kinds: Collection[str]) -> list[Job]:
    """The newest first."""
    return _where(db, jobs.c.kind.in_(kinds))


def result_of(db: Connection, job_id: str) -> Any:
    return db.scalar(select(jobs.c.result).where(jobs.c.id == job_id))


def files_of(db: Connection, job_id: str) -> dict[str, bytes]:
    return {
        row.name: row.content for row in db.execute(job_files.select().where(job_files.c.job_id == job_id))
    }


def delete_files(db: Connection, job_id: str) -> None:
    db.execute(job_files.delete().where(job_files.c.job_id == job_id))


def cases_of(db: Connection, job_id: str) -> list[str]:
    return list(db.scalars(select(job_cases.c.case_id).where(job_cases.c.job_id == job_id)))


def update(db: Connection, job_id: str, only_in: Collection[State], **values: Any) -> bool:
    """Returns whether the job was still there, and in one of those states."""
    change = jobs.update().where(jobs.c.id == job_id, jobs.c.state.in_(only_in)).values(**values)
    return db.execute(change).rowcount > 0


def set_owner(db: Connection, job_id: str, owner: str) -> None:
    db.execute(jobs.update().where(jobs.c.id == job_id).values(owner=owner))


def delete(db: Connection, job_id: str) -> None:
    db.execute(jobs.delete().where(jobs.c.id == job_id))


def delete_holding(db: Connection, case_id: str) -> None:
    db.execute(
        jobs.delete().where(jobs.c.id.in_(select(job_cases.c.job_id).where(job_cases.c.case_id == case_id)))
    )


def remove_orphaned_folders(db: Connection) -> None:
    kept = set(db.scalars(select(jobs.c.id)))
    for folder in database.folder().glob("jobs/*"):
        if folder.name not in kept:
            # A process that still has files open there clears up itself when it finds its job gone.
            shutil.rmtree(folder, ignore_errors=True)


def _where(db: Connection, condition: ColumnElement[bool]) -> list[Job]:
    columns = (jobs.c[field.name] for field in fields(Job))
    rows = db.execute(select(*columns).where(condition).order_by(jobs.c.started.desc()))
    return [Job(**row._asdict()) for row in rows]

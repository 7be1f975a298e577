"""Adding files from a page, as a background job: scoring inside the server would slow everybody's pages."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Any

from pydantic import TypeAdapter

from engine.readers import Reading
from engine.services import jobs
from engine.services.adding import Added, add_reading

if TYPE_CHECKING:
    from engine.services.job_process import Work

KIND = jobs.IMPORT

_KEPT_FOR = timedelta(days=1)


def start_import(readings: Sequence[Reading], scenario: str | None) -> str:
    """Its record has no names or text once its process is running, so deleting a case leaves none here."""
    for job in jobs.list_jobs(KIND):
        if job.state == "done" and datetime.now(UTC) - job.started > _KEPT_FOR:
            jobs.delete(job.id)
    files = {"scenario": (scenario or "").encode()}
    for number, reading in enumerate(readings):
        files[f"reading-{number}"] = TypeAdapter(Reading).dump_json(replace(reading, original=b""))
        files[f"original-{number}"] = reading.original
    return jobs.start(KIND, "Adding files", {"count": len(readings)}, files=files)


def add(work: "Work", *, count: int) -> list[dict[str, Any]]:
    files = work.take_files()
    readings = [
        replace(TypeAdapter(Reading).validate_json(files[f"reading-{at}"]), original=files[f"original-{at}"])
        for at in range(count)
    ]
    sizes = [reading.receipt.messages for reading in readings]

    def add_one(at: int) -> Added:
        def advance(done: int, total: int) -> None:
            work.progress(sum(sizes[:at]) + sizes[at] * done / (total or 1), sum(sizes))

        return add_reading(readings[at], scenario=files["scenario"].decode(), progress=advance)

    return [asdict(add_one(at)) for at in range(count)]


def added_by(job_id: str) -> list[Added]:
    """For each file of a finished import."""
    return [Added(**record) for record in jobs.result_of(job_id)]

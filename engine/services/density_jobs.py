"""The feature-density study as a background job. Its parses stay in the job's folder, and go with it."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from pydantic import TypeAdapter

from engine.density.cache import Cache
from engine.density.findings import Findings
from engine.services import density, jobs
from engine.services.data_sources import DataSource
from engine.services.job_process import Work
from engine.services.lab_jobs import source_in, start_on
from engine.training.datasets import Dataset
from engine.workspace.jobs import folder_of

KIND = "density"


def start_study(source: DataSource, messages: Dataset, options: density.Options) -> str:
    """What can be refused is refused here, before there is a job."""
    planned = density.plan(messages, options)
    title = f"{messages.name}, {len(planned.preprocessings)} × {len(planned.classifiers)}"
    return start_on(KIND, title, source, messages, {"options": asdict(options)})


def study(work: Work, *, source: Mapping[str, Any], options: Mapping[str, Any]) -> dict[str, Any]:
    work.progress(0, 1, "Reading the data")
    data = source_in(source, work.files)
    planned = density.plan(density.messages_in(data.load(), data.folder), density.Options(**options))
    cache = Cache(work.folder / "steps", [folder_of(job.id) / "steps" for job in jobs.list_jobs(KIND)])
    return asdict(planned.run(cache, work.progress))


def findings_from(job_id: str) -> Findings:
    return TypeAdapter(Findings).validate_python(jobs.result_of(job_id))

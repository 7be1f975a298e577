"""Scores stored cases again: with a newer model. People's work stays as it is."""

from typing import TYPE_CHECKING

from engine.casework import importing, inbox
from engine.progress import Progress
from engine.scoring import pipeline
from engine.workspace import cases, jobs
from engine.workspace.database import changing_evidence, reading, writing
from engine.workspace.models import inbox_folder
from engine.workspace.schema import grades

if TYPE_CHECKING:
    from engine.workspace.job_process import Work

KIND = "rescore"

_CASES_PER_STEP = 50


def outdated_cases() -> list[str]:
    """Return the cases that were scored with other weights, or under another policy, than the inbox's."""
    version = pipeline.model_version(inbox_folder())
    with reading() as db:
        return [row.id for row in inbox.ranking(db, grades.c.model != version)]


def start_rescoring() -> None:
    """Cancel any earlier rescoring, and start a job that scores the outdated cases if there are any."""
    for earlier in jobs.list_jobs(KIND):
        jobs.cancel(earlier.id)
    if outdated_cases():
        jobs.start(KIND, "Scoring the cases again", {})


def rescore_in_background(work: "Work") -> int:
    """Score the outdated cases again as a background job, reporting its progress."""
    work.progress(0, 1, "Scoring the cases again")
    return rescore(work.progress)


def rescore(progress: Progress | None = None) -> int:
    """Score the outdated cases again, and return how many. `progress` gets cases done and cases to do."""
    with changing_evidence(patience=None):
        model, case_ids = inbox_folder(), outdated_cases()
        for start in range(0, len(case_ids), _CASES_PER_STEP):
            with reading() as db:
                threads = [cases.load_thread(db, id) for id in case_ids[start : start + _CASES_PER_STEP]]
            assessments = list(pipeline.assess(threads, model=model, detail="attention"))
            with writing() as db:
                for thread, assessment in zip(threads, assessments, strict=True):
                    importing.rescore(db, thread.id, thread, assessment)
            if progress:
                progress(start + len(threads), len(case_ids))
    return len(case_ids)

"""Scores stored cases again: with a newer model, or after two are merged. People's work stays as it is."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from engine.errors import InputError
from engine.phrases import N_
from engine.services import jobs, scoring
from engine.services.own_models import inbox_folder
from engine.workspace import evidence, identity, intake, log, matching, merging, queue
from engine.workspace.database import changing_evidence, reading, writing
from engine.workspace.tables import grades

if TYPE_CHECKING:
    from engine.services.job_process import Work

KIND = "rescore"

_CASES_PER_STEP = 50


def outdated_cases() -> list[str]:
    """The cases that another model than the inbox's scored."""
    version = scoring.model_version(inbox_folder())
    with reading() as db:
        return [row.id for row in queue.ranking(db, grades.c.model != version)]


def start_rescoring() -> None:
    for earlier in jobs.list_jobs(KIND):
        jobs.cancel(earlier.id)
    if outdated_cases():
        jobs.start(KIND, "Scoring the cases again", {})


def rescore_in_background(work: "Work") -> int:
    work.progress(0, 1, "Scoring the cases again")
    return rescore(work.progress)


def rescore(progress: Callable[[int, int], None] | None = None) -> int:
    """Returns the number of cases scored. `progress` gets cases done and cases to do."""
    with changing_evidence(patience=None):
        model, case_ids = inbox_folder(), outdated_cases()
        for start in range(0, len(case_ids), _CASES_PER_STEP):
            with reading() as db:
                threads = [evidence.load_thread(db, id) for id in case_ids[start : start + _CASES_PER_STEP]]
            assessments = list(scoring.assess(threads, model=model, detail="attention"))
            with writing() as db:
                for thread, assessment in zip(threads, assessments, strict=True):
                    intake.rescore(db, thread.id, assessment)
            if progress:
                progress(start + len(threads), len(case_ids))
    return len(case_ids)


def merge_with_twin(case_id: str, *, who: str) -> str:
    """Join a case to the earlier one that it may repeat, and return that one's id."""
    with changing_evidence():
        with reading() as db:
            twin = identity.open_question(db, case_id)
            if twin is None:
                raise InputError(N_("Someone has already answered this in another window."))
            earlier = evidence.load_thread(db, twin.case_id)
            whole, ids = matching.join(earlier, evidence.load_thread(db, case_id))
        (assessment,) = scoring.assess([whole], model=inbox_folder(), detail="attention")
        with writing() as db:
            merging.absorb(db, case_id, earlier.id, ids)
            log.append(db, earlier.id, "merged", who=who, value=case_id)
            intake.extend(db, earlier.id, whole, assessment, matching.new_ids(earlier, whole))
    return earlier.id


def keep_apart(case_id: str) -> None:
    with writing() as db:
        identity.close_question(db, case_id)

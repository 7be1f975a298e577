"""Finding and loading stored cases."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import select

from engine.assessments import Assessment
from engine.threads import Thread
from engine.workspace import evidence, log, overrules, people, queue, verdicts
from engine.workspace.database import reading, writing
from engine.workspace.log import Event
from engine.workspace.overrules import Overrules
from engine.workspace.queue import Filters
from engine.workspace.records import CaseSummary, SourceFile
from engine.workspace.tables import cases, sources


@dataclass(frozen=True, slots=True, kw_only=True)
class Case:
    """A whole case. `thread.id` and `assessment.id` are the case's id, and `assessment` is the machine's.

    `people` gives each author a key that is equal across cases for one person, merged aliases included.
    """

    summary: CaseSummary
    thread: Thread
    assessment: Assessment
    overrules: Overrules
    events: Sequence[Event]
    sources: Sequence[SourceFile]
    people: Mapping[str, str]


def load_case(case_id: str) -> Case:
    with reading() as db:
        return Case(
            summary=queue.summary(db, case_id),
            thread=evidence.load_thread(db, case_id),
            assessment=verdicts.load_assessment(db, case_id),
            overrules=overrules.load(db, case_id),
            events=log.history(db, case_id),
            sources=evidence.source_files(db, case_id),
            people=people.keys(db, case_id),
        )


def list_cases(filters: Filters | None = None) -> list[CaseSummary]:
    """Most urgent first, and last those that were not assessed."""
    with reading() as db:
        return queue.summaries(db, *queue.conditions(db, filters or Filters()))


def stored_ids() -> list[str]:
    with reading() as db:
        return queue.distinct_values(db, cases.c.id)


def cases_from(hash: str) -> list[str]:
    """The cases that an original file holds."""
    with reading() as db:
        return list(db.scalars(select(sources.c.case_id).distinct().where(sources.c.hash == hash)))


def scenario_names() -> list[str]:
    with reading() as db:
        return queue.distinct_values(db, cases.c.scenario)


def set_scenario(case_ids: Sequence[str], scenario: str | None) -> None:
    """None or an empty name takes the cases out of their scenario."""
    with writing() as db:
        for case_id in case_ids:
            evidence.update_case(db, case_id, scenario=(scenario or "").strip() or None)


def original_file(hash: str) -> bytes:
    with reading() as db:
        return evidence.load_original(db, hash)

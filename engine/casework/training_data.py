"""Exports people's ratings and corrections as training data, and notes which models learned from which case."""

import json
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from engine.casework import ratings
from engine.casework.case import Case, read_case
from engine.threads import Thread
from engine.workspace import database, matching, models
from engine.workspace.database import reading, writing


def labelled_cases() -> list[str]:
    with reading() as db:
        return models.case_ids(db)


def labelled_count() -> int:
    return len(labelled_cases())


def is_stored(case_id: str) -> bool:
    """Tell whether a thread of the export, which has its case's id, is still in the workspace."""
    return case_id in labelled_cases()


def export_training_data(copy: Callable[[Thread], Thread] = replace) -> bytes:
    """Return the rated or corrected cases in the thread format, without the machine's verdicts.

    `copy` may change each thread, as long as its messages keep their order.
    """
    with reading() as db:
        records = (_record(read_case(db, case_id), copy) for case_id in models.case_ids(db))
        return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records).encode()


def note_training(model: str, threads: Iterable[Thread]) -> None:
    """Remember the stored cases among a model's training threads, so that deleting one can name the model."""
    if not database.database_path().exists():
        return
    with reading() as db:
        case_ids = matching.cases_holding(db, threads)
    with writing() as db:
        models.note_training(db, model, case_ids)


def _record(case: Case, copy: Callable[[Thread], Thread]) -> dict[str, Any]:
    from engine.readers.formats.thread_format import to_record

    thread, scores, rated = case.thread, case.assessment.messages, case.ratings
    grade = case.assessment.severity if case.has_workers_grade else None
    if rated:
        grade = ratings.consensus(list(rated.values())).severity
    messages = tuple(
        replace(message, abusive=score.flagged) if score.id in case.overrules.flags else message
        for message, score in zip(thread.messages, scores, strict=True)
    )
    record = to_record(copy(replace(thread, messages=messages, severity=grade or thread.severity)))
    for score, written in zip(scores, record["messages"], strict=True):
        if score.id in case.overrules.cues:
            written["cues"] = score.cues
    # Raters are left unnamed, since the file leaves the workspace.
    record["ratings"] = [
        rating and dict(zip(ratings.CRITERIA, rating, strict=True)) for rating in rated.values()
    ]
    return record

"""People's ratings and corrections as training data, and which models learned from which case."""

import json
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection

from engine.casework import decisions, ratings
from engine.threads import Thread
from engine.workspace import cases, database, matching, models
from engine.workspace.database import reading, writing


def labelled_cases() -> list[str]:
    with reading() as db:
        return models.case_ids(db)


def labelled_count() -> int:
    return len(labelled_cases())


def is_stored(case_id: str) -> bool:
    """A thread of the export has its case's id."""
    return case_id in labelled_cases()


def export_training_data(copy: Callable[[Thread], Thread] = replace) -> bytes:
    """The cases that people rated or corrected, in the thread format. The machine's verdicts are left out.

    `copy` may change each thread, as long as its messages keep their order.
    """
    with reading() as db:
        records = (_record(db, case_id, copy) for case_id in models.case_ids(db))
        return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records).encode()


def note_training(model: str, threads: Iterable[Thread]) -> None:
    """Remember the stored cases among a model's training threads, so that deleting one can name the model."""
    if not database.database_path().exists():
        return
    with reading() as db:
        case_ids = matching.cases_holding(db, threads)
    with writing() as db:
        models.note_training(db, model, case_ids)


def _record(db: Connection, case_id: str, copy: Callable[[Thread], Thread]) -> dict[str, Any]:
    from engine.readers.formats.thread_format import to_record

    thread, overruled = cases.load_thread(db, case_id), decisions.load(db, case_id)
    rated = ratings.load(db, case_id)[case_id]
    grade = ratings.consensus(list(rated.values())).severity if rated else overruled.grade
    messages = tuple(
        replace(message, abusive=overruled.flags.get(message.id, message.abusive))
        for message in thread.messages
    )
    record = to_record(copy(replace(thread, messages=messages, severity=grade or thread.severity)))
    for message, written in zip(messages, record["messages"], strict=True):
        if message.id in overruled.cues:
            written["cues"] = overruled.cues[message.id]
    # Raters are left unnamed, since the file leaves the workspace.
    record["ratings"] = [
        rating and dict(zip(ratings.CRITERIA, rating, strict=True)) for rating in rated.values()
    ]
    return record

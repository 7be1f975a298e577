"""People's ratings and corrections as training data, and which models learned from which case."""

import json
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection

from engine.threads import Thread
from engine.triage import rubric
from engine.workspace import database, evidence, identity, labelled, overrules, ratings
from engine.workspace.database import reading, writing


def labelled_count() -> int:
    with reading() as db:
        return len(labelled.case_ids(db))


def is_stored(case_id: str) -> bool:
    """A thread of the export has its case's id."""
    with reading() as db:
        return case_id in labelled.case_ids(db)


def export_training_data() -> bytes:
    """The cases that people rated or corrected, in the thread format. The machine's verdicts are left out."""
    with reading() as db:
        records = (_record(db, case_id) for case_id in labelled.case_ids(db))
        return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records).encode()


def note_training(model: str, threads: Iterable[Thread]) -> None:
    """Remember the stored cases among a model's training threads, so that deleting one can name the model."""
    if not database.database_path().exists():
        return
    with reading() as db:
        case_ids = identity.cases_holding(db, threads)
    with writing() as db:
        labelled.note_training(db, model, case_ids)


def _record(db: Connection, case_id: str) -> dict[str, Any]:
    from engine.readers.thread_format import to_record

    thread, overruled = evidence.load_thread(db, case_id), overrules.load(db, case_id)
    rated = ratings.load(db, case_id)[case_id]
    grade = rubric.consensus(list(rated.values())).severity if rated else overruled.grade
    messages = tuple(
        replace(message, abusive=overruled.flags.get(message.id, message.abusive))
        for message in thread.messages
    )
    record = to_record(replace(thread, messages=messages, severity=grade or thread.severity))
    for message in record["messages"]:
        if message["id"] in overruled.cues:
            message["cues"] = overruled.cues[message["id"]]
    # Raters are left unnamed, since the file leaves the workspace.
    record["ratings"] = [
        rating and dict(zip(rubric.CRITERIA, rating, strict=True)) for rating in rated.values()
    ]
    return record

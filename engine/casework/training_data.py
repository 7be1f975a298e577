"""Exports people's ratings and corrections as training data, and notes which models learned from which case."""

import json
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from engine.casework import ratings
from engine.casework.case import Case, read_case
from engine.casework.typed_names import code_names_among, other_names_of
from engine.threads import Message, Thread
from engine.workspace import database, matching, models
from engine.workspace.cases import load_target
from engine.workspace.database import reading, writing


def labelled_cases() -> list[str]:
    """Return the ids of the cases that people have rated or corrected."""
    with reading() as db:
        return models.case_ids(db)


def labelled_count() -> int:
    """Return how many cases people have rated or corrected."""
    return len(labelled_cases())


def is_stored(case_id: str) -> bool:
    """Tell whether a thread of the export, which has its case's id, is still in the workspace."""
    return case_id in labelled_cases()


def pseudonymised(thread: Thread) -> Thread:
    """Return a copy of a thread with names and details replaced, and only the fields that a model reads.

    Its messages are in the same order, with new ids, since a platform's own would lead to the post.
    """
    from engine.privacy.pseudonyms import Pseudonyms, public_platform

    authors = [
        *(one.author for one in thread.messages),
        *(one.forwarded_from for one in thread.messages),
        *(person for one in thread.markers for person in (one.author, one.subject)),
        *thread.profiles,
    ]
    names = {author: thread.name_of(author) for author in authors if author}
    with reading() as db:
        target = load_target(db, thread.id)
    names |= {target.author: target.name} if target else {}
    texts = [message.text for message in thread.messages]
    pseudonyms = Pseudonyms(
        names, texts=texts, code_names=code_names_among(names), other_names=other_names_of(names)
    )
    ids = {message.id: f"m{number}" for number, message in enumerate(thread.messages, 1)}
    messages = tuple(
        Message(
            id=ids[message.id],
            text=pseudonyms.hide(message.text),
            author=message.author and pseudonyms.name(message.author),
            time=message.time,
            reply_to=ids.get(message.reply_to or ""),
            abusive=message.abusive,
            forwarded_from=message.forwarded_from and "",
        )
        for message in thread.messages
    )
    return Thread(
        id=thread.id, messages=messages, severity=thread.severity, platform=public_platform(thread.platform)
    )


def export_training_data() -> bytes:
    """Return the rated or corrected cases in the thread format, without the machine's verdicts.

    Names are always replaced: a model would keep them, and could learn a target's name as a sign of abuse.
    """
    with reading() as db:
        records = (_record(read_case(db, case_id)) for case_id in models.case_ids(db))
        return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records).encode()


def note_training(model: str, threads: Iterable[Thread]) -> None:
    """Remember the stored cases among a model's training threads, so that deleting one can name the model."""
    if not database.database_path().exists():
        return
    with reading() as db:
        case_ids = matching.cases_holding(db, threads)
    with writing() as db:
        models.note_training(db, model, case_ids)


def _record(case: Case) -> dict[str, Any]:
    from engine.readers.formats.thread_format import to_record

    thread, scores, rated = case.thread, case.assessment.messages, case.ratings
    grade = case.assessment.severity if case.has_workers_grade else None
    if rated:
        grade = ratings.consensus(list(rated.values())).severity
    messages = tuple(
        replace(message, abusive=score.flagged) if score.id in case.overrules.flags else message
        for message, score in zip(thread.messages, scores, strict=True)
    )
    record = to_record(pseudonymised(replace(thread, messages=messages, severity=grade or thread.severity)))
    for score, written in zip(scores, record["messages"], strict=True):
        if score.id in case.overrules.cues:
            written["cues"] = score.cues
    # Raters are left unnamed, since the file leaves the workspace.
    record["ratings"] = [
        rating and dict(zip(ratings.CRITERIA, rating, strict=True)) for rating in rated.values()
    ]
    return record

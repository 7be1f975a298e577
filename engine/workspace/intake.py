"""Puts a scored thread into a new or an existing case."""

from collections.abc import Collection
from datetime import UTC, datetime

from sqlalchemy import Connection

from engine.assessments import Assessment
from engine.threads import Thread
from engine.workspace import evidence, log, standings, verdicts
from engine.workspace.records import FINISHED


def store(db: Connection, case_id: str, thread: Thread, assessment: Assessment) -> None:
    evidence.save_thread(db, case_id, thread)
    rescore(db, case_id, assessment)


def rescore(db: Connection, case_id: str, assessment: Assessment) -> None:
    evidence.update_case(db, case_id, revision=evidence.case_row(db, case_id).revision + 1)
    verdicts.save_assessment(db, case_id, assessment)
    standings.refresh(db, case_id)


def extend(
    db: Connection, case_id: str, thread: Thread, assessment: Assessment, new_ids: Collection[str]
) -> bool:
    """Store a longer thread. Returns whether that brought a finished case back to the inbox."""
    # A new line that the model can't read may be abuse too.
    unread = assessment.validity == "not_assessed"
    new_abuse = any(
        score.id in new_ids and (unread or score.flagged or score.cues) for score in assessment.messages
    )
    returned = new_abuse and evidence.case_row(db, case_id).status in FINISHED
    now = datetime.now(UTC)
    if new_abuse:
        evidence.update_case(db, case_id, new_abuse_at=now)
    if returned:
        evidence.update_case(db, case_id, status="new", waiting_since=now)
        log.append(db, case_id, "returned", who=None, value="new")
    store(db, case_id, thread, assessment)
    return returned

"""Remembers which of a case's messages arrived since its last decision, and brings the case back for them."""

from collections.abc import Collection
from datetime import UTC, datetime

from sqlalchemy import Connection, func, select

from engine.assessments import DANGER_CUES
from engine.workspace import audit
from engine.workspace.cases import case_row, update_case
from engine.workspace.schema import WAITING, arrivals, cases, messages
from engine.workspace.standings import Concern

NEW_MESSAGES = select(func.count()).where(arrivals.c.case_id == cases.c.id).scalar_subquery()


def mark_new(db: Connection, case_id: str, message_ids: Collection[str]) -> None:
    """Mark messages that have joined a case as new, and log their arrival."""
    if message_ids:
        rows = [{"case_id": case_id, "subject": id} for id in message_ids]
        db.execute(arrivals.insert().prefix_with("OR IGNORE"), rows)
        audit.append_event(db, case_id, "arrival", who=None, value=str(len(rows)))


def raise_alarm(db: Connection, case_id: str, arrived: Collection[Concern]) -> bool:
    """Give a case a deadline if a new message has a danger cue, and return whether the case came back for it.

    An escalated case stays escalated. A deadline that is already running is never put off.
    """
    dangerous = [one for one in arrived if set(one.score.cues or ()).intersection(DANGER_CUES)]
    if not dangerous:
        return False
    case = case_row(db, case_id)
    update_case(db, case_id, danger_since=case.danger_since or datetime.now(UTC))
    first = min(dangerous, key=lambda one: not one.score.urgent_cues)
    audit.append_event(db, case_id, "danger", who=None, subject=first.score.id, value=str(len(dangerous)))
    return case.status not in WAITING and not case.danger_since


def mark_seen(db: Connection, case_id: str) -> None:
    """Note that a decision was made with all of a case's messages in view."""
    db.execute(arrivals.delete().filter_by(case_id=case_id))
    update_case(db, case_id, danger_since=None)


def new_positions(db: Connection, case_id: str) -> list[int]:
    """Return the positions of a case's new messages, in order."""
    new = select(arrivals.c.subject).filter_by(case_id=case_id)
    query = select(messages.c.position).where(messages.c.case_id == case_id, messages.c.id.in_(new))
    return sorted(db.scalars(query))

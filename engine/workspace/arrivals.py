"""Remembers which of a case's messages arrived since its last decision, and brings the case back for them."""

from collections.abc import Collection
from datetime import UTC, datetime

from sqlalchemy import Connection, func, select

from engine.threads import Marker
from engine.workspace import audit
from engine.workspace.cases import case_row, person_keys, update_case
from engine.workspace.schema import arrivals, cases, messages, standings
from engine.workspace.standings import Concern, load_concerns

NEW_MESSAGES = select(func.count()).where(arrivals.c.case_id == cases.c.id).scalar_subquery()


def announce(db: Connection, case_id: str, message_ids: Collection[str]) -> list[Concern]:
    """Mark and log the messages that have just joined a case, and return those that are worrying.

    New danger starts a deadline, whatever the case's status, and one that is running is never put off. That is a
    danger cue, or any attack in an urgent case, where a veiled threat that gets no cue matters most.
    """
    if not message_ids:
        return []
    rows = [{"case_id": case_id, "subject": id} for id in message_ids]
    db.execute(arrivals.insert().prefix_with("OR IGNORE"), rows)
    audit.append_event(db, case_id, "arrival", who=None, value=str(len(rows)))
    worrying = [one for one in load_concerns(db, case_id) if one.score.id in message_ids]
    dangerous = [one.score for one in worrying if one.score.is_dangerous]
    is_urgent = db.scalar(select(standings.c.urgent).filter_by(case_id=case_id))
    if alarming := dangerous or [one.score for one in worrying if one.score.flagged and is_urgent]:
        _start_deadline(db, case_id)
        worst = max(alarming, key=lambda score: score.gravity)
        kind: audit.Kind = "danger" if dangerous else "attacks"
        audit.append_event(db, case_id, kind, who=None, subject=worst.id, value=str(len(alarming)))
    return worrying


def announce_removal(db: Connection, case_id: str, markers: Collection[Marker]) -> bool:
    """Log it if these new markers remove a case's target from the group, and return whether they do.

    No later export can show what is done to the target, so an escalated case needs a worker again.
    """
    if not (removed := {marker.subject for marker in markers if marker.kind == "removed"}):
        return False
    people = person_keys(db, case_id)
    target = people.get(db.scalar(select(standings.c.target).filter_by(case_id=case_id)) or "")
    if not any(person == target and author in removed for author, person in people.items()):
        return False
    if case_row(db, case_id).status == "escalated":
        _start_deadline(db, case_id)
    audit.append_event(db, case_id, "target_removed", who=None)
    return True


def _start_deadline(db: Connection, case_id: str) -> None:
    update_case(db, case_id, danger_since=case_row(db, case_id).danger_since or datetime.now(UTC))


def mark_seen(db: Connection, case_id: str) -> None:
    """Note that a decision was made with all of a case's messages in view."""
    db.execute(arrivals.delete().filter_by(case_id=case_id))
    update_case(db, case_id, danger_since=None)


def new_positions(db: Connection, case_id: str) -> frozenset[int]:
    """Return the positions of a case's new messages."""
    new = select(arrivals.c.subject).filter_by(case_id=case_id)
    query = select(messages.c.position).where(messages.c.case_id == case_id, messages.c.id.in_(new))
    return frozenset(db.scalars(query))

"""Keeps what is to be done about a case: its actions and its review date."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import Any

from sqlalchemy import Connection, Row

from engine.errors import InputError
from engine.phrases import N_
from engine.workspace import audit
from engine.workspace.cases import case_row, update_case
from engine.workspace.database import reading, writing
from engine.workspace.schema import actions, among


@dataclass(frozen=True, slots=True, kw_only=True)
class CaseAction:
    """Says `what` is to be done about a case, `who` does it and by when. `done_at` is None until it is done."""

    id: int
    case_id: str
    what: str
    who: str
    due: date
    done_at: datetime | None

    @property
    def overdue(self) -> bool:
        return self.done_at is None and self.due < date.today()


def load_actions(db: Connection, case_ids: Collection[str]) -> list[CaseAction]:
    """Return these cases' actions: first the open ones, soonest first, and then the others as they were done."""
    query = actions.select().where(among(actions.c.case_id, case_ids))
    rows = db.execute(query.order_by(actions.c.done_at.nulls_first(), actions.c.due, actions.c.id))
    return [CaseAction(**row._asdict()) for row in rows]


def actions_of(case_id: str) -> list[CaseAction]:
    """Return a case's actions, the open ones first."""
    with reading() as db:
        return load_actions(db, [case_id])


def add_action(case_id: str, what: str, *, owner: str | None, due: date | None, who: str) -> int:
    """Plan an action that `owner` is to do by the day `due`, and return its id."""
    what, owner = what.strip(), (owner or "").strip()
    if not (what and owner and due):
        raise InputError(N_("Say what is to be done, who does it and by when."))
    with writing() as db:
        _log(db, case_id, "action", who=who, value=f"{due} {owner}", text=what)
        added = actions.insert().values(case_id=case_id, what=what, who=owner, due=due)
        return int(db.execute(added.returning(actions.c.id)).scalar_one())


def change_action(action_id: int, *, owner: str | None, due: date | None, who: str) -> None:
    """Give an action to someone else, or move its day."""
    if not ((owner := (owner or "").strip()) and due):
        raise InputError(N_("Say what is to be done, who does it and by when."))
    with writing() as db:
        row = _action_row(db, action_id)
        if (row.who, row.due) != (owner, due):
            db.execute(actions.update().filter_by(id=action_id).values(who=owner, due=due))
            _log(db, row.case_id, "action_changed", who=who, value=f"{due} {owner}", text=row.what)


def mark_done(action_id: int, done: bool = True, *, who: str, on: date | None = None) -> None:
    """Record that an action was done, today or `on` an earlier day, or that it is open after all."""
    if on and on > date.today():
        raise InputError(N_("An action can't have been done on a day that is still to come."))
    now = datetime.now().astimezone()
    done_at = datetime.combine(on or now.date(), now.time()).astimezone() if done else None
    with writing() as db:
        row = _action_row(db, action_id)
        was_done_on = row.done_at and row.done_at.astimezone().date()
        if done != bool(was_done_on) or (done and on not in (None, was_done_on)):
            db.execute(actions.update().filter_by(id=action_id).values(done_at=done_at))
            day = done_at.date().isoformat() if done_at else None
            _log(db, row.case_id, "action_done", who=who, value=day, text=row.what)


def drop_action(action_id: int, *, who: str) -> None:
    """Withdraw an action. The log keeps what it was."""
    with writing() as db:
        row = _action_row(db, action_id)
        db.execute(actions.delete().filter_by(id=action_id))
        _log(db, row.case_id, "action_dropped", who=who, text=row.what)


def set_review(case_id: str, day: date | None, *, who: str) -> None:
    """Set the day on which a case is to be looked at again, whatever its status. None takes it away."""
    with writing() as db:
        if case_row(db, case_id).review_on != day:
            update_case(db, case_id, review_on=day)
            _log(db, case_id, "review", who=who, value=day.isoformat() if day else None)


def mark_reviewed(case_id: str, *, who: str) -> None:
    """Record that a case had its review, which takes its review date away."""
    with writing() as db:
        if case_row(db, case_id).review_on:
            update_case(db, case_id, review_on=None)
            _log(db, case_id, "reviewed", who=who)


def _action_row(db: Connection, action_id: int) -> Row[Any]:
    row = db.execute(actions.select().filter_by(id=action_id)).first()
    if row is None:
        raise InputError(N_("This action was withdrawn in another window."))
    return row


def _log(
    db: Connection, case_id: str, kind: audit.Kind, *, who: str, value: str | None = None, text: str = ""
) -> None:
    case_row(db, case_id)
    update_case(db, case_id, last_activity=datetime.now(UTC))
    audit.append_event(db, case_id, kind, who=who, value=value, text=text)

"""Counts the caseload by group and month of opening, with no names or quotations."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from datetime import UTC, datetime
from itertools import groupby
from statistics import median
from typing import Any, Literal, get_args

from sqlalchemy import ColumnElement, Connection, Row, Select, and_, case, func, select, type_coerce
from sqlalchemy.types import Float

from engine.casework.inbox import OUTCOME, due
from engine.phrases import N_
from engine.workspace.database import reading
from engine.workspace.schema import FINISHED, UNFOUNDED, WAITING, cases, events, overrules, standings

# Every case is in exactly one of these.
Finding = Literal["confirmed", "flagged", "dismissed", "unflagged", "not_assessed"]
FINDINGS: tuple[Finding, ...] = get_args(Finding)
FINDING_NAMES: Mapping[Finding, str] = {
    "confirmed": N_("Confirmed by a worker"),
    "flagged": N_("Only flagged by the model"),
    "dismissed": N_("Dismissed by a worker"),
    "unflagged": N_("Not flagged"),
    "not_assessed": N_("Not assessed"),
}


@dataclass(frozen=True, kw_only=True)
class Caseload:
    """Counts some cases as they stand today.

    Each of those `opened` is `waiting`, `escalated` or `closed`, and has one of the `findings`. `overdue` is out of
    those `with_deadline`, and `came_back` out of those `decided`. `hours` are how long each of these waited for its
    first decision. `outcomes` and `kinds` are of the closed cases, and `demo` counts the invented ones.
    """

    opened: int = 0
    waiting: int = 0
    escalated: int = 0
    closed: int = 0
    no_action: int = 0
    with_deadline: int = 0
    overdue: int = 0
    came_back: int = 0
    messages: int = 0
    demo: int = 0
    findings: Counter[str] = field(default_factory=Counter)
    outcomes: Counter[str] = field(default_factory=Counter)
    kinds: Counter[str] = field(default_factory=Counter)
    hours: list[float] = field(default_factory=list)

    @property
    def decided(self) -> int:
        return len(self.hours)

    @property
    def median_hours(self) -> float | None:
        """Return the median wait for a first decision, among the cases that have had one."""
        return median(self.hours) if self.hours else None


@dataclass(frozen=True)
class Cohort:
    """Holds the cases of one group that were opened in one month, such as "2026-03"."""

    group: str | None
    month: str
    caseload: Caseload


def total(cohorts: Iterable[Cohort]) -> Caseload:
    """Add up the cohorts' counts."""
    sums: dict[str, Any] = {each.name: getattr(Caseload(), each.name) for each in fields(Caseload)}
    for cohort in cohorts:
        for name in sums:
            sums[name] += getattr(cohort.caseload, name)
    return Caseload(**sums)


def load_cohorts() -> list[Cohort]:
    """Count all the cases, by month and then by group. The demo's cases are cohorts of their own."""
    with reading() as db:
        return [Cohort(row.group, row.month, _caseload(row)) for row in db.execute(_counting(db))]


def overview_lines() -> list[Cohort]:
    """Return one cohort for each month and group, with the demo's cases counted in."""
    same = groupby(load_cohorts(), key=lambda cohort: (cohort.group, cohort.month))
    return [Cohort(group, month, total(cohorts)) for (group, month), cohorts in same]


def _caseload(row: Row[Any]) -> Caseload:
    values = row._asdict()
    del values["group"], values["month"]
    for name in ("findings", "outcomes", "kinds"):
        values[name] = Counter(json.loads(values[name]))
    return Caseload(**values | {"hours": json.loads(row.hours)})


def _counting(db: Connection) -> Select[Any]:
    def count(*where: ColumnElement[bool]) -> ColumnElement[int]:
        return func.count().filter(*where)

    def listed(value: ColumnElement[Any], *where: ColumnElement[bool]) -> ColumnElement[str]:
        return func.json_group_array(value).filter(value.is_not(None), *where)

    # "Reviewing" leaves a case waiting, so it doesn't stop the clock.
    deciding = (events.c.kind == "decision") & events.c.value.not_in(WAITING)
    at = type_coerce(events.c.at, Float)
    log = (
        select(
            events.c.case_id,
            func.min(at).filter(deciding).label("decided_at"),
            count(deciding, events.c.value == "escalated").label("escalations"),
            func.max(at).filter(events.c.kind != "decision").label("returned_at"),
        )
        .where(events.c.kind.in_(["decision", "returned", "danger", "attacks", "target_removed"]))
        .group_by(events.c.case_id)
        .subquery()
    )
    opened_at, deadline = type_coerce(cases.c.first_seen, Float), due(db)
    month = func.strftime("%Y-%m", opened_at, "unixepoch", "localtime").label("month")
    counts = {
        "opened": func.count(),
        "waiting": count(cases.c.status.in_(WAITING)),
        "escalated": count(cases.c.status == "escalated"),
        "closed": count(cases.c.status.in_(FINISHED)),
        "no_action": count(cases.c.status == "no_action"),
        "with_deadline": count(deadline.is_not(None)),
        "overdue": count(deadline < datetime.now(UTC)),
        "came_back": count(log.c.returned_at > log.c.decided_at),
        "messages": func.sum(cases.c.message_count),
        "demo": count(cases.c.demo),
        "findings": listed(_finding(log.c.escalations > 0)),
        "outcomes": listed(OUTCOME),
        "kinds": listed(cases.c.bullying_kind, cases.c.status == "closed"),
        "hours": listed(func.max(log.c.decided_at - opened_at, 0) / 3600),
    }
    graded = and_(overrules.c.case_id == cases.c.id, overrules.c.kind == "grade")
    tables = cases.join(standings).outerjoin(log, log.c.case_id == cases.c.id).outerjoin(overrules, graded)
    keys: Sequence[ColumnElement[Any]] = (month, cases.c.group, cases.c.demo)
    columns = (value.label(name) for name, value in counts.items())
    return select(month, cases.c.group, *columns).select_from(tables).group_by(*keys).order_by(*keys)


def _finding(was_escalated: ColumnElement[bool]) -> ColumnElement[Finding]:
    """Return the SQL expression for what is known of a case. What a worker said outranks the model."""
    workers_grade = overrules.c.value
    founded = cases.c.bullying_kind.is_not(None) | cases.c.outcome.not_in(UNFOUNDED)
    return case(
        (OUTCOME.in_(UNFOUNDED), "dismissed"),
        (founded | (workers_grade != "none"), "confirmed"),
        (cases.c.status == "no_action", "dismissed"),
        ((workers_grade == "none") & (standings.c.severity == "none"), "dismissed"),
        (was_escalated, "confirmed"),
        (standings.c.urgent | standings.c.grade.not_in(["none", "not_assessed"]), "flagged"),
        (standings.c.grade == "none", "unflagged"),
        else_="not_assessed",
    )

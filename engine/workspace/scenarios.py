"""Stores what is kept of scenarios: key events, tags, confirmed roles and fitted clusters."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from typing import Any, Literal

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    ColumnElement,
    Connection,
    DateTime,
    Table,
    Text,
    bindparam,
    select,
)

from engine.assessments import ROLE_NAMES, role_name
from engine.phrases import Phrase
from engine.threads import is_crowd
from engine.workspace.cases import load_thread, person_keys
from engine.workspace.database import reading
from engine.workspace.schema import Moment, case_column, cases, metadata
from engine.workspace.settings import get_setting


@dataclass(frozen=True)
class KeyEvent:
    """Describes a turning point. `time` is on the scenario's own wall clock, without an offset."""

    time: datetime
    label: str


# What `engine.roles` found in each scenario, kept in memory only so that a page's controls answer at once.
SCENARIOS: dict[str, Any] = {}
# Texts about a scenario without its participants' names, and a hash of those names.
LABELS: dict[tuple[str, ...], tuple[tuple[str, ...], int]] = {}


def forget_scenarios() -> None:
    """Empty the caches above. Every deletion does so, so that a deleted case's text doesn't linger."""
    SCENARIOS.clear()
    LABELS.clear()


role_marks = Table(
    "role_marks",
    metadata,
    case_column(),
    Column("kind", Text, primary_key=True),
    Column("subject", Text, primary_key=True),
    Column("role", Text, nullable=False),
    Column("confirmed", Boolean, nullable=False),
    Column("who", Text, nullable=False),
    Column("at", Moment, nullable=False),
)

scenario_events = Table(
    "scenario_events",
    metadata,
    Column("scenario", Text, primary_key=True),
    Column("time", DateTime, primary_key=True),
    Column("label", Text, primary_key=True),
)

scenario_tags = Table(
    "scenario_tags",
    metadata,
    Column("scenario", Text, primary_key=True),
    Column("factor", Text, primary_key=True),
    Column("value", Text, nullable=False),
)

scenario_clusters = Table(
    "scenario_clusters",
    metadata,
    Column("scenario", Text, primary_key=True),
    Column("fitted", JSON, nullable=False),
)

_BY_SCENARIO = (scenario_events, scenario_tags, scenario_clusters)


@dataclass(frozen=True, slots=True)
class MarkSubject:
    """Identifies an author of a case, or a comment that has no author. A mark on either goes with the case."""

    case_id: str
    kind: Literal["author", "comment"]
    subject: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Mark:
    """Holds a worker's role for a subject. One that was given to a whole cluster is not `confirmed`."""

    on: MarkSubject
    role: str
    confirmed: bool
    who: str


def marks_in_scenario(db: Connection, scenario: str) -> list[Mark]:
    """Return a scenario's marks, with confirmed and newer ones last, since a person's last mark holds."""
    return _marks(db, cases.c.scenario == scenario)


def marks_in_case(db: Connection, case_id: str) -> list[Mark]:
    """Return one case's marks, with confirmed and newer ones last."""
    return _marks(db, cases.c.id == case_id)


def set_marks(
    db: Connection, subjects: Sequence[MarkSubject], role: str, *, confirmed: bool, who: str
) -> None:
    """Give these subjects a role, in place of any earlier mark."""
    values = {"role": role, "confirmed": confirmed, "who": who, "at": datetime.now(UTC)}
    if subjects:
        db.execute(role_marks.insert().prefix_with("OR REPLACE"), [asdict(on) | values for on in subjects])


def clear_marks(db: Connection, subjects: Sequence[MarkSubject]) -> None:
    """Remove the marks on these subjects."""
    matches = (column == bindparam(column.name) for column in role_marks.primary_key)
    if subjects:
        db.execute(role_marks.delete().where(*matches), [asdict(on) for on in subjects])


def keep_marks_to_target(db: Connection, case_id: str, target: str | None) -> None:
    """Remove the marks that contradict a case's named `target`: another role for them, or theirs for another."""
    people = person_keys(db, case_id)
    accounts = {author for author, person in people.items() if target and person == people[target]}
    marks = (mark for mark in marks_in_case(db, case_id) if mark.on.kind == "author")
    clear_marks(db, [mark.on for mark in marks if (mark.role == "target") != (mark.on.subject in accounts)])


def events(db: Connection, scenario: str) -> list[KeyEvent]:
    """Return a scenario's key events in order of time."""
    query = select(scenario_events.c.time, scenario_events.c.label).filter_by(scenario=scenario)
    return [KeyEvent(*row) for row in db.execute(query.order_by(scenario_events.c.time))]


def add_events(db: Connection, scenario: str, added: Iterable[KeyEvent]) -> None:
    """Store key events, skipping any that the scenario already has."""
    for event in added:
        db.execute(scenario_events.insert().prefix_with("OR IGNORE"), asdict(event) | {"scenario": scenario})


def remove_event(db: Connection, scenario: str, event: KeyEvent) -> None:
    """Remove one key event."""
    db.execute(scenario_events.delete().filter_by(scenario=scenario, **asdict(event)))


def tags(db: Connection, scenario: str) -> dict[str, str]:
    """Return a scenario's tags, by factor."""
    rows = db.execute(select(scenario_tags).filter_by(scenario=scenario))
    return {row.factor: row.value for row in rows}


def set_tag(db: Connection, scenario: str, factor: str, value: str | None) -> None:
    """Store one of a scenario's tags. None removes it."""
    key = {"scenario": scenario, "factor": factor}
    db.execute(scenario_tags.delete().filter_by(**key))
    if value:
        db.execute(scenario_tags.insert(), key | {"value": value})


def clusters(db: Connection, scenario: str) -> dict[str, Any] | None:
    """Return a scenario's clusters as `engine.roles` wrote them, or None if it has none yet."""
    return db.scalar(select(scenario_clusters.c.fitted).filter_by(scenario=scenario))


def set_clusters(db: Connection, scenario: str, fitted: Mapping[str, Any] | None) -> None:
    """Store a scenario's clusters in place of any earlier ones. None removes them."""
    db.execute(scenario_clusters.delete().filter_by(scenario=scenario))
    if fitted and exists(db, scenario):
        db.execute(scenario_clusters.insert(), {"scenario": scenario, "fitted": fitted})


def exists(db: Connection, scenario: str) -> bool:
    """Return whether any case is in a scenario of that name."""
    return db.scalar(select(cases.c.id).filter_by(scenario=scenario).limit(1)) is not None


def rename(db: Connection, scenario: str, name: str) -> None:
    """Give a scenario, with its events, tags and clusters, a name that no other has."""
    drop_unused(db)
    for table in (cases, *_BY_SCENARIO):
        db.execute(table.update().filter_by(scenario=scenario).values(scenario=name))


def drop_unused(db: Connection) -> None:
    """Delete the events, tags and clusters of scenarios that have no case left, since they may speak of a child."""
    in_use = select(cases.c.scenario).where(cases.c.scenario.is_not(None))
    for table in _BY_SCENARIO:
        db.execute(table.delete().where(table.c.scenario.not_in(in_use)))


def _marks(db: Connection, which: ColumnElement[bool]) -> list[Mark]:
    query = select(role_marks).join(cases).where(which).order_by(role_marks.c.confirmed, role_marks.c.at)
    return [
        Mark(
            on=MarkSubject(row.case_id, row.kind, row.subject),
            role=row.role,
            confirmed=row.confirmed,
            who=row.who,
        )
        for row in db.execute(query)
    ]


ROLE_NAMES_SETTING = "role_names"


def role_names() -> dict[str, str]:
    """Return the names that people gave to roles. They hold in every scenario, to keep those comparable."""
    return get_setting(ROLE_NAMES_SETTING, {})


def confirmed_roles(case_id: str) -> dict[str, Phrase]:
    """Return the roles that a worker confirmed, by author. Triage and reports may show no others."""
    with reading() as db:
        marks = [mark for mark in marks_in_case(db, case_id) if mark.on.kind == "author"]
        persons = person_keys(db, case_id) if marks else {}
        in_chat = any(mark.confirmed for mark in marks) and not is_crowd(load_thread(db, case_id))
    names = {role: Phrase(role_name(role, in_chat=in_chat)) for role in ROLE_NAMES}
    names |= {role: Phrase("{name}", {"name": name}) for role, name in role_names().items()}
    roles = {persons.get(mark.on.subject): names[mark.role] for mark in marks if mark.confirmed}
    return {author: roles[person] for author, person in persons.items() if person in roles}

"""Lists, filters and searches the cases, most urgent first."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Row,
    Select,
    and_,
    case,
    func,
    or_,
    select,
    true,
    type_coerce,
)
from sqlalchemy.types import Float

from engine.assessments import Cue, Reason, ShownGrade
from engine.text import fold
from engine.threads import Message
from engine.workspace import settings
from engine.workspace.arrivals import NEW_MESSAGES
from engine.workspace.cases import case_row, cues_from, load_grade, message_from, person_names
from engine.workspace.database import reading
from engine.workspace.schema import (
    WAITING,
    CaseSummary,
    Moment,
    Status,
    cases,
    grades,
    messages,
    participants,
    sources,
    standings,
)
from engine.workspace.standings import load_standing

QUEUE = cases.join(standings).join(grades)
# A case that came back has no outcome until it is closed again.
OUTCOME = case((cases.c.status == "closed", cases.c.outcome))
RANKING = (
    standings.c.urgent.desc(),
    standings.c.priority.desc().nulls_last(),
    cases.c.first_seen,
    cases.c.id,
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Filters:
    """Chooses cases. An empty field lets all through, and an `assignee` of "" asks for unassigned ones."""

    search: str = ""
    statuses: Sequence[Status] = ()
    severities: Sequence[ShownGrade] = ()
    cues: Sequence[Cue] = ()
    languages: Sequence[str] = ()
    scenario: str | None = None
    assignee: str | None = None
    overdue: bool = False


def due(db: Connection) -> ColumnElement[datetime]:
    """Return the SQL expression for a case's deadline, which is null unless it waits or has new danger."""
    chosen = settings.load_preferences(db)
    hours = case((standings.c.urgent, chosen.urgent_deadline_hours), else_=chosen.deadline_hours)
    seconds = type_coerce(cases.c.waiting_since, Float) + hours * 3600
    alarm = type_coerce(cases.c.danger_since, Float) + chosen.urgent_deadline_hours * 3600
    soonest = func.min(seconds, func.coalesce(alarm, seconds))
    return type_coerce(case((cases.c.status.in_(WAITING), soonest), else_=alarm), Moment)


def search_term(search: str) -> str:
    """Return a search in the folded form in which text is stored for searching."""
    return fold(search).strip()


def conditions(db: Connection, filters: Filters) -> list[ColumnElement[bool]]:
    """Return the SQL conditions that a case must meet to pass the filters."""
    chosen: list[tuple[ColumnElement[Any], Sequence[str]]] = [
        (cases.c.status, filters.statuses),
        (standings.c.grade, filters.severities),
        (grades.c.language, filters.languages),
    ]
    found: list[ColumnElement[bool]] = [column.in_(values) for column, values in chosen if values]
    if filters.cues:
        found.append(or_(*(func.instr(standings.c.cues, cue) > 0 for cue in filters.cues)))
    if filters.scenario is not None:
        found.append(cases.c.scenario == filters.scenario)
    if filters.assignee is not None:
        found.append(func.coalesce(cases.c.assignee, "") == filters.assignee)
    if filters.overdue:
        found.append(due(db) < datetime.now(UTC))
    if term := search_term(filters.search):
        saying_it = select(messages.c.case_id).where(func.instr(messages.c.folded, term) > 0)
        found.append((func.instr(cases.c.folded, term) > 0) | cases.c.id.in_(saying_it))
    return found


def summaries(db: Connection, *where: ColumnElement[bool]) -> list[CaseSummary]:
    """Return the summaries of the cases that meet the conditions, most urgent first."""
    return [_summary(row) for row in db.execute(_select(db).where(*where).order_by(*RANKING))]


def summary(db: Connection, case_id: str) -> CaseSummary:
    """Return one case's summary, or raise an error if there is no such case."""
    case_row(db, case_id)
    return summaries(db, cases.c.id == case_id)[0]


def ranking(db: Connection, *where: ColumnElement[bool]) -> Sequence[Row[str, bool, ShownGrade, bool]]:
    """Return each case's `id`, `urgent`, `grade` and `overdue`, which is enough to count and to page."""
    overdue = func.coalesce(due(db) < datetime.now(UTC), False)
    query = select(cases.c.id, standings.c.urgent, standings.c.grade, overdue.label("overdue"))
    return db.execute(query.select_from(QUEUE).where(*where).order_by(*RANKING)).all()


def quoted_message(db: Connection, case_id: str, search: str) -> Message | None:
    """Return the first message that the search found, or else the most worrying one."""
    in_case = messages.select().where(messages.c.case_id == case_id).order_by(messages.c.position).limit(1)
    worst = select(standings.c.quoted_position).where(standings.c.case_id == case_id).scalar_subquery()
    term = search_term(search)
    found = db.execute(in_case.where(func.instr(messages.c.folded, term) > 0)).first() if term else None
    row = found or db.execute(in_case.where(messages.c.position == worst)).first()
    return message_from(row) if row else None


def distinct_values(db: Connection, column: ColumnElement[str]) -> list[str]:
    """Return a column's different values in order, without null."""
    return list(db.scalars(select(column).where(column.is_not(None)).distinct().order_by(column)))


def _select(db: Connection) -> Select[Any]:
    files = select(sources.c.file).where(sources.c.case_id == cases.c.id).order_by(sources.c.added)
    columns: dict[str, ColumnElement[Any]] = {
        **grades.c,
        **cases.c,
        **standings.c,
        "model_severity": grades.c.severity,
    }
    target = select(participants.c.name).where(
        participants.c.case_id == cases.c.id, participants.c.author == standings.c.target
    )
    columns |= {
        "due": due(db),
        "new_messages": NEW_MESSAGES,
        "outcome": OUTCOME,
        "file": files.limit(1).scalar_subquery(),
        "target_name": target.scalar_subquery(),
    }
    return select(*(columns[field.name].label(field.name) for field in fields(CaseSummary))).select_from(
        QUEUE
    )


def _summary(row: Row[Any]) -> CaseSummary:
    values = row._asdict()
    return CaseSummary(cues=cues_from(values.pop("cues")), **values)


@dataclass(frozen=True, kw_only=True)
class Inbox:
    """Holds the ids of the cases that pass the filters, in three ranked groups.

    `grades` and `overdue` are counted before those two filters apply, since they offer them.
    """

    urgent: Sequence[str]
    ranked: Sequence[str]
    not_assessed: Sequence[str]
    grades: Mapping[ShownGrade, int]
    overdue: int

    @property
    def ids(self) -> list[str]:
        """Return all the ids in the order in which they are listed."""
        return [*self.urgent, *self.ranked, *self.not_assessed]


@dataclass(frozen=True, kw_only=True)
class Entry:
    """Describes a case as the inbox shows it. `names` are by author."""

    summary: CaseSummary
    reasons: Sequence[Reason]
    quote: Message | None
    names: Mapping[str, str]


@dataclass(frozen=True, kw_only=True)
class Choices:
    """Holds the values that the filters can take. A workspace with no languages has no cases."""

    languages: Sequence[str]
    scenarios: Sequence[str]
    assignees: Sequence[str]
    groups: Sequence[str]


def inbox(filters: Filters) -> Inbox:
    """Rank, group and count the cases that pass the filters."""
    with reading() as db:
        counted = ranking(db, *conditions(db, replace(filters, severities=(), overdue=False)))
    rows = [
        (id, urgent, grade)
        for id, urgent, grade, overdue in counted
        if (grade in filters.severities or not filters.severities) and (overdue or not filters.overdue)
    ]
    return Inbox(
        urgent=[id for id, urgent, _ in rows if urgent],
        ranked=[id for id, urgent, grade in rows if not urgent and grade != "not_assessed"],
        not_assessed=[id for id, urgent, grade in rows if not urgent and grade == "not_assessed"],
        grades=Counter(grade for _, _, grade, _ in counted),
        overdue=sum(overdue for _, _, _, overdue in counted),
    )


def entries(case_ids: Sequence[str], search: str = "") -> list[Entry]:
    """Return what the inbox shows of these cases, quoting what the `search` found."""
    with reading() as db:
        return [
            Entry(
                summary=summary,
                reasons=load_standing(db, load_grade(db, summary.id)).reasons,
                quote=quoted_message(db, summary.id, search),
                names=person_names(db, summary.id),
            )
            for summary in summaries(db, cases.c.id.in_(case_ids))
        ]


def choices() -> Choices:
    """Return the languages, scenarios and assignees that the cases have."""
    with reading() as db:
        return Choices(
            languages=distinct_values(db, grades.c.language),
            scenarios=distinct_values(db, cases.c.scenario),
            assignees=distinct_values(db, cases.c.assignee),
            groups=distinct_values(db, cases.c.group),
        )


@dataclass
class ReadingOrder:
    """Holds the order that the inbox had when a worker began to read it.

    A worker's own grade or correction changes a case's rank. Going on from the new rank would skip the cases
    in between, so the order stays as it was.
    """

    filters: Filters
    ids: list[str]

    @classmethod
    def around(cls, case_id: str, filters: Filters) -> "ReadingOrder":
        """Return the inbox's present order, with this case at its rank even if the filters hide it."""
        with reading() as db:
            passing = and_(true(), *conditions(db, filters))
            return cls(filters, [row.id for row in ranking(db, passing | (cases.c.id == case_id))])

    def step(self, case_id: str, direction: int) -> str | None:
        """Return the case after (1) or before (-1) this one, going round at the ends.

        Cases that have left the inbox are passed over. New ones join the order: urgent ones next, others last.
        """
        now, known = inbox(self.filters), set(self.ids)
        place = self.ids.index(case_id)
        self.ids[place + 1 : place + 1] = [id for id in now.urgent if id not in known]
        self.ids += [id for id in (*now.ranked, *now.not_assessed) if id not in known]
        others, waiting = self.ids[place + 1 :] + self.ids[:place], set(now.ids)
        return next((id for id in others[::direction] if id in waiting), None)

"""Lists, filters and searches the cases: first those that wait for a worker, and of them the most urgent."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from datetime import UTC, date, datetime, timedelta
from typing import Any, NamedTuple

from sqlalchemy import (
    ColumnElement,
    Connection,
    Row,
    Select,
    Subquery,
    and_,
    case,
    func,
    null,
    or_,
    select,
    true,
    type_coerce,
    union_all,
)
from sqlalchemy.types import Float

from engine.assessments import Cue, Reason, ShownGrade
from engine.text import fold
from engine.threads import Message
from engine.workspace import settings
from engine.workspace.arrivals import NEW_MESSAGES, new_positions
from engine.workspace.cases import case_row, cues_from, load_grade, message_from, person_names
from engine.workspace.database import reading
from engine.workspace.schema import (
    OPEN,
    WAITING,
    CaseSummary,
    Moment,
    Status,
    actions,
    among,
    arrivals,
    cases,
    events,
    grades,
    messages,
    participants,
    sources,
    standings,
)
from engine.workspace.standings import load_concerns, load_standing

QUEUE = cases.join(standings).join(grades)
# A case that came back has no outcome until it is closed again.
OUTCOME = case((cases.c.status == "closed", cases.c.outcome))
IS_WAITING = cases.c.status.in_(WAITING) | cases.c.danger_since.is_not(None)
# Actions and reviews show in the inbox from this many days before they are due.
DAYS_AHEAD = 7


def _order(waits: ColumnElement[bool] = IS_WAITING) -> tuple[ColumnElement[Any], ...]:
    """Return the inbox's order. Among handled cases, those with new messages come first."""
    return (
        waits.desc(),
        (~waits & cases.c.id.in_(select(arrivals.c.case_id))).desc(),
        standings.c.urgent.desc(),
        cases.c.danger_since.is_(None),
        standings.c.priority.desc().nulls_last(),
        cases.c.first_seen,
        cases.c.id,
    )


@dataclass(frozen=True, slots=True, kw_only=True)
class Filters:
    """Chooses cases. An empty field lets all through, and an `assignee` or `group` of "" asks for those with none.

    `mine` is a worker's name, and asks for the cases that they are assigned or have something to do on. `since` and
    `until` are days on which a case was first seen, or `by_messages` on which one of its messages was written.
    `urgent` asks for urgent cases that are waiting, and `to_do` for those with an action or a review coming due.
    """

    search: str = ""
    statuses: Sequence[Status] = ()
    severities: Sequence[ShownGrade] = ()
    cues: Sequence[Cue] = ()
    languages: Sequence[str] = ()
    scenario: str | None = None
    assignee: str | None = None
    group: str | None = None
    mine: str | None = None
    since: date | None = None
    until: date | None = None
    by_messages: bool = False
    urgent: bool = False
    overdue: bool = False
    to_do: bool = False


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
    for column, name in ((cases.c.assignee, filters.assignee), (cases.c.group, filters.group)):
        if name is not None:
            found.append(func.coalesce(column, "") == name)
    if filters.mine:
        theirs = select(_tasks(filters.mine).c.case_id)
        found.append(_is_named(cases.c.assignee, filters.mine) | cases.c.id.in_(theirs))
    if filters.to_do:
        tasks = _tasks(filters.mine)
        found.append(cases.c.id.in_(select(tasks.c.case_id).where(tasks.c.due <= _horizon())))
    if filters.since or filters.until:
        found.append(_is_dated(filters))
    if filters.urgent:
        found.append(standings.c.urgent & IS_WAITING)
    if filters.overdue:
        found.append(due(db) < datetime.now(UTC))
    if term := search_term(filters.search):
        saying_it = select(messages.c.case_id).where(func.instr(messages.c.folded, term) > 0)
        found.append((func.instr(cases.c.folded, term) > 0) | cases.c.id.in_(saying_it))
    return found


def _is_named(column: ColumnElement[str], name: str) -> ColumnElement[bool]:
    return func.lower(column) == func.lower(name)


def _is_dated(filters: Filters) -> ColumnElement[bool]:
    days = (filters.since or date.min).isoformat(), (filters.until or date.max).isoformat()
    if filters.by_messages:
        written = func.substr(messages.c.time, 1, len(days[0])).between(*days)
        return select(messages.c.position).where(messages.c.case_id == cases.c.id, written).exists()
    return func.date(cases.c.first_seen, "unixepoch", "localtime").between(*days)


def _horizon() -> date:
    return date.today() + timedelta(days=DAYS_AHEAD)


def _tasks(mine: str | None) -> Subquery:
    """Return the open actions and the reviews, or only those of the worker called `mine`.

    A review is for the case's assignee, or else for whoever set its date.
    """
    planned = select(*actions.c["case_id", "due", "who", "what"], actions.c.id.label("action_id"))
    setter = select(events.c.who).where(events.c.case_id == cases.c.id, events.c.kind == "review")
    reviewer = func.coalesce(cases.c.assignee, setter.order_by(events.c.id.desc()).limit(1).scalar_subquery())
    reviews = select(cases.c.id, cases.c.review_on, reviewer, null(), null())
    both = union_all(
        planned.where(actions.c.done_at.is_(None)), reviews.where(cases.c.review_on.is_not(None))
    ).subquery()
    return select(both).where(_is_named(both.c.who, mine)).subquery() if mine else both


def summaries(db: Connection, *where: ColumnElement[bool]) -> list[CaseSummary]:
    """Return the summaries of the cases that meet the conditions, in the inbox's order."""
    return [_summary(row) for row in db.execute(_select(db).where(*where).order_by(*_order()))]


def summary(db: Connection, case_id: str) -> CaseSummary:
    """Return one case's summary, or raise an error if there is no such case."""
    case_row(db, case_id)
    return summaries(db, cases.c.id == case_id)[0]


def ranking(db: Connection, *where: ColumnElement[bool]) -> Sequence[Row[str, bool, bool, ShownGrade, bool]]:
    """Return each case's `id`, `waiting`, `urgent`, `grade` and `overdue`, which is enough to count and to page."""
    overdue = func.coalesce(due(db) < datetime.now(UTC), False).label("overdue")
    query = select(cases.c.id, IS_WAITING.label("waiting"), standings.c.urgent, standings.c.grade, overdue)
    return db.execute(query.select_from(QUEUE).where(*where).order_by(*_order())).all()


def quoted_message(db: Connection, case_id: str, search: str) -> Message | None:
    """Return the first message that the search found, or else the most worrying one, and a new one before all."""
    in_case = messages.select().where(messages.c.case_id == case_id).order_by(messages.c.position).limit(1)
    worst = select(standings.c.quoted_position).where(standings.c.case_id == case_id).scalar_subquery()
    term = search_term(search)
    found = db.execute(in_case.where(func.instr(messages.c.folded, term) > 0)).first() if term else None
    if not found and (new := set(new_positions(db, case_id))):
        concerns = [concern for concern in load_concerns(db, case_id) if concern.position in new]
        if gravest := max(concerns, key=lambda concern: concern.score.gravity, default=None):
            found = db.execute(in_case.where(messages.c.position == gravest.position)).first()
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


class ToDo(NamedTuple):
    """Says that an action is coming due, or a review if there is no `action_id`."""

    case_id: str
    due: date
    who: str | None
    what: str | None
    action_id: int | None


@dataclass(frozen=True, kw_only=True)
class Inbox:
    """Holds the ids of the cases that pass the filters: three ranked groups that wait, and those `handled`.

    `to_do` is soonest first, and covers cases of any status, since a closed one can have a review. `grades`,
    `overdue` and the counts are taken before those filters apply, since they offer them.
    """

    urgent: Sequence[str]
    ranked: Sequence[str]
    not_assessed: Sequence[str]
    handled: Sequence[str]
    to_do: Sequence[ToDo]
    grades: Mapping[ShownGrade, int]
    urgent_count: int
    to_do_count: int
    overdue: int

    @property
    def waiting(self) -> list[str]:
        """Return the ids of the cases that wait for a worker."""
        return [*self.urgent, *self.ranked, *self.not_assessed]

    @property
    def ids(self) -> list[str]:
        """Return all the ids in the order in which they are listed."""
        return [*self.waiting, *self.handled]

    @property
    def first(self) -> str | None:
        """Return the first case that waits, or else the first whose action or review is due by today."""
        due_now = (task.case_id for task in self.to_do if task.due <= date.today())
        return next(iter([*self.waiting, *due_now]), None)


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
    search, filters = Filters(search=filters.search), replace(filters, search="")
    untiled = replace(filters, severities=(), urgent=False, overdue=False, to_do=False)
    # Whatever is left to do on a finished case is still open work.
    statuses = () if filters.statuses == OPEN else filters.statuses
    with reading() as db:
        # A search reads every message, so it is made once for all the queries.
        found = [
            among(cases.c.id, db.scalars(select(cases.c.id).where(one))) for one in conditions(db, search)
        ]
        counted = rows = ranking(db, *found, *conditions(db, untiled))
        counted_to_do = to_do = _coming_due(db, replace(untiled, statuses=statuses), *found)
        if filters.severities or filters.urgent or filters.overdue or filters.to_do:
            rows = ranking(
                db, *found, *conditions(db, replace(filters, statuses=statuses) if filters.to_do else filters)
            )
            listed = {row.id for row in rows}
            to_do = [task for task in to_do if task.case_id in listed]
    waiting = [(id, urgent, grade) for id, waits, urgent, grade, _ in rows if waits]
    return Inbox(
        urgent=[id for id, urgent, _ in waiting if urgent],
        ranked=[id for id, urgent, grade in waiting if not urgent and grade != "not_assessed"],
        not_assessed=[id for id, urgent, grade in waiting if not urgent and grade == "not_assessed"],
        handled=[id for id, waits, *_ in rows if not waits],
        to_do=to_do,
        to_do_count=len(counted_to_do),
        grades=Counter(grade for *_, grade, _ in counted),
        urgent_count=sum(waits and urgent for _, waits, urgent, *_ in counted),
        overdue=sum(overdue for *_, overdue in counted),
    )


def _coming_due(db: Connection, filters: Filters, *where: ColumnElement[bool]) -> list[ToDo]:
    tasks = _tasks(filters.mine)
    query = select(tasks).select_from(QUEUE.join(tasks, tasks.c.case_id == cases.c.id))
    query = query.where(tasks.c.due <= _horizon(), *where, *conditions(db, replace(filters, mine=None)))
    return [ToDo(*row) for row in db.execute(query.order_by(tasks.c.due, *_order(), tasks.c.action_id))]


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
    """Return the languages, scenarios, assignees and groups that the cases have."""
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
        """Return the inbox's present order, with this case ranked as if it waited, even if the filters hide it."""
        with reading() as db:
            this = cases.c.id == case_id
            query = select(cases.c.id).select_from(QUEUE).where(and_(true(), *conditions(db, filters)) | this)
            return cls(filters, list(db.scalars(query.order_by(*_order(IS_WAITING | this)))))

    def step(self, case_id: str, direction: int) -> str | None:
        """Return the case after (1) or before (-1) this one, going round at the ends.

        Cases that have left the inbox are passed over. New ones join the order: urgent ones next, others last.
        """
        now, known = inbox(self.filters), set(self.ids)
        place = self.ids.index(case_id)
        self.ids[place + 1 : place + 1] = [id for id in now.urgent if id not in known]
        self.ids += [id for id in (*now.ranked, *now.not_assessed, *now.handled) if id not in known]
        others, waiting = self.ids[place + 1 :] + self.ids[:place], set(now.ids)
        return next((id for id in others[::direction] if id in waiting), None)

"""The inbox: which thread first?"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from sqlalchemy import and_, true

from engine.assessments import Reason
from engine.threads import Message
from engine.workspace import people, queue, verdicts
from engine.workspace.database import reading
from engine.workspace.queue import Filters, Grade
from engine.workspace.records import CaseSummary
from engine.workspace.tables import cases, grades


@dataclass(frozen=True, kw_only=True)
class Inbox:
    """The ids of the cases that pass the filters, in three ranked groups.

    `grades` and `overdue` are counted before those two filters apply, since they offer them.
    """

    urgent: Sequence[str]
    ranked: Sequence[str]
    not_assessed: Sequence[str]
    grades: Mapping[Grade, int]
    overdue: int

    @property
    def ids(self) -> list[str]:
        return [*self.urgent, *self.ranked, *self.not_assessed]


@dataclass(frozen=True, kw_only=True)
class Entry:
    """A case as the inbox shows it. `names` are by author."""

    summary: CaseSummary
    reasons: Sequence[Reason]
    quote: Message | None
    names: Mapping[str, str]


@dataclass(frozen=True, kw_only=True)
class Choices:
    """The values that the filters can take. A workspace with no languages has no cases."""

    languages: Sequence[str]
    scenarios: Sequence[str]
    assignees: Sequence[str]


def inbox(filters: Filters) -> Inbox:
    with reading() as db:
        counted = queue.ranking(db, *queue.conditions(db, replace(filters, severities=(), overdue=False)))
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
    with reading() as db:
        return [
            Entry(
                summary=summary,
                reasons=verdicts.load_grade(db, summary.id).reasons,
                quote=queue.quoted_message(db, summary.id, search),
                names=people.names(db, summary.id),
            )
            for summary in queue.summaries(db, cases.c.id.in_(case_ids))
        ]


def choices() -> Choices:
    with reading() as db:
        return Choices(
            languages=queue.distinct_values(db, grades.c.language),
            scenarios=queue.distinct_values(db, cases.c.scenario),
            assignees=queue.distinct_values(db, cases.c.assignee),
        )


def neighbour(case_id: str, filters: Filters, step: int) -> str | None:
    """The case after (1) or before (-1) this one in the filtered inbox, going round at the ends."""
    with reading() as db:
        passing = and_(true(), *queue.conditions(db, filters))
        ids = [row.id for row in queue.ranking(db, passing | (cases.c.id == case_id))]
    if case_id not in ids:
        return ids[0] if ids else None
    return ids[(ids.index(case_id) + step) % len(ids)] if len(ids) > 1 else None

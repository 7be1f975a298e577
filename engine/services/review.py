"""A case as a worker reads it: everything about it at once, and its conversation a page at a time."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from engine.assessments import Assessment
from engine.services import activity
from engine.threads import Marker
from engine.workspace import (
    conversation,
    evidence,
    identity,
    log,
    overrules,
    people,
    queue,
    standings,
    verdicts,
)
from engine.workspace.conversation import Line
from engine.workspace.database import reading
from engine.workspace.identity import Match
from engine.workspace.log import Event
from engine.workspace.overrules import Overrules
from engine.workspace.records import CaseSummary, SourceFile
from engine.workspace.standings import Concern


@dataclass(frozen=True, kw_only=True)
class Review:
    """`grade` is the machine's assessment without its messages. `concerns` are by position, in order.

    `worst` is the positions of the worst episode, and `twin` an earlier case that this one may repeat.
    """

    summary: CaseSummary
    grade: Assessment
    overrules: Overrules
    concerns: Mapping[int, Concern]
    worst: range | None
    names: Mapping[str, str]
    people: Mapping[str, str]
    markers: Sequence[Marker]
    events: Sequence[Event]
    sources: Sequence[SourceFile]
    twin: Match | None

    @property
    def opening_position(self) -> int | None:
        """Where reading starts: at the worst episode's first worrying message, or its first urgent one."""
        inside = [concern for concern in self.concerns.values() if concern.position in (self.worst or ())]
        first = min(inside, key=lambda concern: not concern.urgent, default=None)
        if first:
            return first.position
        return self.worst.start if self.worst and self.grade.severity != "none" else None


def review(case_id: str) -> Review:
    with reading() as db:
        summary = queue.summary(db, case_id)
        grade = verdicts.load_grade(db, case_id)
        overruled = overrules.load(db, case_id)
        return Review(
            summary=summary,
            grade=grade,
            overrules=overruled,
            concerns={concern.position: concern for concern in standings.concerns(db, case_id, overruled)},
            worst=_worst(db, grade),
            names=people.names(db, case_id),
            people=people.keys(db, case_id),
            markers=evidence.load_markers(db, case_id),
            events=log.history(db, case_id),
            sources=evidence.source_files(db, case_id),
            twin=identity.open_question(db, case_id),
        )


def lines(case: Review, positions: Iterable[int]) -> list[Line]:
    with reading() as db:
        return conversation.lines(db, case.summary.id, positions, case.markers)


def positions_of(case: Review, message_ids: Sequence[str]) -> dict[str, int]:
    with reading() as db:
        return conversation.positions(db, case.summary.id, message_ids)


def search(case: Review, words: str) -> list[int]:
    with reading() as db:
        return conversation.saying(db, case.summary.id, queue.search_term(words))


def abuse_over_time(case: Review) -> list[activity.Step]:
    with reading() as db:
        return activity.steps(conversation.wall_clocks(db, case.summary.id), case.concerns)


def _worst(db: Connection, grade: Assessment) -> range | None:
    episode = grade.worst_episode
    if episode is None:
        return None
    ends = conversation.positions(db, grade.id, [episode.first, episode.last]).values()
    return range(min(ends), max(ends) + 1)

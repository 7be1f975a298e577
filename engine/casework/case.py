"""Finds and loads stored cases, and reads one with its conversation and its abuse over time."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import Connection, select

from engine.assessments import Assessment
from engine.casework import inbox, ratings
from engine.casework.inbox import Filters
from engine.casework.ratings import Rating
from engine.threads import Thread
from engine.workspace import arrivals, audit, standings
from engine.workspace.audit import Event
from engine.workspace.cases import (
    load_assessment,
    load_grade,
    load_original,
    load_thread,
    message_positions,
    person_keys,
    person_names,
    positions_saying,
    source_files,
    update_case,
    wall_clocks,
)
from engine.workspace.database import reading, writing
from engine.workspace.schema import CaseSummary, SourceFile, cases, sources
from engine.workspace.standings import Concern, Line, Overrules

MOST_STEPS = 40

_MINUTES = (1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720)
_WIDTHS = [timedelta(minutes=n) for n in _MINUTES] + [timedelta(days=n) for n in (1, 2, 3, 7, 14, 28)]
_DAY = timedelta(days=1)


@dataclass(frozen=True, slots=True, kw_only=True)
class ActivityStep:
    """Describes a bar of the chart. `position` is that of its first worrying message, or else of its first."""

    label: str
    worrying: int
    other: int
    position: int | None


def activity_steps(times: Sequence[datetime | None], worrying: Collection[int]) -> list[ActivityStep]:
    """Count the messages in steps: by time where most have one, and otherwise by their order."""
    known = [time for time in times if time]
    indexes, labels = _by_time(times, known) if len(known) * 2 > len(times) else _by_order(len(times))
    totals = Counter(indexes)
    bad = Counter(indexes[position] for position in worrying)
    first = {index: position for position, index in reversed(list(enumerate(indexes)))}
    first |= {indexes[position]: position for position in sorted(worrying, reverse=True)}
    return [
        ActivityStep(
            label=label, worrying=bad[index], other=totals[index] - bad[index], position=first.get(index)
        )
        for index, label in enumerate(labels)
    ]


def _by_time(times: Sequence[datetime | None], known: Sequence[datetime]) -> tuple[list[int], list[str]]:
    earliest, latest = min(known), max(known)
    least = (latest - earliest) / MOST_STEPS
    width = _WIDTHS[bisect_left(_WIDTHS, least)] if least <= _WIDTHS[-1] else _DAY * (least.days + 1)
    midnight = earliest.replace(hour=0, minute=0, second=0)
    start = midnight + (earliest - midnight) // width * width
    indexes, index = [], 0
    for time in times:
        # A message without a time counts with the one before it.
        index = (time - start) // width if time else index
        indexes.append(index)
    pattern = "%Y-%m-%d" if width >= _DAY else "%H:%M" if earliest.date() == latest.date() else "%m-%d %H:%M"
    return indexes, [f"{start + width * n:{pattern}}" for n in range(max(indexes) + 1)]


def _by_order(count: int) -> tuple[list[int], list[str]]:
    width = count // MOST_STEPS + 1
    return [position // width for position in range(count)], [f"#{n + 1}" for n in range(0, count, width)]


@dataclass(frozen=True, slots=True, kw_only=True)
class Case:
    """Holds a stored case. `assessment` is the one that holds, with overrules applied, and `machine` is the model's.

    The thread and both assessments have the case's id. `concerns` are by position, in order, and `worst` is
    the positions of the worst episode. `names` are by author, and so are `people`, whose keys are equal across
    cases for one person. `ratings` are by rater. `new` has the positions of what arrived since the last decision.
    """

    summary: CaseSummary
    thread: Thread
    assessment: Assessment
    machine: Assessment
    overrules: Overrules
    concerns: Mapping[int, Concern]
    worst: range | None
    new: Collection[int]
    names: Mapping[str, str]
    people: Mapping[str, str]
    ratings: Mapping[str, Rating]
    events: Sequence[Event]
    sources: Sequence[SourceFile]

    @property
    def has_workers_grade(self) -> bool:
        """Return whether the grade that holds is the one that a worker gave."""
        return self.overrules.grade is not None and self.overrules.grade == self.assessment.severity

    @property
    def opening_position(self) -> int | None:
        """Return where reading starts: at what is new, or else in the worst episode."""
        return min(self.new, default=self.worst_position)

    @property
    def worst_position(self) -> int | None:
        """Return the position of the worst episode's first urgent message, or of its first worrying one."""
        inside = [concern for concern in self.concerns.values() if concern.position in (self.worst or ())]
        first = min(inside, key=lambda concern: not concern.score.urgent_cues, default=None)
        if first:
            return first.position
        return self.worst.start if self.worst and self.assessment.severity != "none" else None


def load_case(case_id: str) -> Case:
    """Load a case with all its messages."""
    with reading() as db:
        return read_case(db, case_id)


def review(case_id: str) -> Case:
    """Load a case for its page, quickly however long it is: its thread and assessments have no messages.

    `review_lines` then loads those that are shown.
    """
    with reading() as db:
        return read_case(db, case_id, whole=False)


def read_case(db: Connection, case_id: str, *, whole: bool = True) -> Case:
    """Load a case within the caller's transaction, with its messages if it is wanted `whole`."""
    summary = inbox.summary(db, case_id)
    machine = load_assessment(db, case_id) if whole else load_grade(db, case_id)
    return Case(
        summary=summary,
        thread=load_thread(db, case_id, whole=whole),
        assessment=standings.load_standing(db, machine),
        machine=machine,
        overrules=standings.load_overrules(db, case_id),
        concerns={concern.position: concern for concern in standings.load_concerns(db, case_id)},
        worst=_worst(db, machine),
        new=arrivals.new_positions(db, case_id),
        names=person_names(db, case_id),
        people=person_keys(db, case_id),
        ratings=ratings.load(db, case_id)[case_id],
        events=audit.event_history(db, case_id),
        sources=source_files(db, case_id),
    )


def list_cases(filters: Filters | None = None) -> list[CaseSummary]:
    """List the cases, most urgent first, and last those that were not assessed."""
    with reading() as db:
        return inbox.summaries(db, *inbox.conditions(db, filters or Filters()))


def stored_ids() -> list[str]:
    """Return the ids of all the cases."""
    with reading() as db:
        return inbox.distinct_values(db, cases.c.id)


def cases_from(hash: str) -> list[str]:
    """Return the cases that an original file holds."""
    with reading() as db:
        return list(db.scalars(select(sources.c.case_id).distinct().where(sources.c.hash == hash)))


def scenario_names() -> list[str]:
    """Return the names of all the scenarios, in order."""
    with reading() as db:
        return inbox.distinct_values(db, cases.c.scenario)


def set_scenario(case_ids: Sequence[str], scenario: str | None) -> None:
    """Put cases in a scenario. None or an empty name takes them out of theirs."""
    with writing() as db:
        for case_id in case_ids:
            update_case(db, case_id, scenario=(scenario or "").strip() or None)


def original_file(hash: str) -> bytes:
    """Return the bytes of a file as it was added."""
    with reading() as db:
        return load_original(db, hash)


def review_lines(case: Case, positions: Iterable[int]) -> list[Line]:
    """Load the messages at these positions, with their scores."""
    with reading() as db:
        return standings.load_lines(db, case.summary.id, positions, case.thread.markers)


def positions_of(case: Case, message_ids: Sequence[str]) -> dict[str, int]:
    """Return the positions of these messages, by id."""
    with reading() as db:
        return message_positions(db, case.summary.id, message_ids)


def search(case: Case, words: str) -> list[int]:
    """Return the positions of the messages that hold these words."""
    with reading() as db:
        return positions_saying(db, case.summary.id, inbox.search_term(words))


def abuse_over_time(case: Case) -> list[ActivityStep]:
    """Count a case's worrying and other messages in steps of time."""
    with reading() as db:
        return activity_steps(wall_clocks(db, case.summary.id), case.concerns)


def _worst(db: Connection, grade: Assessment) -> range | None:
    episode = grade.worst_episode
    if episode is None:
        return None
    ends = message_positions(db, grade.id, [episode.first, episode.last]).values()
    return range(min(ends), max(ends) + 1)

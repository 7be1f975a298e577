"""Counts what people wrote and what was aimed at them, in one case and across cases. Nobody gets a score."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from sqlalchemy import Connection

from engine.assessments import Cue
from engine.casework import inbox
from engine.casework.case import Case
from engine.threads import instant
from engine.workspace import standings
from engine.workspace.cases import (
    Appearance,
    appearances_of,
    counts_by_author,
    merge_people,
    people_called,
    person_names,
    separate_person,
)
from engine.workspace.database import reading, writing
from engine.workspace.schema import CaseSummary
from engine.workspace.standings import Concern, Line

_MOST_NAMESAKES = 20


@dataclass(kw_only=True)
class Behaviour:
    """One author's messages in a case: all, those flagged, and others' flagged ones that are aimed at them.

    `aims` counts their flagged messages by the author at whom each is aimed, and `cues` their cues.
    """

    author: str
    messages: int = 0
    flagged: int = 0
    received: int = 0
    aims: Counter[str] = field(default_factory=Counter)
    cues: Counter[Cue] = field(default_factory=Counter)


@dataclass(frozen=True, slots=True, kw_only=True)
class Incident:
    """A worrying message that a person wrote, or else that was aimed at them."""

    case_id: str
    line: Line
    wrote: bool


@dataclass(frozen=True, kw_only=True)
class Timeline:
    """A person's `incidents`, oldest first, and the number of flagged messages that they `received`.

    `cases` and their participants' `names` are by case id.
    """

    appearances: Sequence[Appearance]
    cases: Mapping[str, CaseSummary]
    names: Mapping[str, Mapping[str, str]]
    incidents: Sequence[Incident]
    received: int


def conduct_in(case: Case) -> list[Behaviour]:
    """Return each participant's conduct. Those whom the abuse involves most come first."""
    with reading() as db:
        found = _count_conduct(db, case.summary.id, case.names, case.concerns.values())
    return sorted(found, key=lambda one: (-one.flagged - one.received, -one.cues.total(), -one.messages))


def timeline(person: str) -> Timeline:
    """Gather the worrying messages by or at a person, from every case that they appear in."""
    with reading() as db:
        appearances = appearances_of(db, person)
        cases = {each.case_id: inbox.summary(db, each.case_id) for each in appearances}
        names = {case_id: person_names(db, case_id) for case_id in cases}
        incidents, received = [], 0
        for case_id in cases:
            own = {each.author for each in appearances if each.case_id == case_id}
            concerns = standings.load_concerns(db, case_id)
            received += sum(one.received for one in _count_conduct(db, case_id, own, concerns))
            involving = (one.position for one in concerns if own & {one.author, one.score.aimed_at})
            incidents += [
                Incident(case_id=case_id, line=line, wrote=line.message.author in own)
                for line in standings.load_lines(db, case_id, involving)
            ]
    incidents.sort(key=lambda each: instant(each.line.message.time or cases[each.case_id].first_seen))
    return Timeline(appearances=appearances, cases=cases, names=names, incidents=incidents, received=received)


def _count_conduct(
    db: Connection, case_id: str, authors: Iterable[str], concerns: Iterable[Concern]
) -> list[Behaviour]:
    written = counts_by_author(db, case_id)
    found: dict[str | None, Behaviour] = {
        author: Behaviour(author=author, messages=written.get(author, 0)) for author in authors
    }
    for concern in concerns:
        score = concern.score
        victim = score.aimed_at if score.flagged else None
        if own := found.get(concern.author):
            own.flagged += bool(score.flagged)
            own.cues.update(score.cues or ())
            own.aims.update([victim] if victim else [])
        if other := found.get(victim):
            other.received += 1
    return list(found.values())


def find_people(name: str) -> list[tuple[Appearance, CaseSummary]]:
    """Return the people whose name or id holds `name`, each with one of their cases."""
    with reading() as db:
        found = people_called(db, inbox.search_term(name), _MOST_NAMESAKES)
        return [(each, inbox.summary(db, each.case_id)) for each in found]


def merge_alias(alias: str, person: str) -> None:
    """Make two people one. Where both are in one case, the attacks on them then add up."""
    with writing() as db:
        for case_id in merge_people(db, alias, person):
            standings.refresh(db, case_id)


def separate_account(account_id: int) -> None:
    """Undo a merge for one account."""
    with writing() as db:
        for case_id in separate_person(db, account_id):
            standings.refresh(db, case_id)

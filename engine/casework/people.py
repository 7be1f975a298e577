"""What people wrote and what was aimed at them, in one case and across cases. Nobody gets a score."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from engine.casework import decisions, inbox
from engine.casework.decisions import Concern
from engine.text.mentions import Mentions
from engine.threads import instant
from engine.workspace.cases import (
    Appearance,
    Line,
    appearances_of,
    counts_by_author,
    load_lines,
    merge_people,
    people_called,
    person_names,
    separate_person,
)
from engine.workspace.database import reading, writing
from engine.workspace.schema import CaseSummary

_MOST_NAMESAKES = 20


@dataclass(frozen=True, slots=True, kw_only=True)
class Conduct:
    """A participant's messages in a case: all, those flagged, and other people's worrying ones at them."""

    author: str
    messages: int
    flagged: int
    received: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Incident:
    """A worrying message that a person wrote, or else that was aimed at them."""

    case_id: str
    line: Line
    concern: Concern
    wrote: bool


@dataclass(frozen=True, kw_only=True)
class Timeline:
    """`incidents` are oldest first. `cases` and their participants' `names` are by case id."""

    appearances: Sequence[Appearance]
    cases: Mapping[str, CaseSummary]
    names: Mapping[str, Mapping[str, str]]
    incidents: Sequence[Incident]


def conduct_in(case_id: str) -> list[Conduct]:
    """Those whom the abuse involves most come first."""
    with reading() as db:
        names, counts = person_names(db, case_id), counts_by_author(db, case_id)
        worrying = _worrying(db, case_id, names)
    flagged = Counter(concern.author for concern, _, _ in worrying if concern.flagged)
    received = Counter(author for _, _, targets in worrying for author in targets)
    found = [
        Conduct(
            author=author, messages=counts.get(author, 0), flagged=flagged[author], received=received[author]
        )
        for author in names
    ]
    return sorted(found, key=lambda each: (-each.flagged - each.received, -each.messages))


def timeline(person: str) -> Timeline:
    with reading() as db:
        appearances = appearances_of(db, person)
        cases = {each.case_id: inbox.summary(db, each.case_id) for each in appearances}
        names = {case_id: person_names(db, case_id) for case_id in cases}
        incidents = []
        for case_id in cases:
            own = {each.author for each in appearances if each.case_id == case_id}
            incidents += [
                Incident(case_id=case_id, line=line, concern=concern, wrote=concern.author in own)
                for concern, line, targets in _worrying(db, case_id, names[case_id])
                if concern.author in own or own & targets
            ]
    incidents.sort(key=lambda each: instant(each.line.message.time or cases[each.case_id].first_seen))
    return Timeline(appearances=appearances, cases=cases, names=names, incidents=incidents)


def find_people(name: str) -> list[tuple[Appearance, CaseSummary]]:
    with reading() as db:
        found = people_called(db, inbox.search_term(name), _MOST_NAMESAKES)
        return [(each, inbox.summary(db, each.case_id)) for each in found]


def merge_alias(alias: str, person: str) -> None:
    with writing() as db:
        merge_people(db, alias, person)


def separate_account(account_id: int) -> None:
    with writing() as db:
        separate_person(db, account_id)


def _worrying(db: Connection, case_id: str, names: Mapping[str, str]) -> list[tuple[Concern, Line, set[str]]]:
    """Each worrying message, with the others whom it answers or names."""
    concerns = decisions.concerns(db, case_id, decisions.load(db, case_id))
    lines = load_lines(db, case_id, (concern.position for concern in concerns))
    mentions = Mentions(names)
    found = []
    for concern, line in zip(concerns, lines, strict=True):
        targets = mentions.targets(line.message, line.answers.author if line.answers else None)
        distress_only = not concern.flagged and concern.cues == ("self_harm",)
        found.append((concern, line, set() if distress_only else set(targets)))
    return found

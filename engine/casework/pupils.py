"""Keeps a pupil's record: their accounts and names, and one chronology across their cases. It holds no score.

A record is whatever is stored about one person key, so everyone who appears in a case has one.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal

from sqlalchemy import ColumnElement, Connection, Integer, and_, func, literal_column, or_, select, tuple_

from engine.casework import inbox
from engine.casework.actions import CaseAction, load_actions
from engine.casework.naming import tidied_name
from engine.errors import InputError, WorkspaceError
from engine.phrases import N_, Phrase
from engine.text import fold
from engine.threads import Marker, instant
from engine.workspace import audit, schema, standings
from engine.workspace.audit import Event
from engine.workspace.cases import (
    SCORE_COLUMNS,
    SCORED_MESSAGES,
    Appearance,
    appearances_of,
    load_markers,
    merge_people,
    message_from,
    person_names,
    score_from,
    separate_person,
)
from engine.workspace.database import reading, writing
from engine.workspace.pupil_notes import load_typed, save_typed
from engine.workspace.scenarios import forget_scenarios
from engine.workspace.schema import (
    OPEN,
    WORRYING,
    CaseSummary,
    accounts,
    among,
    cases,
    events,
    messages,
    participants,
    pupils,
    scores,
    targets,
    threads,
)
from engine.workspace.standings import Concern, Line

MOST_FOUND = 20
# Only a public account is in more cases, and its record would be slow to open.
MOST_READ = 200

# The entries of a log that say what was decided and done, unlike those that correct or tidy the evidence.
WORK: tuple[audit.Kind, ...] = (
    *(
        "decision",
        "outcome",
        "bullying_kind",
        "note",
        "assignment",
        "returned",
        "danger",
        "attacks",
        "review",
        "reviewed",
    ),
    *("action", "action_changed", "action_done", "action_dropped"),
)

# "near" is what isn't known to be by or at the pupil but still concerns them, such as being removed from a group.
Part = Literal["received", "wrote", "near", "work"]


@dataclass(frozen=True, slots=True)
class Entry:
    """One entry of a chronology: a worrying message, an event in a chat, or an entry of a case's log."""

    case_id: str
    part: Part
    what: Concern | Marker | Event

    @property
    def time(self) -> datetime | None:
        """When it happened: as the chat has it, or for a log's entry on this computer's clock."""
        if not isinstance(self.what, Event):
            return self.what.time
        at = self.what.at.astimezone()
        # An action may be recorded days after it was done.
        done_on = self.what.value if self.what.kind == "action_done" else None
        return datetime.combine(date.fromisoformat(done_on), at.timetz()) if done_on else at


@dataclass(frozen=True, kw_only=True)
class PupilRecord:
    """Holds a pupil's record. `typed_names` and `summary` are a worker's, and the `chronology` is oldest first.

    `attacked_in` are the cases whose target they are, and `involved_in` also those with a worrying message by or at
    them. What was done in a case in which they were merely present is no part of their record. The chronology
    draws on at most `MOST_READ` cases.
    """

    person: str
    appearances: Sequence[Appearance]
    typed_names: Sequence[str]
    summary: str
    attacked_in: Collection[str]
    involved_in: Collection[str]
    chronology: Sequence[Entry]

    @property
    def name(self) -> str:
        """The name that a worker gave first, or else that of their first account."""
        return self.typed_names[0] if self.typed_names else self.appearances[0].name

    @property
    def case_ids(self) -> list[str]:
        """Every case that they appear in, oldest first."""
        return list(dict.fromkeys(each.case_id for each in self.appearances))

    @property
    def extent(self) -> Phrase | None:
        """What to say if some of their cases are missing from the chronology, and so from every count of it."""
        if (count := len(self.case_ids)) <= MOST_READ:
            return None
        template = N_("Only {shown} of their {count} cases are counted: the urgent ones and the latest.")
        return Phrase(template, {"shown": MOST_READ, "count": f"{count:,}"})

    def concerns(self, *parts: Part) -> list[tuple[str, Concern]]:
        """Return the worrying messages of these parts of the chronology, each with its case's id."""
        return [
            (entry.case_id, entry.what)
            for entry in self.chronology
            if entry.part in parts and isinstance(entry.what, Concern)
        ]

    @property
    def received(self) -> int:
        """The number of flagged messages that were aimed at them."""
        return sum(bool(concern.score.flagged) for _, concern in self.concerns("received"))


def pupil_record(person: str) -> PupilRecord | None:
    """Return a person's record, or None if no case has them."""
    with reading() as db:
        if not (appearances := appearances_of(db, person)):
            return None
        own: dict[str, set[str]] = {case_id: set() for case_id in _cases_to_read(db, person)}
        for each in appearances:
            own.get(each.case_id, set()).add(each.author)
        attacked_in = set(db.scalars(_ATTACKED.with_only_columns(cases.c.id).filter(_is(person))))
        entries = [*_messages(db, person, own, attacked_in), *_chat_events(db, own, attacked_in)]
        involved_in = attacked_in | {entry.case_id for entry in entries}
        entries += _work(db, involved_in.intersection(own))
        opened = select(cases.c.id, cases.c.first_seen).where(among(cases.c.id, own))
        first_seen = {row.id: row.first_seen for row in db.execute(opened)}
        typed_names, summary = load_typed(db, person)
    entries.sort(key=lambda entry: moment(entry.time or first_seen[entry.case_id]))
    return PupilRecord(
        person=person,
        appearances=appearances,
        typed_names=typed_names,
        summary=summary,
        attacked_in=attacked_in,
        involved_in=involved_in,
        chronology=entries,
    )


def moment(time: datetime) -> float:
    """Return seconds by which to order a chat's times among a log's. A wall clock counts as this computer's."""
    return instant(time if time.tzinfo else time.replace(tzinfo=_LOCAL))


_LOCAL = datetime.now().astimezone().tzinfo
_PRESENT = participants.join(accounts)
_ATTACKED = select(accounts.c.person).select_from(
    _PRESENT.join(cases).join(
        schema.standings,
        and_(schema.standings.c.case_id == cases.c.id, schema.standings.c.target == participants.c.author),
    )
)


def _is(person: str) -> ColumnElement[bool]:
    return accounts.c.person == person


def _cases_to_read(db: Connection, person: str) -> Sequence[str]:
    query = select(cases.c.id).select_from(_PRESENT.join(cases).join(schema.standings)).where(_is(person))
    order = schema.standings.c.urgent.desc(), cases.c.last_activity.desc()
    return db.scalars(query.group_by(cases.c.id).order_by(*order).limit(MOST_READ)).all()


def written_by(person: str) -> ColumnElement[bool]:
    """Return the condition that a row of `messages` was sent from one of a person's accounts."""
    own = select(participants.c.case_id, participants.c.author).select_from(_PRESENT).where(_is(person))
    return tuple_(messages.c.case_id, messages.c.author).in_(own)


def _messages(
    db: Connection, person: str, own: Mapping[str, set[str]], attacked_in: Collection[str]
) -> Iterator[Entry]:
    for case_id, concern in _candidates(db, person, own):
        score = concern.score
        if concern.author in own[case_id]:
            yield Entry(case_id, "wrote", concern)
        elif score.aimed_at in own[case_id]:
            yield Entry(case_id, "received", concern)
        elif score.aimed_at is None and score.cues and case_id in attacked_in:
            yield Entry(case_id, "near", concern)


def _candidates(db: Connection, person: str, case_ids: Collection[str]) -> Iterator[tuple[str, Concern]]:
    """Yield the worrying messages that may concern a person, in each case's order."""
    standing = schema.standings
    changed = select(standing.c.case_id).where(among(standing.c.case_id, case_ids))
    corrected = db.scalars(changed.where(func.length(standing.c.corrections) > len("{}"))).all()
    for case_id in corrected:
        yield from ((case_id, concern) for concern in standings.load_concerns(db, case_id))
    author = participants.c.author
    rows = db.execute(
        select(*messages.c["case_id", "position", "id", "author", "time", "text", "details"], *SCORE_COLUMNS)
        .select_from(SCORED_MESSAGES.join(_PRESENT, participants.c.case_id == messages.c.case_id))
        .where(_is(person), among(participants.c.case_id, set(case_ids).difference(corrected)), WORRYING)
        .where(or_(messages.c.author == author, scores.c.aimed_at == author, scores.c.cues != ""))
        .distinct()
        .order_by(messages.c.case_id, messages.c.position)
    )
    for row in rows:
        message = message_from(row)
        yield row.case_id, Concern(row.position, message.writer, message.time, score_from(row))


def _chat_events(
    db: Connection, own: Mapping[str, set[str]], attacked_in: Collection[str]
) -> Iterator[Entry]:
    """Yield their removals from a group and, where they are attacked, their leaving it and its renamings."""
    kinds = (func.instr(threads.c.markers, f'"{kind}"') > 0 for kind in ("left", "removed", "renamed"))
    for case_id in db.scalars(
        select(threads.c.case_id).where(among(threads.c.case_id, own), or_(*kinds))
    ).all():
        for marker in load_markers(db, case_id):
            telling = marker.kind == "renamed" or (
                marker.kind == "left" and (marker.subject or marker.author) in own[case_id]
            )
            if (marker.kind == "removed" and marker.subject in own[case_id]) or (
                telling and case_id in attacked_in
            ):
                yield Entry(case_id, "near", marker)


def _work(db: Connection, case_ids: Collection[str]) -> Iterator[Entry]:
    query = select(*events.c["case_id", "at", "who", "kind", "subject", "value", "text"])
    query = query.where(among(events.c.case_id, case_ids), events.c.kind.in_(WORK))
    for row in db.execute(query.order_by(events.c.id)):
        values = row._asdict()
        yield Entry(values.pop("case_id"), "work", Event(**values))


def open_actions(record: PupilRecord) -> list[CaseAction]:
    """Return what is still to be done in the cases that involve a pupil, the soonest first."""
    with reading() as db:
        return [one for one in load_actions(db, record.involved_in) if one.done_at is None]


@dataclass(frozen=True, kw_only=True)
class Setting:
    """Holds what it takes to show some entries: their `cases` and those cases' `names`, and their messages.

    `lines` are by case id and position.
    """

    cases: Mapping[str, CaseSummary]
    names: Mapping[str, Mapping[str, str]]
    lines: Mapping[tuple[str, int], Line]


def setting_of(case_ids: Iterable[str], positions: Iterable[tuple[str, int]] = ()) -> Setting:
    """Load some cases' summaries and names, and the messages at these positions of these or other cases."""
    wanted: dict[str, list[int]] = {case_id: [] for case_id in case_ids}
    for case_id, position in positions:
        wanted.setdefault(case_id, []).append(position)
    with reading() as db:
        return Setting(
            cases={case.id: case for case in inbox.summaries(db, among(cases.c.id, wanted))},
            names={case_id: person_names(db, case_id) for case_id in wanted},
            lines={
                (case_id, line.position): line
                for case_id, own in wanted.items()
                if own
                for line in standings.load_lines(db, case_id, own)
            },
        )


def names_of(people: Collection[str]) -> dict[str, list[str]]:
    """Return the names on these people's records and accounts. A code name is an insult, and only finds them."""
    with reading() as db:
        return _names(db, people)


def _names(db: Connection, people: Collection[str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {person: [] for person in people}
    for row in db.execute(select(pupils.c.person, pupils.c.names).where(among(pupils.c.person, people))):
        found[row.person] += row.names
    theirs = among(accounts.c.person, people)
    for row in db.execute(
        select(accounts.c.person, participants.c.name).select_from(_PRESENT).where(theirs).distinct()
    ):
        found[row.person].append(row.name)
    return {person: list(dict.fromkeys(names)) for person, names in found.items()}


_CODE_NAMES = select(accounts.c.person, targets.c.name, targets.c.code_names).select_from(
    targets.join(
        _PRESENT, and_(participants.c.case_id == targets.c.case_id, participants.c.author == targets.c.author)
    )
)


@dataclass(frozen=True, slots=True, kw_only=True)
class FoundPupil:
    """Describes a person in a list: all their `names`, the one to call them by first, and their latest `case`."""

    person: str
    names: Sequence[str]
    case_count: int
    case: CaseSummary


def find_pupils(name: str) -> list[FoundPupil]:
    """Return the people with `name` in any of their names or ids, first those who have a record or are attacked."""
    if not (term := inbox.search_term(name)):
        return []
    with reading() as db:
        typed = db.execute(select(pupils.c.person, pupils.c.names))
        known = [*typed, *((row.person, [row.name, *row.code_names]) for row in db.execute(_CODE_NAMES))]
        people = [person for person, names in known if any(term in fold(one) for one in names)]
        called = func.instr(participants.c.folded, term) > 0
        people += db.scalars(_ATTACKED.where(called).distinct().limit(MOST_FOUND))
        # The shortest names come first, so that "Al" is found among any number of Alices.
        # Grouping by an expression keeps SQLite to one quick scan, where the column would send it through an index.
        shortest = func.min(func.length(participants.c.name)).label("length")
        others = (
            select(participants.c.account_id, shortest).where(called).group_by(participants.c.account_id + 0)
        )
        first = others.order_by(shortest).limit(MOST_FOUND).subquery()
        people += db.scalars(
            select(accounts.c.person)
            .join(first, first.c.account_id == accounts.c.id)
            .order_by(first.c.length)
        )
        return _listed(db, people)


def attacked_lately() -> list[FoundPupil]:
    """Return those who seem to be attacked in the open cases that were last worked on, in the order of their names."""
    query = _ATTACKED.where(cases.c.status.in_(OPEN)).group_by(accounts.c.person)
    with reading() as db:
        people = db.scalars(query.order_by(func.max(cases.c.last_activity).desc()).limit(MOST_FOUND)).all()
        return sorted(_listed(db, people), key=lambda pupil: fold(pupil.names[0]))


def _listed(db: Connection, people: Iterable[str]) -> list[FoundPupil]:
    names = _names(db, list(dict.fromkeys(people))[:MOST_FOUND])
    # Beside `max`, SQLite takes a bare column from the row that has the maximum.
    case_id, newest = participants.c.case_id, func.max(literal_column("participants.rowid", Integer))
    query = select(
        accounts.c.person, case_id.label("id"), func.count(case_id.distinct()).label("total"), newest
    )
    query = query.select_from(_PRESENT)
    rows = db.execute(query.where(among(accounts.c.person, names)).group_by(accounts.c.person))
    latest = {row.person: row for row in rows}
    summaries = {
        case.id: case for case in inbox.summaries(db, among(cases.c.id, (row.id for row in latest.values())))
    }
    return [
        FoundPupil(
            person=person, names=own, case_count=latest[person].total, case=summaries[latest[person].id]
        )
        for person, own in names.items()
        if person in latest
    ]


def set_names(person: str, names: Iterable[str], *, who: str, seen: Collection[str] | None = None) -> None:
    """Give a record the names that it is found by, beside its accounts'. The first is its title.

    Names that another window has added since the worker had `seen` them stay.
    """
    tidied = list(map(tidied_name, names))
    with writing() as db:
        stored, summary = load_typed(db, person)
        unseen = [name for name in stored if seen is not None and name not in seen]
        save_typed(db, person, filter(None, [*tidied, *unseen]), summary)
        _log_change(db, person, who)
    forget_scenarios()


def set_summary(person: str, text: str, *, who: str, seen: str | None = None) -> None:
    """Give a record a worker's summary, unless it is no longer the one that they have `seen`."""
    with writing() as db:
        names, stored = load_typed(db, person)
        refuse_if_rewritten(stored, seen)
        save_typed(db, person, names, text.strip())
        _log_change(db, person, who)


def refuse_if_rewritten(stored: str, seen: str | None) -> None:
    """Raise `WorkspaceError` if another window has changed a summary since it was `seen`."""
    if seen not in (None, stored):
        raise WorkspaceError(
            N_("The summary changed in another window, so nothing was saved. Read the change and try again.")
        )


def merge_alias(alias: str, person: str, *, who: str) -> None:
    """Make two people one. Where both are in one case, the attacks on them then add up."""
    with writing() as db:
        _log_change(db, alias, who)
        _log_change(db, person, who)
        for case_id in merge_people(db, alias, person):
            standings.refresh(db, case_id)


def separate_account(account_id: int, *, who: str) -> None:
    """Make one account a person of its own. What workers typed stays with the other accounts."""
    with writing() as db:
        _log_change(db, db.scalar(select(accounts.c.person).filter_by(id=account_id)) or "", who)
        for case_id in separate_person(db, account_id):
            standings.refresh(db, case_id)


def _log_change(db: Connection, person: str, who: str) -> None:
    if not (case_ids := {each.case_id for each in appearances_of(db, person)}):
        raise InputError(N_("This record was merged or deleted in another window."))
    audit.append_access(db, sorted(case_ids), "record_change", who)

"""Keeps what a worker chose for the brief of a case or a pupil: a summary, and the messages that they picked.

A pick and a case's summary are entries of the case's log, so they follow it through merges and splits. A pupil's
brief takes those picks of their cases that concern them.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import chain, zip_longest
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, and_, func, select

from engine.assessments import Cue
from engine.casework import inbox, pupils
from engine.casework.pupils import PupilRecord
from engine.errors import InputError
from engine.phrases import N_
from engine.workspace import audit, standings
from engine.workspace.cases import case_row, message_positions, update_case
from engine.workspace.database import reading, writing
from engine.workspace.schema import among, events, messages
from engine.workspace.standings import Concern

MOST_FOUND = 200

_FIRST: tuple[Cue, ...] = ("self_harm", "threat", "incitement", "private_info")


class Place(NamedTuple):
    """Says where a message is."""

    case_id: str
    position: int


@dataclass(frozen=True, kw_only=True)
class Subject:
    """Holds what a brief is about: the case with this `id`, or else the pupil who has this key and `record`.

    `concerns` are its worrying messages with their cases' ids, oldest first.
    """

    id: str
    record: PupilRecord | None
    summary: str
    concerns: Sequence[tuple[str, Concern]]
    picks: Sequence[Place]

    @property
    def ranked(self) -> list[Place]:
        """The worrying messages, the most pressing first."""
        places = [Place(case_id, concern.position) for case_id, concern in self.concerns]
        return [places[index] for index in most_pressing([concern for _, concern in self.concerns])]


def most_pressing(concerns: Sequence[Concern]) -> list[int]:
    """Rank worrying messages, given oldest first, and return their indexes.

    The gravest of each sign of danger leads, since one of them is easily lost among many insults. Then come the
    newest, every other urgent one, and by turns two of the gravest and one of the newest.
    """
    newest = list(reversed(range(len(concerns))))
    gravest = sorted(newest, key=lambda index: concerns[index].score.gravity, reverse=True)
    by_cue = sorted(newest, key=lambda index: not concerns[index].score.urgent_cues)
    leading = [
        next((one for one in by_cue if cue in (concerns[one].score.cues or ())), None) for cue in _FIRST
    ]
    urgent = [index for index in newest if concerns[index].score.urgent_cues]
    ranked = chain(
        leading, gravest[:1], newest[:1], urgent, *zip_longest(gravest[::2], gravest[1::2], newest)
    )
    return [index for index in dict.fromkeys(ranked) if index is not None]


def subject_of(id: str) -> Subject:
    """Return the case with this id or the pupil with this key, or raise `InputError` if there is neither."""
    record = pupils.pupil_record(id)
    with reading() as db:
        if record is None:
            case_row(db, id)
            concerns = [(id, concern) for concern in standings.load_concerns(db, id)]
            picks = [place for place, _ in _picks(db, [id])]
            return Subject(id=id, record=None, summary=_summary(db, id), concerns=concerns, picks=picks)
        concerns = record.concerns("received", "wrote", "near")
        worrying = {Place(case_id, concern.position) for case_id, concern in concerns}
        own = {(each.case_id, each.author) for each in record.appearances}
        picks = [
            place
            for place, author in _picks(db, record.case_ids)
            if place.case_id in record.attacked_in or place in worrying or (place.case_id, author) in own
        ]
    return Subject(id=id, record=record, summary=record.summary, concerns=concerns, picks=picks)


def _picks(db: Connection, case_ids: Collection[str]) -> list[tuple[Place, str | None]]:
    """Return the messages whose latest entry says that they are picked, with their authors."""
    latest = select(func.max(events.c.id)).where(among(events.c.case_id, case_ids), events.c.kind == "pick")
    query = select(*messages.c["case_id", "position", "author"]).join_from(
        events, messages, and_(messages.c.case_id == events.c.case_id, messages.c.id == events.c.subject)
    )
    picked = events.c.id.in_(latest.group_by(events.c.case_id, events.c.subject)) & events.c.value.is_not(
        None
    )
    rows = db.execute(query.where(picked).order_by(messages.c.time, messages.c.position))
    return [(Place(row.case_id, row.position), row.author) for row in rows]


def _summary(db: Connection, case_id: str) -> str:
    query = select(events.c.text).filter_by(case_id=case_id, kind="summary")
    return db.scalar(query.order_by(events.c.id.desc())) or ""


def set_picked(case_id: str, message_id: str, picked: bool, *, who: str) -> None:
    """Pick a message for the brief, or take it off."""
    with writing() as db:
        position = message_positions(db, case_id, [message_id]).get(message_id)
        if position is None:
            raise InputError(N_("Case {id} has no message {message}."), id=case_id, message=message_id)
        if picked != any(place.position == position for place, _ in _picks(db, [case_id])):
            update_case(db, case_id, last_activity=datetime.now(UTC))
            audit.append_event(
                db, case_id, "pick", who=who, subject=message_id, value="picked" if picked else None
            )


def set_summary(subject: Subject, text: str, *, who: str) -> None:
    """Replace a brief's summary, unless another window has done so since the `subject` was loaded."""
    if text.strip() == subject.summary:
        return
    if subject.record:
        pupils.set_summary(subject.id, text, who=who, seen=subject.summary)
        return
    with writing() as db:
        case_row(db, subject.id)
        pupils.refuse_if_rewritten(_summary(db, subject.id), subject.summary)
        update_case(db, subject.id, last_activity=datetime.now(UTC))
        audit.append_event(db, subject.id, "summary", who=who, text=text.strip())


def messages_saying(subject: Subject, words: str) -> list[Place]:
    """Return the newest messages that hold these words and could be picked. With no words, any message does."""
    saying = func.instr(messages.c.folded, inbox.search_term(words)) > 0
    query = select(messages.c.case_id, messages.c.position).where(saying, _within(subject))
    with reading() as db:
        rows = db.execute(
            query.order_by(messages.c.time.desc(), messages.c.position.desc()).limit(MOST_FOUND)
        )
        return [Place(*row) for row in rows]


def _within(subject: Subject) -> ColumnElement[bool]:
    if (record := subject.record) is None:
        return messages.c.case_id == subject.id
    own = pupils.written_by(record.person)
    return among(messages.c.case_id, record.case_ids) & (among(messages.c.case_id, record.attacked_in) | own)

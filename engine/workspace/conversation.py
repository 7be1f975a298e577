"""Reads a case a page at a time, so that the longest chat opens as fast as the shortest."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, func, select

from engine.assessments import MessageScore
from engine.threads import Marker, Message
from engine.workspace import evidence
from engine.workspace.tables import among, messages, scores
from engine.workspace.verdicts import SCORED_MESSAGES, score_from


@dataclass(frozen=True, slots=True, kw_only=True)
class Line:
    """A message with the machine's score, the message that it answers and the markers that follow it."""

    position: int
    message: Message
    score: MessageScore
    answers: Message | None
    markers: tuple[Marker, ...]


def lines(
    db: Connection, case_id: str, positions: Iterable[int], markers: Iterable[Marker] = ()
) -> list[Line]:
    score_columns = scores.c["abuse", "flagged", "cues", "urgent_cues", "weights"]
    query = select(messages, *score_columns).select_from(SCORED_MESSAGES).where(messages.c.case_id == case_id)
    rows = db.execute(query.where(among(messages.c.position, positions)).order_by(messages.c.position)).all()
    found = [evidence.message_from(row) for row in rows]
    answered = by_id(db, case_id, {message.reply_to for message in found if message.reply_to})
    following = defaultdict[str | None, list[Marker]](list)
    for marker in markers:
        following[marker.after].append(marker)
    return [
        Line(
            position=row.position,
            message=message,
            score=score_from(row),
            answers=answered.get(message.reply_to or ""),
            markers=tuple(following[message.id]),
        )
        for row, message in zip(rows, found, strict=True)
    ]


def by_id(db: Connection, case_id: str, ids: Collection[str]) -> dict[str, Message]:
    rows = db.execute(messages.select().where(messages.c.case_id == case_id, messages.c.id.in_(ids)))
    return {row.id: evidence.message_from(row) for row in rows}


def positions(db: Connection, case_id: str, ids: Collection[str]) -> dict[str, int]:
    query = select(messages.c.id, messages.c.position).where(messages.c.case_id == case_id)
    return {row.id: row.position for row in db.execute(query.where(among(messages.c.id, ids)))}


def saying(db: Connection, case_id: str, term: str) -> list[int]:
    query = select(messages.c.position).where(messages.c.case_id == case_id)
    return list(
        db.scalars(query.where(func.instr(messages.c.folded, term) > 0).order_by(messages.c.position))
    )


def wall_clocks(db: Connection, case_id: str) -> list[datetime | None]:
    """Each message's time as written, without its offset."""
    query = select(func.substr(messages.c.time, 1, 19)).where(messages.c.case_id == case_id)
    return [
        time and datetime.fromisoformat(time)
        for time in db.scalars(query.order_by(messages.c.position)).all()
    ]


def counts_by_author(db: Connection, case_id: str) -> dict[str, int]:
    query = select(messages.c.author, func.count().label("total")).where(messages.c.case_id == case_id)
    return {row.author: row.total for row in db.execute(query.group_by(messages.c.author))}

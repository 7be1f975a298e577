"""Deals a set's messages to a rater in their context, and stores the answers.

Raters answer blind: they are shown neither the model's score nor each other's answers. Those are disclosed only
to settle a disagreement, and from then on nobody's own answer to that message changes, so settling never raises
the agreement.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal, get_args

from sqlalchemy import Connection, Row, Select, func, select

from engine.errors import InputError
from engine.lab.labelling import sets
from engine.workspace.accounts import Account
from engine.workspace.database import reading, writing
from engine.workspace.schema import among
from engine.workspace.schema import labelling_answers as answers
from engine.workspace.schema import labelling_messages as messages

Answer = Literal["abusive", "harmless", "unsure"]
ANSWERS: tuple[Answer, ...] = get_args(Answer)

BEFORE, AFTER = 6, 2
_AHEAD, _BEHIND = 30, 15
_CONTEXT_CHARACTERS = 400


@dataclass(frozen=True, kw_only=True)
class ContextLine:
    """One message as a rater sees it.

    `note` says how it bears on the one to label, and `gap` that the messages just before it are left out.
    """

    position: int
    author: str | None
    time: str | None
    text: str
    note: str
    gap: bool


@dataclass(frozen=True, kw_only=True)
class Prompt:
    """A message to label among the `lines` around it, with any earlier `answer`. `disclosed` are the raters' own."""

    position: int
    lines: Sequence[ContextLine]
    answer: Answer | None
    disclosed: Mapping[str, Answer]


@dataclass(frozen=True, kw_only=True)
class Deck:
    """The latest messages that were answered, oldest first, and the next that wait, with the count of each kind."""

    behind: Sequence[Prompt]
    ahead: Sequence[Prompt]
    done: int
    left: int


def raters_of(set_id: str, account: Account) -> list[str]:
    """Return the names of those who have answered or settled anything in the set."""
    with reading() as db:
        sets.opened(db, set_id, account)
        return list(db.scalars(select(answers.c.rater).distinct().filter_by(set_id=set_id).order_by("rater")))


def labelling_deck(set_id: str, rater: str, account: Account) -> Deck:
    """Deal the messages that the rater has yet to answer, the least certain first.

    Those that someone else has answered come before the rest, so that raters overlap even after a new sorting.
    """
    own = _answers(set_id, settles=False).filter_by(rater=account.name or rater)
    open_ones = select(messages.c.position).filter_by(set_id=set_id, disclosed=False)
    waiting = open_ones.where(messages.c.certainty.is_not(None), messages.c.position.not_in(own))
    unanswered = messages.c.position.not_in(_answers(set_id, settles=False))
    with reading() as db:
        sets.opened(db, set_id, account)
        ahead = db.scalars(
            waiting.order_by(unanswered, messages.c.certainty, messages.c.position).limit(_AHEAD)
        ).all()
        behind = _latest(db, own.where(answers.c.position.in_(open_ones)))
        return _deck(db, set_id, behind, ahead, {}, done=_count(db, own), left=_count(db, waiting))


def settling_deck(set_id: str, account: Account) -> Deck:
    """Deal the messages that one rater calls abusive and another harmless, with their answers, which closes them."""
    settled = _answers(set_id, settles=True)
    decided = _answers(set_id, settles=False).where(answers.c.answer != "unsure")
    disputed = decided.group_by(answers.c.position).having(func.count(answers.c.answer.distinct()) > 1)
    waiting = disputed.where(answers.c.position.not_in(settled.correlate(None)))
    with writing() as db:
        sets.opened(db, set_id, account)
        ahead, behind = (
            db.scalars(waiting.order_by(answers.c.position).limit(_AHEAD)).all(),
            _latest(db, settled),
        )
        db.execute(
            messages.update().filter_by(set_id=set_id).where(among(messages.c.position, ahead)),
            {"disclosed": True},
        )
        given = _answers(set_id, settles=False).add_columns(answers.c.rater, answers.c.answer)
        disclosed: dict[int, dict[str, Answer]] = {}
        for row in db.execute(given.where(among(answers.c.position, [*behind, *ahead])).order_by("rater")):
            disclosed.setdefault(row.position, {})[row.rater] = row.answer
        return _deck(db, set_id, behind, ahead, disclosed, done=_count(db, settled), left=_count(db, waiting))


def save_answers(
    set_id: str, rater: str, given: Sequence[tuple[int, Answer]], account: Account, *, settles: bool = False
) -> int:
    """Store answers by their messages' positions, each in place of the rater's earlier one or the earlier settlement.

    Under sign-in the rater is the account, whatever `rater` says. Return how many came too late, because their
    message had been disclosed or deleted. Giving the same answers again changes nothing.
    """
    rater = account.name or rater.strip()
    if not rater or any(answer not in ANSWERS for _, answer in given):
        raise InputError(
            "An answer needs a rater's name, and is one of: {answers}.", answers=", ".join(ANSWERS)
        )
    late = 0
    with writing() as db:
        sets.opened(db, set_id, account)
        for position, answer in given:
            place = {"set_id": set_id, "position": position}
            earlier = place | {"settles": settles} | ({} if settles else {"rater": rater})
            if db.scalar(select(answers.c.answer).filter_by(**earlier)) == answer:
                continue
            if db.scalar(select(messages.c.disclosed).filter_by(**place)) != settles:
                late += 1
                continue
            db.execute(answers.delete().filter_by(**earlier))
            db.execute(
                answers.insert(), earlier | {"rater": rater, "answer": answer, "at": datetime.now(UTC)}
            )
        sets.change(db, set_id)
    return late


def _answers(set_id: str, *, settles: bool) -> Select[Any]:
    return select(answers.c.position).filter_by(set_id=set_id, settles=settles)


def _count(db: Connection, query: Select[Any]) -> int:
    return db.execute(select(func.count()).select_from(query.subquery())).scalar_one()


def _latest(db: Connection, query: Select[Any]) -> dict[int, Answer]:
    rows = db.execute(query.add_columns(answers.c.answer).order_by(answers.c.at.desc()).limit(_BEHIND)).all()
    return {row.position: row.answer for row in reversed(rows)}


def _deck(
    db: Connection,
    set_id: str,
    behind: Mapping[int, Answer],
    ahead: Sequence[int],
    disclosed: Mapping[int, Mapping[str, Answer]],
    *,
    done: int,
    left: int,
) -> Deck:
    def rows_at(positions: Sequence[int | None]) -> dict[int, Row[Any]]:
        query = messages.select().filter_by(set_id=set_id).where(among(messages.c.position, positions))
        return {row.position: row for row in db.execute(query)}

    def around(row: Row[Any]) -> list[int]:
        nearby = range(row.position - BEFORE, row.position + AFTER + 1)
        return sorted({row.first, *nearby, row.position if row.parent is None else row.parent})

    asked = rows_at([*behind, *ahead])
    rows = rows_at([at for row in asked.values() for at in around(row)])

    def prompt(position: int) -> Prompt:
        own = asked[position]
        shown = [at for at in around(own) if at in rows and rows[at].thread_id == own.thread_id]
        lines = [_line(rows[at], own, gap=at != own.first and at - 1 not in shown) for at in shown]
        return Prompt(
            position=position, lines=lines, answer=behind.get(position), disclosed=disclosed.get(position, {})
        )

    return Deck(behind=list(map(prompt, behind)), ahead=list(map(prompt, ahead)), done=done, left=left)


def _line(row: Row[Any], asked: Row[Any], *, gap: bool) -> ContextLine:
    text, time = row.record["text"], row.record.get("time")
    if row.position != asked.position and len(text) > _CONTEXT_CHARACTERS:
        text = text[:_CONTEXT_CHARACTERS] + "…"
    notes = {
        "opens the thread": row.position == row.first,
        "it replies to this": row.position == asked.parent,
        "forwarded": "forwarded_from" in row.record,
    }
    return ContextLine(
        position=row.position,
        author=row.record.get("author"),
        time=time and f"{datetime.fromisoformat(time):%d %b %Y %H:%M}",
        text=text,
        note=", ".join(note for note, holds in notes.items() if holds),
        gap=gap,
    )

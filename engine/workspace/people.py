"""Who is who across cases. Authors are scoped to their source, and only a worker merges aliases."""

import secrets
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, func, literal_column, select

from engine.text import fold
from engine.workspace.tables import accounts, cases, participants

_APPEARANCES = select(
    *participants.c["case_id", "author", "name", "account_id"], accounts.c.person
).select_from(participants.join(accounts).join(cases))


@dataclass(frozen=True, slots=True, kw_only=True)
class Appearance:
    """One of a person's accounts in one case."""

    person: str
    account_id: int
    case_id: str
    author: str
    name: str


def keys(db: Connection, case_id: str) -> dict[str, str]:
    """Each author's person key."""
    query = select(participants.c.author, accounts.c.person).join(accounts)
    return {row.author: row.person for row in db.execute(query.where(participants.c.case_id == case_id))}


def names(db: Connection, case_id: str) -> dict[str, str]:
    """Each author's name, in the order of first appearance."""
    query = select(participants.c.author, participants.c.name).where(participants.c.case_id == case_id)
    return {row.author: row.name for row in db.execute(query.order_by(literal_column("rowid")))}


def names_in_scenario(db: Connection, scenario: str) -> dict[str, str]:
    """In the order of first appearance. Where two sources use one id, the later name is its own key."""
    query = select(participants.c.author, participants.c.name).join(cases).where(cases.c.scenario == scenario)
    names: dict[str, str] = {}
    for row in db.execute(query.order_by(literal_column("participants.rowid"))):
        if names.setdefault(row.author, row.name) != row.name:
            names[row.name] = row.name
    return names


def appearances(db: Connection, person: str) -> list[Appearance]:
    rows = db.execute(_APPEARANCES.where(accounts.c.person == person).order_by(cases.c.first_seen))
    return [Appearance(**row._asdict()) for row in rows]


def called(db: Connection, term: str, limit: int) -> list[Appearance]:
    """One appearance of each person whose folded name or id holds `term`."""
    rows = db.execute(_APPEARANCES.where(func.instr(cases.c.folded, term) > 0))
    found: dict[str, Appearance] = {}
    for row in rows:
        if term in fold(row.name) or term in fold(row.author):
            found.setdefault(row.person, Appearance(**row._asdict()))
        if len(found) == limit:
            break
    return list(found.values())


def merge(db: Connection, alias: str, person: str) -> None:
    _rekey(db, accounts.c.person == alias, person)


def separate(db: Connection, account_id: int) -> None:
    _rekey(db, accounts.c.id == account_id, new_key())


def new_key() -> str:
    return secrets.token_hex(8)


def _rekey(db: Connection, which: ColumnElement[bool], person: str) -> None:
    touched = select(participants.c.case_id).join(accounts).where(which)
    db.execute(cases.update().where(cases.c.id.in_(touched)).values(revision=cases.c.revision + 1))
    db.execute(accounts.update().where(which).values(person=person))

"""Stores what workers type on a pupil's record: the names that it goes by, and a summary."""

from collections.abc import Iterable

from sqlalchemy import Connection, select

from engine.workspace.schema import accounts, pupils


def load_typed(db: Connection, person: str) -> tuple[list[str], str]:
    """Return the names and the summary on a person's record."""
    row = db.execute(pupils.select().filter_by(person=person)).first()
    return (row.names, row.summary) if row else ([], "")


def save_typed(db: Connection, person: str, names: Iterable[str], summary: str) -> None:
    """Replace the names and the summary on a person's record."""
    db.execute(pupils.delete().filter_by(person=person))
    if (names := list(dict.fromkeys(names))) or summary:
        db.execute(pupils.insert(), {"person": person, "names": names, "summary": summary})


def join_typed(db: Connection, alias: str, person: str) -> None:
    """Add what one record holds to another. The first keeps it too, for when the linking of an export is undone."""
    (names, summary), (other_names, other) = load_typed(db, person), load_typed(db, alias)
    joined = summary if other in summary else other if summary in other else f"{summary}\n\n{other}"
    save_typed(db, person, [*names, *other_names], joined)


def drop_unused(db: Connection) -> None:
    """Delete the records of people who have no account any longer."""
    db.execute(pupils.delete().where(pupils.c.person.not_in(select(accounts.c.person))))

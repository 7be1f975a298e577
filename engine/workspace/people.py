"""Who is who across cases. Authors are scoped to their source, and only a worker merges aliases."""

from sqlalchemy import Connection, literal_column, select

from engine.workspace.tables import accounts, participants


def keys(db: Connection, case_id: str) -> dict[str, str]:
    """Each author's person key."""
    query = select(participants.c.author, accounts.c.person).join(accounts)
    return {row.author: row.person for row in db.execute(query.where(participants.c.case_id == case_id))}


def names(db: Connection, case_id: str) -> dict[str, str]:
    """Each author's name, in the order of first appearance."""
    query = select(participants.c.author, participants.c.name).where(participants.c.case_id == case_id)
    return {row.author: row.name for row in db.execute(query.order_by(literal_column("rowid")))}

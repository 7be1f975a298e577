"""Each rater's answers to the rubric."""

from collections import defaultdict

from sqlalchemy import Connection

from engine.triage.rubric import CRITERIA, Rating
from engine.workspace.tables import ratings


def save(db: Connection, case_id: str, rater: str, rating: Rating) -> None:
    scores = dict(zip(CRITERIA, rating, strict=True)) if rating else {}
    db.execute(ratings.insert().prefix_with("OR REPLACE"), {"case_id": case_id, "rater": rater, **scores})


def load(db: Connection, case_id: str | None = None) -> dict[str, dict[str, Rating]]:
    """By case and then rater, for one case or for all."""
    query = ratings.select() if case_id is None else ratings.select().where(ratings.c.case_id == case_id)
    found = defaultdict[str, dict[str, Rating]](dict)
    for row in db.execute(query):
        found[row.case_id][row.rater] = (row.intent, row.repetition, row.aggression) if row.intent else None
    return found

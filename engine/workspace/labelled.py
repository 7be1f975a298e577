"""The cases that can teach a model, and the models that they taught."""

from collections.abc import Iterable

from sqlalchemy import Connection, literal, select, union

from engine.workspace.tables import among, cases, overrules, ratings, trainings


def case_ids(db: Connection) -> list[str]:
    """The cases that people rated or corrected."""
    return sorted(db.scalars(union(select(ratings.c.case_id), select(overrules.c.case_id))))


def note_training(db: Connection, model: str, case_ids: Iterable[str]) -> None:
    rows = select(cases.c.id, literal(model)).where(among(cases.c.id, case_ids))
    db.execute(trainings.insert().prefix_with("OR IGNORE").from_select(["case_id", "model"], rows))


def forget_model(db: Connection, model: str) -> None:
    db.execute(trainings.delete().where(trainings.c.model == model))

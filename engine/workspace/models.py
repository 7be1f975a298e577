"""Manages the workspace's own models, the cases that taught them, and which model the inbox uses."""

import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from sqlalchemy import Connection, literal, select, union

from engine.errors import ModelError
from engine.models.base import ABUSE, CUE_OUTPUTS
from engine.models.card import Card, read_card
from engine.models.registry import DEFAULT_MODEL, MODELS, folder_of
from engine.workspace import database, settings
from engine.workspace.database import reading, writing
from engine.workspace.schema import among, cases, overrules, ratings, trainings


def case_ids(db: Connection) -> list[str]:
    """The cases that people rated or corrected."""
    return sorted(db.scalars(union(select(ratings.c.case_id), select(overrules.c.case_id))))


def note_training(db: Connection, model: str, case_ids: Iterable[str]) -> None:
    rows = select(cases.c.id, literal(model)).where(among(cases.c.id, case_ids))
    db.execute(trainings.insert().prefix_with("OR IGNORE").from_select(["case_id", "model"], rows))


def forget_model(db: Connection, model: str) -> None:
    db.execute(trainings.delete().where(trainings.c.model == model))


_INBOX_MODEL = "inbox_model"


def models_learning(task: str) -> list[str]:
    return [name for name, entry in MODELS.items() if task in entry.tasks]


def own_folder(name: str) -> Path:
    return database.folder() / "models" / name


def own_models() -> dict[str, Card]:
    """By name. A folder without a sound card is no model."""
    cards = {}
    for folder in sorted(database.folder().glob("models/*")):
        with suppress(ModelError):
            cards[folder.name] = read_card(folder)
    return cards


def trained_models() -> dict[str, Card]:
    """The bundled ones, then the workspace's own."""
    return {name: read_card(folder_of(name)) for name in MODELS if folder_of(name).exists()} | own_models()


def locate(model: str) -> Path:
    """A model of the workspace by its name, a bundled one, or any model's folder."""
    own = own_models()
    folder = own_folder(model) if model in own else folder_of(model, also_known=own)
    read_card(folder)
    return folder


def remove(name: str) -> None:
    _check_own(name)
    if name == inbox_model():
        raise ModelError("{name} is the inbox's model: go back to the bundled one first.", name=name)
    shutil.rmtree(own_folder(name))
    with writing() as db:
        forget_model(db, str(own_folder(name)))


def can_run_inbox(card: Card) -> bool:
    """Without flags and every cue, the inbox would lose its reasons and its urgent cases."""
    return bool(card.severity_languages) and {ABUSE, *CUE_OUTPUTS.values()} <= set(card.outputs)


def chosen_inbox_model() -> str:
    """It may be gone, as after restoring a backup on another computer."""
    with reading() as db:
        return settings.get(db, _INBOX_MODEL, DEFAULT_MODEL)


def inbox_model() -> str:
    chosen = chosen_inbox_model()
    return chosen if own_folder(chosen).is_dir() else DEFAULT_MODEL


def inbox_folder() -> str:
    """What `scoring` takes as its `model`."""
    name = inbox_model()
    return name if name == DEFAULT_MODEL else str(own_folder(name))


def choose_inbox_model(name: str) -> None:
    """Cases keep their scores until they are scored again."""
    from engine.models.storage import load_model

    if name != DEFAULT_MODEL:
        _check_own(name)
        if not can_run_inbox(load_model(own_folder(name)).card):
            raise ModelError(
                "{name} can't be the inbox's model, which must grade threads, flag messages and know every cue: "
                "adapt the bundled model instead.",
                name=name,
            )
    with writing() as db:
        settings.put(db, _INBOX_MODEL, name)


def _check_own(name: str) -> None:
    if name not in own_models():
        raise ModelError(
            "{name} is not one of the workspace's own models, which are: {names}.",
            name=name,
            names=", ".join(own_models()) or "none",
        )

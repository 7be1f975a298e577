"""Manages the workspace's own models, who made them, the cases that trained them, and which model the inbox uses."""

import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from sqlalchemy import Connection, literal, select, union

from engine.errors import AccessError, ModelError
from engine.models.base import ABUSE, CUE_OUTPUTS
from engine.models.card import Card, read_card
from engine.models.registry import DEFAULT_MODEL, MODELS, folder_of
from engine.workspace import database, jobs, settings
from engine.workspace.accounts import Account
from engine.workspace.database import reading, writing
from engine.workspace.schema import among, cases, overrules, ratings, trainings

# The kinds of job that save a model, under the name in their `model` argument.
TRAINING_JOBS = ("train", "adapt", "normaliser")

_INBOX_MODEL = "inbox_model"
_OWNERS = "model_owners"


def case_ids(db: Connection) -> list[str]:
    """Return the ids of the cases that people rated or corrected."""
    return sorted(db.scalars(union(select(ratings.c.case_id), select(overrules.c.case_id))))


def note_training(db: Connection, model: str, case_ids: Iterable[str]) -> None:
    """Record that a model was trained on these cases, so that deleting one of them can name it."""
    rows = select(cases.c.id, literal(model)).where(among(cases.c.id, case_ids))
    db.execute(trainings.insert().prefix_with("OR IGNORE").from_select(["case_id", "model"], rows))


def models_learning(task: str) -> list[str]:
    """Return the names of the models that can be trained for a task."""
    return [name for name, entry in MODELS.items() if task in entry.tasks and not entry.same_as]


def own_folder(name: str) -> Path:
    """Return the folder for the workspace's model of this name."""
    return database.folder() / "models" / name


def own_models() -> dict[str, Card]:
    """Return the cards of the workspace's models by name. A folder without a valid card is left out."""
    cards = {}
    for folder in sorted(database.folder().glob("models/*")):
        with suppress(ModelError):
            cards[folder.name] = read_card(folder)
    return cards


def trained_models() -> dict[str, Card]:
    """Return the cards of the bundled models and then the workspace's own, by name."""
    return {name: read_card(folder_of(name)) for name in MODELS if folder_of(name).exists()} | own_models()


def locate(model: str) -> Path:
    """Return a model's folder, given the name of a bundled or a workspace's model, or a path."""
    own = own_models()
    folder = own_folder(model) if model in own else folder_of(model, also_known=own)
    read_card(folder)
    return folder


def owners() -> dict[str, str]:
    """Return the account that trained each model, by the model's name.

    A model that was made by a command or without sign-in has none.
    """
    with reading() as db:
        # Workspaces of earlier versions have the owner only on the model's run.
        runs = {job.arguments["model"]: job.owner for job in jobs.of_kinds(db, TRAINING_JOBS) if job.owner}
        return {**runs, **settings.get(db, _OWNERS, {})}


def set_owner(name: str, account: str) -> None:
    """Record which account trains the model of this name. The record outlasts the model's run."""
    with writing() as db:
        settings.put(db, _OWNERS, settings.get(db, _OWNERS, {}) | {name: account})


def check_removable(name: str, account: Account) -> None:
    """Raise an `AccessError` unless the account may remove the model.

    Only its owner may. A model without one is the team's, and takes a worker's account as well.
    """
    owner = owners().get(name)
    if account.name and owner not in (None, account.name):
        raise AccessError("Only the account that trained {name} can remove it.", name=name)
    if owner is None and "worker" not in account.kinds:
        raise AccessError(
            "{name} is the whole team's, so only an account that is also a worker's can remove it.", name=name
        )


def remove(name: str, account: Account) -> None:
    """Delete one of the workspace's models, if the account may and the inbox doesn't use it."""
    _check_own(name)
    check_removable(name, account)
    if name == inbox_model():
        raise ModelError("{name} is the inbox's model: go back to the bundled one first.", name=name)
    shutil.rmtree(own_folder(name))
    with writing() as db:
        db.execute(trainings.delete().where(trainings.c.model == str(own_folder(name))))
        recorded = settings.get(db, _OWNERS, {})
        settings.put(db, _OWNERS, {model: owner for model, owner in recorded.items() if model != name})


def can_run_inbox(card: Card) -> bool:
    """Return whether a model is tested, grades threads, and gives flags and every cue, as the inbox needs."""
    needed = {ABUSE, *CUE_OUTPUTS.values()}
    return bool(card.severity_languages) and needed <= set(card.outputs) and not _is_untested(card)


def _is_untested(card: Card) -> bool:
    """Return whether this is what the first release left behind when adapting was cancelled."""
    return "adapted_from" in card.training and not card.figures


def chosen_inbox_model() -> str:
    """Return the model that was chosen for the inbox. Its folder may be gone."""
    with reading() as db:
        return settings.get(db, _INBOX_MODEL, DEFAULT_MODEL)


def inbox_model() -> str:
    """Return the model that the inbox uses: the chosen one, or the bundled one if that is gone."""
    chosen = chosen_inbox_model()
    return chosen if own_folder(chosen).is_dir() else DEFAULT_MODEL


def inbox_folder() -> str:
    """Return the inbox's model in the form that `scoring` takes as its `model`."""
    name = inbox_model()
    return name if name == DEFAULT_MODEL else str(own_folder(name))


def choose_inbox_model(name: str) -> None:
    """Make this the inbox's model. Cases keep their scores until they are scored again."""
    from engine.models.storage import load_model

    if name != DEFAULT_MODEL:
        _check_own(name)
        card = load_model(own_folder(name)).card
        if _is_untested(card):
            raise ModelError("{name} was never tested, since its run was stopped: adapt again.", name=name)
        if not can_run_inbox(card):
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

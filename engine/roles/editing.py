"""Lets a worker group threads into a scenario, add key events, tag it, and name its roles and clusters."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from sqlalchemy import Connection

from engine.assessments import CHAT_ROLE_NAMES
from engine.casework.case import set_scenario
from engine.errors import InputError, WorkspaceError
from engine.phrases import N_, Phrase, Translate
from engine.roles.clusters import Cluster, Clustering
from engine.roles.definitions import GROUP_NAMES
from engine.text import fold
from engine.workspace import scenarios, settings
from engine.workspace.database import reading, writing
from engine.workspace.scenarios import ROLE_NAMES_SETTING, KeyEvent

LONGEST_LABEL = 80


def group_cases(case_ids: Sequence[str], name: str) -> str:
    """Put cases in a scenario, and return its name as it is stored."""
    name = _label(name)
    set_scenario(case_ids, name)
    return name


def rename_scenario(scenario: str, name: str) -> str:
    """Give a scenario a name that no other has, and return the name as it is stored."""
    name = _label(name)
    with writing() as db:
        _check_exists(db, scenario)
        if name != scenario and scenarios.exists(db, name):
            raise InputError(N_("Another scenario has that name. To join the two, use “Group threads”."))
        scenarios.rename(db, scenario, name)
    return name


def add_key_event(scenario: str, time: datetime, label: str) -> None:
    """Add a turning point to a scenario."""
    with writing() as db:
        _check_exists(db, scenario)
        scenarios.add_events(db, scenario, [KeyEvent(time, _label(label))])


def remove_key_event(scenario: str, event: KeyEvent) -> None:
    """Remove a turning point from a scenario."""
    with writing() as db:
        scenarios.remove_event(db, scenario, event)


def tags(scenario: str) -> dict[str, str]:
    """Return a scenario's tags, by factor."""
    with reading() as db:
        return scenarios.tags(db, scenario)


def set_tags(scenario: str, values: Mapping[str, str | None], seen: Mapping[str, str] | None = None) -> None:
    """Set the tags in `values`, where None removes one.

    `seen` are the tags as the worker last saw them. Only those that they changed are then saved, so an older
    window doesn't undo a newer one's work, and nothing is saved if both changed the same tag.
    """
    with writing() as db:
        _check_exists(db, scenario)
        stored = scenarios.tags(db, scenario)
        before = stored if seen is None else seen
        for factor, value in values.items():
            if value == before.get(factor):
                continue
            if stored.get(factor) not in (before.get(factor), value):
                raise WorkspaceError(
                    N_("That tag changed in another window, so nothing was saved. Check it and try again.")
                )
            scenarios.set_tag(db, scenario, factor, value)


def rename_role(role: str, name: str, translators: Sequence[Translate] = ()) -> None:
    """Give a role a name that no other group has. An empty name brings back the usual one.

    The others' usual names stay theirs, in English and in each translator's language, since they can come back.
    """

    def usual(group: str) -> set[str]:
        words = [GROUP_NAMES[group], CHAT_ROLE_NAMES.get(group, GROUP_NAMES[group])]
        return {fold(translate(word)) for word in words for translate in (N_, *translators)}

    with writing() as db:
        stored = settings.get(db, ROLE_NAMES_SETTING, {})
        names = {other: own for other, own in stored.items() if other != role}
        taken, wanted = set(map(fold, names.values())), usual(role)
        if name.strip():
            names[role] = _label(name)
            wanted = {fold(names[role])}
            taken = taken.union(*(usual(other) for other in GROUP_NAMES if other != role))
        if wanted & taken:
            shown = names.get(role) or Phrase(GROUP_NAMES[role])
            raise InputError(N_("Another role is already called {name}."), name=shown)
        settings.put(db, ROLE_NAMES_SETTING, names)


def name_cluster(scenario: str, cluster: Cluster, name: str) -> None:
    """Give one of a scenario's clusters a name that no other has. An empty name removes it."""
    name = name.strip() and _label(name)
    with writing() as db:
        stored = scenarios.clusters(db, scenario)
        clustering = Clustering.from_json(stored) if stored else None
        if not clustering or cluster not in clustering.clusters:
            raise WorkspaceError(N_("The groups changed in another window, so nothing was saved."))
        if name and any(fold(one.name) == fold(name) for one in clustering.clusters if one != cluster):
            raise InputError(N_("Another group is already called {name}."), name=name)
        named = [replace(one, name=name) if one == cluster else one for one in clustering.clusters]
        scenarios.set_clusters(db, scenario, replace(clustering, clusters=named).to_json())


def _check_exists(db: Connection, scenario: str) -> None:
    if not scenarios.exists(db, scenario):
        raise WorkspaceError(
            N_("That scenario was renamed or emptied in another window, so nothing was saved.")
        )


def _label(typed: str) -> str:
    label = " ".join("".join(letter if letter.isprintable() else " " for letter in typed).split())
    if not 0 < len(label) <= LONGEST_LABEL:
        raise InputError(N_("Type between 1 and {limit} characters."), limit=LONGEST_LABEL)
    return label

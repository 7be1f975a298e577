"""What people do with a scenario: group threads, add key events, tag it and name its roles."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from engine.casework.case import set_scenario
from engine.errors import InputError
from engine.phrases import N_
from engine.workspace import scenarios
from engine.workspace.database import reading, writing
from engine.workspace.scenarios import ROLE_NAMES_SETTING, KeyEvent, role_names
from engine.workspace.settings import set_setting

LONGEST_LABEL = 80


def group_cases(case_ids: Sequence[str], name: str) -> str:
    """Returns the scenario's name as it is stored."""
    name = _label(name)
    set_scenario(case_ids, name)
    return name


def rename_scenario(scenario: str, name: str) -> str:
    name = _label(name)
    with writing() as db:
        scenarios.rename(db, scenario, name)
    return name


def add_key_event(scenario: str, time: datetime, label: str) -> None:
    with writing() as db:
        scenarios.add_events(db, scenario, [KeyEvent(time, _label(label))])


def remove_key_event(scenario: str, event: KeyEvent) -> None:
    with writing() as db:
        scenarios.remove_event(db, scenario, event)


def tags(scenario: str) -> dict[str, str]:
    with reading() as db:
        return scenarios.tags(db, scenario)


def set_tags(scenario: str, values: Mapping[str, str | None]) -> None:
    with writing() as db:
        scenarios.set_tags(db, scenario, {factor: value for factor, value in values.items() if value})


def rename_role(role: str, name: str, *, taken: Sequence[str]) -> None:
    """An empty name brings back the usual one. `taken` are the other groups' names."""
    names = role_names()
    names.pop(role, None)
    if name.strip():
        names[role] = _label(name)
        if names[role] in taken:
            raise InputError(N_("Another role is already called {name}."), name=names[role])
    set_setting(ROLE_NAMES_SETTING, names)


def _label(typed: str) -> str:
    label = " ".join("".join(letter if letter.isprintable() else " " for letter in typed).split())
    if not 0 < len(label) <= LONGEST_LABEL:
        raise InputError(N_("Type between 1 and {limit} characters."), limit=LONGEST_LABEL)
    return label

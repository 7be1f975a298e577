"""What people do with a scenario: group threads, add key events, tag it and name its roles.

Triage imports this, so it stays clear of the analysis and its heavy libraries.
"""

from collections.abc import Mapping, Sequence
from datetime import datetime

from engine.errors import InputError
from engine.phrases import N_, Phrase
from engine.roles.definitions import ROLES
from engine.roles.events import KeyEvent
from engine.services.cases import set_scenario
from engine.services.settings import get_setting, set_setting
from engine.workspace import people, scenarios
from engine.workspace.database import reading, writing

LONGEST_LABEL = 80

_ROLE_NAMES = "role_names"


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


def role_names() -> dict[str, str]:
    """The names that people gave to roles. They hold in every scenario, so that these stay comparable."""
    return get_setting(_ROLE_NAMES, {})


def rename_role(role: str, name: str, *, taken: Sequence[str]) -> None:
    """An empty name brings back the usual one. `taken` are the other groups' names."""
    names = role_names()
    names.pop(role, None)
    if name.strip():
        names[role] = _label(name)
        if names[role] in taken:
            raise InputError(N_("Another role is already called {name}."), name=names[role])
    set_setting(_ROLE_NAMES, names)


def confirmed_roles(case_id: str) -> dict[str, Phrase]:
    """By author, the only roles that Triage and reports may show: those that a worker confirmed."""
    with reading() as db:
        marks = [mark for mark in scenarios.marks_in_case(db, case_id) if mark.on.kind == "author"]
        persons = people.keys(db, case_id) if marks else {}
    names = {role: Phrase(definition.name) for role, definition in ROLES.items()}
    names |= {role: Phrase("{name}", {"name": name}) for role, name in role_names().items()}
    roles = {persons.get(mark.on.subject): names[mark.role] for mark in marks if mark.confirmed}
    return {author: roles[person] for author, person in persons.items() if person in roles}


def _label(typed: str) -> str:
    label = " ".join("".join(letter if letter.isprintable() else " " for letter in typed).split())
    if not 0 < len(label) <= LONGEST_LABEL:
        raise InputError(N_("Type between 1 and {limit} characters."), limit=LONGEST_LABEL)
    return label

"""Lets a worker name a case, and name its target with the code names that others use for them."""

from collections.abc import Iterable

import regex
from sqlalchemy import Connection

from engine.casework.decisions import change_case
from engine.casework.retention import forget_leftovers
from engine.errors import InputError
from engine.phrases import N_
from engine.scoring.named_target import NamedTarget
from engine.text import fold
from engine.workspace import audit, cases, standings
from engine.workspace.database import writing
from engine.workspace.pupil_notes import load_typed
from engine.workspace.scenarios import forget_scenarios, keep_marks_to_target

LONGEST_NAME = 120

_SEPARATORS = regex.compile(r"[,，、;；\n]")
# It would be found in most messages.
_TOO_COMMON = regex.compile(r"[\p{Latin}\p{Hiragana}\p{Katakana}\d]|\p{P}*")


def rename_case(case_id: str, title: str, *, who: str) -> None:
    """Give a case a worker's title. An empty one goes back to the chat's own."""
    title = tidied_name(title)
    with writing() as db:
        if (cases.case_row(db, case_id).own_title or "") != title:
            change_case(db, case_id, None, own_title=title or None)
            cases.save_people(db, case_id, cases.load_thread(db, case_id))
            audit.append_event(db, case_id, "title", who=who, text=title)


def split_code_names(typed: str) -> list[str]:
    """Return the code names in a typed list."""
    return _SEPARATORS.split(typed)


def name_target(
    case_id: str, person: str | None, code_names: Iterable[str] = (), *, who: str, seen: int | None = None
) -> None:
    """Say who a case's target is, and work out its incidents and grade again.

    `person` is an author, a participant's name, or the name of someone who never writes. None goes back to the
    model's target.
    """
    codes = tuple({fold(code): code for code in map(tidied_name, code_names) if code}.values())
    if common := next((code for code in codes if _TOO_COMMON.fullmatch(fold(code))), None):
        raise InputError(N_("“{name}” is too common to be a code name."), name=common)
    if codes and not (person or "").strip():
        raise InputError(N_("Say who the code names stand for."))
    with writing() as db:
        before, people = cases.load_target(db, case_id), cases.person_keys(db, case_id)
        target = _target(db, case_id, person, codes) if person and person.strip() else None
        change_case(db, case_id, seen)
        if target == before:
            return
        cases.save_target(db, case_id, target)
        cases.save_people(db, case_id, cases.load_thread(db, case_id))
        keep_marks_to_target(db, case_id, target.author if target else None)
        if before:
            if any(load_typed(db, people[before.author])) and not cases.appearances_of(
                db, people[before.author]
            ):
                raise InputError(
                    N_(
                        "This would delete the present target's record, which no other case has. "
                        "Clear its summary and other names first."
                    )
                )
            forget_leftovers(db)
        said = " · ".join([target.name, *codes]) if target else ""
        audit.append_event(db, case_id, "target", who=who, text=said)
        standings.refresh(db, case_id)
    forget_scenarios()


def _target(db: Connection, case_id: str, person: str, code_names: tuple[str, ...]) -> NamedTarget:
    names = cases.person_names(db, case_id)
    if person not in names:
        person = tidied_name(person)
        person = next((author for author, name in names.items() if fold(name) == fold(person)), person)
    return NamedTarget(author=person, name=names.get(person, person), code_names=code_names)


def tidied_name(name: str) -> str:
    """Return a typed name with single spaces, or raise `InputError` if it is too long."""
    name = " ".join(name.split())
    if len(name) > LONGEST_NAME:
        raise InputError(N_("A name can have up to {limit} characters."), limit=LONGEST_NAME)
    return name

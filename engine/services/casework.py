"""What a worker does with a case. Every change is logged with who made it and when.

`seen` is the case's revision as the worker last saw it. If the case has changed since, as it does when
another window decides or new lines arrive, the change is refused and overwrites nothing.
"""

import getpass
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

from sqlalchemy import Connection

from engine.assessments import CUES, Cue
from engine.errors import InputError, WorkspaceError
from engine.phrases import N_
from engine.services import sign_in
from engine.services.settings import preferences
from engine.threads import Severity
from engine.workspace import evidence, log, overrules, standings
from engine.workspace.database import writing
from engine.workspace.records import DECISIONS, WAITING

Seen = Mapping[str, int | None]


def usual_worker() -> str:
    """The name last typed in the dashboard, or else the login, which a container's user may lack."""
    typed = "" if sign_in.is_on() else preferences().worker.strip()
    try:
        return typed or getpass.getuser()
    except (KeyError, OSError):
        return "?"


def decide(seen: Seen, status: str | None, reason: str, *, who: str) -> None:
    """Give every case in `seen` a status, or none of them if one has changed."""
    if status is None:
        raise InputError(N_("Choose a status first."))
    if status not in DECISIONS:
        raise InputError(
            N_("{status} is no decision; choose one of: {choices}."),
            status=status,
            choices=", ".join(DECISIONS),
        )
    _require(reason)
    with writing() as db:
        for case_id, revision in seen.items():
            if status in WAITING and evidence.case_row(db, case_id).status not in WAITING:
                evidence.update_case(db, case_id, waiting_since=datetime.now(UTC))
            _change(db, case_id, revision, status=status)
            log.append(db, case_id, "decision", who=who, value=status, text=reason)


def assign(seen: Seen, assignee: str | None, *, who: str) -> None:
    name = (assignee or "").strip() or None
    with writing() as db:
        for case_id, revision in seen.items():
            _change(db, case_id, revision, assignee=name)
            log.append(db, case_id, "assignment", who=who, value=name)


def hold(case_id: str, held: bool, *, who: str) -> None:
    """A held case outlasts the retention period."""
    with writing() as db:
        _change(db, case_id, None, held=held)
        log.append(db, case_id, "hold", who=who, value="held" if held else None)


def add_note(case_id: str, text: str, *, who: str) -> None:
    """Notes only ever add up, so they never conflict."""
    if text.strip():
        with writing() as db:
            evidence.case_row(db, case_id)
            evidence.update_case(db, case_id, last_activity=datetime.now(UTC))
            log.append(db, case_id, "note", who=who, text=text)


def overrule_grade(
    case_id: str, grade: Severity | None, reason: str, *, who: str, seen: int | None = None
) -> None:
    """None goes back to the model's grade."""
    _require(reason)
    with writing() as db:
        _change(db, case_id, seen)
        overrules.save(db, case_id, "grade", "", grade, who=who)
        log.append(db, case_id, "grade", who=who, value=grade, text=reason)
        standings.refresh(db, case_id)


def overrule_message(
    case_id: str,
    message_id: str,
    *,
    flagged: bool | None = None,
    cues: Sequence[Cue] | None = None,
    reason: str = "",
    who: str,
    seen: int | None = None,
) -> None:
    """Say whether a message is abusive, which cues it holds, or both. None leaves that part as it is."""
    values: dict[overrules.Kind, str] = {}
    if flagged is not None:
        values["flag"] = overrules.FLAGGED if flagged else overrules.NOT_FLAGGED
    if cues is not None:
        values["cues"] = " ".join(cue for cue in CUES if cue in cues)
    with writing() as db:
        _change(db, case_id, seen)
        for kind, value in values.items():
            overrules.save(db, case_id, kind, message_id, value, who=who)
            log.append(db, case_id, kind, who=who, subject=message_id, value=value, text=reason)
        standings.refresh(db, case_id)


def _require(reason: str) -> None:
    if not reason.strip():
        raise InputError(N_("Give a reason, so that whoever reads the log later knows why."))


def _change(db: Connection, case_id: str, seen: int | None, **values: object) -> None:
    revision = evidence.case_row(db, case_id).revision
    if seen is not None and seen != revision:
        raise WorkspaceError(
            N_("Case {id} changed in another window, so nothing was saved. Read the change and try again."),
            id=case_id,
        )
    evidence.update_case(db, case_id, revision=revision + 1, last_activity=datetime.now(UTC), **values)

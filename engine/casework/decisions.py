"""Records a worker's decisions, notes and overrules.

`seen` is the case's revision as the worker last saw it. If the case has changed since, as it does when
another window decides or new lines arrive, the change is refused and overwrites nothing.
"""

import getpass
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import cast

from sqlalchemy import Connection, select

from engine.assessments import CUE_NAMES, CUES, SEVERITY_NAMES, Cue
from engine.errors import InputError, WorkspaceError
from engine.phrases import N_, Phrase
from engine.text import fold
from engine.threads import Severity
from engine.workspace import accounts, arrivals, audit
from engine.workspace.audit import Event
from engine.workspace.cases import case_row, cues_from, update_case
from engine.workspace.database import reading, writing
from engine.workspace.schema import (
    BULLYING_NAMES,
    DECISIONS,
    OUTCOME_NAMES,
    STATUS_NAMES,
    UNFOUNDED,
    WAITING,
    BullyingKind,
    Outcome,
    Status,
    cases,
)
from engine.workspace.settings import preferences
from engine.workspace.standings import FLAGGED, NOT_FLAGGED, Kind, refresh, save_overrule

Seen = Mapping[str, int | None]


def usual_worker() -> str:
    """Return the name last typed in the dashboard, or else the login, which a container's user may lack."""
    typed = ""
    # Restoring a backup over a damaged workspace needs a name too.
    with suppress(WorkspaceError):
        typed = "" if accounts.is_on() else preferences().worker.strip()
    try:
        return typed or getpass.getuser()
    except (KeyError, OSError):
        return "?"


def decide(
    seen: Seen,
    status: str | None,
    reason: str,
    *,
    who: str,
    outcome: str | None = None,
    bullying_kind: str | None = None,
) -> None:
    """Give every case in `seen` a status, or none of them if one has changed.

    Closing also takes an `outcome` and the kind of bullying that it was.
    """
    if status is None:
        raise InputError(N_("Choose a status first."))
    if status not in DECISIONS:
        raise InputError(
            N_("{status} is no decision; choose one of: {choices}."),
            status=status,
            choices=", ".join(DECISIONS),
        )
    _require(reason)
    _check_closing(status, outcome, bullying_kind)
    with writing() as db:
        for case_id, revision in seen.items():
            if status in WAITING and case_row(db, case_id).status not in WAITING:
                update_case(db, case_id, waiting_since=datetime.now(UTC))
            was_closed = case_row(db, case_id).status == "closed"
            change_case(db, case_id, revision, status=status)
            arrivals.mark_seen(db, case_id)
            audit.append_event(db, case_id, "decision", who=who, value=status, text=reason)
            if status == "closed":
                _record_closing(db, case_id, outcome, bullying_kind, who, was_closed)


def _check_closing(status: str, outcome: str | None, bullying_kind: str | None) -> None:
    _check_choice(outcome, OUTCOME_NAMES)
    _check_choice(bullying_kind, BULLYING_NAMES)
    if (outcome or bullying_kind) and status != "closed":
        raise InputError(N_("An outcome and a kind of bullying go only with closing a case."))
    if outcome in UNFOUNDED and bullying_kind:
        raise InputError(N_("This outcome says that no bullying was found, so leave the kind empty."))


def _check_choice(value: str | None, choices: Collection[str]) -> None:
    if value is not None and value not in choices:
        raise InputError(
            N_("{value} is unknown; choose one of: {choices}."), value=value, choices=", ".join(choices)
        )


def _record_closing(
    db: Connection, case_id: str, outcome: str | None, bullying_kind: str | None, who: str, was_closed: bool
) -> None:
    """Store how a case ended. What is left unsaid stays as it was, unless it is out of date or contradicted."""
    case = case_row(db, case_id)
    still_holds = was_closed and not (bullying_kind and case.outcome in UNFOUNDED)
    update_case(
        db,
        case_id,
        outcome=outcome or (case.outcome if still_holds else None),
        bullying_kind=None if outcome in UNFOUNDED else bullying_kind or case.bullying_kind,
    )
    if outcome:
        audit.append_event(db, case_id, "outcome", who=who, value=outcome)
    if bullying_kind:
        audit.append_event(db, case_id, "bullying_kind", who=who, value=bullying_kind)


def assign(seen: Seen, assignee: str | None, *, who: str, handover: str = "") -> None:
    """Assign every case in `seen`, or none of them if one has changed. An empty name unassigns them.

    Taking a case from one worker and giving it to another needs a `handover` note.
    """
    name = (assignee or "").strip() or None
    with writing() as db:
        for case_id, revision in seen.items():
            passed_on = _passes_on(db, case_id, name, who)
            change_case(db, case_id, revision, assignee=name)
            if passed_on and not handover.strip():
                raise InputError(
                    N_("Write a handover note, so that the next worker knows where things stand.")
                )
            audit.append_event(db, case_id, "assignment", who=who, value=name, text=handover.strip())


def needs_handover(case_id: str, assignee: str | None, *, who: str) -> bool:
    """Tell whether giving a case to this assignee takes a handover note."""
    with reading() as db:
        return _passes_on(db, case_id, (assignee or "").strip(), who)


def _passes_on(db: Connection, case_id: str, name: str | None, who: str) -> bool:
    """Tell whether another worker has the case, or had it last. Taking an unassigned case is no handover."""
    before = case_row(db, case_id).assignee
    if not before and name != who:
        earlier = (
            event.value for event in audit.event_history(db, case_id)[::-1] if event.kind == "assignment"
        )
        before = next(filter(None, earlier), None)
    return bool(before and name and before != name)


def set_group(case_ids: Iterable[str], group: str | None, *, who: str) -> None:
    """Put cases in a class, year or school. An empty name takes them out of theirs."""
    with writing() as db:
        name = group_called(db, group)
        for case_id in case_ids:
            save_group(db, case_id, name, who=who)


def group_called(db: Connection, typed: str | None) -> str | None:
    """Return a group's name as the workspace spells it, so that "8b" and "8B" are counted as one class."""
    if not (name := " ".join((typed or "").split())):
        return None
    known = db.scalars(select(cases.c.group).where(cases.c.group.is_not(None)).distinct())
    return next((each for each in known if fold(each) == fold(name)), name)


def save_group(db: Connection, case_id: str, name: str | None, *, who: str | None) -> None:
    """Put a case in a group, within the caller's transaction."""
    if case_row(db, case_id).group != name:
        update_case(db, case_id, group=name)
        audit.append_event(db, case_id, "group", who=who, value=name)


def hold(case_id: str, held: bool, *, who: str) -> None:
    """Keep a case past the retention period, or stop doing so."""
    with writing() as db:
        change_case(db, case_id, None, held=held)
        audit.append_event(db, case_id, "hold", who=who, value="held" if held else None)


def add_note(case_id: str, text: str, *, who: str) -> None:
    """Add a note to the log. Notes only ever add up, so they never conflict."""
    if text.strip():
        with writing() as db:
            case_row(db, case_id)
            update_case(db, case_id, last_activity=datetime.now(UTC))
            audit.append_event(db, case_id, "note", who=who, text=text)


def overrule_grade(
    case_id: str, grade: Severity | None, reason: str, *, who: str, seen: int | None = None
) -> None:
    """Give a case a worker's grade. None goes back to the model's grade."""
    _require(reason)
    with writing() as db:
        change_case(db, case_id, seen)
        save_overrule(db, case_id, "grade", "", grade, who=who)
        audit.append_event(db, case_id, "grade", who=who, value=grade, text=reason)
        refresh(db, case_id)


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
    values: dict[Kind, str] = {}
    if flagged is not None:
        values["flag"] = FLAGGED if flagged else NOT_FLAGGED
    if cues is not None:
        values["cues"] = " ".join(cue for cue in CUES if cue in cues)
    if not values:
        raise InputError(N_("Change the flag or a cue first."))
    with writing() as db:
        change_case(db, case_id, seen)
        for kind, value in values.items():
            save_overrule(db, case_id, kind, message_id, value, who=who)
            audit.append_event(db, case_id, kind, who=who, subject=message_id, value=value, text=reason)
        refresh(db, case_id)


def _require(reason: str) -> None:
    if not reason.strip():
        raise InputError(N_("Give a reason, so that whoever reads the log later knows why."))


def change_case(db: Connection, case_id: str, seen: int | None, **values: object) -> None:
    """Count a change to a case and set its columns, unless it has changed since it was `seen`."""
    revision = case_row(db, case_id).revision
    if seen is not None and seen != revision:
        raise WorkspaceError(
            N_("Case {id} changed in another window, so nothing was saved. Read the change and try again."),
            id=case_id,
        )
    update_case(db, case_id, revision=revision + 1, last_activity=datetime.now(UTC), **values)


def describe(event: Event) -> Phrase:
    """Say what happened. Who, when and why are the event's `who`, `at` and `text`."""
    value = event.value
    match event.kind:
        case "decision":
            return Phrase(N_("Decision: {status}"), {"status": Phrase(STATUS_NAMES[cast(Status, value)])})
        case "note":
            return Phrase(N_("Note"))
        case "assignment":
            return Phrase(N_("Assigned to {name}"), {"name": value}) if value else Phrase(N_("Unassigned"))
        case "group":
            return Phrase(N_("Group: {name}"), {"name": value}) if value else Phrase(N_("No group"))
        case "outcome":
            return Phrase(N_("Outcome: {outcome}"), {"outcome": Phrase(OUTCOME_NAMES[cast(Outcome, value)])})
        case "bullying_kind":
            kind = Phrase(BULLYING_NAMES[cast(BullyingKind, value)])
            return Phrase(N_("Kind of bullying: {kind}"), {"kind": kind})
        case "action" | "action_changed":
            template = (
                N_("Action for {name}, by {date}")
                if event.kind == "action"
                else N_("Action changed: for {name}, by {date}")
            )
            return Phrase(template, {"name": event.assignee, "date": str(value).partition(" ")[0]})
        case "action_done" if value:
            return Phrase(N_("Action done on {date}"), {"date": value})
        case "action_done":
            return Phrase(N_("Action open again"))
        case "action_dropped":
            return Phrase(N_("Action withdrawn"))
        case "review" if value:
            return Phrase(N_("Review on {date}"), {"date": value})
        case "review":
            return Phrase(N_("Review date removed"))
        case "reviewed":
            return Phrase(N_("Reviewed"))
        case "hold":
            return Phrase(N_("Put on hold against deletion") if value else N_("Hold lifted"))
        case "grade" if value:
            return Phrase(
                N_("Grade set to: {grade}"), {"grade": Phrase(SEVERITY_NAMES[cast(Severity, value)])}
            )
        case "grade":
            return Phrase(N_("Back to the model's grade"))
        case "flag":
            return Phrase(
                N_("Message marked as abusive") if value == FLAGGED else N_("Message marked as not abusive")
            )
        case "cues" if value:
            names: dict[str, Phrase] = {cue: Phrase(CUE_NAMES[cue]) for cue in cues_from(value)}
            listed = Phrase(" · ".join(f"{{{cue}}}" for cue in names), names)
            return Phrase(N_("Message's cues set to: {cues}"), {"cues": listed})
        case "cues":
            return Phrase(N_("Message's cues dismissed"))
        case "rating" if value:
            return Phrase(N_("Rated intent, repetition and aggression: {scores}"), {"scores": value})
        case "rating":
            return Phrase(N_("Rated as not bullying"))
        case "pick":
            return Phrase(N_("Message picked for the brief") if value else N_("Message taken off the brief"))
        case "summary":
            return Phrase(N_("Summary for the brief") if event.text else N_("Summary removed"))
        case "target":
            return Phrase(N_("Target named") if event.text else N_("Back to the model's target"))
        case "title":
            return Phrase(N_("Case renamed") if event.text else N_("Back to the chat's own title"))
        case "arrival":
            return Phrase(N_("New messages arrived: {count}"), {"count": value})
        case "group_changes":
            return Phrase(N_("Changes to the group arrived: {count}"), {"count": value})
        case "target_removed":
            return Phrase(N_("The target was removed from the group"))
        case "danger":
            return Phrase(N_("New messages with a sign of danger: {count}"), {"count": value})
        case "attacks":
            return Phrase(N_("New attacks in an urgent case: {count}"), {"count": value})
        case "returned":
            return Phrase(N_("Back in the inbox, since new lines may be abusive"))
        case "merged":
            return Phrase(N_("Case {id} was merged into this one"), {"id": value})
        case "unmerged":
            return Phrase(N_("The merge with case {id} was undone"), {"id": value})
        case "split":
            return Phrase(N_("Split into this case and case {id}"), {"id": value})
        case "kept_apart":
            return Phrase(N_("Not the same conversation as case {id}"), {"id": value})
        case "renamed":
            return Phrase(N_("People recognised under another name: {count}"), {"count": value})
        case "shifted":
            return Phrase(N_("Minutes added to another export's clock to match: {count}"), {"count": value})
        case "redated":
            return Phrase(N_("Messages whose dates were corrected: {count}"), {"count": value})

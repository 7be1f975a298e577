"""Defines the commands that change or read the workspace."""

import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from engine.cli.merging import CaseId, ask_about_repeats
from engine.cli.output import JsonOption, print_json_lines, print_table, printable, scoring_progress
from engine.cli.reading import (
    ChatOption,
    ColumnOption,
    DayOrderOption,
    EncodingOption,
    Files,
    YearOption,
    read_options,
    reading_in_turn,
)
from engine.errors import InputError, WorkspaceError
from engine.phrases import N_, Phrase

if TYPE_CHECKING:
    from engine.casework.overview.counts import Cohort
    from engine.workspace.schema import CaseSummary

app = typer.Typer()


@app.command()
def add(
    files: Files,
    scenario: Annotated[str | None, typer.Option(help="Group the threads as one incident.")] = None,
    group: Annotated[
        str | None, typer.Option(metavar="NAME", help="The class, year or school that the cases belong to.")
    ] = None,
    encoding: EncodingOption = None,
    day_order: DayOrderOption = None,
    year: YearOption = None,
    column: ColumnOption = None,
    chat: ChatOption = None,
    all_chats: Annotated[
        bool, typer.Option("--all-chats", help="Store every chat of an account's download without asking.")
    ] = False,
) -> None:
    """Read, score and store threads; a batch keeps its scores. Lines that are already stored are not added again."""
    from engine.casework.importing import add_reading

    options = read_options(encoding, day_order, year, column)
    with reading_in_turn(files, options, chat, unchosen="all" if all_chats else "ask") as parsed_files:
        for parsed in parsed_files:
            with scoring_progress() as advance:
                added = add_reading(parsed, scenario=scenario, group=group, progress=advance)
            print(printable(f"{parsed.source.file}: {' '.join(map(str, added.phrases))}"), file=sys.stderr)
            ask_about_repeats(added.doubtful)


@app.command()
def inbox(json: JsonOption = False) -> None:
    """List the cases: those that wait, most urgent first, and then those that were handled."""
    from engine.casework.case import list_cases
    from engine.cli.score_format import grade_cell

    cases = list_cases()
    if json:
        print_json_lines(map(_record, cases))
        return
    print_table(
        (
            "id",
            "urgent",
            "severity",
            "priority",
            "status",
            "messages",
            "new",
            "seems attacked",
            "group",
            "title",
        ),
        (
            (
                case.id,
                "URGENT" if case.urgent else None,
                grade_cell(case.grade),
                None if case.priority is None else f"{case.priority:.2f}",
                case.status,
                case.message_count,
                case.new_messages or None,
                case.target_name,
                case.group,
                case.label,
            )
            for case in cases
        ),
    )


@app.command()
def overview(json: JsonOption = False) -> None:
    """Count the cases by group and month of opening, with no names or quotations."""
    from engine.casework.overview.counts import overview_lines

    records = [_overview_record(line) for line in overview_lines()]
    if json:
        print_json_lines(records)
        return
    columns = [
        "month",
        "group",
        "opened",
        "waiting",
        "overdue",
        "escalated",
        "closed",
        "confirmed",
        "flagged",
    ]
    columns += ["decided", "came_back", "messages", "demo"]
    print_table(columns, ([record[name] for name in columns] for record in records))


@app.command()
def decide(
    case_id: CaseId,
    status: Annotated[str, typer.Option(help="reviewing, escalated, no_action or closed.")],
    reason: Annotated[str, typer.Option(help="Why, for the log.")],
    by: Annotated[str | None, typer.Option(help="Who decides. By default, the dashboard's user.")] = None,
    outcome: Annotated[
        str | None,
        typer.Option(help="When closing: stopped, lessened, unresolved, referred, unproven or not_bullying."),
    ] = None,
    kind: Annotated[
        str | None,
        typer.Option(
            help="When closing: insults, threats, exclusion, rumours, exposure, impersonation, sexual, "
            "prejudice or other."
        ),
    ] = None,
) -> None:
    """Log a decision on a case."""
    from engine.casework import decisions

    who = by or decisions.usual_worker()
    decisions.decide({case_id: None}, status, reason, who=who, outcome=outcome, bullying_kind=kind)
    _tell([Phrase(N_("The decision is logged."))])


@app.command()
def report(
    case_id: CaseId,
    out: Annotated[Path, typer.Option(help="A file that ends in .html or .pdf.")],
    pseudonymise: Annotated[
        bool, typer.Option("--pseudonymise", help="Hide names and contact details.")
    ] = False,
    hide: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Pseudonymise, and hide this name too. Repeatable."),
    ] = None,
    whole: Annotated[bool, typer.Option("--whole", help="All of a long chat, not an excerpt.")] = False,
    pictures: Annotated[bool, typer.Option("--pictures", help="Add the kept screenshots.")] = False,
    brief: Annotated[
        bool, typer.Option("--brief", help="Two pages for a meeting. ID may then be a pupil's too.")
    ] = False,
    notes: Annotated[bool, typer.Option("--notes", help="Include private notes in the brief.")] = False,
) -> None:
    """Write a case's report, or a brief of two pages."""
    from engine.casework.decisions import usual_worker
    from engine.casework.report import build

    if (whole or pictures) if brief else notes:
        raise InputError("--whole and --pictures are for the full report, and --notes is for --brief.")
    who, also = usual_worker(), hide or ()
    if brief:
        made = build.save_brief(case_id, out, who=who, notes=notes, pseudonymise=pseudonymise, also_hide=also)
        _tell([Phrase("The brief is in {file}. {left_out}", {"file": out, "left_out": made.left_out})])
        review = partial(build.brief_names_to_review, case_id, notes=notes, also_hide=also)
    else:
        build.save_report(
            case_id, out, who=who, pseudonymise=pseudonymise, also_hide=also, whole=whole, pictures=pictures
        )
        _tell([Phrase(N_("The report is in {file}."), {"file": out})])
        review = partial(build.names_to_review, case_id, also_hide=also, whole=whole)
    if (pseudonymise or hide) and (possible := review()):
        names = ", ".join(one.name for one in possible)
        _tell([Phrase("These still look like names, and --hide hides one: {names}", {"names": names})])


@app.command()
def access_log(
    case_id: Annotated[str | None, typer.Argument(metavar="[ID]", help="Without one, every case.")] = None,
    json: JsonOption = False,
) -> None:
    """List who viewed, exported, restored or deleted a case, oldest first."""
    from engine.workspace import audit

    rows = [
        (access.at.astimezone().isoformat(timespec="seconds"), access.who, access.action, access.case_id)
        for access in audit.access_log(case_id)
    ]
    _print_rows(("at", "who", "action", "id"), rows, as_json=json)


@app.command()
def delete(
    case_id: CaseId,
    yes: Annotated[bool, typer.Option("--yes", help="Confirm; this can't be undone.")] = False,
) -> None:
    """Delete a case, with every original file that held it and that no held case needs."""
    from engine.casework.decisions import usual_worker
    from engine.casework.retention import delete_cases

    if not yes:
        raise InputError(N_("Deleting case {id} can't be undone, so confirm it with --yes."), id=case_id)
    _tell(delete_cases([case_id], who=usual_worker()).phrases)


@app.command()
def backup(file: Path) -> None:
    """Copy the cases, the settings and the trained models to one file, even while they are in use."""
    from engine.casework.decisions import usual_worker
    from engine.workspace.backups import back_up

    back_up(file, who=usual_worker())
    _tell([Phrase(N_("The workspace is backed up to {file}."), {"file": file})])


@app.command()
def restore(file: Path) -> None:
    """Replace the workspace with a backup, and keep a copy of what it replaces."""
    from engine.casework import retention
    from engine.casework.decisions import usual_worker

    _tell(retention.restore(file, who=usual_worker()))


@app.command()
def copies(
    remove: Annotated[str | None, typer.Option(metavar="NAME", help="Remove this copy for good.")] = None,
    json: JsonOption = False,
) -> None:
    """List the copies that restores have kept of what they replaced, or remove one."""
    from engine.casework.decisions import usual_worker
    from engine.casework.retention import deleted_cases_in
    from engine.workspace.backups import kept_copies, remove_copy

    if remove is not None:
        _tell(remove_copy(remove, who=usual_worker()))
        return
    rows = [
        (
            copy.name,
            copy.made.isoformat(timespec="seconds"),
            *(
                (None, None)
                if copy.contents.cases is None
                else (len(copy.contents.cases), deleted_cases_in(copy))
            ),
            str(copy.path),
        )
        for copy in kept_copies()
    ]
    _print_rows(("name", "made", "cases", "deleted_cases", "path"), rows, as_json=json)


def finish_deleting() -> None:
    """Erase what a killed command left in or beside the workspace, if there is a workspace."""
    from engine.casework import retention
    from engine.workspace.database import database_path

    # A workspace that can't be opened is for the command itself to report, or to restore.
    with suppress(WorkspaceError, OSError):
        if database_path().exists() and (unfinished := retention.finish_deleting()):
            _tell(unfinished.phrases)


def _print_rows(fields: Sequence[str], rows: Iterable[Sequence[object]], *, as_json: bool) -> None:
    if as_json:
        print_json_lines(dict(zip(fields, row, strict=True)) for row in rows)
    else:
        print_table(fields, rows)


def _record(case: "CaseSummary") -> dict[str, object]:
    return {
        "id": case.id,
        "thread_id": case.thread_id,
        "title": case.own_title or case.title,
        "platform": case.platform,
        "scenario": case.scenario,
        "language": case.language,
        "assessment": case.validity,
        "model": case.model,
        "model_severity": case.model_severity,
        "severity": case.severity,
        "priority": case.priority,
        "urgent": case.urgent,
        "target": case.target,
        "cues": case.cues,
        "status": case.status,
        "assignee": case.assignee,
        "group": case.group,
        "review_on": case.review_on and case.review_on.isoformat(),
        "outcome": case.outcome,
        "kind": case.bullying_kind,
        "first_seen": case.first_seen.isoformat(timespec="seconds"),
        "due": case.due and case.due.isoformat(timespec="seconds"),
        "message_count": case.message_count,
        "new_messages": case.new_messages,
    }


def _overview_record(line: "Cohort") -> dict[str, object]:
    from engine.casework.overview.counts import FINDINGS

    counts = line.caseload
    return {
        "group": line.group,
        "month": line.month,
        **{name: count for name, count in vars(counts).items() if isinstance(count, int)},
        **{finding: counts.findings[finding] for finding in FINDINGS},
        "decided": counts.decided,
        "median_hours_to_decision": counts.median_hours and round(counts.median_hours, 2),
        "outcomes": counts.outcomes,
        "kinds": counts.kinds,
    }


def _tell(phrases: Iterable[Phrase]) -> None:
    for phrase in phrases:
        print(printable(str(phrase)), file=sys.stderr)

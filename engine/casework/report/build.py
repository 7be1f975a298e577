"""Exports a case as a report, a case or a pupil as a brief, and the inbox as a spreadsheet."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Literal, NamedTuple

from sqlalchemy import select

from engine.assessments import Cue
from engine.casework.case import Case, load_case
from engine.casework.picks import subject_of
from engine.casework.pictures import kept_pictures, load_picture
from engine.casework.report.brief import Brief, Material, compose_brief, gather
from engine.casework.report.excerpt import chosen_positions
from engine.casework.report.render import Figure, Formatter, ReportDocument, Section, render_html, render_pdf
from engine.casework.report.sections import compose
from engine.casework.typed_names import code_names_among, names_known_in, other_names_of
from engine.errors import InputError
from engine.export import spreadsheets
from engine.export.spreadsheets import CellValue
from engine.phrases import N_, Translate
from engine.privacy.pseudonyms import PossibleName, Pseudonyms, public_platform
from engine.workspace import drafts
from engine.workspace.audit import Action, Event, log_access
from engine.workspace.cases import cues_from
from engine.workspace.database import reading
from engine.workspace.scenarios import confirmed_roles
from engine.workspace.schema import BULLYING_NAMES, OUTCOME_NAMES, STATUS_NAMES, CaseSummary, grades, scores

ReportFormat = Literal["html", "pdf"]
SheetFormat = Literal["xlsx", "csv"]

MEDIA_TYPES: Mapping[ReportFormat | SheetFormat, str] = {
    "html": "text/html",
    "pdf": "application/pdf",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "csv": "text/csv",
}
MOST_IN_A_PDF = 5_000
_PICTURE_WIDTH = 1200

_SUFFIXES: Mapping[str, ReportFormat] = {".html": "html", ".htm": "html", ".pdf": "pdf"}
# What marks a file as one of our reports. The first release's PDFs have only their title to go by.
_SIGNATURE = re.compile(
    rb'\A<!doctype html>.{,250}font-src data:">.{,150}<meta name="google" content="notranslate">'
    rb"|\A%PDF.*(/Keywords\(Upstander report\)|/Title\((Pseudonymised c|C)ase report \w+\)/Creator\(Typst )",
    re.DOTALL,
)
_HEADINGS = (
    *(N_("Case"), N_("Title"), N_("Urgent"), N_("Grade"), N_("Grade (machine output)")),
    *(N_("Priority (machine output)"), N_("Cues"), N_("Status"), N_("Assignee"), N_("First seen"), N_("Due")),
    *(N_("Messages"), N_("Flagged messages"), N_("Platform"), N_("Scenario"), N_("Language"), N_("Model")),
    *(N_("Seems to be attacked"), N_("Priority"), N_("Group"), N_("Outcome"), N_("Kind of bullying")),
)


def case_report(
    case_id: str,
    format: ReportFormat,
    *,
    pseudonymise: bool = False,
    also_hide: Sequence[str] = (),
    whole: bool = False,
    pictures: bool = False,
    translate: Translate = N_,
    language: str = "en",
) -> bytes:
    """Return a case's report.

    `also_hide` names people who never write, and pseudonymises. `whole` prints even the longest chat.
    `pictures` adds the kept screenshots, which a pseudonymised report never has.
    """
    if pictures and (pseudonymise or also_hide):
        raise InputError(N_("Screenshots show real names, so a report with names hidden can't have them."))
    case = load_case(case_id)
    shown = _positions(case, whole)
    if format == "pdf" and len(shown) > MOST_IN_A_PDF:
        raise InputError(
            N_("A PDF holds up to {limit} messages, so save the whole of case {id} as HTML."),
            limit=f"{MOST_IN_A_PDF:,}",
            id=case_id,
        )
    pseudonyms = _pseudonyms(case, shown, also_hide, translate) if pseudonymise or also_hide else None
    document = compose(
        case, confirmed_roles(case_id), shown, Formatter(case.names, translate, pseudonyms), language
    )
    if pictures and (figures := _figures(case, Formatter(case.names, translate))):
        shots = Section(heading=translate(N_("Screenshots")), figures=figures)
        document = replace(document, sections=[*document.sections, shots])
    return rendered(document, format)


def _figures(case: Case, formatter: Formatter) -> list[Figure]:
    figures = []
    for source in kept_pictures(case.sources):
        copy = load_picture(source).preview(_PICTURE_WIDTH)
        figures.append(Figure(**copy._asdict(), caption=formatter.quote(source.file)))
    return figures


def rendered(document: ReportDocument, format: ReportFormat) -> bytes:
    """Return a report or a brief as a file's content."""
    return render_pdf(document) if format == "pdf" else render_html(document)


def names_to_review(
    case_id: str, *, also_hide: Sequence[str] = (), whole: bool = False, translate: Translate = N_
) -> list[PossibleName]:
    """Return what still looks like a name in a case's pseudonymised report, for a worker to hide or leave."""
    case = load_case(case_id)
    shown = _positions(case, whole)
    texts = [*(case.thread.messages[position].text for position in shown), *_typed_texts(case)]
    return _pseudonyms(case, shown, also_hide, translate).possible_names(texts)


def _positions(case: Case, whole: bool) -> Sequence[int]:
    return range(len(case.thread.messages)) if whole else chosen_positions(case)


def _pseudonyms(
    case: Case,
    shown: Sequence[int],
    also_hide: Sequence[str],
    translate: Translate,
    brief: Material | None = None,
) -> Pseudonyms:
    """Return what hides a case's people. A `brief` hides all that the full report does, and whatever it adds.

    In a pupil's, the pupil is the first person, and everyone keeps their number from case to case.
    """
    typed, others = _typed_texts(case), other_names_of(case.names)
    texts = [case.thread.messages[position].text for position in shown]
    workers, numbers, code_names = _workers(case.events), {}, code_names_among(case.names)
    if brief:
        typed += brief.typed
        texts += brief.texts(case.summary.id)
    if brief and (record := brief.subject.record):
        cases = brief.cases.values()
        people = dict.fromkeys(
            [record.person, *(one.people[author] for one in cases for author in one.names)]
        )
        order = {key: number for number, key in enumerate([*people, *also_hide], 1)}
        numbers = {name: order[name] for name in also_hide} | {
            one: order[case.people[one]] for one in case.names
        }
        own = {each.author: each.name for each in record.appearances}
        others |= {one: [*own, *own.values(), *record.typed_names] for one in case.names if numbers[one] == 1}
        workers = _workers(event for one in cases for event in one.events)
        code_names = code_names.union(code_names_among(own), *(code_names_among(one.names) for one in cases))
    forwarded = {message.forwarded_from for message in case.thread.messages if message.forwarded_from}
    return Pseudonyms(
        case.names,
        translate,
        workers=workers,
        others=also_hide,
        texts=[*dict.fromkeys(texts), *typed],
        unnumbered=names_known_in(typed) | forwarded,
        code_names=code_names,
        other_names=others,
        numbers=numbers,
    )


def _typed_texts(case: Case) -> list[str]:
    """Return the free text that a report prints besides its messages. It may name people of other cases."""
    thread = case.thread
    texts = [
        *(case.summary.label, thread.scenario, thread.platform),
        *(source.file for source in case.sources),
        *(event.text for event in case.events),
        *(marker.label for marker in thread.markers),
        *(str(name) for role in confirmed_roles(thread.id).values() for name in role.params.values()),
    ]
    return list(filter(None, dict.fromkeys(texts)))


def brief_of(
    id: str,
    *,
    notes: bool = False,
    pseudonymise: bool = False,
    also_hide: Sequence[str] = (),
    translate: Translate = N_,
    language: str = "en",
) -> Brief:
    """Return the two-page brief of the case with this id, or of the pupil with this key.

    `notes` includes workers' private notes. `also_hide` names people who never write, and pseudonymises.
    """
    material = gather(subject_of(id), notes=notes)
    hiding = _brief_pseudonyms(material, also_hide, translate) if pseudonymise or also_hide else {}
    formatters = {id: Formatter(case.names, translate, hiding.get(id)) for id, case in material.cases.items()}
    return compose_brief(material, formatters, language)


def brief_names_to_review(
    id: str, *, notes: bool = False, also_hide: Sequence[str] = (), translate: Translate = N_
) -> list[PossibleName]:
    """Return what still looks like a name in a pseudonymised brief."""
    material, found = gather(subject_of(id), notes=notes), dict[str, PossibleName]()
    for index, (case_id, pseudonyms) in enumerate(_brief_pseudonyms(material, also_hide, translate).items()):
        for one in pseudonyms.possible_names([*material.texts(case_id), *(() if index else material.typed)]):
            known = found.get(one.name.lower(), one._replace(uses=0))
            found[one.name.lower()] = known._replace(uses=known.uses + one.uses)
    return sorted(found.values(), key=lambda one: -one.uses)


def _brief_pseudonyms(
    material: Material, also_hide: Sequence[str], translate: Translate
) -> dict[str, Pseudonyms]:
    return {
        case.summary.id: _pseudonyms(case, chosen_positions(case), also_hide, translate, material)
        for case in map(load_case, material.cases)
    }


def save_report(
    case_id: str,
    path: Path,
    *,
    who: str,
    pseudonymise: bool = False,
    also_hide: Sequence[str] = (),
    whole: bool = False,
    pictures: bool = False,
) -> None:
    """Write a report in the format of its suffix, and log that."""
    report = case_report(
        case_id,
        _format_of(path),
        pseudonymise=pseudonymise,
        also_hide=also_hide,
        whole=whole,
        pictures=pictures,
    )
    _save(report, path, [case_id], "pseudonymised_report" if pseudonymise or also_hide else "report", who)


def save_brief(
    id: str,
    path: Path,
    *,
    who: str,
    notes: bool = False,
    pseudonymise: bool = False,
    also_hide: Sequence[str] = (),
) -> Brief:
    """Write a brief in the format of its suffix, log that for each case in it, and return it."""
    format = _format_of(path)
    brief = brief_of(id, notes=notes, pseudonymise=pseudonymise, also_hide=also_hide)
    action: Action = "pseudonymised_brief" if pseudonymise or also_hide else "brief"
    _save(rendered(brief.document, format), path, brief.case_ids, action, who)
    return brief


def _format_of(path: Path) -> ReportFormat:
    format = _SUFFIXES.get(path.suffix.lower())
    if format is None:
        raise InputError(N_("{file} must end in .html or .pdf."), file=path)
    return format


def _save(content: bytes, path: Path, case_ids: Sequence[str], action: Action, who: str) -> None:
    """Write a private file that appears whole or not at all, and may replace only an earlier report or brief."""
    with drafts.writing_to(path):
        if path.exists() and not (path.is_file() and _SIGNATURE.match(path.read_bytes())):
            raise InputError(N_("{file} exists and is no report, so choose another name."), file=path)
        with drafts.draft_of(path) as file:
            file.write(content)
            file.flush()
            log_access(case_ids, action, who=who)


def export_inbox(
    cases: Sequence[CaseSummary],
    format: SheetFormat,
    *,
    pseudonymise: bool = False,
    translate: Translate = N_,
) -> bytes:
    """Return a spreadsheet with a row for each case.

    A pseudonymised one has no free text, such as titles, targets and scenario names, since nobody could
    proofread thousands of them.
    """
    workers = sorted({case.assignee for case in cases if case.assignee})
    formatter = Formatter({}, translate, Pseudonyms({}, translate, workers=workers) if pseudonymise else None)
    scenarios = {
        name: formatter.say(N_("Scenario {number}"), number=number) if pseudonymise else formatter.quote(name)
        for number, name in enumerate(dict.fromkeys(case.scenario for case in cases if case.scenario), 1)
    }
    machine = _machine_verdicts()
    rows = [
        _row(case, machine.get(case.id, _Verdict(None, set())), formatter, scenarios.get(case.scenario or ""))
        for case in cases
    ]
    write = spreadsheets.to_xlsx if format == "xlsx" else spreadsheets.to_csv
    return write(list(map(translate, _HEADINGS)), rows)


class _Verdict(NamedTuple):
    """What the machine said of a case, which a summary has only as workers corrected it."""

    priority: float | None
    cues: set[Cue]


def _machine_verdicts() -> dict[str, _Verdict]:
    with reading() as db:
        verdicts = {
            row.case_id: _Verdict(row.priority, set())
            for row in db.execute(select(grades.c.case_id, grades.c.priority))
        }
        for row in db.execute(select(scores.c.case_id, scores.c.cues).where(scores.c.cues != "").distinct()):
            verdicts[row.case_id].cues.update(cues_from(row.cues))
    return verdicts


def _workers(events: Iterable[Event]) -> list[str]:
    named = ((event.who, event.assignee) for event in events)
    return [name for pair in named for name in pair if name]


def _row(case: CaseSummary, machine: _Verdict, formatter: Formatter, scenario: str | None) -> list[CellValue]:
    private = formatter.private
    return [
        case.id,
        private(case.label),
        formatter.say(N_("Urgent")) if case.urgent else None,
        formatter.grade(case.severity, case.cues),
        formatter.grade(case.model_severity, machine.cues),
        machine.priority and round(machine.priority, 2),
        " · ".join(formatter.cues(case.cues)) or None,
        formatter.say(STATUS_NAMES[case.status]),
        case.assignee and formatter.worker(case.assignee),
        _on_this_clock(case.first_seen),
        case.due and _on_this_clock(case.due),
        case.message_count,
        None if case.validity == "not_assessed" and not case.flagged_count else case.flagged_count,
        case.platform and (public_platform(case.platform) or private(case.platform)),
        scenario,
        case.language,
        case.model,
        case.target_name and private(case.target_name),
        case.priority and round(case.priority, 2),
        case.group and private(case.group),
        case.outcome and formatter.say(OUTCOME_NAMES[case.outcome]),
        case.bullying_kind and formatter.say(BULLYING_NAMES[case.bullying_kind]),
    ]


def _on_this_clock(time: datetime) -> datetime:
    return time.astimezone().replace(tzinfo=None, microsecond=0)

"""Small pieces of HTML that the Triage pages share. Their arguments are plain text unless named otherwise."""

from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime

from babel.dates import format_timedelta

from dashboard.components.language import _, current_language
from dashboard.components.text import as_html
from engine.assessments import CUE_NAMES, GRADE_NAMES, Cue
from engine.workspace.schema import OPEN, STATUS_NAMES, CaseSummary


def chip(text: str, tone: str = "plain") -> str:
    """Return the HTML of a small coloured label."""
    return f'<span class="up-chip up-{tone}">{as_html(text)}</span>'


def meta(*parts: str | None) -> str:
    """Return the HTML of a line of details, with a dot between those that aren't empty."""
    return (
        f'<span class="up-meta">{" · ".join(f"<bdi>{as_html(part)}</bdi>" for part in parts if part)}</span>'
    )


def section(title: str, note: str = "", tone: str = "") -> str:
    """Return the HTML of a section's heading, with a note beside it."""
    return f'<h2 class="up-section up-{tone}">{as_html(title)}{meta(note)}</h2>'


def table(headings: Sequence[str], html_rows: Iterable[Sequence[object]]) -> str:
    """Return an HTML table. The headings are escaped, and the cells must be HTML already."""
    head = "".join(f"<th>{as_html(heading)}</th>" for heading in headings)
    body = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in html_rows)
    return f'<table class="up-table">{head and f"<tr>{head}</tr>"}{body}</table>'


def grade_chips(case: CaseSummary) -> str:
    """Return the chip for a case's grade, after one that says so if it is urgent."""
    urgent = chip(_("Urgent"), "urgent") if case.urgent else ""
    return urgent + chip(_(GRADE_NAMES[case.grade]), case.grade)


def cue_chips(cues: Iterable[Cue]) -> str:
    """Return a chip for each cue."""
    return "".join(chip(_(CUE_NAMES[cue]), "sign") for cue in cues)


def new_chip(new: bool) -> str:
    """Return the chip for a message that arrived since the last decision, or nothing for an earlier one."""
    return chip(_("Just added"), "info") if new else ""


def demo_chip(case: CaseSummary) -> str:
    """Return the chip that marks an invented demo case, or nothing for a real one."""
    return chip(_("Invented demo")) if case.demo else ""


def deadline(case: CaseSummary) -> str:
    """Return the HTML that says how soon a case is due or how late it is, or nothing if it has no deadline."""
    if case.due is None:
        return ""
    span = format_timedelta(case.due - datetime.now(UTC), threshold=1.5, locale=current_language())
    if case.overdue:
        return f'<span class="up-meta up-late">{as_html(_("Overdue by {time}").format(time=span))}</span>'
    return meta(_("Due in {time}").format(time=span))


def due_on(day: date) -> str:
    """Return the HTML that gives the day of an action or a review, marked once it has come."""
    if day > date.today():
        return meta(_("Due {date}").format(date=day))
    words = _("Due today") if day == date.today() else _("Was due {date}").format(date=day)
    return f'<span class="up-meta up-late">{as_html(words)}</span>'


def status_chip(case: CaseSummary) -> str:
    """Return the chip for a case's status."""
    return chip(_(STATUS_NAMES[case.status]), "person" if case.status in OPEN else "plain")

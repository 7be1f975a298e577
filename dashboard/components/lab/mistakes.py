"""Confusion matrices and disagreements, whose cells open the threads that they count."""

from collections.abc import Mapping, Sequence

import streamlit as st

from dashboard.components.account import is_a, log_view, preferences, require
from dashboard.components.chips import chip, meta
from dashboard.components.lab.charts import matrix_chart
from dashboard.components.lab.source import loaded
from dashboard.components.links import link
from dashboard.components.screen import Screen
from dashboard.components.text import as_html, show_text
from engine.errors import UpstanderError
from engine.services import lab_jobs
from engine.services.training_data import is_stored
from engine.threads import Thread
from engine.training.comparison import Comparison, Row
from engine.workspace.jobs import Job

Cells = Mapping[tuple[str, str], Sequence[Row]]

_ACROSS = 3
_PAGE = 10
_MOST_MESSAGES = 300


def show_confusions(job: Job, result: Comparison) -> None:
    st.caption(f"Click a cell to read its {result.task}.")
    label = None if result.exclusive else st.selectbox("Label", result.labels, width=320)
    for number, card in enumerate(result.models):
        if number % _ACROSS == 0:
            columns = st.columns(_ACROSS, gap="medium")
        with columns[number % _ACROSS]:
            show_text(card.model)
            cells = result.confusion(number, label)
            if cell := _clicked(cells, f"confusion-{number}", "True", "Predicted"):
                _open(job, result, f"{card.model} says {cell[1]} where the label is {cell[0]}", cells[cell])


def show_disagreements(job: Job, result: Comparison) -> None:
    st.caption(f"The {result.task} on which two models differ. Click a cell to read them.")
    names = [card.model for card in result.models]
    cells = {
        (names[first], names[second]): result.disagreements(first, second)
        for second in range(1, len(names))
        for first in range(second)
    }
    if cell := _clicked(cells, "disagreements", None, None):
        _open(job, result, f"{cell[0]} and {cell[1]} differ", cells[cell])


def _clicked(cells: Cells, key: str, rows: str | None, columns: str | None) -> tuple[str, str] | None:
    """A click counts once: the chart then gets a new key, and with it no selection."""
    key = f"{key}-{st.session_state.get('lab-clicks', 0)}"
    chart = matrix_chart({cell: len(own) for cell, own in cells.items()}, rows, columns)
    height = 70 + 48 * len({row for row, _ in cells})
    chosen = st.altair_chart(
        chart, height=height, key=key, on_select="rerun", alt="Counts, by cell"
    ).selection
    if not chosen.get("cell"):
        return None
    st.session_state["lab-clicks"] = st.session_state.get("lab-clicks", 0) + 1
    return list(cells)[chosen["cell"][0]["number"]]


@st.dialog("Behind this cell", width="large", on_dismiss="rerun")
def _open(job: Job, result: Comparison, title: str, rows: Sequence[Row]) -> None:
    require("researcher")
    show_text(f"{title}: {len(rows):,} of {len(result.rows):,} {result.task}.")
    pages = -(-len(rows) // _PAGE)
    page = st.number_input(f"Page, of {pages}", 1, pages, width=160) if pages > 1 else 1
    shown = rows[(page - 1) * _PAGE : page * _PAGE]
    try:
        threads = loaded(lab_jobs.source_of(job), "lab-opened").threads_by_key({row.key for row in shown})
    except UpstanderError as error:
        show_text(str(error), "error")
        return
    for row in shown:
        answers = zip(
            ["Label", *(card.model for card in result.models)], [row.truth, *row.predicted], strict=True
        )
        chips = (
            chip(f"{who}: {', '.join(answer) or 'none'}", "plain" if answer == row.truth else "warning")
            for who, answer in answers
        )
        with st.container(border=True):
            st.html(f'<div class="up-row"><b>{as_html(row.id)}</b>{"".join(chips)}</div>')
            if row.key in threads:
                _show_thread(threads[row.key])
            else:
                st.caption("The data no longer has this item.")


def _show_thread(thread: Thread) -> None:
    # A single message is a thread of its own, whose id starts with its case's.
    case_id = thread.id.partition("/")[0]
    if stored := is_stored(case_id):
        log_view([case_id], "lab")
    names = {one.author: thread.name_of(one.author) for one in thread.messages if one.author}
    screen, shown = Screen(names, preferences()), thread.messages[:_MOST_MESSAGES]
    lines = []
    for one in shown:
        author = meta(screen.name(one.author)) if names else ""
        text = screen.html(one.text, offensive=one.abusive is not False)
        label = chip("labelled abusive", "warning") if one.abusive else ""
        lines.append(f'<div class="up-text" dir="auto">{author} {text} {label}</div>')
    st.html(f'<div class="up-opened">{"".join(lines)}</div>')
    if len(shown) < len(thread.messages):
        st.caption(f"The first {len(shown)} of its {len(thread.messages):,} messages.")
    if stored:
        case = f"{link('Open the case', 'case', id=case_id)} · " if is_a("worker") else ""
        st.html(case + link("See its attention", "attention", id=case_id))

"""Shows a comparison's figures, confusion matrices and disagreements, each with its files for a paper."""

from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from dashboard.components.account import is_a, log_view, preferences, require
from dashboard.components.chips import chip, meta
from dashboard.components.download import offer_download
from dashboard.components.links import link
from dashboard.components.screen import Screen
from dashboard.components.text import as_html, show_text
from dashboard.views.lab.compare.setup import show_setup
from dashboard.views.lab.controls import kept, show_refusal
from dashboard.views.lab.figures import FORMAT_NAMES, show_figure, show_paper_table, show_table, show_warnings
from dashboard.views.lab.jobs import show_jobs
from dashboard.views.lab.source import loaded
from engine.casework.training_data import is_stored
from engine.errors import UpstanderError
from engine.lab.evaluation import charts, results
from engine.lab.evaluation.charts import Cells, Figure
from engine.lab.evaluation.exports import EXPORTS, TABLES
from engine.lab.evaluation.results import Comparison, ItemResult, Table
from engine.lab.jobs import source_of
from engine.threads import Thread
from engine.workspace import jobs
from engine.workspace.jobs import Job

_ACROSS = 3
_PAGE = 10
_MOST_MESSAGES = 300
_MOST_UNREAD = 200


def show_confusions(job: Job, result: Comparison) -> None:
    """Show each model's confusion matrix, whose cells open their items."""
    st.caption(f"Click a cell to read its {result.task}.")
    label = None
    if not result.exclusive:
        label = kept(st.selectbox, "Label", result.labels, result.labels[0], key="compare-label", width=320)
    for number, card in enumerate(result.models):
        if number % _ACROSS == 0:
            columns = st.columns(_ACROSS, gap="medium")
        with columns[number % _ACROSS]:
            show_text(card.title)
            cells, figure = result.confusion(number, label), charts.confusion_figure(result, number, label)
            if cell := _clicked(figure, cells, result, f"confusion-{number + 1}"):
                _open(job, result, f"{card.title} says {cell[1]} where the label is {cell[0]}", cells[cell])


def show_disagreements(job: Job, result: Comparison) -> None:
    """Show how often each two models differ, in cells that open their items."""
    st.caption(f"The {result.task} on which two models differ. Click a cell to read them.")
    cells = charts.disagreement_cells(result)
    if cell := _clicked(charts.disagreement_figure(result), cells, result, "disagreements"):
        _open(job, result, f"{cell[0]} and {cell[1]} differ", cells[cell])


def _clicked(figure: Figure, cells: Cells, result: Comparison, stem: str) -> tuple[str, str] | None:
    """Draw a matrix and return the clicked cell. A click counts once, because the chart then gets a new key."""
    key = f"{stem}-{st.session_state.get('lab-clicks', 0)}"
    chosen = show_figure(charts.clickable(figure), result.notes, stem, key=key, on_select="rerun").selection
    if not chosen.get("cell"):
        return None
    st.session_state["lab-clicks"] = st.session_state.get("lab-clicks", 0) + 1
    return list(cells)[chosen["cell"][0]["number"]]


@st.dialog("Behind this cell", width="large", on_dismiss="rerun")
def _open(job: Job, result: Comparison, title: str, rows: Sequence[ItemResult]) -> None:
    require("researcher")
    show_text(f"{title}: {len(rows):,} of {len(result.rows):,} {result.task}.")
    pages = -(-len(rows) // _PAGE)
    page = st.number_input(f"Page, of {pages}", 1, pages, width=160) if pages > 1 else 1
    shown = rows[(page - 1) * _PAGE : page * _PAGE]
    try:
        threads = loaded(source_of(job), "lab-opened").threads_by_key({row.key for row in shown})
    except UpstanderError as error:
        show_refusal(error)
        return
    for row in shown:
        answers = zip(
            ["Label", *(card.title for card in result.models)], [row.truth, *row.predicted], strict=True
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


def show_results(job: Job, result: Comparison) -> None:
    """Show all the figures and charts of a finished comparison."""
    show_text("\n".join([result.description, *result.method]), "caption")
    show_warnings(result.warnings)
    _show_unread(result)
    show_figure(charts.overall_figure(result), result.notes, "overall-f1")
    _show_table(result, results.summary, "summary")
    if seeds := charts.seeds_figure(result):
        st.subheader("Over the training seeds", anchor=False)
        st.caption(
            "A ring is one seed's model. The band is their mean and one standard deviation on either side."
        )
        show_figure(seeds, result.notes, "seeds")
        _show_table(result, results.by_seed, "seeds-table")
    if len(result.models) > 1:
        st.subheader("Is the difference real?", anchor=False)
        st.caption(
            "A paired permutation test on overall F1, by thread. It doesn't cover the luck of a training seed."
        )
        _show_table(result, results.paired_tests, "paired-tests")

    st.subheader("Confusions", anchor=False)
    show_confusions(job, result)
    left, right = st.columns(2, gap="large")
    if reliability := charts.reliability_figure(result):
        with left:
            st.subheader("Calibration", anchor=False)
            st.caption("A well-calibrated model follows the diagonal. Larger dots rest on more items.")
            show_figure(reliability, result.notes, "calibration")
    if len(result.models) > 1:
        with right if reliability else left:
            st.subheader("Disagreements", anchor=False)
            show_disagreements(job, result)

    st.subheader("Each label", anchor=False)
    show_figure(charts.label_figure(result), result.notes, "f1-by-label")
    _show_table(result, results.by_label, "labels")
    _show_curves(result)
    st.subheader("Each slice", anchor=False)
    show_figure(charts.slice_figure(result), result.notes, "f1-by-slice")
    _show_table(result, results.by_slice, "slices")
    _offer_exports(job, result)


def _show_table(result: Comparison, table: Callable[[Comparison], Table], stem: str) -> None:
    show_paper_table(table(result), TABLES[table], result.notes, stem)


def _show_unread(result: Comparison) -> None:
    headings, rows = results.unread_items(result)
    if rows:
        with st.expander(f"What was not read in full ({len(rows):,})"):
            show_table((headings, rows[:_MOST_UNREAD]))
            if len(rows) > _MOST_UNREAD:
                st.caption("The JSON and CSV files list them all.")


def _show_curves(result: Comparison) -> None:
    if labels := charts.curve_labels(result):
        label = kept(
            st.selectbox, "ROC and precision-recall for", labels, labels[-1], key="compare-curves", width=320
        )
        left, right = st.columns(2, gap="large")
        with left:
            show_figure(charts.roc_figure(result, label), result.notes, "roc")
        with right:
            show_figure(charts.precision_recall_figure(result, label), result.notes, "precision-recall")


def _offer_exports(job: Job, result: Comparison) -> None:
    st.subheader("Everything in one file", anchor=False)
    with st.container(horizontal=True, vertical_alignment="center"):
        for suffix, export in EXPORTS.items():
            offer_download(
                f"Download {FORMAT_NAMES[suffix]}",
                partial(export, result),
                f"comparison-{job.id}.{suffix}",
                to=["researcher"],
            )
    show_text(", ".join(f"{package} {number}" for package, number in result.versions.items()), "caption")


def show_comparing() -> None:
    """Show the form for a comparison, and the chosen run's progress or results."""
    show_setup()
    if job := show_jobs("compare"):
        if st.session_state.get("lab-result", (None,))[0] != job.id:
            st.session_state["lab-result"] = (job.id, Comparison.from_json(jobs.result_of(job.id)))
        show_results(job, st.session_state["lab-result"][1])

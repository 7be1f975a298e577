"""Sets up a comparison of models, and shows its figures, confusion matrices and disagreements."""

from collections.abc import Mapping, Sequence
from functools import partial

import streamlit as st

from dashboard.components.account import is_a, log_view, preferences, require
from dashboard.components.chips import chip, meta
from dashboard.components.download import offer_download
from dashboard.components.links import link
from dashboard.components.screen import Screen
from dashboard.components.text import as_html, show_text
from dashboard.views.lab import figures
from dashboard.views.lab.figures import matrix_chart, show_table, show_warnings
from dashboard.views.lab.jobs import offer_starting, show_jobs
from dashboard.views.lab.source import choose_run_data, loaded
from dashboard.views.lab.training import PRESET_NAMES
from engine.casework.training_data import is_stored
from engine.errors import UpstanderError
from engine.lab.data.dataset import Dataset
from engine.lab.data.sources import DataSource
from engine.lab.evaluation import compare, results
from engine.lab.evaluation.compare import EXPORTS
from engine.lab.evaluation.results import Comparison, ItemResult
from engine.lab.jobs import source_of, start_comparing
from engine.threads import Thread
from engine.workspace import jobs
from engine.workspace.jobs import Job
from engine.workspace.models import models_learning, own_models

Cells = Mapping[tuple[str, str], Sequence[ItemResult]]

_ACROSS = 3
_PAGE = 10
_MOST_MESSAGES = 300


def show_confusions(job: Job, result: Comparison) -> None:
    """Show each model's confusion matrix, whose cells open their items."""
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
    """Show how often each two models differ, in cells that open their items."""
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
    """Draw a matrix and return the clicked cell. A click counts once, because the chart then gets a new key."""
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
def _open(job: Job, result: Comparison, title: str, rows: Sequence[ItemResult]) -> None:
    require("researcher")
    show_text(f"{title}: {len(rows):,} of {len(result.rows):,} {result.task}.")
    pages = -(-len(rows) // _PAGE)
    page = st.number_input(f"Page, of {pages}", 1, pages, width=160) if pages > 1 else 1
    shown = rows[(page - 1) * _PAGE : page * _PAGE]
    try:
        threads = loaded(source_of(job), "lab-opened").threads_by_key({row.key for row in shown})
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


def show_results(job: Job, result: Comparison) -> None:
    """Show all the figures and charts of a finished comparison."""
    show_text(result.description, "caption")
    show_warnings(result.warnings)
    overall = {card.model: card.figures["f1_overall"] for card in result.models}
    st.altair_chart(
        figures.interval_chart(overall, "Overall F1: the mean of macro and weighted F1"),
        height=70 + 34 * len(overall),
        alt="Each model's overall F1",
    )
    show_table(results.summary(result))
    if len(result.models) > 1:
        st.subheader("Is the difference real?", anchor=False)
        show_table(results.paired_tests(result))
        st.caption(
            "A paired permutation test on overall F1, by thread. It doesn't cover the luck of a training seed."
        )

    st.subheader("Confusions", anchor=False)
    show_confusions(job, result)
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("Calibration", anchor=False)
        st.caption("A well-calibrated model follows the diagonal. Larger dots rest on more items.")
        st.altair_chart(
            figures.reliability_chart(result), height=380, alt="Probabilities against frequencies"
        )
    if len(result.models) > 1:
        with right:
            st.subheader("Disagreements", anchor=False)
            show_disagreements(job, result)

    st.subheader("Each label", anchor=False)
    show_table(results.by_label(result))
    _show_curves(result)
    st.subheader("By language and length", anchor=False)
    show_table(results.by_slice(result))
    _offer_exports(job, result)


def _show_curves(result: Comparison) -> None:
    labels = [label for label, scores in result.models[0].labels.items() if scores.roc]
    if labels:
        label = st.selectbox("ROC and precision-recall for", labels, len(labels) - 1, width=320)
        left, right = st.columns(2, gap="large")
        left.altair_chart(figures.roc_chart(result, label), height=380, alt="ROC curves")
        right.altair_chart(
            figures.precision_recall_chart(result, label), height=380, alt="Precision-recall curves"
        )


def _offer_exports(job: Job, result: Comparison) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        for suffix, export in EXPORTS.items():
            offer_download(
                f"Download {suffix.upper()}",
                partial(export, result),
                f"comparison-{job.id}.{suffix}",
                to=["researcher"],
            )
        show_text(", ".join(f"{package} {number}" for package, number in result.versions.items()), "caption")


_OFFERED = 4


def show_comparing() -> None:
    """Show the form for a comparison, and the chosen run's progress or results."""
    left, right = st.columns(2, gap="large")
    if chosen := choose_run_data("compare", left, right):
        with right:
            st.subheader("Models", anchor=False)
            _offer_comparison(*chosen)
    if job := show_jobs("compare"):
        if st.session_state.get("lab-result", (None,))[0] != job.id:
            st.session_state["lab-result"] = (job.id, Comparison.from_json(jobs.result_of(job.id)))
        show_results(job, st.session_state["lab-result"][1])


def _offer_comparison(source: DataSource, data: Dataset) -> None:
    if not data.items:
        show_text(f"{data.name} has no labelled {data.task}.", "warning")
        return
    trained = compare.models_for(data)
    own = [name for name in own_models() if name in trained[1:]]
    usual = [trained[0], *own[1 - _OFFERED :]] if own else trained[:_OFFERED]
    models = st.multiselect(
        "Trained models", trained, usual, help="Each of the others is tested against the first."
    )
    rivals = st.multiselect("Models to train now, on the same split", models_learning(data.task))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        seed = st.number_input("Seed", 0, 2**31, 0, width=140)
        preset = "quick"
        if rivals:
            preset = st.segmented_control(
                "Preset", PRESET_NAMES, default=preset, required=True, format_func=PRESET_NAMES.__getitem__
            )
    held_out = bool(rivals or data.parts) or st.toggle(
        "Only the test part",
        compare.learned_from(models, data),
        help="The fifth that Train keeps for testing, given the same data and seed.",
    )
    start = partial(
        start_comparing, source, data, models, rivals, preset=preset, held_out=held_out, seed=seed
    )
    offer_starting("compare", "Compare", start, disabled=not (models or rivals))

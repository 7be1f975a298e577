"""Adapts the bundled model to labelled threads, and chooses the model that the inbox uses."""

from collections.abc import Callable

import streamlit as st

from dashboard.components.account import is_a, require
from dashboard.components.actions import Action
from dashboard.components.notices import show_notices
from dashboard.components.own_jobs import show_progress
from dashboard.components.receipts import show_receipt
from dashboard.components.text import show_text
from dashboard.views.lab.controls import kept, show_refusal
from dashboard.views.lab.figures import show_table, show_warnings
from dashboard.views.lab.jobs import offer_starting, show_jobs
from dashboard.views.lab.source import LABELLING_SET, choose_labelling_set, loaded, upload_threads
from dashboard.views.lab.training import show_figures
from engine.casework import rescoring
from engine.casework.training_data import labelled_count
from engine.errors import AccessError, UpstanderError
from engine.lab.data.sources import DataSource, own_cases
from engine.lab.evaluation.results import Cell, by_slice
from engine.lab.jobs import start_adapting, switch_inbox_model
from engine.lab.training import adapt
from engine.models.registry import DEFAULT_MODEL
from engine.workspace import accounts, jobs, models

_CASES, _FILE = "The rated cases", "A labelled file"


def show_inbox_model() -> None:
    """Say which model the inbox uses, and offer to go back to the bundled one or to score the cases again."""
    name, chosen = models.inbox_model(), models.chosen_inbox_model()
    with st.container(border=True, key="card-inbox-model"):
        with st.container(horizontal=True, vertical_alignment="center"):
            show_text(f"The inbox uses {name}" + (", the bundled model." if name == DEFAULT_MODEL else "."))
            if chosen != DEFAULT_MODEL and is_a("worker"):
                _switching(DEFAULT_MODEL, "back").button(
                    "Go back to the bundled model", icon=":material/undo:"
                )
        if chosen != name:
            show_text(
                f"It should use {chosen}, which is missing from the workspace's models folder.", "warning"
            )
        show_notices("inbox-model")
        if running := [job for job in jobs.list_jobs(rescoring.KIND) if job.active]:
            show_progress(running[0].id, "Scoring the cases again.")
        elif is_a("worker") and (count := len(rescoring.outdated_cases())):
            _switching(name, "again").button(f"Score again the cases that another model scored: {count:,}")


def offer_switch(name: str, place: str) -> None:
    """Offer to make this the inbox's model. `place` tells apart the buttons on one page."""
    if name == models.inbox_model():
        show_text("This is the inbox's model.", "success")
        return
    if not is_a("worker"):
        st.caption("Only an account that is also a worker's can make it the inbox's model.")
        return
    _switching(name, place).button("Make it the inbox's model", type="primary")
    st.caption("Every case is then scored again. Decisions, notes, ratings and corrections stay as they are.")


def show_own_models() -> None:
    """Show a chosen model of the workspace with its figures, and offer to remove it."""
    cards = models.own_models()
    if not cards:
        st.info("No model has been trained in this workspace yet.")
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        # In a team, the data may be a file of another account's.
        labels = {
            name: name if accounts.is_on() else f"{name} · {card.data[-1].source}"
            for name, card in cards.items()
        }
        name = kept(
            st.selectbox, "Model", labels, next(iter(labels)), key="own-model", format_func=labels.__getitem__
        )
        try:
            models.check_removable(name, require("researcher"))
        except AccessError as refusal:
            show_text(refusal.phrase, "caption")
        else:
            with st.popover("Remove", icon=":material/delete:", key=f"removing-{name}"):
                _removing(name).button("Remove it for good")
    show_notices("own-models")
    show_text(f"{cards[name].label}, in {models.own_folder(name)}", "caption")
    show_figures(cards[name])
    if models.can_run_inbox(cards[name]):
        offer_switch(name, "own")
    st.caption("A model holds words from its training data, so treat it as you treat them.")


def _switching(name: str, place: str) -> Action:
    return Action(f"switch-{place}", lambda: switch_inbox_model(name), on=name, errors="inbox-model")


def _removing(name: str) -> Action:
    def remove() -> None:
        models.remove(name, require("researcher"))

    return Action("remove-model", remove, on=name, errors="own-models", by=["researcher"])


def _adapt(source: DataSource) -> str:
    return start_adapting(source, source.load())


def _choose_lessons() -> Callable[[], DataSource] | None:
    """Ask what to adapt to, and return what gives that data, if there is enough of it."""
    kind = kept(
        st.segmented_control,
        "Learn from",
        [_CASES, LABELLING_SET, _FILE],
        _CASES,
        key="adapt-kind",
        required=True,
    )
    needs = f"It needs {adapt.FEWEST_CASES}, and many more help."
    if kind == _CASES:
        count = labelled_count()
        st.caption(f"Cases with ratings or corrections: {count:,}. {needs}")
        return own_cases if count >= adapt.FEWEST_CASES else None
    source = (
        upload_threads(
            "Threads with a `severity`, or with messages marked `abusive`", key="adapt-file", labelled=True
        )
        if kind == _FILE
        else choose_labelling_set("adapt-labelling")
    )
    if source is None:
        return None
    data = loaded(source, "adapt-data")
    if kind == _FILE and data.receipt:
        show_receipt(data.receipt)
    st.caption(f"Threads with labels: {len(adapt.usable(data.threads, data.name)):,}. {needs}")
    return lambda: source


def show_adapting() -> None:
    """Offer to adapt the bundled model, and show the chosen run's progress or result."""
    show_inbox_model()
    st.subheader("Adapt the bundled model", anchor=False)
    st.markdown(
        "It learns your own words for abuse from **labelled messages**, and your standard of severity from **rated "
        "threads**. Its cues aren't relearned, and nothing is downloaded. A quarter of the threads is kept to "
        "test it, and the inbox doesn't change until you say so.",
        width=900,
    )
    with st.container(width=900):
        try:
            lessons = _choose_lessons()
        except UpstanderError as error:
            show_refusal(error)
            lessons = None
    offer_starting("adapt", "Adapt", lambda: _adapt((lessons or own_cases)()), disabled=lessons is None)
    if job := show_jobs("adapt"):
        _show_result(job.arguments["model"], adapt.Adapted.from_json(jobs.result_of(job.id)))


def _show_result(name: str, result: adapt.Adapted) -> None:
    st.subheader("Before and after", anchor=False)
    show_table(result.table())
    st.caption(
        "The school messages check that nothing was forgotten; they are model-written and model-labelled. "
        "Corrections are the bundled model's own mistakes, and a labelling set starts with its doubts, so it looks "
        "worse on either than it is on all messages."
    )
    show_warnings(result.warnings())
    with st.expander("By language and length"):
        for title, check in result.checks.items():
            show_text(title, "caption")
            show_table(by_slice(check))
    if result.moves:
        st.markdown(
            f"**What would change** in the {sum(move[2] for move in result.moves):,} most pressing open cases"
        )
        rows: list[list[Cell]] = [
            [before, after, count] for before, after, count in result.moves if before != after
        ]
        if rows:
            show_table((["Grade before", "After", "Cases"], rows))
        else:
            st.caption("No grade would change.")
    if name in models.own_models():
        offer_switch(name, "adapted")
    else:
        show_text(f"{name} has been removed.", "info")

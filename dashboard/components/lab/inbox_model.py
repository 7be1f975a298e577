"""Which model the inbox uses, the way back to the bundled one, and the workspace's own models."""

import streamlit as st

from dashboard.components.account import is_a, require
from dashboard.components.lab.training import show_figures
from dashboard.components.notices import errors_at, show_notices
from dashboard.components.own_jobs import show_progress
from dashboard.components.text import show_text
from engine.models.registry import DEFAULT_MODEL
from engine.services import jobs, lab_jobs, own_models, rescoring, sign_in


def show_inbox_model() -> None:
    name, chosen = own_models.inbox_model(), own_models.chosen_inbox_model()
    with st.container(border=True, key="card-inbox-model"):
        with st.container(horizontal=True, vertical_alignment="center"):
            show_text(f"The inbox uses {name}" + (", the bundled model." if name == DEFAULT_MODEL else "."))
            if chosen != DEFAULT_MODEL and is_a("worker"):
                st.button(
                    "Go back to the bundled model",
                    icon=":material/undo:",
                    on_click=_switch,
                    args=[DEFAULT_MODEL],
                )
        if chosen != name:
            show_text(
                f"It should use {chosen}, which is missing from the workspace's models folder.", "warning"
            )
        show_notices("inbox-model")
        if running := [job for job in jobs.list_jobs(rescoring.KIND) if job.active]:
            show_progress(running[0].id, "Scoring the cases again.")
        elif is_a("worker") and (count := len(rescoring.outdated_cases())):
            st.button(
                f"Score again the cases that another model scored: {count:,}", on_click=_switch, args=[name]
            )


def offer_switch(name: str, place: str) -> None:
    if name == own_models.inbox_model():
        show_text("This is the inbox's model.", "success")
        return
    if not is_a("worker"):
        st.caption("Only an account that is also a worker's can make it the inbox's model.")
        return
    st.button(
        "Make it the inbox's model", type="primary", key=f"switch-{place}", on_click=_switch, args=[name]
    )
    st.caption("Every case is then scored again. Decisions, notes, ratings and corrections stay as they are.")


def show_own_models() -> None:
    cards = own_models.own_models()
    if not cards:
        st.info("No model has been trained in this workspace yet.")
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        # In a team, the data may be a file of another account's.
        labels = {
            name: name if sign_in.is_on() else f"{name} · {card.data[-1].source}"
            for name, card in cards.items()
        }
        name = st.selectbox("Model", labels, format_func=labels.__getitem__)
        with st.popover("Remove", icon=":material/delete:", key=f"removing-{name}"):
            st.button("Remove it for good", on_click=_remove, args=[name])
    show_notices("own-models")
    show_text(f"{cards[name].label}, in {own_models.own_folder(name)}", "caption")
    show_figures(cards[name])
    if own_models.can_run_inbox(cards[name]):
        offer_switch(name, "own")
    st.caption(
        "A model holds words from its training data, so treat it as you treat them. Backups leave it out."
    )


def _switch(name: str) -> None:
    with errors_at("inbox-model"):
        require("worker")
        lab_jobs.switch_inbox_model(name)


def _remove(name: str) -> None:
    with errors_at("own-models"):
        require("researcher")
        own_models.remove(name)

"""Asks for a researcher's own Hugging Face classifier."""

from collections.abc import Callable

import streamlit as st

from dashboard.views.lab.controls import show_refusal
from engine.errors import ModelError, UpstanderError
from engine.lab.outside_models import own_folder_of


def ask_classifier(check: Callable[[str], object], *, key: str) -> str | None:
    """Return the name or folder that is typed, once it has passed `check`. That may download, so it runs once."""
    typed = st.text_input(
        "A Hugging Face classifier's name or folder",
        placeholder="unitary/toxic-bert",
        help="A name is downloaded once from huggingface.co. No text is sent, and no code or pickle in it is run.",
        key=key,
        persist_state="session",
    )
    # A path copied from a file manager comes in quotes.
    name, outcome = typed.strip().strip("\"'"), f"{key}-outcome"
    if not name:
        return None
    if st.session_state.get(outcome, (None,))[0] != name:
        with st.spinner("Fetching the classifier…"):
            st.session_state[outcome] = (name, _refusal(name, check))
    if error := st.session_state[outcome][1]:
        show_refusal(error)
        st.button("Try again", key=f"{key}-again", on_click=st.session_state.pop, args=[outcome, None])
    return None if error else name


def _refusal(name: str, check: Callable[[str], object]) -> UpstanderError | None:
    try:
        if own_folder_of(name):
            return ModelError(
                "{name} is one of Upstander's models, and no Hugging Face classifier.", name=name
            )
        check(name)
    except UpstanderError as error:
        return error
    return None

"""Keeps the lab's choices and uploads while other controls change, and words refusals in the pages' own terms."""

from collections.abc import Callable, Collection
from typing import Any

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from dashboard.components.text import show_text
from engine.errors import UpstanderError, naming_controls
from engine.workspace import accounts
from engine.workspace.schema import CaseSummary
from engine.workspace.settings import Preferences

_CONTROLS = {
    "--column": "“Message text”",
    "--day-order": "“Dates”, under “How to read it”",
    "--decimal": "“Decimal mark”, under “How to read it”",
    "--encoding": "“Encoding”, under “How to read it”",
    "--harmful": "“Labels that mean harmful”",
    "--header": "“First row”, under “How to read it”",
    "--map": "“What its labels mean”, under “Your own system”",
    "--no-by-case": "“Keep each thread or case in one fold”",
    "--slice": "“Slice by”",
    "--train": "“Models to train now”",
}


def in_page_terms(error: UpstanderError | str) -> str:
    """Return an error's words with the page's controls in place of the command's flags."""
    return naming_controls(str(error), _CONTROLS)


def show_refusal(error: UpstanderError) -> None:
    """Show an error that names the page's controls."""
    show_text(in_page_terms(error), "error")


def case_label(case: CaseSummary, chosen: Preferences) -> str:
    """Return what the lab calls a stored case, which is only its id where names are hidden."""
    return (
        f"Case {case.id}"
        if chosen.pseudonymise or accounts.is_on()
        else f"{case.title or case.file} ({case.id})"
    )


def kept(
    widget: Callable[..., Any],
    label: str,
    options: Collection[Any] | None,
    usual: Any,
    *,
    key: str,
    **more: Any,
) -> Any:
    """Draw a widget that shows the user's last choice wherever that is on offer, and `usual` otherwise.

    The choice outlasts a change of tab, of the options and of `usual`. A toggle or a number has no `options`.
    """
    state, chosen = st.session_state, f"{key}-chosen"
    wanted = state.get(chosen, usual)
    if options is not None and isinstance(usual, list):
        offered = [one for one in wanted if one in options]
        wanted = offered if offered or not wanted else usual
    elif options is not None and wanted not in options:
        wanted = usual
    elif "max_value" in more:
        wanted = min(wanted, more["max_value"])
    if key not in state or state[key] != wanted:
        state[key] = wanted
    arguments = [label] if options is None else [label, options]
    return widget(*arguments, key=key, on_change=lambda: state.update({chosen: state[key]}), **more)


def choose(key: str, value: Any) -> None:
    """Make this the choice of a `kept` widget, as a link to its page does."""
    st.session_state[f"{key}-chosen"] = value


def forget(*keys: str) -> None:
    """Let these `kept` widgets show their usual values again."""
    for key in keys:
        st.session_state.pop(f"{key}-chosen", None)


def kept_upload(label: str, *, key: str, **more: Any) -> UploadedFile | None:
    """Ask for a file, which stays in use on this page after its field has been hidden and so emptied."""
    state = st.session_state
    place = f"{key}-on-{state['place'][0]}"
    file: Any = st.file_uploader(label, key=key, on_change=lambda: state.update({place: state[key]}), **more)
    if file is None and state.get(place):
        file = state[place]
        with st.container(horizontal=True, vertical_alignment="center"):
            show_text(f"In use: {file.name}", "caption")
            st.button(
                "Remove", icon=":material/close:", key=f"{key}-remove", on_click=state.pop, args=[place, None]
            )
    return file

"""The choices that go with a worker from page to page. The workspace remembers the last ones made."""

from typing import Any

import streamlit as st

from dashboard.components.language import LANGUAGES, _, current_language
from engine.services.casework import usual_worker
from engine.services.settings import preferences, set_setting


def worker() -> str:
    """Whose name goes in the log."""
    return st.session_state.get("preference-worker", "").strip() or usual_worker()


def show_worker_and_language() -> None:
    st.session_state.setdefault("preference-worker", usual_worker())
    st.session_state["preference-language"] = current_language()
    with st.sidebar:
        st.text_input(_("Your name, for the log"), max_chars=80, icon=":material/badge:", **_saved("worker"))
        st.selectbox(_("Language"), LANGUAGES, format_func=LANGUAGES.__getitem__, **_saved("language"))


def show_screen_switches() -> None:
    """Only on the pages that obey them."""
    chosen = preferences()
    st.session_state["preference-blur"] = chosen.blur
    st.session_state["preference-pseudonymise"] = chosen.pseudonymise
    with st.sidebar:
        st.toggle(_("Blur offensive text"), help=_("Click a blurred message to read it."), **_saved("blur"))
        if st.toggle(_("Hide names"), **_saved("pseudonymise")):
            from engine.reports.pseudonyms import CAN_MISS

            st.caption(_(CAN_MISS))


def _saved(name: str) -> dict[str, Any]:
    key = f"preference-{name}"
    return {"key": key, "on_change": lambda: set_setting(name, st.session_state[key])}

"""Discards a click on a page that was drawn before its account was taken off a list.

Streamlit runs a click's callbacks before the entry script, and a dialog or fragment without it, so the entry
script's own check comes too late for them. Streamlit has no hook there, so this wraps the method that applies
a click.
"""

from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.state.session_state import SessionState

from dashboard.components.account import account_of
from engine.errors import WorkspaceError
from engine.workspace.accounts import GRACE_HOURS, Account

_KINDS_HELD = "kinds-held"
_apply_click = SessionState.on_script_will_rerun


def check_clicks_against(account: Account | None) -> None:
    """Make this tab's later clicks count only while the account keeps every kind that it has now."""
    if account and account.name:
        SessionState.on_script_will_rerun = _apply_checked_click  # type: ignore[method-assign, assignment]
        st.session_state[_KINDS_HELD] = st.session_state.get(_KINDS_HELD, frozenset()) | account.kinds


def _apply_checked_click(state: SessionState, *args: Any, **kwargs: Any) -> None:
    if held := st.session_state.get(_KINDS_HELD):
        try:
            account = account_of(st.user.to_dict(), grace_hours=GRACE_HOURS)
        except WorkspaceError:
            # The entry script says what is wrong with the sign-in file.
            st.rerun()
        if account is None or not held <= account.kinds:
            # Forgetting the old page's callbacks, dialogs and fragments leaves nothing for a second click to run.
            state.clear()
            state._new_widget_state.widget_metadata.clear()
            if context := get_script_run_ctx():
                context.fragment_storage.clear()
            st.rerun()
    _apply_click(state, *args, **kwargs)

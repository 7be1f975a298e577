"""The choices that go with a person from page to page. The workspace remembers each account's last ones."""

from typing import Any

import streamlit as st

from dashboard.components.account import preferences, require
from dashboard.components.chips import meta
from dashboard.components.language import LANGUAGES, _, current_language
from dashboard.components.sign_in import offer_signing_out
from dashboard.components.text import as_html
from engine.casework.decisions import usual_worker
from engine.workspace.accounts import KIND_NAMES, Account
from engine.workspace.settings import set_preference


def show_account_and_language(account: Account) -> None:
    """Show the account, or a field for the worker's name, and the choice of language in the sidebar."""
    st.session_state["preference-language"] = current_language()
    with st.sidebar:
        if account.name:
            kinds = meta(*(_(name) for kind, name in KIND_NAMES.items() if kind in account.kinds))
            st.html(f'<div class="up-text"><b>{as_html(account.name)}</b></div>{kinds}')
            offer_signing_out()
        else:
            label = _("Your name, for the log")
            st.text_input(label, usual_worker(), max_chars=80, icon=":material/badge:", **_saved("worker"))
        st.selectbox(_("Language"), LANGUAGES, format_func=LANGUAGES.__getitem__, **_saved("language"))


def show_screen_switches() -> None:
    """Show the switches that hide names and text, only on the pages that obey them."""
    chosen = preferences()
    st.session_state["preference-blur"] = chosen.blur
    st.session_state["preference-pseudonymise"] = chosen.pseudonymise
    with st.sidebar:
        st.toggle(_("Blur offensive text"), help=_("Click a blurred message to read it."), **_saved("blur"))
        if st.toggle(_("Hide names"), **_saved("pseudonymise")):
            from engine.privacy.pseudonyms import CAN_MISS

            st.caption(_(CAN_MISS))


def _saved(name: str) -> dict[str, Any]:
    key, account = f"preference-{name}", require(*KIND_NAMES)
    return {"key": key, "on_change": lambda: set_preference(account.name, name, st.session_state[key])}

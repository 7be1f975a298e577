"""The page that a team's dashboard shows until it knows who is there."""

import streamlit as st

from dashboard.components.language import _
from dashboard.components.text import show_text
from engine.workspace.accounts import Account


def show_sign_in(account: Account | None) -> None:
    """Show the sign-in page. `account` is that of someone who signed in but is on no list."""
    st.space("large")
    with (
        st.container(horizontal_alignment="center"),
        st.container(border=True, width=480, key="card-sign-in"),
    ):
        st.title("Upstander", anchor=False)
        if account is None:
            show_text(
                _("Sign in with your organisation's account. Each view and export of a case is logged.")
            )
            st.button(_("Sign in"), type="primary", icon=":material/login:", on_click=st.login)
        else:
            template = (
                _("Your sign-in provider hasn't verified {name}. Ask whoever runs Upstander for your team.")
                if account.unverified
                else _("{name} has no account here. Ask whoever runs Upstander for your team.")
            )
            show_text(template.format(name=account.unverified or account.name), "warning")
            offer_signing_out()


def offer_signing_out() -> None:
    """Show the button that signs out."""
    st.button(_("Sign out"), icon=":material/logout:", on_click=st.logout, key="sign-out")

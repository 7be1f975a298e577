"""The page that a team's dashboard shows until it knows who is there."""

import logging

import streamlit as st

from dashboard.components.language import _
from dashboard.components.text import show_text
from engine.workspace.accounts import Account, settings_file

_LOG = logging.getLogger(__name__)
# Streamlit's own additions to the claims, and those that describe the token.
_NOT_ABOUT_THE_PERSON = {
    "is_logged_in",
    "provider",
    "tokens",
    "iss",
    "aud",
    "exp",
    "iat",
    "nonce",
    "at_hash",
    "auth_time",
}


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
            show_text(_refusal(account), "warning")
            _log_cause(account)
            offer_signing_out()


def _refusal(account: Account) -> str:
    if account.missing_claim:
        template = _(
            "Your sign-in provider didn't send “{claim}”, by which accounts are found here. Whoever runs Upstander "
            "for your team can have the provider put it in the ID token, or choose another claim in {file}."
        )
        return template.format(claim=account.missing_claim, file=settings_file().name)
    template = (
        _("Your sign-in provider hasn't verified {name}. Ask whoever runs Upstander for your team.")
        if account.unverified
        else _("{name} has no account here. Ask whoever runs Upstander for your team.")
    )
    return template.format(name=account.unverified or account.name)


def _log_cause(account: Account) -> None:
    """Tell the administrator, once for each visit, what the provider left out. No claim's value is logged."""
    if not (account.missing_claim or account.unverified) or "refusal-logged" in st.session_state:
        return
    st.session_state["refusal-logged"] = True
    _LOG.warning(
        "A sign-in was refused, because its ID token has no %s. Have the provider put that in the ID token, or "
        "set `claim` in %s to one that the token has: %s.",
        f"`{account.missing_claim}`"
        if account.missing_claim
        else "true `email_verified` or `phone_number_verified`",
        settings_file(),
        ", ".join(sorted(st.user.to_dict().keys() - _NOT_ABOUT_THE_PERSON)),
    )


def offer_signing_out() -> None:
    """Show the button that signs out."""
    st.button(_("Sign out"), icon=":material/logout:", on_click=st.logout, key="sign-out")

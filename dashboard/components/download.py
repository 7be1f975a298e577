"""The one way that a file leaves a page."""

from collections.abc import Callable, Collection
from typing import Any

import streamlit as st

from dashboard.components.account import account_of, logged_name, permitted, require
from engine.workspace.accounts import Kind
from engine.workspace.audit import Action, log_access


def offer_download(
    label: str,
    make: Callable[[], bytes | str],
    file_name: str,
    media_type: str | None = None,
    *,
    to: Collection[Kind],
    log: tuple[Action, Callable[[], Collection[str]]] | None = None,
    **options: Any,
) -> None:
    """Show a download button.

    The file is made at the click, if the account is then still one of the kinds that it goes `to`. `log` is what
    the export counts as, and which cases it holds. `options` are those of the button.
    """
    claims, who = st.user.to_dict(), logged_name(require(*to))

    def hand_over() -> bytes | str:
        permitted(account_of(claims), to)
        content = make()
        if log:
            action, case_ids = log
            log_access(case_ids(), action, who=who)
        return content

    options.setdefault("icon", ":material/download:")
    st.download_button(label, hand_over, file_name, media_type, on_click="ignore", **options)

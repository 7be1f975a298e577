"""Working through the inbox and its cases without a mouse."""

from collections.abc import Mapping
from pathlib import Path

import streamlit as st

from dashboard.components.chips import table
from dashboard.components.language import _
from dashboard.components.text import as_html
from engine.phrases import N_

_SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")

INBOX_KEYS = {
    "N": N_("Open the first case"),
    "J K": N_("Next and previous case"),
    "Enter": N_("Open the case"),
    "U": N_("Uncover blurred text"),
    "X": N_("Select the case"),
    "D": N_("Decide"),
    "/": N_("Search"),
    "Esc": N_("Leave a text box"),
}
CASE_KEYS = {
    "J K": N_("Next and previous flagged message"),
    "↓ ↑": N_("From there, any message"),
    "U": N_("Uncover blurred text"),
    "C": N_("Change flag or cues"),
    "W": N_("Worst episode"),
    "/": N_("Find in this conversation"),
    "D": N_("Decide: arrows and Space choose, Tab goes to the reason"),
    "Ctrl+Enter": N_("Save the decision or note"),
    "Esc": N_("Leave a text box"),
    "N P": N_("Next and previous case"),
    "I": N_("Inbox"),
}


def listen_for_keys() -> None:
    """Add the script that handles keyboard shortcuts to the page."""
    st.components.v2.component("keys", js=_SCRIPT)(key="listener-keys")


def offer_keys(keys: Mapping[str, str]) -> None:
    """Show a popover that lists the page's keyboard shortcuts."""
    rows = (
        [" ".join(f"<kbd>{key}</kbd>" for key in names.split()), as_html(_(does))]
        for names, does in keys.items()
    )
    with st.popover(_("Keys"), icon=":material/keyboard:", type="tertiary", key="keys"):
        st.html(table([], rows))

"""Draws the Settings page: the organisation's own rules, and care of the data."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dashboard.components.account import preferences
from dashboard.components.language import _
from dashboard.views.casework.settings.sections import (
    ask_deadlines,
    ask_retention,
    ask_urgent_steps,
    list_kept_copies,
    offer_backup,
    offer_rescoring,
    offer_training_data,
)
from engine.workspace.backups import kept_copies


def card(key: str, title: str, about: str) -> DeltaGenerator:
    """Draw a card with its title on the left, and return the column for its controls."""
    left, right = st.container(border=True, key=f"card-{key}", width=1000).columns([2, 3], gap="large")
    left.subheader(title, anchor=False)
    left.caption(about)
    return right


chosen = preferences()
st.title(_("Settings"), anchor=False)

with card("urgent", _("Urgent cases"), _("Shown at the top of every urgent case.")):
    ask_urgent_steps(chosen)
with card(
    "deadlines",
    _("Deadlines"),
    _("Counted from when a case arrives or returns, while it is new or in review."),
):
    ask_deadlines(chosen)
with card(
    "retention",
    _("Retention"),
    _("Checked whenever the dashboard is opened. Open, escalated and held cases are spared."),
):
    ask_retention(chosen)
with card(
    "backup",
    _("Backup"),
    _("A backup holds every case and trained model and is not encrypted, so keep it somewhere safe."),
):
    offer_backup()
if copies := kept_copies():
    with card("copies", _("Kept copies"), _("Each restore keeps what it replaced, until you remove it.")):
        list_kept_copies(copies)
with card("model", _("Model"), _("Scoring again never touches decisions, notes, ratings or corrections.")):
    offer_rescoring()
with card("training", _("Training data"), _("The export holds whole conversations with real names.")):
    offer_training_data()

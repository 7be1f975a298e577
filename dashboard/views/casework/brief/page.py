"""Prepares the two-page brief of a case or a pupil: the worker's summary, and the messages that it quotes."""

import streamlit as st

from dashboard.components.account import preferences
from dashboard.components.language import _
from dashboard.components.sidebar import show_screen_switches
from dashboard.navigation import end_page, page_file
from dashboard.views.casework.brief.choices import ask_summary, show_candidates, show_heading, show_picked
from dashboard.views.casework.screens import CaseScreens
from engine.casework.picks import subject_of

if not st.query_params.get("id"):
    st.info(_("Choose a case in the inbox."))
    st.page_link(page_file("inbox"))
    end_page()

subject = subject_of(st.query_params["id"])
screens = CaseScreens(preferences())

show_screen_switches()
show_heading(subject, screens)
ask_summary(subject, screens)
candidates, picked = st.columns(2, gap="medium")
with candidates:
    show_candidates(subject, screens)
with picked:
    show_picked(subject, screens)

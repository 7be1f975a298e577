"""Compares models, on the measured leaderboard and on the researcher's own data."""

from pathlib import Path

import streamlit as st

from dashboard.components.own_jobs import own_jobs
from dashboard.views.lab.compare.comparison import show_comparing
from dashboard.views.lab.compare.leaderboard import show_leaderboard

TABS = ["Leaderboard", "On your data"]

st.html(Path(__file__).parents[1] / "styles.css")
st.title("Compare models", anchor=False)

# After a reload, the page opens on the latest work.
first = st.session_state.setdefault("compare-first-tab", TABS[bool(own_jobs("compare"))])
measured, own = st.tabs(TABS, default=TABS[1] if st.query_params.get("tab") == "data" else first)
with measured:
    show_leaderboard()
with own:
    show_comparing()

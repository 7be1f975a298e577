"""Trains a model on labelled data, or adapts the bundled one to the workspace's cases."""

from pathlib import Path

import streamlit as st

from dashboard.components.own_jobs import own_jobs
from dashboard.views.lab.train.inbox_model import show_adapting, show_own_models
from dashboard.views.lab.training import show_training

TABS = ["Train a model", "The inbox's model", "Your models"]

st.html(Path(__file__).parents[1] / "styles.css")
st.title("Train", anchor=False)

# After a reload, the page opens on the latest work.
latest = [job.kind for job in own_jobs("train", "adapt")][:1]
first = st.session_state.setdefault("train-first-tab", TABS[latest == ["adapt"]])
training, adapting, own = st.tabs(TABS, default=first)
with training:
    show_training()
with adapting:
    show_adapting()
with own:
    show_own_models()

"""Trains a model on labelled data, or adapts the bundled one to cases, a labelling set or a file."""

from pathlib import Path

import streamlit as st

from dashboard.components.own_jobs import own_jobs
from dashboard.views.lab.controls import choose
from dashboard.views.lab.source import KIND, LABELLING_SET
from dashboard.views.lab.train.inbox_model import show_adapting, show_own_models
from dashboard.views.lab.training import show_training

TABS = ["Train a model", "The inbox's model", "Your models"]

st.html(Path(__file__).parents[1] / "styles.css")
st.title("Train", anchor=False)

# A link from the Label page chooses its set and its tab, once.
if set_id := st.query_params.get("set"):
    for kind, labelling in ((KIND, "lab-labelling"), ("adapt-kind", "adapt-labelling")):
        choose(kind, LABELLING_SET)
        choose(labelling, set_id)
    st.session_state["train-first-tab"] = TABS[st.query_params.get("tab") == "adapt"]
    st.query_params.clear()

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

"""Sets up a comparison of models on the researcher's data."""

import streamlit as st

from dashboard.components.jobs import show_jobs
from dashboard.components.lab.results import show_results
from dashboard.components.lab.source import choose_data, show_data_guide
from dashboard.components.lab.training import PRESET_NAMES
from dashboard.components.notices import errors_at, show_notices
from dashboard.components.own_jobs import claim, own_jobs
from dashboard.components.text import show_text
from engine.services import comparing, jobs, lab_jobs
from engine.services.data_sources import DataSource
from engine.services.own_models import models_learning, own_models
from engine.training.comparison import Comparison
from engine.training.datasets import Dataset

_OFFERED = 4


def show_comparing() -> None:
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("Data", anchor=False)
        chosen = choose_data()
    if chosen:
        with right:
            st.subheader("Models", anchor=False)
            _offer_comparison(*chosen)
    elif not own_jobs("compare"):
        with right:
            show_data_guide()
    if job := show_jobs("compare"):
        if st.session_state.get("lab-result", (None,))[0] != job.id:
            st.session_state["lab-result"] = (job.id, Comparison.from_json(jobs.result_of(job.id)))
        show_results(job, st.session_state["lab-result"][1])


def _offer_comparison(source: DataSource, data: Dataset) -> None:
    if not data.items:
        show_text(f"{data.name} has no labelled {data.task}.", "warning")
        return
    trained = comparing.models_for(data)
    own = [name for name in own_models() if name in trained[1:]]
    usual = [trained[0], *own[1 - _OFFERED :]] if own else trained[:_OFFERED]
    models = st.multiselect(
        "Trained models", trained, usual, help="Each of the others is tested against the first."
    )
    rivals = st.multiselect("Models to train now, on the same split", models_learning(data.task))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        seed = st.number_input("Seed", 0, 2**31, 0, width=140)
        preset = "quick"
        if rivals:
            preset = st.segmented_control(
                "Preset", PRESET_NAMES, default=preset, required=True, format_func=PRESET_NAMES.__getitem__
            )
    held_out = bool(rivals or data.parts) or st.toggle(
        "Only the test part",
        comparing.learned_from(models, data),
        help="The fifth that Train keeps for testing, given the same data and seed.",
    )
    if st.button("Compare", type="primary", icon=":material/play_arrow:", disabled=not (models or rivals)):
        with errors_at("compare"):
            claim(
                lab_jobs.start_comparing(
                    source, data, models, rivals, preset=preset, held_out=held_out, seed=seed
                )
            )
            st.caption("It has started: its progress is below.")
    show_notices("compare")

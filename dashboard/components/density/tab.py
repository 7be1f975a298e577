"""The tab from top to bottom."""

import streamlit as st

from dashboard.components.density.results import show_findings
from dashboard.components.density.sentence import show_sentence
from dashboard.components.density.setup import offer_study
from dashboard.components.jobs import show_jobs
from engine.services.density_jobs import KIND, findings_from


def show_density() -> None:
    sentence = st.container()
    st.subheader("Which suits your messages?", anchor=False)
    st.caption(
        "Every classifier is cross-validated under every preprocessing, harmful against harmless. "
        "The file stays in the workspace until you delete the run."
    )
    with st.container():
        offer_study()
    if job := show_jobs(KIND):
        show_findings(findings_from(job.id))
    # Last, since loading the parser takes some seconds.
    with sentence:
        show_sentence()

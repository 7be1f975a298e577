"""Adapts the bundled model to the rated cases, and shows before and after."""

import streamlit as st

from dashboard.components.jobs import show_jobs
from dashboard.components.lab.inbox_model import offer_switch, show_inbox_model
from dashboard.components.lab.source import loaded
from dashboard.components.lab.tables import show_table, show_warnings
from dashboard.components.notices import errors_at, show_notices
from dashboard.components.own_jobs import claim
from dashboard.components.text import show_text
from engine.services import adapting, jobs, lab_jobs, own_models
from engine.services.data_sources import own_cases
from engine.services.training_data import labelled_count
from engine.training.comparison_tables import Cell, by_slice


def show_adapting() -> None:
    show_inbox_model()
    st.subheader("Adapt the bundled model", anchor=False)
    st.markdown(
        "It learns your own words for abuse from **corrected messages**, and your standard of severity from **rated "
        "cases**. Its cues stay exactly as they are, and nothing is downloaded. A quarter of the cases is kept to "
        "test it, and the inbox doesn't change until you say so.",
        width=900,
    )
    count = labelled_count()
    st.caption(
        f"Cases with ratings or corrections: {count:,}. It needs {adapting.FEWEST_CASES}, and many more help."
    )
    if st.button("Adapt", type="primary", icon=":material/tune:", disabled=count < adapting.FEWEST_CASES):
        with errors_at("adapt"):
            source = own_cases()
            claim(lab_jobs.start_adapting(source, loaded(source)))
    show_notices("adapt")
    if job := show_jobs("adapt"):
        _show_result(job.arguments["model"], adapting.Adapted.from_json(jobs.result_of(job.id)))


def _show_result(name: str, result: adapting.Adapted) -> None:
    st.subheader("Before and after", anchor=False)
    show_table(result.table())
    st.caption(
        "The school messages check that nothing was forgotten; they are model-written and model-labelled. "
        "Corrections are the bundled model's own mistakes, so it looks worse on them than it is on all messages."
    )
    show_warnings(result.warnings())
    with st.expander("By language and length"):
        for title, check in result.checks.items():
            show_text(title, "caption")
            show_table(by_slice(check))
    if result.moves:
        st.markdown(
            f"**What would change** in the {sum(move[2] for move in result.moves):,} most pressing open cases"
        )
        rows: list[list[Cell]] = [
            [before, after, count] for before, after, count in result.moves if before != after
        ]
        if rows:
            show_table((["Grade before", "After", "Cases"], rows))
        else:
            st.caption("No grade would change.")
    if name in own_models.own_models():
        offer_switch(name, "adapted")
    else:
        show_text(f"{name} has been removed.", "info")

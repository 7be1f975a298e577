"""The most attended words per severity, over every stored case or a labelled set."""

import streamlit as st

from dashboard.components.account import preferences
from dashboard.components.attention.exports import offer
from dashboard.components.attention.source import may_show_text
from dashboard.components.jobs import show_jobs
from dashboard.components.lab.source import choose_data
from dashboard.components.notices import errors_at, show_notices
from dashboard.components.own_jobs import claim
from dashboard.components.screen import Screen
from dashboard.components.text import show_text
from engine.reports.attention_charts import vocabulary_chart
from engine.services import attended_words, explanation_files
from engine.services.attended_words import Attended

_STORED, _LABELLED = "Every stored case", "Labelled data"


def show_whole_set() -> None:
    row = st.container(horizontal=True, vertical_alignment="bottom")
    kind = row.segmented_control("Read", [_STORED, _LABELLED], default=_STORED, required=True)
    model = row.selectbox("Model", attended_words.attending_models(), width=260)
    chosen = choose_data() if kind == _LABELLED else None
    ready = kind == _STORED or chosen is not None
    if row.button("Find the words", type="primary", icon=":material/play_arrow:", disabled=not ready):
        with errors_at("attended"):
            if chosen:
                claim(attended_words.start_on_data(model, *chosen))
            else:
                claim(attended_words.start_on_cases(model))
    show_notices("attended")
    if (job := show_jobs(attended_words.KIND)) and may_show_text(Screen({}, preferences())):
        _show(attended_words.result_of(job.id))


def _show(attended: Attended) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        ways = list(attended.groupings)
        way = st.segmented_control("Group by", ways, default=ways[0], required=True)
        count = st.segmented_control("Words", [15, 30, 100], default=15, required=True)
    if attended.unread:
        show_text(f"Left out, because the model can't read them: {attended.unread:,}.", "warning")
    chart = vocabulary_chart(attended.groupings[way], count)
    with st.container(key="attended-words"):
        st.altair_chart(chart, width="content", alt="The most attended words in each group")
    st.caption(
        "A bar is the mean of a word's weight times its sentence's, shrunk if the word is rare. "
        "Participants' names, links and contact details are left out."
    )
    offer(explanation_files.of_vocabulary(attended, chart))

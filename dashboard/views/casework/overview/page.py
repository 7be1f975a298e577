"""Shows the caseload in figures, with no names or quotations."""

import streamlit as st

from dashboard.components.language import _
from dashboard.components.text import show_text
from dashboard.navigation import end_page
from dashboard.views.casework.overview.sections import (
    ask_overview,
    offer_exports,
    show_breakdowns,
    show_findings,
    show_key_figures,
    show_tables,
)
from engine.casework.overview.counts import load_cohorts

top = st.container(horizontal=True, vertical_alignment="center")
top.title(_("Overview"), anchor=False)
if not (cohorts := load_cohorts()):
    st.info(_("There are no cases to count yet."), icon=":material/monitoring:")
    end_page()

overview = ask_overview(cohorts)
if not overview.cohorts:
    st.info(_("No case was opened in these months and this group."), icon=":material/monitoring:")
    end_page()

with top:
    offer_exports(overview)
with st.container(key="notices_demo"):
    if overview.demo_note:
        show_text(overview.demo_note, "warning")
show_key_figures(overview)
findings = st.container()
show_breakdowns(overview)
show_tables(overview)
for note in overview.notes:
    show_text(note, "caption")
st.caption(_("In a small group, someone who knows the class may recognise a case."))
# Last, so that the figures never wait for the charting library.
with findings:
    show_findings(overview)

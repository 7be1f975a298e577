"""Shows one pupil's record across cases, since a pattern is made of small incidents. Without one, it finds them."""

import streamlit as st

from dashboard.components.account import preferences
from dashboard.components.language import _
from dashboard.components.sidebar import show_screen_switches
from dashboard.navigation import end_page
from dashboard.views.casework.exports import offer_brief_page
from dashboard.views.casework.person.chronology import show_chronology
from dashboard.views.casework.person.finding import show_search
from dashboard.views.casework.person.record import show_accounts, show_name, show_names, show_plan
from dashboard.views.casework.screens import CaseScreens
from engine.casework.pupils import pupil_record

show_screen_switches()
record = pupil_record(st.query_params.get("id", ""))
if record is None:
    st.title(_("Pupils"), anchor=False)
    if st.query_params.get("id"):
        st.info(_("This record was merged into another, or went with the pupil's last case."))
    show_search()
    end_page()

screens = CaseScreens(preferences())
with st.container(horizontal=True, vertical_alignment="top"):
    show_name(record, screens)
    offer_brief_page(record.person)
chronology, side = st.columns([5, 3], gap="medium")
with chronology:
    show_chronology(record, screens)
with side:
    show_plan(record, screens)
    show_accounts(record, screens)
    show_names(record, screens)

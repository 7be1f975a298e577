"""Shows one person across cases, since a pattern is made of small incidents."""

import streamlit as st

from dashboard.components.account import log_view, preferences
from dashboard.components.language import _
from dashboard.components.screen import Screen
from dashboard.components.sidebar import show_screen_switches
from dashboard.navigation import page_file
from dashboard.views.casework.person.history import show_accounts, show_incidents, show_name
from engine.casework.people import timeline

person = timeline(st.query_params.get("id", ""))
if not person.appearances:
    st.info(_("Open a case and click a name to see that person's timeline."))
    st.page_link(page_file("inbox"))
    st.stop()

log_view(person.cases, "quotations")
chosen = preferences()
screens = {case_id: Screen(names, chosen) for case_id, names in person.names.items()}

show_screen_switches()
show_name(person, screens)
incidents, accounts = st.columns([5, 3], gap="medium")
with incidents:
    show_incidents(person, screens)
with accounts:
    show_accounts(person, screens, may_merge=not chosen.pseudonymise)

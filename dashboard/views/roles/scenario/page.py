"""Who played which part in one scenario, and how that changed."""

import streamlit as st

from dashboard.components.account import is_a, preferences
from dashboard.components.language import _
from dashboard.components.links import go_to
from dashboard.components.sidebar import show_screen_switches
from dashboard.navigation import end_page
from dashboard.views.roles.choosing import (
    choose_scenario,
    offer_grouping,
    open_with_progress,
    show_no_scenarios,
)
from dashboard.views.roles.drawing import show_aggregates, use_styles, wording
from dashboard.views.roles.quotes import View
from dashboard.views.roles.scenario.changes import show_events, show_movement, show_overview
from dashboard.views.roles.scenario.people import show_network, show_people, show_summary
from dashboard.views.roles.scenario.portraits import show_portraits
from dashboard.views.roles.setup import show_setup
from engine.roles.slides import story_of

use_styles()
sees_people = is_a("worker")
if sees_people:
    show_screen_switches()
st.title(_("Scenario"), anchor=False)
with st.container(horizontal=True, vertical_alignment="center"):
    name = choose_scenario()
    if sees_people:
        offer_grouping()
    if name and st.button(_("Present"), icon=":material/co_present:"):
        go_to("present", name=st.session_state["scenario"])
if name is None:
    show_no_scenarios()
    end_page()

if not sees_people:
    show_aggregates(story_of(open_with_progress(name), wording()))
    end_page()

scenario = open_with_progress(name)
view = View(scenario, wording(hide_names=preferences().pseudonymise, in_chat=scenario.analysis.is_chat))
show_summary(view)
sections = {
    _("Overview"): show_overview,
    _("Key events"): show_events,
    _("Roles"): show_portraits,
    _("Movement"): show_movement,
    _("Network"): show_network,
    _("People"): show_people,
    _("Threads and tags"): show_setup,
}
# The tab is part of the address, so that Back from a thread returns to it.
tabs = st.tabs(list(sections), key="section", on_change="rerun", bind="query-params")
for tab, show in zip(tabs, sections.values(), strict=True):
    if tab.open:
        with tab:
            show(view)

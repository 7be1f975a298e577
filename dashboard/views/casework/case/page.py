"""Shows one case: why it needs a worker, what was said, and what was done about it."""

import streamlit as st

from dashboard.components.account import log_view, preferences
from dashboard.components.language import _
from dashboard.components.links import visit
from dashboard.components.screen import case_screen
from dashboard.components.sidebar import show_screen_switches
from dashboard.navigation import end_page, page_file
from dashboard.views.casework.case.actions import (
    show_decision_form,
    show_log,
    show_toolbar,
)
from dashboard.views.casework.case.assessment import show_cues, show_grade, show_rubric
from dashboard.views.casework.case.conversation import (
    offer_correction,
    show_conversation,
)
from dashboard.views.casework.case.details import show_accesses, show_people, show_sources
from dashboard.views.casework.case.merging import ask_about_duplicates, show_merging
from dashboard.views.casework.case.naming import show_title
from dashboard.views.casework.case.plan import show_plan
from dashboard.views.casework.case.story import show_incidents, show_news, show_story, show_whether_it_stopped
from engine.casework.case import review
from engine.casework.story import story_of

if not st.query_params.get("id"):
    st.info(_("Choose a case in the inbox."))
    st.page_link(page_file("inbox"))
    end_page()

case = review(st.query_params["id"])
log_view([case.summary.id], "view")
chosen = preferences()
screen = case_screen(case, chosen)
story = story_of(case)

show_screen_switches()
show_toolbar(case.summary)
show_title(case.summary, screen)
with st.container(key="notices_duplicates"):
    ask_about_duplicates(case)
show_news(case, screen)
show_story(case, story, screen)
with st.container(key="notices_cues"):
    show_cues(case, screen, chosen)

evidence, work = st.columns([5, 3], gap="medium")
with work:
    show_grade(case, screen)
    show_decision_form(case.summary)
    show_plan(case, screen)
    show_log(case, screen)
with evidence.container(key="notices_story"):
    show_incidents(case, story, screen)
    show_whether_it_stopped(case, story, screen)

names = [
    _("Conversation"),
    _("People"),
    _("Rubric"),
    _("Source files"),
    _("Merge and split"),
    _("Who has seen it"),
]
conversation, people, rubric, sources, merging, accesses = evidence.tabs(
    names, on_change="rerun", key=f"tab-{visit()}"
)
if conversation.open:
    with conversation:
        show_conversation(case, screen)
if people.open:
    with people:
        show_people(case, screen)
with rubric:
    show_rubric(case.summary.id)
with sources:
    show_sources(case, screen)
if merging.open:
    with merging:
        show_merging(case, screen)
if accesses.open:
    with accesses:
        show_accesses(case.summary.id)

offer_correction(case, screen)

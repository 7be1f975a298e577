"""A scenario for an audience: large type, no names and no quotations."""

import streamlit as st

from dashboard.components.language import _
from dashboard.navigation import end_page
from dashboard.views.roles.choosing import choose_scenario, open_with_progress, show_no_scenarios
from dashboard.views.roles.drawing import show_too_small, use_styles, wording
from dashboard.views.roles.stage import offer_full_screen, show_player, show_slides
from engine.roles.slides import story_of

use_styles()
modes = {"slides": _("Slides"), "player": _("Time player")}
with st.container(horizontal=True, vertical_alignment="center", key="backstage"):
    name = choose_scenario()
    if name:
        mode = st.segmented_control(
            _("Show"),
            modes,
            format_func=modes.__getitem__,
            default="slides",
            required=True,
            label_visibility="collapsed",
        )
        offer_full_screen()
if name is None:
    st.title(_("Present"), anchor=False)
    show_no_scenarios()
    end_page()

story = story_of(open_with_progress(name), wording())
if not story.figures:
    show_too_small()
elif mode == "player":
    show_player(story, f"frame-{name}")
else:
    show_slides(story, f"slide-{name}")

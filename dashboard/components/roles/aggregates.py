"""The Scenario page for accounts that may see no person and no message."""

import streamlit as st

from dashboard.components.chips import section, table
from dashboard.components.language import _
from dashboard.components.roles.drawing import role_label, show_figure
from dashboard.components.text import as_html, show_text
from engine.roles.definitions import ROLES
from engine.roles.story import Story


def show_aggregates(story: Story) -> None:
    if not story.figures:
        show_too_small()
        return
    for figure in story.figures:
        st.html(section(figure.headline))
        show_figure(figure, story.wording, alt=figure.headline)
        show_text(figure.footnote, "caption")
    rows = ([role_label(role, story.wording), as_html(_(one.description))] for role, one in ROLES.items())
    st.html(section(_("Roles")) + table([_("Role"), _("What they do")], rows))


def show_too_small() -> None:
    st.info(_("This scenario is too small to present: a group of under five could be recognised."))

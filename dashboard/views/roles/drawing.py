"""Draws roles on a page, including the view for accounts that may see no person and no message."""

from collections.abc import Iterable
from pathlib import Path

import streamlit as st

from dashboard.components.chips import section, table
from dashboard.components.language import _, current_language, translator
from dashboard.components.text import as_html, show_text
from engine.assessments import shown_role
from engine.casework.typed_names import hide_typed_names, told_apart
from engine.roles.charts import figure_chart
from engine.roles.definitions import COLOURS, ROLES, role_description
from engine.roles.figures import Figure, Wording
from engine.roles.story import Story
from engine.workspace.scenarios import role_names


def use_styles() -> None:
    """Add the style sheet of the role pages."""
    st.html(Path(__file__).with_name("styles.css"))


def wording(*, hide_names: bool = True, in_chat: bool = False) -> Wording:
    """Return the words for roles. A worker may have named a role after a child, and slides must name nobody."""
    renamed = role_names()
    if hide_names and renamed:
        renamed = dict(
            zip(renamed, told_apart(hide_typed_names(list(renamed.values()), translator())), strict=True)
        )
    return Wording(translator(), renamed, current_language(), in_chat)


def ink() -> str:
    """Return the colour of text in the current theme."""
    return "#E4E9E7" if st.context.theme.type == "dark" else "#1F2A2A"


def role_label(role: str, words: Wording) -> str:
    """HTML: the role's colour and name."""
    return _with_swatch(words.name(role), COLOURS[role])


def _with_swatch(label: str, colour: str) -> str:
    return f'<span class="up-swatch" style="background:{colour}"></span>{as_html(label)}'


def show_legend(roles: list[str], words: Wording) -> None:
    """Show each role's colour and name in a row."""
    _show_entries(role_label(role, words) for role in roles)


def _show_entries(entries: Iterable[str]) -> None:
    row = "".join(f'<span class="up-meta">{entry}</span>' for entry in entries)
    st.html(f'<div class="up-row up-legend">{row}</div>')


def show_figure(figure: Figure, words: Wording, *, alt: str) -> None:
    """Show a figure as a chart, with a legend unless its bars are labelled."""
    heights = {"bars": 10 + 30 * len(figure.groups), "rows": 10 + 56 * len(figure.categories)}
    chart = figure_chart(figure, words, ink=ink(), legend=False).properties(background="transparent")
    st.altair_chart(chart, height=heights.get(figure.layout, 240), width="stretch", alt=alt)
    # A chart's own legend can't wrap, and a narrow window cuts it off.
    if figure.layout != "bars":
        _show_entries(_with_swatch(one.label, one.colour) for one in figure.groups.values())


def show_aggregates(story: Story) -> None:
    """Show a story's figures and what each role means, or say that the scenario is too small."""
    if not story.figures:
        show_too_small()
        return
    for figure in story.figures:
        st.html(section(figure.headline))
        show_figure(figure, story.wording, alt=figure.headline)
        show_text(figure.footnote, "caption")
    roles = dict.fromkeys(shown_role(role, in_chat=story.wording.in_chat) for role in ROLES)
    rows = (
        [role_label(role, story.wording), as_html(_(role_description(role, in_chat=story.wording.in_chat)))]
        for role in roles
    )
    st.html(section(_("Roles")) + table([_("Role"), _("What they do")], rows))


def show_too_small() -> None:
    """Say that a scenario has too few people to be presented."""
    st.info(_("This scenario is too small to present: a group of under five could be recognised."))

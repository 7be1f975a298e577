"""A scenario's name, threads and tags."""

import streamlit as st

from dashboard.components.account import preferences
from dashboard.components.actions import Action, key_for
from dashboard.components.chips import grade_chips, section, table
from dashboard.components.language import _, labels
from dashboard.components.links import link
from dashboard.components.notices import show_notices
from dashboard.views.roles.choosing import names_help
from dashboard.views.roles.quotes import View
from engine.casework.case import set_scenario
from engine.roles.comparison import FACTORS
from engine.roles.editing import rename_scenario, set_tags, tags


def show_setup(view: View) -> None:
    """Show a scenario's threads and its settings."""
    scenario = view.scenario
    threads, about = st.columns([3, 2], gap="large")
    with threads:
        st.html(section(_("Threads")))
        titles = {case.id: case.label for case in scenario.cases}
        rows = (
            (
                link(view.screen.html(titles[case.id], most=80), "case", id=case.id),
                grade_chips(case),
                case.message_count,
            )
            for case in scenario.cases
        )
        st.html(f'<div class="up-quotes">{table([_("Thread"), _("Grade"), _("Messages")], rows)}</div>')
        leaving = st.multiselect(
            _("Take threads out of the scenario"),
            titles,
            format_func=lambda case_id: f"{view.screen.plain(titles[case_id])} ({case_id})",
            placeholder=_("Choose threads"),
        )
        taking_out = Action("take-out", lambda: set_scenario(leaving, None), on=scenario.name)
        taking_out.button_below_fields(_("Take out"), disabled=not leaving)
    with about:
        st.html(section(_("Name")))
        if preferences().pseudonymise:
            st.caption(_("Switch off “Hide names” to rename."))
        else:
            _offer_renaming(view)
        st.html(section(_("Tags, for comparing scenarios")))
        show_tags(scenario.name)


def _offer_renaming(view: View) -> None:
    scenario = view.scenario
    with st.form(view.key("name"), border=False):
        typed = view.key("new-name")
        st.text_input(_("Scenario name"), scenario.name, help=names_help(), key=typed)
        renaming = Action(
            "rename-scenario",
            lambda: rename_scenario(scenario.name, st.session_state[typed]),
            on=scenario.name,
            then=lambda name: st.query_params.update(name=name),
            errors="name",
        )
        renaming.submit_button(_("Rename"))
        show_notices("name")


def show_tags(scenario: str) -> None:
    """Show the form for a scenario's tags."""
    seen = tags(scenario)
    # A tag that another window has changed gets a new box, which shows its new value.
    boxes = {key: key_for(f"tag-{key}", (scenario, seen.get(key))) for key in FACTORS}

    def save() -> None:
        set_tags(scenario, {key: st.session_state[box] for key, box in boxes.items()}, seen)

    with st.form(key_for("tags", scenario), border=False):
        for key, factor in FACTORS.items():
            st.session_state.setdefault(boxes[key], seen.get(key))
            st.selectbox(
                _(factor.name),
                factor.values,
                index=None,
                format_func=labels(factor.values),
                placeholder=_("Not tagged"),
                key=boxes[key],
            )
        saving = Action("tags", save, on=scenario, then=lambda _done: st.toast(_("Saved.")), errors="tags")
        saving.submit_button(_("Save the tags"))
        show_notices("tags")

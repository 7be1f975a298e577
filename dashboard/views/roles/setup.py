"""A scenario's name, threads and tags."""

import streamlit as st

from dashboard.components.chips import grade_chips, section, table
from dashboard.components.language import _
from dashboard.components.links import link
from dashboard.components.notices import errors_at, show_notices
from dashboard.views.roles.choosing import names_help
from dashboard.views.roles.quotes import View
from engine.casework.case import set_scenario
from engine.roles.editing import rename_scenario, set_tags, tags
from engine.roles.story import FACTORS


def show_setup(view: View) -> None:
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
        st.button(_("Take out"), disabled=not leaving, on_click=set_scenario, args=(leaving, None))
    with about:
        st.html(section(_("Name")))
        with st.form(view.key("name"), border=False):
            name = st.text_input(_("Scenario name"), scenario.name, help=names_help())
            if st.form_submit_button(_("Rename")):
                with errors_at("name"):
                    st.query_params["name"] = rename_scenario(scenario.name, name)
                    st.rerun()
            show_notices("name")
        st.html(section(_("Tags, for comparing scenarios")))
        show_tags(scenario.name)


def show_tags(scenario: str) -> None:
    stored = tags(scenario)
    with st.form(f"tags-{scenario}", border=False):
        chosen = {}
        for key, factor in FACTORS.items():
            values = {value: _(name) for value, name in factor.values.items()}
            widget = f"tag-{key}-{scenario}"
            st.session_state.setdefault(widget, stored.get(key))
            chosen[key] = st.selectbox(
                _(factor.name),
                values,
                index=None,
                format_func=values.__getitem__,
                placeholder=_("Not tagged"),
                key=widget,
            )
        if st.form_submit_button(_("Save the tags")):
            set_tags(scenario, chosen)
            st.rerun()

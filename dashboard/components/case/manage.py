"""The rarer actions on a case: its scenario, a hold, and deleting it."""

import streamlit as st

from dashboard.components.account import worker
from dashboard.components.fields import ask_name
from dashboard.components.language import _
from dashboard.components.links import go_to
from dashboard.components.notices import errors_at, notify
from engine.services import care, casework
from engine.services.cases import scenario_names, set_scenario
from engine.workspace.records import CaseSummary


def show_manage_menu(case: CaseSummary) -> None:
    def group() -> None:
        with errors_at("page"):
            set_scenario([case.id], st.session_state["scenario-of-case"])

    def hold() -> None:
        with errors_at("page"):
            casework.hold(case.id, st.session_state["held"], who=worker())

    st.session_state.update({"scenario-of-case": case.scenario, "held": case.held})
    with st.popover(_("More"), width="content"):
        about = _("A scenario groups the threads of one incident, for the Roles pages.")
        ask_name(_("Scenario"), scenario_names(), help=about, key="scenario-of-case", on_change=group)
        st.toggle(_("Keep past the retention period"), key="held", on_change=hold)
        with st.expander(_("Delete this case"), icon=":material/delete:"):
            st.caption(_("This erases the conversation, its notes and log, and every original that held it."))
            if st.button(_("Delete for good"), key="delete"):
                with errors_at("page"), st.spinner(_("Erasing…")):
                    notify("page", *care.delete_cases([case.id], who=worker()).phrases, style="info")
                    go_to("inbox")
                st.rerun()

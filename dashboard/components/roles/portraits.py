"""One role at a time: what sets it apart, what its people write, and the ways to correct it."""

import streamlit as st

from dashboard.components.account import worker
from dashboard.components.chips import section, table
from dashboard.components.language import _
from dashboard.components.notices import errors_at, show_notices
from dashboard.components.roles.drawing import role_label
from dashboard.components.roles.quotes import View, show_messages
from dashboard.components.text import as_html
from engine.roles.definitions import GROUP_NAMES, ROLES, TARGET
from engine.roles.figures import percent
from engine.roles.portraits import clusters_in, differences, typical_messages
from engine.services.roles import reassign_cluster, restore_roles
from engine.services.scenarios import rename_role


def show_portrait(view: View) -> None:
    analysis = view.scenario.analysis
    sizes = analysis.mix.set_index("role").people
    about, messages = st.columns([2, 3], gap="large")
    with about:
        names = {role: f"{view.words.name(role)} ({sizes[role]:,})" for role in ROLES if role in sizes}
        role = st.selectbox(_("Role"), names, format_func=names.__getitem__, key=view.key("role"))
        st.html(f'<h2 class="up-section"><span>{role_label(role, view.words)}</span></h2>')
        st.write(_(ROLES[role].description))
        if found := differences(analysis, role):
            rows = ((as_html(_(one.name)), percent(one.inside), percent(one.outside)) for one in found)
            st.html(table([_("What sets it apart"), _("This role"), _("Everyone else")], rows))
        _offer_renaming(view, role)
        _offer_reassigning(view, role)
    with messages:
        st.html(section(_("Typical messages")))
        show_messages(view, typical_messages(analysis, role), f"typical-{role}")


def _offer_renaming(view: View, role: str) -> None:
    with st.expander(_("Rename this role")), st.form(f"rename-{role}", border=False):
        name = st.text_input(
            _("Name, in every scenario"), view.words.renamed.get(role, ""), placeholder=_(ROLES[role].name)
        )
        if st.form_submit_button(_("Rename")):
            with errors_at("renaming"):
                rename_role(
                    role, name, taken=[view.words.name(other) for other in GROUP_NAMES if other != role]
                )
                st.rerun()
        show_notices("renaming")


def _offer_reassigning(view: View, role: str) -> None:
    scenario = view.scenario
    clusters = {
        cluster: _("Group {number} (members: {count})").format(number=cluster + 1, count=size)
        for cluster, size in clusters_in(scenario.analysis, role).items()
    }
    if clusters:
        with st.expander(_("Give a whole group another role")):
            st.caption(_("People who behave alike were grouped, and each group took the nearest role."))
            cluster = st.selectbox(_("Group"), clusters, format_func=clusters.__getitem__)
            others = [other for other in ROLES if other not in (role, TARGET)]
            new_role = st.selectbox(_("New role"), others, format_func=view.words.name)
            if st.button(_("Reassign the group")):
                reassign_cluster(scenario, cluster, new_role, who=worker())
                st.rerun()
    if moved := [person for person, mark in scenario.marks.items() if not mark.confirmed]:
        st.button(_("Undo all group reassignments"), on_click=restore_roles, args=(scenario, moved))

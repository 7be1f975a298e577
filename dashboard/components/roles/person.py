"""One participant: what they did, the role suggested, and a worker's say."""

import streamlit as st

from dashboard.components.account import worker
from dashboard.components.chips import section
from dashboard.components.language import _
from dashboard.components.links import link
from dashboard.components.roles.quotes import View, show_messages
from dashboard.components.text import as_html, show_text
from engine.roles.definitions import ROLES
from engine.roles.portraits import most_involved
from engine.services.people import merge_alias
from engine.services.roles import confirm_role, restore_roles

_MOST_ALIASES = 300


def show_person(view: View, person: str) -> None:
    analysis = view.scenario.analysis
    row = analysis.people.loc[person]
    about, messages = st.columns([2, 3], gap="large")
    with about, st.container(border=True, key="card-person"):
        show_text(view.name(person), "heading")
        behaviour = _("Messages: {messages}. Attacks made: {attacks}. Attacks received: {attacked}.")
        st.write(behaviour.format(messages=row.messages, attacks=row.attacks, attacked=row.attacked))
        _offer_confirming(view, person)
        if isinstance(row["name"], str):
            _offer_merging(view, person)
            st.html(link(as_html(_("Their timeline and aliases")), "person", id=person))
    with messages:
        st.html(section(_("What they wrote, and what was aimed at them")))
        rows = analysis.messages
        show_messages(view, rows[(rows.person == person) | (rows["at"] == person)], f"of-{person}")


def _offer_confirming(view: View, person: str) -> None:
    scenario = view.scenario
    row, mark = scenario.analysis.people.loc[person], scenario.marks.get(person)
    role = st.selectbox(
        _("Role"),
        ROLES,
        index=list(ROLES).index(row.role),
        format_func=view.words.name,
        key=view.key(f"role-of-{person}-{row.role}"),
    )
    if mark and mark.confirmed:
        status = _("Confirmed by {who}. The model's suggestion: {role}.")
    else:
        status = _("Not confirmed, so Triage and reports don't show it. The model's suggestion: {role}.")
    show_text(status.format(who=mark and mark.who, role=view.words.name(row.suggested)), "caption")
    with st.container(horizontal=True):
        if st.button(_("Confirm this role"), type="primary"):
            confirm_role(scenario, person, role, who=worker())
            st.rerun()
        if mark:
            st.button(_("Back to the suggestion"), on_click=restore_roles, args=(scenario, [person]))


def _offer_merging(view: View, person: str) -> None:
    with st.expander(_("Merge with another account")):
        search = st.text_input(_("Find the other account"))
        others = most_involved(view.scenario.analysis.people.drop(person), search)
        labels = view.labels(others.index[:_MOST_ALIASES])
        alias = st.selectbox(
            _("The same person as"),
            labels,
            index=None,
            format_func=labels.__getitem__,
            placeholder=_("Choose an account"),
        )
        if st.button(_("Merge"), disabled=alias is None) and alias:
            merge_alias(alias, person)
            st.rerun()

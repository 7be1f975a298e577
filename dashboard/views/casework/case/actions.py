"""Shows a case's header, and lets a worker decide on, assign, hold or delete it."""

import streamlit as st

from dashboard.components import chips
from dashboard.components.account import worker
from dashboard.components.chips import deadline, meta, section
from dashboard.components.fields import ask_name
from dashboard.components.keys import CASE_KEYS, offer_keys
from dashboard.components.language import _, labels, language_name, local_time, say
from dashboard.components.links import go_to, link
from dashboard.components.notices import errors_at, notify, show_notices
from dashboard.components.screen import Screen
from dashboard.components.text import as_html
from dashboard.views.casework.exports import offer_report
from dashboard.views.casework.inbox.filters import last_filters
from engine.casework import decisions, retention
from engine.casework.case import Case, scenario_names, set_scenario
from engine.casework.decisions import describe
from engine.casework.inbox import choices, neighbour
from engine.phrases import N_, Phrase
from engine.workspace.audit import Event
from engine.workspace.schema import DECISIONS, STATUS_NAMES, CaseSummary


def show_manage_menu(case: CaseSummary) -> None:
    def group() -> None:
        with errors_at("page"):
            set_scenario([case.id], st.session_state["scenario-of-case"])

    def hold() -> None:
        with errors_at("page"):
            decisions.hold(case.id, st.session_state["held"], who=worker())

    st.session_state.update({"scenario-of-case": case.scenario, "held": case.held})
    with st.popover(_("More"), width="content"):
        about = _("A scenario groups the threads of one incident, for the Roles pages.")
        ask_name(_("Scenario"), scenario_names(), help=about, key="scenario-of-case", on_change=group)
        st.toggle(_("Keep past the retention period"), key="held", on_change=hold)
        with st.expander(_("Delete this case"), icon=":material/delete:"):
            st.caption(
                _("This erases the conversation, its notes and log, and originals that no held case needs.")
            )
            if st.button(_("Delete for good"), key="delete"):
                with errors_at("page"), st.spinner(_("Erasing…")):
                    notify("page", *retention.delete_cases([case.id], who=worker()).phrases, style="info")
                    go_to("inbox")
                st.rerun()


_PLATFORMS = {name.lower(): name for name in ("PTT", "LINE", "WhatsApp", "WeChat", "YouTube")}


def show_toolbar(case: CaseSummary) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        if st.button(_("Inbox"), icon=":material/arrow_back:", type="tertiary", shortcut="I"):
            go_to("inbox")
        st.space("stretch")
        offer_keys(CASE_KEYS)
        offer_report(case)
        show_manage_menu(case)
        previous = st.button(_("Previous"), shortcut="P", key="previous")
        following = st.button(_("Next case"), shortcut="N", key="next")
    if previous or following:
        if other := neighbour(case.id, last_filters(), -1 if previous else 1):
            go_to("case", id=other)
        go_to("inbox")


def show_title(case: CaseSummary, screen: Screen) -> None:
    facts = meta(
        case.platform and _PLATFORMS.get(case.platform, case.platform.title()),
        language_name(case.language) if case.language != "und" else None,
        _("Messages: {count}").format(count=f"{case.message_count:,}"),
        _("First seen {time}").format(time=local_time(case.first_seen)),
        _("Case {id}").format(id=case.id),
    )
    st.html(
        f'<h1 class="up-title" dir="auto" data-case="{case.id}">{screen.html(case.label)}</h1>'
        '<div class="up-row">'
        f"{chips.grade_chips(case)}{chips.status_chip(case)}{chips.demo_chip(case)}{facts}</div>"
    )


def show_decision_form(case: CaseSummary) -> None:
    status, reason = f"status-{case.id}", f"reason-{case.id}"

    def decide() -> None:
        with errors_at("decision"):
            decisions.decide(
                {case.id: case.revision}, st.session_state[status], st.session_state[reason], who=worker()
            )
            st.session_state.update({status: None, reason: ""})
            notify("decision", Phrase(N_("The decision is logged.")))

    def assign() -> None:
        with errors_at("decision"):
            decisions.assign({case.id: case.revision}, st.session_state["assignee"], who=worker())

    with st.container(border=True, key="card-decision"):
        st.html(f'<div class="up-row up-spread">{section(_("Your decision"))}{deadline(case)}</div>')
        with st.form("decision", border=False):
            names = labels(STATUS_NAMES)
            st.pills(_("Status"), DECISIONS, format_func=names, key=status, label_visibility="collapsed")
            hint = _("Why? A reason is needed, for no action too.")
            st.text_area(_("Reason"), placeholder=hint, height=72, key=reason, label_visibility="collapsed")
            st.form_submit_button(_("Save decision"), type="primary", on_click=decide, key="decide")
        show_notices("decision")
        st.session_state["assignee"] = case.assignee
        ask_name(_("Assignee"), [worker(), *choices().assignees], key="assignee", on_change=assign)


def show_log(case: Case, screen: Screen) -> None:
    case_id = case.summary.id
    note = f"note-{case_id}"

    def save() -> None:
        with errors_at("log"):
            decisions.add_note(case_id, st.session_state[note], who=worker())
            st.session_state[note] = ""

    with st.container(border=True, key="card-log"):
        st.html(section(_("Notes and log")))
        hint = _("Write a note. It is saved when you leave this box.")
        st.text_area(
            _("Note"), placeholder=hint, height=72, key=note, on_change=save, label_visibility="collapsed"
        )
        show_notices("log")
        if case.events:
            events = "".join(_event(case_id, event, screen) for event in reversed(case.events))
            st.html(f'<div class="up-events">{events}</div>')


def _event(case_id: str, event: Event, screen: Screen) -> str:
    what = as_html(say(describe(event)))
    if event.subject:
        what = link(what, "case", id=case_id, message=event.subject)
    return (
        f'<div class="up-event"><b>{what}</b><div class="up-text" dir="auto">{screen.html(event.text)}</div>'
        f"{meta(event.who, local_time(event.at))}</div>"
    )

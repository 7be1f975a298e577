"""Deciding, assigning and noting, and the log of it all."""

import streamlit as st

from dashboard.components.account import worker
from dashboard.components.chips import deadline, meta, section
from dashboard.components.fields import ask_name
from dashboard.components.language import _, labels, local_time, say
from dashboard.components.links import link
from dashboard.components.notices import errors_at, notify, show_notices
from dashboard.components.screen import Screen
from dashboard.components.text import as_html
from engine.phrases import N_, Phrase
from engine.services import casework
from engine.services.history import describe
from engine.services.inbox import choices
from engine.services.review import Review
from engine.workspace.log import Event
from engine.workspace.records import DECISIONS, STATUS_NAMES, CaseSummary


def show_decision_form(case: CaseSummary) -> None:
    status, reason = f"status-{case.id}", f"reason-{case.id}"

    def decide() -> None:
        with errors_at("decision"):
            casework.decide(
                {case.id: case.revision}, st.session_state[status], st.session_state[reason], who=worker()
            )
            st.session_state.update({status: None, reason: ""})
            notify("decision", Phrase(N_("The decision is logged.")))

    def assign() -> None:
        with errors_at("decision"):
            casework.assign({case.id: case.revision}, st.session_state["assignee"], who=worker())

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


def show_log(case: Review, screen: Screen) -> None:
    case_id = case.summary.id
    note = f"note-{case_id}"

    def save() -> None:
        with errors_at("log"):
            casework.add_note(case_id, st.session_state[note], who=worker())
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

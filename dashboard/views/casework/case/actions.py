"""Shows a case's toolbar, and lets a worker decide on, group, hold or delete it."""

from collections.abc import Callable
from dataclasses import replace

import streamlit as st

from dashboard.components.account import worker
from dashboard.components.actions import Action
from dashboard.components.chips import deadline, meta, section
from dashboard.components.fields import ask_closing, ask_group, ask_scenario, closing_answers
from dashboard.components.keys import CASE_KEYS, offer_keys
from dashboard.components.language import _, labels, local_time, say
from dashboard.components.links import button_to, go_to, link
from dashboard.components.notices import notify, show_notices
from dashboard.components.screen import Screen, shown_labels, shown_workers
from dashboard.components.text import as_html
from dashboard.components.unsaved import UnsavedText, forget_unsaved
from dashboard.views.casework.exports import offer_report
from dashboard.views.casework.inbox.order import reading_order
from engine.casework import decisions, retention
from engine.casework.case import Case, set_scenario
from engine.casework.decisions import describe
from engine.casework.inbox import choices
from engine.phrases import N_, Phrase
from engine.workspace.audit import Event
from engine.workspace.schema import BULLYING_NAMES, DECISIONS, OUTCOME_NAMES, STATUS_NAMES, CaseSummary


def _show_manage_menu(case: CaseSummary) -> None:
    def delete() -> None:
        notify("page", *retention.delete_cases([case.id], who=worker()).phrases, style="info")
        forget_unsaved(case.id)

    def group() -> None:
        set_scenario([case.id], st.session_state[grouping.key])

    grouping = Action("group", group, on=case.id)
    holding = Action("hold", lambda: decisions.hold(case.id, not case.held, who=worker()), on=case.id)
    deleting = Action("delete", delete, on=case.id, then=lambda _done: go_to("inbox"), busy=_("Erasing…"))
    st.session_state.update({grouping.key: case.scenario, holding.key: case.held})
    with st.popover(_("More"), width="content"):
        _ask_group(case)
        about = _("A scenario groups the threads of one incident, for the Roles pages.")
        ask_scenario(
            _("Scenario"), choices().scenarios, help=about, key=grouping.key, on_change=grouping.start
        )
        st.toggle(_("Keep past the retention period"), key=holding.key, on_change=holding.start)
        with st.expander(_("Delete this case"), icon=":material/delete:"):
            st.caption(
                _("This erases the conversation, its notes and log, and originals that no held case needs.")
            )
            deleting.button(_("Delete for good"))


def show_toolbar(case: CaseSummary) -> None:
    """Show the buttons above a case: the way back, its menus, and the steps to other cases."""
    order = reading_order(case.id)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        button_to(_("Inbox"), "inbox", icon=":material/arrow_back:", type="tertiary", shortcut="I")
        st.space("stretch")
        offer_keys(CASE_KEYS)
        offer_report(case)
        _show_manage_menu(case)
        previous = st.button(_("Previous"), shortcut="P", key=f"step-previous-{case.id}")
        following = st.button(_("Next case"), shortcut="N", key=f"step-next-{case.id}")
    if previous or following:
        if other := order.step(case.id, -1 if previous else 1):
            go_to("case", id=other)
        go_to("inbox")


def show_decision_form(case: CaseSummary) -> None:
    """Show the form for a status and its reason, with an outcome and a kind of bullying when closing."""
    status, reason, seen = f"status-{case.id}", UnsavedText("reason", case.id), {case.id: case.revision}

    def decide() -> None:
        chosen = st.session_state.get(status)
        decisions.decide(seen, chosen, reason.read(), who=worker(), **closing_answers(closing, chosen))
        st.session_state[status] = None
        reason.clear()
        notify("decision", Phrase(N_("The decision is logged.")))

    deciding = Action("decide", decide, on=case.id, errors="decision", saves_typing=True)
    closing = f"{case.id}-{case.status}"
    with st.container(border=True, key="card-decision"):
        st.html(f'<div class="up-row up-spread">{section(_("Your decision"))}{deadline(case)}</div>')
        # Under the button, a refusal would be off a laptop's screen.
        show_notices("decision")
        with st.form("decision", border=False):
            names = labels(STATUS_NAMES)
            st.pills(_("Status"), DECISIONS, format_func=names, key=status, label_visibility="collapsed")
            hint = _("Why? A reason is needed, for no action too.")
            st.text_area(
                _("Reason"), placeholder=hint, height=72, label_visibility="collapsed", **reason.options
            )
            ask_closing(closing)
            deciding.submit_button(_("Save decision"), type="primary")
        if case.status == "closed" and (case.outcome or case.bullying_kind):
            outcome = case.outcome and _(OUTCOME_NAMES[case.outcome])
            st.html(meta(_("Closed"), outcome, case.bullying_kind and _(BULLYING_NAMES[case.bullying_kind])))


def _ask_group(case: CaseSummary) -> None:
    def move() -> None:
        decisions.set_group([case.id], st.session_state[moving.key], who=worker())

    moving = Action("set-group", move, on=case.id)
    st.session_state[moving.key] = case.group
    ask_group(_("Group"), choices().groups, key=moving.key, on_change=moving.start)


def show_log(case: Case, screen: Screen) -> None:
    """Show the box for a note, and the case's log with the newest entry first."""
    case_id = case.summary.id
    note = UnsavedText("note", case_id)

    def save() -> None:
        decisions.add_note(case_id, note.read(), who=worker())
        note.clear()

    saving = Action("note", save, on=case_id, errors="log", saves_typing=True)
    with st.container(border=True, key="card-log"):
        st.html(section(_("Notes and log")))
        st.text_area(
            _("Note"),
            placeholder=_("Write a note. It is saved when you leave this box."),
            height=72,
            on_change=saving.start,
            label_visibility="collapsed",
            **note.options,
        )
        # A note that was put back in its box is no change to the box, so leaving the box doesn't save it.
        if note.kept.strip():
            with st.container(horizontal=True, vertical_alignment="center"):
                saving.button(_("Save note"))
                st.caption(_("This note isn't saved yet."))
        show_notices("log")
        if case.events:
            shown = shown_workers()
            events = "".join(_event(case_id, event, screen, shown) for event in reversed(case.events))
            st.html(f'<div class="up-events">{events}</div>')


def _event(case_id: str, event: Event, screen: Screen, shown: Callable[[str], str]) -> str:
    event = event.naming(shown)
    if event.kind == "group" and event.value:
        event = replace(event, value=shown_labels([event.value])(event.value))
    if event.kind == "target" and event.text and screen.hides_names:
        # An earlier target's code names are no longer known as such.
        event = replace(event, text=_("(hidden)"))
    what = as_html(say(describe(event)))
    if event.subject:
        what = link(what, "case", id=case_id, message=event.subject)
    return (
        f'<div class="up-event"><b>{what}</b><div class="up-text" dir="auto">{screen.html(event.text)}</div>'
        f"{meta(event.who and shown(event.who), local_time(event.at))}</div>"
    )

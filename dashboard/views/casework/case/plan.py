"""Shows who does what next about a case: its assignee, its actions and its review date."""

from collections.abc import Callable, Sequence
from datetime import date, timedelta
from typing import Any

import streamlit as st

from dashboard.components.account import worker
from dashboard.components.actions import Action, key_for
from dashboard.components.chips import due_on, meta, section
from dashboard.components.fields import ask_assignee
from dashboard.components.language import _, local_time
from dashboard.components.notices import show_notices
from dashboard.components.screen import Screen, shown_workers
from dashboard.components.unsaved import UnsavedText
from engine.casework import actions, decisions
from engine.casework.actions import CaseAction
from engine.casework.case import Case
from engine.casework.typed_names import worker_names
from engine.workspace.schema import CaseSummary

_USUAL_TIME = timedelta(days=7)


def show_plan(case: Case, screen: Screen) -> None:
    """Show the card with a case's assignee, actions and review date."""
    workers, shown = [worker(), *worker_names()], shown_workers()
    with st.container(border=True, key="card-plan"):
        st.html(section(_("Who does what next")))
        _ask_assignee(case.summary, workers)
        # The container is always there, so that a new action doesn't shift the form and show it twice meanwhile.
        with st.container(key="notices_planned"):
            _show_handover(case, screen, shown)
            for action in actions.actions_of(case.summary.id):
                _show_action(action, screen, workers, shown)
        _ask_new_action(case.summary.id, workers)
        show_notices("plan")
        _ask_review(case.summary)


def _ask_assignee(case: CaseSummary, workers: Sequence[str]) -> None:
    """Show the box for an assignee. Passing the case on waits for a handover note."""
    seen, note, pending = {case.id: case.revision}, UnsavedText("handover", case.id), f"successor-{case.id}"

    def assign() -> None:
        chosen = st.session_state[assigning.key]
        st.session_state[pending] = None
        if decisions.needs_handover(case.id, chosen, who=worker()):
            st.session_state[pending] = chosen
        else:
            decisions.assign(seen, chosen, who=worker())

    def hand_over() -> None:
        decisions.assign(seen, successor, who=worker(), handover=note.read())
        st.session_state[pending] = None
        note.clear()

    assigning = Action("assign", assign, on=case.id, errors="assignee")
    successor = st.session_state.get(pending)
    st.session_state[assigning.key] = successor or case.assignee
    ask_assignee([*workers, *filter(None, [successor])], key=assigning.key, on_change=assigning.start)
    with st.container(key="notices_handover"):
        if successor:
            with st.form("handover", border=False):
                hint = _("Where do things stand, and what must happen next?")
                st.text_area(_("Handover note"), placeholder=hint, height=100, **note.options)
                with st.container(horizontal=True, vertical_alignment="center"):
                    handing = Action("hand-over", hand_over, on=case.id, errors="assignee", saves_typing=True)
                    handing.submit_button(_("Hand over"), type="primary")
                    st.form_submit_button(_("Cancel"), on_click=st.session_state.pop, args=[pending, None])
                st.caption(_("The case isn't reassigned until you hand it over."))
    show_notices("assignee")


def _show_handover(case: Case, screen: Screen, shown: Callable[[str], str]) -> None:
    latest = next((event for event in reversed(case.events) if event.kind == "assignment"), None)
    if latest and latest.text:
        about = meta(_("Handover note"), latest.who and shown(latest.who), local_time(latest.at))
        words = f'<div class="up-text" dir="auto">{screen.html(latest.text)}</div>'
        st.html(f'<div class="up-handover">{about}{words}</div>')


def _show_action(
    action: CaseAction, screen: Screen, workers: Sequence[str], shown: Callable[[str], str]
) -> None:
    done_on = action.done_at and action.done_at.astimezone().date()

    def tick() -> None:
        actions.mark_done(action.id, not done_on, who=worker())

    ticking = Action("done", tick, on=action.id, errors="plan")
    st.session_state[ticking.key] = bool(done_on)
    when = meta(_("Done on {date}").format(date=done_on)) if done_on else due_on(action.due)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
        st.checkbox(_("Done"), key=ticking.key, on_change=ticking.start, label_visibility="collapsed")
        st.html(
            f'<div class="up-action {"up-done" if done_on else ""}">'
            f'<div class="up-text" dir="auto">{screen.html(action.what)}</div>'
            f'<div class="up-row">{meta(shown(action.who))}{when}</div></div>'
        )
        _offer_changes(action, done_on, workers)


def _offer_changes(action: CaseAction, done_on: date | None, workers: Sequence[str]) -> None:
    def change() -> None:
        owner, day = st.session_state[f"who-{key}"], st.session_state[f"day-{key}"]
        actions.change_action(action.id, owner=owner, due=action.due if done_on else day, who=worker())
        if done_on:
            actions.mark_done(action.id, on=day, who=worker())

    changing = Action("change-action", change, on=action, errors="plan")
    dropping = Action(
        "drop-action", lambda: actions.drop_action(action.id, who=worker()), on=action.id, errors="plan"
    )
    key = changing.key
    with st.popover(_("Change"), type="tertiary", key=f"menu-{key}"), st.form(f"form-{key}", border=False):
        ask_assignee([action.who, *workers], _("Who"), index=0, key=f"who-{key}")
        if done_on:
            _ask_day(_("Done on"), done_on, max_value="today", key=f"day-{key}")
        else:
            _ask_day(_("By when"), action.due, key=f"day-{key}")
        with st.container(horizontal=True):
            changing.submit_button(_("Save"), type="primary")
            dropping.submit_button(_("Withdraw this action"), type="tertiary")


def _ask_new_action(case_id: str, workers: Sequence[str]) -> None:
    what, day = UnsavedText("action", case_id), f"new-action-day-{case_id}"
    # The box starts again at the worker's name when that is changed in the sidebar.
    who = key_for("new-action-who", (case_id, workers[0]))

    def add() -> None:
        owner, due = st.session_state[who], st.session_state[day]
        actions.add_action(case_id, what.read(), owner=owner, due=due, who=worker())
        what.clear()

    with st.form("new-action", border=False):
        st.text_input(_("New action"), placeholder=_("What is to be done?"), **what.options)
        with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
            ask_assignee(workers, _("Who"), index=0, key=who)
            _ask_day(_("By when"), date.today() + _USUAL_TIME, key=day, width=125)
        Action("add-action", add, on=case_id, errors="plan", saves_typing=True).submit_button(_("Add action"))


def _ask_review(case: CaseSummary) -> None:
    def set_day() -> None:
        actions.set_review(case.id, st.session_state[setting.key], who=worker())

    setting = Action("review", set_day, on=(case.id, case.review_on), errors="plan")
    reviewing = Action("reviewed", lambda: actions.mark_reviewed(case.id, who=worker()), on=case.id)
    st.session_state[setting.key] = case.review_on
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        about = _("The case is listed in the inbox then, even if it is closed.")
        _ask_day(_("Review on"), None, help=about, key=setting.key, on_change=setting.start, width=160)
        if case.review_on:
            reviewing.button(_("Mark as reviewed"), icon=":material/check:")


def _ask_day(label: str, day: date | None, **options: Any) -> None:
    st.date_input(label, day, format="YYYY-MM-DD", **options)

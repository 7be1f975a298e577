"""Ticking cases, and deciding on or assigning all of them at once."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

import streamlit as st

from dashboard.components.account import worker
from dashboard.components.fields import ask_name
from dashboard.components.language import _, labels
from dashboard.components.notices import errors_at, show_notices
from engine.services import casework
from engine.services.cases import list_cases, set_scenario
from engine.services.inbox import Choices
from engine.workspace.queue import Filters
from engine.workspace.records import DECISIONS, STATUS_NAMES, CaseSummary


def ticked() -> dict[str, int]:
    """Each ticked case's revision when it was ticked."""
    return st.session_state.setdefault("ticked", {})


def show_tick(case: CaseSummary) -> None:
    def toggle() -> None:
        if ticked().pop(case.id, None) is None:
            ticked()[case.id] = case.revision

    key = f"tick-{case.id}"
    st.session_state[key] = case.id in ticked()
    st.checkbox(
        _("Select case {id}").format(id=case.id), key=key, on_change=toggle, label_visibility="collapsed"
    )


def keep_ticks_within(case_ids: Collection[str]) -> None:
    """An action never reaches a case that the filters hide."""
    for case_id in ticked().keys() - case_ids:
        del ticked()[case_id]


def show_bulk_actions(filters: Filters, choices: Choices, total: int) -> None:
    if not ticked():
        return
    with st.bottom, st.container(horizontal=True, vertical_alignment="center", border=True, key="card-bulk"):
        st.markdown(f"**{_('Selected: {count}').format(count=len(ticked()))}**", width="content")
        with st.popover(_("Decide"), type="primary"), st.form("bulk-decision", border=False):
            st.pills(_("Status"), DECISIONS, format_func=labels(STATUS_NAMES), key="bulk-status")
            st.text_area(_("Reason"), key="bulk-reason")
            st.form_submit_button(_("Save decision"), on_click=_decide, key="bulk-decide")
            show_notices("bulk-decide")
        with st.popover(_("Assign")), st.form("bulk-assignment", border=False):
            ask_name(_("Assignee"), [worker(), *choices.assignees], key="bulk-assignee")
            st.form_submit_button(_("Save"), on_click=_assign, key="bulk-assign")
            show_notices("bulk-assign")
        with st.popover(_("Scenario")), st.form("bulk-grouping", border=False):
            ask_name(_("Scenario"), choices.scenarios, key="bulk-scenario")
            st.form_submit_button(_("Save"), on_click=_group, key="bulk-group")
            show_notices("bulk-group")
        st.space("stretch")
        label = _("Select all: {count}").format(count=total)
        st.button(label, type="tertiary", on_click=_tick_all, args=[filters], key="bulk-all")
        st.button(_("Clear selection"), type="tertiary", on_click=ticked().clear)


def _tick_all(filters: Filters) -> None:
    ticked().update({case.id: case.revision for case in list_cases(filters)})


def _decide() -> None:
    with _acting("bulk-decide"):
        casework.decide(
            ticked(), st.session_state["bulk-status"], st.session_state["bulk-reason"], who=worker()
        )


def _assign() -> None:
    with _acting("bulk-assign"):
        casework.assign(ticked(), st.session_state["bulk-assignee"], who=worker())


def _group() -> None:
    with _acting("bulk-group"):
        set_scenario(list(ticked()), st.session_state["bulk-scenario"])


@contextmanager
def _acting(place: str) -> Iterator[None]:
    with errors_at(place):
        yield
        st.toast(_("Cases changed: {count}.").format(count=len(ticked())))
        ticked().clear()
    if ticked():
        # The page now shows the error beside the cases as they are, so a second try is an informed one.
        ticked().update({case.id: case.revision for case in list_cases() if case.id in ticked()})

"""Shows the search box and the filters."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import date
from typing import Any

import streamlit as st

from dashboard.components.account import worker
from dashboard.components.language import _, labels, language_name
from dashboard.components.screen import shown_labels, shown_workers
from engine.assessments import CUE_NAMES, GRADE_NAMES
from engine.casework.inbox import Choices, Filters
from engine.phrases import N_
from engine.workspace.schema import FINISHED, OPEN, STATUS_NAMES

_VIEWS = {"open": (N_("Open cases"), OPEN), "finished": (N_("Finished"), FINISHED), "all": (N_("All"), ())}
_EARLIEST = date(2000, 1, 1)
_SWITCHES = {
    "urgent": N_("Urgent and waiting only"),
    "overdue": N_("Overdue only"),
    "to_do": N_("With an action or review coming due"),
}
_IN_MENU = (
    "grades",
    "cues",
    "statuses",
    "languages",
    "group",
    "scenario",
    "assignee",
    "since",
    "until",
    *_SWITCHES,
)


def ask_filters(choices: Choices) -> Filters:
    """Show the search box and the filters, and return what they are set to."""
    if only := st.query_params.pop("only", None):
        st.session_state["filter-grades"] = [only] if only in GRADE_NAMES else []
        st.session_state.update({f"filter-{name}": only == name for name in _SWITCHES})
    with st.container(horizontal=True, vertical_alignment="center"):
        search = st.text_input(
            _("Search"),
            placeholder=_("Search words, names and titles"),
            icon=":material/search:",
            label_visibility="collapsed",
            **_kept("search"),
        )
        about = _("Cases that are assigned to you, and your actions and reviews.")
        mine = st.toggle(_("Mine"), help=about, **_kept("mine"))
        view = st.segmented_control(
            _("Show"),
            _VIEWS,
            default="open",
            required=True,
            format_func=labels({view: name for view, (name, _statuses) in _VIEWS.items()}),
            label_visibility="collapsed",
            **_kept("view"),
        )
        in_use = [
            name for name in _IN_MENU if st.session_state.get(f"filter-{name}") not in (None, [], False)
        ]
        label = _("Filters: {count}").format(count=len(in_use)) if in_use else _("Filters")
        with st.popover(label, icon=":material/filter_list:", key="filters-popover"):
            filters = _ask_menu(choices)
        if in_use:
            st.button(
                _("Clear filters"), type="tertiary", on_click=_clear, args=[in_use], key="clear-filters"
            )
    if filters.since and filters.until and filters.since > filters.until:
        st.warning(_("The first date is after the last, so nothing fits."))
    statuses = filters.statuses or _VIEWS[view][1]
    return replace(filters, search=search, statuses=statuses, mine=worker() if mine else None)


def _ask_menu(choices: Choices) -> Filters:
    with st.container(horizontal=True):
        group = _ask_one(_("Group"), choices.groups, shown_labels(choices.groups), "group", _("No group"))
        assignee = _ask_one(_("Assignee"), choices.assignees, shown_workers(), "assignee", _("Unassigned"))
        scenario = _ask_one(_("Scenario"), choices.scenarios, shown_labels(choices.scenarios), "scenario")
    with st.container(horizontal=True):
        dated = labels({False: N_("First seen"), True: N_("Messages")})
        by_messages = st.selectbox(_("Date of"), [False, True], format_func=dated, **_kept("by-messages"))
        since = st.date_input(
            _("From date"), None, min_value=_EARLIEST, format="YYYY-MM-DD", **_kept("since")
        )
        until = st.date_input(_("To date"), None, min_value=_EARLIEST, format="YYYY-MM-DD", **_kept("until"))
    grades = _pills(_("Grade"), GRADE_NAMES, "grades")
    cues = _pills(_("Cue"), CUE_NAMES, "cues")
    statuses = _pills(_("Status"), STATUS_NAMES, "statuses")
    languages = _pills(_("Language"), {code: language_name(code) for code in choices.languages}, "languages")
    with st.container(horizontal=True):
        on = {name: st.toggle(_(label), **_kept(name)) for name, label in _SWITCHES.items()}
    return Filters(
        statuses=statuses,
        severities=tuple(grades),
        cues=tuple(cues),
        languages=tuple(languages),
        scenario=scenario,
        assignee=assignee,
        group=group,
        since=since,
        until=until,
        by_messages=by_messages and bool(since or until),
        urgent=on["urgent"],
        overdue=on["overdue"],
        to_do=on["to_do"],
    )


def _clear(names: Sequence[str]) -> None:
    for key in (f"filter-{name}" for name in names):
        value = st.session_state.get(key)
        st.session_state[key] = type(value)() if isinstance(value, list | bool) else None


def _ask_one(
    label: str, names: Sequence[str], shown: Callable[[str], str], key: str, without: str = ""
) -> str | None:
    """Ask for one of the names. If `without` is given, it labels the empty name, which stands for having none."""
    return st.selectbox(
        label,
        ["", *names] if without else names,
        index=None,
        placeholder=_("All"),
        format_func=lambda name: shown(name) if name else without,
        **_kept(key),
    )


def _pills(label: str, names: Mapping[Any, str], key: str) -> list[Any]:
    return st.pills(label, list(names), selection_mode="multi", format_func=labels(names), **_kept(key))


def _kept(name: str) -> dict[str, Any]:
    return {"key": f"filter-{name}", "persist_state": "session"}

"""Shows the search box and the filters."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from dashboard.components.language import _, labels, language_name
from dashboard.components.screen import shown_labels, shown_workers
from engine.assessments import CUE_NAMES, GRADE_NAMES
from engine.casework.inbox import Choices, Filters
from engine.phrases import N_
from engine.workspace.schema import FINISHED, OPEN, STATUS_NAMES

_VIEWS = {"open": (N_("Open cases"), OPEN), "finished": (N_("Finished"), FINISHED), "all": (N_("All"), ())}


def ask_filters(choices: Choices) -> Filters:
    """Show the search box and the filters, and return what they are set to."""
    if only := st.query_params.pop("only", None):
        st.session_state["filter-grades"] = [only] if only in GRADE_NAMES else []
        st.session_state["filter-overdue"] = only == "overdue"
    with st.container(horizontal=True, vertical_alignment="center"):
        search = st.text_input(
            _("Search"),
            placeholder=_("Search words, names and titles"),
            icon=":material/search:",
            label_visibility="collapsed",
            **_kept("search"),
        )
        view = st.segmented_control(
            _("Show"),
            _VIEWS,
            default="open",
            required=True,
            format_func=labels({view: name for view, (name, _statuses) in _VIEWS.items()}),
            label_visibility="collapsed",
            **_kept("view"),
        )
        names = ("grades", "cues", "statuses", "languages", "scenario", "assignee", "overdue")
        in_use = sum(st.session_state.get(f"filter-{name}") not in (None, [], False) for name in names)
        label = _("Filters: {count}").format(count=in_use) if in_use else _("Filters")
        with st.popover(label, icon=":material/filter_list:", key="filters-popover"):
            grades = _pills(_("Grade"), GRADE_NAMES, "grades")
            cues = _pills(_("Cue"), CUE_NAMES, "cues")
            statuses = _pills(_("Status"), STATUS_NAMES, "statuses")
            spoken = {code: language_name(code) for code in choices.languages}
            languages = _pills(_("Language"), spoken, "languages")
            scenario = st.selectbox(
                _("Scenario"),
                choices.scenarios,
                index=None,
                placeholder=_("All"),
                format_func=shown_labels(choices.scenarios),
                **_kept("scenario"),
            )
            nobody, shown = _("Unassigned"), shown_workers()
            assignee = st.selectbox(
                _("Assignee"),
                ["", *choices.assignees],
                index=None,
                placeholder=_("All"),
                format_func=lambda name: shown(name) or nobody,
                **_kept("assignee"),
            )
            overdue = st.toggle(_("Overdue only"), **_kept("overdue"))
    return Filters(
        search=search,
        statuses=statuses or _VIEWS[view][1],
        severities=grades,
        cues=cues,
        languages=languages,
        scenario=scenario,
        assignee=assignee,
        overdue=overdue,
    )


def _pills(label: str, names: Mapping[Any, str], key: str) -> list[Any]:
    return st.pills(label, list(names), selection_mode="multi", format_func=labels(names), **_kept(key))


def _kept(name: str) -> dict[str, Any]:
    return {"key": f"filter-{name}", "persist_state": "session"}

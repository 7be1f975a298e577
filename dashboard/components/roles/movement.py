"""How people move between roles from phase to phase."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

import pandas as pd
import streamlit as st

from dashboard.components.language import _
from dashboard.components.roles.drawing import ink, show_legend
from dashboard.components.roles.quotes import View
from dashboard.components.text import as_html
from engine.roles.definitions import COLOURS, ROLES
from engine.roles.movement import MIN_RETURNING, phase_starts, transitions
from engine.roles.timeline import message_times


def show_movement(view: View) -> None:
    times = message_times(view.scenario.analysis)
    if times.empty:
        st.info(_("The messages have no times, so there are no phases."))
        return
    starts = phase_starts(times, [event.time for event in view.scenario.events])
    moves = transitions(view.scenario.analysis, starts)
    if moves.empty:
        template = _(
            "Fewer than {count} people wrote in two phases in a row, so there is no movement to show."
        )
        st.info(template.format(count=MIN_RETURNING))
        return
    st.caption(
        _(
            "Each band is people who wrote in both phases, with their role in each phase judged afresh. "
            "Key events divide the phases; without any, each phase holds a third of the messages."
        )
    )
    st.html(f'<div class="up-row" style="justify-content:space-between">{_headings(moves, starts)}</div>')
    st.echarts_chart(_sankey(view, moves), height=480, alt=_("Movement between roles"))
    show_legend([role for role in ROLES if role in {*moves.role, *moves.next_role}], view.words)
    rows = moves.sort_values(["phase", "people"], ascending=[True, False])
    columns = {
        _("Phase"): rows.phase.map(lambda phase: f"{phase + 1} → {phase + 2}"),
        _("From"): rows.role.map(view.words.name),
        _("To"): rows.next_role.map(view.words.name),
        _("People"): rows.people,
    }
    with st.expander(_("As a table")):
        st.dataframe(pd.DataFrame(columns), hide_index=True)


def _headings(moves: pd.DataFrame, starts: Sequence[datetime]) -> str:
    template = _("Phase {number}, from {time}")
    return "".join(
        f"<b>{as_html(template.format(number=phase + 1, time=f'{starts[phase]:%Y-%m-%d %H:%M}'))}</b>"
        for phase in range(moves.phase.min(), moves.phase.max() + 2)
    )


def _sankey(view: View, moves: pd.DataFrame) -> dict[str, Any]:
    def node(phase: int, role: str) -> str:
        return f"{phase + 1}. {view.words.name(role)}"

    first, last = int(moves.phase.min()), int(moves.phase.max()) + 1
    used = {*zip(moves.phase, moves.role, strict=True), *zip(moves.phase + 1, moves.next_role, strict=True)}
    nodes = [
        {
            "name": node(phase, role),
            "depth": phase - first,
            "itemStyle": {"color": COLOURS[role]},
            "label": {"position": "left" if phase == last else "right"},
        }
        for phase in range(first, last + 1)
        for role in ROLES
        if (phase, role) in used
    ]
    links = [
        {"source": node(phase, role), "target": node(phase + 1, next_role), "value": people}
        for phase, role, next_role, people in moves.itertuples(index=False)
    ]
    series = {
        "type": "sankey",
        "data": nodes,
        "links": links,
        "layoutIterations": 0,
        "left": 4,
        "right": 4,
        "top": 8,
        "bottom": 8,
        "label": {"color": ink(), "fontSize": 13},
        "lineStyle": {"color": "gradient", "opacity": 0.4},
        "emphasis": {"focus": "adjacency"},
    }
    return {"tooltip": {}, "animation": False, "series": [series]}

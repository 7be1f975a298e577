"""Shows how roles change: shares over time, key events, and movement between phases."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

import pandas as pd
import streamlit as st

from dashboard.components.actions import Action
from dashboard.components.chips import section
from dashboard.components.language import _
from dashboard.components.notices import show_notices
from dashboard.components.text import as_html, show_text
from dashboard.views.roles.choosing import names_help
from dashboard.views.roles.drawing import ink, show_figure, show_legend
from dashboard.views.roles.quotes import View, show_messages
from engine.errors import InputError
from engine.phrases import N_
from engine.roles.charts import BRUSH, brushed_window, overview_chart, timeline_chart
from engine.roles.definitions import COLOURS, ROLES
from engine.roles.editing import add_key_event, remove_key_event
from engine.roles.story import exact_figure
from engine.roles.timeline import (
    MIN_RETURNING,
    STEPS,
    Surge,
    Window,
    before_and_after,
    message_times,
    phase_starts,
    possible_steps,
    sensible_step,
    surges,
    timeline,
    transitions,
)
from engine.workspace.scenarios import KeyEvent


def show_overview(view: View) -> None:
    """Show the share of each role, in all and over time."""
    st.html(section(_("Who played which part")))
    figure = exact_figure("bars", view.scenario.analysis.mix.assign(category=""), view.words)
    show_figure(figure, view.words, alt=_("The share of each role"))
    _show_over_time(view)


def _show_over_time(view: View) -> None:
    analysis = view.scenario.analysis
    everything = message_times(analysis)
    st.html(section(_("Roles over time")))
    if everything.nunique() < 2:
        st.info(_("The messages have no times, or all the same one, so there is no timeline."))
        return
    main = st.container()
    window = _brush(view, everything)
    times = message_times(analysis, window)
    if times.empty:
        main.info(_("Nobody wrote in the chosen stretch."))
        return
    with main:
        _timeline(view, times)
    if window:
        st.html(section(_("Messages in the chosen stretch"), f"{len(times):,}"))
        show_messages(view, analysis.messages.loc[times.sort_values(kind="stable").index], "stretch")


def _brush(view: View, times: pd.Series) -> Window | None:
    step = sensible_step(times, most=120, messages_a_step=2)
    st.caption(_("Drag across this strip to zoom in and read the messages. Double-click it to zoom out."))
    chosen = st.altair_chart(
        overview_chart(times, step),
        on_select="rerun",
        key=view.key("brush"),
        width="stretch",
        alt=_("All activity over time"),
    )
    return brushed_window(chosen.selection.get(BRUSH, {}))


def _timeline(view: View, times: pd.Series) -> None:
    automatic = sensible_step(times)
    step_names = {key: _(step.name) for key, step in STEPS.items()}
    measures = {"count": _("Count"), "share": _("Share")}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        measure = st.segmented_control(
            _("Show"),
            measures,
            format_func=measures.__getitem__,
            default="count",
            required=True,
            key="measure",
        )
        chosen = st.selectbox(
            _("Time step"),
            possible_steps(times),
            index=None,
            format_func=step_names.__getitem__,
            placeholder=_("Automatic: {step}").format(step=step_names[automatic]),
            width=240,
        )
    step = chosen or automatic
    counts = timeline(view.scenario.analysis, times, step)
    found = surges(counts, step)
    events = view.scenario.events
    chart = timeline_chart(
        counts, step, view.words, shares=measure == "share", surges=found, events=events, ink=ink()
    )
    st.altair_chart(chart, width="stretch", alt=_("Roles over time"))
    show_legend([role for role in ROLES if role in set(counts.role)], view.words)
    numbered = (f"{number}: {view.screen.plain(event.label)}" for number, event in enumerate(events, 1))
    show_text("\n".join([*numbered, *map(_describe, found)]), "caption")


def _describe(surge: Surge) -> str:
    return _(
        "Surge (purple bar) from {time}: up to {count} active in one step, against a usual {usual}."
    ).format(time=f"{surge.start:%Y-%m-%d %H:%M}", count=f"{surge.people:,}", usual=f"{surge.usual:,}")


def show_events(view: View) -> None:
    """Show the roles before and after each turning point, and offer to add one."""
    times = message_times(view.scenario.analysis)
    if times.empty:
        st.info(_("The messages have no times, so there is no before and after."))
        return
    st.caption(
        _("Add a turning point, such as a teacher stepping in, to compare who was active before and after.")
    )
    for number, event in enumerate(view.scenario.events, 1):
        with st.container(border=True, key=f"card-event-{number}"):
            _show_event(view, event, number)
    label, time = view.key("event-label"), view.key("event-time")

    def add() -> None:
        if st.session_state[time] is None:
            raise InputError(N_("Choose a time first."))
        add_key_event(view.scenario.name, st.session_state[time], st.session_state[label])
        st.session_state[label] = ""

    with st.form(view.key("event")), st.container(horizontal=True, vertical_alignment="bottom"):
        st.text_input(_("What happened"), help=names_help(), key=label)
        middle = times.median().floor("h").to_pydatetime()
        st.datetime_input(_("When"), middle, format="YYYY-MM-DD", step=60, width=260, key=time)
        Action("add-event", add, on=view.scenario.name, errors="events").submit_button(_("Add event"))
    show_notices("events")


def _show_event(view: View, event: KeyEvent, number: int) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.html(section(f"{number}: {view.screen.plain(event.label)}", f"{event.time:%Y-%m-%d %H:%M}"))
        on = view.scenario.name, event
        Action("remove-event", lambda: remove_key_event(*on), on=on).button(_("Remove"))
    counts = before_and_after(view.scenario.analysis, event.time)
    counts["category"] = counts.after.map({False: _("Before"), True: _("After")})
    if counts.after.nunique() == 1:
        st.info(_("Every message is on one side of this event."))
    else:
        show_figure(
            exact_figure("rows", counts, view.words), view.words, alt=_("Roles before and after the event")
        )


def show_movement(view: View) -> None:
    """Show how people moved between roles from one phase to the next."""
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

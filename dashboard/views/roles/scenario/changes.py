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
from engine.roles.figures import exact_figure
from engine.roles.story import event_figure, is_small
from engine.roles.timeline import (
    MIN_RETURNING,
    STEPS,
    Surge,
    Window,
    are_far_apart,
    before_and_after,
    elapsed_label,
    equal_spans,
    message_times,
    phase_starts,
    possible_steps,
    sensible_step,
    shown_roles,
    since_threads_began,
    surges,
    timeline,
    transitions,
)
from engine.workspace.scenarios import KeyEvent


def show_overview(view: View) -> None:
    """Show the share of each role, in all and over time."""
    st.html(section(_("Who played which part")))
    analysis = view.scenario.analysis
    figure = exact_figure("bars", shown_roles(analysis, analysis.mix).assign(category=""), view.words)
    show_figure(figure, view.words, alt=_("The share of each role"))
    _show_over_time(view)


def _show_over_time(view: View) -> None:
    analysis = view.scenario.analysis
    everything = message_times(analysis)
    st.html(section(_("Roles over time")))
    if everything.nunique() < 2:
        st.info(_("The messages have no times, or all the same one, so there is no timeline."))
        return
    controls, main = st.container(horizontal=True, vertical_alignment="bottom"), st.container()
    aligned, elapsed = since_threads_began(analysis), False
    if analysis.messages.thread[everything.index].nunique() > 1:
        clocks = {"calendar": _("Calendar"), "elapsed": _("Since each thread began")}
        default = "elapsed" if aligned.nunique() > 1 and are_far_apart(everything, aligned) else "calendar"
        clock = controls.segmented_control(
            _("Time"),
            clocks,
            format_func=clocks.__getitem__,
            default=default,
            required=True,
            key=view.key("clock"),
        )
        elapsed = clock == "elapsed"
    times = aligned if elapsed else everything
    if window := _brush(view, times, elapsed):
        times = times[times.between(*window, inclusive="left")]
    if times.empty:
        main.info(_("Nobody wrote in the chosen stretch."))
        return
    with controls:
        shares, step = _ask_how(times)
    with main:
        _timeline(view, times, step, shares=shares, elapsed=elapsed)
    if window:
        st.html(section(_("Messages in the chosen stretch"), f"{len(times):,}"))
        show_messages(view, analysis.messages.loc[times.sort_values(kind="stable").index], "stretch")


def _brush(view: View, times: pd.Series, elapsed: bool) -> Window | None:
    step = sensible_step(times, most=120, messages_a_step=2)
    st.caption(_("Drag across this strip to zoom in and read the messages. Double-click it to zoom out."))
    chosen = st.altair_chart(
        overview_chart(times, step, view.words, elapsed=elapsed),
        on_select="rerun",
        key=view.key(f"brush-{elapsed}"),
        width="stretch",
        alt=_("All activity over time"),
    )
    return brushed_window(chosen.selection.get(BRUSH, {}))


def _ask_how(times: pd.Series) -> tuple[bool, str]:
    """Ask whether to show shares, and for the time step."""
    automatic = sensible_step(times)
    step_names = {key: _(step.name) for key, step in STEPS.items()}
    measures = {"count": _("Count"), "share": _("Share")}
    measure = st.segmented_control(
        _("Show"), measures, format_func=measures.__getitem__, default="count", required=True, key="measure"
    )
    chosen = st.selectbox(
        _("Time step"),
        possible_steps(times),
        index=None,
        format_func=step_names.__getitem__,
        placeholder=_("Automatic: {step}").format(step=step_names[automatic]),
        width=240,
    )
    return measure == "share", chosen or automatic


def _timeline(view: View, times: pd.Series, step: str, *, shares: bool, elapsed: bool) -> None:
    analysis = view.scenario.analysis
    counts = shown_roles(analysis, timeline(analysis, times, step))
    found = surges(counts, step)
    events = [] if elapsed else view.scenario.events
    chart = timeline_chart(
        counts, step, view.words, shares=shares, elapsed=elapsed, surges=found, events=events, ink=ink()
    )
    st.altair_chart(chart, width="stretch", alt=_("Roles over time"))
    show_legend([role for role in ROLES if role in set(counts.role)], view.words)
    notes = [f"{number}: {view.screen.plain(event.label)}" for number, event in enumerate(events, 1)]
    if elapsed:
        notes.append(_("Times are hours and minutes since each thread's first message."))
    show_text("\n".join([*notes, *(_describe(surge, elapsed) for surge in found)]), "caption")


def _describe(surge: Surge, elapsed: bool) -> str:
    start = elapsed_label(pd.Series([surge.start]))[0] if elapsed else f"{surge.start:%Y-%m-%d %H:%M}"
    return _(
        "Surge (purple bar) from {time}: up to {count} active in one step, against a usual {usual}."
    ).format(time=start, count=f"{surge.people:,}", usual=f"{surge.usual:,}")


def show_events(view: View) -> None:
    """Show the roles before and after each turning point, and offer to add one."""
    times = message_times(view.scenario.analysis)
    if times.empty:
        st.info(_("The messages have no times, so there is no before and after."))
        return
    st.caption(
        _("Add a turning point, such as a teacher stepping in, to compare equal spans before and after it.")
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
    analysis = view.scenario.analysis
    if not (spans := equal_spans(message_times(analysis), event.time)):
        st.info(_("Every message is on one side of this event."))
        return
    figure = event_figure(analysis, view.screen.plain(event.label), spans, view.words)
    show_text(figure.headline)
    show_figure(figure, view.words, alt=figure.headline)
    if not is_small(analysis):
        counts = before_and_after(analysis, spans)
        counts["category"] = counts.after.map({False: _("Before"), True: _("After")})
        st.html(section(_("Roles before and after the event")))
        show_figure(
            exact_figure("rows", counts, view.words), view.words, alt=_("Roles before and after the event")
        )
    show_text(figure.footnote, "caption")


def show_movement(view: View) -> None:
    """Show how people moved between roles from one phase to the next."""
    times = message_times(view.scenario.analysis)
    if times.empty:
        st.info(_("The messages have no times, so there are no phases."))
        return
    starts = phase_starts(times, [event.time for event in view.scenario.events])
    moves = shown_roles(view.scenario.analysis, transitions(view.scenario.analysis, starts))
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
    st.html(_headings(moves, starts))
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
    """HTML: a heading above each column of the chart. The outer columns stand at the edges, and get half the room."""
    template = _("Phase {number}, from {time}")
    cells = [
        f"<b>{as_html(template.format(number=phase + 1, time=f'{starts[phase]:%Y-%m-%d %H:%M}'))}</b>"
        for phase in range(moves.phase.min(), moves.phase.max() + 2)
    ]
    widths = " ".join(f"minmax(0, {share}fr)" for share in (1, *[2] * (len(cells) - 2), 1))
    return f'<div class="up-phases" style="grid-template-columns:{widths}">{"".join(cells)}</div>'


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

"""Role shares, and how they change over time."""

import pandas as pd
import streamlit as st

from dashboard.components.chips import section
from dashboard.components.language import _
from dashboard.components.roles.drawing import ink, show_figure, show_legend
from dashboard.components.roles.quotes import View, show_messages
from dashboard.components.text import show_text
from engine.reports.time_charts import BRUSH, brushed_window, overview_chart, timeline_chart
from engine.roles.definitions import ROLES
from engine.roles.figures import exact_figure
from engine.roles.timeline import (
    STEPS,
    Surge,
    Window,
    message_times,
    possible_steps,
    sensible_step,
    surges,
    timeline,
)


def show_overview(view: View) -> None:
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

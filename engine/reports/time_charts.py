"""Roles over time on a true time axis, with surges and key events marked."""

from collections.abc import Mapping, Sequence
from typing import Any

import altair as alt
import pandas as pd

from engine.phrases import N_
from engine.reports.charts import group_colours
from engine.roles.definitions import ROLES
from engine.roles.events import KeyEvent
from engine.roles.figures import Wording
from engine.roles.timeline import STEPS, Surge, Window, step_label, step_starts

BRUSH = "brush"


def overview_chart(times: pd.Series, step: str) -> Any:
    """The number of messages in each step, with a brush named `BRUSH` that reports `start` in milliseconds."""
    totals = _spans(step_starts(times, step).value_counts().reset_index(), step)
    return (
        alt.Chart(totals, height=90)
        .mark_rect(color="#8A94A6")
        .encode(_time_axis(totals), x2="end:T", y=alt.Y("count:Q", axis=None), y2=alt.datum(0))
        .add_params(alt.selection_interval(name=BRUSH, encodings=["x"]))
    )


def brushed_window(brush: Mapping[str, Any]) -> Window | None:
    if not brush.get("start"):
        return None
    start, end = pd.to_datetime(brush["start"], unit="ms").as_unit("us")
    return start, end


def timeline_chart(
    counts: pd.DataFrame,
    step: str,
    wording: Wording,
    *,
    shares: bool,
    surges: Sequence[Surge],
    events: Sequence[KeyEvent],
    ink: str,
) -> Any:
    size = counts.share if shares else counts.people
    top = size.groupby(counts.time).cumsum()
    table = _spans(counts, step).assign(
        label=counts.role.map(wording.name), when=step_label(counts.time, step), bottom=top - size, top=top
    )
    time_axis = _time_axis(table)
    groups = {role: wording.name(role) for role in ROLES if role in set(counts.role)}
    title = wording.say(N_("Share") if shares else N_("Count"))
    axis = alt.Axis(format="%") if shares else alt.Axis(format=",d", tickMinStep=1)
    bars = (
        alt.Chart(table)
        .mark_rect(stroke="#FFFFFF", strokeWidth=0.3)
        .encode(
            time_axis,
            alt.Y("bottom:Q", title=title, axis=axis, scale=alt.Scale(domain=[0, top.max()])),
            group_colours(groups, None),
            x2="end:T",
            y2="top:Q",
            tooltip=[
                alt.Tooltip("when:N", title=wording.say(N_("Time"))),
                alt.Tooltip("label:N", title=wording.say(N_("Role"))),
                alt.Tooltip("people:Q", title=wording.say(N_("Count")), format=","),
                alt.Tooltip("share:Q", title=wording.say(N_("Share")), format=".0%"),
            ],
        )
    )
    layers = [bars]
    if surges:
        spans = pd.DataFrame({"start": [s.start for s in surges], "end": [s.end for s in surges]}).apply(
            _as_utc
        )
        band = alt.Chart(spans).mark_rect(color="#9A6BD1", clip=False)
        layers.append(band.encode(time_axis, x2="end:T", y=alt.value(-8), y2=alt.value(-3)))
    marks = pd.DataFrame({"start": _as_utc(pd.Series([event.time for event in events]))}).assign(
        number=range(1, len(events) + 1)
    )
    marks = marks[marks.start.between(table.start.min(), table.end.max())]
    if not marks.empty:
        mark = alt.Chart(marks).encode(time_axis)
        layers.append(mark.mark_rule(color=ink, strokeDash=[5, 3], strokeWidth=2))
        layers.append(
            mark.mark_text(color=ink, fontWeight="bold", fontSize=13).encode(
                y=alt.value(-18), text="number:N"
            )
        )
    return alt.layer(*layers).properties(height=380, padding={"top": 12})


def _spans(counts: pd.DataFrame, step: str) -> pd.DataFrame:
    start = _as_utc(counts.time)
    return counts.drop(columns="time").assign(start=start, end=start + STEPS[step].length)


def _as_utc(times: pd.Series) -> pd.Series:
    """The scenario's wall clock drawn as UTC, so that the viewer's time zone doesn't shift it."""
    return pd.to_datetime(times, utc=True)


def _time_axis(spans: pd.DataFrame) -> alt.X:
    days = (spans.end.max() - spans.start.min()).days
    pattern = "%m-%d %H:%M" if days < 8 else "%Y-%m-%d"
    axis = alt.Axis(format=pattern, tickCount=7, labelOverlap="greedy")
    return alt.X("start:T", title=None, scale=alt.Scale(type="utc"), axis=axis)

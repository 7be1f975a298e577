"""Draws role figures with Altair, for the screen and as files."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import altair as alt
import pandas as pd
from wcwidth import wrap

from engine.export.images import ink_on, inline, to_image
from engine.export.spreadsheets import to_csv
from engine.phrases import N_
from engine.roles.definitions import COLOURS, GROUP_NAMES, ROLES
from engine.roles.story import Figure, Wording, percent
from engine.roles.timeline import STEPS, Surge, Window, step_label, step_starts
from engine.workspace.scenarios import KeyEvent

_STACKING = {group: rank for rank, group in enumerate(GROUP_NAMES)}
SMALLEST_LABELLED = 0.06


def group_colours(groups: dict[str, str], legend: alt.Legend | None) -> alt.Color:
    """Give each role the colour that it has in every chart. `groups` gives the label of each."""
    scale = alt.Scale(domain=list(groups.values()), range=[COLOURS[group] for group in groups])
    return alt.Color("label:N", scale=scale, legend=legend, title=None)


def figure_chart(
    figure: Figure,
    wording: Wording,
    *,
    type_size: int = 13,
    ink: str = "#1F2430",
    frames: Sequence[Figure] = (),
    legend: bool = True,
) -> Any:
    """Draw a figure as a chart.

    `ink` is the colour of text on the page. Bars share their axes with `frames`, so that these hold still.
    """
    table = figure.table.assign(
        caption=figure.table.category.map(figure.captions),
        order=figure.table.group.map(_STACKING),
        percent=figure.table.share.map(percent),
    )
    tooltip = [
        alt.Tooltip("label:N", title=wording.say(N_("Group"))),
        alt.Tooltip("people:Q", title=wording.say(N_("Count")), format=","),
        alt.Tooltip("total:Q", title=wording.say(N_("Out of")), format=","),
        alt.Tooltip("percent:N", title=wording.say(N_("Share"))),
    ]
    if figure.layout == "bars":
        bars, labels = _bars(table, [figure, *frames], type_size, ink)
    else:
        bars, labels = _stacks(figure, table, legend)
    return (
        alt.layer(bars.encode(tooltip=tooltip), labels)
        .configure_axis(
            labelFontSize=type_size, labelLimit=26 * type_size, labelColor=ink, grid=False, ticks=False
        )
        .configure_legend(
            labelFontSize=type_size, labelLimit=20 * type_size, labelColor=ink, symbolSize=type_size**2
        )
        .configure_text(fontSize=type_size)
        .configure_view(stroke=None)
    )


def _bars(table: Any, frames: Sequence[Figure], type_size: int, ink: str) -> tuple[Any, Any]:
    shown = {group: label for frame in frames for group, label in frame.groups.items()}
    groups = dict(sorted(shown.items(), key=lambda item: _STACKING[item[0]]))
    widest = max(frame.table.share.max() for frame in frames)
    table = table.assign(value=table.percent + table.people.map(" ({:,})".format))
    base = alt.Chart(inline(table.to_dict("records"))).encode(
        y=alt.Y(
            "label:N",
            title=None,
            scale=alt.Scale(domain=list(groups.values())),
            axis=alt.Axis(labelPadding=8),
        ),
        x=alt.X("share:Q", axis=None, scale=alt.Scale(domain=[0, 1.25 * widest])),
    )
    return (
        base.mark_bar(stroke="#8A8A8A", strokeWidth=0.5).encode(color=group_colours(groups, None)),
        base.mark_text(align="left", dx=type_size / 2, color=ink).encode(text="value:N"),
    )


def _stacks(figure: Figure, table: Any, with_legend: bool) -> tuple[Any, Any]:
    counts = figure.layout == "counts"
    table = table.sort_values("order")
    size = table.people if counts else table.share
    end = size.groupby(table.category).cumsum()
    text = table.people.map("{:,}".format) if counts else table.percent
    table = table.assign(
        start=end - size, end=end, middle=end - size / 2, ink=table.group.map(COLOURS).map(ink_on)
    )
    table["value"] = text.where(size >= SMALLEST_LABELLED * end.max(), "")

    across, along, along_end = (alt.Y, alt.X, alt.X2) if figure.layout == "rows" else (alt.X, alt.Y, alt.Y2)
    lines = (
        "split(datum.label, '\\n')"
        if figure.layout == "rows"
        else "split(replace(datum.label, ' ', '\\n'), '\\n')"
    )
    categories = across(
        "caption:N",
        title=None,
        scale=alt.Scale(domain=list(figure.captions.values()), paddingInner=0.2),
        axis=alt.Axis(labelAngle=0, labelExpr=lines, labelPadding=8, labelOverlap="greedy"),
    )
    scale = alt.Scale(domain=[0, end.max()], nice=False)
    legend = alt.Legend(orient="top", columns=4, symbolStrokeColor="#8A8A8A", symbolStrokeWidth=0.5)
    base = alt.Chart(inline(table.to_dict("records")))
    bars = base.mark_bar(stroke="#FFFFFF", strokeWidth=1).encode(
        categories,
        along("start:Q", axis=None, scale=scale),
        along_end("end:Q"),
        group_colours(figure.groups, legend if with_legend else None),
    )
    labels = base.mark_text(baseline="middle").encode(
        categories,
        along("middle:Q", axis=None, scale=scale),
        text="value:N",
        fill=alt.Fill("ink:N", scale=None),
    )
    return bars, labels


_HEADINGS = (N_("Chart"), N_("Category"), N_("Group"), N_("Count"), N_("Out of"), N_("Share"), N_("Source"))


def _png(figure: Figure, wording: Wording) -> bytes:
    return to_image(_page(figure, wording), "png", wording.language)


def _svg(figure: Figure, wording: Wording) -> bytes:
    return to_image(_page(figure, wording), "svg", wording.language)


def _csv(figure: Figure, wording: Wording) -> bytes:
    rows = [
        (
            figure.headline,
            row.category,
            row.label,
            row.people,
            row.total,
            round(row.share, 4),
            figure.footnote,
        )
        for row in figure.table.itertuples()
    ]
    return to_csv(list(map(wording.say, _HEADINGS)), rows)


FILE_WRITERS: Mapping[str, Callable[[Figure, Wording], bytes]] = {"png": _png, "svg": _svg, "csv": _csv}


def _page(figure: Figure, wording: Wording) -> Any:
    title = alt.Title(
        wrap(figure.headline, 70),
        subtitle=wrap(figure.footnote, 150),
        anchor="start",
        fontSize=30,
        subtitleFontSize=15,
        subtitleColor="#555555",
        subtitlePadding=12,
        offset=24,
    )
    height = max(720, 240 + 60 * len(figure.categories) * (figure.layout == "rows"))
    return figure_chart(figure, wording, type_size=20).properties(
        title=title, width=1280, height=height, padding=32, autosize=alt.AutoSizeParams("padding", type="fit")
    )


BRUSH = "brush"


def overview_chart(times: pd.Series, step: str) -> Any:
    """Draw the number of messages in each step, with a brush named `BRUSH` that reports `start` in milliseconds."""
    totals = _spans(step_starts(times, step).value_counts().reset_index(), step)
    return (
        alt.Chart(totals, height=90)
        .mark_rect(color="#8A94A6")
        .encode(_time_axis(totals), x2="end:T", y=alt.Y("count:Q", axis=None), y2=alt.datum(0))
        .add_params(alt.selection_interval(name=BRUSH, encodings=["x"]))
    )


def brushed_window(brush: Mapping[str, Any]) -> Window | None:
    """Return the time window that was selected on the overview chart, or None if there is none."""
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
    """Draw the stacked counts or shares of the roles over time, with the surges and key events."""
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
    """Treat the scenario's wall clock as UTC, so that the viewer's time zone doesn't shift it."""
    return pd.to_datetime(times, utc=True)


def _time_axis(spans: pd.DataFrame) -> alt.X:
    days = (spans.end.max() - spans.start.min()).days
    pattern = "%m-%d %H:%M" if days < 8 else "%Y-%m-%d"
    axis = alt.Axis(format=pattern, tickCount=7, labelOverlap="greedy")
    return alt.X("start:T", title=None, scale=alt.Scale(type="utc"), axis=axis)

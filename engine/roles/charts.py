"""Draws role figures with Altair, for the screen and as files."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import altair as alt
import pandas as pd
from wcwidth import wrap

from engine.export.images import ink_on, inline, to_image
from engine.export.spreadsheets import to_csv
from engine.phrases import N_
from engine.roles.definitions import COLOURS, ROLES
from engine.roles.figures import Figure, Segment, Wording, percent, share_of
from engine.roles.timeline import ORIGIN, STEPS, Surge, Window, elapsed_label, step_label, step_starts
from engine.workspace.scenarios import KeyEvent


def _colours(colours: Mapping[str, str], legend: alt.Legend | None) -> alt.Color:
    scale = alt.Scale(domain=list(colours), range=list(colours.values()))
    return alt.Color("label:N", scale=scale, legend=legend, title=None)


def _tooltips(wording: Wording, **titles: str) -> list[alt.Tooltip]:
    """Name the fields to show. A mark that names none shows all of its own, by their names in the code."""
    return [alt.Tooltip(f"{name}:N", title=wording.say(title)) for name, title in titles.items()]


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

    `ink` is the colour of text on the page. Bars share their axis with `frames`, so that it holds still.
    """
    rows: list[dict[str, Any]] = []
    ends = dict.fromkeys(figure.categories, 0.0)
    stacked = figure.layout in ("stacks", "rows")
    for one, length, mark in zip(figure.segments, figure.lengths(), figure.marks(wording), strict=True):
        start = ends[one.category] * stacked
        ends[one.category] = start + length
        rows.append(
            {
                "category": one.category,
                "place": _place(figure, one.category),
                "label": one.label,
                "count": wording.count_and_share(one.size, one.total),
                "total": wording.count(one.total),
                "mark": mark,
                "ink": ink_on(one.colour) if stacked else ink,
                "start": start,
                "middle": start + length / 2,
                "end": start + length,
            }
        )
    longest = max([*(row["end"] for row in rows), *(max(frame.lengths()) for frame in frames)]) or 1
    titles = {"label": N_("Group"), "count": N_("Count"), "total": N_("Out of")}
    if figure.layout != "bars":
        titles = {"category": N_("Category")} | titles
    base = alt.Chart(inline(rows)).encode(tooltip=_tooltips(wording, **titles))
    small_type = type_size if figure.layout == "rows" else min(type_size, max(240 // len(ends), 12))
    if figure.layout == "bars":
        bars, marks = _bars(base, figure, longest, type_size)
    else:
        bars, marks = _by_category(base, figure, longest)
    key = alt.Legend(orient="top", columns=4, symbolStrokeColor="#8A8A8A", symbolStrokeWidth=0.5)
    colours = {one.label: one.colour for one in figure.groups.values()}
    return (
        alt.layer(
            bars.encode(_colours(colours, key if legend and figure.layout != "bars" else None)),
            marks.encode(text="mark:N", fill=alt.Fill("ink:N", scale=None)),
        )
        .configure_axis(
            labelFontSize=small_type, labelLimit=26 * type_size, labelColor=ink, grid=False, ticks=False
        )
        .configure_legend(
            labelFontSize=type_size, labelLimit=20 * type_size, labelColor=ink, symbolSize=type_size**2
        )
        .configure_text(fontSize=small_type)
        .configure_view(stroke=None)
    )


def _place(figure: Figure, category: str) -> str:
    """Return a category's caption under a first line that the axis drops, since two captions may be alike."""
    captions = figure.categories
    return f"{list(captions).index(category)}\n{captions[category]}"


def _bars(base: Any, figure: Figure, longest: float, type_size: int) -> tuple[Any, Any]:
    labels = [one.label for one in figure.segments]
    # A range's label is about twice as long as a number's.
    room = 1.4 if all(one.size.is_exact for one in figure.segments) else 1.65
    base = base.encode(
        y=alt.Y("label:N", title=None, scale=alt.Scale(domain=labels), axis=alt.Axis(labelPadding=8)),
        x=alt.X("end:Q", axis=None, stack=None, scale=alt.Scale(domain=[0, room * longest], nice=False)),
    )
    return base.mark_bar(stroke="#8A8A8A", strokeWidth=0.5), base.mark_text(align="left", dx=type_size / 2)


def _by_category(base: Any, figure: Figure, longest: float) -> tuple[Any, Any]:
    across, along, along_end = (alt.Y, alt.X, alt.X2) if figure.layout == "rows" else (alt.X, alt.Y, alt.Y2)
    places = [_place(figure, category) for category in figure.categories]
    lines = "slice(split(datum.value, '\\n'), 1)"
    base = base.encode(
        across(
            "place:N",
            title=None,
            scale=alt.Scale(domain=places, paddingInner=0.2),
            axis=alt.Axis(labelAngle=0, labelExpr=lines, labelPadding=8, labelOverlap="greedy"),
        )
    )
    if figure.layout == "columns":
        labels = [one.label for one in figure.groups.values()]
        base = base.encode(
            xOffset=alt.XOffset("label:N", scale=alt.Scale(domain=labels, paddingInner=0.12, paddingOuter=0))
        )
    inside = figure.layout in ("stacks", "rows")
    scale = alt.Scale(domain=[0, longest * (1 if inside else 1.12)], nice=False)
    text = base.mark_text(baseline="middle") if inside else base.mark_text(baseline="bottom", dy=-3)
    # A page's theme narrows the bars, which moves grouped ones out from under their labels.
    bars = base.mark_bar(width={"band": 1}) if figure.layout == "columns" else base.mark_bar()
    return (
        bars.encode(along("start:Q", axis=None, scale=scale), along_end("end:Q")),
        text.encode(along("middle:Q" if inside else "end:Q", axis=None, scale=scale)),
    )


_HEADINGS = (N_("Chart"), N_("Category"), N_("Group"), N_("Count"), N_("Out of"), N_("Share"), N_("Source"))


def _png(figure: Figure, wording: Wording) -> bytes:
    return to_image(_page(figure, wording), "png", wording.language)


def _svg(figure: Figure, wording: Wording) -> bytes:
    return to_image(_page(figure, wording), "svg", wording.language)


def _csv(figure: Figure, wording: Wording) -> bytes:
    rows = [
        (
            figure.headline,
            one.category,
            one.label,
            one.size.low if one.size.is_exact else wording.count(one.size),
            one.total.low if one.total.is_exact else wording.count(one.total),
            _share_cell(one),
            figure.footnote,
        )
        for one in figure.segments
    ]
    return to_csv(list(map(wording.say, _HEADINGS)), rows)


def _share_cell(segment: Segment) -> float | str:
    written = share_of(segment.size, segment.total)
    return round(segment.size.low / segment.total.low, 4) if written and segment.size.is_exact else written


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


def overview_chart(times: pd.Series, step: str, wording: Wording, *, elapsed: bool) -> Any:
    """Draw the number of messages in each step, with a brush named `BRUSH` that reports `start` in milliseconds.

    `elapsed` times are those of `since_threads_began`.
    """
    totals = _spans(step_starts(times, step).value_counts().reset_index(), step, elapsed)
    return (
        alt.Chart(totals, height=90)
        .mark_rect(color="#8A94A6")
        .encode(
            _time_axis(totals, elapsed),
            x2="end:T",
            y=alt.Y("count:Q", axis=None),
            y2=alt.datum(0),
            tooltip=_tooltips(wording, when=N_("Time"), count=N_("Messages")),
        )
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
    elapsed: bool,
    surges: Sequence[Surge],
    events: Sequence[KeyEvent],
    ink: str,
) -> Any:
    """Draw the stacked counts or shares of the roles over time, with the surges and key events."""
    size = counts.share if shares else counts.people
    top = size.groupby(counts.time).cumsum()
    colours = {wording.name(role): COLOURS[role] for role in ROLES if role in set(counts.role)}
    table = _spans(counts, step, elapsed).assign(
        label=counts.role.map({role: wording.name(role) for role in ROLES}),
        percent=counts.share.map(percent),
        bottom=top - size,
        top=top,
    )
    time_axis = _time_axis(table, elapsed)
    title = wording.say(N_("Share") if shares else N_("Count"))
    axis = alt.Axis(format="%") if shares else alt.Axis(format=",d", tickMinStep=1)
    bars = (
        alt.Chart(table)
        .mark_rect(stroke="#FFFFFF", strokeWidth=0.3)
        .encode(
            time_axis,
            alt.Y("bottom:Q", title=title, axis=axis, scale=alt.Scale(domain=[0, top.max()])),
            _colours(colours, None),
            x2="end:T",
            y2="top:Q",
            tooltip=_tooltips(
                wording, when=N_("Time"), label=N_("Role"), people=N_("Count"), percent=N_("Share")
            ),
        )
    )
    layers = [bars]
    if surges:
        spans = pd.DataFrame({"start": [s.start for s in surges], "end": [s.end for s in surges]}).apply(
            _as_utc
        )
        band = alt.Chart(spans).mark_rect(color="#9A6BD1", clip=False, tooltip=None)
        layers.append(band.encode(time_axis, x2="end:T", y=alt.value(-8), y2=alt.value(-3)))
    marks = pd.DataFrame({"start": _as_utc(pd.Series([event.time for event in events]))}).assign(
        number=range(1, len(events) + 1)
    )
    marks = marks[marks.start.between(table.start.min(), table.end.max())]
    if not marks.empty:
        mark = alt.Chart(marks).encode(time_axis)
        layers.append(mark.mark_rule(color=ink, strokeDash=[5, 3], strokeWidth=2, tooltip=None))
        layers.append(
            mark.mark_text(color=ink, fontWeight="bold", fontSize=13, tooltip=None).encode(
                y=alt.value(-18), text="number:N"
            )
        )
    return alt.layer(*layers).properties(height=380, padding={"top": 12})


def _spans(counts: pd.DataFrame, step: str, elapsed: bool) -> pd.DataFrame:
    start = _as_utc(counts.time)
    when = elapsed_label(counts.time) if elapsed else step_label(counts.time, step)
    return counts.drop(columns="time").assign(when=when, start=start, end=start + STEPS[step].length)


def _as_utc(times: pd.Series) -> pd.Series:
    """Treat the scenario's wall clock as UTC, so that the viewer's time zone doesn't shift it."""
    return pd.to_datetime(times, utc=True)


def _time_axis(spans: pd.DataFrame, elapsed: bool) -> alt.X:
    days = (spans.end.max() - spans.start.min()).days
    pattern = "%m-%d %H:%M" if days < 8 else "%Y-%m-%d"
    axis = alt.Axis(format=pattern, tickCount=7, labelOverlap="greedy")
    if elapsed:
        minutes = f"(time(datum.value) - {ORIGIN.timestamp() * 1000}) / 60000"
        axis.labelExpr = f"'+' + floor({minutes} / 60) + ':' + format(floor({minutes} % 60), '02')"
    return alt.X("start:T", title=None, scale=alt.Scale(type="utc"), axis=axis)

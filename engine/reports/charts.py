"""Draws a role figure with Altair, for the screen and as an image."""

from collections.abc import Sequence
from typing import Any

import altair as alt
import regex

from engine.phrases import N_
from engine.roles.definitions import COLOURS, GROUP_NAMES
from engine.roles.figures import Figure, Wording, percent

_STACKING = {group: rank for rank, group in enumerate(GROUP_NAMES)}
SMALLEST_LABELLED = 0.06
# No SVG file or slide can hold these.
_UNDRAWABLE = regex.compile(r"[\p{Cc}\p{Cs}\p{Noncharacter_Code_Point}]")


def drawn(text: str) -> str:
    return _UNDRAWABLE.sub(" ", text)


def inline(rows: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """Rows as the data of a chart that may be exported.

    Altair hands a data frame to a transformer that all threads share. It limits the number of rows, and
    while any page draws a chart it sends them to that page instead.
    """
    return {"values": rows}


def group_colours(groups: dict[str, str], legend: alt.Legend | None) -> alt.Color:
    """One colour for each role everywhere. `groups` gives the label of each."""
    scale = alt.Scale(domain=list(groups.values()), range=[COLOURS[group] for group in groups])
    return alt.Color("label:N", scale=scale, legend=legend, title=None)


def ink_on(group: str) -> str:
    """Black or white, whichever reads better on the group's colour."""
    red, green, blue = bytes.fromhex(COLOURS[group][1:])
    return "#000000" if 0.299 * red + 0.587 * green + 0.114 * blue > 135 else "#FFFFFF"


def figure_chart(
    figure: Figure,
    wording: Wording,
    *,
    type_size: int = 13,
    ink: str = "#1F2430",
    frames: Sequence[Figure] = (),
    legend: bool = True,
) -> Any:
    """`ink` is the colour of text on the page. Bars share their axes with `frames`, so that these hold still."""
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
    table = table.assign(start=end - size, end=end, middle=end - size / 2, ink=table.group.map(ink_on))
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

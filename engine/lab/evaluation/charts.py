"""Draws a comparison's charts, once for the page and for the files that go into a paper."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import altair as alt
from wcwidth import wrap

from engine.export.images import drawn, inline
from engine.lab.evaluation.metrics import Estimate
from engine.lab.evaluation.results import Comparison, ItemResult

ACCENT, OTHER = "#2f8780", "#c06a1b"

_UNIT = alt.Scale(domain=[0, 1])
_NOTE_COLUMNS = 110

Cells = Mapping[tuple[str, str], Sequence[ItemResult]]


@dataclass(frozen=True)
class Figure:
    """Holds a chart with its title, and the size of its plot in a file. A page gives it the width that it has.

    `legend` is the further height that a legend below the plot takes on a page.
    """

    title: str
    chart: Any
    width: int
    height: int
    legend: int = 0


def figure_sheet(figures: Sequence[Figure], notes: Sequence[str]) -> Any:
    """Return the figures one below the other, with `notes` at their foot, as a chart to save."""
    panels = [
        one.chart.properties(
            title=alt.Title(drawn(one.title), anchor="start"), width=one.width, height=one.height
        )
        for one in figures
    ]
    lines = [line for note in notes for line in wrap(drawn(note), _NOTE_COLUMNS)]
    foot = alt.Title(lines, orient="bottom", anchor="start", fontSize=10, fontWeight="normal", offset=14)
    sheet = alt.vconcat(*panels, spacing=36, title=foot, padding=12)
    return sheet.resolve_scale(
        color="independent", shape="independent", size="independent", yOffset="independent"
    )


def interval_figure(figures: Mapping[str, Estimate], title: str) -> Figure:
    """Draw each model's figure and interval."""
    rows = [{"model": drawn(model)} | asdict(one) for model, one in figures.items()]
    base = alt.Chart(inline(rows)).encode(_down("model", [row["model"] for row in rows]))
    spans = base.mark_rule(strokeWidth=2, color=ACCENT).encode(alt.X("low:Q"), alt.X2("high:Q"))
    points = base.mark_point(size=90, filled=True, opacity=1, color=ACCENT).encode(
        _across(title), tooltip=["model:N", "value:Q"]
    )
    return Figure("Each model, with its 95% interval", spans + points, 420, 28 * len(rows))


def paper_figure(figures: Mapping[str, float]) -> Figure:
    """Draw the HSAN paper's overall F1, on an axis of its own since it comes from other data."""
    rows = [{"model": model, "value": value} for model, value in figures.items()]
    points = alt.Chart(inline(rows)).mark_point(size=90, filled=True, opacity=1, color=OTHER, shape="diamond")
    chart = points.encode(
        _down("model", list(figures)),
        _across("Overall F1 in the paper, three levels"),
        tooltip=["model:N", "value:Q"],
    )
    return Figure("The HSAN paper's figures, from other data", chart, 420, 22 * len(rows))


def overall_figure(result: Comparison) -> Figure:
    """Draw each model's overall F1."""
    overall = {card.title: card.figures["f1_overall"] for card in result.models}
    return interval_figure(overall, "Overall F1: the mean of macro and weighted F1")


def seeds_figure(result: Comparison) -> Figure | None:
    """Draw the overall F1 of each seed, with the mean and one standard deviation on either side."""
    spreads = {drawn(card.title): card.over_seeds["f1_overall"] for card in result.models if card.over_seeds}
    if not spreads:
        return None
    runs = [{"model": model, "value": value} for model, own in spreads.items() for value in own.values]
    means = [
        {"model": model, "value": own.mean, "low": own.mean - own.sd, "high": own.mean + own.sd}
        for model, own in spreads.items()
    ]
    down, across = _down("model", list(spreads)), _across("Overall F1")
    base = alt.Chart(inline(means)).encode(down)
    chart = (
        base.mark_rule(strokeWidth=12, color=ACCENT, opacity=0.25).encode(alt.X("low:Q"), alt.X2("high:Q"))
        + base.mark_tick(thickness=3, size=22, color=ACCENT, opacity=1).encode(across)
        + alt.Chart(inline(runs)).mark_point(size=50, color=OTHER).encode(down, across, tooltip=["value:Q"])
    )
    return Figure("Each seed, with the mean and its standard deviation", chart, 420, 36 * len(spreads))


def label_figure(result: Comparison) -> Figure:
    """Draw each model's F1 for each label."""
    figures = (
        (label, card.title, card.labels[label].f1) for label in result.labels for card in result.models
    )
    return _grouped(result, "F1 for each label", "F1", figures)


def slice_figure(result: Comparison) -> Figure:
    """Draw each model's overall F1 in each slice."""
    figures = (
        (f"{one.by}: {one.name}", card.title, one.f1_overall) for card in result.models for one in card.slices
    )
    return _grouped(result, "Overall F1 in each slice", "Overall F1", figures)


def curve_labels(result: Comparison) -> list[str]:
    """Return the labels that some model has curves for."""
    return [label for label in result.labels if any(card.labels[label].roc for card in result.models)]


def roc_figure(result: Comparison, label: str) -> Figure:
    """Draw each model's ROC curve for one label."""
    lines = _lines(
        (card.labels[label].roc for card in result.models), result, "False positive rate", "Recall"
    )
    return Figure(f"ROC for {label}", _diagonal() + lines, 280, 280)


def precision_recall_figure(result: Comparison, label: str) -> Figure:
    """Draw each model's precision-recall curve for one label."""
    curves = (card.labels[label].precision_recall for card in result.models)
    lines = _lines(curves, result, "Recall", "Precision").mark_line(interpolate="step-before")
    return Figure(f"Precision and recall for {label}", lines, 280, 280)


def reliability_figure(result: Comparison) -> Figure | None:
    """Draw each model's probabilities against how often it was right, if any gives probabilities."""
    curves = [
        [(one.confidence, one.observed, one.count) for one in card.reliability] for card in result.models
    ]
    if not any(curves):
        return None
    lines = _lines(curves, result, "The model's probability", "How often it was so")
    sizes = lines.mark_circle(opacity=0.8).encode(
        alt.Size("count:Q", legend=None).scale(range=[15, 260]), tooltip=["model:N", "count:Q"]
    )
    return Figure("Calibration", _diagonal() + lines + sizes, 280, 280)


def confusion_figure(result: Comparison, model: int, label: str | None) -> Figure:
    """Draw the confusion matrix of the model at this position."""
    title = result.models[model].title + f": {label}" * bool(label)
    return _matrix(title, result.confusion(model, label), "True", "Predicted")


def disagreement_cells(result: Comparison) -> Cells:
    """Return the items on which each two models differ."""
    names = [card.title for card in result.models]
    return {
        (names[first], names[second]): result.disagreements(first, second)
        for second in range(1, len(names))
        for first in range(second)
    }


def disagreement_figure(result: Comparison) -> Figure:
    """Draw how often each two models differ."""
    return _matrix(f"The {result.task} on which two models differ", disagreement_cells(result), None, None)


def every_chart(result: Comparison) -> list[Figure]:
    """Return all of a comparison's figures, in the page's order."""
    labels = [None] if result.exclusive else list(result.labels)
    figures = [
        overall_figure(result),
        seeds_figure(result),
        *(confusion_figure(result, at, label) for at in range(len(result.models)) for label in labels),
        reliability_figure(result),
        disagreement_figure(result) if len(result.models) > 1 else None,
        label_figure(result),
        *(
            draw(result, label)
            for label in curve_labels(result)
            for draw in (roc_figure, precision_recall_figure)
        ),
        slice_figure(result),
    ]
    return [figure for figure in figures if figure]


def clickable(matrix: Figure) -> Figure:
    """Return a matrix in which a click selects a `cell`, by its `number` among the cells."""
    tiles, numbers = matrix.chart.layer
    selecting = tiles.add_params(alt.selection_point("cell", fields=["number"], toggle=False))
    return replace(matrix, chart=alt.layer(selecting, numbers, data=matrix.chart.data))


def _matrix(title: str, cells: Cells, down: str | None, across: str | None) -> Figure:
    """Draw counts, shaded by their share of the row or, with untitled rows, of the largest."""
    totals: Counter[str] = Counter()
    for (row, _), items in cells.items():
        totals[row] += len(items)
    largest = max(map(len, cells.values()))
    rows = [
        {"number": number, "row": drawn(row), "column": drawn(column), "count": len(items)}
        | {"share": len(items) / ((totals[row] if down else largest) or 1)}
        for number, ((row, column), items) in enumerate(cells.items())
    ]
    columns = list(dict.fromkeys(drawn(column) for _, column in cells))
    base = alt.Chart(inline(rows)).encode(
        alt.X("column:N", sort=columns, title=across).axis(orient="top", labelAngle=0, labelFlush=False),
        alt.Y("row:N", sort=list(map(drawn, totals)), title=down).axis(labelFlush=False),
        tooltip=[alt.Tooltip("count:Q", title="Click to open")],
    )
    shades = alt.Color("share:Q", legend=None).scale(domain=[0, 1], range=["#eef5f4", "#4fa8a0"])
    tiles = base.mark_rect(cursor="pointer", stroke="white").encode(shades)
    numbers = base.mark_text(cursor="pointer", fontSize=15, color="#1f2a2a").encode(text="count:Q")
    step = min(max(70, 6 * max(map(len, columns)) + 10), 190)
    return Figure(title, tiles + numbers, step * len(columns), 48 * len(totals))


def _grouped(
    result: Comparison, title: str, across: str, figures: Iterable[tuple[str, str, Estimate | None]]
) -> Figure:
    """Draw a row for each group, with each model's figure and interval in it."""
    rows = [
        {"group": drawn(group), "model": drawn(model)} | asdict(one) for group, model, one in figures if one
    ]
    groups, names = (
        list(dict.fromkeys(row["group"] for row in rows)),
        [drawn(card.title) for card in result.models],
    )
    base = alt.Chart(inline(rows)).encode(
        _down("group", groups).axis(tickBand="extent", grid=True, labelLimit=260).scale(paddingInner=0.3),
        alt.YOffset("model:N", sort=names),
        _colours(result, names),
    )
    spans = base.mark_rule(strokeWidth=2).encode(alt.X("low:Q"), alt.X2("high:Q"))
    points = base.mark_circle(size=70, opacity=1).encode(
        alt.X("value:Q", title=across, scale=_UNIT), tooltip=["model:N", "value:Q", "count:Q"]
    )
    height, legend = len(groups) * (14 + 12 * len(names)), 20 + 30 * -(-len(names) // 2)
    return Figure(f"{title}, with its 95% interval", spans + points, 420, height, legend)


def _lines(curves: Iterable[Sequence[Sequence[float]]], result: Comparison, across: str, up: str) -> Any:
    rows = [
        {"model": drawn(card.title), "order": order} | dict(zip(("x", "y", "count"), point, strict=False))
        for card, points in zip(result.models, curves, strict=True)
        for order, point in enumerate(points)
    ]
    return (
        alt.Chart(inline(rows))
        .mark_line()
        .encode(
            alt.X("x:Q", title=across, scale=_UNIT),
            alt.Y("y:Q", title=up, scale=_UNIT),
            _colours(result, list(dict.fromkeys(row["model"] for row in rows))),
            order="order:Q",
        )
    )


def _colours(result: Comparison, shown: Sequence[Any]) -> alt.Color:
    """Give each model the same colour in every chart, and list those that are `shown`."""
    names = [drawn(card.title) for card in result.models]
    return (
        alt.Color("model:N", title=None)
        .scale(domain=names, scheme="tableau10")
        .legend(orient="bottom", columns=2, labelLimit=280, values=list(shown), symbolOpacity=1)
    )


def _down(field: str, names: Sequence[Any]) -> alt.Y:
    axis = alt.Axis(grid=True, labelLimit=260, labelOverlap=False, labelFlush=False)
    return alt.Y(f"{field}:N", sort=list(names), title=None, axis=axis)


def _across(title: str) -> alt.X:
    return alt.X("value:Q", title=title).scale(zero=False, padding=12, nice=False).axis(tickCount=8)


def _diagonal() -> Any:
    ends = inline([{"x": 0, "y": 0}, {"x": 1, "y": 1}])
    return alt.Chart(ends).mark_line(color="gray", strokeDash=[4, 4], strokeWidth=1).encode(x="x:Q", y="y:Q")

"""Draws the lab's charts, tables and warnings. They may hold users' labels and file names."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from typing import Any

import altair as alt
import pandas as pd
import streamlit as st

from dashboard.components.chips import table
from dashboard.components.text import as_html, show_text
from engine.lab.evaluation.metrics import Estimate
from engine.lab.evaluation.results import Cell, Comparison, Table

# A figure with its interval is shorter than this, and stays on one line.
_UNBROKEN = 32


def show_table(content: Table) -> None:
    """Show a table, with every cell as plain text."""
    headings, rows = content
    cells = ([_cell(cell) for cell in row] for row in rows)
    st.html(f'<div class="up-figures">{table(headings, cells)}</div>')


def show_warnings(warnings: Iterable[str]) -> None:
    """Show the warnings in one box, if there are any."""
    if text := "\n".join(warnings):
        show_text(text, "warning")


def _cell(cell: Cell) -> str:
    text = f"{cell:,}" if isinstance(cell, int | float) else cell or ""
    return f'<span class="up-unbroken">{as_html(text)}</span>' if len(text) < _UNBROKEN else as_html(text)


MEASURED, PAPER = "Measured here, with its 95% interval", "The paper's figure, from other data"

_ACCENT, _OTHER = "#2f8780", "#c06a1b"
_UNIT = alt.Scale(domain=[0, 1])


def balance_chart(counts: Mapping[str, Mapping[str, int]]) -> Any:
    """Return stacked bars of each label's items. `counts` are by part of the split, and then by label."""
    table = pd.DataFrame(
        {"part": part, "order": order, "label": label, "count": count}
        for order, (part, own) in enumerate(counts.items())
        for label, count in own.items()
    )
    base = alt.Chart(table).encode(alt.Y("label:N", sort=list(table.label.unique()), title=None))
    colours = alt.Scale(domain=list(counts), range=[_ACCENT, "#8fc4bf", _OTHER])
    bars = base.mark_bar().encode(
        alt.X("count:Q", title=None).axis(tickMinStep=1),
        alt.Color("part:N", title=None, scale=colours).legend(orient="bottom"),
        order="order:Q",
        tooltip=["label", "part", "count"],
    )
    totals = base.mark_text(align="left", dx=4, color="gray").encode(
        x="sum(count):Q", text=alt.Text("sum(count):Q", format=",")
    )
    return bars + totals


def interval_chart(
    figures: Mapping[str, Estimate], title: str, paper: Mapping[str, float] | None = None
) -> Any:
    """Return a chart of each model's figure and interval, with any figures of the `paper` marked apart."""
    rows: list[dict[str, Any]] = [
        {"model": model, "kind": MEASURED} | asdict(one) for model, one in figures.items()
    ]
    rows += [{"model": model, "kind": PAPER, "value": value} for model, value in (paper or {}).items()]
    table, kinds = pd.DataFrame(rows), [MEASURED, PAPER][: 2 if paper else 1]
    legend = alt.Legend(orient="top", labelLimit=400) if paper else None
    base = alt.Chart(table).encode(
        alt.Y("model:N", sort=list(table.model.unique()), title=None).axis(
            grid=True, labelLimit=260, labelOverlap=False, labelFlush=False
        )
    )
    spans = base.mark_rule(strokeWidth=2, color=_ACCENT).encode(alt.X("low:Q"), alt.X2("high:Q"))
    points = base.mark_point(size=90, filled=True, opacity=1).encode(
        alt.X("value:Q", title=title).scale(zero=False, padding=12, nice=False).axis(tickCount=8),
        alt.Color("kind:N", title=None, legend=legend).scale(domain=kinds, range=[_ACCENT, _OTHER]),
        alt.Shape("kind:N", title=None, legend=legend).scale(domain=kinds, range=["circle", "diamond"]),
        tooltip=["model", "kind", "value"],
    )
    return spans + points


def roc_chart(result: Comparison, label: str) -> Any:
    """Return each model's ROC curve for one label."""
    lines = _lines(
        (card.labels[label].roc for card in result.models), result, "False positive rate", "Recall"
    )
    return _diagonal() + lines


def precision_recall_chart(result: Comparison, label: str) -> Any:
    """Return each model's precision-recall curve for one label."""
    curves = (card.labels[label].precision_recall for card in result.models)
    return _lines(curves, result, "Recall", "Precision").mark_line(interpolate="step-before")


def reliability_chart(result: Comparison) -> Any:
    """Return each model's probabilities against how often it was right."""
    curves = (
        [(one.confidence, one.observed, one.count) for one in card.reliability] for card in result.models
    )
    lines = _lines(curves, result, "The model's probability", "How often it was so")
    sizes = lines.mark_circle(opacity=0.8).encode(
        alt.Size("count:Q", legend=None).scale(range=[15, 260]), tooltip=["model:N", "count:Q"]
    )
    return _diagonal() + lines + sizes


def matrix_chart(counts: Mapping[tuple[str, str], int], rows: str | None, columns: str | None) -> Any:
    """Return a matrix of counts, shaded by share of the row or, with untitled `rows`, of the largest count.

    A click selects a `cell`, by its `number` in `counts`.
    """
    table = pd.DataFrame(
        {"number": number, "row": row, "column": column, "count": count}
        for number, ((row, column), count) in enumerate(counts.items())
    )
    whole = table.groupby("row")["count"].transform("sum") if rows else table["count"].max()
    table["share"] = (table["count"] / whole).fillna(0)
    base = alt.Chart(table).encode(
        alt.X("column:N", sort=list(table.column.unique()), title=columns).axis(
            orient="top", labelAngle=0, labelFlush=False
        ),
        alt.Y("row:N", sort=list(table.row.unique()), title=rows).axis(labelFlush=False),
        tooltip=[alt.Tooltip("count:Q", title="Click to open")],
    )
    shades = alt.Color("share:Q", legend=None).scale(domain=[0, 1], range=["#eef5f4", "#4fa8a0"])
    cells = base.mark_rect(cursor="pointer", stroke="white").encode(shades)
    numbers = base.mark_text(cursor="pointer", fontSize=15, color="#1f2a2a").encode(text="count:Q")
    return cells.add_params(alt.selection_point("cell", fields=["number"], toggle=False)) + numbers


def _lines(curves: Iterable[Sequence[Sequence[float]]], result: Comparison, across: str, up: str) -> Any:
    names = [card.model for card in result.models]
    table = pd.DataFrame(
        {"model": model, "order": order} | dict(zip(("x", "y", "count"), point, strict=False))
        for model, points in zip(names, curves, strict=True)
        for order, point in enumerate(points)
    )
    return (
        alt.Chart(table)
        .mark_line()
        .encode(
            alt.X("x:Q", title=across, scale=_UNIT),
            alt.Y("y:Q", title=up, scale=_UNIT),
            alt.Color("model:N", title=None)
            .scale(domain=names, scheme="tableau10")
            .legend(orient="bottom", columns=4),
            order="order:Q",
        )
    )


def _diagonal() -> Any:
    table = pd.DataFrame({"x": [0, 1], "y": [0, 1]})
    return alt.Chart(table).mark_line(color="gray", strokeDash=[4, 4], strokeWidth=1).encode(x="x:Q", y="y:Q")

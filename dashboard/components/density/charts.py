"""The grid, and density against F1."""

from typing import Any

import altair as alt
import pandas as pd

from engine.density import tables
from engine.density.classifiers import CLASSIFIERS
from engine.density.findings import Correlation, Findings

_ACCENT, _OTHER = "#2f8780", "#c06a1b"
_TOOLTIP = ["preprocessing", "classifier", "density", "f1", "low", "high", "precision", "recall", "accuracy"]


def grid_chart(findings: Findings, measure: str) -> Any:
    """Preprocessings run from the lowest density to the highest. Each classifier's best is bold."""
    table = _cells(findings)
    best = table[measure] == table.groupby("classifier")[measure].transform("max")
    order = list(table.sort_values("density").preprocessing.unique())
    base = alt.Chart(table.assign(best=best)).encode(
        alt.X("preprocessing:N", sort=order, title="From low density to high").axis(
            orient="top", labelAngle=0, labelOverlap=False
        ),
        alt.Y("classifier:N", sort=list(table.classifier.unique()), title=None).axis(labelLimit=200),
        tooltip=_TOOLTIP,
    )
    shades = alt.Color(f"{measure}:Q", legend=None).scale(range=["#f6f9f8", "#4fa8a0"], zero=False)
    numbers = (
        base.transform_filter(alt.datum.best == bold)
        .mark_text(color="#1f2a2a", fontSize=13, fontWeight="bold" if bold else "normal")
        .encode(alt.Text(f"{measure}:Q", format=".3f"))
        for bold in (False, True)
    )
    return alt.layer(base.mark_rect(stroke="white").encode(shades), *numbers)


def density_chart(findings: Findings, correlation: Correlation) -> Any:
    """One classifier, on the scales that all share."""
    table, classifier = _cells(findings), CLASSIFIERS[correlation.classifier]
    measured = (
        "No r: nothing varies"
        if correlation.r is None
        else f"r = {correlation.r:+.2f}, p = {correlation.p:.2g}"
    )
    title = alt.Title(classifier.title, subtitle=[measured, f"In the paper, r = {classifier.paper_r:+.2f}"])
    base = alt.Chart(table[table.classifier == classifier.title]).encode(
        alt.X("density:Q", title="Density").scale(domain=[0, table.density.max()], nice=True),
        alt.Y("f1:Q", title="F1").scale(domain=[table.f1.min(), table.f1.max()], nice=True),
    )
    points = base.mark_circle(size=60, color=_ACCENT).encode(tooltip=_TOOLTIP)
    trend = base.transform_regression("density", "f1").mark_line(color=_OTHER, strokeWidth=1.5, clip=True)
    return (trend + points).properties(title=title).configure_title(fontSize=14, subtitleColor="gray")


def _cells(findings: Findings) -> pd.DataFrame:
    headings, rows = tables.cells(findings)
    return pd.DataFrame(rows, columns=headings)

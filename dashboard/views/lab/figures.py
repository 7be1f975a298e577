"""Draws the lab's charts, tables and warnings. They may hold users' labels and file names."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import altair as alt
import pandas as pd
import streamlit as st

from dashboard.components.chips import table
from dashboard.components.download import offer_download
from dashboard.components.language import current_language
from dashboard.components.text import as_html, show_text
from engine.export.images import ImageFormat, to_image
from engine.export.latex import to_latex
from engine.lab.evaluation.charts import ACCENT, OTHER, Figure, figure_sheet
from engine.lab.evaluation.results import Cell, Table

FORMAT_NAMES = {"json": "JSON", "csv": "CSV", "tex": "LaTeX", "svg": "SVG", "pdf": "PDF"}
_FIGURE_FORMATS: tuple[ImageFormat, ...] = ("svg", "pdf")
# On a page, a chart's height includes its axes.
_AXES = 100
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


def balance_chart(counts: Mapping[str, Mapping[str, int]]) -> Any:
    """Return stacked bars of each label's items. `counts` are by part of the split, and then by label."""
    table = pd.DataFrame(
        {"part": part, "order": order, "label": label, "count": count}
        for order, (part, own) in enumerate(counts.items())
        for label, count in own.items()
    )
    base = alt.Chart(table).encode(alt.Y("label:N", sort=list(table.label.unique()), title=None))
    colours = alt.Scale(domain=list(counts), range=[ACCENT, "#8fc4bf", OTHER])
    bars = base.mark_bar().encode(
        alt.X("count:Q", title=None).axis(tickMinStep=1),
        alt.Color("part:N", title=None, scale=colours).legend(orient="bottom", columns=2),
        order="order:Q",
        tooltip=["label", "part", "count"],
    )
    totals = base.mark_text(align="left", dx=4, color="gray").encode(
        x="sum(count):Q", text=alt.Text("sum(count):Q", format=",")
    )
    return bars + totals


def show_figure(figure: Figure, notes: Sequence[str], stem: str, **options: Any) -> Any:
    """Show a chart, and offer it as SVG and PDF with `notes` at its foot. `options` are those of `st.altair_chart`."""
    shown = st.altair_chart(
        figure.chart, height=figure.height + figure.legend + _AXES, alt=figure.title, **options
    )
    language = current_language()
    files: dict[str, Callable[[], bytes | str]] = {
        suffix: partial(_figure_file, figure, notes, suffix, language) for suffix in _FIGURE_FORMATS
    }
    _offer_files(stem, files)
    return shown


def show_paper_table(content: Table, caption: str, notes: Sequence[str], stem: str) -> None:
    """Show a table, and offer it as LaTeX."""
    show_table(content)
    _offer_files(stem, {"tex": partial(to_latex, *content, caption=caption, notes=notes)})


def _figure_file(figure: Figure, notes: Sequence[str], suffix: ImageFormat, language: str) -> bytes:
    return to_image(figure_sheet([figure], notes), suffix, language)


def _offer_files(stem: str, files: Mapping[str, Callable[[], bytes | str]]) -> None:
    with st.container(horizontal=True, horizontal_alignment="right", key=f"files-{stem}"):
        for suffix, make in files.items():
            offer_download(
                FORMAT_NAMES[suffix],
                make,
                f"{stem}.{suffix}",
                to=["researcher"],
                type="tertiary",
                key=f"{stem}.{suffix}",
            )

"""The lab's tables and warnings on a page. Both may hold users' labels and file names."""

from collections.abc import Iterable

import streamlit as st

from dashboard.components.chips import table
from dashboard.components.text import as_html, show_text
from engine.training.comparison_tables import Cell, Table

# A figure with its interval is shorter than this, and stays on one line.
_UNBROKEN = 32


def show_table(content: Table) -> None:
    headings, rows = content
    cells = ([_cell(cell) for cell in row] for row in rows)
    st.html(f'<div class="up-figures">{table(headings, cells)}</div>')


def show_warnings(warnings: Iterable[str]) -> None:
    if text := "\n".join(warnings):
        show_text(text, "warning")


def _cell(cell: Cell) -> str:
    text = f"{cell:,}" if isinstance(cell, int | float) else cell or ""
    return f'<span class="up-unbroken">{as_html(text)}</span>' if len(text) < _UNBROKEN else as_html(text)

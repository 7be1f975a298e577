"""The lab's tables and warnings on a page. Both may hold users' labels and file names."""

from collections.abc import Iterable

import streamlit as st

from dashboard.components.chips import table
from dashboard.components.text import as_html, show_text
from engine.training.comparison_tables import Table


def show_table(content: Table) -> None:
    headings, rows = content
    cells = [
        [as_html(f"{cell:,}" if isinstance(cell, int | float) else cell or "") for cell in row]
        for row in rows
    ]
    st.html(f'<div class="up-figures">{table(headings, cells)}</div>')


def show_warnings(warnings: Iterable[str]) -> None:
    if text := "\n".join(warnings):
        show_text(text, "warning")

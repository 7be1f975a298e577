"""Widgets that several pages share."""

from collections.abc import Iterable
from math import ceil
from typing import Any

import streamlit as st

from dashboard.components.language import _
from engine.progress import Progress


def ask_name(label: str, known: Iterable[str], **options: Any) -> str | None:
    """One of the names in use, a new one, or none. A select box shows its options as plain text."""
    names = list(dict.fromkeys(known))
    placeholder = _("Choose or type a name")
    return st.selectbox(label, names, index=None, accept_new_options=True, placeholder=placeholder, **options)


def ask_page(count: int, per_page: int, **options: Any) -> slice:
    """Which of `count` items to show. The page numbers appear only if there are several."""
    pages = ceil(count / per_page)
    page = st.pagination(pages, **options) if pages > 1 else 1
    return slice((page - 1) * per_page, page * per_page)


def progress_bar(label: str | None = None) -> Progress:
    """Draw a bar, and return the callback that moves it."""
    bar = st.progress(0, label)

    def advance(done: float, total: float, note: str = "") -> None:
        bar.progress(done / total, label)

    return advance

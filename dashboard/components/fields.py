"""Widgets that several pages share."""

from collections.abc import Iterable, Sequence
from math import ceil
from typing import Any

import streamlit as st

from dashboard.components.language import _
from dashboard.components.screen import shown_labels, shown_workers
from engine.progress import Progress


def ask_scenario(label: str, known: Sequence[str], **options: Any) -> str | None:
    """Ask for one of the scenarios, a new one, or none."""
    return _ask_name(label, known, format_func=shown_labels(known), **options)


def ask_group(label: str, known: Sequence[str], **options: Any) -> str | None:
    """Ask for one of the classes, years or schools, a new one, or none."""
    about = _("A class, year or school. The inbox filters by it, and the Overview counts by it.")
    return _ask_name(label, known, format_func=shown_labels(known), help=about, **options)


def ask_assignee(known: Iterable[str], label: str | None = None, **options: Any) -> str | None:
    """Ask for one of the workers, a new one, or none."""
    return _ask_name(label or _("Assignee"), known, format_func=shown_workers(), **options)


def _ask_name(label: str, known: Iterable[str], **options: Any) -> str | None:
    # A select box shows its options as plain text.
    names = list(dict.fromkeys(known))
    placeholder = _("Choose or type a name")
    return st.selectbox(label, names, index=None, accept_new_options=True, placeholder=placeholder, **options)


def ask_page(count: int, per_page: int, **options: Any) -> slice:
    """Ask which of `count` items to show. The page numbers appear only if there are several."""
    pages = ceil(count / per_page)
    page = st.pagination(pages, **options) if pages > 1 else 1
    return slice((page - 1) * per_page, page * per_page)


def progress_bar(label: str | None = None) -> Progress:
    """Draw a bar, and return the callback that moves it."""
    bar = st.progress(0, label)

    def advance(done: float, total: float, note: str = "") -> None:
        bar.progress(done / total, label)

    return advance

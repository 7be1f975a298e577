"""Widgets that several pages share."""

from collections.abc import Iterable, Sequence
from math import ceil
from typing import Any

import streamlit as st

from dashboard.components.language import _, labels
from dashboard.components.screen import shown_labels, shown_workers
from engine.progress import Progress
from engine.workspace.schema import BULLYING_NAMES, OUTCOME_NAMES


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
    options = {"index": None, "placeholder": _("Choose or type a name"), **options}
    return st.selectbox(label, names, accept_new_options=True, **options)


def ask_closing(key: str) -> None:
    """Ask for an outcome and a kind of bullying. The style sheet shows them while their form's status is Closed."""
    questions = (("outcome", _("Outcome"), OUTCOME_NAMES), ("kind", _("Kind of bullying"), BULLYING_NAMES))
    with st.container(key=f"closing-{key}"):
        for name, label, names in questions:
            options: dict[str, Any] = {"format_func": labels(names), "placeholder": _("Not recorded")}
            st.selectbox(label, list(names), index=None, key=f"{name}-{key}", **options)


def closing_answers(key: str, status: str | None) -> dict[str, str | None]:
    """Return the answers to `ask_closing` as `decide` takes them. They count only for closing."""
    if status != "closed":
        return {}
    return {
        "outcome": st.session_state.get(f"outcome-{key}"),
        "bullying_kind": st.session_state.get(f"kind-{key}"),
    }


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

"""Chooses the two models that read the thread, and shows the grade that one gave."""

from collections.abc import Hashable
from typing import Any

import streamlit as st

from dashboard.components.chips import chip, meta
from dashboard.components.text import show_text
from engine.assessments import Assessment
from engine.services.inspecting import Inspection, first_rival, models_to_inspect
from engine.threads import Thread


def choose_model(thread: Thread) -> Inspection:
    return _choose(thread, "Model", models_to_inspect()[0], "attention-model")


def choose_rival(first: Inspection, output: str | None = None) -> Inspection:
    """A message's score is at first set beside itself, since the softmax model only grades threads."""
    default = first_rival(first.result.language) if output is None else first.model
    return _choose(first.thread, "Beside", default, f"attention-rival-{default}")


def can_read(inspection: Inspection) -> bool:
    """Says why, if it can't."""
    if not inspection.readable:
        show_text(inspection.result.reasons[0].phrase, "warning")
    return inspection.readable


def show_limits(result: Assessment) -> None:
    for reason in result.reasons:
        if reason.code in ("unvalidated", "unread_messages", "cut_short"):
            show_text(reason.phrase, "caption")


def grade_row(result: Assessment) -> str:
    chips = "".join(
        chip(f"{severity} {chance:.0%}", severity if severity == result.severity else "plain")
        for severity, chance in (result.probabilities or {}).items()
    )
    return f'<div class="up-row">{chips or meta("It scores messages, and grades no thread.")}</div>'


def _choose(thread: Thread, label: str, default: str, key: str) -> Inspection:
    names = models_to_inspect()
    model = st.selectbox(label, names, names.index(default), key=key, persist_state="page")
    inspection = Inspection(model, thread, _memory(thread))
    with st.spinner("Reading…"):
        return inspection.read()


def _memory(thread: Thread) -> dict[Hashable, Any]:
    """What has been worked out for this thread, until another is chosen."""
    if st.session_state.get("attention-memory", (None,))[0] != (key := hash(thread.messages)):
        st.session_state["attention-memory"] = (key, {})
    return st.session_state["attention-memory"][1]

"""Results that outlast a rerun for as long as what they came from stays the same."""

from collections.abc import Callable
from typing import TypeVar

import streamlit as st

from engine.services.clustering import Progress

Result = TypeVar("Result")


def remembered(name: str, key: object, make: Callable[[], Result]) -> Result:
    if not _is_kept(name, key):
        st.session_state[f"clustering-{name}"] = (key, make())
    return st.session_state[f"clustering-{name}"][1]


def on_request(label: str, key: object, make: Callable[[Progress], Result]) -> Result | None:
    """Long work waits for its button, and shows its progress."""
    slot = st.empty()
    if not (_is_kept(label, key) or slot.button(label, type="primary")):
        return None

    def progress(done: int, total: int) -> None:
        slot.progress(done / total, f"Fitted {done} of {total}")

    slot.progress(0.0, "Fitting")
    try:
        return remembered(label, key, lambda: make(progress))
    finally:
        slot.empty()


def _is_kept(name: str, key: object) -> bool:
    kept = st.session_state.get(f"clustering-{name}")
    return kept is not None and kept[0] == key

"""Carries the outcome of a button's callback to the place on the page that shows it."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from dashboard.components.text import Style, show_text
from engine.errors import UpstanderError
from engine.phrases import Phrase


def notify(place: str, *phrases: Phrase, style: Style = "success") -> None:
    """Keep phrases to be shown the next time that `place` shows its notices."""
    st.session_state.setdefault(f"notices-{place}", []).extend((phrase, style) for phrase in phrases)


@contextmanager
def errors_at(place: str) -> Iterator[None]:
    """Turn an `UpstanderError` in the block into a notice at `place`."""
    try:
        yield
    except UpstanderError as error:
        notify(place, error.phrase, style="error")


def show_notices(place: str) -> None:
    """Show the notices that are waiting at `place`, once."""
    # The container is always there, so that a notice doesn't shift and reset the widgets after it.
    with st.container(key=f"notices_{place}"):
        for phrase, style in st.session_state.pop(f"notices-{place}", []):
            show_text(phrase, style)

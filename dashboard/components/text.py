"""The one way that users' text, names and file names reach a page.

Streamlit's Markdown fetches images and eats stars even after escaping, so it never sees them.
"""

from html import escape
from typing import Literal

import streamlit as st

from dashboard.components.language import say
from engine.phrases import Phrase

Style = Literal["body", "heading", "caption", "info", "success", "warning", "error"]


def as_html(text: str) -> str:
    """Escape text for the inside of an element or a quoted attribute in `st.html`."""
    return escape(text)


def show_text(text: str | Phrase, style: Style = "body") -> None:
    """Show text or a phrase as it is written, never as Markdown or HTML."""
    words = say(text) if isinstance(text, Phrase) else text
    st.html(f'<div class="up-text up-{style}" dir="auto">{as_html(words)}</div>')

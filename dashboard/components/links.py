"""Links inside `st.html`. Each is a real address, and a plain click follows it without reloading."""

from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

import streamlit as st

from dashboard.components.text import as_html
from dashboard.navigation import page_file

_SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")


def link(content: str, page: str, *, style: str = "", **query: str) -> str:
    """Return an anchor around `content`, which is HTML.

    With the style `up-in-place`, its query joins the page's own, and the controls keep their values.
    """
    address = f"{page}?{urlencode(query)}" if query else page
    return f'<a data-link class="{style}" href="{as_html(address)}">{content}</a>'


def go_to(page: str, **query: str) -> None:
    """Open a page with these query parameters, as a new visit."""
    st.session_state["visit"] = visit() + 1
    st.switch_page(page_file(page), query_params=query)


def button_to(label: str, page: str, query: dict[str, str] | None = None, **options: Any) -> None:
    """Draw a button that opens a page, without first drawing this one again. `options` are those of `st.button`."""
    st.button(label, on_click=st.session_state.update, args=[{"leaving": (page, query or {})}], **options)


def visit() -> int:
    """Return a number that grows with each link followed, so that a page can tell a new visit from a rerun."""
    return st.session_state.get("visit", 0)


def follow_links() -> None:
    """Listen for clicks on the dashboard's own links and on each `button_to`, and follow them without reloading."""
    if leaving := st.session_state.pop("leaving", None):
        go_to(leaving[0], **leaving[1])
    listener = st.components.v2.component("links", js=_SCRIPT)
    clicks = listener(key="listener-links", on_followed_change=lambda: None, on_joined_change=lambda: None)
    if clicks.joined:
        st.query_params.update(parse_qsl(urlsplit(clicks.joined).query))
    if clicks.followed:
        address = urlsplit(clicks.followed)
        go_to(address.path, **dict(parse_qsl(address.query)))

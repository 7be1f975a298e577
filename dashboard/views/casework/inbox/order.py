"""Remembers the order in which a worker is reading the inbox, for Next case and Previous."""

from pathlib import Path

import streamlit as st

from dashboard.components.account import require
from engine.casework.inbox import Filters, ReadingOrder
from engine.workspace import database
from engine.workspace.schema import OPEN

# A reload starts a new session, so each account's latest case and its order are also kept here.
_LATEST: dict[tuple[Path, str | None], tuple[str, ReadingOrder]] = {}


def follow_order(order: ReadingOrder) -> None:
    """Make this the order in which the window steps through the cases."""
    st.session_state["reading-order"] = order


def reading_order(case_id: str) -> ReadingOrder:
    """Return the order that the window is following, with the open case in it."""
    reader = database.folder(), require("worker").name
    latest_id, latest = _LATEST.get(reader, (None, None))
    order = st.session_state.get("reading-order") or (latest if latest_id == case_id else None)
    if order is None or case_id not in order.ids:
        order = ReadingOrder.around(case_id, order.filters if order else Filters(statuses=OPEN))
    follow_order(order)
    _LATEST[reader] = case_id, order
    return order

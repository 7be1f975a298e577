"""Keeps half-written notes and reasons, so that Back or a reload loses none.

They speak of children, so they stay in the server's memory alone, and reach neither a disk nor the browser's
storage. `unsaved.js` sends them as they are typed.
"""

from collections import Counter
from pathlib import Path
from time import monotonic
from typing import Any, NamedTuple

import streamlit as st

from dashboard.components.account import require
from engine.workspace import database

_SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
_LISTENER = "listener-unsaved"
_KEPT_SECONDS = 24 * 3600


class _Box(NamedTuple):
    """Identifies a text box in any window of one account."""

    workspace: Path
    account: str | None
    case_id: str
    name: str


# Each box's text, and when it was typed.
_TEXTS: dict[_Box, tuple[str, float]] = {}


class UnsavedText:
    """Gives a text box back what was typed in it and not saved. `case_id` is empty for a box about several cases."""

    def __init__(self, name: str, case_id: str = "") -> None:
        self._box = _Box(database.folder(), require("worker").name, case_id, name)
        self._saves: Counter[_Box] = st.session_state.setdefault("unsaved-saves", Counter())
        # After a save the box has a new key, so a value that the browser sends late can't fill it again.
        self._key = f"unsaved-{name}-{case_id}-{self._saves[self._box]}"
        _shown()[self._key] = self._box

    @property
    def kept(self) -> str:
        """Return the text that the server has kept for this box."""
        text, typed = _TEXTS.get(self._box, ("", 0.0))
        return text if monotonic() - typed < _KEPT_SECONDS else ""

    @property
    def options(self) -> dict[str, Any]:
        """Return the options for its `st.text_area` or `st.text_input`."""
        return {"key": self._key, "value": self.kept}

    def read(self) -> str:
        """Return the text in the box, and keep it in case saving it fails."""
        text: str = st.session_state.get(self._key, self.kept)
        _TEXTS[self._box] = text, monotonic()
        return text

    def clear(self) -> None:
        """Empty the box, once its text is saved."""
        _shown().pop(self._key, None)
        _TEXTS.pop(self._box, None)
        self._saves[self._box] += 1


def forget_unsaved(case_id: str) -> None:
    """Drop what anyone was writing about a case, when it is deleted."""
    for box in list(_TEXTS):
        if box.case_id == case_id:
            _TEXTS.pop(box, None)


@st.fragment
def keep_unsaved_text() -> None:
    """Add the script that sends what is typed. It is a fragment, so that typing doesn't rerun the page."""
    listener = st.components.v2.component("unsaved", js=_SCRIPT)
    listener(key=_LISTENER, data=st.session_state.get("unsaved-received", 0), on_typed_change=_keep)
    for box, (_text, typed) in list(_TEXTS.items()):
        if monotonic() - typed > _KEPT_SECONDS:
            _TEXTS.pop(box, None)


def _keep() -> None:
    """Keep the texts that the script sent, and note their number so that it stops sending them."""
    if sent := st.session_state[_LISTENER].get("typed"):
        for key, text in sent["texts"].items():
            if box := _shown().get(key):
                _TEXTS[box] = text, monotonic()
        st.session_state["unsaved-received"] = sent["number"]


def _shown() -> dict[str, _Box]:
    """Return this window's boxes, by key."""
    return st.session_state.setdefault("unsaved-shown", {})

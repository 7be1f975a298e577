"""Keeps half-written notes and reasons, so that Back or a reload loses none.

They speak of children, so they stay in the server's memory alone, and reach neither a disk nor the browser's
storage. `unsaved.js` sends them to `ROUTE` as they are typed.
"""

import secrets
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from threading import Lock
from time import monotonic
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

import streamlit as st
from pydantic import BaseModel, ValidationError
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from dashboard.components.account import require
from engine.workspace import database

_SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
_LISTENER = "listener-unsaved"
_KEPT_SECONDS = 24 * 3600
_MOST_BYTES = 1_000_000


class _Box(NamedTuple):
    """Identifies a text box in any window of one account."""

    workspace: Path
    account: str | None
    case_id: str
    name: str


# Each box's text, and when it was typed.
_TEXTS: dict[_Box, tuple[str, float]] = {}


class _Typed(BaseModel):
    """Holds what the script sends: texts by their box's key, and a number that grows with each keystroke."""

    texts: dict[str, str]
    number: int


@dataclass
class _Window:
    """Holds one window's boxes by key, the number of what it sent last, and the secret that only it knows."""

    boxes: dict[str, _Box] = field(default_factory=dict)
    received: int = 0
    secret: str = field(default_factory=secrets.token_urlsafe)
    lock: Lock = field(default_factory=Lock)

    def keep(self, typed: _Typed) -> None:
        """Keep the texts, unless later ones have overtaken them."""
        with self.lock:
            if typed.number > self.received:
                self.received = typed.number
                for key, text in typed.texts.items():
                    if box := self.boxes.get(key):
                        _TEXTS[box] = text, monotonic()


_WINDOWS = WeakValueDictionary[str, _Window]()


class UnsavedText:
    """Gives a text box back what was typed in it and not saved. `case_id` is empty for a box about several cases."""

    def __init__(self, name: str, case_id: str = "") -> None:
        self._box = _Box(database.folder(), require("worker").name, case_id, name)
        self._saves: Counter[_Box] = st.session_state.setdefault("unsaved-saves", Counter())
        # After a save the box has a new key, so a value that the browser sends late can't fill it again.
        self._key = f"unsaved-{name}-{case_id}-{self._saves[self._box]}"
        _window().boxes[self._key] = self._box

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
        _window().boxes.pop(self._key, None)
        _TEXTS.pop(self._box, None)
        self._saves[self._box] += 1


def forget_unsaved(case_id: str) -> None:
    """Drop what anyone was writing about a case, when it is deleted."""
    for box in list(_TEXTS):
        if box.case_id == case_id:
            _TEXTS.pop(box, None)
    for window in list(_WINDOWS.values()):
        window.boxes = {key: box for key, box in list(window.boxes.items()) if box.case_id != case_id}


@st.fragment
def keep_unsaved_text() -> None:
    """Add the script that sends what is typed. It is a fragment, so that typing doesn't rerun the page."""
    listener = st.components.v2.component("unsaved", js=_SCRIPT)
    data = {"received": _window().received, "path": ROUTE.path, "secret": _window().secret}
    listener(key=_LISTENER, data=data, on_typed_change=_keep)
    for box, (_text, typed) in list(_TEXTS.items()):
        if monotonic() - typed > _KEPT_SECONDS:
            _TEXTS.pop(box, None)


def _keep() -> None:
    """Keep the texts that the script sent, and note their number so that it stops sending them."""
    if sent := st.session_state[_LISTENER].get("typed"):
        _window().keep(_Typed(**sent))


async def _keep_last_words(request: Request) -> Response:
    """Keep what a window sends as it closes. Its secret lets it write to its own boxes, and read nothing."""
    window = _WINDOWS.get(request.headers.get("x-upstander-window", ""))
    if window is None:
        return Response(status_code=403)
    body = b""
    async for chunk in request.stream():
        if len(body := body + chunk) > _MOST_BYTES:
            return Response(status_code=413)
    try:
        window.keep(_Typed.model_validate_json(body))
    except ValidationError:
        return Response(status_code=400)
    return Response(status_code=204)


ROUTE = Route("/api/unsaved", _keep_last_words, methods=["POST"])


def _window() -> _Window:
    window: _Window = st.session_state.setdefault("unsaved-window", _Window())
    return _WINDOWS.setdefault(window.secret, window)

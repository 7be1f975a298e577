"""Keeps the dashboard's contents from other sites, other computers and the logs."""

import logging
import traceback
from collections.abc import Collection
from typing import Any
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HEADERS = {
    # Whatever reaches a page, the browser fetches nothing from elsewhere and no other site can frame it.
    "Content-Security-Policy": (
        "default-src 'self' 'unsafe-inline' 'unsafe-eval' blob: data:; "
        "form-action 'self'; frame-ancestors 'self'"
    ),
    "Referrer-Policy": "no-referrer",
}


class OwnAddressOnly:
    """Refuses requests made under another host's name, as in DNS rebinding, or by another site's page.

    Streamlit checks the Host header on its WebSocket only, and meets a foreign Origin by asking a public
    service for this computer's address. `origin` is the address that a team reaches the dashboard at.
    """

    def __init__(self, app: ASGIApp, hosts: Collection[str], origin: str | None) -> None:
        self.app = app
        self.hosts = hosts
        self.origin = origin

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
                if scope["path"].startswith("/media/"):
                    MutableHeaders(scope=message)["Cache-Control"] = "no-store"
            await send(message)

        if scope["type"] == "lifespan" or self._is_own(Headers(scope=scope)):
            await self.app(scope, receive, send_with_headers)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            await PlainTextResponse("Upstander answers at its own address only.", 403)(scope, receive, send)

    def _is_own(self, headers: Headers) -> bool:
        host = headers.get("host", "")
        if self.origin and host == urlsplit(self.origin).netloc:
            return headers.get("origin") in (None, self.origin)
        try:
            known = urlsplit(f"//{host}").hostname in self.hosts
        except ValueError:
            return False
        return known and headers.get("origin") in (None, f"http://{host}")


def keep_text_out_of_logs() -> None:
    """Log an exception's kind and place but not its message, which may quote a child's words."""
    make_record = logging.getLogRecordFactory()

    def make_plain_record(*args: Any, **kwargs: Any) -> logging.LogRecord:
        record = make_record(*args, **kwargs)
        if record.exc_info and (error := record.exc_info[1]):
            places = "".join(traceback.format_tb(error.__traceback__))
            record.msg, record.args, record.exc_info = f"{type(error).__name__} at\n{places}", None, None
        return record

    logging.setLogRecordFactory(make_plain_record)

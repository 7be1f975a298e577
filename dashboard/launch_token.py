"""Keeps other people on the same computer out of a dashboard that has no sign-in.

A browser gets in by opening any page with `?token=…`, and from then on by the cookie that this sets.
"""

import hashlib
import hmac
import os
import secrets
import sys
from contextlib import suppress
from html import escape
from pathlib import Path
from urllib.parse import quote, urlencode

from filelock import FileLock
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from dashboard.components.language import nearest_language, translations
from engine.permissions import make_private
from engine.phrases import N_
from engine.workspace import database

TOKEN_VARIABLE = "UPSTANDER_TOKEN"

_COOKIE = "upstander_token"
# Browsers keep no cookie for longer.
_COOKIE_SECONDS = 400 * 24 * 3600
# Browsers share a host's cookies between its ports, so one cookie holds the digests of several workspaces' tokens.
_DIGESTS_KEPT = 8
# It only says that the server is running.
_HEALTH_CHECK = "/_stcore/health"
_SOCKET_TABLES = (Path("/proc/net/tcp"), Path("/proc/net/tcp6")) if sys.platform == "linux" else ()

_TITLE = N_("Open Upstander from its own link")
_ADVICE = (
    N_("Other people may use this computer, so Upstander lets a browser in only through a private link."),
    N_("Find the window in which Upstander was started, and open the link that it shows in this browser."),
    N_("You only need to do this once. After that, your bookmarks work again."),
)
_STYLE = (
    ":root { color-scheme: light dark; background: light-dark(#fbfaf7, #141a1b) }"
    "body { max-width: 36rem; margin: 18vh auto; padding: 0 1.5rem; font: 1.05rem/1.6 system-ui, sans-serif }"
    "h1 { font-size: 1.6rem; line-height: 1.3; color: light-dark(#1d6b66, #7fcfc7) }"
)


def launch_token() -> str:
    """Return `$UPSTANDER_TOKEN`, or else the workspace's token, which is made the first time."""
    if given := os.environ.get(TOKEN_VARIABLE):
        return given
    path = database.folder() / "token"
    with database.explained():
        database.create()
        with FileLock(database.folder() / "token.lock", mode=0o600):
            path.touch(mode=0o600)
            make_private(path)
            if not (token := path.read_text(encoding="utf-8-sig", errors="replace").strip()):
                token = secrets.token_urlsafe()
                path.write_text(token, encoding="utf-8")
    return token


def link_with(url: str, token: str) -> str:
    """Return the link that lets a browser into the dashboard at `url`."""
    return f"{url}/?{urlencode({'token': token})}"


def new_ticket(key: str) -> str:
    """Return a ticket that the server with this key accepts once."""
    return _signed(secrets.token_hex(8), key)


def _signed(serial: str, key: str) -> str:
    return f"{serial}.{hmac.new(key.encode(), serial.encode(errors='replace'), 'sha256').hexdigest()}"


class TokenRequired:
    """Refuses every request, WebSockets included, that has neither the token nor its cookie.

    Other users can read a browser's command line, so a browser that Upstander opens is given a ticket in place
    of the token. A ticket is signed with this run's `key`, and works once, only for the user who runs the server.
    """

    def __init__(self, app: ASGIApp, token: str, key: str) -> None:
        self.app = app
        self.digest = _digest(token)
        self.key = key
        self.used_tickets: set[str] = set()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or scope["path"] == _HEALTH_CHECK:
            await self.app(scope, receive, send)
            return
        request = HTTPConnection(scope)
        digests = request.cookies.get(_COOKIE, "").split(".")
        has_cookie = any(secrets.compare_digest(each.encode(), self.digest.encode()) for each in digests)
        offered = request.query_params.get("token") if scope.get("method") in ("GET", "HEAD") else None
        if offered is not None and (self._accepts(offered, scope) or has_cookie):
            await self._admission(request, digests)(scope, receive, send)
        elif has_cookie:
            await self.app(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            await _refusal(request)(scope, receive, send)

    def _accepts(self, offered: str, scope: Scope) -> bool:
        digest = _digest(offered)
        is_ticket = secrets.compare_digest(digest, _digest(_signed(offered.partition(".")[0], self.key)))
        if is_ticket and digest not in self.used_tickets and _is_own_user(scope):
            self.used_tickets.add(digest)
            return True
        return secrets.compare_digest(digest, self.digest)

    def _admission(self, request: HTTPConnection, digests: list[str]) -> Response:
        """Set the cookie and go on to the same page without the token, which keeps it out of bookmarks."""
        query = urlencode([pair for pair in request.query_params.multi_items() if pair[0] != "token"])
        # Browsers read two leading slashes as the start of another host's name.
        path = "/" + quote(request.scope["path"].lstrip("/"))
        response = RedirectResponse(f"{path}?{query}" if query else path, 303, {"Cache-Control": "no-store"})
        others = [each for each in digests if each.isascii() and each.isalnum() and each != self.digest]
        value = ".".join([self.digest, *others][:_DIGESTS_KEPT])
        response.set_cookie(_COOKIE, value, _COOKIE_SECONDS, httponly=True, samesite="lax")
        return response


def _digest(token: str) -> str:
    # A "+" that is pasted into an address arrives as a space.
    return hashlib.sha256(token.replace(" ", "+").encode(errors="replace")).hexdigest()


def _is_own_user(scope: Scope) -> bool:
    """Return whether the server's own user made the connection, or True where the system doesn't say.

    Linux, where everyone can read a command line, lists the user of each socket.
    """
    rows: list[list[str]] = []
    for table in _SOCKET_TABLES:
        with suppress(OSError):
            rows += map(str.split, table.read_text(encoding="ascii").splitlines()[1:])
    ports = (f"{scope['client'][1]:04X}", f"{scope['server'][1]:04X}")
    users = {
        int(user)
        for _number, local, remote, _state, _queues, _timer, _retries, user, *_rest in rows
        if (local[-4:], remote[-4:]) == ports
    }
    return not rows or users == {os.geteuid()}


def _refusal(request: HTTPConnection) -> Response:
    """Return the page that says how to get in, in the browser's language."""
    preferred = request.headers.get("accept-language", "en").split(",")[0].split(";")[0]
    language = nearest_language(preferred)
    title, *advice = (escape(translations(language).get(text, text)) for text in (_TITLE, *_ADVICE))
    page = (
        f'<!doctype html><html lang="{language.replace("_", "-")}"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width"><link rel="icon" href="data:,">'
        f"<title>Upstander</title><style>{_STYLE}</style>"
        f"<h1>{title}</h1>{''.join(f'<p>{paragraph}</p>' for paragraph in advice)}</html>"
    )
    return HTMLResponse(page, 403, {"Cache-Control": "no-store"})

"""Guards downloads and cookies on a team's server, where Streamlit's own sign-in doesn't."""

import re
import time
from urllib.parse import quote, unquote

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

_SECONDS_TO_FETCH = 120
_WANTED = "upstander_wanted"
_PAGE_ADDRESS = re.compile(r"/[a-z-]+(\?[!-~]*)?")


class OwnDownloads:
    """Serves a file only to the browser whose click made it. Streamlit would serve it to anyone with its address.

    The address travels to that browser over its WebSocket, which is where this learns whose it is.
    """

    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        self.granted: dict[tuple[str, str], float] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_and_grant(message: Message) -> None:
            if b"/media/" in (frame := message.get("bytes") or b""):
                self._grant(scope, ForwardMsg.FromString(frame).backend_operation_response.deferred_file.url)
            await send(message)

        if scope["type"] == "websocket":
            await self.app(scope, receive, send_and_grant)
        elif scope.get("path", "").startswith("/media/") and not self._may_fetch(scope):
            await PlainTextResponse("Download this from its page.", 403)(scope, receive, send)
        else:
            await self.app(scope, receive, send)

    def _grant(self, scope: Scope, address: str) -> None:
        now = time.monotonic()
        self.granted = {key: until for key, until in self.granted.items() if until > now}
        if address and (browser := _sign_in_cookies(scope)):
            self.granted[browser, address] = now + _SECONDS_TO_FETCH

    def _may_fetch(self, scope: Scope) -> bool:
        return self.granted.get((_sign_in_cookies(scope), scope["path"]), 0) > time.monotonic()


class SignInCookies:
    """Ends a sign-in on the page that was asked for, and keeps cookies off plain HTTP. Streamlit does neither."""

    def __init__(self, app: ASGIApp, *, secure: bool) -> None:
        self.app = app
        self.secure = secure

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_cookies(message: Message) -> None:
            if message["type"] == "http.response.start":
                _remember_or_return(HTTPConnection(scope), MutableHeaders(scope=message))
                message["headers"] = [
                    (name, value + b"; Secure" if self.secure and name == b"set-cookie" else value)
                    for name, value in message["headers"]
                ]
            await send(message)

        await self.app(scope, receive, send_with_cookies)


def _sign_in_cookies(scope: Scope) -> str:
    cookies = sorted(HTTPConnection(scope).cookies.items())
    return " ".join(value for name, value in cookies if name.startswith("_streamlit_user"))


def _remember_or_return(request: HTTPConnection, response: MutableHeaders) -> None:
    def remember(address: str, seconds: int) -> None:
        cookie = f"{_WANTED}={quote(address, safe='')}; Max-Age={seconds}; Path=/; HttpOnly; SameSite=lax"
        response.append("Set-Cookie", cookie)

    path, query = request.url.path, request.url.query
    if path == "/oauth2callback":
        if _PAGE_ADDRESS.fullmatch(wanted := unquote(request.cookies.get(_WANTED, ""))):
            response["Location"] = wanted
        remember("", 0)
    elif path == "/auth/logout":
        remember("", 0)
    elif response.get("Content-Type", "").startswith("text/html") and re.fullmatch("/[a-z-]*", path):
        remember(f"{path}?{query}" if query else path, 600)

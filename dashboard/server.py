"""Serves the dashboard to one person on this computer or, with sign-in, to a team."""

import asyncio
import mimetypes
import os
import re
import secrets
import socket
import sys
import tomllib
import webbrowser
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import ExitStack, asynccontextmanager, suppress
from pathlib import Path
from threading import Thread
from typing import Any
from urllib.parse import urlsplit

import streamlit as st
import uvicorn
from starlette.middleware import Middleware
from streamlit.web.bootstrap import load_config_options

from dashboard import running
from dashboard.components import unsaved
from dashboard.launch_token import TOKEN_VARIABLE, TokenRequired, launch_token, link_with, new_ticket
from dashboard.privacy import OwnAddressOnly, keep_text_out_of_logs
from dashboard.running import RunningServer
from dashboard.signed_in import OwnDownloads, SignInCookies
from engine.errors import InputError, UpstanderError
from engine.phrases import N_
from engine.workspace import accounts
from engine.workspace.accounts import LOOPBACK

_DASHBOARD = Path(__file__).parent
_CHECKOUT = _DASHBOARD.parent
SETTINGS = (_CHECKOUT if (_CHECKOUT / "pyproject.toml").exists() else _DASHBOARD) / ".streamlit/config.toml"

_PORT_VARIABLE = "STREAMLIT_SERVER_PORT"
_USUAL_PORT = 8501
_PORTS_TO_TRY = 20


def serve(*, host: str | None, port: int | None, browser: bool) -> None:
    """Run the dashboard's server until it is interrupted, or open the one that already runs on this workspace.

    Without sign-in it listens only on this computer, and lets in only browsers that have had the launch token.
    """
    settings = dict(_flattened(tomllib.loads(SETTINGS.read_text(encoding="utf-8"))))
    team = accounts.team()
    host = host or os.environ.get("STREAMLIT_SERVER_ADDRESS")
    address = host or settings["server.address"]
    if not (team or address in LOOPBACK):
        raise InputError(
            N_("The dashboard can't listen on {host}, only on {hosts}, until {file} sets up sign-in."),
            host=address,
            hosts=", ".join(LOOPBACK),
            file=accounts.settings_file(),
        )
    with running.taking_turns():
        server, listener = _already_running(host, port, with_sign_in=bool(team)), None
        if server is None:
            listener = _listen(address, port)
            server = _described(address, listener.getsockname()[1], team)
            note = running.noted(server)
    if listener is None:
        print(f"Upstander is already running at {server.url}{_advice(server)}", file=sys.stderr)
        if browser:
            _open_in_browser(server)
        return
    with note, suppress(KeyboardInterrupt):
        _Server(_configured(server, team, settings, browser), note).run(sockets=[listener])


def _already_running(host: str | None, port: int | None, *, with_sign_in: bool) -> RunningServer | None:
    """Return a running server of this workspace that is what was asked for, if there is one."""
    any_port = port is None and _PORT_VARIABLE not in os.environ
    for server in running.running_servers():
        is_there = host in (None, "", server.address) and (any_port or server.port in _ports(port))
        if is_there and with_sign_in == (server.key is None):
            return server
    return None


def _described(address: str, port: int, team: accounts.Team | None) -> RunningServer:
    if team:
        return RunningServer(address=address, port=port, url=team.auth.origin.replace("{port}", str(port)))
    url = _url(address, port)
    # Whoever set the variable knows the token, and may not want it in a log.
    given = os.environ.get(TOKEN_VARIABLE)
    link = f"{url}/?token=${TOKEN_VARIABLE}" if given else link_with(url, launch_token())
    return RunningServer(address=address, port=port, url=url, link=link, key=secrets.token_urlsafe())


def _url(address: str, port: int) -> str:
    return f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"


def _advice(server: RunningServer) -> str:
    return f"\nThis private link lets a browser in: {server.link}" if server.link else ""


def _open_in_browser(server: RunningServer) -> None:
    webbrowser.open(link_with(server.url, new_ticket(server.key)) if server.key else server.url)


def _configured(
    server: RunningServer, team: accounts.Team | None, settings: Mapping[str, Any], browser: bool
) -> uvicorn.Config:
    """Apply Streamlit's settings, and put the app behind its guards."""
    settings = {name: value for name, value in settings.items() if _variable_for(name) not in os.environ}
    guards = [Middleware(OwnAddressOnly, LOOPBACK, server.url if team else None)]
    if server.key:
        guards.append(Middleware(TokenRequired, launch_token(), server.key))
        where = server.url
    else:
        guards += [
            Middleware(OwnDownloads),
            Middleware(SignInCookies, secure=server.url.startswith("https:")),
        ]
        # The guards know Streamlit's addresses only at the root.
        settings |= {
            "server.allowedHosts": [*LOOPBACK, urlsplit(server.url).hostname],
            "server.baseUrlPath": "",
        }
        where = f"{server.url} with sign-in, listening on {_url(server.address, server.port)}"
    load_config_options(settings | {"server.address": server.address, "server.port": server.port})
    keep_text_out_of_logs()
    # On Windows, any installed program can have changed these in the registry, and browsers believe them.
    for suffix, media_type in mimetypes.MimeTypes().types_map[True].items():
        mimetypes.add_type(media_type, suffix)

    @asynccontextmanager
    async def announce(app: st.App) -> AsyncIterator[None]:
        print(f"Upstander is at {where} (Ctrl+C stops it).{_advice(server)}", file=sys.stderr)
        if browser:
            Thread(target=_open_in_browser, args=[server], daemon=True).start()
        yield

    app = st.App(
        _DASHBOARD / "app.py",
        secrets={"auth": team.auth.model_dump()} if team else None,
        lifespan=announce,
        routes=[unsaved.ROUTE],
        middleware=guards,
        on_script_error=_apologise,
    )
    # Only a team's server has a proxy, whose headers may say where a request came from.
    return uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=3, proxy_headers=bool(team))


class _Server(uvicorn.Server):
    """Withdraws its `note` before it gives up its port."""

    def __init__(self, config: uvicorn.Config, note: ExitStack) -> None:
        super().__init__(config)
        self.note = note

    def run(self, sockets: list[socket.socket] | None = None) -> None:
        # Windows' usual loop stops listening for good when a browser drops a connection that is being accepted.
        with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
            runner.run(self.serve(sockets))

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self.note.close()
        await super().shutdown(sockets)


def _apologise(error: Exception) -> bool:
    """Show a plain sentence in place of an uncaught error's traceback."""
    from dashboard.components.language import _
    from dashboard.components.text import show_text

    # A callback or a dialog runs outside the entry script, which shows the others of this kind.
    if isinstance(error, UpstanderError):
        show_text(error.phrase, "error")
    else:
        st.error(_("Something went wrong on this page. What you saved is safe; reload to try again."))
    return True


def _ports(port: int | None) -> Sequence[int]:
    """Return the port that was asked for or, without one, those from the usual one on."""
    usual = int(os.environ.get(_PORT_VARIABLE, _USUAL_PORT))
    return range(usual, usual + _PORTS_TO_TRY) if port is None else [port]


def _listen(address: str, port: int | None) -> socket.socket:
    """Listen on the first of the ports that is free."""
    ports = _ports(port)
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    for each in ports:
        with suppress(OSError):
            return socket.create_server((address, each), family=family)
    raise InputError(
        N_("Port {port} is in use or not allowed on {host}, so choose another with --port or --host."),
        port=ports[0],
        host=address,
    )


def _flattened(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield a nested table's values by their dotted names."""
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _variable_for(setting: str) -> str:
    """Return the environment variable that overrides a setting, as it does under `streamlit run`."""
    return "STREAMLIT_" + re.sub(r"\.|(?<=[a-z])(?=[A-Z])", "_", setting).upper()

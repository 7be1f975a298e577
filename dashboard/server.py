"""Serves the dashboard to one person on this computer or, with sign-in, to a team."""

import os
import re
import secrets
import socket
import sys
import tomllib
import webbrowser
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from threading import Thread
from typing import Any
from urllib.parse import urlsplit

import streamlit as st
import uvicorn
from starlette.middleware import Middleware
from streamlit.web.bootstrap import load_config_options

from dashboard.components import unsaved
from dashboard.launch_token import TOKEN_VARIABLE, TokenRequired, launch_token, link_with
from dashboard.privacy import OwnAddressOnly, keep_text_out_of_logs
from dashboard.signed_in import OwnDownloads, SignInCookies
from engine.errors import InputError, UpstanderError
from engine.phrases import N_
from engine.workspace import accounts
from engine.workspace.accounts import LOOPBACK

_DASHBOARD = Path(__file__).parent
_CHECKOUT = _DASHBOARD.parent
SETTINGS = (_CHECKOUT if (_CHECKOUT / "pyproject.toml").exists() else _DASHBOARD) / ".streamlit/config.toml"

_USUAL_PORT = 8501
_PORTS_TO_TRY = 20


def serve(*, host: str | None, port: int | None, browser: bool) -> None:
    """Run the dashboard's server until it is interrupted.

    Without sign-in it listens only on this computer, and lets in only browsers that have had the launch token.
    """
    settings = dict(_flattened(tomllib.loads(SETTINGS.read_text(encoding="utf-8"))))
    team = accounts.team()
    address = host or os.environ.get("STREAMLIT_SERVER_ADDRESS") or settings["server.address"]
    if not (team or address in LOOPBACK):
        raise InputError(
            N_("The dashboard can't listen on {host}, only on {hosts}, until {file} sets up sign-in."),
            host=address,
            hosts=", ".join(LOOPBACK),
            file=accounts.settings_file(),
        )
    settings = {name: value for name, value in settings.items() if _variable_for(name) not in os.environ}
    listener = _listen(address, port)
    port = listener.getsockname()[1]
    url = f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"
    origin = team.auth.origin.replace("{port}", str(port)) if team else None
    guards = [Middleware(OwnAddressOnly, LOOPBACK, origin)]
    if origin:
        guards += [Middleware(OwnDownloads), Middleware(SignInCookies, secure=origin.startswith("https:"))]
        # The guards know Streamlit's addresses only at the root.
        settings |= {"server.allowedHosts": [*LOOPBACK, urlsplit(origin).hostname], "server.baseUrlPath": ""}
        greeting = f"Upstander is at {origin} with sign-in, listening on {url} (Ctrl+C stops it)."
        first_page = origin
    else:
        token, ticket = launch_token(), secrets.token_urlsafe()
        guards.append(Middleware(TokenRequired, token, ticket if browser else None))
        # Whoever set the variable knows the token, and may not want it in a log.
        link = f"{url}/?token=${TOKEN_VARIABLE}" if os.environ.get(TOKEN_VARIABLE) else link_with(url, token)
        greeting = f"Upstander is at {url} (Ctrl+C stops it).\nThis private link lets a browser in: {link}"
        first_page = link_with(url, ticket)
    load_config_options(settings | {"server.address": address, "server.port": port})
    keep_text_out_of_logs()

    @asynccontextmanager
    async def announce(app: st.App) -> AsyncIterator[None]:
        print(greeting, file=sys.stderr)
        if browser:
            Thread(target=webbrowser.open, args=[first_page], daemon=True).start()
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
    config = uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=3, proxy_headers=bool(team))
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run(sockets=[listener])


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


def _listen(address: str, port: int | None) -> socket.socket:
    """Listen on the port or, without one, on the first free port from the usual one."""
    usual = int(os.environ.get("STREAMLIT_SERVER_PORT", _USUAL_PORT))
    ports = range(usual, usual + _PORTS_TO_TRY) if port is None else [port]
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

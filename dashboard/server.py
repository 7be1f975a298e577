"""Serves the dashboard to this computer alone or, with sign-in, to a team."""

import os
import re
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
    """Run the dashboard's server until it is interrupted. Without sign-in it listens only on this computer."""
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
    load_config_options(settings | {"server.address": address, "server.port": port})
    keep_text_out_of_logs()

    @asynccontextmanager
    async def announce(app: st.App) -> AsyncIterator[None]:
        where = f"{origin} with sign-in, listening on {url}" if origin else url
        print(f"Upstander is at {where} (Ctrl+C stops it).", file=sys.stderr)
        if browser:
            Thread(target=webbrowser.open, args=[origin or url], daemon=True).start()
        yield

    app = st.App(
        _DASHBOARD / "app.py",
        secrets={"auth": team.auth.model_dump()} if team else None,
        lifespan=announce,
        middleware=guards,
        on_script_error=_apologise,
    )
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=3))
    with suppress(KeyboardInterrupt):
        server.run(sockets=[listener])


def _apologise(error: Exception) -> bool:
    from dashboard.components.language import _
    from dashboard.components.text import show_text

    # A callback or a dialog runs outside the entry script, which shows the others of this kind.
    if isinstance(error, UpstanderError):
        show_text(error.phrase, "error")
    else:
        st.error(_("Something went wrong on this page. What you saved is safe; reload to try again."))
    return True


def _listen(address: str, port: int | None) -> socket.socket:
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
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _variable_for(setting: str) -> str:
    """The environment variable that overrides a setting, as it does under `streamlit run`."""
    return "STREAMLIT_" + re.sub(r"\.|(?<=[a-z])(?=[A-Z])", "_", setting).upper()

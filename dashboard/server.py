"""Serves the dashboard to this computer alone."""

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

import streamlit as st
import uvicorn
from starlette.middleware import Middleware
from streamlit.web.bootstrap import load_config_options

from dashboard.privacy import LocalOnly, keep_text_out_of_logs
from engine.errors import InputError
from engine.phrases import N_

_DASHBOARD = Path(__file__).parent
_CHECKOUT = _DASHBOARD.parent
SETTINGS = (_CHECKOUT if (_CHECKOUT / "pyproject.toml").exists() else _DASHBOARD) / ".streamlit/config.toml"

_USUAL_PORT = 8501
_PORTS_TO_TRY = 20


def serve(*, host: str | None, port: int | None, browser: bool) -> None:
    settings = dict(_flattened(tomllib.loads(SETTINGS.read_text(encoding="utf-8"))))
    local_hosts = settings["server.allowedHosts"]
    address = host or os.environ.get("STREAMLIT_SERVER_ADDRESS") or settings["server.address"]
    if address not in local_hosts:
        raise InputError(
            N_("The dashboard has no sign-in, so it can't listen on {host}, only on: {hosts}."),
            host=address,
            hosts=", ".join(local_hosts),
        )
    settings = {name: value for name, value in settings.items() if _variable_for(name) not in os.environ}
    listener = _listen(address, port)
    port = listener.getsockname()[1]
    load_config_options(settings | {"server.address": address, "server.port": port})
    keep_text_out_of_logs()
    url = f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"

    @asynccontextmanager
    async def announce(app: st.App) -> AsyncIterator[None]:
        print(f"Upstander is at {url} (Ctrl+C stops it).", file=sys.stderr)
        if browser:
            Thread(target=webbrowser.open, args=[url], daemon=True).start()
        yield

    guard = Middleware(LocalOnly, local_hosts)
    app = st.App(_DASHBOARD / "app.py", lifespan=announce, middleware=[guard], on_script_error=_apologise)
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=3))
    with suppress(KeyboardInterrupt):
        server.run(sockets=[listener])


def _apologise(error: Exception) -> bool:
    from dashboard.components.language import _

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
        N_("Port {port} is in use or not allowed, so choose another with --port."), port=ports[0]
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

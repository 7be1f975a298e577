"""`upstander` is started again while its dashboard runs."""

import re
import socket
import subprocess
import sys
import time
from contextlib import suppress
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil
import pytest

from dashboard import running, server
from dashboard.launch_token import launch_token
from dashboard.running import RunningServer
from tests.disks import is_private


def status_of(link):
    parts = urlsplit(link)
    connection = HTTPConnection(parts.netloc, timeout=120)
    connection.request("GET", f"/?{parts.query}")
    return connection.getresponse().status


@pytest.fixture
def opened(monkeypatch):
    """The addresses that a start in this process gives to the browser."""
    monkeypatch.setattr(server.webbrowser, "open", (links := []).append)
    return links


@pytest.fixture
def listening(monkeypatch):
    """A start in this process notes the port that it would serve, and ends."""
    monkeypatch.setattr(server, "_configured", lambda started, *_: ports.append(started.port))
    monkeypatch.setattr(server._Server, "run", lambda self, sockets: sockets[0].close())
    return (ports := [])


def test_of_two_at_once_one_serves_and_later_starts_open_it_until_it_is_killed(
    upstander, opened, listening, monkeypatch, workspace_folder
):
    with socket.create_server(("127.0.0.1", 0)) as free:
        monkeypatch.setenv("STREAMLIT_SERVER_PORT", str(free.getsockname()[1]))
    command = [sys.executable, "-m", "engine.cli", "serve", "--no-browser"]
    starts = [psutil.Popen(command, stderr=subprocess.PIPE, encoding="utf-8") for _ in range(2)]
    try:
        deadline = time.monotonic() + 240
        while not (ended := [start for start in starts if start.poll() is not None]):
            assert time.monotonic() < deadline, "both are serving"
            time.sleep(0.1)
        url, link = re.search(r"already running at (\S+)\n.* (\S+)\n", ended[0].stderr.read()).groups()
        assert (ended[0].returncode, status_of(link)) == (0, 303)

        results = [upstander(), upstander("serve", "--port", urlsplit(url).port)]
        assert [(one.code, f"already running at {url}" in one.err) for one in results] == [(0, True)] * 2
        assert [status_of(ticket) for ticket in opened * 2] == [303, 303, 403, 403]
        assert launch_token() not in "".join(opened)
        assert [is_private(note) for note in workspace_folder.glob("servers/*.json")] == [True]
    finally:
        alive = [start for start in starts if start.poll() is None]
        alive += [child for start in alive for child in start.children(recursive=True)]
        for process in reversed(alive):
            # On Windows, a virtual environment's launcher ends with the Python that it started.
            with suppress(psutil.NoSuchProcess):
                process.kill()
        psutil.wait_procs(alive)

    with socket.create_server(("127.0.0.1", urlsplit(url).port)):
        assert upstander().code == 0
    assert (len(opened), len(listening), list(workspace_folder.glob("servers/*.json"))) == (2, 1, [])
    assert listening != [urlsplit(url).port]


@pytest.mark.parametrize(
    ("key", "flags"), [("key", ["--port", 0]), ("key", ["--host", "localhost"]), (None, [])]
)
def test_another_port_or_host_or_a_change_of_sign_in_gets_another_server(
    upstander, opened, listening, key, flags
):
    with running.taking_turns():
        note = running.noted(RunningServer(address="127.0.0.1", port=1, url="http://127.0.0.1:1", key=key))
    with note:
        assert upstander("serve", *flags).code == 0
    assert (len(listening), opened) == (1, [])

"""The real dashboard and a real browser, for the benchmarks that time what a person waits for."""

import os
import secrets
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Browser, sync_playwright

_TOKEN = secrets.token_urlsafe()


def private_link(url: str) -> str:
    """Return the link that lets a browser into the `dashboard()` at this address."""
    return f"{url}/?token={_TOKEN}"


@contextmanager
def empty_workspace() -> Iterator[None]:
    """Point Upstander at a temporary workspace, which is deleted after the block."""
    with TemporaryDirectory() as folder:
        os.environ["UPSTANDER_WORKSPACE"] = folder
        yield


@contextmanager
def chromium() -> Iterator[Browser]:
    """Launch Chromium for the length of the block."""
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@contextmanager
def dashboard(checkout: Path | None = None) -> Iterator[str]:
    """Give the address as soon as a fresh server announces it. `checkout` may hold another version to serve."""
    command = [sys.executable, "-m", "engine.cli", "serve", "--port", "0", "--no-browser"]
    environment = (
        os.environ | {"UPSTANDER_TOKEN": _TOKEN} | ({"PYTHONPATH": str(checkout)} if checkout else {})
    )
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, env=environment, cwd=checkout
    ) as server:
        try:
            assert server.stderr
            yield next(word for line in server.stderr for word in line.split() if word.startswith("http://"))
        finally:
            server.terminate()

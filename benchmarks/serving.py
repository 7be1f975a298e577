"""The real dashboard and a real browser, for the benchmarks that time what a person waits for."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory

from playwright.sync_api import Browser, sync_playwright


@contextmanager
def empty_workspace() -> Iterator[None]:
    with TemporaryDirectory() as folder:
        os.environ["UPSTANDER_WORKSPACE"] = folder
        yield


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@contextmanager
def dashboard() -> Iterator[str]:
    """Gives the address as soon as a fresh server announces it."""
    command = [sys.executable, "-m", "engine.cli", "serve", "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr
            yield next(word for line in server.stderr for word in line.split() if word.startswith("http://"))
        finally:
            server.terminate()

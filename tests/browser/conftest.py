import re
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=90_000)

GREETING = r"(http://\S+) \(Ctrl.*\n(?:This private link .* (\S+)\n)?"


class Server:
    """The real launcher on a free loopback port, started in an empty folder, on this test's workspace.

    `link` is the printed link with the launch token, or None under sign-in.
    """

    def __init__(self, folder, flags=("--no-browser",)):
        self.flags = flags
        self.folder = folder
        self.log = folder / "server.log"

    def start(self):
        command = [sys.executable, "-m", "engine.cli", "serve", "--port", "0", *self.flags]
        self.log.touch()
        skipped = len(self.log.read_text(encoding="utf-8"))
        with self.log.open("a") as log:
            self.process = subprocess.Popen(command, cwd=self.folder, stdout=log, stderr=log)
        while not (found := re.search(GREETING, self.log.read_text(encoding="utf-8")[skipped:])):
            with pytest.raises(subprocess.TimeoutExpired):
                self.process.wait(0.1)
        self.url, self.link = found.groups()

    def stop(self):
        self.process.terminate()
        self.process.wait()

    def restart(self):
        self.stop()
        self.start()


@pytest.fixture
def server(tmp_path, workspace_folder):
    folder = tmp_path / "elsewhere"
    folder.mkdir()
    server = Server(folder)
    server.start()
    yield server
    server.stop()


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        loopback_only = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=[loopback_only])


@pytest.fixture
def page(browser, server):
    """A tab that fails the test if it asks for anything from beyond the server, which it never gets.

    The server's content policy is off, since it would hide the very requests that this looks for.
    """
    context = browser.new_context(viewport={"width": 1440, "height": 1000}, locale="en-GB", bypass_csp=True)
    context.set_default_timeout(90_000)
    if server.link:
        context.request.get(server.link)
    requested = []
    context.on("request", lambda request: requested.append(request.url))
    yield context.new_page()
    context.close()
    assert [url for url in requested if not url.startswith(("http://127.0.0.1:", "blob:", "data:"))] == []

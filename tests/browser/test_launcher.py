import socket
import sys
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from engine.workspace import database
from tests.browser.conftest import Server
from tests.cases import add_case

SOCKET = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Key": "a" * 22 + "==",
    "Sec-WebSocket-Version": "13",
}
ADVICE = "Open Upstander from its own link"


def ask(server, path="/", method="GET", **headers):
    """A request to the test's own server, whatever its headers claim."""
    connection = HTTPConnection(urlsplit(server.url).netloc, timeout=60)
    connection.request(method, path, headers=headers)
    return connection.getresponse()


def test_only_requests_from_the_dashboard_s_own_address_and_with_its_cookie_are_answered(server):
    assert server.url.startswith("http://127.0.0.1:")
    assert "default-src 'self'" in ask(server).headers["Content-Security-Policy"]
    assert ask(server, "/_stcore/stream", Origin=server.url, **SOCKET).status == 403
    assert ask(server, "/_stcore/upload_file/session/file", "PUT").status == 403
    paths = ("/", "/case?id=1", "/media/report.pdf", "/_stcore/metrics", "/?token=wrong", "/?token=")
    assert {ask(server, path).status for path in paths} == {403}
    assert ask(server, "/_stcore/health").status == 200

    cookie = ask(server, server.link.removeprefix(server.url)).headers["Set-Cookie"].split(";")[0]
    socket_headers = SOCKET | {"Cookie": cookie}
    assert ask(server, "/_stcore/stream", Origin=server.url, **socket_headers).status == 101
    assert ask(server, "/_stcore/stream", Host="other.invalid", **socket_headers).status == 403
    # Streamlit itself would let another program on this computer in.
    assert ask(server, "/_stcore/stream", Origin="http://localhost:1", **socket_headers).status == 403
    hosts = ("localhost:1", "other.invalid", "[")
    assert [ask(server, Host=host, Cookie=cookie).status for host in hosts] == [200, 403, 403]


@pytest.mark.skipif(sys.platform == "win32", reason="The stand-in for a browser is a shell script")
def test_the_opened_browser_gets_in_and_stays_in_while_another_is_told_how(browser, tmp_path, monkeypatch):
    case_id = add_case("you idiot with your giraffe socks")
    # This stands in for the person's browser, and notes the address that it is given.
    launcher, opened = tmp_path / "browser", tmp_path / "opened"
    launcher.write_text(f'#!/bin/sh\nprintf %s "$1" > {opened}.part && mv {opened}.part {opened}\n')
    launcher.chmod(0o700)
    monkeypatch.setenv("BROWSER", str(launcher))
    server = Server(tmp_path, flags=())
    server.start()
    try:
        with browser.new_context(locale="en-GB") as own, browser.new_context(locale="en-GB") as other:
            page, stranger = own.new_page(), other.new_page()
            stranger.goto(f"{server.url}/case?id={case_id}")
            expect(stranger.get_by_text(ADVICE)).to_be_visible()
            while not opened.exists():
                page.wait_for_timeout(100)
            assert opened.read_text() != server.link

            page.goto(opened.read_text())
            expect(page.locator(".up-entry")).to_be_visible()
            assert page.url == f"{server.url}/"
            assert stranger.goto(opened.read_text()).status == 403

            server.restart()
            page.goto(f"{server.url}/case?id={case_id}")
            expect(page.locator(".up-conversation")).to_contain_text("giraffe")
            page.get_by_role("button", name="Report").click()
            with page.expect_download() as download:
                page.get_by_role("button", name="HTML").click()
            assert [each.request.get(download.value.url).status for each in (own, other)] == [200, 403]
    finally:
        server.stop()


@pytest.mark.parametrize("by_flag", [True, False])
def test_any_other_address_is_refused_before_anything_listens(upstander, monkeypatch, by_flag):
    monkeypatch.setattr(socket, "create_server", lambda *args, **kwargs: pytest.fail("it tried to listen"))
    if not by_flag:
        monkeypatch.setenv("STREAMLIT_SERVER_ADDRESS", "0.0.0.0")
    result = upstander("serve", "--no-browser", *(["--host", "0.0.0.0"] if by_flag else []))
    assert (result.code, "can't listen on 0.0.0.0" in result.err) == (2, True)


def test_a_port_in_use_gets_one_sentence(upstander):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = upstander("serve", "--no-browser", "--port", taken.getsockname()[1])
    assert (result.code, "is in use" in result.err) == (2, True)


def test_a_crash_shows_no_traceback_and_logs_no_text(page, server):
    case_id = add_case("hello")
    with database.writing() as db:
        db.exec_driver_sql("UPDATE messages SET time = 'zebrasecret'")

    page.goto(f"{server.url}/case?id={case_id}")

    expect(page.get_by_text("Something went wrong")).to_be_visible()
    expect(page.locator("body")).not_to_contain_text("Traceback")
    log = server.log.read_text(encoding="utf-8")
    assert ("ValueError" in log, "zebrasecret" in log) == (True, False)

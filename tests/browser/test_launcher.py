import socket
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from engine.workspace import database
from tests.cases import add_case


def ask(server, path="/", **headers):
    """A request to the test's own server, whatever its headers claim."""
    connection = HTTPConnection(urlsplit(server.url).netloc, timeout=60)
    connection.request("GET", path, headers=headers)
    return connection.getresponse()


def test_only_requests_from_the_dashboard_s_own_address_are_answered(server):
    assert server.url.startswith("http://127.0.0.1:")
    assert "default-src 'self'" in ask(server).headers["Content-Security-Policy"]
    socket_headers = {
        "Connection": "Upgrade",
        "Upgrade": "websocket",
        "Sec-WebSocket-Key": "a" * 22 + "==",
        "Sec-WebSocket-Version": "13",
    }
    assert ask(server, "/_stcore/stream", Origin=server.url, **socket_headers).status == 101
    assert ask(server, "/_stcore/stream", Host="other.invalid", **socket_headers).status == 403
    # Streamlit itself would let another program on this computer in.
    assert ask(server, "/_stcore/stream", Origin="http://localhost:1", **socket_headers).status == 403
    assert [ask(server, Host=host).status for host in ("localhost:1", "other.invalid", "[")] == [
        200,
        403,
        403,
    ]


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

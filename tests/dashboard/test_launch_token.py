"""The launch token's guard, in front of an app that answers every request."""

import asyncio
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import pytest
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse

from dashboard import launch_token as tokens
from dashboard.launch_token import TokenRequired, launch_token, new_ticket
from tests.disks import is_private


def guard(token="zebra"):
    return TokenRequired(PlainTextResponse("evidence"), token, "key")


def get(app, path="/", query="", cookie=""):
    """Return the status and headers of a request from port 0x9C40 to port 0x2135."""
    scope = {
        "type": "http",
        "method": "GET",
        "path": path,
        "query_string": query.encode(),
        "headers": [(b"cookie", cookie.split(";")[0].encode())],
        "client": ("127.0.0.1", 0x9C40),
        "server": ("127.0.0.1", 0x2135),
    }
    sent = []

    async def send(message):
        sent.append(message)

    # A loop of its own, since Playwright may be running one in this thread.
    with ThreadPoolExecutor(1) as pool:
        pool.submit(asyncio.run, app(scope, None, send)).result()
    return sent[0]["status"], Headers(raw=sent[0]["headers"])


def test_the_token_is_made_once_and_only_its_owner_can_read_it(workspace_folder, monkeypatch):
    token, file = launch_token(), workspace_folder / "token"
    assert (launch_token(), file.read_text()) == (token, token)
    assert is_private(workspace_folder) and is_private(file)
    monkeypatch.setenv("UPSTANDER_TOKEN", "")
    assert launch_token() == token
    file.write_text("\n")
    assert len(launch_token()) >= 32 and launch_token() != token
    monkeypatch.setenv("UPSTANDER_TOKEN", "zebra")
    assert launch_token() == "zebra"


@pytest.mark.parametrize(
    ("path", "query", "page"),
    [
        ("/", "token=zebra", "/"),
        ("/scenario", "name=%E7%8F%AD+8&token=zebra&tab=", "/scenario?name=%E7%8F%AD+8&tab="),
        ("//other.invalid", "token=zebra", "/other.invalid"),
        ("/\\other.invalid", "token=zebra", "/%5Cother.invalid"),
    ],
)
def test_any_page_with_the_token_sets_a_lasting_cookie_and_drops_the_token(path, query, page):
    status, headers = get(guard(), path, query)
    cookie = headers["set-cookie"]
    assert (status, headers["location"]) == (303, page)
    assert "HttpOnly" in cookie and "Max-Age=34560000" in cookie and "zebra" not in cookie
    assert get(guard(), cookie=cookie)[0] == 200
    assert get(guard("changed"), cookie=cookie)[0] == 403


@pytest.mark.parametrize("token", ["a+b/c==", "斑馬", "two words"])
def test_a_chosen_token_works_as_it_is_pasted(token):
    assert get(guard(token), query=f"token={quote(token, safe='+/=')}")[0] == 303


@pytest.mark.parametrize("wrong", ["", "Zebra", "zebr", "斑馬", "%ff", "."])
def test_a_wrong_token_or_cookie_is_refused(wrong):
    status, headers = get(guard(), query=f"token={wrong}", cookie=f"upstander_token={wrong}")
    assert (status, "set-cookie" in headers) == (403, False)


def test_one_browser_can_use_two_workspaces():
    cookie = get(guard(), query="token=zebra")[1]["set-cookie"]
    cookie = get(guard("okapi"), query="token=okapi", cookie=cookie)[1]["set-cookie"]
    assert [get(guard(token), cookie=cookie)[0] for token in ("zebra", "okapi", "tapir")] == [200, 200, 403]


def test_each_ticket_works_once_and_only_at_the_server_whose_key_signed_it(monkeypatch):
    monkeypatch.setattr(tokens, "_SOCKET_TABLES", [])
    app, first, second = guard(), new_ticket("key"), new_ticket("key")
    tickets = (first, second, first, f"0{second}", new_ticket("an earlier run's"))
    assert [get(app, query=f"token={ticket}")[0] for ticket in tickets] == [303, 303, 403, 403, 403]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no user ids, and hides command lines")
def test_the_opened_browser_s_ticket_works_for_no_other_user(tmp_path, monkeypatch):
    table, app, ticket = tmp_path / "tcp", guard(), new_ticket("key")
    monkeypatch.setattr(tokens, "_SOCKET_TABLES", [table])

    def status_for(user):
        table.write_text(
            "sl local_address rem_address st tx_queue rx_queue tr tm->when retrnsmt uid timeout inode\n"
            f"0: 0100007F:2135 0100007F:9C40 01 0:0 00:0 0 {os.geteuid()} 0 11\n"
            f"1: 0100007F:9C40 0100007F:2135 01 0:0 00:0 0 {user} 0 12\n"
        )
        return get(app, query=f"token={ticket}")[0]

    assert [status_for(os.geteuid() + other) for other in (1, 0, 0)] == [403, 303, 403]

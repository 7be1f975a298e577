"""Sign-in against a real OpenID Connect provider on loopback."""

from urllib.parse import parse_qs, urlsplit

import pytest
from oidc_provider_mock import User, run_server_in_thread
from playwright.sync_api import expect

from engine.casework.case import load_case
from engine.workspace.audit import access_log
from tests.browser.wire import Wire
from tests.cases import add_case
from tests.team import turn_on_sign_in

ORIGIN = "http://127.0.0.1:{port}"
REFUSAL = "Your account can't open this."


@pytest.fixture
def provider(monkeypatch):
    monkeypatch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
    addresses = ("wen@example.org", "vy@example.org")
    users = [User(sub=each, claims={"email": each, "email_verified": True}) for each in addresses]
    users.append(User(sub="noa@example.org", claims={"name": "Noa"}))
    with run_server_in_thread(user_claims=users) as server:
        yield f"http://127.0.0.1:{server.server_port}"


@pytest.fixture(autouse=True)
def team(workspace_folder, provider):
    """Set up before the server starts."""
    turn_on_sign_in(origin=ORIGIN, provider=provider)


@pytest.fixture
def sign_in(browser, server):
    """Each person has a browser of their own, whose first request is the given link."""
    contexts, refused = [], []

    def as_person(name, link):
        contexts.append(browser.new_context(viewport={"width": 1440, "height": 1000}, locale="en-GB"))
        contexts[-1].set_default_timeout(90_000)
        page = contexts[-1].new_page()
        page.on("response", lambda response: response.status == 403 and refused.append(response.url))
        page.goto(server.url + link)
        expect(page.get_by_text("Sign in with your organisation")).to_be_visible()
        expect(page.locator("body")).not_to_contain_text("giraffe")
        page.get_by_role("button", name="Sign in").click()
        page.locator("input[name=sub]").fill(f"{name}@example.org")
        page.get_by_role("button", name="Authorize").click()
        expect(page.get_by_role("button", name="Sign out")).to_be_visible()
        return page

    yield as_person
    for context in contexts:
        context.close()
    # Fonts and scripts must get past the guard on downloads.
    assert refused == []


def download_report(page):
    page.get_by_role("button", name="Report").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="HTML").click()
    return download.value


def test_a_link_to_a_case_opens_for_a_worker_alone_and_so_does_its_report(server, sign_in):
    case_id = add_case("you idiot with your giraffe socks")
    link = f"/case?id={case_id}"

    viewer = sign_in("vy", link)
    expect(viewer.get_by_text(REFUSAL)).to_be_visible()
    expect(viewer.locator("body")).not_to_contain_text("giraffe")
    expect(viewer.get_by_role("link", name="Inbox")).to_have_count(0)

    worker = sign_in("wen", link)
    expect(worker.locator(".up-conversation")).to_contain_text("giraffe")
    report = download_report(worker)
    assert "giraffe" in report.path().read_text(encoding="utf-8")
    assert [page.request.get(report.url).status for page in (worker, viewer)] == [200, 403]
    assert [(access.who, access.action) for access in access_log(case_id)] == [
        ("wen@example.org", "view"),
        ("wen@example.org", "report"),
    ]

    worker.keyboard.press("Escape")
    worker.get_by_role("button", name="Sign out").click()
    worker.wait_for_url(lambda url: "/case" not in url)
    assert worker.request.get(report.url).status == 403
    worker.goto(server.url + link)
    expect(worker.get_by_text("Sign in with your organisation")).to_be_visible()


def test_a_token_without_an_email_is_explained_and_signing_out_returns_to_the_callback(
    server, sign_in, provider
):
    page = sign_in("noa", "/")
    expect(page.get_by_text("didn't send “email”")).to_contain_text("put it in the ID token")
    log = server.log.read_text(encoding="utf-8")
    (line,) = [line for line in log.splitlines() if "refused" in line]
    assert "has no `email`" in line
    assert line.endswith("to one that the token has: name, sub.")
    assert "noa" not in log.lower()

    turn_on_sign_in(origin=ORIGIN, provider=provider, workers=["noa@example.org"], more='claim = "sub"')
    page.reload()
    expect(page.get_by_role("link", name="Inbox")).to_be_visible()
    page.get_by_role("button", name="Sign out").click()
    page.wait_for_url(f"{provider}/**")
    assert parse_qs(urlsplit(page.url).query)["post_logout_redirect_uri"] == [f"{server.url}/oauth2callback"]
    page.get_by_role("button", name="End session").click()
    expect(page.get_by_text("Sign in with your organisation")).to_be_visible()


def test_downloads_and_clicks_are_refused_once_their_account_is_taken_away(sign_in, provider):
    case_id = add_case("you idiot with your giraffe socks")
    worker = sign_in("wen", f"/case?id={case_id}")
    worker.get_by_role("button", name="Report").click()
    button = worker.get_by_role("button", name="HTML")
    expect(button).to_be_visible()
    turn_on_sign_in(origin=ORIGIN, provider=provider, workers=[])
    button.click()
    expect(worker.get_by_test_id("stDownloadButtonError")).to_be_visible()
    assert [access.action for access in access_log(case_id)] == ["view"]
    worker.reload()
    expect(worker.get_by_text("has no account here")).to_be_visible()

    # A click in a dialog runs the dialog alone, without the entry script.
    turn_on_sign_in(origin=ORIGIN, provider=provider)
    wire = Wire(worker)
    worker.goto(f"{worker.url}&message={load_case(case_id).thread.messages[0].id}&correct=1")
    save = worker.get_by_role("button", name="Save correction")
    expect(save).to_be_visible()
    turn_on_sign_in(origin=ORIGIN, provider=provider, workers=[])
    save.dblclick()
    expect(worker.get_by_text("has no account here")).to_be_visible()
    expect(worker.locator("body")).not_to_contain_text("giraffe")

    # The second click may reach the server only after the refusal.
    click = next(request for request in wire.sent if b"action-correct" in request)
    assert b"giraffe" not in wire.answer_to(click)
    expect(worker.get_by_text("has no account here")).to_be_visible()
    assert load_case(case_id).events == []

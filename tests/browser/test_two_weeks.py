"""Two weeks of one pupil's case, with the bundled model, on the invented chats in `tests/casework/verdicts/`."""

from datetime import datetime
from pathlib import Path

from lxml import html
from playwright.sync_api import expect

from dashboard.components.language import translator
from engine.casework import decisions
from engine.casework.case import list_cases
from engine.workspace.audit import invented_history
from engine.workspace.settings import set_setting
from tests.browser.test_working_day import settle
from tests.cases import add_case

CHATS = Path(__file__).parents[1] / "casework" / "verdicts"
GOODBYE = "you won't have to put up with me much longer"
VEILED_THREAT = "she'll find out what happens to people who tell"


def test_two_weeks_of_one_pupils_case(page, server, tmp_path):
    def press(name):
        settle(page)
        page.get_by_role("button", name=name).click()

    def add(*names):
        page.get_by_role("link", name="Add threads").click()
        page.locator(".st-key-files input[type=file]").set_input_files([CHATS / name for name in names])
        press(f"Add to the inbox (files: {len(names)})")
        expect(page.locator(".up-chip.up-success", has_text="Added")).to_have_count(len(names))
        press("Go to the inbox")

    def look(name):
        settle(page)
        page.screenshot(path=tmp_path / f"{name}.png")

    set_setting("worker", "Ana")
    story, stopped = page.locator(".st-key-card-story"), page.locator(".st-key-card-stopped")
    page.goto(server.url)

    # The first week: the story and the danger are on the first screen.
    add("term_campaign.txt")
    page.locator(".up-entry").click()
    expect(page.locator("h1")).to_have_text("term_campaign")
    expect(story).to_contain_text("Seems to be attacked: Erin Walsh")
    expect(page.locator(".up-chart")).to_be_in_viewport()
    expect(page.locator(".up-cue", has_text=GOODBYE)).to_contain_text("2026-12-04 20:01")
    expect(page.get_by_text("Tell your safeguarding lead today.")).to_be_in_viewport()
    press("Rename")
    page.get_by_role("textbox", name="Title").fill("Erin, 9C chat")
    press("Save title")
    expect(page.locator("h1")).to_have_text("Erin, 9C chat")
    press("Target and code names")
    page.get_by_label("Code names, with commas between").fill("tuna, 🐟")
    press("Save target")
    expect(story).to_contain_text("Target, named by a worker: Erin Walsh")
    look("first week")
    page.locator(".up-incident", has_text="2026-10-14").click()
    expect(page.locator(".up-message", has_text="smell tuna")).to_contain_text("Attacks → Erin Walsh")
    expect(page.locator(".up-focus")).to_be_in_viewport()
    page.get_by_placeholder("What is to be done?").fill("Ring Erin's mother")
    press("Add action")
    expect(page.locator(".up-action")).to_be_visible()
    page.get_by_placeholder("Write a note").fill("Private: her parents are separating")
    page.get_by_placeholder("Why? A reason").click()
    expect(page.locator(".up-events")).to_contain_text("separating")
    # The decision is dated within the chat's calendar, which the browser's clock is not.
    (case,) = list_cases()
    with invented_history(datetime(2026, 12, 4, 12).astimezone()):
        decisions.decide({case.id: None}, "escalated", "Told the safeguarding lead", who="Ana")
    page.reload()
    expect(stopped).to_contain_text("Add a newer export")
    expect(page.locator(".up-signs", has_text="◆")).to_have_count(1)

    # The second week: a longer export brings the escalated case back, and a chat from another app arrives.
    add("term_campaign_next_week.txt", "blackmail_message_1.json")
    entry = page.locator(".up-entry", has_text="Erin, 9C chat")
    for words in ("Escalated", "New sign of danger", "Due in"):
        expect(entry).to_contain_text(words)
    look("inbox")
    entry.click()
    expect(page.locator(".up-news")).to_contain_text("New messages: 36.")
    expect(page.locator(".up-focus.up-new")).to_contain_text("do we need ingredients for food tech")
    expect(page.locator(".up-group-event")).to_contain_text("Chloe Barnes removed Erin Walsh from the group")
    expect(stopped).to_contain_text("It has not stopped")
    expect(stopped).to_contain_text("Erin Walsh was removed from the chat on 2026-12-07")
    look("second week")
    page.get_by_role("link", name="Read the new messages").click()
    expect(page.locator(".up-conversation .up-message")).to_have_count(36)
    expect(page.locator(".up-new", has_text=VEILED_THREAT)).to_be_visible()
    page.get_by_role("radio", name="Escalated").click()
    page.get_by_placeholder("Why? A reason").fill("Told the police liaison")
    press("Save decision")
    expect(page.locator(".up-events")).to_contain_text("Told the police liaison")
    expect(page.locator(".up-news, .up-new")).to_have_count(0)

    # Her record gathers both apps, and its brief goes to the meeting.
    story.get_by_role("link", name="Erin Walsh").click()
    page.get_by_label("Find another account by name").fill("erin_w")
    page.keyboard.press("Enter")
    press("Same person")
    for words in (GOODBYE, "bring £20 tomorrow", "Told the police liaison"):
        expect(page.locator(".up-conversation")).to_contain_text(words)
    look("record")
    press("Brief")
    press("Download")
    look("brief")
    for format in ("PDF", "HTML"):
        with page.expect_download() as download:
            press(format)
        download.value.save_as(tmp_path / f"brief.{format.lower()}")
    brief = html.fromstring((tmp_path / "brief.html").read_bytes()).body.text_content()
    assert [words in brief for words in (GOODBYE, "Ring Erin's mother", "separating")] == [True, True, False]


def test_streamlits_own_words_follow_the_language_and_users_words_stay(page, server):
    japanese = translator("ja")
    case_id = add_case("Upload", "No results", title="Close", authors=["Add: x", "Search"])
    set_setting("language", "ja")
    page.goto(f"{server.url}/add")
    upload = page.get_by_test_id("stFileUploaderDropzone").filter(visible=True)
    expect(upload).to_contain_text(japanese("Choose files"))
    expect(upload).to_contain_text(japanese("Up to {size} a file").format(size="200MB"))
    expect(page.locator("html")).to_have_attribute("lang", "ja")

    page.goto(f"{server.url}/case?id={case_id}")
    page.get_by_placeholder(japanese("What is to be done?")).press_sequentially("a")
    expect(page.get_by_test_id("InputInstructions").first).to_be_hidden()
    expect(page.locator("h1, .up-message .up-text")).to_have_text(["Close", "Upload", "No results"])
    page.get_by_role("button", name=japanese("Name the target")).click()
    page.get_by_role("combobox", name=japanese("Who is attacked?")).fill("x")
    expect(page.get_by_role("option")).to_have_text([japanese("Add: {name}").format(name="x"), "Add: x"])

    server.stop()
    expect(page.get_by_role("dialog").last).to_contain_text(
        japanese("Upstander isn't answering. Start it again if it has stopped, and then reload this page.")
    )
    expect(page.get_by_text("yourscript.py")).to_be_hidden()

from datetime import date
from pathlib import Path

from playwright.sync_api import expect

from engine.casework import decisions
from engine.casework.case import list_cases
from engine.workspace.settings import set_setting
from tests.builders import make_thread
from tests.cases import thread_file

MARKUP = "Ring home ![a](/leak.png) **today**"


def test_a_case_is_grouped_planned_handed_over_closed_and_counted(page, server):
    def settle():
        expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")

    def press(name):
        settle()
        page.get_by_role("button", name=name).click()

    def choose(label, option):
        settle()
        page.get_by_role("combobox", name=label).click()
        page.get_by_role("combobox", name=label).fill(option)
        page.get_by_role("option", name=option).click()

    set_setting("worker", "Ana")
    page.goto(f"{server.url}/add")
    content = thread_file(make_thread("you idiot", title="Rude"))
    upload = {"name": "chat.jsonl", "mimeType": "application/octet-stream", "buffer": content}
    page.locator(".st-key-files input[type=file]").set_input_files(upload)
    expect(page.get_by_role("button", name="Add to the inbox (files: 1)")).to_be_enabled()
    choose("Group", "8B")
    press("Add to the inbox")
    expect(page.get_by_role("button", name="Open the case")).to_be_visible()
    decisions.assign({list_cases()[0].id: None}, "Ana", who="Ana")
    press("Open the case")

    page.get_by_placeholder("What is to be done?").fill(MARKUP)
    press("Add action")
    expect(page.locator(".up-action")).to_contain_text(MARKUP)
    choose("Assignee", "Bo")
    press("Hand over")
    expect(page.get_by_text("Write a handover note")).to_be_visible()
    page.get_by_label("Handover note").fill("Mum knows")
    press("Hand over")
    expect(page.locator(".up-handover")).to_contain_text("Mum knows")
    settle()
    page.locator("[class*=st-key-action-review-]").get_by_role("spinbutton").first.click()
    page.keyboard.type(f"{date.today():%Y%m%d}\n")
    page.locator("h1").click()
    expect(page.locator(".up-events")).to_contain_text(f"Review on {date.today()}")

    expect(page.get_by_role("combobox", name="Outcome")).to_be_hidden()
    page.get_by_role("radio", name="Closed").click()
    page.get_by_placeholder("Why? A reason").fill("They have made up")
    choose("Outcome", "It stopped")
    choose("Kind of bullying", "Insults and mockery")
    press("Save decision")
    expect(page.locator(".up-events")).to_contain_text("Outcome: It stopped")

    page.get_by_role("link", name="Inbox").click()
    expect(page.locator(".up-task .up-label")).to_have_text(["Review the case", MARKUP])
    page.get_by_text("Mine", exact=True).click()
    expect(page.locator(".up-task .up-label")).to_have_text([MARKUP])
    press("Done")
    expect(page.locator(".up-task")).to_have_count(0)

    page.get_by_role("link", name="Overview").click()
    expect(page.locator(".up-caseload").last).to_contain_text("8B")
    expect(page.locator(".up-portion", has_text="Insults and mockery")).to_contain_text("1 (100%)")
    for name, start in (("One page", b"%PDF"), ("Slides", b"PK")):
        with page.expect_download() as download:
            press(name)
        assert Path(download.value.path()).read_bytes().startswith(start)

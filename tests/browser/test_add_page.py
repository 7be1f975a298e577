from playwright.sync_api import expect

from engine.casework.case import list_cases
from engine.workspace import jobs
from tests.readers.files import sample, zipped

MARKUP = "![x](http://pictures.invalid/a.png) <img src=http://pictures.invalid/b.png> **x**"


def test_headings_and_names_in_an_upload_stay_text(page, server):
    page.goto(f"{server.url}/add")
    sheet = {
        "name": "**9B**.csv",
        "mimeType": "text/csv",
        "buffer": f"Pupil,{MARKUP}\nJo,{MARKUP}\n".encode(),
    }
    page.locator(".st-key-files input[type=file]").set_input_files([sheet])
    expect(page.locator("b", has_text="**9B**.csv")).to_be_visible()
    page.get_by_text("The first row holds headings").click()
    expect(page.locator("th", has_text="Pupil")).to_be_attached()
    page.get_by_role("combobox", name="Message text").click()
    page.get_by_role("option", name=MARKUP).click()
    page.get_by_role("button", name="Add to the inbox (files: 1)").dblclick(delay=50)
    expect(page.get_by_text("New cases: 1.")).to_be_visible()
    assert len(jobs.list_jobs(jobs.IMPORT)) == 1


def test_only_the_ticked_chats_of_a_download_are_stored(page, server, workspace_folder):
    page.goto(f"{server.url}/add")
    download = zipped(
        {"json/chat_history.json": sample("snapchat_chat_history.json"), "index.html": "<html>"}
    )
    file = {"name": "mydata.zip", "mimeType": "application/zip", "buffer": download}
    page.locator(".st-key-files input[type=file]").set_input_files([file])
    expect(page.get_by_role("button", name="Add to the inbox (files: 0)")).to_be_disabled()
    page.wait_for_load_state("networkidle")
    # The table is drawn on a canvas: this is the first row's box.
    page.locator(".dvn-scroller").first.click(position={"x": 40, "y": 52}, delay=100)
    expect(page.get_by_text("Other chats, neither added nor kept: 1")).to_be_visible()
    page.get_by_role("button", name="Add to the inbox (files: 1)").click()
    expect(page.get_by_text("New cases: 1.")).to_be_visible()
    assert [case.label for case in list_cases()] == ["thistle.v"]
    assert not any(b"bryony" in one.read_bytes() for one in workspace_folder.rglob("*") if one.is_file())

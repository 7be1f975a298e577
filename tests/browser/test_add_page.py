from playwright.sync_api import expect

from engine.workspace import jobs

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

from datetime import timedelta
from io import BytesIO

import pytest
from playwright.sync_api import expect
from pptx import Presentation

from engine.casework.case import list_cases, set_scenario
from engine.casework.inbox import Filters
from engine.roles.editing import add_key_event
from tests.builders import START
from tests.cases import add_case
from tests.scenarios import add_crowd

IMAGE = "![x](http://outside.invalid/a.png) <img src=http://outside.invalid/b.png> f**k"
# After its request for the page, what the browser sends waits for `catchUp()`.
SLOW_LINK = """
const send = WebSocket.prototype.send, waiting = [];
WebSocket.prototype.send = function (first) {
  send.call(this, first);
  this.send = (message) => waiting.push(message.slice());
  window.catchUp = () => ((this.send = send), waiting.forEach((message) => this.send(message)));
};
"""


def test_zoom_read_and_present_a_scenario(page, server):
    add_crowd()
    set_scenario([add_case(f"{IMAGE} idiot", id="markup", authors=[IMAGE], minutes=[30])], "Crowd")
    page.goto(f"{server.url}/scenario?name=Crowd")

    strip = page.locator("[class*='st-key-brush'] svg.marks")
    expect(strip).to_be_visible()
    strip.scroll_into_view_if_needed()
    box = strip.bounding_box()
    page.mouse.move(box["x"] + box["width"] * 0.5, box["y"] + 25)
    page.mouse.down()
    page.mouse.move(box["x"] + 1, box["y"] + 25, steps=4)
    page.mouse.up()
    expect(page.get_by_role("heading", name="Messages in the chosen stretch")).to_contain_text("61")

    page.get_by_role("tab", name="Roles").click()
    expect(page.get_by_text(f"{IMAGE} idiot")).to_be_visible()

    page.get_by_role("button", name="Present").click()
    expect(page.get_by_text("26% of the participants took a hostile role")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("button", name="PowerPoint deck").click()
    slides = Presentation(BytesIO(download.value.path().read_bytes())).slides
    assert slides[1].shapes.title.text == "26% of the participants took a hostile role"

    page.get_by_text("Time player").click()
    expect(page.get_by_text("Messages from 03-09")).to_be_visible()
    page.get_by_text("Play", exact=True).click()
    expect(page.get_by_text("Messages from 03-10")).to_be_visible()


@pytest.mark.parametrize("height", [1000, 800], ids=["redrawn taller", "already the right height"])
def test_no_download_is_offered_that_fitting_the_screen_would_cancel(page, server, height):
    add_crowd()
    page.set_viewport_size({"width": 1440, "height": height})
    page.add_init_script(SLOW_LINK)
    page.goto(f"{server.url}/present?name=Crowd")
    button = page.get_by_role("button", name="CSV")
    expect(button).to_be_disabled()

    page.evaluate("catchUp()")
    with page.expect_download() as download:
        button.click()
    assert "25% of the participants" in download.value.path().read_text(encoding="utf-8")


def test_a_small_screen_holds_the_slides_and_a_worker_keeps_their_place(page, server):
    people = [f"pupil{number}" for number in range(20)]
    said = ["you idiot", *["see you at lunch"] * 19] * 6
    add_case(*said, id="term", authors=people * 6, minutes=range(0, 12_000, 100), scenario="Term")
    for day in range(1, 6):
        add_key_event(
            "Term", START + timedelta(days=day), "The head of year speaks to the whole class about the chat"
        )
    apart = [add_case(text, id=text) for text in ("apples", "pears")]
    page.set_viewport_size({"width": 1280, "height": 720})

    page.goto(f"{server.url}/present?name=Term")
    expect(page.get_by_role("button", name="CSV")).to_be_enabled()
    page.get_by_role("button", name="Next").click()
    expect(page.get_by_text("Later still")).to_be_visible()
    expect(page.get_by_role("button", name="CSV")).to_be_in_viewport(ratio=1)

    page.goto(f"{server.url}/scenario?name=Term")
    page.get_by_role("tab", name="Movement").click()
    headings = page.locator(".up-phases > b")
    expect(headings).to_have_count(6)
    row, boxes = page.locator(".up-phases").bounding_box(), [one.bounding_box() for one in headings.all()]
    middles = [(box["x"] + box["width"] / 2 - row["x"]) / row["width"] for box in boxes[1:-1]]
    assert middles == pytest.approx([0.2, 0.4, 0.6, 0.8], abs=0.01)

    page.get_by_role("tab", name="People").click()
    page.get_by_role("link", name="Open in its thread").first.click()
    expect(page.locator(".up-conversation")).to_be_visible()
    page.go_back()
    expect(page.get_by_role("tab", name="People")).to_have_attribute("aria-selected", "true")

    page.get_by_role("button", name="Group threads").click()
    dialog = page.get_by_role("dialog")
    for search, case_id in zip(("apples", "pears"), apart, strict=True):
        dialog.get_by_label("Search the threads").fill(search)
        page.keyboard.press("Enter")
        expect(page.locator("[data-test-script-state=notRunning]")).to_be_attached()
        expect(dialog.get_by_text("All the threads found: 1")).to_be_visible()
        dialog.get_by_role("combobox").first.fill(case_id)
        page.get_by_role("option", name=case_id).click()
        dialog.get_by_text("Search the threads").click()
    dialog.get_by_role("combobox").last.fill("Fruit")
    page.keyboard.press("Enter")
    dialog.get_by_role("button", name="Group threads").click()
    expect(dialog).to_be_hidden()
    assert {case.id for case in list_cases(Filters(scenario="Fruit"))} == set(apart)

from io import BytesIO

import pytest
from playwright.sync_api import expect
from pptx import Presentation

from engine.casework.case import set_scenario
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
    expect(page.get_by_text("Who was active: 03-09")).to_be_visible()
    page.get_by_text("Play", exact=True).click()
    expect(page.get_by_text("Who was active: 03-10")).to_be_visible()


@pytest.mark.parametrize("height", [1000, 800], ids=["redrawn taller", "already the right height"])
def test_no_download_is_offered_that_fitting_the_screen_would_cancel(page, server, height):
    add_crowd()
    page.set_viewport_size({"width": 1440, "height": height})
    page.add_init_script(SLOW_LINK)
    page.goto(f"{server.url}/present?name=Crowd")
    button = page.get_by_role("button", name="This chart as CSV")
    expect(button).to_be_disabled()

    page.evaluate("catchUp()")
    with page.expect_download() as download:
        button.click()
    assert "25% of the participants" in download.value.path().read_text(encoding="utf-8")

from io import BytesIO

from playwright.sync_api import expect
from pypdf import PdfReader

from engine.casework.report.build import brief_of, rendered
from tests.briefs import LANGUAGES, add_crowded_case, missing
from tests.cases import add_case


def test_a_worker_finds_a_pupil_and_downloads_a_brief_straight_after_typing(page, server):
    add_case("hi", "Mei is a loser", "Mei you idiot", authors=["Mei", "Bo", "Cal"])
    page.goto(f"{server.url}/person")
    page.get_by_role("link", name="Mei", exact=True).click()
    page.get_by_role("button", name="Brief").click()
    page.get_by_role("button", name="Pick").first.click()
    expect(page.get_by_text("Picked: 1")).to_be_visible()
    page.get_by_label("Your summary").fill("She is afraid.")
    page.get_by_role("button", name="Download").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="PDF").click()
    assert not missing(
        download.value.path().read_bytes(), "She is afraid.", "Picked by a worker", "you idiot"
    )


def test_a_browser_prints_the_fullest_brief_on_two_pages(browser):
    tab = browser.new_page()
    for words in (LANGUAGES["vi"], LANGUAGES["ja"]):
        tab.set_content(rendered(brief_of(add_crowded_case(words), notes=True).document, "html").decode())
        tab.evaluate("document.fonts.ready")
        assert len(PdfReader(BytesIO(tab.pdf(prefer_css_page_size=True))).pages) == 2
    tab.close()

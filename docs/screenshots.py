"""Take the manual's pictures from the demo. Run it from the checkout as `python -m docs.screenshots`."""

import os
from pathlib import Path
from urllib.parse import parse_qs, urlencode, urlsplit

from playwright.sync_api import Page, expect

from benchmarks.serving import chromium, dashboard, empty_workspace, private_link

IMAGES = Path(__file__).with_name("images")
CASE = "Year 8B group chat"
SCENARIO = "Invented: the missed save"
WIDTH = 1440
TIMEOUT_MS = 300_000
# The browser draws charts and scrolls to the worst episode after the server has finished.
DRAWING_MS = 2_000


def wait_for(page: Page, selector: str) -> None:
    """Wait until the page shows `selector` and has finished drawing."""
    expect(page.locator(selector).first).to_be_visible()
    page.wait_for_timeout(DRAWING_MS)
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    page.wait_for_timeout(DRAWING_MS)


def take(page: Page, name: str, selector: str, height: int = 1000) -> None:
    """Save a picture of the page once it shows `selector`."""
    page.set_viewport_size({"width": WIDTH, "height": height})
    page.mouse.move(0, 0)
    wait_for(page, selector)
    expect(page.get_by_test_id("stException")).to_have_count(0)
    page.screenshot(path=IMAGES / f"{name}.png")
    print(f"Saved {name}.png")


def walk_through(page: Page, url: str) -> None:
    """Follow the first pages for social workers, researchers and stakeholders."""
    page.goto(private_link(url))
    page.get_by_role("button", name="Try the demo").click()
    take(page, "inbox", ".up-entry")

    page.locator(".up-entry", has_text=CASE).first.click()
    take(page, "case", ".up-conversation mark.up-word")

    (case_id,) = parse_qs(urlsplit(page.url).query)["id"]
    page.goto(f"{url}/attention?id={case_id}")
    take(page, "attention", ".up-faithful", height=1200)

    page.goto(f"{url}/scenario?{urlencode({'name': SCENARIO})}")
    take(page, "scenario", "svg.marks", height=1540)

    page.get_by_role("button", name="Present").click()
    take(page, "present", ".up-footnote", height=1100)


def main() -> None:
    IMAGES.mkdir(exist_ok=True)
    # The sidebar would otherwise show the account of whoever takes the pictures.
    os.environ["LOGNAME"] = "Demo worker"
    expect.set_options(timeout=TIMEOUT_MS)
    with empty_workspace(), chromium() as browser, dashboard() as url:
        page = browser.new_page(locale="en-GB")
        page.set_default_timeout(TIMEOUT_MS)
        walk_through(page, url)


if __name__ == "__main__":
    main()

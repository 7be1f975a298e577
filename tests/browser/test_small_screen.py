"""Opens the research pages at the size of an old projector."""

import pytest
from playwright.sync_api import expect


@pytest.fixture(autouse=True)
def small_screen(page):
    page.set_viewport_size({"width": 1024, "height": 768})


def test_the_example_that_the_hint_suggests_is_in_sight(page, server):
    page.goto(f"{server.url}/train")
    expect(page.get_by_role("radio", name="An example")).to_be_in_viewport(ratio=1, timeout=90_000)


def test_a_heads_map_is_not_cut_off(page, server):
    page.goto(f"{server.url}/attention")
    page.get_by_role("tab", name="Layers and heads").click()
    chart = page.locator("svg.marks, canvas.marks").filter(visible=True)
    chart.scroll_into_view_if_needed()
    box = chart.bounding_box()
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth - main.clientWidth") == 0
    assert box["width"] > 400
    assert box["x"] + box["width"] <= 1024

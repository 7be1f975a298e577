from playwright.sync_api import expect

from engine.casework.case import list_cases
from engine.workspace.settings import set_setting
from tests.cases import add_case


def test_a_case_is_read_corrected_and_decided_without_a_mouse(page, server):
    insults = {3: "you idiot", 7: "what a loser", 150: "idiot again"}
    add_case(*(insults.get(number, f"line {number}") for number in range(160)), title="Rude")
    add_case("hello", title="Friendly")
    set_setting("blur", True)
    focused = page.locator(":focus")

    def press(*keys):
        expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
        for key in keys:
            page.keyboard.press(key)

    page.set_viewport_size({"width": 1366, "height": 600})
    page.goto(server.url)
    page.wait_for_function(
        "window.upstanderKeys && window.upstanderLinks && document.querySelector('.up-entry')"
    )
    press("j", "Enter")
    expect(page.locator(".up-focus")).to_contain_text("you idiot")

    press("j", "j", "u")
    expect(focused).to_contain_text("what a loser")
    expect(focused).to_be_in_viewport()
    expect(page.locator(".up-conversation .up-blur")).to_have_text(["you idiot"])
    press("c")
    expect(page.get_by_role("button", name="Save correction")).to_be_visible()
    press("Tab", "Tab", "Tab", "Space", "Tab", "Tab", "Enter")
    expect(page.locator(".up-message:focus")).to_contain_text("The model said: Flagged")
    press("j")
    expect(focused).to_contain_text("idiot again")

    press("d", "ArrowRight", "Space", "Tab")
    page.keyboard.type("Rang home")
    press("Control+Enter")
    expect(page.get_by_text("The decision is logged.")).to_be_in_viewport()
    press("n")
    expect(page.get_by_role("heading", name="Friendly")).to_be_in_viewport()

    page.locator("a.up-author").click()
    expect(page.get_by_role("heading", name="Chronology")).to_be_visible()
    page.go_back()
    expect(page.get_by_role("heading", name="Friendly")).to_be_visible()
    page.get_by_role("button", name="More").press("Enter")
    expect(page.get_by_text("Delete this case")).to_be_visible()
    press("Shift+Tab")
    expect(focused).to_contain_text("Delete this case")

    rude = next(case for case in list_cases() if case.title == "Rude")
    assert (rude.status, rude.flagged_count) == ("escalated", 2)

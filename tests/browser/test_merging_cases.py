from pathlib import Path

from playwright.sync_api import expect

from engine.casework.case import list_cases

EXPORTS = Path(__file__).parents[1] / "casework/exports_again/merge_closed"


def sizes():
    return sorted(case.message_count for case in list_cases())


def test_a_worker_answers_on_the_add_page_then_undoes_the_merge_and_splits(page, server):
    page.goto(f"{server.url}/add")
    page.locator(".st-key-files input[type=file]").set_input_files([EXPORTS / "a.txt", EXPORTS / "b.txt"])
    page.get_by_role("button", name="Add to the inbox (files: 2)").click()
    expect(page.get_by_text("Lines that they share: 2.")).to_be_visible()
    page.get_by_role("button", name="Yes, merge them").dblclick()
    expect(page.get_by_text("They are now one case.")).to_be_visible()
    assert sizes() == [4]

    page.get_by_role("button", name="Open the case").last.click()
    page.get_by_role("tab", name="Merge and split").click()
    expect(page.get_by_text("Split this case")).to_be_visible()
    page.get_by_role("button", name="Undo this merge").dblclick()
    expect(page.get_by_text("The merge is undone.")).to_be_visible()
    assert sizes() == [3, 3]
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")

    page.locator(".st-key-card-split [data-testid=stDataFrame]").click(position={"x": 16, "y": 85})
    expect(page.get_by_role("button", name="Move to a new case (messages: 1)")).to_be_visible()
    page.get_by_text("Also every message after the last ticked one").click()
    page.get_by_role("button", name="Move to a new case (messages: 2)").dblclick()
    expect(page.get_by_text("Those messages are now case")).to_be_visible()
    assert sizes() == [1, 2, 3]

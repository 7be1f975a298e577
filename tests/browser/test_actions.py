"""Hurried clicks, Back and reload lose no work and do none twice."""

from playwright.sync_api import expect

from engine.casework.case import list_cases, load_case
from engine.lab.data.sources import DataSource
from engine.lab.jobs import start_training
from engine.workspace import jobs, models
from engine.workspace.scenarios import role_names
from tests.browser.wire import Wire
from tests.cases import add_case, thread_file
from tests.scenarios import add_chat
from tests.tiny_models import separable_threads

# Seconds between the two clicks. After the longer pauses the page has been redrawn.
PAUSES = (0, 0.15, 0.4)


def button(page, name):
    return page.get_by_role("button", name=name).last


def settle(page):
    """Wait until a second click, had it counted, would have had its effect."""
    page.wait_for_timeout(500)
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


def click_twice(target, pause, count=2):
    """Click as a mouse does, on one spot. With a `count` of 1 the browser doesn't call it a double click."""
    page = target.page
    settle(page)
    target.hover()
    for number in (1, count):
        page.mouse.down(click_count=number)
        page.mouse.up(click_count=number)
        page.wait_for_timeout(pause * 1000)
    settle(page)


def note_and_reason(page):
    """Streamlit keeps a replaced widget on the page, hidden, until the run ends."""
    return (page.get_by_placeholder(hint).filter(visible=True) for hint in ("Write a note", "Why? A reason"))


def logged(case_id):
    return [(event.kind, event.text) for event in load_case(case_id).events]


def test_a_decision_and_a_note_are_logged_once_and_no_case_is_skipped(page, server):
    titles = ["one", "two", "three", "four", "five"]
    ids = [add_case(f"{title} idiot", title=title) for title in titles]
    note, reason = note_and_reason(page)
    page.goto(f"{server.url}/case?id={ids[0]}")

    for number, pause in enumerate(PAUSES):
        expect(page.locator("h1")).to_have_text(titles[number])
        settle(page)
        page.get_by_text("Escalated", exact=True).click()
        reason.fill("Told the lead")
        note.fill("Rang home")
        click_twice(button(page, "Save decision"), pause)
        expect(page.get_by_text("The decision is logged.")).to_be_visible()
        expect(page.locator(".up-error")).to_have_count(0)
        expect(reason).to_have_value("")
        note.fill("Rang again")
        click_twice(button(page, "Next case"), pause)
        assert logged(ids[number]) == [
            ("note", "Rang home"),
            ("decision", "Told the lead"),
            ("note", "Rang again"),
        ]

    # An impatient click that the browser lets through is still the same decision.
    expect(page.locator("h1")).to_have_text("four")
    settle(page)
    page.get_by_text("Escalated", exact=True).click()
    reason.fill("Told the lead")
    button(page, "Save decision").evaluate("(each) => (each.click(), setTimeout(() => each.click(), 5))")
    expect(page.get_by_text("The decision is logged.")).to_be_visible()
    settle(page)
    assert logged(ids[3]) == [("decision", "Told the lead")]

    button(page, "More").click()
    click_twice(page.get_by_text("Keep past the retention period"), 0.15)
    assert logged(ids[3])[1:] == [("hold", "")]
    page.get_by_text("Keep past the retention period").click()
    settle(page)
    page.get_by_text("Delete this case").click()
    click_twice(button(page, "Delete for good"), 0.15)
    expect(page.get_by_text("Cases deleted: 1.")).to_be_visible()
    assert [case.title for case in list_cases()] == ["five", "one", "two", "three"]


def test_half_written_words_survive_back_and_reload_and_are_never_stored(page, server, workspace_folder):
    case_id, _other = add_case("idiot loser", title="Rude"), add_case("hello", title="Friendly")
    note, reason = note_and_reason(page)
    page.goto(server.url)
    page.locator(".up-entry").first.click()

    reason.press_sequentially("Marisol asked")
    note.press_sequentially("Marisol said")
    page.go_back()
    expect(page.get_by_role("heading", name="Inbox")).to_be_visible()
    page.locator(".up-entry").first.click()
    expect(reason).to_have_value("Marisol asked")
    expect(note).to_have_value("Marisol said")

    note.press("End")
    note.press_sequentially(" that")
    page.reload()
    expect(reason).to_have_value("Marisol asked")
    expect(note).to_have_value("Marisol said that")
    stored = page.evaluate("JSON.stringify([localStorage, sessionStorage, history.state, location.href])")
    assert "Marisol" not in stored + str(page.context.storage_state(indexed_db=True))
    for path in (*workspace_folder.rglob("*"), server.log):
        assert not path.is_file() or b"Marisol" not in path.read_bytes()

    note.press("End")
    note.press_sequentially(" twice")
    click_twice(button(page, "Save note"), 0)
    assert logged(case_id) == [("note", "Marisol said that twice")]
    page.reload()
    expect(reason).to_have_value("Marisol asked")
    expect(note).to_have_value("")
    button(page, "Next case").click()
    expect(page.locator("h1")).to_have_text("Friendly")
    settle(page)
    expect(reason).to_have_value("")


def test_next_case_keeps_its_place_after_a_lower_grade_and_each_form_is_saved_once(page, server):
    titles = ["one", "two", "three"]
    for title in titles:
        add_case(f"{title} idiot", title=title)
    page.goto(server.url)
    page.locator(".up-entry").nth(1).click()
    button(page, "Change grade").click()
    page.get_by_test_id("stPopoverBody").get_by_text("No bullying").click()
    page.get_by_label("Why this grade?").fill("Banter")
    click_twice(button(page, "Save grade"), 0.15)
    expect(page.locator(".up-event")).to_have_count(1)
    page.reload()
    button(page, "Next case").click()
    expect(page.locator("h1")).to_have_text("three")

    page.locator(".up-message").hover()
    page.get_by_text("Change flag or cues").click()
    page.get_by_role("dialog").get_by_text("Exclusion").click()
    page.get_by_label("Why? (optional)").press_sequentially("Left out")
    click_twice(button(page, "Save correction"), 0.15)
    expect(page.get_by_role("dialog")).to_be_hidden()
    expect(page.locator(".up-event b")).to_have_text(["Message's cues set to: Exclusion"])

    button(page, "Inbox").click()
    page.locator("[class*=st-key-tick-] label").first.click()
    button(page, "Decide").click()
    page.get_by_test_id("stPopoverBody").get_by_text("Closed").click()
    page.get_by_role("textbox", name="Reason").press_sequentially("Dealt with")
    click_twice(button(page, "Save decision"), 0.15)
    expect(page.locator(".up-entry")).to_have_count(2)
    assert sum(logged(case.id).count(("decision", "Dealt with")) for case in list_cases()) == 1


def test_removing_a_run_or_a_model_spares_the_next_and_train_starts_one_run(page, server, inline_jobs):
    source = DataSource(name="graded.jsonl", content=thread_file(*separable_threads(40)))
    for _run in range(3):
        start_training(source, source.load(), "majority")
    page.goto(f"{server.url}/train")

    for left, (pause, count) in [(2, (0, 2)), (1, (0.4, 1))]:
        page.get_by_role("tab", name="Your models").click()
        button(page, "Remove").click()
        click_twice(button(page, "Remove it for good"), pause, count)
        expect(page.get_by_text("Remove it for good")).to_be_hidden()
        page.get_by_role("tab", name="Train a model").click()
        button(page, "Delete").click()
        click_twice(button(page, "Delete this run"), pause, count)
        expect(page.get_by_text("Delete this run")).to_be_hidden()
        assert (len(jobs.list_jobs("train")), len(models.own_models())) == (left, left)

    page.get_by_role("radio", name="An example").click()
    page.get_by_role("spinbutton", name="Seed").fill("7")
    click_twice(page.get_by_role("button", name="Train"), 0.15)
    expect(button(page, "Cancel")).to_be_visible()
    started, *older = jobs.list_jobs("train")
    jobs.delete(started.id)
    assert (started.arguments["options"]["seed"], len(older)) == (7, 1)


def test_a_scenario_loses_one_key_event_at_a_time_and_a_role_can_be_renamed_again(page, server):
    add_chat()
    page.goto(f"{server.url}/scenario")
    page.get_by_role("tab", name="Key events").click()
    for number in range(4):
        page.get_by_role("textbox", name="What happened").fill(f"Talk {number}")
        click_twice(button(page, "Add event"), 0)
        expect(page.get_by_role("button", name="Remove")).to_have_count(number + 1)
    for left, pause in zip((3, 2, 1), PAUSES, strict=True):
        click_twice(page.get_by_role("button", name="Remove").first, pause)
        expect(page.get_by_role("button", name="Remove")).to_have_count(left)
    expect(page.get_by_role("heading", name="1: Talk 3")).to_be_visible()

    page.get_by_role("tab", name="Roles").click()
    page.get_by_role("combobox", name="Role").first.click()
    page.get_by_role("option", name="Target").click()
    expect(page.get_by_role("heading", name="Target")).to_be_visible()
    page.get_by_text("Rename this role").click()
    for name in ("Picked on", "Singled out"):
        page.get_by_label("Name, in every scenario").fill(name)
        page.get_by_role("button", name="Rename").click()
        expect(page.get_by_role("heading", name=name)).to_be_visible()
        settle(page)
    assert role_names() == {"target": "Singled out"}

    page.get_by_role("button", name="Group threads").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_text("All the threads found").click()
    settle(page)
    dialog.get_by_role("combobox", name="Scenario").fill("Year 8")
    page.get_by_role("option", name="Year 8").click()
    click_twice(dialog.get_by_role("button", name="Group threads"), 0.15)
    expect(dialog).to_be_hidden()
    expect(page).to_have_url(f"{server.url}/scenario?section=Roles&name=Year+8")


def test_a_late_click_does_not_bring_a_dialog_onto_a_page_that_ends_early(page, server):
    add_case("hello")
    wire = Wire(page)
    page.goto(f"{server.url}/scenario")
    button(page, "Group threads").click()
    page.get_by_text("All the threads found").click()
    settle(page)
    click = wire.sent[-1]
    page.keyboard.press("Escape")
    page.get_by_role("link", name="Pupils").click()
    expect(page.get_by_role("heading", name="Pupils")).to_be_visible()
    settle(page)
    assert b"Search the threads" not in wire.answer_to(click)
    expect(page.get_by_role("heading", name="Pupils")).to_be_visible()

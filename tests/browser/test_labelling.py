from playwright.sync_api import expect

from engine.lab.labelling.results import tally_of
from engine.workspace.accounts import SOLE_USER
from tests.builders import make_thread
from tests.labelling_sets import sorted_set

MARKUP = "f**k ![x](y) <b>you</b> &amp; me"


def test_fast_keys_each_label_their_own_message_and_a_blind_second_rater_s_disagreement_is_settled(
    page, server
):
    set_id = sorted_set(make_thread(MARKUP, *(f"line {at}" for at in range(1, 40))))

    def open_as(tab, rater, first):
        tab.goto(f"{server.url}/label?set={set_id}&rater={rater}")
        expect(tab.locator("[data-part=asked]")).to_contain_text(first)

    def saved(tab, count):
        expect(tab.locator(".up-deck header")).to_contain_text(f": {count}Saved")

    open_as(page, "Ann", MARKUP)
    page.keyboard.type("yn" * 10)
    page.keyboard.press("ArrowLeft")
    expect(page.locator("[aria-pressed=true]")).to_contain_text("Not abusive")
    page.keyboard.type("s")
    # The page is left before the server has confirmed anything.
    page.on("dialog", lambda dialog: dialog.accept())
    open_as(page, "Ann", "line 20")
    page.keyboard.down("y")
    page.keyboard.down("y")
    page.keyboard.up("y")
    page.locator("[data-answer=harmless]").dblclick()
    saved(page, "22 of 40")

    other = page.context.new_page()
    open_as(other, "Bo", MARKUP)
    expect(other.locator("[aria-pressed=true]")).to_have_count(0)
    other.keyboard.type("yy")
    saved(other, "2 of 40")
    other.get_by_role("tab", name="Settle disagreements").click()
    expect(other.locator("[data-part=asked]")).to_contain_text("Ann: not abusive · Bo: abusive")
    other.keyboard.type("n")
    saved(other, "1 of 1")

    tally = tally_of(set_id, SOLE_USER)
    own = [*["abusive", "harmless"] * 9, "abusive", "unsure", "abusive", "harmless"]
    assert tally.answers == {"Ann": dict(enumerate(own)), "Bo": {0: "abusive", 1: "abusive"}}
    assert tally.settled == {1: "harmless"}

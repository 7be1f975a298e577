from datetime import date

from engine.casework import actions, decisions, importing, inbox
from engine.casework.case import list_cases
from engine.readers import ReadOptions, read
from engine.workspace import job_process, jobs
from engine.workspace.audit import access_log
from engine.workspace.settings import set_setting
from tests.cases import UNREADABLE, add_case, scoring_by_words
from tests.pages import action, box


def in_order(text, *parts):
    places = [text.index(part) for part in parts]
    return places == sorted(places)


def test_an_empty_workspace_offers_a_demo_that_is_marked_and_can_be_removed(open_page, shown):
    with scoring_by_words():
        app = action(open_page(), "demo").click().run()
    assert "Invented demo" in shown(app)
    assert {case.demo for case in list_cases()} == {True}

    own = add_case("hello")
    action(app, "remove-demo").click().run()
    assert [case.id for case in list_cases()] == [own]


def test_urgent_ranked_and_unassessed_cases_stand_apart(open_page, shown):
    add_case(UNREADABLE, title="Foreign")
    add_case("hello", title="Friendly")
    add_case("idiot", "loser", title="Rude")
    add_case("I will hurt you", title="Frightening")
    expected = ("Read these now", "Frightening", "Ranked", "Rude", "Friendly", "make them safe", "Foreign")
    assert in_order(shown(open_page()), *expected)


def test_search_and_a_count_s_link_narrow_the_list(open_page, shown):
    add_case("你真噁心", title="Rude")
    add_case("hello", title="Friendly")
    searched = shown(open_page().text_input(key="filter-search").set_value("恶心").run())
    assert ("你真噁心" in searched, "Friendly" in searched) == (True, False)
    linked = shown(open_page(only="none"))
    assert ("Rude" in linked, "Friendly" in linked) == (False, True)


def test_a_bulk_decision_needs_a_reason_and_reaches_only_what_the_filters_show(open_page, shown):
    hidden, first, _second = add_case("other"), add_case("lunch one"), add_case("lunch two")
    app = open_page().checkbox(key=f"tick-{hidden}").check().run()
    app.text_input(key="filter-search").set_value("lunch").run()
    app.checkbox(key=f"tick-{first}").check().run().button(key="bulk-all").click().run()
    app.pills(key="bulk-status").set_value("no_action")
    action(app, "bulk-decide").click().run()
    assert "Give a reason" in app.bottom.get("html")[0].proto.body

    box(app, "bulk").set_value("Only about lunch")
    action(app, "bulk-decide").click().run()

    assert [case.status for case in list_cases()] == ["new", "no_action", "no_action"]
    assert app.toast[0].value == "Cases changed: 2."


def test_the_first_import_shows_in_place_of_the_welcome(open_page, shown, monkeypatch):
    monkeypatch.setattr(jobs, "_spawn", lambda job_id: None)
    importing.start_import([], None)
    app = open_page()
    assert "Welcome" not in shown(app)
    assert "Grading and saving" in app.get("progress")[0].proto.text


def test_an_import_that_ends_while_the_inbox_is_drawn_is_shown(open_page, shown, monkeypatch):
    monkeypatch.setattr(jobs, "_spawn", lambda job_id: None)
    job_id = importing.start_import([read(b"text\nyou idiot", "sheet.csv", ReadOptions())], None)
    choices = inbox.choices

    def outdated_at_once():
        known = choices()
        job_process.run(job_id)
        return known

    monkeypatch.setattr(inbox, "choices", outdated_at_once)
    with scoring_by_words():
        assert "you idiot" in shown(open_page())


def test_cases_with_older_scores_are_offered_for_rescoring(open_page, shown):
    add_case("hello")
    with scoring_by_words("words@1"):
        assert "Score them again" not in shown(open_page())
    with scoring_by_words("words@1.2"):
        assert "an earlier version: 1. Score them again" in shown(open_page())


def test_handled_cases_come_last_and_are_never_the_first_to_open(open_page, shown):
    escalated = add_case("I will hurt you", title="Frightening")
    decisions.decide({escalated: None}, "escalated", "Told the lead", who="Ana")
    app = open_page()
    (first,) = (button for button in app.button if button.label == "Open the first case")
    assert (first.disabled, app.success[0].value) == (True, "No case is waiting for a decision.")
    add_case("hello", title="Friendly")
    add_case("tomorrow I hurt you", title="Waiting")
    assert in_order(shown(open_page()), "Waiting", "Friendly", "Already decided", "Frightening")
    app = open_page(only="urgent")
    assert [title in shown(app) for title in ("Waiting", "Friendly", "Frightening")] == [True, False, False]
    assert "Friendly" in shown(app.button(key="clear-filters").click().run())


def test_a_quotation_is_logged_once_a_day_and_each_visit_s_search_too(open_page):
    ids = add_case("you idiot"), add_case("hello")
    for _visit in range(2):
        open_page().text_input(key="filter-search").set_value("idiot").run().run()
    assert [[access.action for access in access_log(one)] for one in ids] == [
        ["listing", "search", "search"],
        ["listing"],
    ]


def test_hiding_names_covers_actions_and_groups(open_page, shown):
    case_id = add_case("you idiot", authors=["Marisol"])
    actions.add_action(case_id, "Ring Marisol's aunt", owner="zorblat", due=date.today(), who="Ana")
    decisions.set_group([case_id], "Marisol's class", who="Ana")
    set_setting("pseudonymise", True)
    for app in (open_page(), open_page("case", id=case_id)):
        options = [option for box in app.selectbox for option in box.options]
        sent = shown(app) + str(options)
        assert ("aunt" in sent, "Marisol" in sent, "zorblat" in sent) == (True, False, False)

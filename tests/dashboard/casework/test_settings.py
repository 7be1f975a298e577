from datetime import UTC, datetime, timedelta
from io import BytesIO

from engine.casework import decisions, retention
from engine.casework.case import list_cases
from engine.workspace import cases, database
from engine.workspace.backups import kept_copies
from engine.workspace.settings import preferences, set_setting
from tests.cases import add_case, scoring_by_words
from tests.pages import action


def add_old_closed_case():
    case_id = add_case("hello")
    decisions.decide({case_id: None}, "closed", "Done", who="Ana")
    with database.writing() as db:
        cases.update_case(db, case_id, last_activity=datetime.now(UTC) - timedelta(days=400))


def test_contacts_are_saved(open_page):
    app = open_page("settings")
    app.text_area(key="contacts").set_value("Ms Lee, room 4")
    action(app, "save-urgent").click().run()
    assert (preferences().contacts, preferences().checklist) == ("Ms Lee, room 4", "")


def test_a_retention_period_warns_before_it_deletes(open_page):
    add_old_closed_case()
    app = open_page("settings").toggle(key="retain").set_value(True).run()
    assert (app.warning[0].value.endswith(": 1."), len(list_cases())) == (True, 1)
    action(app, "save-retention").click().run()
    assert (preferences().retention_days, list_cases()) == (365, [])


def test_opening_the_dashboard_applies_the_retention_period(open_page, shown):
    add_old_closed_case()
    set_setting("retention_days", 365)
    assert "Cases deleted: 1." in shown(open_page())


def test_a_newer_model_can_score_the_cases_again(open_page, inline_jobs):
    add_case("hello")
    with scoring_by_words("words@2"):
        action(open_page("settings"), "rescore").click().run()
    assert list_cases()[0].model == "words@2"


def test_a_backup_restores_and_anything_else_is_refused(open_page, shown):
    backup = retention.backup_bytes()
    add_case("hello")
    app = open_page("settings").file_uploader(key="backup").upload("**a**.txt", b"words").run()
    assert "**a**.txt is not an Upstander backup" in shown(action(app, "restore").click().run())
    app = open_page("settings").file_uploader(key="backup").upload("monday", backup).run()
    action(app, "restore").click().run()
    assert list_cases() == []


def test_a_kept_copy_says_that_it_has_a_deleted_case_and_can_be_put_back_or_removed(open_page):
    case_id = add_case("hello")
    retention.restore_file(BytesIO(retention.backup_bytes()), "monday", who="Kim")
    retention.delete_cases([case_id], who="Kim")
    (first,) = kept_copies()
    app = open_page("settings")
    assert [warning.value for warning in app.warning] == ["Deleted cases that are still in it: 1."]
    action(app, "restore", first.name).click().run()
    assert [case.id for case in list_cases()] == [case_id]
    action(open_page("settings"), "remove-copy", first.name).click().run()
    assert [copy.contents.cases for copy in kept_copies()] == [[]]

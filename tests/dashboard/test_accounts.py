"""What each kind of account gets from each page."""

import shutil
from pathlib import Path

import pytest

from dashboard.navigation import SECTIONS, page_file
from engine.casework import decisions
from engine.casework.case import load_case, scenario_names
from engine.errors import AccessError
from engine.lab.jobs import fresh_name
from engine.roles.figures import Wording
from engine.roles.scenarios import open_scenario
from engine.roles.slides import mixes_of
from engine.threads import Message, Profile, Thread
from engine.workspace import accounts, jobs, models
from engine.workspace.audit import access_log
from engine.workspace.settings import preferences
from tests.cases import add
from tests.pages import action, box
from tests.team import claims, turn_on_sign_in

DASHBOARD = Path(__file__).parents[2] / "dashboard"
FOR_ALL = {"overview", "scenario", "scenarios", "present"}
OPEN_TO = {
    "wen": {"inbox", "case", "person", "brief", "add", "settings", *FOR_ALL},
    "rei": {"attention", "compare", "label", "train", "text_lab", "clustering", *FOR_ALL},
    "vy": FOR_ALL,
}
PAGES = sorted(set().union(*OPEN_TO.values()))
REFUSAL = "Your account can't open this."
NAMES = ("Marisol", "Torvald", "Quillon", "Ysolde", "Bramwell", "Odalys", "Fenwick", "Isaura")


@pytest.fixture
def case_id():
    lines = ("Marisol you idiot with your giraffe socks", "see you at lunch", "leave Marisol alone")
    messages = tuple(
        Message(id=f"m{at}", author=f"u{at % len(NAMES)}", text=lines[at % 3]) for at in range(1, 25)
    )
    profiles = {f"u{at}": Profile(name=name) for at, name in enumerate(NAMES)}
    thread = Thread(
        id="t", title="Marisol's chat", scenario="On Marisol", messages=messages, profiles=profiles
    )
    (case_id,) = add(thread).new
    turn_on_sign_in()
    return case_id


def everything_sent(app):
    """With widgets' options, tables and charts, which a reader of the page's text would miss."""
    return "\n".join(str(getattr(node, "proto", "")) for node in app) + str(dict(app.query_params))


def test_the_tables_here_and_in_the_dashboard_cover_every_page():
    files = {path.parent.name for path in DASHBOARD.glob("views/*/*/page.py")}
    assert files == set(PAGES) == {view.name for section in SECTIONS for view in section.views}


def test_files_leave_a_page_in_one_way_only():
    sources = {path.name: path.read_text(encoding="utf-8") for path in DASHBOARD.rglob("*.py")}
    assert [name for name, source in sources.items() if "download_button(" in source] == ["download.py"]


@pytest.mark.parametrize("page", PAGES)
def test_each_page_gives_each_account_its_own_and_no_more(open_page, shown, case_id, page):
    for name, pages in OPEN_TO.items():
        app = open_page(page, user=claims(name), id=case_id)
        sent = everything_sent(app)
        # Those without an inbox are taken to their own first page.
        assert (REFUSAL in shown(app)) == (page not in pages | {"inbox"})
        if name != "wen":
            assert [each for each in NAMES if each in sent] == []
        if name == "vy":
            assert "giraffe" not in sent
        if (name, page) in (("wen", "case"), ("rei", "attention")):
            assert "giraffe" in sent


@pytest.mark.parametrize(
    ("user", "words"),
    [
        ({}, "Sign in with"),
        (claims("wen", iat=0), "Sign in with"),
        (claims("eve"), "has no account here"),
        (claims("wen", email_verified=None), "hasn't verified wen@example.org"),
        (claims("wen", email=None), "didn't send “email”"),
    ],
)
def test_without_an_account_there_is_only_the_sign_in_page(open_page, shown, case_id, user, words):
    for page in PAGES:
        app = open_page(page, user=user, id=case_id)
        assert words in shown(app)
        assert "Marisol" not in everything_sent(app)
    assert access_log() == []


def test_views_and_decisions_are_logged_under_the_signed_in_name(open_page, case_id):
    app = open_page("case", user=claims("wen"), id=case_id)
    app.pills(key=f"status-{case_id}").set_value("closed")
    box(app, "reason").set_value("Spoke to the class")
    action(app, "decide").click().run()
    open_page("attention", user=claims("rei"), id=case_id)
    assert [(event.kind, event.who) for event in load_case(case_id).events] == [
        ("decision", "wen@example.org")
    ]
    logged = dict.fromkeys((access.who, access.action) for access in access_log(case_id))
    assert list(logged) == [
        ("wen@example.org", "listing"),
        ("wen@example.org", "view"),
        ("rei@example.org", "lab"),
    ]
    assert [access.action for access in access_log(case_id)].count("view") == 1


def test_someone_taken_off_the_list_can_neither_read_on_nor_decide(open_page, case_id):
    app = open_page("case", user=claims("wen"), id=case_id)
    turn_on_sign_in(workers=[])
    app.pills(key=f"status-{case_id}").set_value("closed")
    box(app, "reason").set_value("Spoke to the class")
    action(app, "decide").click().run()
    assert "giraffe" not in everything_sent(app)
    assert load_case(case_id).events == []


@pytest.mark.parametrize("change", ["nothing", "taken off", "made a viewer", "signed out", "broken file"])
def test_a_click_counts_only_while_the_account_has_what_it_had(open_page, case_id, change):
    app = open_page(user=claims("wen"))
    # This toggle's callback doesn't ask who is there.
    click = app.toggle(key="preference-blur").set_value(True).root.get_widget_states()
    file = accounts.settings_file()
    if change in ("taken off", "made a viewer"):
        turn_on_sign_in(workers=[])
    if change == "made a viewer":
        file.write_text(file.read_text().replace("vy@", "wen@"))
    if change == "signed out":
        app.user["iat"] -= 14 * 3600
    if change == "broken file":
        file.write_text("[")
    assert not app._run(click).exception
    assert preferences("wen@example.org").blur == (change == "nothing")


def test_a_decision_typed_as_the_sign_in_runs_out_is_saved(open_page, shown, case_id):
    app = open_page("case", user=claims("wen"), id=case_id)
    app.user["iat"] -= 12.5 * 3600
    app.pills(key=f"status-{case_id}").set_value("closed")
    box(app, "reason").set_value("Spoke to the class")
    action(app, "decide").click().run()
    assert "Sign in with" in shown(app)
    assert [event.text for event in load_case(case_id).events] == ["Spoke to the class"]


def test_coming_back_to_a_case_is_another_view(open_page, case_id):
    app = open_page("case", user=claims("wen"), id=case_id)
    app.switch_page(page_file("settings")).run().switch_page(page_file("case"))
    app.query_params["id"] = case_id
    app.run()
    assert [access.action for access in access_log(case_id)] == ["listing", "view", "view"]


def test_scenarios_named_after_any_poster_are_hidden_and_stay_apart(open_page):
    for name in ("Quillon", "Bramwell"):
        posters = [name, *(f"u{at}" for at in range(9))]
        messages = tuple(
            Message(id=who, author=who, text=f"what a match {at * len(name)}")
            for at, who in enumerate(posters)
        )
        add(Thread(id=name, scenario=f"About {name}", messages=messages))
    turn_on_sign_in()
    sent = everything_sent(open_page("scenarios", user=claims("vy")))
    assert "Quillon" not in sent and "Bramwell" not in sent
    mixes = mixes_of([open_scenario(name) for name in scenario_names()], Wording())
    assert len({mix.title for mix in mixes}) == 2


def test_one_account_s_choices_are_not_another_s(open_page, case_id):
    open_page(user=claims("wen")).toggle(key="preference-blur").set_value(True).run()
    blurred = [open_page(user=claims(name)).toggle(key="preference-blur").value for name in ("wen", "wyn")]
    assert blurred == [True, False]


def test_a_researcher_s_runs_are_shown_to_nobody_else(open_page, case_id, monkeypatch):
    monkeypatch.setattr(jobs, "_spawn", lambda job_id: None)
    jobs.set_owner(jobs.start("train", "on okapi.csv", {"model": "svm-1"}), "rei@example.org")
    jobs.start("train", "on tapir.csv", {"model": "svm-2"})
    sent = {name: everything_sent(open_page("train", user=claims(name))) for name in ("rei", "ren")}
    assert ("okapi" in sent["rei"], "okapi" in sent["ren"], "tapir" in sent["rei"]) == (True, False, False)


def removals_offered(open_page, name):
    return [
        each for each in open_page("train", user=claims(name)).button if each.label == "Remove it for good"
    ]


def test_only_the_researcher_who_trained_a_model_can_remove_it(open_page, inline_jobs):
    turn_on_sign_in(workers=["ren@example.org"])
    app = open_page("train", user=claims("rei"))
    app.pills(key="lab-kind").set_value("An example").run()
    next(box for box in app.selectbox if box.label == "Model").select("svm").run()
    next(button for button in app.button if button.label == "Train").click().run()
    (run,) = jobs.list_jobs("train")
    assert run.state == "done", run.note
    jobs.delete(run.id)

    assert removals_offered(open_page, "ren") == []
    with pytest.raises(AccessError, match="Only the account that trained svm-1"):
        models.remove("svm-1", accounts.team().account(claims("ren")))
    assert list(models.own_models()) == ["svm-1"]
    removals_offered(open_page, "rei")[0].click().run()
    assert (models.own_models(), models.owners()) == ({}, {})


def test_an_older_model_is_its_run_s_owner_s_or_else_the_team_s(open_page, monkeypatch):
    monkeypatch.setattr(jobs, "_spawn", lambda job_id: None)
    turn_on_sign_in(workers=["ren@example.org"])
    shutil.copytree(Path(__file__).parents[1] / "releases/version-1/models/svm", models.own_folder("svm-1"))
    assert [len(removals_offered(open_page, name)) for name in ("rei", "ren")] == [0, 1]
    jobs.set_owner(jobs.start("train", "svm-1", {"model": "svm-1"}), "rei@example.org")
    assert [len(removals_offered(open_page, name)) for name in ("rei", "ren")] == [1, 0]


def test_a_new_model_does_not_inherit_the_owner_of_an_abandoned_run():
    models.set_owner("svm-1", "rei@example.org")
    assert fresh_name("svm") == "svm-2"


def test_the_access_log_outlives_its_case_and_lists_what_the_commands_did(upstander, case_id, tmp_path):
    upstander("report", case_id, "--out", tmp_path / "report.html", "--pseudonymise")
    upstander("backup", tmp_path / "backup")
    upstander("delete", case_id, "--yes")
    records = upstander("access-log", case_id, "--json").records
    assert [record["action"] for record in records] == ["pseudonymised_report", "backup", "deletion"]
    assert {(record["id"], record["who"]) for record in records} == {(case_id, decisions.usual_worker())}
    assert upstander("access-log", "nothing").code == 2

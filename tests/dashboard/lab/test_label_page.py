from dataclasses import replace

import pytest

from engine.lab.jobs import source_of
from engine.lab.labelling import rating, sets
from engine.workspace import accounts, jobs
from engine.workspace.accounts import SOLE_USER
from engine.workspace.audit import access_log
from tests.builders import make_thread
from tests.cases import add_case, thread_file
from tests.labelling_sets import scoring_as_written, sorted_set
from tests.pages import action
from tests.team import claims, turn_on_sign_in


def sent(app):
    return "\n".join(str(getattr(node, "proto", "")) for node in app)


@pytest.fixture
def idle_jobs(monkeypatch):
    monkeypatch.setattr(jobs, "_spawn", lambda job_id: None)


def test_a_researcher_labels_nameless_copies_of_cases_which_others_see_once_shared(open_page, inline_jobs):
    case_id = add_case(
        "Marisol, nice giraffe socks", "stop", authors=["Torvald", "Marisol"], title="On Marisol"
    )
    turn_on_sign_in()
    app = open_page("label", user=claims("rei"))
    app.segmented_control(key="label-from").set_value("Copies of stored cases").run()
    assert "Marisol" not in sent(app)
    app.text_input(key="label-name").set_value("Spring")
    with scoring_as_written():
        action(app, "make-set").click().run()
    assert "giraffe" in sent(app) and "Marisol" not in sent(app) and "Torvald" not in sent(app)

    owner = accounts.team().account(claims("rei"))
    (made,) = sets.sets_of(owner)
    assert "giraffe" not in sent(open_page("label", user=claims("ren"), set=made.id))
    tab = f"label-tab-{made.id}-{owner.name}"
    app.session_state[tab] = "Agreement and use"
    app.run().multiselect(key=f"label-shared-{made.id}").set_value(["ren@example.org"])
    app.session_state[tab] = "Agreement and use"
    assert not app.run().exception
    assert "giraffe" in sent(open_page("label", user=claims("ren"), set=made.id))
    assert {one.who for one in access_log(case_id)} == {"rei@example.org", "ren@example.org"}


def test_the_link_from_a_set_opens_train_and_adapt_on_its_labels(open_page, idle_jobs):
    set_id = sorted_set(make_thread(*(f"line {at}" for at in range(40))))
    rating.save_answers(set_id, "Ann", [(at, rating.ANSWERS[at % 2]) for at in range(40)], SOLE_USER)
    sorted_set(make_thread("a newer set"))
    app = open_page("train", set=set_id, tab="adapt")
    for kind in ("train", "adapt"):
        action(app, f"start-{kind}").click().run()
        assert len(source_of(jobs.list_jobs(kind)[0]).load().items) == 40


@pytest.mark.parametrize("name", ["chats.jsonl", "chats.csv"])
def test_adapt_takes_a_file_with_no_case_rated(open_page, shown, idle_jobs, name):
    def content(count):
        if name.endswith("csv"):
            return (
                "thread,text,verdict\n" + "".join(f"t{n},line {n},{n % 2}\n" for n in range(count))
            ).encode()
        return thread_file(
            *(replace(make_thread(f"line {n}", id=f"t{n}"), severity="none") for n in range(count))
        )

    app = open_page("train")
    assert action(app, "start-adapt").disabled
    app.segmented_control(key="adapt-kind").set_value("A labelled file").run()
    for count in (3, 8):
        app.file_uploader(key="adapt-file").set_value((name, content(count), "text/plain")).run()
        if name.endswith("csv"):
            next(box for box in app.selectbox if box.label == "Abusive or not").select("verdict").run()
        assert ("but there are 3 in" in shown(app)) == action(app, "start-adapt").disabled == (count == 3)
    action(app, "start-adapt").click().run()
    assert len(source_of(jobs.list_jobs("adapt")[0]).load().threads) == 8

import pytest

from engine.assessments import URGENT
from engine.casework import decisions, ratings, rescoring
from engine.casework.case import list_cases, load_case
from engine.casework.decisions import describe
from engine.casework.training_data import export_training_data
from engine.errors import InputError, WorkspaceError
from engine.readers import read
from tests.builders import make_thread
from tests.cases import add, add_case, scoring_by_words


def summary(case_id):
    return load_case(case_id).summary


@pytest.mark.parametrize("reason", ["", " \n", "\u3000"])
def test_no_action_needs_a_reason_too(reason):
    case_id = add_case("hello")
    with pytest.raises(InputError, match="reason"):
        decisions.decide({case_id: None}, "no_action", reason, who="Ana")
    assert summary(case_id).status == "new"


def test_a_second_window_overwrites_nothing_and_a_bulk_decision_is_all_or_none():
    other, case_id = add_case("hi"), add_case("hello")
    seen = {other: summary(other).revision, case_id: summary(case_id).revision}
    decisions.add_note(case_id, "A note is no conflict", who="Bo")
    decisions.decide({case_id: seen[case_id]}, "escalated", "Worrying", who="Ana")

    with pytest.raises(WorkspaceError, match="another window"):
        decisions.decide(seen, "closed", "Harmless", who="Bo")

    assert (summary(other).status, summary(case_id).status) == ("new", "escalated")


def test_a_worker_s_grade_moves_the_case_and_leaves_the_model_s_beside_it():
    rude, calm = add_case("idiot"), add_case("hello")
    decisions.overrule_grade(calm, "serious", "An in-joke about her brother", who="Ana")
    first = list_cases()[0]
    assert (first.id, first.severity, first.model_severity) == (calm, "serious", "none")
    decisions.overrule_grade(calm, None, "Wrong case", who="Ana")
    assert [case.id for case in list_cases()] == [rude, calm]


def test_an_old_grade_does_not_bury_new_abuse():
    case_id = add_case("idiot")
    decisions.overrule_grade(case_id, "none", "Banter", who="Ana")
    add(make_thread("idiot", "loser", "loser"))
    assert (summary(case_id).severity, load_case(case_id).overrules.grade) == ("serious", "none")


def test_dismissing_or_adding_a_cue_decides_urgency():
    threat, quiet = add_case("I will hurt you"), add_case("goodbye everyone")
    decisions.overrule_message(threat, "m1", cues=[], who="Ana")
    decisions.overrule_message(quiet, "m1", cues=["self_harm"], who="Ana")
    first, second = list_cases()
    assert [(first.id, first.urgent), (second.id, second.urgent)] == [(quiet, True), (threat, False)]
    assert first.priority >= URGENT > second.priority
    case = load_case(threat)
    assert (case.machine.messages[0].cues, case.assessment.messages[0].cues) == (("threat",), ())


@pytest.fixture
def worked_case():
    case_id = add_case("idiot", "hello")
    decisions.decide({case_id: None}, "reviewing", "Looking", who="Ana")
    decisions.assign({case_id: None}, "Bo", who="Ana")
    decisions.overrule_grade(case_id, "medium", "Ongoing", who="Ana")
    decisions.overrule_message(case_id, "m2", flagged=True, cues=["exclusion", "threat"], who="Ana")
    ratings.rate(case_id, "Bo", (3, 3, 2))
    return case_id


def test_the_log_tells_everything_in_order(worked_case):
    assert [(event.who, str(describe(event))) for event in load_case(worked_case).events] == [
        ("Ana", "Decision: Reviewing"),
        ("Ana", "Assigned to Bo"),
        ("Ana", "Grade set to: Medium"),
        ("Ana", "Message marked as abusive"),
        ("Ana", "Message's cues set to: Threat · Exclusion"),
        ("Bo", "Rated intent, repetition and aggression: 3 + 3 + 2"),
    ]


def test_rescoring_never_touches_people_s_work(worked_case):
    before = load_case(worked_case)
    with scoring_by_words("words@2"):
        assert (rescoring.rescore(), rescoring.outdated_cases()) == (1, [])
    after = load_case(worked_case)
    assert after.assessment.model == "words@2"
    assert (after.events, after.overrules, after.thread) == (before.events, before.overrules, before.thread)
    assert (after.summary.status, after.summary.severity) == ("reviewing", "medium")


def test_training_data_holds_people_s_labels_and_none_of_the_model_s(worked_case):
    add_case("loser", id="untouched")
    (thread,) = read(export_training_data(), "training.jsonl").threads
    assert (thread.id, thread.severity) == (worked_case, "serious")
    assert [message.abusive for message in thread.messages] == [None, True]

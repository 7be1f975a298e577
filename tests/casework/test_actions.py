from datetime import UTC, date, datetime, timedelta

import pytest

from engine.casework import actions, decisions, merging, retention
from engine.casework.case import load_case
from engine.casework.decisions import describe
from engine.casework.report.build import case_report
from engine.errors import InputError
from engine.workspace import cases, database
from tests.builders import make_thread
from tests.cases import add, add_case, scoring_by_words

MARCH = date(2031, 3, 4)


def log(case_id):
    return [(str(describe(event)), event.text) for event in load_case(case_id).events]


def plan(case_id, what="Ring home", owner="Ana", due=MARCH):
    return actions.add_action(case_id, what, owner=owner, due=due, who="Ana")


def test_an_action_is_planned_changed_done_and_withdrawn_in_the_log():
    case_id, yesterday = add_case("idiot"), date.today() - timedelta(days=1)
    first, second = plan(case_id), plan(case_id, "See the class", due=yesterday)
    assert [(one.id, one.overdue) for one in actions.actions_of(case_id)] == [(second, True), (first, False)]

    actions.change_action(first, owner="Mr Okafor", due=date(2031, 3, 9), who="Ana")
    actions.mark_done(second, on=yesterday, who="Ana")
    actions.mark_done(second, who="Bo")
    actions.drop_action(first, who="Ana")

    (left,) = actions.actions_of(case_id)
    assert (left.done_at.astimezone().date(), left.overdue) == (yesterday, False)
    assert log(case_id) == [
        ("Action for Ana, by 2031-03-04", "Ring home"),
        (f"Action for Ana, by {yesterday}", "See the class"),
        ("Action changed: for Mr Okafor, by 2031-03-09", "Ring home"),
        (f"Action done on {yesterday}", "See the class"),
        ("Action withdrawn", "Ring home"),
    ]
    with pytest.raises(InputError, match="withdrawn"):
        actions.mark_done(first, who="Ana")
    with pytest.raises(InputError, match="still to come"):
        actions.mark_done(second, on=MARCH, who="Ana")


@pytest.mark.parametrize("missing", [{"what": " "}, {"owner": None}, {"due": None}])
def test_an_action_needs_what_who_and_when(missing):
    case_id = add_case("idiot")
    with pytest.raises(InputError, match="what is to be done"):
        plan(case_id, **missing)
    assert (actions.actions_of(case_id), log(case_id)) == ([], [])


def test_passing_a_case_on_takes_a_handover_note_even_by_way_of_nobody():
    case_id = add_case("idiot")
    decisions.assign({case_id: None}, "Ana", who="Bo")
    for _assigned in range(2):
        with pytest.raises(InputError, match="handover note"):
            decisions.assign({case_id: None}, "Cal", who="Ana")
        decisions.assign({case_id: None}, None, who="Ana")
    assert not decisions.needs_handover(case_id, "Cal", who="Cal")
    decisions.assign({case_id: None}, "Cal", who="Ana", handover="Mum knows")
    assert log(case_id)[-1] == ("Assigned to Cal", "Mum knows")


def test_an_outcome_and_a_kind_go_with_closing_and_never_contradict_each_other():
    case_id = add_case("idiot")

    def decide(status, **ending):
        decisions.decide({case_id: None}, status, "Why", who="Ana", **ending)
        summary = load_case(case_id).summary
        return summary.outcome, summary.bullying_kind

    assert decide("closed", outcome="stopped", bullying_kind="insults") == ("stopped", "insults")
    assert decide("closed") == ("stopped", "insults")
    assert decide("reviewing") == decide("closed") == (None, "insults")
    assert decide("closed", outcome="not_bullying") == ("not_bullying", None)
    assert decide("closed", bullying_kind="rumours") == (None, "rumours")
    for status, ending, cause in [
        ("escalated", {"outcome": "stopped"}, "only with closing"),
        ("closed", {"outcome": "gone"}, "gone is unknown"),
        ("closed", {"outcome": "unproven", "bullying_kind": "insults"}, "leave the kind empty"),
    ]:
        with pytest.raises(InputError, match=cause):
            decide(status, **ending)


def test_a_group_keeps_its_first_spelling_and_outlasts_a_longer_export():
    lines = ["did you do the maths homework", "you idiot, of course not", "then copy mine at lunch"]
    (first,) = add(make_thread(*lines[:2]), group=" Year  8B ").new
    (second,) = add(make_thread("hello", id="other"), group="year 8b").new
    plan(first)
    assert add(make_thread(*lines)).extended == [first]
    assert [load_case(one).summary.group for one in (first, second)] == ["Year 8B"] * 2
    assert len(actions.actions_of(first)) == 1


def test_a_merge_keeps_both_cases_plans_and_its_undoing_gives_them_back():
    earlier, later = add_case("you idiot", id="a"), add_case("what a loser", id="b")
    own, other = plan(earlier), plan(later, "See the class")
    actions.set_review(later, MARCH, who="Ana")
    decisions.set_group([later], "8B", who="Ana")
    with scoring_by_words():
        merging.merge_cases(earlier, later, who="Ana")
        merged = load_case(earlier).summary
        assert (merged.group, merged.review_on, len(actions.actions_of(earlier))) == ("8B", MARCH, 2)
        actions.mark_done(other, who="Ana")
        merging.undo_merge(earlier, who="Ana")
    apart = [[(one.id, bool(one.done_at)) for one in actions.actions_of(id)] for id in (earlier, later)]
    assert apart == [[(own, False)], [(other, True)]]
    assert [load_case(id).summary.review_on for id in (earlier, later)] == [None, MARCH]


def test_retention_spares_a_case_with_something_left_to_do_and_deletion_takes_its_plan(workspace_folder):
    ids = planned, reviewed, _idle = [add_case(f"case {name}", id=name) for name in "abc"]
    plan(planned, "Ring Quillon's aunt")
    actions.set_review(reviewed, MARCH, who="Ana")
    decisions.decide(dict.fromkeys(ids), "closed", "Done", who="Ana")
    with database.writing() as db:
        for case_id in ids:
            cases.update_case(db, case_id, last_activity=datetime.now(UTC) - timedelta(days=40))
    assert retention.expiring(30) == 1
    retention.delete_cases([planned], who="Ana")
    assert not any(b"Quillon" in path.read_bytes() for path in workspace_folder.glob("workspace.sqlite*"))


def test_a_report_with_names_hidden_hides_who_has_an_action_and_the_group():
    (case_id,) = add(make_thread("you idiot"), group="Riverside Academy").new
    plan(case_id, owner="zorblat")
    reports = [case_report(case_id, "html", pseudonymise=hidden).decode() for hidden in (False, True)]
    assert [("zorblat" in one, "Riverside" in one) for one in reports] == [(True, True), (False, False)]

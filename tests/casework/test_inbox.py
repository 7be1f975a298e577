from datetime import date, timedelta

import pytest

from engine.casework import actions, decisions
from engine.casework.case import list_cases
from engine.casework.inbox import Filters, ReadingOrder, entries, inbox
from engine.threads import Profile
from engine.workspace import cases, database
from engine.workspace.schema import OPEN
from engine.workspace.settings import set_setting
from tests.builders import make_thread
from tests.cases import DISTRESS, UNREADABLE, add, add_case


@pytest.fixture
def ids():
    threads = [
        make_thread("100% fine", id="calm", profiles={"a1": Profile(name="Mei")}, scenario="Trip"),
        make_thread(UNREADABLE, id="foreign"),
        make_thread("hello", "真噁心", id="slight"),
        make_thread("idiot", "loser", "idiot", id="serious", title="Ｃｌａｓｓ 8B"),
        make_thread("hi", "I will hurt you", id="threat"),
    ]
    return dict(zip([thread.id for thread in threads], add(*threads).new, strict=True))


def found(**filters):
    return [case.thread_id for case in list_cases(Filters(**filters))]


def test_urgent_and_unassessed_cases_stand_apart_from_the_ranked(ids):
    box = inbox(Filters())
    assert box.urgent == [ids["threat"]]
    assert box.ranked == [ids["serious"], ids["slight"], ids["calm"]]
    assert box.not_assessed == [ids["foreign"]]
    assert box.grades == {"serious": 1, "slight": 2, "none": 1, "not_assessed": 1}


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"search": "恶心"}, ["slight"]),
        ({"search": " class 8b "}, ["serious"]),
        ({"search": "MEI"}, ["calm"]),
        ({"search": "%"}, ["calm"]),
        ({"search": "'; --"}, []),
        ({"severities": ["serious", "not_assessed"]}, ["serious", "foreign"]),
        ({"cues": ["threat"]}, ["threat"]),
        ({"languages": ["ko"]}, ["foreign"]),
        ({"scenario": "Trip"}, ["calm"]),
    ],
)
def test_search_and_filters(ids, filters, expected):
    assert found(**filters) == expected


def test_an_entry_quotes_what_the_search_found_or_else_the_worst_line(ids):
    assert entries([ids["threat"]])[0].quote.text == "I will hurt you"
    assert entries([ids["threat"]], "HI")[0].quote.text == "hi"


def test_an_entry_quotes_a_faint_danger_cue_before_exclusion():
    case_id = add_case("not you, loser", DISTRESS)
    decisions.overrule_message(case_id, "m1", cues=["exclusion"], who="Ana")
    assert entries([case_id])[0].quote.text == DISTRESS


def test_cases_are_found_by_assignee_or_the_lack_of_one(ids):
    decisions.assign({ids["calm"]: None}, "Ana", who="Bo")
    assert (found(assignee="Ana"), len(found(assignee=""))) == (["calm"], 4)


def test_urgent_cases_fall_due_sooner_and_decided_ones_never(ids):
    with database.writing() as db:
        for case_id in ids.values():
            since = cases.case_row(db, case_id).waiting_since - timedelta(hours=30)
            cases.update_case(db, case_id, waiting_since=since)
    assert found(overdue=True) == ["threat"]
    set_setting("deadline_hours", 29)
    decisions.decide({ids["threat"]: None}, "escalated", "Told the lead", who="Ana")
    assert found(overdue=True) == ["serious", "slight", "calm", "foreign"]
    assert inbox(Filters()).overdue == 4


def test_the_next_case_follows_even_one_that_was_just_closed(ids):
    decisions.decide({ids["serious"]: None, ids["slight"]: None}, "closed", "Done", who="Ana")
    order = ReadingOrder.around(ids["serious"], Filters(statuses=OPEN))
    assert order.step(ids["serious"], 1) == ids["calm"]
    assert order.step(ids["calm"], -1) == ids["threat"]


def test_the_next_case_ignores_a_change_of_rank_and_takes_in_new_cases(ids):
    order = ReadingOrder.around(ids["serious"], Filters(statuses=OPEN))
    decisions.overrule_grade(ids["serious"], "none", "Banter", who="Ana")
    decisions.overrule_grade(ids["calm"], "serious", "Code words", who="Ana")
    later, urgent = add_case("what a loser you are"), add_case("tomorrow I hurt you badly")
    read = [ids["serious"]]
    for _step in range(6):
        read.append(order.step(read[-1], 1))
    assert read[1:] == [urgent, ids["slight"], ids["calm"], ids["foreign"], later, ids["threat"]]


def test_waiting_cases_come_before_handled_ones_until_new_danger_brings_one_back(ids):
    lines = ["see you behind the gym at four", "I will hurt you there", "I am so tired of all this"]
    escalated = add_case(*lines[:2], id="escalated")
    decisions.decide({escalated: None, ids["threat"]: None}, "escalated", "Told the lead", who="Ana")
    box = inbox(Filters(statuses=OPEN))
    assert (box.first, box.urgent, box.urgent_count) == (ids["serious"], [], 0)
    assert set(box.handled) == {escalated, ids["threat"]}
    assert found()[:4] == ["serious", "slight", "calm", "foreign"]

    add(make_thread(*lines, id="escalated"))

    assert (inbox(Filters()).first, found(urgent=True)) == (escalated, ["escalated"])
    assert entries([escalated])[0].quote.text == lines[2]


def test_actions_and_reviews_coming_due_are_listed_for_everyone_or_for_one_worker(ids):
    today = date.today()
    for name, owner, days in [
        ("calm", "Bo", -1),
        ("slight", "ana", 7),
        ("serious", "Ana", 8),
        ("threat", "Ana", 0),
    ]:
        last = actions.add_action(ids[name], name, owner=owner, due=today + timedelta(days=days), who="Bo")
    actions.mark_done(last, who="Ana")
    actions.set_review(ids["foreign"], today, who="Ana")
    decisions.decide(dict.fromkeys(ids.values()), "closed", "Done", who="Ana")

    def to_do(**filters):
        return [task.what for task in inbox(Filters(statuses=OPEN, **filters)).to_do]

    assert to_do() == to_do(to_do=True) == ["calm", None, "slight"]
    assert (to_do(mine="Ana"), to_do(urgent=True)) == ([None, "slight"], [])
    assert found(mine="Ana") == ["serious", "slight", "foreign"]
    assert inbox(Filters(statuses=OPEN)).first == ids["calm"]
    decisions.assign({ids["foreign"]: None}, "Bo", who="Ana")
    assert to_do(mine="Bo") == ["calm", None]
    actions.mark_reviewed(ids["foreign"], who="Bo")
    assert (to_do(mine="Bo"), found(mine="Bo")) == (["calm"], ["calm", "foreign"])


def test_cases_are_found_by_group_and_by_the_day_of_opening_or_of_a_message(ids):
    decisions.set_group([ids["calm"]], "8B", who="Ana")
    assert (found(group="8B"), len(found(group=""))) == (["calm"], 4)
    thread = make_thread("good morning", "good night", id="dated", minutes=[0, 3 * 24 * 60])
    add(thread)
    today, day = date.today(), thread.messages[1].time.date()
    assert [len(found(**dates)) for dates in ({"since": today, "until": today}, {"until": day})] == [6, 0]
    assert found(since=day, until=day, by_messages=True) == ["dated"]
    assert found(since=day + timedelta(days=1), by_messages=True) == []

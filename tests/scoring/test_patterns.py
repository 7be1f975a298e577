"""The pattern over time and the one priority policy, from scores that the tests set."""

from dataclasses import replace
from datetime import datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.assessments import URGENT, Assessment, Episode, MessageScore
from engine.scoring.patterns import with_lasting_target
from engine.scoring.priority import judge, likeliest
from engine.threads import SEVERITIES, Message, Thread

CALM = {"none": 0.7, "slight": 0.2, "medium": 0.05, "serious": 0.05}
TALK = ["Erin", "Tom", "Priya", "Erin"]


def judged(days, episode="none", **options):
    """A day is a list of lines. A line is its author, then any stance, whom it is aimed at, and a cue."""
    messages, scores = [], []
    for day, lines in enumerate(days):
        for line in lines:
            author, stance, aim, cue = (*line.split(), None, None, None)[:4]
            time = datetime(2026, 10, 1, 17) + timedelta(days=day)
            messages.append(Message(id=f"m{len(messages)}", text="…", author=author, time=time))
            hostile = stance in ("attack", "join")
            scores.append(
                MessageScore(
                    id=messages[-1].id,
                    abuse=0.9 if hostile else 0.1,
                    flagged=hostile,
                    cues=(cue,) if cue else (),
                    stance=stance or "neutral",
                    aimed_at=None if aim == "-" else aim,
                )
            )
    thread = Thread(id="t", messages=tuple(messages), platform="whatsapp")
    start = Assessment(
        id="t",
        model="m@1",
        language="en",
        validity="validated",
        messages=tuple(scores),
        probabilities=CALM,
        episodes=(Episode(first="m0", last=messages[-1].id, severity=episode, priority=0),),
    )
    return thread, judge(thread, start, **options)


def sentences(result):
    return [str(reason.about(result.target)) for reason in result.reasons]


def test_a_month_of_insults_is_serious_although_no_single_day_is():
    days = [[*TALK, f"{('Chloe', 'Jake', 'Leo')[day % 3]} attack Erin"] for day in range(30)]
    days[4].append("Erin protest Jake")
    days[9].append("Erin protest Chloe")
    _, result = judged(days)
    assert (result.severity, result.target, result.urgent) == ("serious", "Erin", False)
    assert sentences(result) == [
        "3 people attacked Erin on 30 days.",
        "Times that Erin objected or asked them to stop: 2.",
    ]
    assert likeliest(result.probabilities) == "serious"
    assert "Erin" not in str(result.reasons[0].phrase)


@pytest.mark.parametrize(("days", "severity"), [(2, "none"), (4, "medium"), (9, "medium"), (10, "serious")])
def test_one_persons_attacks_are_graded_by_how_long_they_last(days, severity):
    assert judged([[*TALK, "Chloe attack Erin"]] * days)[1].severity == severity


def test_a_few_flags_in_a_very_long_chat_or_amid_much_teasing_are_no_pattern():
    attack = [["Tom attack Erin"]] * 4
    assert judged([*attack, TALK * 200])[1].severity == "none"
    assert judged([*attack, ["Tom banter Erin", "Erin banter Tom"] * 6])[1].severity == "none"


def test_attacks_on_different_people_do_not_add_up():
    assert (
        judged([[*TALK, f"Chloe attack {name}"] for name in ("Erin", "Tom", "Priya") * 2])[1].severity
        == "none"
    )


def test_two_against_a_third_is_no_quarrel_but_two_trading_attacks_is():
    _, ganging = judged([["Erin", "Tom attack Erin", "Leo join Erin"] * 3], "medium")
    _, quarrel = judged([["Erin attack Tom", "Tom attack Erin"] * 3], "medium")
    assert (ganging.target, sentences(ganging)) == ("Erin", ["2 people attacked Erin."])
    assert (quarrel.target, quarrel.reasons[0].code) == (None, "quarrel")
    assert ganging.priority > quarrel.priority


def test_a_target_who_never_writes_is_not_named_but_the_pattern_counts():
    _, result = judged([["Tom attack -", "Leo join -", "Priya"]] * 3)
    assert (result.severity, result.target) == ("medium", None)
    assert sentences(result) == ["2 people attacked someone on 3 days."]


def test_attacks_that_grow_while_the_target_falls_silent_are_serious():
    days = [[*TALK, *TALK, "Tom attack Erin"], *[TALK] * 7, *[["Tom attack Erin", "Priya"] * 4] * 4]
    _, result = judged(days)
    assert result.severity == "serious"
    assert [reason.code for reason in result.reasons] == ["persistent", "growing", "gone_quiet"]


def test_the_distress_of_a_bullied_child_is_urgent_and_anyone_elses_is_only_shown():
    campaign = [[*TALK, "Chloe attack Erin"]] * 4
    assert judged([*campaign, ["Erin neutral - self_harm"]])[1].urgent
    assert not judged([*campaign, ["Tom neutral - self_harm"]])[1].urgent


def test_a_danger_cue_goes_above_every_thread_in_which_nothing_was_found():
    _, rough = judged([["Tom attack Erin", "Leo join Erin", "Priya join Erin", "Erin"]])
    for cue in ("threat", "incitement", "self_harm", "private_info"):
        _, cued = judged([["Tom", f"Erin neutral - {cue}"]])
        assert rough.priority < cued.priority < URGENT
        assert [reason.code for reason in cued.reasons] == [cue]


def test_no_bullying_found_needs_that_to_be_more_likely_than_not():
    assert likeliest({"none": 0.4, "slight": 0.25, "medium": 0.2, "serious": 0.15}) == "slight"
    assert likeliest(CALM) == "none"


def test_unflagging_the_attacks_takes_the_pattern_away():
    thread, result = judged([[*TALK, "Chloe attack Erin"]] * 12)
    cleared = judge(
        thread, replace(result, messages=[replace(one, flagged=False) for one in result.messages])
    )
    assert (result.severity, cleared.severity, cleared.target) == ("serious", "none", None)


def test_an_episode_whose_flags_are_all_taken_away_loses_its_grade():
    thread, result = judged([["Erin", "Tom attack Erin", "Leo join Erin"]], "serious")
    first, second = (replace(one, flagged=False) for one in result.messages[1:])
    partly = judge(thread, replace(result, messages=(result.messages[0], first, result.messages[2])))
    wholly = judge(thread, replace(result, messages=(result.messages[0], first, second)))
    assert (partly.severity, wholly.severity, wholly.reasons[0].code) == ("serious", "none", "nothing_found")
    assert judge(thread, wholly) == wholly


LINES = st.sampled_from(
    [
        *TALK,
        "Tom attack Erin",
        "Leo join Erin",
        "Erin attack Tom",
        "Erin neutral - self_harm",
        "Leo attack - threat",
    ]
)


@given(st.lists(st.lists(LINES, min_size=1, max_size=5), min_size=1, max_size=12))
def test_judging_again_changes_nothing_and_a_higher_grade_never_lowers_the_priority(days):
    thread, result = judged(days)
    assert judge(thread, result) == result
    priorities = [judge(thread, result, grade=grade).priority for grade in SEVERITIES]
    assert priorities == sorted(priorities)
    assert priorities[SEVERITIES.index(result.severity)] == result.priority


@pytest.mark.parametrize(
    ("days", "last_day", "text", "aim"),
    [
        (3, ["Priya", "Tom attack Priya"], "…", "Erin"),
        (2, ["Priya", "Tom attack Priya"], "…", "Priya"),
        (3, ["Priya", "Tom attack Priya"], "@Priya you too", "Priya"),
        (3, ["Priya defend Erin", "Tom attack Priya"], "…", "Priya"),
        (3, ["Tom", "Priya attack Tom"], "…", "Tom"),
    ],
)
def test_a_campaign_keeps_its_target_unless_someone_else_is_really_attacked(days, last_day, text, aim):
    thread, result = judged([*[["Erin", "Tom attack Erin"]] * days, last_day])
    thread = replace(thread, messages=(*thread.messages[:-1], replace(thread.messages[-1], text=text)))
    assert with_lasting_target(thread, result.messages)[-1].aimed_at == aim

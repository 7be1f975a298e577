from dataclasses import replace
from datetime import datetime, timedelta

import pandas as pd
import pytest

from engine.roles.analysis import reply_network
from engine.roles.timeline import (
    are_far_apart,
    before_and_after,
    elapsed_label,
    equal_spans,
    message_times,
    phase_starts,
    sensible_step,
    since_threads_began,
    surges,
    timeline,
    transitions,
)
from tests.builders import START
from tests.scenarios import CROWD_LINES, analysed, crowd, scored

RUDE, KIND = CROWD_LINES["zealous_perpetrator"], CROWD_LINES["sympathetic_bystander"]


def test_a_person_counts_once_a_step_in_the_role_that_they_had_then():
    lines = [
        *crowd(zealous_perpetrator=5, spreader=15),
        ("spreader-0", "sharing", 0.0),
        ("zealous_perpetrator-0", *KIND),
    ]
    analysis = analysed(scored(lines, minutes=[0] * 21 + [61]))
    assert list(timeline(analysis, message_times(analysis), "hour").itertuples(index=False)) == [
        (START, "zealous_perpetrator", 5, 0.25),
        (START, "spreader", 15, 0.75),
        (START + timedelta(hours=1), "sympathetic_bystander", 1, 1.0),
    ]
    halves = before_and_after(
        analysis, equal_spans(message_times(analysis), START + timedelta(seconds=30 * 61))
    )
    assert halves.groupby("after").people.sum().to_dict() == {False: 20, True: 1}


@pytest.mark.parametrize(
    ("every", "step"), [("2s", "minute"), ("2min", "hour"), ("1h", "day"), ("8h", "week")]
)
def test_the_step_follows_the_span(every, step):
    assert sensible_step(pd.Series(pd.date_range(START, periods=900, freq=every))) == step


@pytest.mark.parametrize(("gap", "far_apart"), [(90, False), (100_000, True)])
def test_threads_can_be_lined_up_at_their_first_messages(gap, far_apart):
    lines = crowd(spreader=3)
    analysis = analysed(scored(lines, minutes=[0, 5, 70]), scored(lines, minutes=[gap, gap + 5, gap + 30]))
    aligned = since_threads_began(analysis)
    assert list(elapsed_label(aligned)) == ["+0:00", "+0:05", "+1:10", "+0:00", "+0:05", "+0:30"]
    assert are_far_apart(message_times(analysis), aligned) == far_apart


def test_a_surge_is_a_jump_over_the_recent_past_and_steady_activity_has_none():
    def found(people):
        return surges(
            pd.DataFrame({"time": pd.date_range(START, periods=len(people), freq="h"), "people": people}),
            "hour",
        )

    (surge,) = found([4, 4, 4, 40, 50, 4, 4])
    assert (surge.start, surge.end) == (START + timedelta(hours=3), START + timedelta(hours=5))
    assert (surge.people, surge.usual) == (50, 4)
    assert found([40, 44, 38, 45, 41]) == []


def test_times_with_different_offsets_share_the_first_ones_clock():
    thread, assessment = scored([("a", "hi", 0.0), ("b", "hi", 0.0)])
    times = map(datetime.fromisoformat, ("2024-03-09T21:00+08:00", "2024-03-09T14:00Z"))
    messages = tuple(
        replace(message, time=time) for message, time in zip(thread.messages, times, strict=True)
    )
    analysis = analysed((replace(thread, messages=messages), assessment))
    assert list(analysis.messages.time.dt.hour) == [21, 22]


@pytest.mark.parametrize(
    ("returning", "moves"), [(6, [(0, "zealous_perpetrator", "sympathetic_bystander", 6)]), (4, [])]
)
def test_movement_judges_each_phase_afresh_where_enough_people_return(returning, moves):
    lines = [(f"p{index}", *RUDE) for index in range(30)] + [
        (f"p{index}", *KIND) for index in range(returning)
    ]
    analysis = analysed(scored(lines))
    starts = phase_starts(analysis.messages.time, [START + timedelta(minutes=30), START - timedelta(days=1)])
    assert list(transitions(analysis, starts).itertuples(index=False)) == moves


def test_the_network_links_replies_and_mentions():
    lines = [*crowd(conforming_bystander=20), ("x", "loser", 0.9), ("y", "@x hello", 0.0)]
    network = reply_network(analysed(scored(lines, replies={"m21": "m3"})))
    assert list(network.links.itertuples(index=False)) == [
        ("x", "conforming_bystander-2", 1, 1),
        ("y", "x", 1, 0),
    ]

from dataclasses import replace
from datetime import timedelta

from hypothesis import given
from hypothesis import strategies as st

from engine.casework import duplicates
from engine.threads import Marker
from engine.workspace.alignment import align
from tests.builders import START, make_thread


def join(stored, incoming):
    return duplicates.join(stored, incoming, align(stored, incoming)).thread


def texts(thread):
    return [message.text for message in thread.messages]


def episode(thread, start, end):
    """As an export of those lines would number them."""
    messages = tuple(replace(each, id=f"m{n}") for n, each in enumerate(thread.messages[start:end], 1))
    return replace(thread, messages=messages)


@given(st.lists(st.sampled_from(["ok", "lol", "no"]), min_size=1, max_size=12), st.data())
def test_two_stretches_of_a_chat_join_into_their_lines_in_order(lines, data):
    chat = make_thread(*lines, authors="a" * len(lines))
    spans = [sorted(data.draw(st.tuples(*[st.integers(0, len(lines))] * 2))) for _ in range(2)]
    stored, incoming = (episode(chat, *span) for span in spans)

    joined = join(stored, incoming)

    expected = sorted({*range(*spans[0]), *range(*spans[1])})
    assert [message.time for message in joined.messages] == [chat.messages[n].time for n in expected]
    assert len({message.id for message in joined.messages}) == len(expected)
    assert set(stored.messages) <= set(joined.messages)
    assert join(joined, incoming) == joined


def test_an_edited_message_stays_beside_its_first_wording():
    joined = join(make_thread("hi", "you idiot", "bye"), make_thread("hi", "[edited]", "bye"))
    assert texts(joined) == ["hi", "you idiot", "[edited]", "bye"]


def test_a_line_said_twice_in_one_minute_counts_twice():
    once, twice = (make_thread(*["ok"] * n, authors="aa", minutes=[0, 0]) for n in (1, 2))
    assert texts(join(once, twice)) == ["ok", "ok"]


def test_a_known_date_takes_the_place_of_a_guessed_one():
    known = make_thread("hi")
    guess = replace(known.messages[0], time=START + timedelta(days=365), time_guessed=True)
    assert join(replace(known, messages=(guess,)), known).messages == known.messages


def test_a_reply_follows_its_message_to_a_new_id():
    chat = make_thread("one", "two", "three")
    later = episode(chat, 1, 3)
    later = replace(later, messages=(later.messages[0], replace(later.messages[1], reply_to="m1")))
    assert join(episode(chat, 0, 2), later).messages[2].reply_to == "m2"


def test_only_new_markers_join():
    first = Marker(kind="sticker", author="a1", time=START, after="m1")
    second = replace(first, time=START + timedelta(days=1), after="m2")
    joined = join(make_thread("a", markers=(first,)), make_thread("a", "b", markers=(first, second)))
    assert joined.markers == (first, second)


def test_a_word_repeated_in_the_minute_where_two_exports_meet_is_not_lost():
    chat = make_thread("ok", "why", "ok", "ok", authors="aaaa", minutes=[0] * 4)
    assert texts(join(episode(chat, 0, 3), episode(chat, 1, 4))) == ["ok", "why", "ok", "ok"]


def test_a_line_that_another_phone_received_a_minute_later_is_one_line():
    lines = ["hi", "you idiot", "stop", "bye"]
    assert texts(join(make_thread(*lines), make_thread(*lines, minutes=[0, 2, 2, 3]))) == lines


def test_lines_on_either_side_of_a_change_to_summer_time_are_recognised():
    lines = [f"line number {n}" for n in range(10)]
    minutes = [n * 600 for n in range(10)]
    abroad = [minute + 60 * (n > 4) for n, minute in enumerate(minutes)]
    assert texts(join(make_thread(*lines, minutes=minutes), make_thread(*lines, minutes=abroad))) == lines


def test_two_people_who_say_the_same_in_one_minute_stay_two():
    lines, minutes = ["lol", "lol", "who has the ball", "i do", "bring it", "bye"], [0, 0, 1, 2, 3, 4]
    chat = make_thread(*lines, authors=["Kit", "Zed", "Al", "Bo", "Al", "Zed"], minutes=minutes)
    joined = join(episode(chat, 0, 5), episode(chat, 1, 6))
    assert [one.author for one in joined.messages] == ["Kit", "Zed", "Al", "Bo", "Al", "Zed"]


def test_insults_pasted_again_an_hour_later_are_no_shifted_clock():
    lines = ["you are so stupid", "nobody likes you", "go away loser"]
    first, second = (make_thread(*lines, authors="jjj", minutes=[n, n, n + 1]) for n in (0, 60))
    assert texts(join(first, second)) == lines * 2


def test_message_1_of_a_sheet_s_case_1_is_no_opening_post():
    first = make_thread("one", id="m1")
    assert texts(join(first, make_thread("two", id="m1", minutes=[5]))) == ["one", "two"]


def untimed(*lines):
    thread = make_thread(*lines, authors="a" * len(lines))
    return replace(thread, messages=tuple(replace(one, time=None) for one in thread.messages))


def test_long_exports_without_times_join_where_they_overlap():
    lines = ["ok" if n % 2 else f"remark {n}" for n in range(600)]
    lines[500] = lines[0]
    assert texts(join(untimed(*lines[:400]), untimed(*lines[200:]))) == lines


def test_an_insult_in_two_different_stretches_without_times_counts_twice():
    first, second = ["hi", "you are a loser", "why"], ["morning", "you are a loser", "stop it"]
    assert texts(join(untimed(*first), untimed(*second))) == first + second


def test_a_sheet_without_times_that_was_sorted_adds_nothing():
    lines = [f"this is remark {n}" for n in (4, 1, 5, 2, 6, 3)]
    assert texts(join(untimed(*lines), untimed(*sorted(lines)))) == lines


def test_lines_of_one_minute_keep_their_order_when_only_some_have_seconds():
    chat = make_thread("hi", "first", "second", minutes=[0, 1.5, 1])
    assert texts(join(episode(chat, 0, 1), chat)) == ["hi", "first", "second"]

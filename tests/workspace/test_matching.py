from dataclasses import replace
from datetime import timedelta

from hypothesis import given
from hypothesis import strategies as st

from engine.casework.duplicates import join
from engine.threads import Marker
from tests.builders import START, make_thread


def texts(thread):
    return [message.text for message in thread.messages]


def stretch(thread, start, end):
    """As an export of those lines would number them."""
    messages = tuple(replace(each, id=f"m{n}") for n, each in enumerate(thread.messages[start:end], 1))
    return replace(thread, messages=messages)


@given(st.lists(st.sampled_from(["ok", "lol", "no"]), min_size=1, max_size=12), st.data())
def test_two_stretches_of_a_chat_join_into_their_lines_in_order(lines, data):
    chat = make_thread(*lines, authors="a" * len(lines))
    spans = [sorted(data.draw(st.tuples(*[st.integers(0, len(lines))] * 2))) for _ in range(2)]
    stored, incoming = (stretch(chat, *span) for span in spans)

    joined, _ = join(stored, incoming)

    expected = sorted({*range(*spans[0]), *range(*spans[1])})
    assert [message.time for message in joined.messages] == [chat.messages[n].time for n in expected]
    assert len({message.id for message in joined.messages}) == len(expected)
    assert set(stored.messages) <= set(joined.messages)
    assert join(joined, incoming)[0] == joined


def test_an_edited_message_stays_beside_its_first_wording():
    joined, _ = join(make_thread("hi", "you idiot", "bye"), make_thread("hi", "[edited]", "bye"))
    assert texts(joined) == ["hi", "you idiot", "[edited]", "bye"]


def test_a_line_said_twice_in_one_minute_counts_twice():
    once, twice = (make_thread(*["ok"] * n, authors="aa", minutes=[0, 0]) for n in (1, 2))
    assert texts(join(once, twice)[0]) == ["ok", "ok"]


def test_a_known_date_takes_the_place_of_a_guessed_one():
    known = make_thread("hi")
    guess = replace(known.messages[0], time=START + timedelta(days=365), time_guessed=True)
    assert join(replace(known, messages=(guess,)), known)[0].messages == known.messages


def test_a_reply_follows_its_message_to_a_new_id():
    chat = make_thread("one", "two", "three")
    later = stretch(chat, 1, 3)
    later = replace(later, messages=(later.messages[0], replace(later.messages[1], reply_to="m1")))
    assert join(stretch(chat, 0, 2), later)[0].messages[2].reply_to == "m2"


def test_only_new_markers_join():
    first = Marker(kind="sticker", author="a1", time=START, after="m1")
    second = replace(first, time=START + timedelta(days=1), after="m2")
    joined, _ = join(make_thread("a", markers=(first,)), make_thread("a", "b", markers=(first, second)))
    assert joined.markers == (first, second)

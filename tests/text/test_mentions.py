import pytest

from engine.text.mentions import Mentions
from engine.threads import Message

NAMES = {"a": "Al", "b": "王小明", "c": "小明", "d": "user1", "e": "美"}


def targets(names, text, answered=None):
    return Mentions(names).targets(Message(id="m", text=text, author="writer"), answered)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("AL, shut up", {"a"}),
        ("also a pal", set()),
        ("叫Al閉嘴", {"a"}),
        ("王小明好煩", {"b"}),
        ("user12 and user1", {"d"}),
        ("美術課", set()),
    ],
)
def test_a_name_is_found_whole_and_the_longest_wins(text, named):
    assert set(targets(NAMES, text)) == named


def test_a_thread_without_names_mentions_nobody():
    assert targets({}, "anyone") == []


def test_a_name_that_two_people_share_points_to_neither():
    assert targets(NAMES | {"f": "王小明"}, "王小明好煩, Al") == ["a"]


def test_the_person_answered_comes_first_and_nobody_aims_at_themselves():
    assert targets(NAMES | {"writer": "Kim"}, "kim, al and user1", answered="d") == ["d", "a"]

import pytest

from engine.triage.mentions import Mentions

NAMES = {"a": "Al", "b": "王小明", "c": "小明", "d": "user1", "e": "美"}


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
    assert Mentions(NAMES).authors_in(text) == named


def test_a_thread_without_names_mentions_nobody():
    assert Mentions({}).authors_in("anyone") == set()

import pytest

from engine.text.mentions import Mentions, Named
from engine.text.turns import turns_of
from engine.threads import Message, Thread, is_crowd
from tests.builders import make_thread

NAMES = {"a": "Al", "b": "王小明", "c": "小明", "d": "user1", "e": "美"}
CLASS = {
    "erin": "Erin Walsh",
    "chloe": "chlo.bxo",
    "will": "Will Ng",
    "yu": "林小雨",
    "sato": "佐藤美咲",
    "rin": "りんか",
    "linh": "Trần Thùy Dương",
    "phone": "+44 7700 900461",
}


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
    assert set(Mentions(NAMES).find(text).surely) == named


@pytest.mark.parametrize(
    ("text", "author"),
    [
        ("erin you are late", "erin"),
        ("oi walsh", "erin"),
        ("ask Will", "will"),
        ("小雨你很煩", "yu"),
        ("佐藤さんは来ないで", "sato"),
        ("リンカうざい", "rin"),
        ("con Dương kìa", "linh"),
        ("@447700900461 are you coming", "phone"),
    ],
)
def test_a_part_of_a_name_surely_finds_its_person(text, author):
    assert Mentions(CLASS).find(text) == Named((author,))


@pytest.mark.parametrize(
    ("text", "author"),
    [
        ("chloe said no", "chloe"),
        ("i will go", "will"),
        ("阿雨過來", "yu"),
        ("りんちゃん", "rin"),
        ("duong oi", "linh"),
    ],
)
def test_a_nickname_or_a_name_that_is_also_a_word_possibly_finds_its_person(text, author):
    assert Mentions(CLASS).find(text) == Named((), (author,))


def test_in_a_crowd_only_a_whole_name_counts():
    assert Mentions(CLASS, crowd=True).find("erin? i mean Will Ng") == Named(("will",))


def test_a_thread_without_names_mentions_nobody():
    assert Mentions({}).find("anyone") == Named()


def test_a_name_that_two_people_share_points_to_neither():
    assert Mentions(NAMES | {"f": "王小明"}).find("王小明好煩, Al") == Named(("a",))


def test_the_person_answered_comes_first_and_nobody_names_themselves():
    messages = (
        Message(id="1", text="hi", author="Dee"),
        Message(id="2", text="hi", author="Ali"),
        Message(id="3", text="kim, ali and dee", author="Kim", reply_to="1"),
    )
    turn = turns_of(Thread(id="t", messages=messages))[2]
    assert (turn.addressee, turn.named.surely) == ("Dee", ("Ali", "Dee"))


def test_in_a_chat_of_two_every_message_is_for_the_other():
    assert [turn.addressee for turn in turns_of(make_thread("you", "me?", authors="ab"))] == ["b", "a"]


@pytest.mark.parametrize(
    ("people", "messages", "platform", "crowd"),
    [
        (12, 30, None, False),
        (12, 14, None, True),
        (12, 14, "whatsapp", False),
        (3, 30, "weibo", True),
        (4, 4, None, False),
    ],
)
def test_a_crowd_is_told_by_its_platform_or_by_how_seldom_people_return(people, messages, platform, crowd):
    lines = tuple(Message(id=str(at), text="hi", author=f"p{at % people}") for at in range(messages))
    assert is_crowd(Thread(id="t", messages=lines, platform=platform)) is crowd


def test_the_word_me_does_not_name_the_phone_s_owner():
    assert Mentions({"Me": "Me", "jo": "Jo"}).find("Me and Jo, give me that") == Named(("jo",))

import io
import zipfile

import pytest

from engine.readers import DayOrderNeeded
from tests.readers.files import messages, open_file, receipt, said, times, zipped

NOTICE = "Messages and calls are end-to-end encrypted. No one outside of this chat can read them."


def android(*lines):
    return "".join(f"3/13/24, 9:05 PM - {line}\n" for line in lines)


def ios(*lines):
    return "".join(f"[13/03/2024, 21:05:11] {line}\r\n" for line in lines)


@pytest.mark.parametrize(
    "header",
    [
        "3/13/24, 9:05\u202fPM - ",
        "13/3/24 9:05\u00a0p.\u00a0m. - ",
        "13/03/2024, 9:05 p.m. - ",
        "13.03.24, 21:05 - ",
        "13-03-2024 21.05 - ",
        "2024/3/13 晚上9:05 - ",
        "2024-03-13, 9:05 pm - ",
        "13/03/2024, 9:05 CH - ",
        "21:05, 13/03/2024 - ",
        "[13/3/2024 下午9:05:11] ",
        "[2024/3/13 9:05:11 下午] ",
        "\u200e[13/03/24, 21:05:11] ",
        "[9:05 PM, 3/13/2024] ",
    ],
)
def test_every_spelling_of_a_header_gives_the_same_message(header):
    assert said(header + "Wren: hi") == [("Wren", "hi")]
    assert times(header + "Wren: hi") == ["2024-03-13 21:05"]


@pytest.mark.parametrize(
    ("clock", "expected"),
    [("上午12:10", "00:10"), ("凌晨1:10", "01:10"), ("中午12:10", "12:10"), ("12:10 SA", "00:10")],
)
def test_periods_of_the_day_around_twelve(clock, expected):
    assert times(f"2024/3/13 {clock} - A: hi") == [f"2024-03-13 {expected}"]


def chat_on(*days):
    return "".join(f"{day}, 21:05 - Wren: hi\n" for day in days)


def test_the_day_order_that_runs_forward_is_taken_and_shown_as_a_guess():
    chat = chat_on("11/03/24", "02/04/24")
    assert times(chat) == ["2024-03-11 21:05", "2024-04-02 21:05"]
    assert "Guessed: dates are written as day, month, year." in receipt(chat)
    assert all(message.time_guessed for message in messages(chat))


def test_a_year_in_front_is_told_by_the_days_that_follow():
    assert times(chat_on("24/03/09", "24/03/20")) == ["2024-03-09 21:05", "2024-03-20 21:05"]
    assert times(chat_on("20/03/24", "21/03/24")) == ["2024-03-20 21:05", "2024-03-21 21:05"]


def test_a_day_order_that_nothing_settles_is_asked_for_and_changes_no_id():
    chat = chat_on("3/9/24", "3/10/24")
    with pytest.raises(DayOrderNeeded, match=r"3/9/24.*--day-order"):
        open_file(chat)
    assert times(chat, day_order="mdy")[0] == "2024-03-09 21:05"
    assert times(chat, day_order="dmy")[0] == "2024-09-03 21:05"
    assert [m.id for m in messages(chat, day_order="mdy")] == [m.id for m in messages(chat, day_order="dmy")]


def test_a_longer_export_keeps_the_ids_of_the_shorter_even_for_repeats():
    [short], [long] = (open_file(android(*["A: ok"] * count)).threads for count in (2, 3))
    assert (long.id, long.messages[:2]) == (short.id, short.messages)
    assert len({message.id for message in long.messages}) == 3


def test_a_line_without_a_full_header_continues_the_message():
    text = "look\n3/14/24 is the day\n\n[14/03/2024, 08:00:00] Moss: pasted"
    assert said(android(f"Wren: {text}")) == [("Wren", text)]


@pytest.mark.parametrize(
    ("written", "name"),
    [("\u202a+44 7700\u00a0900123\u202c", "+44 7700 900123"), ("Jo - 9B", "Jo - 9B"), ("~\u202fJo", "Jo")],
)
def test_names(written, name):
    assert said(android(f"{written}: rule one: be nice")) == [(name, "rule one: be nice")]


@pytest.mark.parametrize(
    "text",
    [
        "who added this idiot",
        "Moss left",
        "I changed the subject",
        "<Media omitted> again, coward",
        "This message was deleted because you are a snitch",
        "your image omitted",
        "Messages and calls are end-to-end encrypted so nobody will know",
    ],
)
@pytest.mark.parametrize("phone", [android, ios])
def test_speech_that_resembles_a_system_line_is_kept(phone, text):
    assert said(phone(f"Wren: {text}")) == [("Wren", text)]


def test_system_lines_are_no_messages():
    lines = ['Jo created group "9B: no losers"', 'Jo changed the subject from "a" to "b: c"', "Jo added Wren"]
    assert said(android(NOTICE, *lines, "你建立了群組「九年: 二班」", "Wren: hi")) == [("Wren", "hi")]
    chat = ios(
        f"9B: {NOTICE}", "9B: Jo added you", "Moss: \u200eJo added Moss", "Moss: Moss left", "Wren: hi"
    )
    assert said(chat) == [("Wren", "hi")]
    assert open_file(chat).threads[0].title == "9B"


def test_in_a_chat_of_two_the_notice_does_not_silence_the_other_person():
    assert said(ios(f"Jo: \u200e{NOTICE}", "Jo: who added you", "Me: hi")) == [
        ("Jo", "who added you"),
        ("Me", "hi"),
    ]


def test_placeholders_become_markers_in_their_place_and_captions_stay():
    lines = [
        "A: \u200esticker omitted",
        "B: IMG-1.jpg (file attached)\nugly",
        "A: \u200eThis message was deleted.",
    ]
    lines += [
        "B: so fat \u200eimage omitted",
        "A: <附件: 1.jpg>",
        "B: go away \u200e<This message was edited>",
    ]
    [thread] = open_file(ios(*lines)).threads
    assert [message.text for message in thread.messages] == ["ugly", "so fat", "go away"]
    assert [marker.kind for marker in thread.markers] == ["sticker", "media", "unsent", "media", "media"]
    assert (thread.markers[0].after, thread.markers[2].after) == (None, thread.messages[0].id)


def test_a_zip_gives_the_chat_and_keeps_none_of_its_attachments():
    chat = ios("Wren: hi")
    members = {
        "1.jpg": b"\xff\xd8\xff\xe0 picture",
        "list.csv": "name,text\nJo,attached",
        "Chat with Jo.txt": chat,
    }
    parsed = open_file(zipped(members))
    assert [message.text for thread in parsed.threads for message in thread.messages] == ["hi"]
    kept = zipfile.ZipFile(io.BytesIO(parsed.original))
    assert {name: kept.read(name).decode() for name in kept.namelist()} == {"Chat with Jo.txt": chat}

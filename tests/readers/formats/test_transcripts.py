import json
from datetime import date, datetime

import pytest

from engine.casework.transcription import rows_from_text
from engine.errors import InputError
from engine.readers import ReadOptions
from engine.readers.formats.transcripts import TranscriptRow, read_rows
from tests.readers.files import open_file, receipt, said, times


def pasted(text):
    return [(row.author, row.time, row.text) for row in rows_from_text(text, "paste", ReadOptions())]


@pytest.mark.parametrize(
    ("text", "time"),
    [
        ("Jo Ash: go away\nnow", ""),
        ("Jo Ash：go away\nnow", ""),
        ("[21:05] Jo Ash: go away\nnow", "21:05"),
        ("Jo Ash (9:05 PM): go away\nnow", "9:05 PM"),
        ("Jo Ash — Today at 9:05 PM\ngo away\nnow", "9:05 PM"),
        ("Jo Ash 2024-03-19 21:05:11\ngo away\nnow", "2024-03-19 21:05:11"),
        ("3/19/24, 9:05 PM - Jo Ash: go away\nnow", "2024-03-19 21:05:00"),
    ],
)
def test_pasted_chats_split_into_author_time_and_text(text, time):
    assert pasted(text) == [("Jo Ash", time, "go away\nnow")]


@pytest.mark.parametrize(
    "first",
    [
        "Mei: party?",
        "[21:05] Mei: party?",
        "[19/03/2024, 21:05] Mei: party?",
        "Mei — Today at 9:05 PM\nparty?",
    ],
)
@pytest.mark.parametrize(
    ("line", "author"),
    [
        ("Alex P.: stay away, ok", "Alex P."),
        ("Mr. Lee: stay away, ok", "Mr. Lee"),
        ("陳大華:stay away, ok", "陳大華"),
        ("陳大華 ： stay away, ok", "陳大華"),
        ("+852 9123 4567: stay away, ok", "+852 9123 4567"),
        ("4471:stay away, ok", "4471"),
        ("Lee, Alex: stay away, ok", "Lee, Alex"),
        ("kit!! 🔥: stay away, ok", "kit!! 🔥"),
        ("Nguyễn Thị Minh Khai (8A): stay away, ok", "Nguyễn Thị Minh Khai (8A)"),
        ("\u200eKit: stay away, ok", "Kit"),
        ("【けん】stay away, ok", "けん"),
        ("Kit:\nstay away, ok", "Kit"),
        ("[March 19, 2024 9:06 PM] Kit: stay away, ok", "Kit"),
        ("[19/03/2024,\xa021:06]\xa0Kit:\xa0stay away, ok", "Kit"),
        ("21:06 J. R.:stay away, ok", "J. R."),
    ],
)
def test_a_line_that_starts_with_a_name_is_never_given_to_the_author_above(first, line, author):
    expected = [("Mei", "party?"), (author, "stay away, ok")]
    assert [(row[0], row[2]) for row in pasted(f"{first}\n{line}")] == expected
    assert said(f"{first}\n{line}") == expected


@pytest.mark.parametrize("line", ["see you at 10:30", "https://example.org/a", "ok :)", "lol:D", "PS: bye"])
def test_a_colon_that_ends_no_name_continues_the_message(line):
    assert pasted(f"Mei: hi\n{line}") == [("Mei", "", f"hi\n{line}")]


@pytest.mark.parametrize(
    "line", ["the tall boy from 9C said: you're dead", "[21:06] you're dead", "Kit (Sunday 9:05): go"]
)
def test_a_line_whose_author_is_unclear_is_kept_whole_and_is_nobody_s(line):
    assert said(f"Mei: hi\n{line}") == [("Mei", "hi"), (None, line)]
    assert "without an author: 1" in receipt(f"Mei: hi\n{line}")


def test_hidden_characters_stay_in_the_words():
    assert pasted("Jo: lo\u200bser") == [("Jo", "", "lo\u200bser")]


def test_json_below_a_note_is_not_taken_for_a_chat():
    with pytest.raises(InputError):
        open_file('// exported\n[{"author": "Jo", "text": "go away"}]')


def test_lines_typed_around_a_pasted_export_are_their_own_messages():
    export = "".join(f"19/03/2024, 21:0{n} - Mei: hi {n}\n" for n in range(4))
    rows = pasted(f"Kit: look\n{export}Jo: go away")
    assert [row[0] for row in rows] == ["Kit", *["Mei"] * 4, "Jo"]
    assert "a name but no time, read as part of the message above: 1" in receipt(f"{export}Jo: go away")


def test_a_file_of_typed_lines_is_a_chat_even_if_a_column_is_given():
    chat = "Jo: who, when, comment\nMia: please stop, I mean it\n"
    assert said(chat, columns={"text": "1"}) == [
        ("Jo", "who, when, comment"),
        ("Mia", "please stop, I mean it"),
    ]
    assert times("[19/03, 21:05] Mia: hello", year=2024) == ["2024-03-19 21:05"]


@pytest.mark.parametrize(
    "sheet", ["text\nJo: hi\nMia: stop", "Class: 9B\nauthor,text\nJo,Mia: stop", "Author:,Text:\nJo,hi"]
)
def test_a_sheet_with_colons_in_it_stays_a_sheet(sheet):
    assert open_file(sheet).source.reader == "sheet"


def test_bare_lines_are_a_message_each_even_if_one_is_a_heading():
    assert pasted("message\nsee you at 10:30") == [("", "", "message"), ("", "", "see you at 10:30")]


def test_a_pasted_export_keeps_its_markers():
    rows = rows_from_text("3/19/24, 21:05 - A: hi\n3/19/24, 21:06 - B: <Media omitted>", "p", ReadOptions())
    assert [(row.author, row.kind) for row in rows] == [("A", None), ("B", "media")]


def test_a_checked_table_becomes_a_transcribed_thread():
    rows = [
        TranscriptRow(author="Jo", time="21:05", text="go away"),
        TranscriptRow(),
        TranscriptRow(author="Jo", kind="sticker"),
    ]
    parsed = read_rows(rows, "typed", ReadOptions(), title="9B", day=date(2024, 3, 9))
    [thread] = parsed.threads
    [message] = thread.messages
    assert (message.time, message.transcribed) == (datetime(2024, 3, 9, 21, 5), True)
    assert (thread.title, thread.markers[0].after) == ("9B", message.id)
    assert json.loads(parsed.original)["rows"][0]["text"] == "go away"


@pytest.mark.parametrize(
    ("time", "day"),
    [("Today 21:05", 20), ("Yesterday 21:05", 19), ("Monday 21:05", 18), ("Friday 21:05", 15)],
)
def test_a_named_day_counts_back_from_the_given_date(time, day):
    rows = [TranscriptRow(author="Jo", time=time, text="go away")]
    [thread] = read_rows(rows, "typed", ReadOptions(), day=date(2024, 3, 20)).threads
    assert thread.messages[0].time == datetime(2024, 3, day, 21, 5)
    assert read_rows(rows, "typed", ReadOptions()).threads[0].messages[0].time is None


def test_a_quotation_links_a_reply_and_is_never_the_replier_s_words():
    rows = [
        TranscriptRow(author="Jo", text="nobody wants you here, so stay at home"),
        TranscriptRow(author="Jo", text=" "),
        TranscriptRow(author="Mia", text="stop it", quote="nobody wants you h…"),
        TranscriptRow(author="Kit", text="what", quote="something from last week", forwarded_from=""),
    ]
    parsed = read_rows(rows, "typed", ReadOptions())
    first, reply, last = parsed.threads[0].messages
    assert (reply.text, reply.reply_to, last.reply_to, last.writer) == ("stop it", first.id, None, None)
    assert "Lines that quote another person skipped: 1" in map(str, parsed.receipt.lines())

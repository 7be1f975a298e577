import hashlib
import io
import json
from dataclasses import replace
from datetime import datetime

import pytest
from PIL import Image, ImageDraw

from engine.errors import InputError
from engine.readers import ReadOptions
from engine.readers.formats import screenshots
from engine.readers.formats.screenshots import OWNER, Picture, read_screenshot, read_screenshots, transcribe
from tests.mock_screenshots import (
    DARK,
    GROUP,
    SHOWN,
    WIDTH,
    bubbles,
    font,
    group_chat,
    needs_ocr,
    recognised,
    screenshot,
)

SAID = [
    ("Tess Moor", "who said you could come"),
    ("Tess Moor", "nobody wants you here so stay at home"),
    (OWNER, "please stop"),
    ("Owen Pike", "behind the gym at 3:15"),
    ("Owen Pike", "or else"),
    (OWNER, "i am telling someone"),
]
VIETNAMESE = [("", ["học dốt thế thì nghỉ đi"], "20:14"), (None, ["đừng nói tớ như vậy nữa"], "20:15")]


def said(*pictures):
    return [(row.author, row.text) for row in transcribe(list(map(recognised, pictures))).rows]


def saved(picture):
    picture.save(file := io.BytesIO(), "PNG")
    return file.getvalue()


@needs_ocr
def test_the_pictures_of_one_command_are_one_conversation(upstander, tmp_path):
    for name, data in zip(("1.png", "2.png"), group_chat(), strict=True):
        (tmp_path / name).write_bytes(data)
    (tmp_path / "torn.png").write_bytes(group_chat()[0][:99])
    (tmp_path / "other.txt").write_text("Jo: hi\nMia: bye")

    result = upstander("read", *(tmp_path / name for name in ("1.png", "other.txt", "torn.png", "2.png")))

    chat, other = map(json.loads, result.out.splitlines())
    assert (chat["title"], len(other["messages"])) == ("Year 9 lot", 2)
    assert [(one["author"], one["text"]) for one in chat["messages"]] == SAID
    assert [one["time"] for one in chat["messages"]] == [f"2024-03-19T{time}:00" for _, _, time in GROUP]
    assert (result.code, "torn.png is not a whole PNG" in result.err) == (2, True)


@needs_ocr
@pytest.mark.parametrize("order", [(0, 1), (1, 0), (0, 0, 1), (0, 1, 0)])
def test_overlapping_pictures_give_each_message_once_in_the_chat_s_order(order):
    assert said(*(group_chat()[number] for number in order)) == SAID


@needs_ocr
def test_only_the_pictures_hashes_are_evidence():
    parsed = read_screenshots(list(map(recognised, group_chat())), ReadOptions())
    assert [one.hash for one in parsed.pictures] == [
        hashlib.sha256(data).hexdigest() for data in group_chat()
    ]
    assert (parsed.kept_pictures, b"PNG" in parsed.original) == ((), False)


def dark_pair(day="Yesterday"):
    messages = [
        ("", ["你以為你是誰"], "20:14"),
        ("", ["die"], "20:14"),
        ("", ["die"], "20:14"),
        (None, ["10:30"], "20:15"),
    ]
    return screenshot(bubbles(messages, DARK, day), colours=DARK, title="Kit Lowe", format="JPEG")


@needs_ocr
def test_in_a_dark_chat_of_two_the_title_names_the_other_and_a_typed_time_is_a_message():
    assert said(dark_pair()) == [("Kit Lowe", "你以為你是誰"), *[("Kit Lowe", "die")] * 2, (OWNER, "10:30")]


@needs_ocr
def test_a_gap_between_pictures_is_reported_and_no_author_is_carried_over_it():
    transcript = transcribe(
        [recognised(group_chat()[0]), replace(recognised(dark_pair()), picture=Picture("b.png", b""))]
    )
    assert "b.png doesn't overlap" in str(transcript.warnings[-1])
    assert [row.author for row in transcript.parts[1][1]] == ["", "", "", OWNER]


@needs_ocr
@pytest.mark.parametrize(
    ("name", "time"),
    [
        ("Screenshot_20240320-081233.jpg", datetime(2024, 3, 19, 20, 14)),
        ("WhatsApp Image 2024-03-25.jpg", None),
    ],
)
def test_yesterday_is_dated_only_by_the_name_that_the_phone_gave(name, time):
    shot = replace(recognised(dark_pair()), picture=Picture(name, b""))
    assert read_screenshots([shot], ReadOptions()).threads[0].messages[0].time == time


@needs_ocr
def test_an_unclear_date_loses_no_message():
    shot = recognised(dark_pair("03/04/2024"))
    parsed = read_screenshots([shot], ReadOptions())
    assert [one.time for one in parsed.threads[0].messages] == [None] * 4
    assert "day first or month first" in str(parsed.receipt.warnings[-1])
    assert read_screenshots([shot], ReadOptions(day_order="dmy")).threads[0].messages[0].time.month == 4


@needs_ocr
def test_a_quotation_a_photo_and_a_removal_are_not_anyone_s_words():
    chat = bubbles(GROUP[:1])
    pen = ImageDraw.Draw(chat)
    pen.rounded_rectangle((24, 200, 520, 390), 18, "white")
    pen.text((42, 206), "Owen Pike", "#1c7ed6", font(26))
    pen.rounded_rectangle((42, 248, 502, 330), 8, "#eee")
    pen.text((62, 250), "Tess Moor", "#d6336c", font(26))
    pen.text((62, 286), "who said you could come", "#555", font(26))
    pen.text((42, 334), "not me, that is for sure", "#111", font(32))
    chat.paste(Image.effect_noise((220, 160), 60), (536, 400))
    pen.text((WIDTH / 2, 572), "Tess Moor removed you", "#777", font(24), anchor="ma")

    [thread] = read_screenshots([recognised(screenshot(chat))], ReadOptions()).threads

    first, reply = thread.messages
    assert (reply.author, reply.text, reply.reply_to) == ("Owen Pike", "not me, that is for sure", first.id)
    markers = [(one.kind, one.author, one.subject) for one in thread.markers]
    assert markers == [("media", OWNER, None), ("removed", "Tess Moor", OWNER)]


@needs_ocr
def test_without_bubbles_a_name_heads_each_person_s_messages():
    chat = Image.new("RGB", (WIDTH, SHOWN), "#313338")
    pen, y = ImageDraw.Draw(chat), 30
    for name, lines in {
        "pixel_tess": ["get off our server", "we all voted and not one single person wants", "you to stay"],
        "owen": ["agreed"],
    }.items():
        pen.ellipse((24, y, 104, y + 80), "#5865f2")
        pen.text((128, y), name, "#f47b67", font(32))
        pen.text((144 + font(32).getlength(name), y + 9), "Today at 9:05 PM", "#949ba4", font(23))
        for line in lines:
            pen.text((128, y := y + 44), line, "#dbdee1", font(30))
        y += 80

    rows = transcribe([recognised(screenshot(chat, colours=DARK, title="# general"))]).rows

    assert [(row.author, row.time, row.text) for row in rows] == [
        ("pixel_tess", "Today 9:05 PM", "get off our server"),
        ("pixel_tess", "", "we all voted and not one single person wants you to stay"),
        ("owen", "Today 9:05 PM", "agreed"),
    ]


@needs_ocr
def test_vietnamese_keeps_its_letters():
    from engine.readers.formats.screenshots import vietnamese

    if not vietnamese.is_installed():
        pytest.skip("needs Tesseract with its Vietnamese data")
    picture = screenshot(bubbles(VIETNAMESE), title="Bảo Ngọc")
    assert said(picture) == [("Bảo Ngọc", VIETNAMESE[0][1][0]), (OWNER, VIETNAMESE[1][1][0])]


@needs_ocr
def test_without_tesseract_vietnamese_is_refused_even_if_no_accent_survived(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    chat = bubbles([GROUP[2], ("", ["học tệ thật"], "20:17")])
    with pytest.raises(InputError, match=r"vi\.png has Vietnamese.*apt install tesseract-ocr-vie"):
        read_screenshot(Picture("vi.png", screenshot(chat)))
    assert read_screenshot(Picture("en.png", group_chat()[0])).screen.title == "Year 9 lot"


@needs_ocr
@pytest.mark.parametrize(
    ("size", "reason"),
    [((300, 300), "no text"), ((3000, 2), "no text"), ((10, 900), "40 times"), ((7000, 6000), "40 million")],
)
def test_a_blank_or_outsize_picture_is_refused(size, reason):
    with pytest.raises(InputError, match=reason):
        read_screenshot(Picture("shot.png", saved(Image.new("1", size))))


def test_too_many_pictures_are_refused_before_any_is_read(upstander, tmp_path):
    (tmp_path / "1.png").write_bytes(b"\x89PNG")
    result = upstander("read", *[tmp_path / "1.png"] * 101)
    assert (result.code, result.err.strip()) == (
        2,
        "One conversation may have up to 100 screenshots: add them in parts.",
    )


def test_without_the_extra_the_error_says_how_to_install_it(monkeypatch):
    monkeypatch.setattr(screenshots, "is_installed", lambda: False)
    with pytest.raises(InputError, match=r"pip install .*\[ocr\]"):
        read_screenshot(Picture("shot.png", b""))


@needs_ocr
def test_a_notice_in_the_avatars_column_is_no_message_and_their_initials_are_no_names():
    chat = Image.new("RGB", (WIDTH, SHOWN), "white")
    pen = ImageDraw.Draw(chat)
    pen.text((24, 20), "This channel was made private", "#111", font(30), stroke_width=1)
    posts = [
        ("Tess", "get out of our channel"),
        ("Owen", "nobody asked you to come"),
        ("Kit", "leave her alone"),
    ]
    for y, (name, text) in zip((110, 270, 430), posts, strict=True):
        pen.text((50, y + 10), name[0], "#333", font(32))
        pen.text((128, y), name, "#111", font(32), stroke_width=1)
        pen.text((150 + font(32).getlength(name), y + 9), "Today 9:05 PM", "#777", font(23))
        pen.text((128, y + 52), text, "#111", font(32))
    assert said(screenshot(chat)) == posts

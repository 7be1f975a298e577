"""A file that is streamed gives the threads that it gives when it is read whole."""

import gzip
import io
import json
import random
import tracemalloc
from pathlib import Path

import pytest
import zstandard

from engine.errors import InputError
from engine.phrases import Phrase
from engine.readers import ReadOptions, limits, read, streaming
from engine.readers.io import UNREADABLE
from engine.readers.streaming import Fault, PlacedThread
from tests.readers.files import json_lines, zipped

SAMPLES = Path(__file__).parent / "samples"
EXPECTED = json.loads((SAMPLES / "expected.json").read_text(encoding="utf-8"))


@pytest.fixture
def streamed(monkeypatch, tmp_path):
    """Every file counts as large, and drafts are put away after each record."""
    monkeypatch.setattr(streaming, "HEAD_BYTES", 200)
    monkeypatch.setattr(streaming, "HELD_BYTES", 0)

    def run(content, hash="", **options):
        data = content.encode() if isinstance(content, str) else content
        found = list(streaming.stream(io.BytesIO(data), "file", hash, ReadOptions(**options), tmp_path / "s"))
        assert not (tmp_path / "s").exists()
        threads = tuple(one.thread for one in found if isinstance(one, PlacedThread))
        return threads, [one for one in found if isinstance(one, Fault)]

    return run


def assert_same(streamed, data, **options):
    whole = read(data, "file", ReadOptions(**options))
    assert streamed(data, whole.source.hash, **options)[0] == whole.threads


def comment(number, post, **fields):
    record = {"id": f"c{number}", "link_id": f"t3_{post}", "created_utc": 1_700_000_000 - number}
    return record | {"author": f"u{number % 7}", "body": f"comment {number}"} | fields


def thread(id, *texts):
    return {"id": id, "messages": [{"text": text} for text in texts]}


@pytest.mark.parametrize("name", EXPECTED)
def test_every_sample_streams_to_the_same_threads(streamed, name):
    assert_same(streamed, (SAMPLES / name).read_bytes(), encoding=EXPECTED[name].get("encoding"))


@pytest.mark.parametrize(
    "pack",
    [
        bytes,
        gzip.compress,
        lambda data: zstandard.compress(data[:999]) + zstandard.compress(data[999:]),
        lambda data: zipped({"dump": data}),
        lambda data: data.decode().replace("\n", "\r\n").encode("utf-16"),
    ],
    ids=["plain", "gzip", "zst", "zip", "utf-16"],
)
def test_scattered_and_repeated_records_past_the_upload_limit_make_whole_threads(streamed, monkeypatch, pack):
    records = [comment(number, number % 5) for number in range(60)] * 2
    random.Random(0).shuffle(records)
    data = pack(json_lines(*records).encode())
    whole = read(data, "file")
    monkeypatch.setattr(limits, "FILE_BYTES", 100)
    assert streamed(data, whole.source.hash) == (whole.threads, [])
    assert [len(one.messages) for one in whole.threads] == [12] * 5


def test_a_sheet_s_blank_cells_quotes_and_day_order_carry_across_its_parts(streamed):
    rows = [
        "thread,date,time,author,platform,text",
        *["A,3/4/2024,09:00,Ann,line,hello"] * 8,
        ',,09:05,Bo,,"two\nlines"',
        'B,5/4/2024,10:00,Cy,line,"never closed',
        "A,25/4/2024,11:00,Ann,weibo,back again",
    ]
    data = "\n".join(rows).encode()
    assert_same(streamed, data)
    (first, second), _ = streamed(data)
    assert [(one.time.month, one.text) for one in first.messages[-2:]] == [
        (4, "two\nlines"),
        (4, "back again"),
    ]
    assert second.messages[0].text == '"never closed'


def test_a_repeat_in_a_later_part_brings_no_second_attachment(streamed):
    rows = ["id,weibo_id,user_screen_name,text,pic_url", *["1,9,Ann,look,a.jpg", "2,9,Bo,what,"] * 9]
    (only,), _ = streamed("\n".join(rows))
    assert (len(only.messages), len(only.markers)) == (2, 1)


def test_an_encoding_that_shows_only_after_the_start_is_warned_of_and_can_be_chosen(streamed, tmp_path):
    sheet = ("text\n" + "hello\n" * 200 + "请你马上道歉").encode("gb18030")
    found = streaming.stream(io.BytesIO(sheet), "file", "", ReadOptions(), tmp_path / "s")
    assert Phrase(UNREADABLE) in list(found)
    (only,), _ = streamed(sheet, encoding="gb18030")
    assert only.messages[-1].text == "请你马上道歉"


@pytest.mark.parametrize("head_bytes", [200, 10**7], ids=["streamed", "whole"])
def test_every_bad_record_is_reported_with_its_line_and_the_rest_is_kept(streamed, monkeypatch, head_bytes):
    monkeypatch.setattr(streaming, "HEAD_BYTES", head_bytes)
    monkeypatch.setattr(limits, "THREAD_MESSAGES", 2)
    bad = {
        '{"id": "cut", "mess': "not whole JSON",
        '{"messages": []}': "no “id”",
        '{"id": "odd", "messages": 3}': "wrong kind",
        '{"id": "part", "messages": [{"text": "hi"}, {}]}': "Item 2",
        '{"id": "new", "format_version": 9, "messages": []}': "version 9",
        '{"id": "deep", "x": ' + "[" * 300 + "]" * 300 + "}": "200 levels",
        "[" * 100_000: "200 levels",
        json.dumps(thread("many", "a", "b", "c")): "500,000 messages",
        json.dumps(thread("long", "x" * 100_001)): "100,000 characters",
    }
    lines = [json.dumps(thread("first", "hi")), *bad, *["{"] * 20, json.dumps(thread("last", "bye"))]
    threads, faults = streamed("\n".join(lines))
    reasons = {fault.place: fault.reason for fault in faults}
    assert [one.id for one in threads] == ["first", "part", "last"]
    assert sorted(reasons) == list(range(2, len(lines)))
    assert all(cause in reasons[line] for line, cause in enumerate(bad.values(), 2))


def test_a_scattered_thread_past_a_limit_is_left_out_whole(streamed, monkeypatch):
    monkeypatch.setattr(limits, "THREAD_MESSAGES", 10)
    threads, (fault,) = streamed(json_lines(*(comment(n, "big" if n % 3 else "small") for n in range(30))))
    assert [one.id for one in threads] == ["small"]
    assert (fault.thread, fault.place) == ("big", 2)


def test_a_line_past_the_limit_is_left_out(streamed, monkeypatch):
    monkeypatch.setattr(limits, "THREAD_CHARACTERS", 300)
    threads, (fault,) = streamed(json_lines(thread("a", "hi"), thread("b", "x" * 999), thread("c", "bye")))
    assert ([one.id for one in threads], fault.place) == (["a", "c"], 2)


DUMP = json_lines(*(comment(number, 1) for number in range(3000))).encode()


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (gzip.compress(DUMP)[:-20], {}, "cut off"),
        (zstandard.compress(DUMP)[:-20], {}, "cut off"),
        (b"\xff" * 99 + DUMP, {"encoding": "utf-8"}, "not written in utf-8"),
        (DUMP, {"encoding": "klingon"}, "no encoding"),
        (b"\x89PNG" + DUMP, {}, "picture"),
        (json.dumps([comment(number, 1) for number in range(30)], indent=1), {}, "only JSON Lines"),
        ("3/13/24, 21:05 - A: hello\n" * 50, {}, "only JSON Lines"),
    ],
    ids=["gzip", "zst", "bytes", "codec", "media", "json", "whatsapp"],
)
def test_a_large_file_that_can_t_be_streamed_is_refused_by_cause(
    streamed, monkeypatch, content, options, cause
):
    monkeypatch.setattr(limits, "FILE_BYTES", 1000)
    with pytest.raises(InputError, match=f"^file .*{cause}"):
        streamed(content, **options)


def test_what_is_held_does_not_grow_with_the_file(monkeypatch, tmp_path):
    monkeypatch.setattr(streaming, "HEAD_BYTES", 1000)
    monkeypatch.setattr(streaming, "HELD_BYTES", 100_000)

    def peak(size):
        records = (comment(number, number % (size // 10), body="word " * 200) for number in range(size))
        packed = io.BytesIO(json_lines(*records).encode())
        tracemalloc.start()
        count = sum(
            1 for _ in streaming.stream(packed, "file", "", ReadOptions(encoding="utf-8"), tmp_path / "s")
        )
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        assert count == size // 10
        return most

    assert peak(4000) < 1.5 * peak(500)

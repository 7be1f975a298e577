import gzip
import random

import pytest
import zstandard

from engine.errors import InputError
from engine.readers import EncodingNeeded, limits
from tests.readers.files import messages, open_file, receipt, said, workbook, zipped


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        (" \n", "is empty"),
        ("author,text\n", "no messages"),
        ("Dear parents,\nthe trip is on Friday.", "unknown format.*paste"),
        ('{"settings": {}}', "is JSON in an unknown format"),
        ('{"messages": [{"fromUid": "1", "msgBody": "hi"}]}', "is JSON in an unknown format"),
        ('{"articles": [{"headline": "hi"}]}', "unknown format.*paste"),
        ("[Settings]\nContent\n", "unknown format.*paste"),
        ("2024-03-01 10:00:01 INFO: started\n2024-03-01 10:00:02 WARN: disk low", "unknown format.*log"),
        ("[2024-03-01 10:00:01] INFO: started\n[2024-03-01 10:00:02] ERROR: failed", "unknown format.*log"),
        ("INFO:root:started\nWARNING:root:disk low", "unknown format.*log"),
        ("title: my app\nservices:\n  web:\n    image: nginx", "unknown format.*settings"),
        ("app: mine\nversion: 1.2\nverbose: true\nport: 8080", "unknown format.*settings"),
        ("/* A theme */\nhtml,\nbody {\n  margin: 0;\n}\n", "unknown format.*code"),
        ("#chat {\n  color: red;\n  margin: 0;\n}\n", "unknown format.*code"),
        ("html,body{margin:0}a:hover,.text{color:red}", "unknown format.*code"),
        ("// Sends it\nconst post = {\n  user,\n  text,\n  time,\n};\n", "unknown format.*code"),
        ("(function(a,text,name){var b=1;\nreturn a})(1,2,3);", "unknown format.*code"),
        ('"""A note."""\nimport re\n\ndef send(\n  user, text, time\n):\n  a = 1', "unknown format.*code"),
        (zipped({"a.html": "<html>", "a.css": "body {\n  margin: 0;\n}"}), "archive in an unknown format"),
        ("From: Ann\nText: hi\n\nFrom: Bo\nText: go away", "unknown format.*paste"),
        ("BEGIN:VCARD\nVERSION:3.0\nFN:Ann\nEND:VCARD", "unknown format.*paste"),
        ("<?xml version='1.0'?><calls/>", "XML in an unknown format"),
        (zipped({"a.html": "<html>", "b.json": "{}"}), "archive in an unknown format.*JSON"),
        ("<!DOCTYPE html><p>hi", "is a web page"),
        (b"\x89PNG\r\n", "is a picture"),
        (b"PK\x03\x04 cut", "damaged"),
        (b"\xd0\xcf\x11\xe0 locked", "workbook"),
        (gzip.compress(b"text\nhi")[:-9], "damaged"),
        ('// a note\n{\n "text": "hi",\n "id": 1\n}', "damaged or cut off at line 1"),
        (zipped({"1.jpg": b"\xff\xd8\xff"}), "no export or sheet"),
        (random.Random(1).randbytes(999), "known encoding"),
        ("text\n" + "x" * 100_001, "100,000 characters"),
        ("3/13/24, 21:05 - A: " + "x\n" * 60_000, "100,000 characters"),
        ("[" * 100_000, "200 levels"),
        ('{"id": "t", "messages": [], "x": ' + "[" * 200 + "]" * 200 + "}", "200 levels"),
        (workbook(a=[["text"], ["hi"]], cells={"XFD1000000": "stray"}), "cells"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_a_bad_file_gets_one_sentence_with_its_name_and_the_cause(content, cause):
    with pytest.raises(InputError, match=f"^file [^\n]*{cause}"):
        open_file(content)


@pytest.mark.parametrize(
    "chat",
    [
        "amy: hi\nbob: bye\ncat: lol",
        "amy: 1\nbob: 2\namy: true",
        "ERROR: you again\nMia: stop\nERROR: no",
        "amy: look {\n  x = 1;\n}\nbob: bye\namy: why",
        "amy: hi;\nbob: bye\namy: why",
        "text\nbody {\nmargin: 0;\n}",
        "author;text;\namy;x = 1;\nbob;f(x);\namy;};",
        "Amy:\n  hi there\nBob:\n  go away\nAmy:\n  why",
    ],
)
def test_a_chat_that_resembles_a_program_s_file_is_read(chat):
    assert len(messages(chat)) == 3


SHEET = b"text\n" + b"hi\n" * 1000


@pytest.mark.parametrize(
    ("limit", "at_most", "content"),
    [
        ("FILE_BYTES", len(SHEET), SHEET),
        ("UNPACKED_BYTES", len(SHEET), zipped({"a": SHEET})),
        ("UNPACKED_BYTES", len(SHEET), zstandard.compress(SHEET)),
        ("UNPACKED_BYTES", len(SHEET), gzip.compress(SHEET)),
        ("THREAD_MESSAGES", 1000, SHEET),
    ],
    ids=["file", "zip", "zst", "gzip", "thread"],
)
def test_a_limit_admits_its_own_size_and_no_more(monkeypatch, limit, at_most, content):
    monkeypatch.setattr(limits, limit, at_most)
    assert len(messages(content)) == 1000
    monkeypatch.setattr(limits, limit, at_most - 1)
    with pytest.raises(InputError, match="limit"):
        open_file(content)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("Zoë Bötî", "utf-8"), ("a\u200eb", "utf-8"), ("你在裏面做什麼，快出來～", "cp950")],
)
def test_a_short_file_is_not_taken_for_another_encoding(text, encoding):
    assert said(f"text\n{text}".encode(encoding)) == [(None, text)]


def test_a_file_cut_inside_a_character_is_kept_with_a_warning():
    cut = "text\n你很噁心\n離我們遠一點".encode()[:-1]
    assert said(cut)[0] == (None, "你很噁心")
    assert "could not be read" in receipt(cut)


def test_one_damaged_character_costs_a_file_no_other():
    sheet = "text\n你這個噁心的白痴\n".encode() + "你".encode()[:2] + "\n離我們遠一點".encode()
    assert [text for _, text in said(sheet)] == ["你這個噁心的白痴", "\ufffd", "離我們遠一點"]


def test_a_chosen_encoding_is_obeyed_or_refused_by_name():
    sheet = "text\nпривет".encode("koi8-r")
    assert said(sheet, encoding="koi8-r") == [(None, "привет")]
    for encoding in ("utf-8", "klingon"):
        with pytest.raises(InputError, match=encoding):
            open_file(sheet, encoding=encoding)


CHINESE = "你這個白痴，明天放學我要殺了你\n大家都討厭你，滾出這個班\n拜託不要再說了\n"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("see you at school tomorrow\n" * 60 + "你去死吧", "cp950"),
        (CHINESE + "佢嘅嘢", "big5hkscs"),
        ("投稿者\nお前なんか死ねばいいのに\nもうやめてください\n明日学校に来るなよ", "euc_jp"),
        ("Zoë said don’t come to the café", "cp1252"),
    ],
)
def test_an_older_encoding_is_detected(text, encoding):
    assert [line for _, line in said(f"text\n{text}".encode(encoding))] == text.split("\n")


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        (f"{CHINESE}這個要€5".encode("cp950"), "cp950"),
        (CHINESE.encode("cp950") * 3 + b"\xa7\n" + CHINESE.encode("cp950"), "cp950"),
    ],
    ids=["euro", "damaged"],
)
def test_an_unclear_encoding_is_asked_for_with_a_preview(content, encoding):
    with pytest.raises(EncodingNeeded, match=f"{encoding}: 你這個白痴") as question:
        open_file(b"text\n" + content)
    assert question.value.previews[encoding].startswith("你這個白痴")
    assert said(b"text\n" + content, encoding=encoding)[0] == (None, "你這個白痴，明天放學我要殺了你")


def test_another_language_s_encoding_is_not_read_as_one_of_ours():
    for text, encoding in [("привет, тебя никто не любит", "cp1251"), ("아무도 너를 좋아하지 않아", "cp949")]:
        with pytest.raises(EncodingNeeded):
            open_file(f"text\n{text}".encode(encoding))

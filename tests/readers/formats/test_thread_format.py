import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.errors import InputError
from engine.readers.formats.thread_format import to_record
from engine.threads import SEVERITIES, Marker, Message, Profile, Source, Thread
from tests.readers.files import json_lines, messages, open_file, receipt

NAMES = st.text(min_size=1, max_size=8)
COUNTS = st.none() | st.integers(0, 10**9)
ZONES = st.sampled_from([None, UTC, timezone(timedelta(hours=8))])
TIMES = st.none() | st.datetimes(datetime(1990, 1, 1), datetime(2090, 1, 1), timezones=ZONES)
MESSAGES = st.builds(
    Message,
    id=NAMES,
    text=st.text(),
    author=st.none() | NAMES,
    time=TIMES,
    reply_to=st.none() | NAMES,
    likes=COUNTS,
    abusive=st.none() | st.booleans(),
    transcribed=st.booleans(),
)
PROFILES = st.builds(Profile, name=NAMES, total_likes=COUNTS, history=st.tuples(st.text()))
THREADS = st.builds(
    Thread,
    id=NAMES,
    title=st.none() | st.text(),
    severity=st.sampled_from([None, *SEVERITIES]),
    messages=st.lists(MESSAGES, min_size=1, max_size=4, unique_by=lambda message: message.id).map(tuple),
    profiles=st.dictionaries(NAMES, PROFILES, max_size=2),
    markers=st.tuples(st.builds(Marker, kind=st.just("sticker"), time=TIMES, after=NAMES)),
    source=st.builds(Source),
)


@given(st.lists(THREADS, min_size=1, max_size=3))
def test_what_we_write_we_read_back(threads):
    assert list(open_file(json_lines(*map(to_record, threads))).threads) == threads


def thread(id="t", *texts):
    return {"id": id, "messages": [{"text": text} for text in texts or ["hi"]]}


def test_only_the_id_and_the_text_are_required_and_unknown_keys_are_ignored():
    plain = thread(7, " a\r\n", " a\r\n")
    [bare] = open_file(plain).threads
    [extra] = open_file(plain | {"articles": 1, "comments": [], "extractor": "x", "source": "a note"}).threads
    assert (bare.id, [message.text for message in bare.messages]) == ("7", [" a\r\n"] * 2)
    assert replace(extra, source=bare.source) == bare


def test_a_shared_message_id_is_made_unique():
    record = {
        "id": "t",
        "messages": [{"id": "m", "text": "a"}, {"id": "m", "text": "b"}, {"id": "m-2", "text": "c"}],
    }
    assert [message.id for message in messages(record)] == ["m", "m-3", "m-2"]


@pytest.mark.parametrize(
    "broken", ['{"id": "x", "messa', "[1]", '{"messages": []}', '{"id": "x", "messages": 3}']
)
@pytest.mark.parametrize("place", [0, 1, 2])
def test_one_broken_line_is_reported_and_the_rest_are_kept(broken, place):
    lines = [json.dumps(thread("a")), json.dumps(thread("b"))]
    lines.insert(place, broken)
    assert [found.id for found in open_file("\n".join(lines)).threads] == ["a", "b"]
    assert f"Broken records skipped: 1 (line or record {place + 1})" in receipt("\n".join(lines))


def test_a_list_or_indented_threads_read_like_lines():
    threads = [thread("a"), thread("b")]
    for content in (json.dumps(threads, indent=1), "\n".join(json.dumps(each, indent=1) for each in threads)):
        assert [found.id for found in open_file(content).threads] == ["a", "b"]


def test_a_cut_off_download_keeps_its_whole_records_and_says_so():
    content = json.dumps(thread("t", "first", "second", "the third one"), indent=1)[:-15]
    assert [message.text for message in messages(content)] == ["first", "second"]
    assert "cut off" in receipt(content)


def test_damage_in_the_middle_of_a_document_is_refused_with_its_line():
    with pytest.raises(InputError, match="line 5"):
        open_file(json.dumps(thread("t", "a", "b"), indent=1).replace('"a"', "a"))


def test_half_an_emoji_cannot_reach_the_database():
    assert messages(thread("t", "a\ud83d"))[0].text == "a\ufffd"


def test_a_later_version_of_the_format_is_refused():
    with pytest.raises(InputError, match="update Upstander"):
        open_file(thread() | {"format_version": 3})


@pytest.mark.parametrize(
    ("more", "version"),
    [
        ({"markers": [{"kind": "sticker"}]}, 1),
        ({"markers": [{"kind": "removed", "author": "a", "subject": "b"}]}, 2),
        ({"messages": [{"text": "hi", "forwarded_from": ""}]}, 2),
    ],
)
def test_only_a_thread_that_the_first_release_would_misread_is_written_as_version_2(more, version):
    (read,) = open_file({"id": "t", "messages": [{"text": "hi"}]} | more).threads
    assert to_record(read)["format_version"] == version

from dataclasses import replace
from datetime import timedelta, timezone

import pytest

from engine.threads import Thread
from tests.builders import make_thread
from tests.cases import scoring_by_words, thread_file
from tests.scenarios import chat_thread


@pytest.fixture
def roles(upstander, tmp_path):
    """Runs the command on a file for each thread."""

    def run(*threads, flags=("--json",)):
        paths = [tmp_path / f"{index}.jsonl" for index in range(len(threads))]
        for path, thread in zip(paths, threads, strict=True):
            path.write_bytes(thread_file(thread))
        with scoring_by_words():
            return upstander("roles", *paths, *flags)

    return run


def with_messages(thread, change):
    return replace(thread, messages=tuple(replace(message, **change(message)) for message in thread.messages))


def test_one_line_a_participant_and_nothing_stored(roles, workspace_folder):
    result = roles(chat_thread())
    assert [[line[key] for key in ("author", "role", "side", "target")] for line in result.records] == [
        ["Tess", "target", "neutral", True],
        ["Bram", "zealous_perpetrator", "negative", False],
        ["Dov", "encouraging_bystander", "positive", False],
        ["Yan", "conforming_bystander", "neutral", False],
    ]
    assert result.records[1]["evidence"] == ["m2"]
    assert "cluster" not in result.err
    assert not workspace_folder.exists()


def test_the_timeline_keeps_the_files_offset(roles):
    zone = timezone(timedelta(hours=8))
    thread = with_messages(
        chat_thread(minutes=[0, 0, 0, 0, 1]), lambda m: {"time": m.time.replace(tzinfo=zone)}
    )
    first, *_, last = roles(thread, flags=("--timeline", "--json")).records
    assert first == {
        "time": "2024-03-09T21:00:00+08:00",
        "role": "zealous_perpetrator",
        "people": 1,
        "share": 0.25,
    }
    assert last == {"time": "2024-03-09T21:01:00+08:00", "role": "target", "people": 1, "share": 1.0}


def test_without_authors_or_times_it_counts_comments_and_says_so(roles):
    thread = with_messages(chat_thread(), lambda _: {"author": None, "time": None})
    result = roles(thread)
    assert [(line["author"], line["evidence"]) for line in result.records] == [
        (None, [f"m{n}"]) for n in range(1, 6)
    ]
    assert "Comments without an author: 5" in result.err
    timeline = roles(thread, flags=("--timeline", "--json"))
    assert timeline.records == [] and "without a time" in timeline.err


def test_two_files_namesakes_are_two_people(roles):
    records = roles(
        make_thread("hi", authors=["Mom"]), make_thread("hello", authors=["Mom"], id="t2")
    ).records
    assert [(line["author"], line["evidence_threads"]) for line in records] == [
        ("Mom", ["t1"]),
        ("Mom", ["t2"]),
    ]


def test_the_table_names_roles_in_words(roles):
    assert "Led the attack" in roles(chat_thread(), flags=()).out
    assert "Zealous perpetrator" in roles(chat_thread(platform="weibo"), flags=()).out


def test_a_file_without_messages_exits_2_with_its_name(roles):
    result = roles(Thread(id="empty", messages=()))
    assert result.code == 2 and "0.jsonl" in result.err.splitlines()[-1]

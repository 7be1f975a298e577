import json
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import datetime, timedelta, timezone
from pathlib import Path

import pytest

from engine.casework import decisions, importing, merging
from engine.casework.case import list_cases, load_case, original_file
from engine.errors import WorkspaceError
from engine.readers import read
from engine.threads import Marker, Message, Profile, Thread
from engine.workspace import database
from tests.builders import make_thread
from tests.cases import UNREADABLE, add, add_case, add_file, assess_by_words, scoring_by_words, thread_file

CHAT = ["hello", "who has the notes", "you idiot", "leave her alone", "whatever", "bye"]


def texts(case_id):
    return [message.text for message in load_case(case_id).thread.messages]


def test_a_case_gives_back_its_thread_and_scores_unchanged():
    time = datetime(2024, 3, 9, 21, 5, tzinfo=timezone(timedelta(hours=8)))
    thread = Thread(
        id="t1",
        title="**Class** <b>chat</b>",
        platform="line",
        severity="slight",
        messages=(
            Message(id="m1", author="a", time=time, text=" f**k\r\n噁心 😀 ", likes=0, abusive=False),
            Message(id="m2", text="ｈｉ", reply_to="m1", time_guessed=True, transcribed=True),
        ),
        markers=(Marker(kind="media", author="b", time=time, after="m1"),),
        profiles={"a": Profile(name="Mei", followers=120, history=("earlier",))},
    )
    (case_id,) = add(thread).new

    case = load_case(case_id)

    assert replace(case.thread, source=None) == replace(thread, id=case_id)
    assert case.assessment == assess_by_words(case.thread)
    assert original_file(case.sources[0].hash) == thread_file(thread)


def test_adding_a_file_twice_adds_nothing_whatever_its_name():
    threads = make_thread(*CHAT), make_thread("hi", id="t2"), make_thread("hi", id="t3")
    first = add(*threads)
    before = list_cases()
    again = add(*threads, name="copy.jsonl")
    assert (len(first.new), again.new, again.unchanged) == (3, [], first.new)
    assert list_cases() == before


def test_a_longer_export_adds_its_new_lines_and_keeps_people_s_work():
    case_id = add_case(*CHAT[:3])
    decisions.overrule_message(case_id, "m3", flagged=False, who="Ana")
    decisions.add_note(case_id, "Spoke to both", who="Ana")

    added = add(make_thread(*CHAT), name="later.jsonl")

    case = load_case(case_id)
    assert (added.extended, added.new_messages, texts(case_id)) == ([case_id], 3, CHAT)
    assert case.overrules.flags == {"m3": False}
    assert [(one.kind, one.text) for one in case.events[-2:]] == [("note", "Spoke to both"), ("arrival", "")]
    assert [source.file for source in case.sources] == ["threads.jsonl", "later.jsonl"]


@pytest.mark.parametrize(
    ("name", "template"),
    [("a.csv", "thread,author,text\n1,Mom,{}\n"), ("a.jsonl", '{{"id":"t1","messages":[{{"text":"{}"}}]}}')],
)
def test_unrelated_files_with_one_name_and_thread_id_stay_apart(name, template):
    for text in ("dinner is ready", "see you at six"):
        added = add_file(template.format(text).encode(), name)
        assert (len(added.new), added.doubtful) == (1, [])
    assert len(list_cases()) == 2


def test_an_export_that_starts_later_extends_by_overlap():
    chat = make_thread(*CHAT)
    (case_id,) = add(replace(chat, messages=chat.messages[:4])).new
    assert add(replace(chat, id="other", messages=chat.messages[1:])).extended == [case_id]
    assert texts(case_id) == CHAT


def test_a_platform_s_id_extends_a_case_without_any_overlap():
    def post(push, article="M.1.A.001"):
        pushes = [
            {"push_tag": "推", "push_userid": "b", "push_content": push, "push_ipdatetime": "03/09 21:05"}
        ]
        return {"article_id": article, "author": "a", "board": "Test", "content": push, "messages": pushes}

    (case_id,) = add_file(json.dumps({"articles": [post("one")]}).encode(), "a.json").new
    added = add_file(json.dumps({"articles": [post("two"), post("one", "M.2.A.002")]}).encode(), "b.json")
    assert (added.extended, added.doubtful) == ([case_id], [])
    assert load_case(added.new[0]).people["b"] == load_case(case_id).people["b"]


def test_two_chats_mom_are_two_people_but_one_file_s_mom_is_one():
    def chat(text, id="t1"):
        return make_thread(text, id=id, authors=["Mom"])

    first, second = add(chat("one"), chat("two", "t2")).new
    (other,) = add(chat("three")).new
    (continued,) = add(chat("one"), chat("two", "t2"), chat("four", "t3")).new
    keys = [load_case(case_id).people["Mom"] for case_id in (first, second, continued, other)]
    assert keys[0] == keys[1] == keys[2] != keys[3]


def test_a_slight_overlap_is_asked_about_and_merges_with_all_its_work():
    earlier = add_case("hello", "one", "two")
    added = add(make_thread("hello", "you idiot", "three", minutes=[0, 5, 6]))
    (later,) = added.doubtful
    assert [one.earlier_id for one in merging.questions_about([later])] == [earlier]
    decisions.overrule_message(later, "m2", flagged=False, who="Ana")
    decisions.decide({later: None}, "escalated", "Told the lead", who="Ana")

    with scoring_by_words():
        assert merging.merge_cases(later, earlier, who="Ana") == earlier

    case = load_case(earlier)
    assert [each.id for each in list_cases()] == [earlier]
    assert texts(earlier) == ["hello", "one", "two", "you idiot", "three"]
    assert case.overrules.flags == {case.thread.messages[3].id: False}
    assert (case.summary.status, [event.kind for event in case.events]) == (
        "escalated",
        ["flag", "decision", "merged"],
    )


def test_cases_kept_apart_are_not_asked_about_again():
    earlier = add_case("hello", "one")
    other = make_thread("hello", "two")
    (later,) = add(other).doubtful
    merging.keep_apart(later, earlier, who="Ana")
    assert (add(other).unchanged, merging.questions_about([later])) == ([later], [])


@pytest.mark.parametrize(
    ("first", "new_line", "status"),
    [("you idiot", "thanks", "closed"), ("hello", "loser", "new"), (UNREADABLE, UNREADABLE, "new")],
)
def test_a_closed_case_returns_only_for_what_may_be_new_abuse(first, new_line, status):
    case_id = add_case(first)
    decisions.decide({case_id: None}, "closed", "Dealt with", who="Ana")
    add(make_thread(first, new_line))
    assert list_cases()[0].status == status


def test_the_same_file_added_from_two_windows_makes_one_case():
    file = read(thread_file(make_thread(*CHAT)), "a.jsonl")
    with scoring_by_words(), ThreadPoolExecutor() as pool:
        list(pool.map(importing.add_reading, [file] * 3))
    assert len(list_cases()) == 1


def many_threads():
    return [make_thread(*(f"line {n} of {t} " * 20 for n in range(20)), id=f"t{t}") for t in range(30)]


def assert_whole_and_resumable(expected):
    with database.reading() as db:
        assert db.exec_driver_sql("PRAGMA integrity_check").scalar() == "ok"
    assert len(list_cases()) in expected
    assert all(len(load_case(case.id).assessment.messages) == 20 for case in list_cases())
    add(*many_threads())
    assert [case.message_count for case in list_cases()] == [20] * 30


KILLED_IMPORT = """
import os, sys
from pathlib import Path
from engine.casework import importing
from engine.workspace import standings
from tests.cases import add_file

save, calls = standings.save_scored, iter(range(1, 99))
standings.save_scored = lambda *args: os.kill(os.getpid(), 9) if next(calls) == 15 else save(*args)
importing._MESSAGES_PER_STEP = 200
add_file(Path(sys.argv[1]).read_bytes())
"""


def test_killing_an_import_leaves_whole_cases(tmp_path):
    (file := tmp_path / "many.jsonl").write_bytes(thread_file(*many_threads()))
    process = subprocess.run([sys.executable, "-c", KILLED_IMPORT, file], cwd=Path(__file__).parents[2])
    assert abs(process.returncode) == 9
    assert_whole_and_resumable([10])


def test_a_full_disk_leaves_whole_cases(monkeypatch):
    class NearlyFull(sqlite3.Connection):
        """SQLite fails at its page limit just as it does on a full disk."""

        def __init__(self, *args, **kwargs):
            super().__init__(*args, **kwargs)
            self.execute("PRAGMA max_page_count = 200")

    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", NearlyFull)
        patch.setattr(importing, "_MESSAGES_PER_STEP", 100)
        with pytest.raises(WorkspaceError, match="is full"):
            add(*many_threads())
    assert_whole_and_resumable(range(1, 30))

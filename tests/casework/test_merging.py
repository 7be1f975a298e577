import sqlite3
import zlib
from contextlib import closing
from dataclasses import replace

import pytest

from engine.casework import decisions, merging, pupils, retention
from engine.casework.case import list_cases, load_case, set_scenario
from engine.errors import InputError
from engine.threads import Marker
from engine.workspace import database
from engine.workspace.audit import access_log, log_access
from tests.builders import make_thread
from tests.cases import add, add_case, scoring_by_words, thread_file

CHAT = ["hello", "who has the notes", "you idiot", "leave her alone", "whatever", "bye"]


@pytest.fixture(autouse=True)
def _scored_by_words():
    with scoring_by_words():
        yield


def texts(case_id):
    return [message.text for message in load_case(case_id).thread.messages]


def decide(case_id, status):
    decisions.decide({case_id: None}, status, "Because", who="Ana")


def duplicate_cases():
    """Two cases that share their first line."""
    earlier = add_case("hello", "one", "two", authors=["Mei", "Bo", "Mei"])
    later = make_thread("hello", "you idiot", "three", authors=["Mei", "Zed", "Mei"], minutes=[0, 5, 6])
    return earlier, *add(later, name="later.jsonl").doubtful


def state(case_id):
    """All of a case but its revision and the entries that merging adds to its log."""
    case = load_case(case_id)
    events = [event for event in case.events if event.kind not in ("merged", "unmerged", "arrival")]
    return replace(case, summary=replace(case.summary, revision=0), events=events)


@pytest.mark.parametrize(
    ("first", "second", "merged"),
    [
        ("closed", "reviewing", "reviewing"),
        ("reviewing", "closed", "reviewing"),
        ("no_action", None, "new"),
        ("reviewing", "escalated", "escalated"),
        ("closed", "no_action", "no_action"),
    ],
)
def test_a_merge_keeps_the_more_open_status_and_its_deadline(first, second, merged):
    earlier, later = duplicate_cases()
    decide(earlier, first)
    if second:
        decide(later, second)
    due = min((case.due for case in list_cases() if case.due), default=None)
    merging.merge_cases(later, earlier, who="Ana")
    (case,) = list_cases()
    assert (case.id, case.status, case.due) == (earlier, merged, None if merged == "escalated" else due)


def test_a_merge_keeps_the_higher_of_two_workers_grades():
    earlier, later = duplicate_cases()
    decisions.overrule_grade(earlier, "none", "Banter", who="Ana")
    decisions.overrule_grade(later, "serious", "Part of more", who="Kim")
    merging.merge_cases(later, earlier, who="Ana")
    assert list_cases()[0].severity == "serious"


def test_undoing_a_merge_gives_both_cases_back_as_they_were():
    earlier, later = duplicate_cases()
    elsewhere = add_case("unrelated", id="t9", authors=["zed_07"])
    pupils.merge_alias(load_case(elsewhere).people["zed_07"], load_case(later).people["Zed"], who="Kim")
    decide(earlier, "closed")
    decisions.overrule_grade(earlier, "none", "Banter", who="Ana")
    decisions.overrule_grade(later, "serious", "Part of more", who="Kim")
    decisions.overrule_message(later, "m2", flagged=False, who="Kim")
    decisions.add_note(later, "Spoke to Zed", who="Kim")
    decisions.hold(later, True, who="Kim")
    decisions.assign({later: None}, "Kim", who="Kim")
    set_scenario([later], "Sports day")
    log_access([later], "view", who="Kim")
    before = state(earlier), state(later)

    merging.merge_cases(later, earlier, who="Ana")
    assert load_case(earlier).people["Zed"] == load_case(elsewhere).people["zed_07"]
    assert merging.undo_merge(earlier, who="Ana") == later

    assert (state(earlier), state(later)) == before
    assert load_case(later).people["Zed"] == load_case(elsewhere).people["zed_07"]
    assert (merging.questions_about([earlier]), access_log(earlier)) == ([], [])
    with pytest.raises(InputError, match="no such merge"):
        merging.undo_merge(earlier, who="Ana")


def test_work_done_since_a_merge_survives_undoing_it():
    earlier, later = duplicate_cases()
    decide(earlier, "closed")
    merging.merge_cases(later, earlier, who="Ana")
    decisions.overrule_message(earlier, load_case(earlier).thread.messages[3].id, flagged=False, who="Ana")
    decisions.add_note(earlier, "Called home", who="Ana")
    decide(earlier, "escalated")

    merging.undo_merge(earlier, who="Ana")

    first, second = load_case(earlier), load_case(later)
    assert (first.summary.status, first.overrules.flags, second.overrules.flags) == (
        "escalated",
        {},
        {"m2": False},
    )
    assert "Called home" in [event.text for event in first.events]
    assert [(event.kind, event.subject) for event in second.events] == [("flag", "m2"), ("unmerged", None)]


def test_an_export_added_since_a_merge_follows_its_own_side():
    earlier, later = duplicate_cases()
    merging.merge_cases(later, earlier, who="Ana")
    lines = ["hello", "you idiot", "three", "four"]
    longer = make_thread(*lines, authors=["Mei", "Zed", "Mei", "Zed"], minutes=[0, 5, 6, 7])
    assert add(longer, name="longer.jsonl").extended == [earlier]

    merging.undo_merge(earlier, merging.undoable_merges(earlier)[-1].id, who="Ana")

    assert (texts(earlier), texts(later)) == (["hello", "one", "two"], lines)
    assert [source.file for source in load_case(later).sources] == ["later.jsonl", "longer.jsonl"]
    last = merging.undo_merge(later, who="Ana")
    assert (texts(later), texts(last)) == (lines[:3], lines)
    assert [[one.file for one in load_case(id).sources] for id in (later, last)] == [
        ["later.jsonl"],
        ["longer.jsonl"],
    ]


def test_an_export_that_joined_by_itself_can_be_taken_out_and_then_stays_out():
    case_id = add_case(*CHAT[:2])
    decide(case_id, "closed")
    before = state(case_id)
    assert add(make_thread(*CHAT), name="later.jsonl").returned == [case_id]

    other = merging.undo_merge(case_id, who="Ana")

    assert replace(state(case_id), events=before.events) == before
    assert (texts(other), load_case(other).summary.status) == (CHAT, "new")
    assert add(make_thread(*CHAT), name="later.jsonl").unchanged == [other]


def test_a_split_moves_lines_with_their_markers_and_corrections():
    chat = make_thread(*CHAT, markers=(Marker(kind="media", author="a3", after="m3"),))
    (case_id,) = add(chat).new
    decisions.overrule_message(case_id, "m4", flagged=True, who="Ana")
    decisions.add_note(case_id, "Two chats in one sheet", who="Ana")
    decisions.hold(case_id, True, who="Ana")

    new = merging.split_case(case_id, ["m3", "m4"], who="Ana")

    old, moved = load_case(case_id), load_case(new)
    assert (texts(case_id), texts(new)) == ([*CHAT[:2], *CHAT[4:]], CHAT[2:4])
    assert (old.thread.markers, moved.thread.markers) == ((), chat.markers)
    assert (old.overrules.flags, moved.overrules.flags) == ({}, {"m4": True})
    assert (list(old.names), list(moved.names)) == (["a1", "a2", "a5", "a6"], ["a3", "a4"])
    assert [event.kind for event in old.events] == ["note", "hold", "split"]
    assert (old.summary.flagged_count, moved.summary.flagged_count, moved.summary.held) == (0, 2, True)
    assert moved.sources == old.sources


def test_adding_the_export_again_respects_a_split_which_a_merge_takes_back():
    markers = (Marker(kind="media", author="a3", after="m3"),)
    case_id = add_case(*CHAT, markers=markers)
    new = merging.split_case(case_id, ["m3"], who="Ana")
    assert add(make_thread(*CHAT, markers=markers)).unchanged == [case_id]
    added = add(make_thread(*CHAT, "one more", markers=markers))
    assert (added.new_messages, added.doubtful, texts(new)) == (1, [], ["you idiot"])
    merging.merge_cases(new, case_id, who="Ana")
    assert (texts(case_id), load_case(case_id).thread.markers) == ([*CHAT, "one more"], markers)


@pytest.mark.parametrize("ids", [[], ["m1", "m2"], ["m7"]])
def test_a_split_needs_some_of_the_case_s_messages_but_not_all(ids):
    case_id = add_case("one", "two")
    with pytest.raises(InputError):
        merging.split_case(case_id, ids, who="Ana")
    assert [case.message_count for case in list_cases()] == [2]


@pytest.mark.parametrize("part", ["undo", "split"])
def test_no_record_of_a_merge_keeps_the_words_of_a_part_that_is_deleted(part):
    case_id = add_case(*CHAT[:2])
    add(make_thread(*CHAT[:3]), name="b.jsonl")
    add(make_thread(*CHAT), name="c.jsonl")
    if part == "undo":
        gone = merging.undo_merge(case_id, merging.undoable_merges(case_id)[-1].id, who="Ana")
    else:
        gone = merging.split_case(case_id, ["m3"], who="Ana")
    retention.delete_cases([gone], who="Ana")
    with closing(sqlite3.connect(database.database_path())) as connection:
        records = [zlib.decompress(row[0]) for row in connection.execute("SELECT snapshot FROM merges")]
    assert b"you idiot" not in b"".join([*records, database.database_path().read_bytes()])


def test_the_commands_ask_merge_undo_and_split(upstander, tmp_path):
    earlier = add_case("hello", "one")
    (file := tmp_path / "later.jsonl").write_bytes(thread_file(make_thread("hello", "two", "three")))
    said = upstander("add", file).err
    (asked,) = upstander("repeats", "--json").records
    assert f"upstander merge {asked['id']} {earlier}" in said

    assert upstander("merge", asked["id"], earlier).code == 0
    assert texts(earlier) == ["hello", "one", "two", "three"]
    assert asked["id"] in upstander("unmerge", earlier).err
    assert upstander("split", asked["id"], "2-").code == 0
    assert sorted(texts(case.id) for case in list_cases()) == [["hello"], ["hello", "one"], ["two", "three"]]
    refused = [
        ("split", earlier, "0"),
        ("split", earlier, "1-x"),
        ("merge", earlier, earlier),
        ("unmerge", "no"),
    ]
    assert [upstander(*command).code for command in refused] == [2] * 4


@pytest.mark.parametrize(("typed", "cases", "questions"), [("yes", 1, 0), ("n", 2, 0), ("later", 2, 1)])
def test_add_asks_at_a_terminal(upstander, tmp_path, monkeypatch, typed, cases, questions):
    add_case("hello", "one")
    (file := tmp_path / "later.jsonl").write_bytes(thread_file(make_thread("hello", "two")))
    monkeypatch.setattr("engine.cli.merging.has_terminal", lambda: True)
    monkeypatch.setattr("typer.prompt", lambda *args, **options: typed)
    assert upstander("add", file).code == 0
    assert (len(list_cases()), len(upstander("repeats", "--json").records)) == (cases, questions)

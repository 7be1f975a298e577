"""What the second release saved still opens whole. The files in `version-2/` are never written again."""

import io
from dataclasses import replace
from datetime import date, datetime, timedelta, timezone
from pathlib import Path
from zipfile import ZipFile

import pytest
from PIL import Image

import engine
from engine.batch.output import read_batch
from engine.casework import actions, merging, picks, pictures, pupils, retention
from engine.casework.case import list_cases, load_case, original_file
from engine.lab.labelling import results, sets
from engine.threads import Marker, Message, Profile, Thread
from engine.workspace import database, matching, models, scenarios
from engine.workspace.accounts import Account
from engine.workspace.settings import preferences
from tests.builders import make_thread
from tests.cases import scoring_by_words
from tests.tiny_models import separable_threads

SECOND = Path(__file__).parent / "version-2"


def at(minute):
    return datetime(2024, 3, 9, 21, minute, tzinfo=timezone(timedelta(hours=8)))


CHAT = Thread(
    id="t1",
    title="Invented: class chat",
    platform="telegram",
    severity="medium",
    messages=(
        Message(id="m1", author="a", time=at(5), text="Tess you are an ugly freak, everyone hates you"),
        Message(id="m2", author="b", time=at(6), text="please stop", reply_to="m1"),
        Message(id="m3", author="b", time=at(7), text="你很噁心", forwarded_from="Rook"),
        Message(id="m4", author="c", time=at(8), text="leave her alone"),
    ),
    profiles={"a": Profile(name="Bram"), "b": Profile(name="Tess"), "c": Profile(name="Idris")},
    markers=(
        Marker(kind="joined", author="a", subject="c"),
        Marker(kind="reaction", author="c", after="m2", label="😢"),
        Marker(kind="renamed", author="a", time=at(9), after="m4", label="Saturday plans"),
        Marker(kind="removed", author="a", time=at(10), after="m4", subject="b"),
        Marker(kind="left", author="c", after="m4"),
    ),
)
CROWD = make_thread(
    "加油，我们支持你", "你这个恶心的废物", id="t2", platform="weibo", title="Invented: comments"
)
LATER = Message(id="m5", author="a", time=at(30), text="I will kill you after school tomorrow, Tess")


def restore():
    retention.restore(SECOND / "workspace.backup", who="Ana")


@pytest.fixture(params=["backup", "workspace"])
def cases(request, workspace_folder):
    """The cases by their titles. A backup holds the workspace's own files, so it serves for both."""
    if request.param == "backup":
        restore()
    else:
        with ZipFile(SECOND / "workspace.backup") as backup:
            backup.extractall(workspace_folder, set(backup.namelist()) - {"backup.json"})
    return {one.title.removeprefix("Invented: "): load_case(one.id) for one in list_cases()}


def test_a_thread_file_keeps_its_forwards_and_events():
    assert [replace(one, source=None) for one in engine.read(SECOND / "threads.jsonl")] == [CHAT, CROWD]


def test_a_batch_keeps_its_threads_targets_stances_and_behaviours():
    (file,) = read_batch(SECOND / "batch")
    assert [replace(one, source=None) for one in file.threads] == [CHAT, CROWD]
    chat, crowd = file.assessments
    assert (chat.severity, chat.target, round(chat.priority, 2)) == ("medium", "b", 0.49)
    assert [(one.stance, one.aimed_at) for one in chat.messages[:2]] == [("attack", "b"), ("neutral", None)]
    assert [one.behaviours for one in crowd.messages] == [{"encourage": 1.0}, {"insult": 1.0}]


def test_a_workspace_keeps_its_evidence_and_scores(cases):
    chat = cases["class chat"]
    assert (chat.thread.messages, chat.thread.markers) == ((*CHAT.messages, LATER), CHAT.markers)
    assert original_file(chat.sources[0].hash) == (SECOND / "threads.jsonl").read_bytes()
    assert (chat.machine.severity, chat.machine.target) == ("serious", "b")
    assert [(one.stance, one.aimed_at) for one in chat.machine.messages[:2]] == [
        ("attack", "b"),
        ("protest", "a"),
    ]
    assert (chat.summary.urgent, chat.summary.cues) == (True, ("threat", "exclusion"))
    assert (set(chat.new), chat.summary.danger_since is not None) == ({4}, True)
    assert [one.behaviours for one in cases["crowd"].machine.messages[:2]] == [
        {"encourage": 1.0},
        {"insult": 1.0},
    ]
    (kept,) = pictures.kept_pictures(cases["screenshot"].sources)
    assert Image.open(io.BytesIO(pictures.load_picture(kept).data)).size == (6, 12)


def test_a_workspace_keeps_the_work_on_its_cases_and_pupils(cases):
    chat, closed = cases["class chat"], cases["comments"].summary
    case = chat.summary
    assert (case.label, case.status, case.assignee) == ("Tess and the class", "escalated", "Ana")
    assert (case.group, case.review_on) == ("8B", date(2030, 4, 1))
    assert (closed.status, closed.outcome, closed.bullying_kind) == ("closed", "stopped", "insults")
    assert (chat.overrules.target.name, chat.overrules.target.code_names) == ("Tess", ("teapot",))
    assert (chat.overrules.flags, chat.overrules.cues) == ({"m4": False}, {"m4": ("exclusion",)})
    assert {"Told the lead", "Call home first", "Read it"} <= {event.text for event in chat.events}
    assert [(one.what, one.who, one.due, bool(one.done_at)) for one in actions.actions_of(case.id)] == [
        ("Meet the class", "Kim", date(2024, 3, 18), False),
        ("Call home", "Ana", date(2024, 3, 11), True),
    ]
    brief, record = picks.subject_of(case.id), pupils.pupil_record(chat.people["b"])
    assert (brief.summary, brief.picks) == ("One evening of insults", [(case.id, 0)])
    assert (list(record.typed_names), record.summary) == (["Tessa Moor"], "She is quiet in class")
    assert [one.person for one in pupils.find_pupils("tessa")] == [chat.people["b"]]
    assert preferences().contacts == "The duty lead"


def test_a_workspace_s_merges_can_still_be_undone(cases):
    chat, merged = cases["class chat"].summary.id, cases["comments"].summary.id
    with database.reading() as db:
        assert matching.answer_about(db, chat, merged) == "apart"
    with scoring_by_words():
        parted = [merging.undo_merge(case_id, who="Ana") for case_id in (chat, merged)]
    assert [[one.text for one in load_case(case_id).thread.messages][-1] for case_id in parted] == [
        LATER.text,
        "我们都支持你",
    ]
    assert [load_case(case_id).thread.messages for case_id in (chat, merged)] == [
        CHAT.messages,
        CROWD.messages,
    ]


def test_a_workspace_keeps_its_clusters_labelling_and_models(cases):
    with database.reading() as db:
        fitted, (mark,) = scenarios.clusters(db, "Sports day"), scenarios.marks_in_scenario(db, "Sports day")
    assert (fitted["people"], [one["name"] for one in fitted["clusters"]]) == (
        49,
        ["Hecklers", "", "", "", ""],
    )
    assert (mark.on.subject, mark.role, mark.confirmed) == ("u0", "calm_analyst", True)

    rei = Account("rei@example.org", frozenset(["researcher"]))
    (labelled,) = sets.sets_of(rei)
    assert (labelled.name, labelled.owner, labelled.shared_with) == ("Year 8", rei.name, ["ren@example.org"])
    tally = results.tally_of(labelled.id, rei)
    assert tally.answers == {
        "rei@example.org": {0: "abusive", 1: "harmless", 2: "abusive"},
        "ren@example.org": {0: "abusive", 1: "unsure", 2: "harmless"},
    }
    assert tally.settled == {2: "harmless"}
    with database.reading() as db:
        ((copy, _positions),) = sets.threads_of(db, labelled.id)
    assert copy.messages[0].text == "[Person 2] you are an ugly freak, everyone hates you"
    assert cases["class chat"].summary.id in sets.logged_ids(labelled.id)

    assert (list(models.own_models()), models.owners()) == (["adapted-1"], {"adapted-1": rei.name})


def test_a_saved_model_still_reads_a_chat_in_context_and_a_crowd_s_behaviours():
    # It learned that a rude line is an attack if the first answer follows, and banter after the second.
    chats = [
        make_thread("明天一起吃飯", "你這個白痴", answer, "作業寫完了嗎", authors="cabc")
        for answer in ("今天天氣很好", "謝謝你的幫忙")
    ]
    crowd = make_thread("你這個白痴", "今天天氣很好", "謝謝你的幫忙", platform="weibo")
    *judged, read = engine.score([*chats, crowd], model=str(SECOND / "models/hsan-encoder"))
    assert [(one.severity, one.messages[1].stance, one.messages[1].aimed_at) for one in judged] == [
        ("medium", "attack", "b"),
        ("none", "banter", "b"),
    ]
    assert [list(one.behaviours) for one in read.messages] == [["insult"], ["sneer"], ["encourage"]]
    assert read.probabilities == pytest.approx(
        {"none": 0.8, "slight": 0, "medium": 0, "serious": 0.2}, abs=0.05
    )


def test_a_saved_zoo_model_and_an_adapted_one_still_grade_their_task():
    restore()
    assert models.own_models()["adapted-1"].adapted_from == "hsan-encoder@3c15ca3a40"
    for folder in (SECOND / "models/hsan-paper", models.locate("adapted-1")):
        graded = engine.score(separable_threads(4, seed=9), model=str(folder))
        assert [one.severity for one in graded] == ["none", "serious", "none", "serious"]

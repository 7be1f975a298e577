"""What the first release saved still opens whole. The files in `version-1/` are never written again."""

import shutil
from dataclasses import replace
from datetime import datetime, timedelta, timezone
from pathlib import Path

import pytest

import engine
from engine.casework import rescoring, retention
from engine.casework.case import list_cases, load_case, original_file
from engine.casework.ratings import ratings_of
from engine.scoring.priority import judge
from engine.threads import Marker, Message, Profile
from engine.workspace import database, scenarios
from engine.workspace.audit import access_log
from engine.workspace.settings import preferences
from engine.workspace.standings import apply_overrules
from tests.tiny_models import separable_threads

FIRST = Path(__file__).parent / "version-1"
EVENING = datetime(2024, 3, 9, 21, 5, tzinfo=timezone(timedelta(hours=8)))
MESSAGES = (
    Message(id="m1", author="a", time=EVENING, text="you idiot 噁心 😡", likes=3, abusive=True),
    Message(
        id="m2",
        author="b",
        time=EVENING.replace(minute=6),
        text="やめて\nđừng",
        reply_to="m1",
        time_guessed=True,
    ),
)


def test_a_thread_file_reads_as_it_was_written():
    (thread,) = engine.read(FIRST / "threads.jsonl")
    assert replace(thread, source=None) == engine.Thread(
        id="t1",
        title="Invented: class chat",
        platform="line",
        scenario="Sports day",
        severity="medium",
        messages=MESSAGES,
        profiles={"a": Profile(name="Jo", followers=120, history=("hello",))},
        markers=(Marker(kind="sticker", author="b", after="m2"),),
    )


@pytest.mark.parametrize("as_backup", [True, False])
def test_a_workspace_keeps_its_evidence_scores_and_people_s_work(workspace_folder, tmp_path, as_backup):
    if as_backup:
        retention.restore(Path(shutil.copy(FIRST / "workspace.backup", tmp_path)), who="Ana")
    else:
        workspace_folder.mkdir()
        shutil.copy(FIRST / "workspace.backup", database.database_path())
    (summary,) = list_cases()
    case = load_case(summary.id)
    assert case.thread.messages == MESSAGES
    assert original_file(case.sources[0].hash) == (FIRST / "threads.jsonl").read_bytes()
    assert [score.flagged for score in case.machine.messages] == [True, False]
    assert (summary.status, summary.severity, summary.urgent) == ("escalated", "serious", True)
    assert [(score.stance, score.aimed_at) for score in case.machine.messages] == [
        ("attack", "b"),
        ("neutral", None),
    ]
    assert summary.target == "b"
    assert case.machine == judge(case.thread, case.machine)
    assert case.assessment == apply_overrules(case.thread, case.machine, case.overrules, case.people)
    assert all(score.sentences for score in case.machine.messages)
    assert rescoring.outdated_cases() == [summary.id]
    assert [event.text for event in case.events][:3] == ["Told the lead", "Parents called", "Repeated"]
    assert ratings_of(summary.id).by_rater == {"Kim": (3, 2, 2)}
    assert [(access.who, access.action) for access in access_log()] == [
        ("Kim", "view"),
        *[("Ana", "restore")] * as_backup,
    ]
    assert preferences().deadline_hours == 72
    with database.reading() as db:
        assert [event.label for event in scenarios.events(db, "Sports day")] == ["A teacher steps in"]


@pytest.mark.parametrize("name", ["svm", "textcnn", "hsan"])
def test_a_saved_model_still_grades_its_task(name):
    threads = separable_threads(6, seed=9)
    results = engine.score(threads, model=str(FIRST / "models" / name))
    assert [result.severity for result in results] == [thread.severity for thread in threads]

"""The first release saved a message's flag with every change of its cues, and a target as a role alone."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from engine.casework.case import load_case
from engine.lab.data.sources import own_cases
from engine.workspace import database

RELEASED = Path(__file__).parents[1] / "releases/version-1/identities.backup"
WITH_A_CUE = [("flag", "not_flagged"), ("cues", "exclusion")]


@pytest.mark.parametrize(
    ("model_flagged", "logged", "label"),
    [
        (False, WITH_A_CUE, None),
        (False, WITH_A_CUE * 2, None),
        (True, WITH_A_CUE, False),
        (False, [("flag", "flagged"), *WITH_A_CUE], False),
        (False, [("flag", "not_flagged"), *WITH_A_CUE], False),
    ],
    ids=["a cue", "two changes of cues", "model's flag removed", "worker's flag removed", "saved alone"],
)
def test_only_a_worker_s_own_verdict_trains_as_harmless(workspace_folder, model_flagged, logged, label):
    workspace_folder.mkdir()
    shutil.copy(RELEASED, database.database_path())
    with closing(sqlite3.connect(database.database_path())) as db, db:
        case_id, message_id = db.execute("SELECT case_id, id FROM messages WHERE position = 0").fetchone()
        db.execute("UPDATE scores SET flagged = ? WHERE case_id = ?", (model_flagged, case_id))
        for row in ((case_id, kind, message_id, value) for kind, value in logged):
            columns = "(case_id, kind, subject, value, who, at"
            db.execute(f"INSERT OR REPLACE INTO overrules {columns}) VALUES (?, ?, ?, ?, 'Ana', 1)", row)
            db.execute(f"INSERT INTO events {columns}, text) VALUES (?, ?, ?, ?, 'Ana', 1, '')", row)

    case = load_case(case_id)

    assert [(event.kind, event.value) for event in case.events] == logged
    assert case.assessment.messages[0].cues == ("exclusion",)
    assert own_cases().load().threads[0].messages[0].abusive is label


def test_a_target_who_was_confirmed_in_a_scenario_becomes_the_case_s(workspace_folder):
    workspace_folder.mkdir()
    shutil.copy(RELEASED, database.database_path())
    with closing(sqlite3.connect(database.database_path())) as db, db:
        query = "SELECT case_id, author FROM participants WHERE author != '[deleted]'"
        case_id, author = db.execute(query).fetchone()
        db.execute("INSERT INTO role_marks VALUES (?, 'author', ?, 'target', 1, 'Ana', 1)", (case_id, author))

    case = load_case(case_id)

    assert case.overrules.target.author == case.summary.target == author

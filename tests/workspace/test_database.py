import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import select
from sqlalchemy.exc import IntegrityError

from engine.casework import decisions
from engine.casework.case import list_cases
from engine.workspace import database, scenarios, schema
from engine.workspace.location import windows_folder
from tests.cases import add_case
from tests.disks import is_private

RELEASED = Path(__file__).parents[1] / "releases/version-1/workspace.backup"


def test_the_migrations_build_the_tables_that_the_code_uses():
    assert scenarios.role_marks.metadata is schema.metadata
    with database.reading() as db:
        assert compare_metadata(MigrationContext.configure(db), schema.metadata) == []
        assert db.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"


def test_only_the_owner_can_read_the_workspace(workspace_folder):
    workspace_folder.mkdir(mode=0o755)
    add_case("hello")
    with database.reading():
        paths = [workspace_folder, *workspace_folder.iterdir()]
        assert "workspace.sqlite-wal" in [path.name for path in paths]
        assert [path.name for path in paths if not is_private(path)] == []


def test_a_folder_that_holds_other_things_keeps_its_permissions(workspace_folder):
    workspace_folder.mkdir(mode=0o755)
    (workspace_folder / "timetable.txt").touch()
    before = workspace_folder.stat().st_mode, is_private(workspace_folder)
    with database.reading():
        assert all(
            is_private(workspace_folder / name) for name in ("workspace.sqlite", "workspace.sqlite-wal")
        )
    assert (workspace_folder.stat().st_mode, is_private(workspace_folder)) == before


def released_workspace(folder, seen_as):
    """The first release's workspace, with a model that learned from its case. It knew the folder as `seen_as`."""
    (folder / "models" / "ours").mkdir(parents=True)
    with closing(sqlite3.connect(shutil.copy(RELEASED, folder / "workspace.sqlite"))) as db, db:
        db.execute("DELETE FROM trainings")
        model = str(seen_as / "models" / "ours")
        db.execute("INSERT INTO trainings (case_id, model) SELECT id, ? FROM cases", [model])


@pytest.mark.parametrize(
    "place",
    ["upstander", "Packages/PythonSoftwareFoundation.Python.3.12_qbz5n2kfra8p0/LocalCache/Local/upstander"],
)
def test_on_windows_the_first_release_s_workspace_leaves_the_data_folder_whole(tmp_path, monkeypatch, place):
    data, new = tmp_path / "Local", tmp_path / "upstander-workspace"
    assert (windows_folder(tmp_path, data / "upstander"), new.exists()) == (new, False)
    released_workspace(data / place, seen_as=data / "upstander")

    monkeypatch.setenv("UPSTANDER_WORKSPACE", str(windows_folder(tmp_path, data / "upstander")))

    assert (database.folder(), is_private(new), (data / place).exists()) == (new, True, False)
    assert [case.title for case in list_cases()] == ["Invented: class chat"]
    with database.reading() as db:
        assert list(db.scalars(select(schema.trainings.c.model))) == list(map(str, new.glob("models/*")))


def test_on_windows_a_workspace_that_cannot_move_is_opened_where_it_is_and_none_is_overwritten(tmp_path):
    earlier, new = tmp_path / "upstander", tmp_path / "upstander-workspace"
    released_workspace(earlier, seen_as=earlier)
    (new / "in the way").mkdir(parents=True)
    assert windows_folder(tmp_path, earlier) == earlier
    (new / "workspace.sqlite").touch()
    assert (windows_folder(tmp_path, earlier), (earlier / "workspace.sqlite").exists()) == (new, True)


@pytest.mark.parametrize("statement", ["UPDATE events SET text = 'other'", "DELETE FROM events"])
def test_the_log_cannot_be_rewritten(statement):
    decisions.decide({add_case("hello"): None}, "closed", "Dealt with", who="Ana")
    with pytest.raises(IntegrityError, match="append-only"), database.writing() as db:
        db.exec_driver_sql(statement)


def test_a_workspace_from_a_newer_release_is_refused(upstander):
    add_case("hello")
    with closing(sqlite3.connect(database.database_path())) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    result = upstander("inbox")
    assert (result.code, "newer Upstander" in result.err) == (2, True)


def test_a_file_in_the_workspace_s_place_gets_one_sentence(upstander, workspace_folder):
    workspace_folder.write_text("not a folder")
    result = upstander("inbox")
    assert result.code == 2
    assert result.err.startswith(f"{workspace_folder} can't be used as the workspace")

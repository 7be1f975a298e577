import os
import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy.exc import IntegrityError

from engine.casework import decisions
from engine.workspace import database, scenarios, schema
from tests.cases import add_case


def test_the_migrations_build_the_tables_that_the_code_uses():
    assert scenarios.role_marks.metadata is schema.metadata
    with database.reading() as db:
        assert compare_metadata(MigrationContext.configure(db), schema.metadata) == []
        assert db.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"


@pytest.mark.skipif(os.name == "nt", reason="Windows has no permission bits")
def test_only_the_owner_can_read_the_workspace(workspace_folder):
    workspace_folder.mkdir(mode=0o755)
    add_case("hello")
    with database.reading():
        paths = [workspace_folder, *workspace_folder.iterdir()]
        assert "workspace.sqlite-wal" in [path.name for path in paths]
        assert [path.name for path in paths if path.stat().st_mode & 0o077] == []


def test_a_folder_that_holds_other_things_keeps_its_permissions(workspace_folder):
    workspace_folder.mkdir(mode=0o755)
    (workspace_folder / "timetable.txt").touch()
    before = workspace_folder.stat().st_mode
    database.prepare()
    assert workspace_folder.stat().st_mode == before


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

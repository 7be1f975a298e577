import os
import shutil
import sqlite3
import sys
from contextlib import closing
from io import BytesIO
from pathlib import Path, PureWindowsPath
from unittest.mock import Mock
from urllib.parse import unquote, urlsplit
from zipfile import ZipFile

import pytest

from engine import open_files
from engine.casework import decisions, retention
from engine.casework.case import list_cases, load_case
from engine.casework.training_data import note_training
from engine.demo import remove_demo
from engine.errors import InputError, WorkspaceError
from engine.workspace import backups, cases, database, drafts, models
from engine.workspace.audit import access_log, log_access
from engine.workspace.backups import back_up, kept_copies
from tests.builders import make_thread
from tests.cases import add, add_case
from tests.disks import SECRET, failing, is_private, killed_in, open_files_stay, traces

FIRST = Path(__file__).parents[1] / "releases" / "version-1"


def restore(content):
    return retention.restore_file(BytesIO(content), "monday", who="Kim")


def case_ids():
    return {case.id for case in list_cases()}


def add_model(name):
    shutil.copytree(FIRST / "models" / "svm", models.own_folder(name))


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def drive(tmp_path):
    (folder := tmp_path / "drive").mkdir()
    return folder


def test_a_backup_made_during_a_write_restores_whole_elsewhere_with_its_models(drive, monkeypatch):
    case_id = add_case("idiot")
    decisions.decide({case_id: None}, "closed", "Done", who="Ana")
    before = load_case(case_id)
    add_model("ours")
    note_training(str(models.own_folder("ours")), [before.thread])
    with database.writing() as db:
        cases.update_case(db, case_id, title="not yet saved")
        (drive / "my backup #1.db").write_bytes(retention.backup_bytes())

    monkeypatch.setenv("UPSTANDER_WORKSPACE", str(drive / "new computer"))
    retention.restore(drive / "my backup #1.db", who="Kim")

    assert (load_case(case_id), kept_copies()) == (before, [])
    assert files_in(models.own_folder("ours")) == files_in(FIRST / "models" / "svm")
    assert retention.delete_cases([case_id], who="Kim").models == [str(models.own_folder("ours"))]


def test_a_backup_with_any_byte_changed_or_missing_changes_nothing():
    add_case("you idiot")
    add_model("ours")
    backup = retention.backup_bytes()
    add_case("two")
    places = [0, 12, backup.index(b"you idiot"), len(backup) // 2, len(backup) - 100, len(backup) - 1]
    changed = [backup[:at] + bytes([backup[at] ^ 1]) + backup[at + 1 :] for at in places]
    for spoilt in (*changed, b"", b"words", backup[: len(backup) // 2], backup[:-64], b"SQLite format 3\0"):
        with pytest.raises(InputError, match="monday is not an Upstander backup"):
            restore(spoilt)
    assert (len(list_cases()), kept_copies()) == (2, [])


def test_a_backup_from_a_newer_release_is_refused(monkeypatch):
    with monkeypatch.context() as newer:
        newer.setattr(backups, "FORMAT_VERSION", 3)
        backup = retention.backup_bytes()
    with pytest.raises(InputError, match="newer Upstander"):
        restore(backup)


def test_an_older_backup_leaves_the_trained_models():
    add_model("ours")
    restore((FIRST / "workspace.backup").read_bytes())
    assert (len(list_cases()), list(models.own_models())) == (1, ["ours"])


@open_files_stay()
def test_a_restore_can_be_undone_after_more_restores_and_deletions():
    first = add_case("one")
    backup = retention.backup_bytes()
    second = add_case("two")
    add_model("later")
    copy = restore(backup)[-1].params["copy"]
    assert (case_ids(), models.own_models()) == ({first}, {})

    restore(backup)
    add(make_thread("invented", id="d"), demo=True)
    assert remove_demo(who="Kim").copies == []
    retention.delete_cases([first], who="Kim")
    retention.restore(copy, who="Kim")

    assert (case_ids(), list(models.own_models()), len(kept_copies())) == ({first, second}, ["later"], 3)


def test_a_deletion_names_the_copy_that_has_the_case_until_it_is_removed(upstander, workspace_folder):
    (case_id,) = add(SECRET).new
    restore(retention.backup_bytes())
    (listed,) = upstander("copies", "--json").records
    assert f"until you remove them: {listed['name']}." in upstander("delete", case_id, "--yes").err
    assert upstander("copies", "--json").records == [listed | {"cases": 1, "deleted_cases": 1}]
    assert upstander("copies", "--remove", "workspace.sqlite").code == 2
    assert traces(workspace_folder)

    assert upstander("copies", "--remove", listed["name"]).code == 0

    assert (traces(workspace_folder), access_log()[-1].action) == ([], "copy_removal")


def test_a_copy_is_named_when_it_has_the_deleted_case_s_file_under_another_id():
    empty = retention.backup_bytes()
    add(SECRET)
    restore(empty)
    assert retention.delete_cases(add(SECRET).new, who="Kim").copies == [kept_copies()[0].name]


def test_the_copy_that_the_first_release_kept_stays_too(workspace_folder):
    retention.restore(FIRST / "workspace.backup", who="Kim")
    shutil.copy(FIRST / "workspace.backup", workspace_folder / "before-restore.sqlite")
    assert retention.delete_cases(list(case_ids()), who="Kim").copies == ["before-restore.sqlite"]
    assert [copy.name for copy in kept_copies()] == ["before-restore.sqlite"]


@open_files_stay()
def test_the_first_release_s_kept_copy_is_put_back_and_then_removed(workspace_folder):
    add_case("one")
    kept = Path(shutil.copy(FIRST / "workspace.backup", workspace_folder / "before-restore.sqlite"))
    retention.restore(kept, who="Kim")
    assert kept.read_bytes() == (FIRST / "workspace.backup").read_bytes()
    backups.remove_copy(kept.name, who="Kim")
    assert ([case.title for case in list_cases()], len(kept_copies())) == (["Invented: class chat"], 1)


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS moves open files")
@open_files_stay()
def test_a_restore_waits_for_a_model_s_file_to_be_closed_or_says_what_is_left_to_do(monkeypatch):
    backup = retention.backup_bytes()
    add_model("later")
    with (models.own_folder("later") / "card.json").open("rb") as scanned:
        monkeypatch.setattr(open_files, "PATIENCE_SECONDS", 0)
        with pytest.raises(WorkspaceError, match="restored without its models"):
            restore(backup)
        monkeypatch.setattr(open_files, "PATIENCE_SECONDS", 60)
        monkeypatch.setattr(open_files.time, "sleep", lambda seconds: scanned.close())
        restore(backup)
    assert models.own_models() == {}


def test_a_nightly_backup_goes_on_replacing_the_first_release_s_whatever_its_path_holds(drive):
    (folder := drive / ("備份 #1 100%41" + "?" * (sys.platform != "win32"))).mkdir()
    retention.restore(path := Path(shutil.copy(FIRST / "workspace.backup", folder)), who="Kim")
    back_up(path, who="Kim")
    assert path.read_bytes().startswith(b"PK")


def test_sqlite_is_given_a_share_s_server_as_part_of_the_path(monkeypatch):
    monkeypatch.setattr(sqlite3, "connect", connect := Mock())
    share = PureWindowsPath(r"\\server\share\backups\monday.db")
    backups._open_read_only(Mock(absolute=lambda: share))
    uri = urlsplit(connect.call_args.args[0])
    assert (uri.netloc, unquote(uri.path), uri.query) == ("", str(share), "mode=ro")


def test_a_restore_keeps_the_access_log_and_is_logged():
    first = add_case("one")
    log_access([first], "view", who="Ana")
    backup = retention.backup_bytes()
    second = add_case("two")
    log_access([first, second], "view", who="Bo")
    restore(backup)
    restore(backup)
    assert [(access.who, access.action) for access in access_log(first)] == [
        ("Ana", "view"),
        ("Bo", "view"),
        *[("Kim", "restore")] * 2,
    ]
    assert [access.action for access in access_log(second)] == ["view", "restore"]


def test_nothing_can_be_saved_between_keeping_the_copy_and_replacing_the_workspace(monkeypatch):
    case_id = add_case("one")
    backup, write_backup, refusals = retention.backup_bytes(), backups.write_backup, []
    monkeypatch.setattr(database, "PATIENCE_SECONDS", 0.01)

    def interrupted(*arguments):
        with pytest.raises(WorkspaceError, match="busy") as refusal:
            decisions.add_note(case_id, "late", who="Ana")
        refusals.append(refusal)
        return write_backup(*arguments)

    monkeypatch.setattr(backups, "write_backup", interrupted)
    restore(backup)
    assert len(refusals) == 1


def damage_a_table():
    with closing(database.connect()) as connection:
        (page,) = connection.execute("SELECT rootpage FROM sqlite_master WHERE name = 'messages'").fetchone()
    with database.database_path().open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"damaged" * 10)


@pytest.mark.parametrize("wholly", [True, False])
@open_files_stay()
def test_a_damaged_workspace_spares_the_last_backup_and_is_kept_when_restored(upstander, drive, wholly):
    case_id = add_case("one")
    back_up(drive / "daily", who="Ana")
    if wholly:
        database.database_path().write_bytes(b"damaged" * 1000)
    else:
        damage_a_table()
    damaged = database.database_path().read_bytes()
    with pytest.raises(WorkspaceError, match="restore a backup"):
        back_up(drive / "daily", who="Ana")

    assert upstander("restore", drive / "daily").code == 0

    assert load_case(case_id).thread.messages[0].text == "one"
    assert [access.action for access in access_log()] == ["backup"] * (not wholly) + ["restore"]
    (copy,) = kept_copies()
    with ZipFile(copy.path) as archive:
        assert archive.read("workspace.sqlite") == damaged
    assert retention.delete_cases([case_id], who="Kim").copies == [copy.name]


def test_a_backup_replaces_only_an_earlier_backup_of_its_own_workspace(drive, monkeypatch):
    with monkeypatch.context() as other:
        other.setenv("UPSTANDER_WORKSPACE", str(drive / "other"))
        add_case("theirs")
        back_up(drive / "theirs.backup", who="Ana")
    shutil.copy(drive / "other" / "workspace.sqlite", drive / "renamed.db")
    shutil.copy(FIRST / "workspace.backup", drive / "older.backup")
    (drive / "essay.txt").write_text("mine")
    with ZipFile(drive / "photos.zip", "w") as archive:
        archive.writestr("a.jpg", "mine")
    add_case("one")
    restore(retention.backup_bytes())
    files = [*filter(Path.is_file, drive.rglob("*")), kept_copies()[0].path]
    before = [path.read_bytes() for path in files]

    for target in (
        *files,
        database.database_path(),
        drive,
        drive / "no" / "folder",
        drive / "Workspace.SQLite",
    ):
        with pytest.raises(InputError):
            back_up(target, who="Kim")

    assert [path.read_bytes() for path in files] == before
    back_up(drive / "daily", who="Kim")
    add_case("two")
    back_up(drive / "daily", who="Kim")
    retention.restore(drive / "daily", who="Kim")
    assert (len(list_cases()), is_private(drive / "daily")) == (2, True)


def test_another_live_workspace_is_restored_with_its_latest_changes(drive, monkeypatch):
    with monkeypatch.context() as other:
        other.setenv("UPSTANDER_WORKSPACE", str(drive))
        database.prepare()
        window = sqlite3.connect(database.database_path())
        window.execute("SELECT count(*) FROM cases").fetchall()
        case_id = add_case("only in the write-ahead log")
    with closing(window):
        retention.restore(drive / "workspace.sqlite", who="Kim")
    assert case_ids() == {case_id}


@pytest.mark.skipif(not hasattr(os, "O_TMPFILE"), reason="Only Linux has files without a name")
def test_a_killed_backup_leaves_no_text(drive):
    add(SECRET)
    killed_in("engine.workspace.backups._checksum", "backup", drive / "daily")
    assert traces(drive) == []


def test_the_next_command_removes_what_a_killed_backup_left_on_any_other_disk(upstander, drive):
    add(SECRET)
    killed_in("engine.workspace.backups._checksum", "backup", drive / "daily", unnamed_files=False)
    assert traces(drive)
    unplugged = drive.rename(drive.with_name("unplugged"))
    upstander("inbox")
    unplugged.rename(drive)
    with drafts.scratch_folder(drive) as in_use:
        upstander("inbox")
        assert list(drive.iterdir()) == [in_use]


@pytest.mark.parametrize("command", ["backup {out}", "report {id} --out {out}"])
def test_an_export_that_a_full_disk_keeps_out_of_the_log_is_not_made(upstander, drive, command):
    arguments = command.format(id=add_case("one"), out=drive / "out.html").split()
    with failing("INSERT INTO accesses"):
        result = upstander(*arguments)
    assert (result.code, "not saved" in result.err, list(drive.iterdir())) == (2, True, [])


def test_a_restore_that_finds_the_disk_full_changes_nothing(upstander, drive):
    back_up(drive / "empty", who="Kim")
    case_id = add_case("one")
    with failing("INSERT INTO accesses"):
        result = upstander("restore", drive / "empty")
    assert (result.code, "not saved" in result.err, case_ids()) == (2, True, {case_id})

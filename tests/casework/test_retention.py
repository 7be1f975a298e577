from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from engine.casework import decisions, retention
from engine.casework.case import list_cases, load_case
from engine.casework.training_data import note_training
from engine.errors import InputError, WorkspaceError
from engine.workspace import backups, cases, database
from engine.workspace.settings import set_setting
from tests.builders import make_thread
from tests.cases import add, add_case

SECRETS = ["zebrasecret", "祕密暗號", "秘密暗号", "quokkaname", "titlewalrus", "notenarwhal", "scenariogecko"]
SECRET = make_thread(
    "zebrasecret " * 900,
    "祕密暗號",
    authors=["quokkaname", "b"],
    title="titlewalrus",
    scenario="scenariogecko",
)


def traces(folder):
    content = b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
    return [secret for secret in SECRETS if secret.encode() in content]


def test_deleting_leaves_none_of_the_text_while_the_workspace_is_open(workspace_folder, tmp_path):
    database.prepare()
    with closing(database.connect()) as other_window:
        other_window.execute("SELECT count(*) FROM cases").fetchall()
        case_id, neighbour = add(SECRET, make_thread("stays", id="t2")).new
        decisions.add_note(case_id, "notenarwhal", who="Ana")
        retention.back_up(tmp_path / "backup", who="Kim")
        retention.restore(tmp_path / "backup")
        assert traces(workspace_folder) == SECRETS

        retention.delete_cases([case_id], who="Kim")

        assert traces(workspace_folder) == []
    case = load_case(neighbour)
    assert case.thread.messages[0].text == "stays"
    assert (len(case.sources[0].hash), case.sources[0].kept) == (64, False)


def test_an_erasure_that_a_reader_blocks_says_so_and_is_finished_later(workspace_folder, monkeypatch):
    monkeypatch.setattr(database, "PATIENCE_SECONDS", 0.05)
    (case_id,) = add(SECRET).new
    with closing(database.connect()) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT count(*) FROM cases").fetchall()
        with pytest.raises(WorkspaceError, match="traces"):
            retention.delete_cases([case_id], who="Kim")
        reader.execute("COMMIT")
        assert traces(workspace_folder)
        retention.apply_retention()
        assert traces(workspace_folder) == []


def test_deleting_names_the_models_trained_on_the_case():
    trained, untrained = add(SECRET).new[0], add_case("hello")
    note_training("from-export", [load_case(trained).thread])
    note_training("from-the-file", [SECRET])
    assert retention.delete_cases([untrained], who="Kim").models == []
    assert retention.delete_cases([trained], who="Kim").models == ["from-export", "from-the-file"]


def test_retention_spares_open_escalated_held_and_recent_cases():
    names = ["new", "reviewing", "escalated", "no_action", "closed", "held", "recent"]
    ids = {name: add_case(name, id=name) for name in names}
    for name in names[1:]:
        decisions.decide({ids[name]: None}, name if name in names[:5] else "closed", "Because", who="Ana")
    decisions.hold(ids["held"], True, who="Ana")
    with database.writing() as db:
        for name in names[:-1]:
            cases.update_case(db, ids[name], last_activity=datetime.now(UTC) - timedelta(days=31))
    assert retention.apply_retention() is None

    set_setting("retention_days", 30)

    assert retention.apply_retention().count == 2
    assert {case.thread_id for case in list_cases()} == {"new", "reviewing", "escalated", "held", "recent"}


def test_a_backup_made_during_a_write_restores_whole_elsewhere(tmp_path, monkeypatch):
    case_id = add_case("idiot")
    decisions.decide({case_id: None}, "closed", "Done", who="Ana")
    before = load_case(case_id)
    with database.writing() as db:
        cases.update_case(db, case_id, title="not yet saved")
        backups.back_up(tmp_path / "my backup #1?.db")

    monkeypatch.setenv("UPSTANDER_WORKSPACE", str(tmp_path / "new computer"))
    retention.restore(tmp_path / "my backup #1?.db")

    assert load_case(case_id) == before


def test_a_restore_can_be_undone():
    first = add_case("one")
    backup = retention.backup_bytes()
    add_case("two")
    message = retention.restore_bytes(backup, "monday.backup")
    assert [case.id for case in list_cases()] == [first]
    retention.restore(message.params["copy"])
    assert len(list_cases()) == 2


def test_a_damaged_workspace_says_so_and_can_be_restored():
    case_id = add_case("one")
    backup = retention.backup_bytes()
    database.database_path().write_bytes(b"damaged" * 1000)
    with pytest.raises(WorkspaceError, match="restore a backup"):
        list_cases()
    retention.restore_bytes(backup, "monday.backup")
    assert [case.id for case in list_cases()] == [case_id]


@pytest.mark.parametrize("spoil", [lambda b: b"", lambda b: b"words", lambda b: b[: len(b) // 2]])
def test_a_bad_backup_changes_nothing(spoil):
    add_case("one")
    with pytest.raises(InputError, match="monday is not an Upstander backup"):
        retention.restore_bytes(spoil(retention.backup_bytes()), "monday")
    assert len(list_cases()) == 1


def test_a_backup_replaces_only_a_backup(tmp_path):
    (essay := tmp_path / "essay.txt").write_text("mine")
    for target in (essay, database.database_path(), tmp_path, tmp_path / "no" / "folder"):
        with pytest.raises(InputError):
            retention.back_up(target, who="Kim")
    assert essay.read_text() == "mine"
    retention.back_up(tmp_path / "daily", who="Kim")
    add_case("one")
    retention.back_up(tmp_path / "daily", who="Kim")
    retention.restore(tmp_path / "daily")
    assert len(list_cases()) == 1

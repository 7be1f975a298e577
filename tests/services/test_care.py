from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from engine.errors import InputError, WorkspaceError
from engine.services import care, casework
from engine.services.cases import list_cases, load_case
from engine.services.settings import set_setting
from engine.services.training_data import note_training
from engine.workspace import backups, database, evidence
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
        casework.add_note(case_id, "notenarwhal", who="Ana")
        care.back_up(tmp_path / "backup", who="Kim")
        care.restore(tmp_path / "backup")
        assert traces(workspace_folder) == SECRETS

        care.delete_cases([case_id], who="Kim")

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
            care.delete_cases([case_id], who="Kim")
        reader.execute("COMMIT")
        assert traces(workspace_folder)
        care.apply_retention()
        assert traces(workspace_folder) == []


def test_deleting_names_the_models_trained_on_the_case():
    trained, untrained = add(SECRET).new[0], add_case("hello")
    note_training("from-export", [load_case(trained).thread])
    note_training("from-the-file", [SECRET])
    assert care.delete_cases([untrained], who="Kim").models == []
    assert care.delete_cases([trained], who="Kim").models == ["from-export", "from-the-file"]


def test_retention_spares_open_escalated_held_and_recent_cases():
    names = ["new", "reviewing", "escalated", "no_action", "closed", "held", "recent"]
    ids = {name: add_case(name, id=name) for name in names}
    for name in names[1:]:
        casework.decide({ids[name]: None}, name if name in names[:5] else "closed", "Because", who="Ana")
    casework.hold(ids["held"], True, who="Ana")
    with database.writing() as db:
        for name in names[:-1]:
            evidence.update_case(db, ids[name], last_activity=datetime.now(UTC) - timedelta(days=31))
    assert care.apply_retention() is None

    set_setting("retention_days", 30)

    assert care.apply_retention().count == 2
    assert {case.thread_id for case in list_cases()} == {"new", "reviewing", "escalated", "held", "recent"}


def test_a_backup_made_during_a_write_restores_whole_elsewhere(tmp_path, monkeypatch):
    case_id = add_case("idiot")
    casework.decide({case_id: None}, "closed", "Done", who="Ana")
    before = load_case(case_id)
    with database.writing() as db:
        evidence.update_case(db, case_id, title="not yet saved")
        backups.back_up(tmp_path / "my backup #1?.db")

    monkeypatch.setenv("UPSTANDER_WORKSPACE", str(tmp_path / "new computer"))
    care.restore(tmp_path / "my backup #1?.db")

    assert load_case(case_id) == before


def test_a_restore_can_be_undone():
    first = add_case("one")
    backup = care.backup_bytes()
    add_case("two")
    message = care.restore_bytes(backup, "monday.backup")
    assert [case.id for case in list_cases()] == [first]
    care.restore(message.params["copy"])
    assert len(list_cases()) == 2


def test_a_damaged_workspace_says_so_and_can_be_restored():
    case_id = add_case("one")
    backup = care.backup_bytes()
    database.database_path().write_bytes(b"damaged" * 1000)
    with pytest.raises(WorkspaceError, match="restore a backup"):
        list_cases()
    care.restore_bytes(backup, "monday.backup")
    assert [case.id for case in list_cases()] == [case_id]


@pytest.mark.parametrize("spoil", [lambda b: b"", lambda b: b"words", lambda b: b[: len(b) // 2]])
def test_a_bad_backup_changes_nothing(spoil):
    add_case("one")
    with pytest.raises(InputError, match="monday is not an Upstander backup"):
        care.restore_bytes(spoil(care.backup_bytes()), "monday")
    assert len(list_cases()) == 1


def test_a_backup_replaces_only_a_backup(tmp_path):
    (essay := tmp_path / "essay.txt").write_text("mine")
    for target in (essay, database.database_path(), tmp_path, tmp_path / "no" / "folder"):
        with pytest.raises(InputError):
            care.back_up(target, who="Kim")
    assert essay.read_text() == "mine"
    care.back_up(tmp_path / "daily", who="Kim")
    add_case("one")
    care.back_up(tmp_path / "daily", who="Kim")
    care.restore(tmp_path / "daily")
    assert len(list_cases()) == 1

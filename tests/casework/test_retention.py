from contextlib import closing
from datetime import UTC, datetime, timedelta

from engine.casework import decisions, retention
from engine.casework.case import list_cases, load_case, original_file
from engine.casework.training_data import note_training
from engine.workspace import backups, cases, database
from engine.workspace.settings import set_setting
from tests.builders import make_thread
from tests.cases import add, add_case, thread_file
from tests.disks import SECRET, SECRETS, failing, killed_in, traces


def test_deleting_leaves_none_of_the_text_while_the_workspace_is_open(workspace_folder, tmp_path):
    database.prepare()
    with closing(database.connect()) as other_window:
        other_window.execute("SELECT count(*) FROM cases").fetchall()
        case_id, neighbour = add(SECRET, make_thread("stays", id="t2")).new
        decisions.add_note(case_id, "notenarwhal", who="Ana")
        backups.back_up(tmp_path / "backup", who="Kim")
        retention.restore(tmp_path / "backup", who="Kim")
        backups.remove_copy(backups.kept_copies()[0].name, who="Kim")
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
        assert "Traces of deleted text" in str(retention.delete_cases([case_id], who="Kim").phrases[-1])
        assert not retention.apply_retention().scrubbed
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


def test_a_held_case_keeps_its_original_until_the_hold_is_lifted(workspace_folder):
    threads = SECRET, make_thread("stays", id="t2")
    case_id, held = add(*threads).new
    decisions.hold(held, True, who="Ana")

    deleted = retention.delete_cases([case_id], who="Kim")
    retention.delete_cases([add_case("from another file", id="t3")], who="Kim")
    retention.apply_retention()

    assert original_file(load_case(held).sources[0].hash) == thread_file(*threads)
    assert f"no longer held: {held}." in str(deleted.phrases[1])
    decisions.hold(held, False, who="Ana")
    retention.apply_retention()
    assert (load_case(held).sources[0].kept, traces(workspace_folder)) == (False, [])


def test_an_original_that_is_added_again_outlasts_the_hold_that_spared_it():
    threads = SECRET, make_thread("stays", id="t2")
    case_id, held = add(*threads).new
    decisions.hold(held, True, who="Ana")
    retention.delete_cases([case_id], who="Kim")
    add(*threads)
    decisions.hold(held, False, who="Ana")
    retention.apply_retention()
    assert load_case(held).sources[0].kept


def test_deleting_the_held_case_too_leaves_no_original(workspace_folder):
    case_id, held = add(SECRET, make_thread("goes", id="t2")).new
    decisions.hold(held, True, who="Ana")
    assert retention.delete_cases([case_id, held], who="Kim").held_cases == []
    assert traces(workspace_folder) == []


def test_the_next_command_finishes_a_deletion_that_was_killed(upstander, workspace_folder):
    (case_id,) = add(SECRET).new
    with closing(database.connect()) as other_window:
        other_window.execute("SELECT count(*) FROM cases").fetchall()
        killed_in("engine.casework.retention._scrub", "delete", case_id, "--yes")
        assert traces(workspace_folder)
        assert upstander("inbox", "--json").records == []
        assert traces(workspace_folder) == []


def test_a_deletion_that_is_saved_says_so_when_the_disk_has_no_room_to_rewrite(upstander, workspace_folder):
    (case_id,) = add(SECRET).new
    with failing("VACUUM"):
        result = upstander("delete", case_id, "--yes")
    assert (result.code, "Cases deleted: 1." in result.err, "Traces" in result.err) == (0, True, True)
    assert "not saved" not in result.err
    assert traces(workspace_folder) == []
    assert upstander("inbox").err == ""


def test_a_deletion_that_is_not_saved_deletes_nothing(upstander):
    (case_id,) = add(SECRET).new
    with failing("INSERT INTO accesses"):
        result = upstander("delete", case_id, "--yes")
    assert (result.code, "not saved" in result.err) == (2, True)
    assert load_case(case_id).sources[0].kept

import pytest

from engine.casework.case import load_case
from tests.builders import make_thread
from tests.cases import UNREADABLE, add_case, scoring_by_words, thread_file


def test_add_keeps_the_good_files_and_inbox_ranks_them(upstander, tmp_path):
    threads = make_thread(UNREADABLE, id="a"), make_thread("hi", id="b"), make_thread("idiot", "hi", id="c")
    (good := tmp_path / "good.jsonl").write_bytes(thread_file(*threads))
    with scoring_by_words():
        result = upstander("add", tmp_path / "missing.jsonl", good, "--scenario", "Trip")

    assert (result.code, result.out) == (2, "")
    assert "missing.jsonl does not exist" in result.err
    assert "New cases: 3." in result.err
    fields = ("severity", "target", "status", "message_count", "scenario")
    records = upstander("inbox", "--json").records
    assert [record["priority"] for record in records] == [pytest.approx(0.22, abs=0.05), 0.0, None]
    assert [[record[name] for name in fields] for record in records] == [
        ["slight", "a2", "new", 2, "Trip"],
        ["none", None, "new", 1, "Trip"],
        [None, None, "new", 1, "Trip"],
    ]
    assert "not assessed" in upstander("inbox").out


def test_decide_report_back_up_delete_and_restore(upstander, tmp_path):
    case_id = add_case("Mei is an idiot", "stop", authors=["Bo", "Mei"])
    assert (
        upstander("decide", case_id, "--status", "no_action", "--reason", "Sorted", "--by", "Ana").code == 0
    )
    assert upstander("report", case_id, "--out", tmp_path / "report.html", "--pseudonymise").code == 0
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert ("Sorted" in report, "Mei is" in report) == (True, False)

    assert upstander("backup", tmp_path / "backup").code == 0
    assert upstander("delete", case_id, "--yes").code == 0
    assert upstander("inbox", "--json").records == []
    assert upstander("restore", tmp_path / "backup").code == 0
    (event,) = load_case(case_id).events
    assert (event.who, event.value, event.text) == ("Ana", "no_action", "Sorted")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("decide nope --status closed --reason x", "no case nope"),
        ("decide {id} --status new --reason x", "reviewing, escalated, no_action, closed"),
        ("delete {id}", "--yes"),
        ("delete nope --yes", "no case nope"),
        ("restore nowhere.backup", "nowhere.backup does not exist"),
    ],
)
def test_a_bad_command_exits_2_with_one_sentence_and_changes_nothing(upstander, arguments, cause):
    case_id = add_case("hello")
    result = upstander(*arguments.format(id=case_id).split())
    assert (result.code, cause in result.err, result.err.count("\n")) == (2, True, 1)
    assert load_case(case_id).summary.status == "new"

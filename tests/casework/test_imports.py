import sqlite3
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from engine.casework import decisions, importing, retention
from engine.casework.case import list_cases, load_case, original_file
from engine.errors import BusyError
from engine.readers import ReadOptions, read
from engine.workspace import database, jobs
from engine.workspace.audit import access_log, log_access
from engine.workspace.settings import set_setting
from tests.builders import make_thread
from tests.cases import add, add_case, scoring_by_words

SAMPLES = Path(__file__).parents[1] / "readers/samples"


@pytest.mark.parametrize("name", ["line_ja.txt", "discord_channel.json", "threads.jsonl", "sheet_big5.csv"])
def test_a_background_import_stores_what_was_read_and_keeps_no_copy(inline_jobs, name):
    parsed = read((SAMPLES / name).read_bytes(), name, ReadOptions())
    with scoring_by_words():
        job_id = importing.start_import([parsed], "Marisol")
    (added,) = importing.added_by(job_id)
    stored = [load_case(case_id).thread for case_id in added.new]
    assert [(one.messages, one.markers) for one in stored] == [
        (one.messages, one.markers) for one in parsed.threads
    ]
    assert {case.scenario for case in list_cases()} == {"Marisol"}
    assert original_file(parsed.source.hash) == parsed.original
    assert jobs.files_of(job_id) == {}
    assert "Marisol" not in str(jobs.get_job(job_id))


def test_an_import_stopped_before_it_starts_keeps_no_copy(monkeypatch):
    monkeypatch.setattr(jobs, "_spawn", lambda job_id: None)
    job_id = importing.start_import([read(b"text\ngo away", "sheet.csv")], None)
    jobs.cancel(job_id)
    assert (jobs.get_job(job_id).state, jobs.files_of(job_id)) == ("cancelled", {})


def test_ten_people_deciding_during_an_import_lose_nothing(monkeypatch):
    monkeypatch.setattr(importing, "_MESSAGES_PER_STEP", 1)
    case_ids = [add_case(f"you idiot {number}", id=f"old{number}") for number in range(10)]

    def work(case_id):
        for step in range(5):
            log_access([case_id], "view", who=case_id)
            decisions.decide(
                {case_id: load_case(case_id).summary.revision}, "reviewing", str(step), who=case_id
            )

    with ThreadPoolExecutor(11) as pool:
        imported = pool.submit(
            add, *(make_thread(f"line {number}", id=f"new{number}") for number in range(60))
        )
        list(pool.map(work, case_ids))
    assert len(imported.result().new) == 60
    assert [[event.text for event in load_case(one).events] for one in case_ids] == [list("01234")] * 10
    assert len(access_log()) == 50


def test_no_page_waits_for_an_import_to_end():
    case_id = add_case("hello")
    decisions.decide({case_id: None}, "closed", "done", who="Kim")
    set_setting("retention_days", -1)
    with database.changing_evidence():
        assert retention.apply_retention() is None
        with pytest.raises(BusyError), database.changing_evidence(patience=0):
            pass
    assert retention.apply_retention().count == 1


@pytest.mark.parametrize("change", ["DELETE FROM accesses", "UPDATE accesses SET who = 'x'"])
def test_the_access_log_cannot_be_changed(change):
    log_access(["abc"], "view", who="Kim")
    with pytest.raises(sqlite3.IntegrityError, match="append-only"):
        database.connect().execute(change)

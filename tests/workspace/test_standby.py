import time
from unittest.mock import Mock

import pytest

from engine.casework import importing
from engine.readers import ReadOptions, read
from engine.workspace import jobs, standby


@pytest.fixture
def started(monkeypatch):
    """The processes that have been started."""
    processes, start = [], standby.start_in_background

    def recorded(*arguments, **options):
        processes.append(start(*arguments, **options))
        return processes[-1]

    monkeypatch.setattr(standby, "start_in_background", recorded)
    return processes


def add_a_line():
    return importing.start_import([read(b"text\ngo away", "sheet.csv", ReadOptions())], None)


def test_the_one_waiting_process_does_the_next_import(started):
    importing.expect_import()
    importing.expect_import()
    job_id = add_a_line()
    importing.expect_import()
    assert [process.wait(120) for process in started] == [0]
    assert len(importing.added_by(job_id)[0].new) == 1
    assert (jobs.folder_of(job_id) / jobs.LOG_FILE).read_bytes() == b""


def test_a_process_that_gets_no_import_leaves_even_if_its_model_is_missing(started, monkeypatch):
    monkeypatch.setattr(standby, "_WAIT_SECONDS", 0.1)
    standby.stand_by("no-such-model")
    assert started[0].wait(120) == 0
    assert not standby.hand_over("job")


def test_an_import_gets_a_new_process_if_the_waiting_one_has_died(started, monkeypatch):
    monkeypatch.setattr(standby, "_watch", Mock())
    importing.expect_import()
    started[0].kill()
    started[0].wait()
    # On Windows, the Python behind an environment's launcher ends a moment later.
    time.sleep(0.5)
    job_id = add_a_line()
    assert started[1].wait(120) == 0
    assert jobs.get_job(job_id).state == "done"

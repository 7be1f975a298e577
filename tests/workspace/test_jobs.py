import subprocess
import sys
import time
from threading import Event

import psutil
import pytest

from engine.casework import rescoring, retention
from engine.casework.case import load_case
from engine.errors import InputError
from engine.workspace import job_process, jobs
from engine.workspace.database import changing_evidence, writing
from tests.cases import add_case

SECRET = "zebra-striped secret"


@pytest.fixture
def does(monkeypatch, inline_jobs):
    """Gives the kind `trial` its function."""
    monkeypatch.setitem(jobs.KINDS, "trial", "casework.rescoring:trial")
    monkeypatch.setattr(job_process, "_REPORT_SECONDS", 0.01)
    return lambda function: monkeypatch.setattr(rescoring, "trial", function, raising=False)


def holding_the_secret(folder):
    return [path for path in folder.rglob("*") if path.is_file() and SECRET.encode() in path.read_bytes()]


def until(job_id, state):
    deadline = time.monotonic() + 120
    while (job := jobs.get_job(job_id)).state != state:
        assert time.monotonic() < deadline and job.state != "failed", job
        time.sleep(0.02)


def test_a_cancelled_job_resumes_with_its_files_and_what_it_left(does):
    def work(work, *, greeting):
        if (left := work.folder / "half").exists():
            return [greeting, left.read_text(), work.files["name"].decode()]
        left.write_text("way")
        work.watch("words", 0.5, {"loss": [(0.5, 2.0)]})
        jobs.cancel(work.folder.name)
        while True:
            Event().wait(0.01)

    does(work)
    job_id = jobs.start("trial", "A trial", {"greeting": "hello"}, files={"name": b"Mei"})
    job = jobs.get_job(job_id)
    assert (job.state, job.share, job.curves) == ("cancelled", 0.5, {"words": {"loss": [[0.5, 2.0]]}})
    jobs.resume(job_id)
    assert (jobs.get_job(job_id).state, jobs.result_of(job_id)) == ("done", ["hello", "way", "Mei"])


@pytest.mark.parametrize(
    ("error", "note"),
    [(InputError("{file} is odd.", file="a.csv"), "a.csv is odd."), (KeyError(), "log.txt")],
)
def test_a_failure_is_one_sentence(does, error, note):
    def work(work):
        raise error

    does(work)
    job = jobs.get_job(jobs.start("trial", "A trial", {}))
    assert job.state == "failed" and note in job.note


def test_deleting_a_case_leaves_nothing_of_the_jobs_that_held_it(does, workspace_folder):
    def work(work):
        (work.folder / "copy").write_bytes(work.files["data"])
        return work.files["data"].decode()

    does(work)
    case_id = add_case(SECRET, "and more")
    jobs.start("trial", "Holds it", {}, files={"data": SECRET.encode()}, threads=[load_case(case_id).thread])
    other = jobs.start("trial", "Doesn't", {}, files={"data": b"other"})
    retention.delete_cases([case_id], who="Kim")
    assert [job.id for job in jobs.list_jobs("trial")] == [other]
    assert not holding_the_secret(workspace_folder)


def test_deleting_a_job_leaves_nothing_of_its_upload(does, workspace_folder):
    does(lambda work: (work.folder / "copy").write_bytes(work.files["data"]))
    job_id = jobs.start("trial", "Holds it", {}, files={"data": SECRET.encode()})
    assert holding_the_secret(workspace_folder)
    jobs.delete(job_id)
    assert not holding_the_secret(workspace_folder)


def test_a_job_from_a_restored_backup_is_interrupted_and_not_running():
    with writing() as db:
        job_id = jobs.create_record(db, "rescore", "Elsewhere", {}, {}, [])
        jobs.update_record(db, job_id, ["starting"], state="running")
    assert jobs.get_job(job_id).state == "interrupted"


def test_a_job_s_process_has_a_low_priority_and_if_killed_is_noticed_and_its_job_resumes(monkeypatch):
    started, popen = [], subprocess.Popen
    monkeypatch.setattr(
        subprocess, "Popen", lambda *args, **options: started.append(popen(*args, **options)) or started[-1]
    )
    # Scoring again waits for this lock, which keeps the job running.
    with changing_evidence():
        job_id = jobs.start("rescore", "Waits", {})
        until(job_id, "running")
        if sys.platform == "win32":
            assert psutil.Process(started[0].pid).nice() == psutil.BELOW_NORMAL_PRIORITY_CLASS
        else:
            assert psutil.Process(started[0].pid).nice() > psutil.Process().nice()
        started[0].kill()
        until(job_id, "interrupted")
    monkeypatch.setattr(jobs, "_spawn", job_process.run)
    jobs.resume(job_id)
    assert (jobs.get_job(job_id).state, jobs.result_of(job_id)) == ("done", 0)

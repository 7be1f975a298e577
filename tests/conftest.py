import io
import json
import signal
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass

import pytest
from hypothesis import settings

from engine.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def workspace_folder(tmp_path, monkeypatch):
    """No test touches the workspace of the person who runs it."""
    folder = tmp_path / "workspace"
    monkeypatch.setenv("UPSTANDER_WORKSPACE", str(folder))
    monkeypatch.delenv("UPSTANDER_TOKEN", raising=False)
    return folder


@pytest.fixture(autouse=True)
def interrupts():
    """A suite started in a shell's background ignores interrupts, and its children would inherit that."""
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, handler)


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def records(self):
        assert self.code == 0, self.err
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def upstander():
    """Run a command in this process."""

    def run(*arguments):
        out, err = io.StringIO(), io.StringIO()
        with redirect_stdout(out), redirect_stderr(err), pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Result(stop.value.code or 0, out.getvalue(), err.getvalue())

    return run


@pytest.fixture
def inline_jobs(monkeypatch):
    """A background job runs in this process, and is over when `jobs.start` returns."""
    from engine.workspace import job_process, jobs

    monkeypatch.setattr(jobs, "_spawn", job_process.run)

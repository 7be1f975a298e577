"""Real Dask processes on loopback, watched by `watch/sitecustomize.py`."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from tests.batch.runs import wait_for

HERE = Path(__file__).parent
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


class Processes:
    def __init__(self, folder):
        self.folder, self.log, self.started = folder, folder / "watch.log", []
        self.log.touch()

    def start(self, *arguments, **options):
        path = os.pathsep.join([str(HERE / "watch"), str(HERE.parents[1])])
        environment = os.environ | {"PYTHONPATH": path, "WATCH_LOG": str(self.log), "OMP_NUM_THREADS": "1"}
        environment["DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES"] = "1"
        command = [sys.executable, "-m", *map(str, arguments)]
        self.started.append(psutil.Popen(command, env=environment, start_new_session=True, **options))
        return self.started[-1]

    def batch(self, *arguments):
        return self.start("engine.cli", "batch", *arguments, stderr=subprocess.PIPE, text=True)

    def scheduler(self):
        file = self.folder / "scheduler.json"
        arguments = ("dask", "scheduler", *LOOPBACK, "--port", 0, "--scheduler-file", file)
        process = self.start(*arguments, stderr=subprocess.DEVNULL, cwd=self.folder)
        wait_for(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]
        return process

    def seen(self, kind):
        """Each process id with a host that it used, or with weights that it opened."""
        lines = (line.split(" ", 2) for line in self.log.read_text().splitlines())
        return [(int(pid), what) for pid, found, what in lines if found == kind]

    def stop(self):
        for process in self.started:
            if process.poll() is None:
                for one in [process, *process.children(recursive=True)]:
                    with suppress(psutil.NoSuchProcess):
                        one.kill()
                process.wait()
        assert {host for _, host in self.seen("socket")} <= {"127.0.0.1"}


@pytest.fixture
def processes(tmp_path):
    yield (own := Processes(tmp_path))
    own.stop()


@pytest.fixture(scope="package")
def cluster(tmp_path_factory):
    """A scheduler and two workers, which Dask starts again when they die."""
    own = Processes(folder := tmp_path_factory.mktemp("cluster"))
    own.scheduler()
    own.start(
        *("dask", "worker", own.address, *LOOPBACK, "--nworkers", 2, "--nthreads", 1),
        *("--local-directory", folder, "--preload", "tests.batch.mishaps"),
        stderr=subprocess.DEVNULL,
        cwd=folder,
    )
    yield own
    own.stop()

"""Starts jobs' processes, and keeps one waiting with the model loaded while somebody chooses files to add.

Starting Python and loading the model is nearly all of the time that a short chat takes.
"""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from threading import Lock, Thread
from typing import Any

from engine.processes import start_in_background
from engine.workspace import database

STAND_BY = "--stand-by"
_WAIT_SECONDS = 300

_lock = Lock()
# By workspace. Each reads a job's id from its input, and leaves if that closes first, as when the server ends.
_waiting: dict[Path, subprocess.Popen[bytes]] = {}


def launch(*arguments: str, **streams: Any) -> subprocess.Popen[bytes]:
    """Start a process of `job_process` for this workspace."""
    # Otherwise torch's threads spin while they wait for one that a page has pushed aside.
    environment = {"OMP_WAIT_POLICY": "PASSIVE", **os.environ}
    environment |= {"UPSTANDER_WORKSPACE": str(database.folder()), "TQDM_DISABLE": "1"}
    command = [sys.executable, "-P", "-m", "engine.workspace.job_process", *arguments]
    process = start_in_background(command, env=environment, **streams)
    Thread(target=_watch, args=[process], daemon=True).start()
    return process


def stand_by(model: str) -> None:
    """Have a process load this model, and wait a few minutes for an import. One is enough."""
    with _lock:
        if database.folder() not in _waiting:
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            _waiting[database.folder()] = launch(STAND_BY, model, stdin=subprocess.PIPE, bufsize=0, **quiet)


def hand_over(job_id: str) -> bool:
    """Give a job to the waiting process, and return whether there was one."""
    with _lock:
        process = _waiting.pop(database.folder(), None)
    if process and process.stdin:
        with suppress(OSError), process.stdin:
            process.stdin.write(job_id.encode())
            return True
    return False


def _watch(process: subprocess.Popen[bytes]) -> None:
    """Wait for a process to end, and send it away if no job has come for it in time."""
    with suppress(subprocess.TimeoutExpired):
        process.wait(_WAIT_SECONDS)
    with _lock:
        for folder in [folder for folder, waiting in _waiting.items() if waiting is process]:
            if unused := _waiting.pop(folder).stdin:
                unused.close()
    process.wait()

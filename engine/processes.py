"""Starts other processes in each system's own way: without a window, at low priority, and out of Ctrl+C's reach."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

# People's pages come before any job.
_NICENESS = 10
# Windows' flags for a new process, which `subprocess` names only there.
_NEW_PROCESS_GROUP, _BELOW_NORMAL_PRIORITY, _NO_WINDOW = 0x200, 0x4000, 0x8000000


def without_window() -> dict[str, Any]:
    """Return the options of `subprocess` that keep a program from flashing a console window."""
    return {"creationflags": _NO_WINDOW} if sys.platform == "win32" else {}


def start_in_background(command: list[str], **options: Any) -> subprocess.Popen[bytes]:
    """Start a process that outlasts Ctrl+C and the closing of our window. It calls `settle_in_background`."""
    if sys.platform == "win32":
        # It gets a hidden console. With none at all, a virtual environment's launcher would open a visible one.
        options["creationflags"] = _NO_WINDOW | _NEW_PROCESS_GROUP | _BELOW_NORMAL_PRIORITY
    elif sys.platform == "linux":
        # In a session of its own, Linux would ignore its low priority.
        options["process_group"] = 0
    else:
        options["start_new_session"] = True
    return subprocess.Popen(command, **{"stdin": subprocess.DEVNULL, **options})


def settle_in_background() -> None:
    """Do the part of `start_in_background` that only the new process can do."""
    # A server started in the background ignores this signal, and its children would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if sys.platform != "win32":
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        os.nice(_NICENESS)


@contextmanager
def starting_workers() -> Iterator[None]:
    """Keep Ctrl+C from the threads and processes that start meanwhile, so that we close them in order.

    On Windows they also get a low priority, without which a worker on every core stalls the desktop.
    """
    if sys.platform == "win32":
        import win32api
        import win32process

        own = win32api.GetCurrentProcess()
        priority = win32process.GetPriorityClass(own)
        # A new process inherits both of these.
        win32process.SetPriorityClass(own, _BELOW_NORMAL_PRIORITY)
        win32api.SetConsoleCtrlHandler(None, True)
        try:
            yield
        finally:
            win32api.SetConsoleCtrlHandler(None, False)
            win32process.SetPriorityClass(own, priority)
    else:
        from multiprocessing import resource_tracker

        # Starting it later would let the signal through again.
        resource_tracker.ensure_running()
        before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            yield
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)

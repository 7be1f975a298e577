"""Keeps a note of each server that runs on the workspace, so that a second start can open it.

A note counts only while its server holds the lock beside it. The system frees that lock however the server ends,
so the port in a note that counts is never another program's.
"""

import json
import secrets
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from engine.permissions import private_file, private_folder
from engine.workspace import database


@dataclass(frozen=True, kw_only=True)
class RunningServer:
    """Describes a server. People reach it at `url`.

    Without sign-in, `link` is its private link as it may be printed, and `key` signs the tickets that it accepts.
    """

    address: str
    port: int
    url: str
    link: str | None = None
    key: str | None = None


@contextmanager
def taking_turns() -> Iterator[None]:
    """Make other starts wait, so that of two at once the later finds the earlier's note."""
    with database.explained():
        database.create()
        private_folder(_notes())
        lock = FileLock(_notes() / "starting.lock", mode=0o600).acquire()
    with lock:
        yield


def running_servers() -> list[RunningServer]:
    """Return the servers that are running, by port, and clear away the notes of those that were killed."""
    servers = []
    for note in _notes().glob("*.json"):
        try:
            _lock_of(note).acquire(blocking=False).lock.release()
        except Timeout:
            # It may be stopping just now.
            with suppress(OSError, ValueError):
                servers.append(RunningServer(**json.loads(note.read_bytes())))
        else:
            _remove(note)
    return sorted(servers, key=lambda server: server.port)


def noted(server: RunningServer) -> ExitStack:
    """Note that this server is listening, until what is returned is closed."""
    note, stack = _notes() / f"{secrets.token_hex(8)}.json", ExitStack()
    stack.callback(_remove, note)
    # On a full disk, people need the dashboard to delete cases.
    with suppress(OSError):
        stack.enter_context(_lock_of(note))
        private_file(note)
        note.write_text(json.dumps(asdict(server)), encoding="utf-8")
    return stack


def _notes() -> Path:
    return database.folder() / "servers"


def _lock_of(note: Path) -> FileLock:
    return FileLock(note.with_suffix(".lock"), mode=0o600)


def _remove(note: Path) -> None:
    with suppress(OSError):
        note.unlink()
        note.with_suffix(".lock").unlink()

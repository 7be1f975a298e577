"""Writes files that hold cases' text, so that a killed program leaves no half-written copy behind.

Where the system allows it, a file has no name until it is whole, and so vanishes with the program. Everything
else is written in a scratch folder that the workspace has a note of, and `remove_leftovers` clears those away.
"""

import os
import secrets
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout

from engine import open_files
from engine.errors import InputError
from engine.permissions import private_file, private_folder
from engine.phrases import N_
from engine.workspace import database

_SCRATCH = ".partial-"
_OPEN_FILES = Path("/proc/self/fd")


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """Yield a new private folder in `parent`, and remove it afterwards."""
    database.create()
    private_folder(_notes())
    note = _notes() / f"{secrets.token_hex(8)}.path"
    scratch = parent.absolute() / f"{_SCRATCH}{note.stem}"
    try:
        with _lock_of(note):
            note.write_bytes(os.fsencode(scratch))
            # A mistyped folder is an error, and is not made.
            parent.stat()
            private_folder(scratch)
            yield scratch
    finally:
        _remove(scratch, note)


@contextmanager
def draft_of(target: Path) -> Iterator[BinaryIO]:
    """Yield a private file, which takes the place of `target` if the block ends without an error."""
    with scratch_folder(target.parent) as scratch:
        draft = scratch / "draft"
        unnamed = _open_unnamed(scratch)
        if unnamed is None:
            private_file(draft)
        with draft.open("r+b") if unnamed is None else os.fdopen(unnamed, "r+b") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
            if unnamed is not None:
                # Python follows the link in /proc only when it is also given a folder's descriptor.
                os.link(_OPEN_FILES / str(unnamed), draft, src_dir_fd=unnamed)
        open_files.move(draft, target)


@contextmanager
def writing_to(target: Path) -> Iterator[None]:
    """Turn a failure to write a file that a person asked for into one sentence."""
    try:
        yield
    except (OSError, sqlite3.OperationalError) as error:
        cause = getattr(error, "strerror", error)
        raise InputError(N_("{file} can't be written: {cause}."), file=target, cause=cause) from error


def remove_leftovers() -> None:
    """Remove the scratch folders of programs that were killed, wherever they are."""
    for note in _notes().glob("*.path"):
        with suppress(Timeout, OSError):
            with _lock_of(note).acquire(blocking=False):
                parent = Path(os.fsdecode(note.read_bytes())).parent
            # A drive that is unplugged now is cleared when it is back.
            if parent.is_dir():
                _remove(parent / f"{_SCRATCH}{note.stem}", note)
    # The first release kept no notes.
    for scratch in database.folder().glob(f"{_SCRATCH}*"):
        if not (_notes() / f"{scratch.name.removeprefix(_SCRATCH)}.path").exists():
            shutil.rmtree(scratch, ignore_errors=True)


def _notes() -> Path:
    return database.folder() / "drafts"


def _lock_of(note: Path) -> FileLock:
    return FileLock(note.with_suffix(".lock"), mode=0o600)


def _remove(scratch: Path, note: Path) -> None:
    shutil.rmtree(scratch, ignore_errors=True)
    with suppress(OSError):
        if not scratch.exists():
            note.unlink(missing_ok=True)
            note.with_suffix(".lock").unlink(missing_ok=True)


def _open_unnamed(folder: Path) -> int | None:
    """Return the descriptor of a new file without a name, or None where the system or the disk has none."""
    if hasattr(os, "O_TMPFILE") and _OPEN_FILES.is_dir():
        with suppress(OSError):
            return os.open(folder, os.O_TMPFILE | os.O_RDWR, 0o600)
    return None

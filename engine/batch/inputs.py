"""Finds a batch's files, and identifies each by its content so that it may be moved or named twice."""

import hashlib
import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from engine.batch.folder import is_batch
from engine.errors import InputError
from engine.phrases import N_
from engine.progress import Progress
from engine.readers.values import as_text

_BUFFER = 2**20


@dataclass(frozen=True)
class Input:
    """Describes a file to score. `hash` is None if it can't be opened."""

    path: Path
    size: int
    modified: int
    hash: str | None

    @property
    def name(self) -> str:
        """Return the path as valid text."""
        return as_text(str(self.path))

    @property
    def key(self) -> str:
        """Return what identifies the file from one run to the next."""
        return self.hash or self.name

    def has_changed(self) -> bool:
        """Return whether the file's size or time differs from when it was hashed."""
        return _stamp(self.path) != (self.size, self.modified)


def find_files(paths: Iterable[Path], out: Path) -> list[Path]:
    """List the files as given, and each folder's by name, without hidden files or any batch's output."""
    files = []
    for path in paths:
        if path.is_dir():
            if not (found := list(_inside(path, out.resolve()))):
                raise InputError("{folder} has no files to score.", folder=path)
            files += found
        elif path.is_file():
            files.append(path)
        elif path.exists():
            raise InputError("{file} is a pipe or a device, which can't be read twice: save it.", file=path)
        else:
            raise InputError(N_("{file} does not exist."), file=path)
    return files


def identify(files: Sequence[Path], progress: Progress) -> list[Input]:
    """Hash the files, and leave out those that repeat an earlier one. `progress` counts bytes."""
    stamps = list(map(_stamp, files))
    inputs: dict[str, Input] = {}
    done, total = 0, sum(size for size, _ in stamps)

    def advance(position: int) -> None:
        progress(done + position, total)

    for file, (size, modified) in zip(files, stamps, strict=True):
        hash = None
        with suppress(OSError), open_watched(file, advance) as stream:
            hash = hashlib.file_digest(stream, "sha256").hexdigest()
        found = Input(file, size, modified, hash)
        inputs.setdefault(found.key, found)
        done += size
    return list(inputs.values())


def open_watched(path: Path, progress: Callable[[int], None]) -> io.BufferedReader:
    """Open a file so that `progress` is told how far into it reading has come."""

    class Watched(io.FileIO):
        def readinto(self, buffer: Any) -> int:
            progress(self.tell())
            return super().readinto(buffer)

    return io.BufferedReader(Watched(path), _BUFFER)


def _stamp(file: Path) -> tuple[int, int]:
    with suppress(OSError):
        status = file.stat()
        return status.st_size, status.st_mtime_ns
    return 0, 0


def _inside(folder: Path, out: Path) -> Iterator[Path]:
    if folder.resolve() == out or is_batch(folder):
        return
    try:
        entries = sorted(folder.iterdir())
    except OSError:
        # It is reported with its cause when it is read.
        yield folder
        return
    for entry in entries:
        if entry.name.startswith((".", "~$")) or entry.name in ("__MACOSX", "Thumbs.db", "desktop.ini"):
            continue
        if entry.is_dir() and not _leads_back(entry):
            yield from _inside(entry, out)
        elif entry.is_file() or not entry.exists():
            yield entry


def _leads_back(folder: Path) -> bool:
    return folder.is_symlink() and any(folder.samefile(parent) for parent in folder.absolute().parents)

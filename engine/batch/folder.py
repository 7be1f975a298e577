"""Reads and writes a batch's output folder.

A file appears in it whole or not at all, and a part counts once its threads are written.
"""

import json
import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock, Timeout

from engine import open_files
from engine.errors import InputError
from engine.permissions import private_file, private_folder

FORMAT_VERSION = 2
MANIFEST = "batch.json"
SET_ASIDE = "set_aside.jsonl"

_LOCK, _WORK = ".lock", ".work"
_KIND = "upstander-batch"
_FAILED = b"upstander.set_aside"


@dataclass(frozen=True, kw_only=True)
class SetAside:
    """Describes an unscored `file`, a `thread` that begins at `place`, or the `record` there."""

    kind: str
    file: str
    place: int | None = None
    thread: str | None = None
    reason: str


@dataclass(frozen=True)
class Part:
    """Holds one shard's scored threads and messages, and the threads that failed."""

    threads: pa.Table
    messages: pa.Table
    failed: list[SetAside]

    @classmethod
    def of(cls, parts: Sequence["Part"]) -> "Part":
        """Join several parts into one."""
        return cls(
            pa.concat_tables(part.threads for part in parts),
            pa.concat_tables(part.messages for part in parts),
            [one for part in parts for one in part.failed],
        )


@dataclass(frozen=True, kw_only=True)
class Totals:
    """Counts what a finished batch holds.

    `set_aside` counts by kind. `repeats` were left out; `shared_ids` have an earlier thread's id.
    """

    threads: int
    messages: int
    set_aside: dict[str, int]
    repeats: int
    shared_ids: int


@dataclass(kw_only=True)
class Manifest:
    """Records what a batch was asked to do and how far it has got.

    `plan` is a hash of the `parts` and their threads. A run is finished once it has `totals`.
    """

    model: str
    options: dict[str, Any]
    inputs: list[dict[str, Any]]
    parts: int | None = None
    plan: str | None = None
    remarks: dict[str, list[str]] = field(default_factory=dict)
    totals: Totals | None = None


def is_batch(path: Path) -> bool:
    """Return whether a folder holds a batch, finished or not."""
    try:
        with (path / MANIFEST).open("rb") as file:
            return _KIND.encode() in file.read(100)
    except OSError:
        return False


class Folder:
    """Gives access to the manifest, the parts and the work in progress in a batch's folder."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.work = path / _WORK

    @contextmanager
    def taken(self) -> Iterator[None]:
        """Lock the folder for this command. The system frees the lock however the command ends."""
        if self.path.exists() and not self.path.is_dir():
            raise InputError("{folder} is a file: --out takes a folder.", folder=self.path)
        private_folder(self.path)
        others = [one for one in self.path.iterdir() if not one.name.startswith(".")]
        if others and not is_batch(self.path):
            raise InputError(
                "{folder} holds other files: give --out a new or empty folder.", folder=self.path
            )
        try:
            lock = FileLock(self.path / _LOCK, mode=0o600).acquire(blocking=False)
        except Timeout:
            raise InputError("Another upstander batch is writing to {folder}.", folder=self.path) from None
        with lock:
            yield

    def manifest(self) -> Manifest:
        """Read the manifest, and refuse one that is damaged or from a newer release."""
        try:
            record = json.loads((self.path / MANIFEST).read_text(encoding="utf-8"))
            if record["format_version"] > FORMAT_VERSION:
                raise InputError("{folder} is from a newer Upstander: upgrade to use it.", folder=self.path)
            record["totals"] = record["totals"] and _known(Totals, record["totals"])
            return _known(Manifest, record)
        except (OSError, ValueError, KeyError, TypeError):
            raise InputError("{file} is damaged.", file=self.path / MANIFEST) from None

    def save(self, manifest: Manifest) -> None:
        """Write the manifest."""
        record = {"format": _KIND, "format_version": FORMAT_VERSION} | asdict(manifest)
        with self._writing(self.path / MANIFEST) as file:
            file.write(json.dumps(record, indent=1, ensure_ascii=False).encode() + b"\n")

    def part_file(self, table: str, number: int) -> Path:
        """Return the path of one part of the table `threads` or `messages`."""
        return self.path / table / f"part-{number:06}.parquet"

    def has_parts(self) -> bool:
        """Return whether any part has been written."""
        return any(self.path.glob("threads/part-*.parquet"))

    def has_part(self, number: int) -> bool:
        """Return whether both tables of this part have been written."""
        return all(self.part_file(table, number).exists() for table in ("threads", "messages"))

    def write_part(self, number: int, part: Part) -> None:
        """Write a part's messages, and then its threads."""
        failed = json.dumps([asdict(one) for one in part.failed])
        for name, table in (("messages", part.messages), ("threads", part.threads)):
            with (
                self._writing(self.part_file(name, number)) as file,
                pq.ParquetWriter(file, table.schema, compression="zstd") as writer,
            ):
                writer.write_table(table)
                # In the footer, a thread's failure is saved in the same step as its neighbours' scores.
                writer.add_key_value_metadata({_FAILED: failed} if name == "threads" else {})

    def part_summary(self, number: int) -> tuple[int, int, list[SetAside]]:
        """Return a part's numbers of threads and messages, and the threads that failed."""
        threads, messages = (pq.read_metadata(self.part_file(one, number)) for one in ("threads", "messages"))
        failed = [SetAside(**one) for one in json.loads(threads.metadata[_FAILED])]
        return threads.num_rows, messages.num_rows, failed

    def write_set_aside(self, items: Iterable[SetAside]) -> None:
        """Write the list of what could not be scored."""
        with self._writing(self.path / SET_ASIDE) as file:
            file.writelines(json.dumps(asdict(one), ensure_ascii=False).encode() + b"\n" for one in items)

    def set_aside(self) -> Iterator[SetAside]:
        """Yield what could not be scored."""
        if (self.path / SET_ASIDE).exists():
            with (self.path / SET_ASIDE).open("rb") as file:
                yield from (_known(SetAside, json.loads(line)) for line in file)

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """Yield an empty folder for temporary files, after removing what a killed run left in it."""
        scratch = self.work / "scratch"
        private_folder(self.work)
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir(exist_ok=True)
        try:
            yield scratch
        finally:
            shutil.rmtree(scratch, ignore_errors=True)

    def remove_work(self) -> None:
        """Remove the work in progress."""
        shutil.rmtree(self.work, ignore_errors=True)

    def start_again(self) -> None:
        """Remove what an earlier run left. Call it only while there is no whole part."""
        self.remove_work()
        for file in [*self.path.glob("messages/part-*.parquet"), self.path / SET_ASIDE]:
            file.unlink(missing_ok=True)

    @contextmanager
    def _writing(self, target: Path) -> Iterator[IO[bytes]]:
        for folder in (self.work, target.parent):
            private_folder(folder)
        private_file(draft := self.work / "writing")
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        open_files.move(draft, target)


def _known(kind: type, record: dict[str, Any]) -> Any:
    """Build a dataclass from a record, ignoring the fields that a later release added."""
    return kind(**{one.name: record[one.name] for one in fields(kind)})

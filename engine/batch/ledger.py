"""Keeps a run's threads on disk between reading and scoring."""

import hashlib
import json
import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from engine.batch.folder import SetAside
from engine.batch.inputs import Input
from engine.errors import InputError
from engine.phrases import Phrase
from engine.readers import limits
from engine.readers.builder import are_parts, joined
from engine.readers.formats.thread_format import from_record, to_record
from engine.readers.streaming import Fault, PlacedThread
from engine.threads import Thread

# A run is cut into about this many shards, each between these numbers of messages.
_SHARDS, _SMALLEST, _LARGEST = 64, 100, 10_000
# A message counts once more for each so many bytes, so that long ones don't make a shard huge.
_BYTES_A_MESSAGE = 2_000

_TABLES = """
    CREATE TABLE IF NOT EXISTS inputs (key TEXT PRIMARY KEY, name TEXT, repeats INTEGER, remarks TEXT);
    CREATE TABLE IF NOT EXISTS seen (digest BLOB PRIMARY KEY) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS set_aside (kind TEXT, file TEXT, place INTEGER, thread TEXT, reason TEXT);
    CREATE TABLE IF NOT EXISTS threads (
        key INTEGER PRIMARY KEY, id TEXT, platform TEXT, platform_ids INTEGER, messages INTEGER, digest BLOB,
        file TEXT, hash TEXT, reader TEXT, place INTEGER, record BLOB
    );
    CREATE INDEX IF NOT EXISTS threads_by_id ON threads (id, platform, platform_ids);
"""


@dataclass(frozen=True, kw_only=True)
class Queued:
    """Holds a thread in the thread format, with where it came from. `key` is unique and in input order."""

    key: int
    id: str
    messages: int
    file: str
    hash: str
    reader: str
    place: int | None
    platform_ids: bool
    record: bytes

    def thread(self) -> Thread:
        """Parse the thread."""
        return from_record(json.loads(self.record))

    def failure(self, reason: str) -> SetAside:
        """Return the entry that sets this thread aside for a reason."""
        return SetAside(kind="thread", file=self.file, place=self.place, thread=self.id, reason=reason)


@dataclass(frozen=True)
class Shard:
    """Names the threads that become one part of the output."""

    number: int
    keys: range
    messages: int


class Ledger:
    """Stores the threads of the files that have been read, in SQLite. A file is entered whole or not at all."""

    def __init__(self, path: Path) -> None:
        self._db = sqlite3.connect(path)
        self._db.executescript(_TABLES)

    def close(self) -> None:
        """Close the database."""
        self._db.close()

    def has(self, file: Input) -> bool:
        """Return whether a file has been entered or refused."""
        return self._db.execute("SELECT 1 FROM inputs WHERE key = ?", (file.key,)).fetchone() is not None

    def enter(self, file: Input, found: Iterable[Fault | PlacedThread | Phrase]) -> None:
        """Store what was found in a file. If `found` raises, nothing of the file is kept."""
        repeats, remarks = 0, []
        with self._db:
            for item in found:
                if isinstance(item, PlacedThread):
                    repeats += not self._add(file, item)
                elif isinstance(item, Fault):
                    self._set_aside(item.kind, file, item.place, item.thread, item.reason)
                else:
                    remarks.append(str(item))
            self._close_file(file, repeats, remarks)

    def refuse(self, file: Input, reason: str) -> None:
        """Set a whole file aside."""
        with self._db:
            self._set_aside("file", file, None, None, reason)
            self._close_file(file, 0, [])

    def plan(self) -> tuple[list[Shard], str]:
        """Cut the threads into shards, and return these with a hash of the cut and of the threads."""
        (total,) = self._db.execute("SELECT total(messages) FROM threads").fetchone()
        wanted = min(max(total // _SHARDS, _SMALLEST), _LARGEST)
        shards: list[Shard] = []
        plan, load = hashlib.sha256(), 0
        query = "SELECT key, messages, length(record), digest FROM threads ORDER BY key"
        for key, messages, length, digest in self._db.execute(query):
            weight = messages + length // _BYTES_A_MESSAGE
            if not shards or load + weight > wanted:
                shards.append(Shard(len(shards), range(key, key), 0))
                load = 0
            last = shards[-1]
            shards[-1] = Shard(last.number, range(last.keys.start, key + 1), last.messages + messages)
            load += weight
            plan.update(b"%d %b" % (last.number, digest))
        return shards, plan.hexdigest()

    def queued(self, shard: Shard) -> list[Queued]:
        """Return a shard's threads in input order."""
        names = ("key", "id", "messages", "file", "hash", "reader", "place", "platform_ids", "record")
        query = f"SELECT {', '.join(names)} FROM threads WHERE key >= ? AND key < ? ORDER BY key"
        rows = self._db.execute(query, (shard.keys.start, shard.keys.stop))
        return [Queued(**dict(zip(names, row, strict=True))) for row in rows]

    def set_aside(self) -> Iterator[SetAside]:
        """Yield the files, threads and records that could not be read."""
        for kind, file, place, thread, reason in self._db.execute("SELECT * FROM set_aside"):
            yield SetAside(kind=kind, file=file, place=place, thread=thread, reason=reason)

    def remarks(self) -> dict[str, list[str]]:
        """Return the readers' skips, guesses and warnings by file."""
        rows = self._db.execute("SELECT name, remarks FROM inputs WHERE remarks != '[]' ORDER BY rowid")
        return {name: json.loads(remarks) for name, remarks in rows}

    def repeats(self) -> int:
        """Return how many threads were left out for repeating another word for word."""
        return int(self._db.execute("SELECT total(repeats) FROM inputs").fetchone()[0])

    def shared_ids(self) -> int:
        """Return how many threads have the id of an earlier, different one."""
        (ids,) = self._db.execute("SELECT count(*) FROM (SELECT id FROM threads GROUP BY id)").fetchone()
        return self._db.execute("SELECT count(*) FROM threads").fetchone()[0] - ids

    def _add(self, file: Input, placed: PlacedThread) -> bool:
        """Store a thread, or return False if it is here already, word for word."""
        thread = placed.thread
        record, digest = _written(thread)
        if not self._db.execute("INSERT OR IGNORE INTO seen VALUES (?)", (digest,)).rowcount:
            return False
        if not (placed.platform_ids and self._join(file, placed)):
            self._db.execute(
                "INSERT INTO threads VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (
                    *(thread.id, thread.platform, placed.platform_ids, len(thread.messages), digest),
                    *(file.name, file.hash, placed.reader, placed.place, record),
                ),
            )
        return True

    def _join(self, file: Input, placed: PlacedThread) -> bool:
        """Join a post in one file with its comments in another, as `score` does. Return whether it applied."""
        later = placed.thread
        query = "SELECT key, record FROM threads WHERE id = ? AND platform IS ? AND platform_ids = 1 LIMIT 1"
        row = self._db.execute(query, (later.id, later.platform)).fetchone()
        if row is None or not are_parts(first := from_record(json.loads(row[1])), later):
            return False
        whole = joined(first, later)
        try:
            limits.check_message_count(file.name, len(whole.messages))
            limits.check_thread_length(file.name, sum(len(message.text) for message in whole.messages))
        except InputError as error:
            reason = f"{error} What earlier files hold of it is kept."
            self._set_aside("thread", file, placed.place, later.id, reason)
        else:
            query = "UPDATE threads SET record = ?, digest = ?, messages = ? WHERE key = ?"
            self._db.execute(query, (*_written(whole), len(whole.messages), row[0]))
        return True

    def _set_aside(self, kind: str, file: Input, place: int | None, thread: str | None, reason: str) -> None:
        self._db.execute(
            "INSERT INTO set_aside VALUES (?, ?, ?, ?, ?)", (kind, file.name, place, thread, reason)
        )

    def _close_file(self, file: Input, repeats: int, remarks: list[str]) -> None:
        self._db.execute(
            "INSERT INTO inputs VALUES (?, ?, ?, ?)", (file.key, file.name, repeats, json.dumps(remarks))
        )


def _written(thread: Thread) -> tuple[bytes, bytes]:
    """Return the thread's record, and a hash of all of it but its source."""
    record = to_record(thread)
    source = json.dumps(record.pop("source")).encode()
    content = json.dumps(record, ensure_ascii=False).encode()
    return b'%b, "source": %b}' % (content[:-1], source), hashlib.sha256(content).digest()[:16]

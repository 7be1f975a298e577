"""Reads a file of any size, keeping the threads on disk while they are being built.

Entries are put away as they come, and each thread is drafted again from all of its own at the end, so it
makes no difference how they were scattered through the file.
"""

import io
import pickle
import sqlite3
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import chain, count
from pathlib import Path
from typing import IO, Any, Literal

from engine import open_files
from engine.errors import InputError
from engine.phrases import Phrase
from engine.readers import limits, tables
from engine.readers.builder import Collector, Draft, DraftEntry, Omissions, Order
from engine.readers.detect import DetectedFile, recognise, recognise_lines, refuse_media
from engine.readers.io import UNREADABLE, ZIP, find_encoding, reporting_damage, unpacking
from engine.readers.options import ReadOptions
from engine.readers.receipt import Skip
from engine.readers.values import as_name
from engine.threads import Source, Thread

HELD_BYTES = 2**25

# Roughly what an entry or a draft takes in memory, besides its text.
_OVERHEAD = 500
_KEPT = (
    "id",
    "title",
    "platform",
    "scenario",
    "severity",
    "source",
    "order",
    "document",
    "profiles",
    "markers",
)
_TABLES = """
    PRAGMA journal_mode = OFF;
    PRAGMA synchronous = OFF;
    DROP TABLE IF EXISTS drafts;
    DROP TABLE IF EXISTS entries;
    DROP TABLE IF EXISTS faults;
    CREATE TABLE drafts (number INTEGER PRIMARY KEY, key TEXT UNIQUE, document, place, messages, draft BLOB);
    CREATE TABLE entries (number INTEGER, entries BLOB);
    CREATE INDEX entries_of_draft ON entries (number);
    CREATE TABLE faults (place INTEGER, reason TEXT);
"""


@dataclass(frozen=True, kw_only=True)
class Fault:
    """Says why a record or a thread is left out.

    `place` is its line, row or record; a thread's is its first.
    """

    kind: Literal["record", "thread"]
    reason: str
    place: int | None = None
    thread: str | None = None


@dataclass(frozen=True)
class PlacedThread:
    """Holds a thread and the `place` where it begins in its file. `platform_ids` is as in `ParsedFile`."""

    thread: Thread
    place: int | None
    reader: str
    platform_ids: bool


@dataclass(kw_only=True)
class _SpoolState(Omissions):
    size: int = 0


@dataclass(kw_only=True)
class _SpooledDraft(Draft):
    """Holds all that is known of a thread except the entries already on disk. Nothing is checked yet."""

    tally: _SpoolState
    number: int
    place: int | None
    key: str | None = None

    def admit(self, entry: DraftEntry) -> None:
        self.entries.append(entry)
        self.message_count += entry.kind is None
        self.tally.size += _OVERHEAD + len(entry.text)


class Spool(Collector):
    """Collects threads in a database, reporting every bad record and going on. No one else may write to `db`.

    Only when it `spills` are drafts put away before the end, between two of the file's outermost records.
    """

    def __init__(self, file: str, options: ReadOptions, db: sqlite3.Connection) -> None:
        super().__init__(file, options)
        self.spills = False
        self._db = db
        self._tally: _SpoolState = _SpoolState(file)
        self._parts: dict[int, _SpooledDraft] = {}
        self._latest: _SpooledDraft | None = None
        self._opened = 0
        self._refused = False
        self._within: list[int] = []
        db.executescript(_TABLES)

    def thread(
        self, id: object, platform: str | None, *, title: object = None, order: Order = "file"
    ) -> Draft:
        """Return the draft of the thread with this id, fetching it from disk if it was put away."""
        key = (platform, as_name(id))
        if self.spills and key not in self._by_id and (part := self._fetch(repr(key))):
            self._by_id[key] = self._parts.setdefault(part.number, part)
            self._tally.size += _OVERHEAD * (1 + len(part.profiles))
        draft = super().thread(id, platform, title=title, order=order)
        assert isinstance(draft, _SpooledDraft)
        draft.key = repr(key) if self.spills else None
        self._latest = draft
        return draft

    def each(self, records: Iterable[tuple[int, Any]], read: Callable[[Any], None]) -> None:
        """Read numbered records, putting the drafts away between them when too much is held."""
        super().each(self._following(records), read)

    def refuse(self, place: int, error: InputError) -> None:
        """Note a record that is past a limit, and go on with the rest of the file."""
        self._refused = True
        self._note(place, str(error))

    def results(self, source: Source, encoding: str | None) -> Iterator[Fault | PlacedThread | Phrase]:
        """Yield the bad records, the threads in the order they began, and the receipt's remarks.

        Call it once the whole file is read.
        """
        self._put_away()
        found = self._refused
        for place, reason in self._db.execute("SELECT place, reason FROM faults"):
            yield Fault(kind="record", reason=reason, place=place)
        drafts = self._db.execute("SELECT number, document FROM drafts")
        calendars = self._calendars((document, self._entries(number)) for number, document in drafts)
        for number, place, saved in self._db.execute("SELECT number, place, draft FROM drafts"):
            draft = Draft(tally=self._tally, **pickle.loads(saved))
            try:
                self._refill(draft, number)
            except InputError as error:
                found = True
                yield Fault(kind="thread", reason=str(error), place=place, thread=draft.id)
                continue
            for thread in self._threads([draft], calendars, source):
                found = True
                yield PlacedThread(thread, place, source.reader, self.platform_ids)
        if not found:
            raise self._no_messages()
        del self._tally.skipped[Skip.BROKEN]
        receipt = self._receipt((), "", encoding, calendars)
        yield from (*receipt.unusual_encoding(), *receipt.remarks())

    def _draft(self, id: str | None, platform: str | None) -> Draft:
        place = self._within[0] if self._within else None
        part = _SpooledDraft(tally=self._tally, id=id, platform=platform, number=self._opened, place=place)
        self._parts[part.number] = self._latest = part
        self._opened += 1
        self._tally.size += _OVERHEAD
        return part

    def _following(self, records: Iterable[tuple[int, Any]]) -> Iterator[tuple[int, Any]]:
        for place, record in records:
            self._within.append(place)
            try:
                yield place, record
            finally:
                self._within.pop()
            if self.spills and not self._within and self._tally.size > HELD_BYTES:
                self._put_away()

    def broken(self, place: int, record: object, error: Exception) -> None:
        """Note a record that can't be read, with the reason."""
        super().broken(place, record, error)
        subject = f"Item {place} in the record" if len(self._within) > 1 else "The record"
        if record is None:
            self._note(place, f"{subject} is empty or not whole JSON.")
        elif isinstance(error, KeyError):
            self._note(place, f"{subject} has no “{error.args[0]}”.")
        else:
            self._note(place, f"{subject} has a value that is missing or of the wrong kind.")

    def _note(self, place: int, reason: str) -> None:
        self._db.execute("INSERT INTO faults VALUES (?, ?)", (next(iter(self._within), place), reason))

    def _put_away(self) -> None:
        """Write the drafts to disk. The latest stays, as a sheet's next row may continue it without naming it."""
        for part in self._parts.values():
            if min(part.message_count, len(part.profiles)) > limits.THREAD_MESSAGES:
                # It will be left out, and must not grow until then.
                part.profiles.clear()
            saved = pickle.dumps({name: getattr(part, name) for name in _KEPT})
            self._db.execute(
                "INSERT OR REPLACE INTO drafts VALUES (?, ?, ?, ?, ?, ?)",
                (part.number, part.key, part.document, part.place, part.message_count, saved),
            )
            if part.entries:
                self._db.execute(
                    "INSERT INTO entries VALUES (?, ?)", (part.number, pickle.dumps(part.entries))
                )
                part.entries = []
        self._parts = {self._latest.number: self._latest} if self._latest else {}
        self._by_id.clear()
        self._drafts.clear()
        self._tally.size = 0

    def _fetch(self, key: str) -> _SpooledDraft | None:
        query = "SELECT number, place, messages, draft FROM drafts WHERE key = ?"
        for number, place, messages, saved in self._db.execute(query, (key,)):
            return _SpooledDraft(
                tally=self._tally, number=number, place=place, message_count=messages, **pickle.loads(saved)
            )
        return None

    def _entries(self, number: int) -> Iterator[DraftEntry]:
        for (saved,) in self._db.execute(
            "SELECT entries FROM entries WHERE number = ? ORDER BY rowid", (number,)
        ):
            yield from pickle.loads(saved)

    def _refill(self, draft: Draft, number: int) -> None:
        characters = 0
        for entry in self._entries(number):
            draft.admit(entry)
            characters += len(entry.text)
            limits.check_thread_length(self.file, characters)


# A file that unpacks to no more than this is held whole, whatever its format.
HEAD_BYTES = 2**22

_START_LINES = 4
_START_CHARACTERS = 200_000


def stream(
    packed: IO[bytes], name: str, hash: str, options: ReadOptions, scratch: Path
) -> Iterator[Fault | PlacedThread | Phrase]:
    """Yield the threads that `read` would give, less any past a limit, with the faults and remarks.

    `scratch` is a file to use and remove.
    """
    try:
        with closing(sqlite3.connect(scratch)) as db:
            spool = Spool(name, options, db)
            found = _in_lines(packed, spool)
            if found is None:
                spool = Spool(name, options, db)
                limits.check_document_size(name, packed.seek(0, io.SEEK_END))
                packed.seek(0)
                found = recognise(packed.read(), spool)
            found.read()
            source = Source(file=Path(name).name, hash=hash, reader=found.format.name)
            encoding = found.encoding
            del found  # and with it a whole document's text
            yield from spool.results(source, encoding)
    finally:
        open_files.remove(scratch)


def _in_lines(packed: IO[bytes], spool: Spool) -> DetectedFile | None:
    with reporting_damage(spool.file):
        head = unpacking(packed).read(HEAD_BYTES + 1)
    refuse_media(head, spool.file)
    if len(head) <= HEAD_BYTES or head.startswith((ZIP, tables.OLD_EXCEL)):
        return None
    encoding = find_encoding(head, spool.file, spool.options.encoding)
    spool.spills = True
    lines = _lines(packed, encoding, spool)
    start, size = [], 0
    for line in lines:
        start.append(line)
        size += len(line)
        if len(start) >= _START_LINES and size >= _START_CHARACTERS:
            break
    text = "".join(start)
    found = recognise_lines(text, chain(start, lines), spool) if text.strip() else None
    if found is None:
        lines.close()
    return found and replace(found, encoding=encoding)


def _lines(packed: IO[bytes], encoding: str, spool: Spool) -> Generator[str, None, None]:
    """Yield the file's lines. One past the limit is reported and left blank."""
    with reporting_damage(spool.file):
        text = io.TextIOWrapper(unpacking(packed), encoding, "replace", newline="")
        try:
            for number in count(1):
                if not (line := text.readline(limits.THREAD_CHARACTERS + 1)):
                    return
                if len(line) > limits.THREAD_CHARACTERS:
                    while line and not line.endswith(("\n", "\r")):
                        line = text.readline(HEAD_BYTES)
                    spool.refuse(number, limits.too_long(spool.file))
                    line = "\n"
                if "\ufffd" in line:
                    spool.warn(UNREADABLE)
                yield line if number > 1 else line.removeprefix("\ufeff")
        finally:
            # The file is its opener's to close.
            if not text.closed:
                text.detach()

"""Defines what a reader does: it says whether content is in its format, and reads it into a collector."""

from collections.abc import Callable
from dataclasses import dataclass, field

from engine.readers.builder import Collector
from engine.readers.values import RawRecord


@dataclass(frozen=True)
class FileFormat:
    """Names a kind of file. `name` is stored with each thread; `title` is shown to people.

    A `private` one comes from the download of someone's whole account, so a worker chooses among its chats.
    `pages` is the pattern of the names of the files into which its exporter cuts a long chat.
    """

    name: str
    title: str
    private: bool = field(default=False, kw_only=True)
    pages: str | None = field(default=None, kw_only=True)


@dataclass(frozen=True)
class RecordFormat(FileFormat):
    """Reads JSON objects, or the rows of a table under lower-case headings, one at a time.

    A reader that looks back at the messages of earlier records needs the `whole` file in memory.
    """

    claims: Callable[[RawRecord], bool]
    read: Callable[[RawRecord, Collector], None]
    whole: bool = False


@dataclass(frozen=True)
class TextFormat(FileFormat):
    """Reads a format that is plain text, HTML or XML.

    `claims` sees the start of plain text but all of a page, whose styles may be long. `read` sees all of it,
    with \\n for line breaks.
    """

    claims: Callable[[str], bool]
    read: Callable[[str, Collector], None]

"""Defines what a reader does: it says whether content is in its format, and reads it into a collector."""

from collections.abc import Callable
from dataclasses import dataclass

from engine.readers.builder import Collector
from engine.readers.values import RawRecord


@dataclass(frozen=True)
class FileFormat:
    """Names a kind of file. `name` is stored with each thread; `title` is shown to people."""

    name: str
    title: str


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
    """Reads a format that is plain text.

    `claims` sees the start of the text, and `read` all of it, both with \\n for line breaks.
    """

    claims: Callable[[str], bool]
    read: Callable[[str, Collector], None]

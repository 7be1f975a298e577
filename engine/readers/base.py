"""The contract of a reader: it says whether content is its own, and reads it into a collector."""

from collections.abc import Callable
from dataclasses import dataclass

from engine.readers.builder import Collector
from engine.readers.values import Record


@dataclass(frozen=True)
class Format:
    """`name` is stored with each thread; `title` is shown to people."""

    name: str
    title: str


@dataclass(frozen=True)
class RecordFormat(Format):
    """JSON objects, or the rows of a table under lower-case headings, read one at a time.

    A reader that looks back at the messages of earlier records needs the `whole` file in memory.
    """

    claims: Callable[[Record], bool]
    read: Callable[[Record, Collector], None]
    whole: bool = False


@dataclass(frozen=True)
class TextFormat(Format):
    """`claims` sees the start of the text, and `read` all of it, both with \\n for line breaks."""

    claims: Callable[[str], bool]
    read: Callable[[str, Collector], None]

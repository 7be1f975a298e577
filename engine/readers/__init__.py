"""Reads a file's bytes into threads, with a receipt of what was read, skipped and guessed."""

from engine.readers.detect import read
from engine.readers.options import ColumnsNeeded, DayOrder, DayOrderNeeded, EncodingNeeded, ReadOptions
from engine.readers.receipt import ParsedFile, Receipt

__all__ = [
    "ColumnsNeeded",
    "DayOrder",
    "DayOrderNeeded",
    "EncodingNeeded",
    "ParsedFile",
    "ReadOptions",
    "Receipt",
    "read",
]

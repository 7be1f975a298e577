"""Turns pasted text or screenshots into a table that a person checks."""

import hashlib

from engine.errors import InputError
from engine.readers import DayOrderNeeded, ReadOptions, limits, read
from engine.readers.formats import screenshots
from engine.readers.formats.spreadsheet import SHEET
from engine.readers.formats.transcripts import TranscriptRow, rows_of, split_chat
from engine.threads import Source


def rows_from_text(text: str, name: str, options: ReadOptions) -> list[TranscriptRow]:
    """A known export is read by its own reader, which may ask for the day order; other text by its looks."""
    data = text.encode(errors="replace")
    limits.check_file_size(name, len(data))
    try:
        reading = read(data, name, ReadOptions(encoding="utf-8", day_order=options.day_order))
    except DayOrderNeeded:
        raise
    except InputError:
        return split_chat(text)
    # One word of a chat can pass for a sheet's heading.
    if reading.source.reader == SHEET.name and len(reading.receipt.columns) < 2:
        return split_chat(text)
    return [row for thread in reading.threads for row in rows_of(thread)]


def rows_from_screenshot(data: bytes, name: str, *, owner: str) -> tuple[list[TranscriptRow], Source]:
    """The rows, and the picture's hash. `owner` is what to call the person whose phone it is."""
    rows = screenshots.arrange(screenshots.find_text(data, name), owner)
    return rows, Source(file=name, hash=hashlib.sha256(data).hexdigest(), reader="screenshot")

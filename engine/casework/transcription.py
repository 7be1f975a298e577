"""Turns pasted text or screenshots into a table that a person checks."""

import hashlib
from dataclasses import replace

from engine.errors import InputError
from engine.readers import DayOrderNeeded, ReadOptions, limits, read
from engine.readers.builder import Collector
from engine.readers.detect import recognise
from engine.readers.formats import screenshots
from engine.readers.formats.line import LINE
from engine.readers.formats.spreadsheet import SHEET
from engine.readers.formats.transcripts import CHAT, TranscriptRow, rows_of, split_chat
from engine.readers.formats.whatsapp import WHATSAPP, text_before_export
from engine.threads import Source


def rows_from_text(text: str, name: str, options: ReadOptions) -> list[TranscriptRow]:
    """Split pasted text into rows. A known export goes to its own reader, which may ask for the day order."""
    data = text.encode(errors="replace")
    limits.check_file_size(name, len(data))
    collector = Collector(name, ReadOptions(encoding="utf-8"))
    try:
        if recognise(data, collector).format is CHAT:
            return split_chat(text)
        parsed = read(data, name, ReadOptions(encoding="utf-8", day_order=options.day_order))
    except DayOrderNeeded:
        raise
    except InputError:
        return split_chat(text)
    # One word of a chat can pass for a sheet's heading.
    if parsed.source.reader == SHEET.name and len(parsed.receipt.columns) < 2:
        return split_chat(text)
    rows = [row for thread in parsed.threads for row in rows_of(thread)]
    if parsed.source.reader not in (WHATSAPP.name, LINE.name):
        return rows
    # Unlike in an export, lines that a person typed or pasted from elsewhere may stand between the app's own.
    above = split_chat(text_before_export(text)) if parsed.source.reader == WHATSAPP.name else []
    return above + [part for row in rows for part in _with_later_lines_split(row)]


def _with_later_lines_split(row: TranscriptRow) -> list[TranscriptRow]:
    first, _, rest = row.text.partition("\n")
    parts = split_chat(rest, replace(row, text=first))
    return parts if len(parts) > 1 else [row]


def rows_from_screenshot(data: bytes, name: str, *, owner: str) -> tuple[list[TranscriptRow], Source]:
    """Return a screenshot's rows and its hash. `owner` is what to call the person whose phone it is."""
    rows = screenshots.arrange(screenshots.find_text(data, name), owner)
    return rows, Source(file=name, hash=hashlib.sha256(data).hexdigest(), reader="screenshot")

"""Turns chat text that was pasted, typed or read from screenshots into rows to check, and those into a thread."""

import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from datetime import date

from engine.phrases import N_
from engine.readers.builder import Collector
from engine.readers.dates import CLOCK
from engine.readers.options import ReadOptions
from engine.readers.receipt import ParsedFile
from engine.threads import MarkerKind, Source, Thread

DAY = r"(?:\d{1,4}[./-]\d\d?[./-]\d{1,4}|(?:\d{4}年)?\d\d?月\d\d?日|\d\d?/\d\d?)(?: ?[(（]\w{1,3}[)）])?"

_TIME = rf"(?P<time>(?:{DAY},? ?)?{CLOCK})"
_NAME = r"(?P<author>[^\s:：][^:：.!?。！？]{0,39}?)"
_SAID = r"(?:: |：)(?P<text>.*)"
# The first that fits a line is taken. The last is a heading above the message.
_LAYOUTS = [
    re.compile(pattern)
    for pattern in (
        rf"[\[(]?{_TIME}[\])]?(?: -)? +{_NAME}{_SAID}",
        rf"{_NAME} [\[(]{_TIME}[\])]{_SAID}",
        rf"{_TIME}\t(?P<author>[^\t]*)\t(?P<text>.*)",
        rf"{_NAME}(?: [—–] (?:Today at |Yesterday at )?|,? \[| +(?={DAY},? ?\d)| {{2,}}){_TIME}\]?:?",
    )
]
_NAMED = re.compile(rf"(?!\d+[:：]){_NAME}{_SAID}")
_DIVIDER = re.compile(rf"{DAY}(?: \w+day)?")
_BARE_CLOCK = re.compile(CLOCK)


@dataclass(frozen=True, kw_only=True)
class TranscriptRow:
    """Holds one message of a transcript.

    `time` is as a person writes it. With `kind`, the row is a marker and `text` describes it.
    """

    author: str = ""
    time: str = ""
    text: str = ""
    kind: MarkerKind | None = None


def split_chat(text: str) -> list[TranscriptRow]:
    """Split text in no known format into rows.

    A line that names no author continues the message above, if that has one.
    """
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    timed = [next(filter(None, (layout.fullmatch(line) for layout in _LAYOUTS)), None) for line in lines]
    starts = timed if any(timed) else [_NAMED.fullmatch(line) for line in lines]
    rows: list[tuple[TranscriptRow, list[str]]] = []
    day = ""
    for line, start in zip(lines, starts, strict=True):
        if start:
            parts = start.groupdict()
            row = TranscriptRow(author=parts["author"].strip(), time=on_day(day, parts.get("time", "")))
            rows.append((row, [parts.get("text", "")]))
        elif _DIVIDER.fullmatch(line) and any(timed):
            day = line
        elif rows and rows[-1][0].author:
            rows[-1][1].append(line)
        else:
            rows.append((TranscriptRow(), [line]))
    return [replace(row, text="\n".join(said).strip()) for row, said in rows]


def on_day(day: str, time: str) -> str:
    """Put the day before a time that has no date of its own."""
    return f"{day} {time}" if day and _BARE_CLOCK.fullmatch(time) else time


def rows_of(thread: Thread) -> list[TranscriptRow]:
    """Return the rows of a known export that was pasted, with its markers in their places."""
    markers: dict[str | None, list[TranscriptRow]] = {}
    for marker in thread.markers:
        row = TranscriptRow(
            author=_name(thread, marker.author), time=_spelled(marker.time), text=marker.label or ""
        )
        markers.setdefault(marker.after, []).append(replace(row, kind=marker.kind))
    rows = markers.get(None, [])
    for message in thread.messages:
        rows.append(
            TranscriptRow(
                author=_name(thread, message.author), time=_spelled(message.time), text=message.text
            )
        )
        rows += markers.get(message.id, [])
    return rows


def read_rows(
    rows: Sequence[TranscriptRow],
    name: str,
    options: ReadOptions,
    *,
    title: str = "",
    day: date | None = None,
    pictures: Sequence[Source] = (),
) -> ParsedFile:
    """Build a thread from the rows that a person has checked.

    `day` is the date of times that have none, up to the first that has.
    """
    collector = Collector(name, options)
    draft = collector.thread(None, None, title=title)
    undated = str(day or "")
    for row in rows:
        time = row.time.strip()
        if time and not _BARE_CLOCK.fullmatch(time):
            undated = ""
        time = on_day(undated, time)
        if row.kind:
            draft.mark(row.kind, row.text, name=row.author, time=time)
        elif row != TranscriptRow():
            draft.add(row.text, name=row.author, time=time, transcribed=True)
    record = {"day": str(day or ""), "rows": list(map(asdict, rows)), "pictures": list(map(asdict, pictures))}
    original = json.dumps(record, ensure_ascii=False, indent=1).encode(errors="replace")
    source = Source(file=name, hash=hashlib.sha256(original).hexdigest(), reader="transcript")
    return replace(collector.finish(source, N_("Transcribed text"), None, original), pictures=tuple(pictures))


def _name(thread: Thread, author: str | None) -> str:
    return thread.name_of(author) if author else ""


def _spelled(time: date | None) -> str:
    return str(time or "")

"""Turns pasted text and screenshots into a table that a person checks."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from uuid import uuid4

from engine.errors import InputError
from engine.phrases import Phrase
from engine.readers import DayOrderNeeded, ReadOptions, limits, read
from engine.readers.builder import Collector
from engine.readers.detect import recognise
from engine.readers.formats.line import LINE
from engine.readers.formats.screenshots import Picture, Screenshot, read_screenshot, transcribe
from engine.readers.formats.spreadsheet import SHEET
from engine.readers.formats.transcripts import CHAT, TranscriptRow, rows_of, split_chat
from engine.readers.formats.whatsapp import WHATSAPP, text_before_export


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


@dataclass
class Part:
    """Holds the `rows` of one picture, or of pasted and typed text, as a person has corrected them.

    `read` are the rows as they were first read, and `opened` those that an editor starts from. A part whose rows
    are replaced gets a new `id`.
    """

    picture: Picture | None = None
    read: Sequence[TranscriptRow] = ()
    rows: Sequence[TranscriptRow] = ()
    opened: Sequence[TranscriptRow] = ()
    id: str = field(default_factory=lambda: uuid4().hex)


class Worksheet:
    """Holds a transcript while a person checks it, in parts that each have their picture."""

    def __init__(self) -> None:
        self.parts = [Part()]
        self.title = ""
        self.warnings: Sequence[Phrase] = ()
        self._screenshots: list[Screenshot] = []
        self._names: dict[str, str] = {}

    @property
    def rows(self) -> list[TranscriptRow]:
        """All the rows, as they are now."""
        return [row for part in self.parts for row in part.rows]

    @property
    def pictures(self) -> list[Picture]:
        """The pictures, as the chat runs."""
        return [part.picture for part in self.parts if part.picture]

    def rows_with_owner(self, name: str) -> list[TranscriptRow]:
        """Return all the rows with a real name, if one is given, in place of the label for the phone's owner."""
        names = {self._names.get("owner"): name.strip()} if name.strip() else {}
        return [
            replace(
                row, author=names.get(row.author, row.author), subject=names.get(row.subject, row.subject)
            )
            for row in self.rows
        ]

    def append(self, rows: Sequence[TranscriptRow]) -> None:
        """Put pasted rows at the end."""
        typed = () if self.parts[-1].picture else self.parts.pop().rows
        self.parts.append(Part(rows=[*typed, *rows]))

    def add(self, picture: Picture, *, owner: str, other: str) -> None:
        """Read a further screenshot, unless it is here already. The names are as for `transcribe`."""
        if all(picture.data != known.data for known in self.pictures):
            self._names = {"owner": owner, "other": other}
            self._arrange([*self._screenshots, read_screenshot(picture)])

    def remove(self, picture: Picture) -> None:
        """Leave out a picture and its rows."""
        self._arrange([one for one in self._screenshots if one.picture != picture])

    def move_up(self, picture: Picture) -> None:
        """Put a picture before the one above it. Pictures that overlap stay as their overlap shows."""
        order, place = list(self._screenshots), self.pictures.index(picture)
        order.insert(max(place - 1, 0), order.pop(place))
        self._arrange(order)

    def _arrange(self, screenshots: list[Screenshot]) -> None:
        """Join the pictures anew, since each changes what its neighbours add, and keep every correction."""
        transcript = transcribe(screenshots, **self._names)
        corrected = _corrections(self.parts)
        earlier = {part.picture: part for part in self.parts}
        parts = []
        for picture, found in transcript.parts:
            old = earlier.get(picture)
            rows = [one for row in found for one in _as_corrected(row, corrected)]
            typed = old.rows if old and not old.read else ()
            parts.append(old if old and old.read == found else Part(picture, found, [*rows, *typed]))
        first = next((at for at, part in enumerate(self.parts) if part.picture), len(self.parts))
        above = [part for part in self.parts[:first] if part.rows]
        below = [part for part in self.parts[first:] if part.rows and not part.picture]
        self.parts = [*above, *parts, *below] or [Part()]
        self.title, self.warnings = transcript.title, transcript.warnings if screenshots else ()
        by_picture = {one.picture: one for one in screenshots}
        self._screenshots = [by_picture[picture] for picture in self.pictures]


# By a row's words and kind, each time that it was read: the rows that a person made of it, or None if untouched.
_Corrections = dict[tuple[str, str | None], list[list[TranscriptRow] | None]]


def _corrections(parts: Sequence[Part]) -> _Corrections:
    corrected: _Corrections = {}
    for part in (part for part in parts if part.read):
        made: list[list[TranscriptRow] | None] = [None] * len(part.read)
        changes = SequenceMatcher(None, part.read, part.rows, autojunk=False).get_opcodes()
        for change, start, end, first, last in changes:
            new = list(part.rows[first:last])
            if change == "insert":
                at = max(start - 1, 0)
                kept = made[at] or [part.read[at]]
                made[at] = [*kept, *new] if start else [*new, *kept]
            elif change != "equal":
                made[start:end] = [*(new[n : n + 1] for n in range(end - start - 1)), new[end - start - 1 :]]
        for row, rows in zip(part.read, made, strict=True):
            corrected.setdefault((row.text, row.kind), []).append(rows)
    return corrected


def _as_corrected(row: TranscriptRow, corrected: _Corrections) -> list[TranscriptRow]:
    waiting = corrected.get((row.text, row.kind))
    rows = waiting.pop(0) if waiting else None
    return [row] if rows is None else rows

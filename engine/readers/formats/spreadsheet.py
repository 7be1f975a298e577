"""Reads spreadsheets as people keep them, with a message in each row and headings somewhere near the top."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from itertools import zip_longest
from typing import NamedTuple

from engine.phrases import N_
from engine.readers.base import FileFormat
from engine.readers.builder import Collector, Draft
from engine.readers.columns import is_known, is_loose_thread, map_columns, vote_columns
from engine.readers.dates import WrittenTime, as_clock, date_candidates, parse_time
from engine.readers.labels import read_abusive, read_severity
from engine.readers.options import ColumnsNeeded
from engine.readers.receipt import Skip
from engine.readers.tables import NumberedRow, Sheet, extent, filled_count, find_headings, heading_names
from engine.readers.values import RawRecord, as_count, as_name, as_text, first_records, folded

SHEET = FileFormat("sheet", N_("Spreadsheet"))
RECORDS = FileFormat("json-records", N_("Messages as JSON"))
THREAD_GUESSED = N_("Guessed: each value in the column “{heading}” is a thread.")

_VIETNAMESE = re.compile(r"nội dung|thời gian|ngày|người|bình luận")
_PREVIEW_ROWS = 5
# A cell with more words, Chinese or Japanese characters or punctuation than a heading usually has.
_SENTENCE = re.compile(r"(?:\S+\s+){3}\S|[\u3040-\u9fff]{7}|[!！。，,]")


def read_sheets(sheets: Sequence[Sheet], collector: Collector) -> None:
    """Read every sheet that has messages. Others, such as a first sheet of notes, are named in the receipt."""
    sheets = [sheet for sheet in sheets if sheet.head]
    if not sheets:
        return
    options = collector.options
    chosen = options.columns
    if options.recall and not chosen and options.has_headings is not False:
        recalled = (options.recall(_headings(sheet, {}, True).names) for sheet in sheets)
        chosen = next(filter(None, recalled), {})
    fits = [_fit(sheet, chosen) for sheet in sheets]
    best = max(range(len(sheets)), key=lambda n: (fits[n], len(sheets[n].head) * len(sheets[n].head[-1][1])))
    wanted = [n == best or fit >= (True, min(2, fits[best][1])) for n, fit in enumerate(fits)]
    collector.platform_ids = False
    outer = collector.document.name
    for sheet, is_wanted in zip(sheets, wanted, strict=True):
        if not is_wanted:
            template = N_("The sheet “{sheet}” has no known column of messages, and is skipped.")
            collector.warn(template, sheet=sheet.name)
            continue
        if sum(wanted) > 1:
            collector.start_document("/".join(filter(None, (outer, sheet.name))))
        title = collector.document.name or (sheet.name if len(sheets) > 1 else None)
        _SheetReader(sheet, chosen, collector, title).read()


def is_table(records: Sequence[RawRecord]) -> bool:
    """Return whether JSON objects are rows of messages: one key is known to hold text, or all have the same."""
    if any(map(_inner_lists, records)):
        return False
    rows = list(map(_flattened, records))
    if any(map(_has_text, records)):
        return True
    return len(rows) > 1 and len({frozenset(row) for row in rows}) == 1 and len(rows[0]) > 1


def unwrapped(record: RawRecord) -> list[object] | None:
    """Return the list of messages in an object that has no other text and is no thread, or else None."""
    lists = _inner_lists(record)
    is_thread = "id" in record and "messages" in record
    return lists[0] if len(lists) == 1 and not _has_text(record) and not is_thread else None


def _has_text(record: RawRecord) -> bool:
    return "text" in map_columns(list(_flattened(record)), {}, "")


def _inner_lists(record: RawRecord) -> list[list[object]]:
    return [record[key] for key in record if any(map(_has_text, first_records(record, key)))]


def read_records(
    first: Sequence[RawRecord], records: Iterable[tuple[int, object]], collector: Collector
) -> None:
    """Read JSON objects as the rows of a sheet, whose headings are the keys of the `first` few."""
    headings = list(dict.fromkeys(key for record in first for key in _flattened(record)))

    def rows() -> Iterator[NumberedRow]:
        yield 0, list(headings)
        for place, record in records:
            if not isinstance(record, dict):
                collector.broken(place, record, TypeError("not an object"))
                continue
            row = _flattened(record)
            for key in filter(is_known, row.keys() - headings):
                collector.warn(
                    N_("The key “{key}” first appears late in the file, and is not read."), key=key
                )
            cells: list[object] = [row.get(key, "") for key in headings]
            collector.skip(Skip.BLANK, not extent(cells))
            yield place, cells

    read_sheets([Sheet.of(rows(), has_headings=True)], collector)


def _flattened(record: RawRecord) -> dict[str, object]:
    """Return a record's plain values. Those of an object within it get both keys, as in "author name"."""
    pairs: list[tuple[str, object]] = []
    for key, value in record.items():
        inner = value.items() if isinstance(value, dict) else [("", value)]
        pairs += ((f"{key} {name}".strip(), one) for name, one in inner)
    return {as_text(key): one for key, one in pairs if one is not None and not isinstance(one, dict | list)}


def _fit(sheet: Sheet, chosen: Mapping[str, str]) -> tuple[bool, int]:
    """Return whether the table has a column of messages, and how many of its headings are known."""
    headings = _headings(sheet, chosen).names
    named = chosen["text"] in headings if "text" in chosen else "text" in map_columns(headings, {}, "")
    return named, _known_count(headings, chosen)


def _known_count(cells: Sequence[object], chosen: Mapping[str, str]) -> int:
    texts = {str(cell).strip() for cell in cells}
    return sum(is_known(text) or (text in chosen.values() and not text.isdecimal()) for text in texts - {""})


class _Headings(NamedTuple):
    """Holds a sheet's headings and their position in its `head`, which is just above the first message.

    `guess` says whether the first row was taken for headings, if it could be either.
    """

    position: int
    names: list[str]
    guess: bool | None = None


def _headings(sheet: Sheet, chosen: Mapping[str, str], has_headings: bool | None = None) -> _Headings:
    """Find a sheet's headings. A sheet without any gets numbers."""
    rows = [cells for _, cells in sheet.head]
    if sheet.has_headings:
        return _Headings(0, heading_names(rows[0]))
    widths = list(map(filled_count, rows))
    usual = Counter(widths[::-1]).most_common(1)[0][0]
    position, guess = find_headings(sheet, lambda cells: _known_count(cells, chosen)), None
    known = _known_count(rows[position], chosen)
    # One known word below a full row, or beside a sentence, is more likely in a message's row than a heading.
    is_below = 1 < usual <= max(widths[:position], default=0)
    is_beside = chosen.get("text", "").isdecimal() and any(
        _SENTENCE.search(str(one)) for one in rows[position]
    )
    if known == 0 or (known == 1 and (is_below or is_beside)):
        position = 0 if usual == 1 or chosen.get("text") == "1" else find_headings(sheet)
        if usual > 1 and not any(map(_is_time, rows[position])):
            guess = _look_like_headings(rows[position:], chosen) if has_headings is None else has_headings
        if not guess:
            return _Headings(position - 1, heading_names([""] * _least_width(sheet, position, chosen)), guess)
    names = heading_names(rows[position])
    distinct = [name if name not in names[:n] else f"{name} {n + 1}" for n, name in enumerate(names)]
    return _Headings(position, distinct, guess)


def _look_like_headings(rows: Sequence[Sequence[object]], chosen: Mapping[str, str]) -> bool:
    """Return whether the first of these rows is headings, though none is a known one."""
    columns = [list(map(as_text, column)) for column in zip_longest(*rows, fillvalue="")]
    for first, *below in columns:
        values = [one for one in below if one.strip()]
        if first and not _is_value(first) and values and all(map(_is_value, values)):
            return True
    # Whoever gives the text's column by its number most likely has no heading to give.
    if chosen.get("text", "").isdecimal():
        return False
    return not any(first in below or _SENTENCE.search(first) for first, *below in columns if first)


def _is_value(cell: str) -> bool:
    return cell.strip().isdecimal() or _is_time(cell)


def _least_width(sheet: Sheet, position: int, chosen: Mapping[str, str]) -> int:
    """Return how many columns a sheet without headings has. Longer lines of text have a separator typed in."""
    widths = [len(cells) for _, cells in sheet.head[position:]]
    numbers = [int(name) for name in chosen.values() if name.isdecimal()]
    return min(max([min(widths), *numbers]), max(widths)) if sheet.separator and numbers else max(widths)


def _is_time(cell: object) -> bool:
    with suppress(ValueError):
        value = parse_time(cell)
        return isinstance(value, datetime) or bool(value and (not value.day or date_candidates(value.day)))
    return False


class _SheetReader:
    def __init__(
        self, sheet: Sheet, chosen: Mapping[str, str], collector: Collector, title: str | None
    ) -> None:
        self._sheet, self._collector, self._title = sheet, collector, title
        self._position, self._headings, self._guess = _headings(sheet, chosen, collector.options.has_headings)
        self._columns = map_columns(self._headings, chosen, collector.file)
        self._mapping = {field: self._headings[number] for field, number in self._columns.items()}
        if "text" not in self._columns:
            rows = [list(map(as_text, row)) for _, row in sheet.head[self._position + 1 :][:_PREVIEW_ROWS]]
            raise ColumnsNeeded(collector.file, self._headings, self._mapping, rows, self._guess)
        self._thread_field = "thread" if "thread" in self._columns else "title"
        if chosen.get("thread") == "" and "title" not in chosen:
            self._thread_field = ""
        self._is_thread_chosen = "thread" in chosen
        self._spare = self._spare_cells()
        self._votes = [] if "abusive" in chosen else vote_columns(self._headings)
        self._draft: Draft | None = None
        self._date: object = ""

    def read(self) -> None:
        collector = self._collector
        if not collector.headings:
            collector.headings = tuple(self._headings)
            collector.columns = self._mapping
            collector.has_headings = self._guess
        if self._guess is not None and collector.options.has_headings is None:
            first = self._sheet.head[self._position + (not self._guess)][1]
            collector.warn(_FIRST_ROW[self._guess], row=", ".join(map(as_text, first))[:60])
        heading = self._mapping.get(self._thread_field, "")
        if is_loose_thread(heading) and not self._is_thread_chosen:
            collector.warn(THREAD_GUESSED, heading=heading)
        if _VIETNAMESE.search(folded(" ".join(self._headings))):
            collector.document.usual_day_order = "dmy"
        for field, template in _MISSING.items():
            if field not in self._columns and not (field == "time" and "date" in self._columns):
                collector.warn(template)
        collector.skip(Skip.OUTSIDE, max(self._position, 0))
        collector.each(self._sheet.below(self._position), self._read_row)

    def _read_row(self, cells: list[object]) -> None:
        cells = self._fitted(cells)
        row = {field: cells[number] for field, number in self._columns.items()}
        if row["text"] == self._headings[self._columns["text"]] and _known_count(cells, {}) > 1:
            self._collector.skip(Skip.OUTSIDE)
            return
        draft = self._thread(row)
        if str(row.get("time", "")).strip() and not self._has_own_date(row):
            # A chat may run past midnight below a date that is written once.
            draft.order = "reversible"
        labels = [row["abusive"]] if "abusive" in row else [cells[number] for number in self._votes]
        draft.add(
            _cell_text(row["text"]),
            id=as_name(row.get("id")),
            author=row.get("author"),
            name=row.get("name"),
            time=self._time(row.get("date", ""), row.get("time", "")),
            reply_to=as_name(row.get("reply_to")),
            likes=as_count(row.get("likes")),
            abusive=read_abusive(labels, self._collector) if labels else None,
        )

    def _spare_cells(self) -> int:
        """Return how many cells every row has beyond the headings. They are columns without a heading."""
        below = [cells for _, cells in self._sheet.head[self._position + 1 :]]
        if len(below) < 2 and below and extent(below[0]) > len(self._headings):
            return 0
        return max(min(map(len, below), default=0) - len(self._headings), 0)

    def _fitted(self, cells: list[object]) -> list[object]:
        """Return one cell for each heading, joining again the cells that a typed separator has split."""
        width, separator, text = len(self._headings), self._sheet.separator, self._columns["text"]
        if not separator or len(cells) < width:
            return cells + [""] * (width - len(cells))
        separator += " " * self._sheet.padded
        if text == width - 1:
            # A blank cell at the end is padding, but a filled one can only be more of the text.
            return [*cells[:text], separator.join(map(str, cells[text : max(extent(cells), width)]))]
        parts = list(map(str, cells))
        # People type a space after a comma, and programs write none after a separator.
        typed = [n for n in range(1, len(parts)) if parts[n].startswith(" ")]
        for n in reversed(typed[: len(parts) - width]):
            parts[n - 1 : n + 1] = [separator.join(parts[n - 1 : n + 1])]
        extra = len(parts) - width - self._spare
        if extra > 0:
            parts[text : text + extra + 1] = [separator.join(parts[text : text + extra + 1])]
        beside = parts[text + 1]
        if extra > 0 or extent(parts) > width or beside.startswith(" ") or (beside and len(parts) > width):
            self._collector.warn(
                N_("Some rows have a separator where none is expected: check their text in the preview.")
            )
        return list(parts)

    def _has_own_date(self, row: Mapping[str, object]) -> bool:
        if str(row.get("date", "")).strip():
            return True
        with suppress(ValueError):
            written = parse_time(row["time"])
            return not isinstance(written, WrittenTime) or bool(written.day)
        return False

    def _thread(self, row: Mapping[str, object]) -> Draft:
        """Return the row's thread. A blank cell continues the thread above."""
        key, document = as_name(row.get(self._thread_field)), self._collector.document.name
        if key and document:
            # Each class may number its own cases from 1.
            key = f"{document}: {key}"
        if key:
            self._draft = self._collector.thread(key, None, order="sheet")
        elif self._draft is None:
            self._draft = self._collector.new_thread(None, None)
            self._draft.title, self._draft.order = self._title, "sheet"
        draft = self._draft
        is_new = not draft.message_count
        draft.title = (as_name(row.get("title")) if is_new else None) or draft.title or key
        draft.scenario = draft.scenario or as_name(row.get("scenario"))
        platform = as_name(row.get("platform"))
        draft.platform = (
            platform if is_new or platform == draft.platform else None if platform else draft.platform
        )
        if "severity" in row:
            draft.severity = draft.severity or read_severity(row["severity"], self._collector)
        return draft

    def _time(self, day: object, clock: object) -> object:
        """Return the row's time. A date that is written once stands for the rows below it."""
        self._date = day if str(day).strip() else self._date
        if self._date != "" or isinstance(clock, timedelta) or (isinstance(clock, float) and clock < 1):
            clock = as_clock(clock)
        if not str(clock).strip():
            return day
        if self._date == "":
            return clock
        with suppress(ValueError):
            written = parse_time(clock)
            if not isinstance(written, WrittenTime) or written.day:
                return clock
            return _on_day(parse_time(self._date), written.clock)
        return f"{self._date} {clock}"


_FIRST_ROW = {
    True: N_("Guessed: the row “{row}” holds headings, and is no message."),
    False: N_("Guessed: the sheet has no headings, so the row “{row}” is a message."),
}
_MISSING = {
    "author": N_("No column was taken for the author, so people can't be told apart."),
    "time": N_("No column was taken for the time."),
}


def _on_day(day: datetime | WrittenTime | None, clock: time) -> datetime | WrittenTime | None:
    if isinstance(day, datetime):
        return datetime.combine(day.date(), clock)
    return WrittenTime(day.day, clock) if day else None


def _cell_text(cell: object) -> object:
    """Return the nearest to what was typed, where Excel has turned a TRUE or a 3/9 into a value."""
    if isinstance(cell, bool):
        return str(cell).upper()
    return cell.isoformat() if isinstance(cell, date | time) else cell

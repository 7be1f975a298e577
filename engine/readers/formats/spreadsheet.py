"""Reads spreadsheets as people keep them, with a message in each row and headings somewhere near the top."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime, time, timedelta

from engine.phrases import N_
from engine.readers.base import FileFormat
from engine.readers.builder import Collector, Draft
from engine.readers.columns import is_known, map_columns, vote_columns
from engine.readers.dates import WrittenTime, date_candidates, parse_time
from engine.readers.labels import read_abusive, read_severity
from engine.readers.options import ColumnsNeeded
from engine.readers.receipt import Skip
from engine.readers.tables import Sheet, extent, filled_count, find_headings, heading_names
from engine.readers.values import as_count, as_name, as_text, folded

SHEET = FileFormat("sheet", N_("Spreadsheet"))

_VIETNAMESE = re.compile(r"nội dung|thời gian|ngày|người|bình luận")
_PREVIEW_ROWS = 5


def read_sheets(sheets: Sequence[Sheet], collector: Collector) -> None:
    """Read every sheet that has messages. Others, such as a first sheet of notes, are named in the receipt."""
    sheets = [sheet for sheet in sheets if sheet.head]
    if not sheets:
        return
    chosen, recall = collector.options.columns, collector.options.recall
    if recall and not chosen:
        chosen = next(filter(None, (recall(_headings(sheet, {})[1]) for sheet in sheets)), {})
    fits = [_fit(sheet, chosen) for sheet in sheets]
    best = max(range(len(sheets)), key=lambda n: (fits[n], len(sheets[n].head) * len(sheets[n].head[-1][1])))
    collector.platform_ids = False
    for number, sheet in enumerate(sheets):
        if number == best or fits[number] >= (True, min(2, fits[best][1])):
            _SheetReader(sheet, chosen, collector, title=sheet.name if len(sheets) > 1 else None).read()
        else:
            template = N_("The sheet “{sheet}” has no known column of messages, and is skipped.")
            collector.warn(template, sheet=sheet.name)


def _fit(sheet: Sheet, chosen: Mapping[str, str]) -> tuple[bool, int]:
    """Whether the table has a column of messages, and how many of its headings are known."""
    _, headings = _headings(sheet, chosen)
    named = chosen["text"] in headings if "text" in chosen else "text" in map_columns(headings, {}, "")
    return named, _known_count(headings, chosen)


def _known_count(cells: Sequence[object], chosen: Mapping[str, str]) -> int:
    texts = {str(cell).strip() for cell in cells}
    return sum(is_known(text) or (text in chosen.values() and not text.isdecimal()) for text in texts - {""})


def _headings(sheet: Sheet, chosen: Mapping[str, str]) -> tuple[int, list[str]]:
    """Return the headings' position in `head`, and their names. A sheet without any gets numbers."""
    rows = [cells for _, cells in sheet.head]
    widths = list(map(filled_count, rows))
    usual = Counter(widths[::-1]).most_common(1)[0][0]
    position = find_headings(sheet, lambda cells: _known_count(cells, chosen))
    known = _known_count(rows[position], chosen)
    # One known word below a full row is more likely a message than a heading.
    if known == 0 or (known == 1 and 1 < usual <= max(widths[:position], default=0)):
        position = 0 if usual == 1 else find_headings(sheet)
        if usual == 1 or any(map(_is_time, rows[position])):
            return position - 1, heading_names([""] * max(map(len, rows)))
    names = heading_names(rows[position])
    return position, [name if name not in names[:n] else f"{name} {n + 1}" for n, name in enumerate(names)]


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
        self._position, self._headings = _headings(sheet, chosen)
        self._columns = map_columns(self._headings, chosen, collector.file)
        self._mapping = {field: self._headings[number] for field, number in self._columns.items()}
        if "text" not in self._columns:
            rows = [list(map(as_text, row)) for _, row in sheet.head[self._position + 1 :][:_PREVIEW_ROWS]]
            raise ColumnsNeeded(collector.file, self._headings, self._mapping, rows)
        self._votes = [] if "abusive" in chosen else vote_columns(self._headings)
        self._draft: Draft | None = None
        self._date: object = ""

    def read(self) -> None:
        collector = self._collector
        if not collector.headings:
            collector.headings = tuple(self._headings)
            collector.columns = self._mapping
        if _VIETNAMESE.search(folded(" ".join(self._headings))):
            collector.usual_day_order = "dmy"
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

    def _fitted(self, cells: list[object]) -> list[object]:
        """One cell a heading. Extra cells come of a separator typed in the text, mended if that is last."""
        width, separator = len(self._headings), self._sheet.separator
        if separator and extent(cells) > width:
            if self._columns["text"] == width - 1:
                return [*cells[: width - 1], separator.join(map(str, cells[width - 1 :]))]
            self._collector.warn(
                N_("Some rows have more cells than headings: check their text in the preview.")
            )
        return cells + [""] * (width - len(cells))

    def _thread(self, row: Mapping[str, object]) -> Draft:
        """A blank thread cell continues the thread above."""
        key = as_name(row.get("thread" if "thread" in row else "title"))
        if key:
            self._draft = self._collector.thread(key, None)
        elif self._draft is None:
            self._draft = self._collector.new_thread(None, None)
            self._draft.title = self._title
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
        """A date that is written once stands for the rows below it."""
        if isinstance(clock, float) and 0 <= clock < 1:
            clock = timedelta(days=clock)
        if isinstance(clock, timedelta):
            clock = (datetime.min + timedelta(seconds=round(clock.total_seconds()) % 86_400)).time()
        self._date = day if str(day).strip() else self._date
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


_MISSING = {
    "author": N_("No column was taken for the author, so people can't be told apart."),
    "time": N_("No column was taken for the time."),
}


def _on_day(day: datetime | WrittenTime | None, clock: time) -> datetime | WrittenTime | None:
    if isinstance(day, datetime):
        return datetime.combine(day.date(), clock)
    return WrittenTime(day.day, clock) if day else None


def _cell_text(cell: object) -> object:
    """Excel turns a typed TRUE or 3/9 into a value; this is the nearest to what was typed."""
    if isinstance(cell, bool):
        return str(cell).upper()
    return cell.isoformat() if isinstance(cell, date | time) else cell

"""Reads rows of cells from delimited text and from Excel or OpenDocument workbooks."""

import csv
import io
import re
import statistics
import zipfile
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum

from engine.errors import InputError
from engine.phrases import N_, Phrase
from engine.readers import limits
from engine.readers.columns import is_known
from engine.readers.io import COMPRESSED, ZIP, open_zip
from engine.readers.values import as_text

HEAD_ROWS = 40

_SAMPLE_CHARACTERS = 20_000
# A quote that is still open after this much was never meant to be closed.
_ROW_CHARACTERS = 20_000_000
_SEPARATORS = ",\t;|，"
_DECLARED = re.compile(r'"?sep=([,;|\t])"?\r?\n')
_PHYSICAL_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")

# The module's own limit would end a long cell in an error that names no cause.
csv.field_size_limit(limits.UNPACKED_BYTES)

NumberedRow = tuple[int, list[object]]


@dataclass(frozen=True)
class Sheet:
    """Holds the numbered rows of a worksheet or of delimited text, without the blank ones.

    `head` has the first few, among which are the headings. With `has_headings`, they are known to be the first.
    In `padded` text a space follows each separator, and is not part of the cell.
    """

    head: list[NumberedRow]
    rest: Iterator[NumberedRow]
    name: str | None = None
    separator: str | None = None
    has_headings: bool = False
    padded: bool = False

    @classmethod
    def of(
        cls,
        rows: Iterable[NumberedRow],
        *,
        name: str | None = None,
        separator: str | None = None,
        has_headings: bool = False,
    ) -> "Sheet":
        """Return a sheet of these rows, of which only the first few are read yet."""
        filled = (row for row in rows if extent(row[1]))
        return cls(list(islice(filled, HEAD_ROWS)), filled, name, separator, has_headings)

    def below(self, position: int) -> Iterator[NumberedRow]:
        """Return the rows after the one at this position in `head`. They can be read only once."""
        return chain(self.head[position + 1 :], self.rest)


def find_headings(sheet: Sheet, score: Callable[[list[object]], int] | None = None) -> int:
    """Return the position in `sheet.head` of the row of headings, which may stand below a title.

    A caller that knows what its headings look like gives a `score`, and gets the first of the rows that
    score highest. If no row scores, the answer is the first that is as wide as most and at least half as full.
    """
    rows = [cells for _, cells in sheet.head]
    if score and any(scores := list(map(score, rows))):
        return scores.index(max(scores))
    width, filled = (statistics.median_low(map(measure, rows)) for measure in (extent, filled_count))
    return next(n for n, row in enumerate(rows) if extent(row) >= width and 2 * filled_count(row) >= filled)


def heading_names(cells: Sequence[object]) -> list[str]:
    """Return a row's cells as headings. A column that has none is called by its number."""
    return [as_text(cell).strip() or str(number) for number, cell in enumerate(cells, 1)]


def extent(cells: Sequence[object]) -> int:
    """Return a row's width up to its last cell that isn't empty."""
    return next((n for n in range(len(cells), 0, -1) if str(cells[n - 1]).strip()), 0)


def filled_count(cells: Sequence[object]) -> int:
    """Return how many of a row's cells aren't empty."""
    return sum(bool(str(cell).strip()) for cell in cells)


def delimited_sheet(text: str) -> Sheet:
    """Read delimited text as a sheet, detecting its separator."""
    return delimited_lines(text, _lines(text))


def delimited_lines(head: str, lines: Iterator[str]) -> Sheet:
    """Read delimited text as a sheet, one line at a time.

    `head` is the start of the text, and `lines` all of it, each with its line break.
    """
    if declared := _DECLARED.match(head):
        next(lines)
        start, separator = declared.end(), declared[1]
    else:
        start, separator = 0, max(_SEPARATORS, key=lambda one: _fit(head[:_SAMPLE_CHARACTERS], one))
    head = head[start : start + 1000]
    sheet = Sheet.of(_rows(head, lines, separator), separator=separator)
    return replace(sheet, padded=_is_padded(head, separator))


def _is_padded(head: str, separator: str) -> bool:
    return f"{separator} " in head[:1000].partition("\n")[0]


def _lines(text: str) -> Iterator[str]:
    return (line[0] for line in _PHYSICAL_LINE.finditer(text))


def _fit(sample: str, separator: str) -> tuple[int, int]:
    """Score a separator. The right one shows known headings or, failing that, rows of one width."""
    rows = [cells for _, cells in islice(_rows(sample, _lines(sample), separator), HEAD_ROWS)]
    known = max((sum(map(is_known, map(str, cells))) for cells in rows), default=0)
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    return known, max(widths.values(), default=0) if separator != "，" or known > 1 else 0


def _rows(head: str, lines: Iterator[str], separator: str) -> Iterator[NumberedRow]:
    """Yield the rows. One whose quotes don't pair up was typed by hand, and is split as it stands."""
    padded = _is_padded(head, separator)
    row: list[str] = []
    again: deque[str] = deque()
    number = 0

    def feed() -> Iterator[str]:
        size = 0
        while (line := again.popleft() if again else next(lines, None)) is not None:
            size = size + len(line) if row else 0
            row.append(line)
            if size > _ROW_CHARACTERS:
                raise csv.Error
            yield line

    while True:
        try:
            for cells in csv.reader(feed(), delimiter=separator, skipinitialspace=padded, strict=True):
                number += 1
                row.clear()
                yield number, list(cells)
            return
        except csv.Error:
            number += 1
            again.extendleft(reversed(row[1:]))
            yield number, list(row[0].rstrip("\r\n").split(separator))
            row.clear()


OLD_EXCEL = b"\xd0\xcf\x11\xe0"

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]{1,3})(\d{1,7})"[^>]*(?<!/)>')


def is_workbook(archive: zipfile.ZipFile) -> bool:
    """Return whether a ZIP archive is an Excel or OpenDocument workbook."""
    return any(name.startswith("xl/") or name == "content.xml" for name in archive.namelist())


def check_extent(archive: zipfile.ZipFile, file: str) -> None:
    """Refuse a workbook whose sheets span too many cells.

    A sheet is held as a full rectangle, so one stray cell far away would take gigabytes.
    """
    for name in archive.namelist():
        if name.startswith("xl/worksheets/"):
            rows = columns = 0
            with archive.open(name) as sheet:
                while chunk := sheet.read(2**22):
                    cells = _FILLED_CELL.findall(chunk)
                    rows = max(rows, int(cells[-1][1]) if cells else 0)
                    columns = max([columns, *map(_column_number, {letters for letters, _ in cells})])
                    limits.check_cell_count(file, rows * columns)


def workbook_sheets(data: bytes, file: str) -> list[Sheet]:
    """Return every worksheet of a workbook."""
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = [sheet.name for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        return [Sheet.of(_sheet_rows(workbook.get_sheet_by_name(name)), name=name) for name in names]
    except CalamineError:
        template = N_(
            "{file} is a workbook that is damaged or locked with a password: save it again without."
        )
        raise InputError(template, file=file) from None


def _sheet_rows(sheet: CalamineSheet) -> Iterator[NumberedRow]:
    """Return a worksheet's rows. A cell merged down over several rows belongs to each of them."""
    rows: list[list[object]] = [list(row) for row in sheet.to_python(skip_empty_area=False)]
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        if top < len(rows) and left < len(rows[top]):
            for row in rows[top + 1 : bottom + 1]:
                if any(cell != "" for cell in row):
                    row[left] = rows[top][left]
    return enumerate(rows, 1)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters)))


def unread_sheets(sheets: Sequence[Sheet], read: Sheet) -> tuple[Phrase, ...]:
    """Return a warning for each other sheet with something in it, where only one of a workbook's is read."""
    template = N_("Only one sheet of a workbook is read here, so “{sheet}” is left out.")
    return tuple(Phrase(template, {"sheet": one.name}) for one in sheets if one is not read and one.head)


def is_packed(data: bytes) -> bool:
    """Return whether a file is a workbook, an archive or compressed, and so is not text as it stands."""
    return data.startswith((ZIP, OLD_EXCEL, *COMPRESSED))


def sheets_in(data: bytes, file: str) -> list[Sheet] | None:
    """Return a workbook's sheets after checking their size, or None for a file that is no workbook."""
    if data.startswith(ZIP):
        with open_zip(data, file) as archive:
            if not is_workbook(archive):
                raise InputError(N_("{file} is an archive: unpack the table first."), file=file)
            check_extent(archive, file)
    return workbook_sheets(data, file) if data.startswith((ZIP, OLD_EXCEL)) else None

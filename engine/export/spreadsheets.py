"""Writes tables as files that Excel opens properly, and in which no text ever becomes a formula."""

import csv
from collections.abc import Sequence
from datetime import datetime
from io import BytesIO, StringIO

import regex
from xlsxwriter import Workbook

CellValue = str | int | float | datetime | None

_FORMULA = regex.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
# Excel parts a line at semicolons in many countries, so a formula could also start after one.
_FORMULA_AFTER_A_BREAK = regex.compile(r'(?<=[;\t\r\n])(?=[ "]{0,9}[=+\-@])')
_WIDEST = 420


def to_xlsx(headings: Sequence[str], rows: Sequence[Sequence[CellValue]]) -> bytes:
    """Return the table as an Excel workbook.

    Times must be without an offset, which Excel has no place for.
    """
    file = BytesIO()
    # In memory, so that no text passes through the shared temp folder.
    with Workbook(file, {"in_memory": True, "default_date_format": "yyyy-mm-dd hh:mm"}) as book:
        sheet = book.add_worksheet("Upstander")
        # The text format keeps a cell from turning into a formula when someone edits it.
        as_text = book.add_format({"num_format": "@"})
        sheet.write_row(0, 0, headings, book.add_format({"bold": True, "bottom": 1}))
        for down, row in enumerate(rows, 1):
            for across, cell in enumerate(row):
                if isinstance(cell, str):
                    sheet.write_string(down, across, cell, as_text)
                elif cell is not None:
                    sheet.write(down, across, cell)
        sheet.freeze_panes(1, 1)
        sheet.autofilter(0, 0, len(rows), len(headings) - 1)
        for across, column in enumerate(zip(headings, *rows, strict=True)):
            sheet.set_column_pixels(across, across, min(max(map(_pixels, column)) + 26, _WIDEST))
    return file.getvalue()


def to_csv(headings: Sequence[str], rows: Sequence[Sequence[CellValue]]) -> bytes:
    """Return the table as CSV with a byte order mark, without which Excel reads UTF-8 as the local code page."""
    file = StringIO()
    csv.writer(file).writerows(map(_csv_cell, row) for row in (headings, *rows))
    return file.getvalue().encode("utf-8-sig")


def _csv_cell(cell: CellValue) -> CellValue:
    if isinstance(cell, datetime):
        return f"{cell:%Y-%m-%d %H:%M}"
    if isinstance(cell, str):
        return ("'" if _FORMULA.match(cell) else "") + _FORMULA_AFTER_A_BREAK.sub("'", cell)
    return cell


def _pixels(cell: CellValue) -> int:
    """A Han character is twice as wide as a letter, which the library's own estimate leaves out."""
    return sum(15 if character > "⺀" else 7 for character in str(_csv_cell(cell) or "")[:80])

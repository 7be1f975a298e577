"""The sheets of an Excel or OpenDocument workbook."""

import io
import re
import zipfile
from collections.abc import Iterator

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum

from engine.errors import InputError
from engine.phrases import N_
from engine.readers import limits
from engine.readers.tables import Row, Table

OLD_EXCEL = b"\xd0\xcf\x11\xe0"

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]{1,3})(\d{1,7})"[^>]*(?<!/)>')


def is_workbook(archive: zipfile.ZipFile) -> bool:
    return any(name.startswith("xl/") or name == "content.xml" for name in archive.namelist())


def check_extent(archive: zipfile.ZipFile, file: str) -> None:
    """A sheet is held as a full rectangle, so one stray cell far away would take gigabytes."""
    for name in archive.namelist():
        if name.startswith("xl/worksheets/"):
            rows = columns = 0
            with archive.open(name) as sheet:
                while chunk := sheet.read(2**22):
                    cells = _FILLED_CELL.findall(chunk)
                    rows = max(rows, int(cells[-1][1]) if cells else 0)
                    columns = max([columns, *map(_column_number, {letters for letters, _ in cells})])
                    limits.check_cell_count(file, rows * columns)


def workbook_tables(data: bytes, file: str) -> list[Table]:
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = [sheet.name for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        return [Table.of(_rows(workbook.get_sheet_by_name(name)), name=name) for name in names]
    except CalamineError:
        template = N_(
            "{file} is a workbook that is damaged or locked with a password: save it again without."
        )
        raise InputError(template, file=file) from None


def _rows(sheet: CalamineSheet) -> Iterator[Row]:
    """A cell merged down over several rows belongs to each of them."""
    rows: list[list[object]] = [list(row) for row in sheet.to_python(skip_empty_area=False)]
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        if top < len(rows) and left < len(rows[top]):
            for row in rows[top + 1 : bottom + 1]:
                if any(cell != "" for cell in row):
                    row[left] = rows[top][left]
    return enumerate(rows, 1)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters)))

"""A CSV file or a workbook as a grid of text under its headings."""

import statistics
import unicodedata
from collections import Counter
from dataclasses import dataclass

import pandas as pd

from engine.clustering import numerals
from engine.errors import InputError
from engine.phrases import N_, Phrase
from engine.readers import limits
from engine.readers.decoding import decode
from engine.readers.table_files import sheets_in
from engine.readers.tables import Row, Table, delimited_table

MOST_COLUMNS = 1000

_TOTALS = {"total", "totals", "grand total", "sum", "合计", "合計", "总计", "總計", "tổng", "tổng cộng"}


@dataclass(frozen=True)
class Sheet:
    """`cells` are folded text, and their index is the row's number in the file."""

    file: str
    cells: pd.DataFrame
    separator: str | None
    notes: list[Phrase]


def folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def read_sheet(data: bytes, file: str, *, encoding: str | None = None, header: bool | None = None) -> Sheet:
    """Without a `header`, the columns are called 1, 2, 3 and so on."""
    limits.check_file_size(file, len(data))
    tables = [table for table in _tables(data, file, encoding) if table.head]
    if not tables:
        raise InputError(N_("{file} is empty."), file=file)
    table = max(tables, key=lambda table: sum(map(_extent, table.head)))
    notes = [Phrase(N_("Of several sheets, {name} is used."), {"name": table.name})] if tables[1:] else []
    usual = statistics.median_low(map(_extent, table.head))
    top = next(
        (n for n, row in enumerate(table.head) if _extent(row) >= usual and _filled(row) * 2 >= usual), 0
    )
    number, first = table.head[top]
    if header is None and _looks_like_data(first):
        template = N_(
            "{file} has numbers in row {row}, where headings are expected: "
            "say whether they are headings (--header or --no-header)."
        )
        raise InputError(template, file=file, row=number)
    if header is False:
        headings, top = [str(n + 1) for n in range(max(map(_extent, table.head)))], top - 1
    else:
        headings = [" ".join(_text(cell).split()) for cell in first[: _extent((number, first))]]
    _check_headings(headings, file)
    cells = _grid(table, top, headings, file)
    if cells.empty:
        raise InputError(N_("{file} has headings but no rows."), file=file)
    if skipped := cells.index[-1] - cells.index[0] + 1 - len(cells):
        notes.append(Phrase(N_("Empty rows and repeated headings skipped: {count}"), {"count": skipped}))
    if _is_total(cells):
        notes.append(Phrase(N_("Row {row} is a total, and is left out."), {"row": cells.index[-1]}))
        cells = cells.iloc[:-1]
    if "" in headings:
        notes.append(Phrase(N_("Columns without a heading left out: {count}"), {"count": headings.count("")}))
    return Sheet(file, cells.drop(columns="", errors="ignore"), table.separator, notes)


def _tables(data: bytes, file: str, encoding: str | None) -> list[Table]:
    if (sheets := sheets_in(data, file)) is not None:
        return sheets
    text, _ = decode(data, file, encoding)
    if text.lstrip().startswith(("{", "<")):
        raise InputError(N_("{file} is not a table: save it as CSV or as a workbook."), file=file)
    table = delimited_table(text)
    # Research data often has only spaces between its columns.
    widths = {len(str(cells[0]).split()) if len(cells) == 1 else 0 for _, cells in table.head}
    if len(widths) == 1 and min(widths) > 1:
        return [Table.of(enumerate((list(line.split()) for line in text.splitlines()), 1))]
    return [table]


def _grid(table: Table, top: int, headings: list[str], file: str) -> pd.DataFrame:
    width, rows = len(headings), {}
    heading_cells = list(map(folded, headings)) if top >= 0 else None
    for number, cells in table.below(top):
        if _extent((number, cells)) > width:
            template = N_("{file} has more cells in row {row} than it has headings.")
            raise InputError(template, file=file, row=number)
        texts = [folded(_text(cell)) for cell in cells[:width]]
        if texts != heading_cells or any(text.isdigit() for text in texts):
            rows[number] = texts + [""] * (width - len(texts))
        limits.check_cell_count(file, len(rows) * width)
    return pd.DataFrame(rows.values(), index=list(rows), columns=headings, dtype=str)


def _check_headings(headings: list[str], file: str) -> None:
    if len(headings) > MOST_COLUMNS:
        raise InputError(N_("{file} has more than the limit of 1,000 columns."), file=file)
    name, count = Counter(map(folded, filter(None, headings))).most_common(1)[0]
    if count > 1:
        raise InputError(N_("{file} has two columns called {name}: rename one."), file=file, name=name)


def _looks_like_data(cells: list[object]) -> bool:
    """Some headings are numbers, but not 0, 1, 2 and so on, as programs head their columns."""
    texts = pd.Series([text for cell in cells if (text := folded(_text(cell)))], dtype=str)
    counting = [[str(n + start) for n in range(len(texts))] for start in (0, 1)]
    return list(texts) not in counting and (numerals.fits(texts, ".") | numerals.fits(texts, ",")).any()


def _is_total(cells: pd.DataFrame) -> bool:
    """Unless the word is one of its column's categories."""
    return len(cells) > 1 and any(
        column.iloc[-1].rstrip(":") in _TOTALS and (column == column.iloc[-1]).sum() == 1
        for _, column in cells.iloc[:, :2].items()
    )


def _text(cell: object) -> str:
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def _extent(row: Row) -> int:
    """Up to the last cell that isn't empty."""
    cells = row[1]
    return next((n for n in range(len(cells), 0, -1) if str(cells[n - 1]).strip()), 0)


def _filled(row: Row) -> int:
    return sum(bool(str(cell).strip()) for cell in row[1])

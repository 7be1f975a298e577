"""Reads a CSV file or a workbook as a table to cluster, deciding which columns are numbers."""

import unicodedata
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from engine.dek import gower
from engine.dek.estimator import Genes
from engine.dek.gower import Encoding
from engine.errors import InputError
from engine.phrases import N_, Phrase
from engine.readers import limits
from engine.readers.io import decode
from engine.readers.tables import Sheet, delimited_sheet, extent, find_headings, sheets_in


@dataclass(frozen=True)
class MixedTable:
    """Holds a table of numbers and categories. `name` is the file or scenario that errors speak of."""

    name: str
    frame: pd.DataFrame
    categorical: Sequence[Hashable] = ()

    def __len__(self) -> int:
        return len(self.frame)

    def sample(self, size: int, seed: int) -> "MixedTable":
        """Return at most `size` rows, drawn at random."""
        return self if len(self) <= size else replace(self, frame=self.frame.sample(size, random_state=seed))

    @property
    def fingerprint(self) -> int:
        """Return a hash of the name and the contents, which holds only within this process."""
        return hash((self.name, pd.util.hash_pandas_object(self.frame).to_numpy().tobytes()))

    @cached_property
    def encoding(self) -> Encoding:
        """Return the ranges and categories of the columns."""
        return Encoding.of(self.frame, self.categorical)

    @cached_property
    def values(self) -> np.ndarray:
        """Return the encoded table, as (columns, rows)."""
        return self.encoding.encode(self.frame)

    @cached_property
    def different_rows(self) -> int:
        """Return the number of different rows that aren't empty."""
        return len(self.frame.dropna(how="all").drop_duplicates())

    @cached_property
    def pairwise(self) -> np.ndarray:
        """Return Gower's distance between every two rows."""
        return gower.pairwise(self.values)

    @property
    def dimensions(self) -> int:
        """Return the number of columns once each category has its own."""
        return len(Genes(self.encoding.widths))

    @cached_property
    def points(self) -> np.ndarray:
        """Return (rows, dimensions) for the Euclidean methods, which can't skip a gap and get the mean there.

        Two categories lie 1 apart, as the two ends of a number's range do.
        """
        blocks = []
        for cells, width in zip(self.values, self.encoding.widths, strict=True):
            known = np.isfinite(cells)
            if known.any():
                block = (cells[:, None] == np.arange(width)) / np.sqrt(2) if width else cells[:, None]
                blocks.append(np.where(known[:, None], block, block[known].mean(axis=0)))
        return np.hstack(blocks)


DecimalMark = Literal[".", ","]

_AROUND = r"^(-?)[$€£¥₫]\s*|\s*[%$€£¥₫]$"
_PATTERNS: dict[DecimalMark, str] = {
    ".": r"[+-]?(?:(?:[1-9][0-9]{0,2}(?:[, '’][0-9]{3})+|[0-9]+)(?:\.[0-9]*)?|\.[0-9]+)(?:e[+-]?[0-9]+)?",
    ",": r"[+-]?(?:(?:[1-9][0-9]{0,2}(?:[. '’][0-9]{3})+|[0-9]+)(?:,[0-9]*)?|,[0-9]+)(?:e[+-]?[0-9]+)?",
}


def bare_numerals(cells: pd.Series) -> pd.Series:
    """Return the cells without currency or percent signs, and with every way of writing minus as "-"."""
    signed = cells.str.replace("[−–]", "-", regex=True).str.replace(r"^\((.+)\)$", r"-\1", regex=True)
    return signed.str.replace(_AROUND, r"\1", regex=True)


def fits(cells: pd.Series, decimal: DecimalMark) -> pd.Series:
    """Return whether each cell is a number under this decimal mark."""
    return cells.str.fullmatch(_PATTERNS[decimal])


def evident_decimal(columns: Iterable[pd.Series]) -> DecimalMark | None:
    """Return the decimal mark that more cells need, as 0,25 or 1,234.5 does, or None for a tie."""
    lead = sum(int(fits(cells, ".").sum() - fits(cells, ",").sum()) for cells in columns)
    return "." if lead > 0 else "," if lead < 0 else None


def parse(cells: pd.Series, decimal: DecimalMark) -> pd.Series:
    """Return the cells as numbers, with NaN for what is no number."""
    digits = cells.where(fits(cells, decimal)).str.replace(f"[^0-9e+{decimal}-]", "", regex=True)
    return digits.str.replace(",", ".").astype(float)


MOST_COLUMNS = 1000

_TOTALS = {"total", "totals", "grand total", "sum", "合计", "合計", "总计", "總計", "tổng", "tổng cộng"}


@dataclass(frozen=True)
class RawTable:
    """Holds a file's cells before their columns have types.

    `cells` are folded text, and their index is the row's number in the file.
    """

    file: str
    cells: pd.DataFrame
    separator: str | None
    notes: list[Phrase]


def folded(text: str) -> str:
    """Return the text with its case, width and spacing made uniform."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def read_raw_table(
    data: bytes, file: str, *, encoding: str | None = None, header: bool | None = None
) -> RawTable:
    """Read the cells of a file's largest sheet.

    Without a `header`, the columns are called 1, 2, 3 and so on.
    """
    limits.check_file_size(file, len(data))
    sheets = [sheet for sheet in _sheets(data, file, encoding) if sheet.head]
    if not sheets:
        raise InputError(N_("{file} is empty."), file=file)
    sheet = max(sheets, key=lambda sheet: sum(extent(cells) for _, cells in sheet.head))
    notes = [Phrase(N_("Of several sheets, {name} is used."), {"name": sheet.name})] if sheets[1:] else []
    top = find_headings(sheet)
    number, first = sheet.head[top]
    if header is None and _looks_like_data(first):
        template = N_(
            "{file} has numbers in row {row}, where headings are expected: "
            "say whether they are headings (--header or --no-header)."
        )
        raise InputError(template, file=file, row=number)
    if header is False:
        headings, top = [str(n + 1) for n in range(max(extent(cells) for _, cells in sheet.head))], top - 1
    else:
        headings = [" ".join(_text(cell).split()) for cell in first[: extent(first)]]
    _check_headings(headings, file)
    cells = _grid(sheet, top, headings, file)
    if cells.empty:
        raise InputError(N_("{file} has headings but no rows."), file=file)
    if skipped := cells.index[-1] - cells.index[0] + 1 - len(cells):
        notes.append(Phrase(N_("Empty rows and repeated headings skipped: {count}"), {"count": skipped}))
    if _is_total(cells):
        notes.append(Phrase(N_("Row {row} is a total, and is left out."), {"row": cells.index[-1]}))
        cells = cells.iloc[:-1]
    if "" in headings:
        notes.append(Phrase(N_("Columns without a heading left out: {count}"), {"count": headings.count("")}))
    return RawTable(file, cells.drop(columns="", errors="ignore"), sheet.separator, notes)


def _sheets(data: bytes, file: str, encoding: str | None) -> list[Sheet]:
    if (sheets := sheets_in(data, file)) is not None:
        return sheets
    text, _ = decode(data, file, encoding)
    if text.lstrip().startswith(("{", "<")):
        raise InputError(N_("{file} is not a table: save it as CSV or as a workbook."), file=file)
    sheet = delimited_sheet(text)
    # Research data often has only spaces between its columns.
    widths = {len(str(cells[0]).split()) if len(cells) == 1 else 0 for _, cells in sheet.head}
    if len(widths) == 1 and min(widths) > 1:
        return [Sheet.of(enumerate((list(line.split()) for line in text.splitlines()), 1))]
    return [sheet]


def _grid(sheet: Sheet, top: int, headings: list[str], file: str) -> pd.DataFrame:
    width, rows = len(headings), {}
    heading_cells = list(map(folded, headings)) if top >= 0 else None
    for number, cells in sheet.below(top):
        if extent(cells) > width:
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
    return list(texts) not in counting and (fits(texts, ".") | fits(texts, ",")).any()


def _is_total(cells: pd.DataFrame) -> bool:
    """Unless the word is one of its column's categories."""
    return len(cells) > 1 and any(
        column.iloc[-1].rstrip(":") in _TOTALS and (column == column.iloc[-1]).sum() == 1
        for _, column in cells.iloc[:, :2].items()
    )


def _text(cell: object) -> str:
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


MOST_CATEGORIES = 1000

_GAPS = ("", "?", "na", "n/a", "#n/a", "nan", "null", "<na>")
# Among categories these may mean something.
_GAPS_IN_NUMBERS = ("-", "--", "—", ".", "none")


def mixed_table(
    raw: RawTable,
    *,
    categorical: Iterable[str] = (),
    ignore: Iterable[str] = (),
    decimal: DecimalMark | None = None,
) -> tuple[MixedTable, list[Phrase]]:
    """Give each column a type, and return the table with notes on whatever was decided without being asked."""
    named = _headings(raw, categorical)
    cells = raw.cells.drop(columns=_headings(raw, ignore))
    known = {name: column[~column.isin(_GAPS)] for name, column in cells.items()}
    bare = {name: bare_numerals(column) for name, column in known.items() if name not in named}
    bare = {name: column[~column.isin(_GAPS_IN_NUMBERS)] for name, column in bare.items()}
    numeric = {name: column for name, column in bare.items() if _mostly_numbers(column)}
    mark = decimal or evident_decimal(numeric.values()) or _unambiguous_mark(raw, numeric)
    columns, notes = {}, list(raw.notes)
    for name, column in known.items():
        if name in numeric:
            columns[name] = _numbers(raw, numeric[name], mark)
            if len(column) > 2 and (columns[name].diff().iloc[1:] == 1).all():
                notes.append(
                    Phrase(N_("{name} only counts the rows: consider leaving it out."), {"name": name})
                )
        elif name not in named and column.is_unique and len(column) > 2:
            notes.append(Phrase(N_("{name} is left out, since every row has another text."), {"name": name}))
        else:
            columns[name] = _categories(raw, column)
            if name not in named:
                notes.append(Phrase(N_("{name} holds words, so it is read as categories."), {"name": name}))
    frame = pd.DataFrame(columns, index=cells.index)
    empty = frame.isna().all(axis=1)
    if empty.all():
        raise InputError(N_("{file} has no column of numbers or categories to cluster."), file=raw.file)
    if empty.any():
        template = N_("Rows with no value, whose cluster means nothing: {count}, from row {row}.")
        notes.append(Phrase(template, {"count": empty.sum(), "row": empty.idxmax()}))
    return MixedTable(raw.file, frame, [name for name in columns if name not in numeric]), notes


def classes_in(raw: RawTable, name: str) -> pd.Series:
    """Return a column as the known classes that clusters are compared with."""
    column = raw.cells[_headings(raw, [name])[0]]
    return _categories(raw, column[~column.isin(_GAPS)]).reindex(column.index)


def _headings(raw: RawTable, names: Iterable[str]) -> list[str]:
    headings = {folded(heading): heading for heading in raw.cells.columns}
    try:
        return [headings[folded(name)] for name in names]
    except KeyError as error:
        template = N_("{file} has no column called {name}: its columns are {known}.")
        known = ", ".join(heading[:30] for heading in raw.cells.columns[:30])
        raise InputError(template, file=raw.file, name=error.args[0], known=known) from None


def _mostly_numbers(cells: pd.Series) -> bool:
    """Or at least starts as numbers do, so that "12 kg" is refused instead of taken for a category."""
    return cells.empty or cells.str.match(r"[+-]?[.,]?[0-9]").mean() >= 0.5


def _unambiguous_mark(raw: RawTable, numeric: dict[str, pd.Series]) -> DecimalMark:
    """No cell settles it. 1.234 has a decimal point, except between semicolons, where it may well not."""
    for column in numeric.values():
        doubtful = column.str.contains("[.,]" if raw.separator == ";" else ",") & fits(column, ".")
        if doubtful.any():
            template = N_(
                "{file} has {value} in row {row}, where the mark could be for decimals or for thousands: "
                "choose the decimal mark (--decimal . or --decimal ,)."
            )
            raise InputError(template, file=raw.file, value=column[doubtful].iloc[0], row=doubtful.idxmax())
    return "."


def _numbers(raw: RawTable, cells: pd.Series, mark: DecimalMark) -> pd.Series:
    numbers = parse(cells, mark)
    # Past this size a column's range would overflow.
    unread = ~(np.abs(numbers) < 1e300)
    if unread.any():
        template = N_(
            "{file} has “{value}” in row {row} of {name}, which is no number like the others: "
            "correct it, or name the column as categorical or as left out."
        )
        row = unread.idxmax()
        value = raw.cells.at[row, cells.name][:40]
        raise InputError(template, file=raw.file, value=value, row=row, name=cells.name)
    return numbers


def _categories(raw: RawTable, cells: pd.Series) -> pd.Series:
    """A program that writes 2 in one row may write 2.0 in another."""
    categories = cells.str.replace(r"^(-?[0-9]+)[.,]0$", r"\1", regex=True)
    if categories.nunique() > MOST_CATEGORIES:
        template = N_("{file} has more than the limit of 1,000 categories in {name}: leave that column out.")
        raise InputError(template, file=raw.file, name=cells.name)
    return categories

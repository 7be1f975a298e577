"""Decides which of a sheet's columns are numbers and which categories, and reads them so."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from engine.clustering import numerals
from engine.clustering.mixed import MixedTable
from engine.clustering.numerals import Decimal
from engine.clustering.sheets import Sheet, folded
from engine.errors import InputError
from engine.phrases import N_, Phrase

MOST_CATEGORIES = 1000

_GAPS = ("", "?", "na", "n/a", "#n/a", "nan", "null", "<na>")
# Among categories these may mean something.
_GAPS_IN_NUMBERS = ("-", "--", "—", ".", "none")


def mixed_table(
    sheet: Sheet,
    *,
    categorical: Iterable[str] = (),
    ignore: Iterable[str] = (),
    decimal: Decimal | None = None,
) -> tuple[MixedTable, list[Phrase]]:
    """The table, and notes on whatever was decided without being asked for."""
    named = _headings(sheet, categorical)
    cells = sheet.cells.drop(columns=_headings(sheet, ignore))
    known = {name: column[~column.isin(_GAPS)] for name, column in cells.items()}
    bare = {name: numerals.bare(column) for name, column in known.items() if name not in named}
    bare = {name: column[~column.isin(_GAPS_IN_NUMBERS)] for name, column in bare.items()}
    numeric = {name: column for name, column in bare.items() if _mostly_numbers(column)}
    mark = decimal or numerals.evident_decimal(numeric.values()) or _unambiguous_mark(sheet, numeric)
    columns, notes = {}, list(sheet.notes)
    for name, column in known.items():
        if name in numeric:
            columns[name] = _numbers(sheet, numeric[name], mark)
            if len(column) > 2 and (columns[name].diff().iloc[1:] == 1).all():
                notes.append(
                    Phrase(N_("{name} only counts the rows: consider leaving it out."), {"name": name})
                )
        elif name not in named and column.is_unique and len(column) > 2:
            notes.append(Phrase(N_("{name} is left out, since every row has another text."), {"name": name}))
        else:
            columns[name] = _categories(sheet, column)
            if name not in named:
                notes.append(Phrase(N_("{name} holds words, so it is read as categories."), {"name": name}))
    frame = pd.DataFrame(columns, index=cells.index)
    empty = frame.isna().all(axis=1)
    if empty.all():
        raise InputError(N_("{file} has no column of numbers or categories to cluster."), file=sheet.file)
    if empty.any():
        template = N_("Rows with no value, whose cluster means nothing: {count}, from row {row}.")
        notes.append(Phrase(template, {"count": empty.sum(), "row": empty.idxmax()}))
    return MixedTable(sheet.file, frame, [name for name in columns if name not in numeric]), notes


def classes_in(sheet: Sheet, name: str) -> pd.Series:
    column = sheet.cells[_headings(sheet, [name])[0]]
    return _categories(sheet, column[~column.isin(_GAPS)]).reindex(column.index)


def _headings(sheet: Sheet, names: Iterable[str]) -> list[str]:
    headings = {folded(heading): heading for heading in sheet.cells.columns}
    try:
        return [headings[folded(name)] for name in names]
    except KeyError as error:
        template = N_("{file} has no column called {name}: its columns are {known}.")
        known = ", ".join(heading[:30] for heading in sheet.cells.columns[:30])
        raise InputError(template, file=sheet.file, name=error.args[0], known=known) from None


def _mostly_numbers(cells: pd.Series) -> bool:
    """Or at least starts as numbers do, so that "12 kg" is refused instead of taken for a category."""
    return cells.empty or cells.str.match(r"[+-]?[.,]?[0-9]").mean() >= 0.5


def _unambiguous_mark(sheet: Sheet, numeric: dict[str, pd.Series]) -> Decimal:
    """No cell settles it. 1.234 has a decimal point, except between semicolons, where it may well not."""
    for column in numeric.values():
        doubtful = column.str.contains("[.,]" if sheet.separator == ";" else ",") & numerals.fits(column, ".")
        if doubtful.any():
            template = N_(
                "{file} has {value} in row {row}, where the mark could be for decimals or for thousands: "
                "choose the decimal mark (--decimal . or --decimal ,)."
            )
            raise InputError(template, file=sheet.file, value=column[doubtful].iloc[0], row=doubtful.idxmax())
    return "."


def _numbers(sheet: Sheet, cells: pd.Series, mark: Decimal) -> pd.Series:
    numbers = numerals.parse(cells, mark)
    # Past this size a column's range would overflow.
    unread = ~(np.abs(numbers) < 1e300)
    if unread.any():
        template = N_(
            "{file} has “{value}” in row {row} of {name}, which is no number like the others: "
            "correct it, or name the column as categorical or as left out."
        )
        row = unread.idxmax()
        value = sheet.cells.at[row, cells.name][:40]
        raise InputError(template, file=sheet.file, value=value, row=row, name=cells.name)
    return numbers


def _categories(sheet: Sheet, cells: pd.Series) -> pd.Series:
    """A program that writes 2 in one row may write 2.0 in another."""
    categories = cells.str.replace(r"^(-?[0-9]+)[.,]0$", r"\1", regex=True)
    if categories.nunique() > MOST_CATEGORIES:
        template = N_("{file} has more than the limit of 1,000 categories in {name}: leave that column out.")
        raise InputError(template, file=sheet.file, name=cells.name)
    return categories

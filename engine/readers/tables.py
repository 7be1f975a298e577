"""Rows of cells, from delimited text or from a workbook."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

from engine.readers import limits
from engine.readers.columns import is_known

HEAD_ROWS = 40

_SEPARATORS = ",\t;|，"
_DECLARED = re.compile(r'"?sep=([,;|\t])"?\r?\n')
_PHYSICAL_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")

# The module's own limit would end a long cell in an error that names no cause.
csv.field_size_limit(limits.UNPACKED_BYTES)

Row = tuple[int, list[object]]


@dataclass(frozen=True)
class Table:
    """Numbered rows, blank ones left out. `head` holds the first few, where the headings are."""

    head: list[Row]
    rest: Iterator[Row]
    name: str | None = None
    separator: str | None = None

    @classmethod
    def of(cls, rows: Iterable[Row], *, name: str | None = None, separator: str | None = None) -> "Table":
        filled = (row for row in rows if any(str(cell).strip() for cell in row[1]))
        return cls(list(islice(filled, HEAD_ROWS)), filled, name, separator)

    def below(self, position: int) -> Iterator[Row]:
        """The rows after the one at this position in `head`; only once."""
        return chain(self.head[position + 1 :], self.rest)


def delimited_table(text: str) -> Table:
    if declared := _DECLARED.match(text):
        text, separator = text[declared.end() :], declared[1]
    else:
        separator = max(_SEPARATORS, key=lambda candidate: _fit(text[:20_000], candidate))
    return Table.of(_rows(text, separator), separator=separator)


def _fit(sample: str, separator: str) -> tuple[int, int]:
    """The right separator shows known headings or, failing that, rows of one width."""
    rows = [cells for _, cells in islice(_rows(sample, separator), HEAD_ROWS)]
    known = max((sum(map(is_known, map(str, cells))) for cells in rows), default=0)
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    return known, max(widths.values(), default=0) if separator != "，" or known > 1 else 0


def _rows(text: str, separator: str) -> Iterator[Row]:
    """A row whose quotes don't pair up was typed by hand: its line is split as it stands, quotes and all."""
    position = number = 0
    padded = f"{separator} " in text[:1000].partition("\n")[0]

    def lines() -> Iterator[str]:
        nonlocal position
        for line in _PHYSICAL_LINE.finditer(text, position):
            position = line.end()
            yield line[0]

    while position < len(text):
        start = position
        try:
            for cells in csv.reader(lines(), delimiter=separator, skipinitialspace=padded, strict=True):
                start, number = position, number + 1
                yield number, list(cells)
        except csv.Error:
            position, number = start, number + 1
            yield number, list(next(lines()).rstrip("\r\n").split(separator))

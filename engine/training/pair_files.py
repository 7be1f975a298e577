"""Files of Vietnamese lines with their standard spelling, from one rater or from several."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

from engine.errors import InputError
from engine.models.normalisers.pairs import Pair, composed
from engine.readers import limits
from engine.readers.decoding import decode
from engine.readers.table_files import sheets_in
from engine.readers.tables import Table, delimited_table
from engine.text import fold

_WRITTEN = re.compile(r"original|input|text|free_text|comment|sentence|token|raw|(câu |văn bản )?gốc")
_ANSWER = re.compile(
    r"(norm(ali[sz]ed)?|output|standard|rater|annotator|label|(câu )?chuẩn)([\W_].*|\w|\d+)?"
)
# Answers are spellings if this share of them has a word of its line, or there are more kinds than this.
_SHARE_ALIKE, _MOST_LABELS = 0.2, 12

# A line as text, or as a list of tokens.
Cell = str | Sequence[str]


@dataclass(frozen=True)
class Rater:
    """One rater's answer to each line; empty where they gave none."""

    heading: str
    cells: Sequence[Cell]


@dataclass(frozen=True)
class RatedFile:
    """`spellings` are the columns that respell the lines, and `labels` those that class them."""

    file: str
    lines: Sequence[Cell]
    spellings: Sequence[Rater]
    labels: Sequence[Rater]

    def pairs(self) -> list[Pair]:
        rows = zip(self.lines, *(column.cells for column in self.spellings), strict=True)
        found = [
            pair
            for line, *cells in rows
            for pair in dict.fromkeys(pair_of(line, one) for one in cells if one)
        ]
        if not found:
            raise InputError(
                "{file} has no standard spellings: it needs a column called normalized beside original.",
                file=self.file,
            )
        return found


def pair_of(line: Cell, answer: Cell) -> Pair:
    """Lists of one length are aligned already."""
    if isinstance(line, str) or isinstance(answer, str) or len(line) != len(answer):
        return Pair.of(text_of(line), text_of(answer))
    parts = [Pair.of(word, standard) for word, standard in zip(line, answer, strict=True)]
    return Pair(
        tuple(word for part in parts for word in part.written),
        tuple(word for part in parts for word in part.standard),
    )


def text_of(cell: Cell) -> str:
    return cell if isinstance(cell, str) else " ".join(cell)


def read_rated(data: bytes, file: str, encoding: str | None = None) -> RatedFile:
    limits.check_file_size(file, len(data))
    for table in _tables(data, file, encoding):
        for top, (_, row) in enumerate(table.head):
            headings = [fold(str(cell)).strip() for cell in row]
            written = next((n for n, one in enumerate(headings) if _WRITTEN.fullmatch(one)), None)
            answers = [n for n, one in enumerate(headings) if _ANSWER.fullmatch(one)]
            if written is not None and answers:
                lines, *cells = zip(*_rows(table, top, [written, *answers], file), strict=True)
                columns = [Rater(str(row[n]).strip(), own) for n, own in zip(answers, cells, strict=True)]
                spellings = [column for column in columns if _respells(lines, column.cells)]
                return RatedFile(file, lines, spellings, [one for one in columns if one not in spellings])
    raise InputError(
        "{file} needs a column called original, and one called normalized or two called rater1 and rater2.",
        file=file,
    )


def _tables(data: bytes, file: str, encoding: str | None) -> list[Table]:
    if (sheets := sheets_in(data, file)) is not None:
        return sheets
    text = decode(data, file, encoding)[0].strip("\r\n ")
    if not text.startswith(("[", "{")):
        return [delimited_table(text)]
    try:
        records = (
            json.loads(text)
            if text[0] == "["
            else [json.loads(one) for one in text.split("\n") if one.strip()]
        )
        keys = list(dict.fromkeys(key for record in records for key in record))
        return [Table.of(enumerate([keys, *([record.get(key) for key in keys] for record in records)]))]
    except (ValueError, TypeError, AttributeError, RecursionError):
        raise InputError("{file} is not a JSON list of records, or JSON Lines.", file=file) from None


def _rows(table: Table, top: int, columns: Sequence[int], file: str) -> list[list[Cell]]:
    rows, width = [], len(table.head[top][1])
    for number, row in table.below(top):
        if any(str(cell).strip() for cell in row[width:]):
            raise InputError(
                "{file} has more cells in row {row} than it has headings: put quotes round text with a comma.",
                file=file,
                row=number,
            )
        cells = [_cell(row[n]) if n < len(row) else "" for n in columns]
        limits.check_message_length(file, max(len(text_of(cell)) for cell in cells))
        if text_of(cells[0]).strip():
            rows.append(cells)
    if not rows:
        raise InputError("{file} has headings but no rows.", file=file)
    return rows


def _cell(value: object) -> Cell:
    if isinstance(value, list):
        return [str(token) for token in value]
    text = str(value).removesuffix(".0") if isinstance(value, float) else str(value)
    return "" if value is None else composed(text).strip()


def _respells(lines: Sequence[Cell], cells: Sequence[Cell]) -> bool:
    given = [(text_of(line), text_of(cell)) for line, cell in zip(lines, cells, strict=True) if cell]
    alike = sum(not set(line.lower().split()).isdisjoint(cell.lower().split()) for line, cell in given)
    return alike > _SHARE_ALIKE * len(given) or len({cell for _, cell in given}) > _MOST_LABELS

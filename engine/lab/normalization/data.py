"""Loads Vietnamese lines with their standard spelling, from the public sets or a researcher's file."""

import json
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import ClassVar

from engine.errors import InputError
from engine.lab.data import corpora
from engine.lab.data.dataset import Split, own_credit, split_by_key
from engine.models.card import DataCredit
from engine.models.registry import SPELLING
from engine.models.vietnamese.lexicon import Pair, PairCorpus, composed
from engine.readers import Receipt, limits
from engine.readers.base import FileFormat
from engine.readers.formats.spreadsheet import RECORDS, SHEET
from engine.readers.io import decode
from engine.readers.receipt import Skip
from engine.readers.tables import Sheet, delimited_sheet, extent, find_headings, sheets_in, unread_sheets
from engine.readers.values import as_text
from engine.text import fold
from engine.text.lang.vi import tokens_of

_WRITTEN = re.compile(r"original|input|text|free_text|comment|sentence|token|raw|(câu |văn bản )?gốc")
_ANSWER = re.compile(
    r"(norm(ali[sz]ed)?|output|standard|rater|annotator|label|(câu )?chuẩn)([\W_].*|\w|\d+)?"
)
# Answers are spellings if this share of them has a word of its line, or there are more kinds than this.
_SHARE_ALIKE, _MOST_LABELS = 0.2, 12

# A line as text, or as a list of tokens.
LineText = str | Sequence[str]


@dataclass(frozen=True)
class Rater:
    """One rater's answer to each line; empty where they gave none."""

    heading: str
    cells: Sequence[LineText]


@dataclass(frozen=True)
class RatedFile:
    """A file's lines with the raters' columns: `spellings` respell the lines, and `labels` classify them."""

    file: str
    lines: Sequence[LineText]
    spellings: Sequence[Rater]
    labels: Sequence[Rater]
    receipt: Receipt

    def pairs(self) -> list[Pair]:
        """Return each line aligned with each of its different spellings."""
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


def pair_of(line: LineText, answer: LineText) -> Pair:
    """Align a line with an answer. Two lists of one length are taken to be aligned already."""
    if isinstance(line, str) or isinstance(answer, str) or len(line) != len(answer):
        return Pair.of(text_of(line), text_of(answer))
    parts = [Pair.of(word, standard) for word, standard in zip(line, answer, strict=True)]
    return Pair(
        tuple(word for part in parts for word in part.written),
        tuple(word for part in parts for word in part.standard),
    )


def text_of(cell: LineText) -> str:
    """Return a line as text, even if the file gave it as tokens."""
    return cell if isinstance(cell, str) else " ".join(cell)


def workbook_columns(data: bytes, file: str) -> dict[str, list[str]] | None:
    """Return a workbook's columns by name, the fullest first, or None for a file that is no workbook.

    A column has a line for each row from the first, so that a line's number is its row's.
    """
    limits.check_file_size(file, len(data))
    if (sheets := sheets_in(data, file)) is None:
        return None
    columns = {}
    for sheet in sheets:
        rows = dict(sheet.below(-1))
        for at in range(max(map(len, rows.values()), default=0)):
            cells = {number: " ".join(as_text(row[at]).splitlines()) for number, row in rows.items()}
            if top := next(filter(str.strip, cells.values()), None):
                name = f"{sheet.name}, column {at + 1}: {top[:30]}"
                columns[name] = [cells.get(number, "") for number in range(1, max(rows) + 1)]
    if not columns:
        raise InputError("{file} is empty.", file=file)
    return dict(sorted(columns.items(), key=lambda one: -sum(map(str.isalpha, "".join(one[1])))))


def read_rated(data: bytes, file: str, encoding: str | None = None) -> RatedFile:
    """Read a table or JSON file of lines with one or more raters' answers."""
    limits.check_file_size(file, len(data))
    sheets, format, found = _sheets(data, file, encoding)
    for sheet in (one for one in sheets if one.head):
        top = find_headings(sheet, lambda cells: bool(_rated_columns(cells)))
        row = sheet.head[top][1]
        if places := _rated_columns(row):
            rows, blank = _rows(sheet, top, places, file)
            lines, *cells = zip(*rows, strict=True)
            unanswered = sum(not any(row[1:]) for row in rows)
            receipt = Receipt.of_rows(
                format.title,
                list(map(text_of, lines)),
                encoding=found,
                skipped={Skip.OUTSIDE: top, Skip.BLANK: blank, Skip.UNLABELLED: unanswered},
                warnings=unread_sheets(sheets, sheet),
            )
            columns = [Rater(str(row[n]).strip(), own) for n, own in zip(places[1:], cells, strict=True)]
            spellings = [column for column in columns if _respells(lines, column.cells)]
            labels = [one for one in columns if one not in spellings]
            return RatedFile(file, lines, spellings, labels, receipt)
    raise InputError(
        "{file} needs a column called original, and one called normalized or two called rater1 and rater2.",
        file=file,
    )


def _rated_columns(row: Sequence[object]) -> list[int]:
    """Return the column of the lines, then those of the answers; or nothing if the row doesn't head both."""
    headings = [fold(str(cell)).strip() for cell in row]
    written = [n for n, one in enumerate(headings) if _WRITTEN.fullmatch(one)]
    answers = [n for n, one in enumerate(headings) if _ANSWER.fullmatch(one)]
    return [written[0], *answers] if written and answers else []


def _sheets(data: bytes, file: str, encoding: str | None) -> tuple[list[Sheet], FileFormat, str | None]:
    """Return a file's sheets, its format and its encoding."""
    if (sheets := sheets_in(data, file)) is not None:
        return sheets, SHEET, None
    text, found = decode(data, file, encoding)
    text = text.strip("\r\n ")
    if not text.startswith(("[", "{")):
        return [delimited_sheet(text)], SHEET, found
    try:
        records = (
            json.loads(text)
            if text[0] == "["
            else [json.loads(one) for one in text.split("\n") if one.strip()]
        )
        keys = list(dict.fromkeys(key for record in records for key in record))
        rows = [keys, *([record.get(key) for key in keys] for record in records)]
        return [Sheet.of(enumerate(rows))], RECORDS, found
    except (ValueError, TypeError, AttributeError, RecursionError):
        raise InputError("{file} is not a JSON list of records, or JSON Lines.", file=file) from None


def _rows(sheet: Sheet, top: int, columns: Sequence[int], file: str) -> tuple[list[list[LineText]], int]:
    """Return the rows that have a line of text, and the number of the others."""
    rows, blank, width = [], 0, len(sheet.head[top][1])
    for number, row in sheet.below(top):
        if extent(row) > width:
            raise InputError(
                "{file} has more cells in row {row} than it has headings: put quotes round text with a comma.",
                file=file,
                row=number,
            )
        cells = [_cell(row[n]) if n < len(row) else "" for n in columns]
        limits.check_message_length(file, max(len(text_of(cell)) for cell in cells))
        if text_of(cells[0]).strip():
            rows.append(cells)
        else:
            blank += 1
    if not rows:
        raise InputError("{file} has headings but no rows.", file=file)
    return rows, blank


def _cell(value: object) -> LineText:
    if isinstance(value, list):
        return [str(token) for token in value]
    text = str(value).removesuffix(".0") if isinstance(value, float) else str(value)
    return "" if value is None else composed(text).strip()


def _respells(lines: Sequence[LineText], cells: Sequence[LineText]) -> bool:
    given = [(text_of(line), text_of(cell)) for line, cell in zip(lines, cells, strict=True) if cell]
    alike = sum(not set(line.lower().split()).isdisjoint(cell.lower().split()) for line, cell in given)
    return alike > _SHARE_ALIKE * len(given) or len({cell for _, cell in given}) > _MOST_LABELS


FEWEST_LINES = 30

# The paper's validation part is the head of its training file: its Table 4 counts these lines' words.
_PAPER_VALIDATION = 219

_TEAM = "its authors' team"
_PAPER = DataCredit(
    name="lexnorm-vihsd",
    source="The pairs of “Automatic Textual Normalization for Hate Speech Detection”",
    labelled_by=_TEAM,
    terms="research only",
)
_VILEXNORM = DataCredit(
    name="vilexnorm", source="ViLexNorm (EACL 2024)", labelled_by=_TEAM, terms="CC BY-NC-SA 4.0"
)
_VIHSD = DataCredit(
    name="vihsd",
    source="ViHSD (Luu et al. 2021), as plain text",
    labelled_by="no labels used",
    terms="research only",
)


@dataclass(frozen=True)
class PairData:
    """The corpora that a normaliser learns from, and by name the `tests` that training never sees."""

    task: ClassVar[str] = SPELLING

    corpora: Sequence[PairCorpus]
    tests: Mapping[str, Sequence[Pair]]
    credits: tuple[DataCredit, ...]

    @property
    def name(self) -> str:
        """The files or the public sets that the pairs come from."""
        return ", ".join(credit.source for credit in self.credits)


def lexnorm_vihsd(data: Path) -> Split[Pair]:
    """Load the normalisation paper's pairs, in its own split."""
    train, test = (_pairs(data / _PAPER.name / name) for name in ("train_data.json", "test_data.json"))
    return Split(train[_PAPER_VALIDATION:], train[:_PAPER_VALIDATION], test)


def vilexnorm(data: Path) -> Split[Pair]:
    """Load ViLexNorm, with its development file as the test part."""
    train, test = (_pairs(data / _VILEXNORM.name / name) for name in ("train.csv", "dev.csv"))
    split = split_by_key(train, _key, validation=0.06, test=0)
    return Split(split.train, split.validation, test)


def public_pairs(data: Path, *, without: Collection[str] = ()) -> PairData:
    """Load the bundled normaliser's data. The paper's pairs come from ViHSD, whose other comments add context."""
    credits = tuple(one for one in (_PAPER, _VILEXNORM, _VIHSD) if one.name not in without)
    if len(credits) + len(set(without)) != 3 or not set(credits) - {_VIHSD}:
        raise InputError("A normaliser can go without vihsd, and without lexnorm-vihsd or vilexnorm.")
    parts, tests = [], {}
    if _PAPER in credits:
        split = lexnorm_vihsd(data)
        parts.append(_corpus(split, _other_comments(data, split) if _VIHSD in credits else ()))
        tests["the paper's test set"] = split.test
    else:
        credits = (_VILEXNORM,)
    if _VILEXNORM in credits:
        split = vilexnorm(data)
        parts.append(_corpus(split))
        tests["ViLexNorm's development set"] = split.test
    return PairData(parts, tests, credits)


def own_pairs(files: Sequence[RatedFile], seed: int = 0) -> PairData:
    """Split the files' pairs 8:1:1 as in the paper, keeping the versions of one line together."""
    lines: dict[str, list[Pair]] = {}
    for pair in (pair for file in files for pair in file.pairs()):
        lines.setdefault(_key(pair), []).append(pair)
    names = ", ".join(file.file for file in files)
    changed = sum(any(pair.written != pair.standard for pair in own) for own in lines.values())
    if changed < FEWEST_LINES:
        raise InputError(
            "Training needs {fewest} different lines with a change, but {files} has {found}.",
            fewest=FEWEST_LINES,
            files=names,
            found=changed,
        )
    order, tenth = Random(seed).sample(list(lines.values()), len(lines)), len(lines) // 10
    parts = (order[2 * tenth :], order[tenth : 2 * tenth], order[:tenth])
    split = Split(*([pair for own in part for pair in own] for part in parts))
    return PairData([_corpus(split)], {"test lines": split.test}, own_credit(names))


def letters_of(text: str) -> str:
    """Return the text's folded letters, which are the same for a comment and for its tokenised copy."""
    return "".join(filter(str.isalpha, fold(text)))


def _corpus(split: Split[Pair], plain: Sequence[tuple[str, ...]] = ()) -> PairCorpus:
    train, validation = ([pair.in_tokens() for pair in part] for part in (split.train, split.validation))
    return PairCorpus(train=train, validation=validation, plain=plain)


def _other_comments(data: Path, split: Split[Pair]) -> list[tuple[str, ...]]:
    """Return ViHSD's training comments that have accents, and are in none of the paper's three parts."""
    paired = {_key(pair) for pair in (*split.train, *split.validation, *split.test)}
    comments = {letters_of(one.text): one.text for one in corpora.vihsd(data).train}
    return [
        tuple(token.form.lower() for token in tokens_of(text))
        for letters, text in comments.items()
        if not letters.isascii() and letters not in paired
    ]


def _key(pair: Pair) -> str:
    return letters_of(" ".join(pair.written))


def _pairs(file: Path) -> Sequence[Pair]:
    if not file.is_file():
        raise InputError("{file} is missing: put that set in the data folder, or leave it out.", file=file)
    return read_rated(file.read_bytes(), file.name).pairs()

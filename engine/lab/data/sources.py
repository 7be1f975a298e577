"""Opens labelled data from a sheet, the workspace's cases or a public set, in a form that a job can keep."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from engine.casework.training_data import export_training_data, labelled_count, pseudonymised
from engine.errors import InputError
from engine.export.spreadsheets import to_csv
from engine.lab.data.dataset import (
    FEWEST_GROUPS,
    Dataset,
    Item,
    TaskName,
    dataset_of,
    message_item,
    own_credit,
)
from engine.lab.data.public import public_dataset
from engine.lab.data.school import examples_in, school_lines
from engine.models.base import ABUSE
from engine.phrases import N_, Phrase
from engine.readers import DayOrder, ParsedFile, ReadOptions, Receipt, limits
from engine.readers.columns import is_loose_thread, map_columns, vote_columns
from engine.readers.formats.spreadsheet import SHEET, THREAD_GUESSED
from engine.readers.io import decode, decompress
from engine.readers.json import looks_like_json
from engine.readers.receipt import Skip
from engine.readers.tables import (
    delimited_sheet,
    extent,
    filled_count,
    find_headings,
    heading_names,
    sheets_in,
    unread_sheets,
)
from engine.readers.values import as_flag, as_text, folded
from engine.text import language_of
from engine.threads import Thread
from engine.workspace import accounts
from engine.workspace.files import read_upload, threads_in


def for_the_lab(thread: Thread) -> Thread:
    """Return the thread as the lab may show it, which under sign-in is a pseudonymised copy."""
    return pseudonymised(thread) if accounts.is_on() else thread


MOST_LABELS = 50
# A column such as "group" is taken for the thread only with enough values for a test fifth to give intervals.
_FEWEST_GUESSED_THREADS = 5 * FEWEST_GROUPS
_NO_THREADS = N_("The column “{heading}” has few values, so it is not taken for the thread.")

_SEPARATOR = re.compile("[;|；]")

# The labels, whether they are exclusive, and each row's; None for a row that nobody labelled.
_Labelling = tuple[tuple[str, ...], bool, list[set[str] | None]]


@dataclass(frozen=True)
class Outline:
    """Says what a sheet seems to hold.

    `labels` are its columns of yes and no, or else the one headed as a label. `thread` is the column that
    keeps labelled messages together, if one does.
    """

    headings: Sequence[str]
    columns: Mapping[str, int]
    labels: Sequence[str]
    thread: int | None


@dataclass(frozen=True)
class LabelSheet:
    """Holds a sheet of labelled messages.

    `rows` are by their number in the file, and have a cell for each heading. `warnings` name the
    workbook's sheets that are not read, and `above` counts the rows above the headings.
    """

    file: str
    headings: Sequence[str]
    rows: Mapping[int, Sequence[str]]
    encoding: str | None
    warnings: Sequence[Phrase]
    above: int

    def values(self, column: int) -> list[str]:
        """Return a column's cells, folded for comparing."""
        return [folded(cells[column]) for cells in self.rows.values()]

    def outline(self) -> Outline:
        """Guess which columns hold the fields and which hold labels."""
        known = map_columns(self.headings, {}, self.file)
        others = {column for field, column in known.items() if field != "abusive"} | {
            *vote_columns(self.headings)
        }
        flags = [at for at in range(len(self.headings)) if at not in others and _are_flags(self.values(at))]
        labels = flags if len(flags) > 1 or "abusive" not in known else [known["abusive"]]
        return Outline(self.headings, known, [self.headings[at] for at in labels], self.thread_column({}))

    def thread_column(self, chosen: Mapping[str, str]) -> int | None:
        """Return the chosen column of threads, or else the one that its heading and its values suggest."""
        column = map_columns(self.headings, chosen, self.file).get("thread")
        if column is None or "thread" in chosen:
            return column
        return column if _holds_threads(self.headings[column], len(set(self.values(column)))) else None


def _holds_threads(heading: str, values: int) -> bool:
    return not is_loose_thread(heading) or values >= _FEWEST_GUESSED_THREADS


def open_sheet(data: bytes, file: str, encoding: str | None = None) -> LabelSheet | None:
    """Read a file as a sheet of labels, or return None if it is no table.

    Of a workbook, the sheet with the most columns is used.
    """
    limits.check_file_size(file, len(data))
    data = decompress(data, file)
    sheets, found = sheets_in(data, file), None
    if sheets is None:
        text, found = decode(data, file, encoding)
        is_table = not (looks_like_json(text) or text.lstrip().startswith(("{", "[", "<")))
        sheets = [delimited_sheet(text)] if is_table else []
    widths = [max((filled_count(cells) for _, cells in sheet.head), default=0) for sheet in sheets]
    if max(widths, default=0) < 2:
        return None
    sheet = sheets[widths.index(max(widths))]
    # Labels can have any name, so every row but a title of one cell could be the headings.
    top = find_headings(sheet, lambda cells: filled_count(cells) > 1)
    headings = heading_names(sheet.head[top][1])
    rows = {}
    for number, cells in sheet.below(top):
        if extent(cells) > len(headings):
            return None
        rows[number] = [*map(as_text, cells), *[""] * (len(headings) - len(cells))]
        limits.check_message_count(file, len(rows))
        limits.check_message_length(file, max(map(len, rows[number])))
    return LabelSheet(file, headings, rows, found, unread_sheets(sheets, sheet), top)


def sheet_dataset(sheet: LabelSheet, labels: Sequence[str], chosen: Mapping[str, str]) -> Dataset:
    """Return a sheet's labelled rows as a dataset of messages.

    `labels` are headings: one column of classes, or a column of yes and no for each label.

    `chosen` names the `text` and `thread` columns where their headings are not the usual ones. An empty
    `thread` says that there is none.
    """
    found = [map_columns(sheet.headings, {"abusive": label}, sheet.file)["abusive"] for label in labels]
    columns = list(dict.fromkeys(found))
    known = map_columns(sheet.headings, chosen, sheet.file)
    if known.get("text") in (None, *columns):
        raise InputError(
            "{file} has no known column of messages among {headings}: choose one (--column text=HEADING).",
            file=sheet.file,
            headings=", ".join(heading[:30] for heading in sheet.headings[:12]),
        )
    if len(columns) > 1 or _are_flags(sheet.values(columns[0])):
        names = [ABUSE] if columns == [known.get("abusive")] else [sheet.headings[at] for at in columns]
        classes, exclusive, answers = _from_flags(sheet, dict(zip(names, columns, strict=False)))
    else:
        classes, exclusive, answers = _from_classes(sheet.values(columns[0]))
    if len(classes) > MOST_LABELS:
        raise InputError(
            "{file} has {count} different labels in {columns}, and the limit is {most}: is that the right column?",
            file=sheet.file,
            count=len(classes),
            columns=", ".join(labels),
            most=MOST_LABELS,
        )
    thread, texts = sheet.thread_column(chosen), [cells[known["text"]] for cells in sheet.rows.values()]
    items = [
        _row_item(sheet, number, known, answer, group)
        for number, text, answer, group in zip(
            sheet.rows, texts, answers, _threads(sheet, thread, columns), strict=True
        )
        if answer is not None and text.strip()
    ]
    warnings = list(sheet.warnings)
    if thread is None and "thread" in known:
        warnings.append(Phrase(_NO_THREADS, {"heading": sheet.headings[known["thread"]]}))
    written = [text for text in texts if text.strip()]
    skipped = {
        Skip.OUTSIDE: sheet.above,
        Skip.BLANK: len(texts) - len(written),
        Skip.UNLABELLED: len(written) - len(items),
    }
    return Dataset(
        name=sheet.file,
        task="messages",
        labels=classes,
        exclusive=exclusive,
        items=items,
        credits=own_credit(sheet.file),
        receipt=Receipt.of_rows(
            SHEET.title, written, encoding=sheet.encoding, skipped=skipped, warnings=tuple(warnings)
        ),
    )


def _row_item(
    sheet: LabelSheet, number: int, known: Mapping[str, int], answer: set[str], group: str | None
) -> Item:
    cells = sheet.rows[number]
    thread, id, text = (cells[known[name]] if name in known else "" for name in ("thread", "id", "text"))
    origin = (thread.strip(), id.strip())
    item = message_item(origin[1] or f"row {number}", text, language_of(text), answer, group, origin=origin)
    return replace(item, cells=dict(zip(sheet.headings, cells, strict=True)))


def files_dataset(files: Sequence[ParsedFile], task: TaskName | None, chosen: Mapping[str, str]) -> Dataset:
    """Return the labelled threads or messages of files that were read with the `chosen` columns.

    Its receipt is the first file's, with a count of the threads or messages that have no label.
    """
    threads, receipt = threads_in(files), files[0].receipt
    heading = receipt.columns.get("thread") or receipt.columns.get("title", "")
    grouped = "thread" in chosen or _holds_threads(heading, len(threads))
    data = dataset_of(threads, task, name=", ".join(file.source.file for file in files), grouped=grouped)
    read = len(threads) if data.task == "threads" else sum(len(thread.messages) for thread in threads)
    if unlabelled := read - len(data.items):
        receipt = replace(receipt, skipped={**receipt.skipped, Skip.UNLABELLED: unlabelled})
    if data.task == "messages" and not grouped:
        kept = (warning for warning in receipt.warnings if warning.template != THREAD_GUESSED)
        receipt = replace(receipt, warnings=(*kept, Phrase(_NO_THREADS, {"heading": heading})))
    return replace(data, receipt=receipt)


def _are_flags(values: Sequence[str]) -> bool:
    written = set(values) - {""}
    return 0 < len(written) <= 6 and all(as_flag(value) is not None for value in written)


def _from_flags(sheet: LabelSheet, columns: Mapping[str, int]) -> _Labelling:
    """Read columns of yes and no. A blank means no, but where a no is written out, a blank row has no label."""
    rows = []
    for number, cells in sheet.rows.items():
        rows.append({name: as_flag(cells[at]) for name, at in columns.items() if cells[at].strip()})
        for name in (name for name, flag in rows[-1].items() if flag is None):
            raise InputError(
                "{file} has “{value}” for {label} in row {row}, where 1 or 0, or yes or no, is expected.",
                file=sheet.file,
                value=cells[columns[name]][:30],
                label=name,
                row=number,
            )
    spelt_out = any(False in row.values() for row in rows)
    answers = [
        None if spelt_out and not row else {name for name, flag in row.items() if flag} for row in rows
    ]
    return tuple(columns), False, answers


def _from_classes(values: Sequence[str]) -> _Labelling:
    answers = [{part.strip() for part in _SEPARATOR.split(value)} - {""} for value in values]
    exclusive = all(len(answer) <= 1 for answer in answers)
    classes = tuple(sorted(set().union(*answers)))
    return classes, exclusive, [None if exclusive and not answer else answer for answer in answers]


def _threads(sheet: LabelSheet, column: int | None, labels: Sequence[int]) -> list[str | None]:
    """Return each row's thread, if the sheet has several. A blank continues the one above."""
    names: list[str | None] = []
    for value in sheet.values(column) if column is not None and column not in labels else ():
        names.append(value or (names[-1] if names else None))
    return names if len(set(names)) > 1 else [None] * len(sheet.rows)


OWN_CASES = "the rated cases"


@dataclass(frozen=True, kw_only=True)
class DataSource:
    """Says where labelled data comes from: the public set `name` in `folder`, or a file's name and `content`.

    `labels` are a sheet's headings. A job on a `labelling_set` is deleted with that set.
    """

    name: str
    folder: str | None = None
    content: bytes = field(default=b"", repr=False)
    task: TaskName | None = None
    labels: Sequence[str] = ()
    columns: Mapping[str, str] = field(default_factory=dict)
    encoding: str | None = None
    day_order: DayOrder | None = None
    labelling_set: str | None = None

    def load(self) -> Dataset:
        """Read the data as a dataset."""
        if self.folder:
            return public_dataset(self.name, Path(self.folder))
        if not self.labels:
            options = ReadOptions(encoding=self.encoding, day_order=self.day_order, columns=self.columns)
            return files_dataset([read_upload(self.content, self.name, options)], self.task, self.columns)
        if sheet := open_sheet(self.content, self.name, self.encoding):
            return sheet_dataset(sheet, self.labels, self.columns)
        raise InputError(
            "{file} is not a table with one cell under each heading, so it has no columns of labels.",
            file=self.name,
        )


def public_source(name: str, folder: str | Path) -> DataSource:
    """Return the source for a public set in a data folder."""
    return DataSource(name=name, folder=str(Path(folder).expanduser().absolute()))


@cache
def example_source() -> DataSource:
    """Return the bundled school messages that no bundled model trained on, as a sheet."""
    lines = (one for one in examples_in(school_lines()).test if ABUSE in one.targets)
    content = to_csv(["text", "abusive"], [[one.text, int(one.targets[ABUSE])] for one in lines])
    return DataSource(name="school-messages.csv", content=content, task="messages", labels=["abusive"])


def own_cases(task: TaskName | None = None) -> DataSource:
    """Return the workspace's rated cases as they are now, so later ratings don't reach a job that has started."""
    if not labelled_count():
        raise InputError("No case has been rated or corrected yet; that is done on a case's own page.")
    return DataSource(name=OWN_CASES, content=export_training_data(), task=task)

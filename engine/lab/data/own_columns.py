"""Joins the further columns of a researcher's file to its labelled items, so that results can be sliced by them."""

import json
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from engine.errors import InputError
from engine.lab.data.dataset import Dataset, Item
from engine.lab.data.sources import DataSource, open_sheet
from engine.readers.columns import map_columns
from engine.readers.io import decode, decompress
from engine.readers.tables import is_packed
from engine.readers.values import as_text

MOST_SLICES = 50
_BLANK, _MIXED = "(blank)", "(mixed)"

Cells = Mapping[str, str]
# A message's thread and id, where its file gives them, and its text.
_Key = tuple[str, str, str]


def with_own_columns(data: Dataset, sources: Sequence[DataSource]) -> Dataset:
    """Give each item the cells of its row in the files, or the plain keys of its JSON record and its thread's."""
    if not data.threads:
        return data
    rows: defaultdict[_Key, deque[Cells]] = defaultdict(deque)
    for source in sources:
        for key, cells in _rows(source):
            rows[key].append(cells)
    found: defaultdict[tuple[str, str], list[Cells]] = defaultdict(list)
    for thread in data.threads:
        for message in thread.messages:
            keys = ((own, id, _plain(message.text)) for own in (thread.id, "") for id in (message.id, ""))
            if waiting := next(filter(None, map(rows.get, keys)), None):
                found[thread.id, message.id].append(waiting[0])
                found[thread.id, ""].append(waiting.popleft())
    return replace(data, items=[replace(item, cells=_merged(found[item.origin])) for item in data.items])


def slice_columns(data: Dataset) -> list[str]:
    """Return the columns that part the items into a few groups."""
    values: defaultdict[str, set[str]] = defaultdict(set)
    for item in data.items:
        for heading, cell in item.cells.items():
            values[heading].add(cell.strip())
    return [heading for heading, own in values.items() if len(own) <= MOST_SLICES]


def check_slices(data: Dataset, headings: Sequence[str]) -> None:
    """Raise an error for a column that the data lacks, or that has too many values."""
    usable = slice_columns(data) if headings else []
    for heading in headings:
        if heading not in usable:
            raise InputError(
                "{name} has no column “{heading}” with at most {most} values to slice by (--slice). It has: {usable}.",
                name=data.name,
                heading=heading,
                most=MOST_SLICES,
                usable=", ".join(usable) or "none",
            )


def slice_of(item: Item, heading: str) -> str:
    """Return the name of the slice that a column puts an item in."""
    return item.cells.get(heading, "").strip() or _BLANK


def _merged(rows: Sequence[Cells]) -> Cells:
    """Return the value that a thread's rows share in each column. It may be written in one of them alone."""
    values: defaultdict[str, set[str]] = defaultdict(set)
    for cells in rows:
        for heading, cell in cells.items():
            values[heading].update({cell.strip()} - {""})
    return {heading: _MIXED if len(own) > 1 else "".join(own) for heading, own in values.items()}


def _rows(source: DataSource) -> Iterator[tuple[_Key, Cells]]:
    if sheet := open_sheet(source.content, source.name, source.encoding):
        rows = (dict(zip(sheet.headings, cells, strict=True)) for cells in sheet.rows.values())
        yield from _keyed(list(rows), source)
    elif not is_packed(content := decompress(source.content, source.name)):
        records = _records(decode(content, source.name, source.encoding)[0])
        yield from _keyed([_cells(one) for one in records if "messages" not in one], source)
        for thread in (one for one in records if isinstance(one.get("messages"), list)):
            for message in (_cells(one) for one in thread["messages"] if isinstance(one, dict)):
                shared = _cells(thread)
                key = (shared.get("id", ""), message.get("id", ""), _plain(message.get("text", "")))
                yield key, {**shared, **message}


def _keyed(rows: Sequence[Cells], source: DataSource) -> Iterator[tuple[_Key, Cells]]:
    headings = list(dict.fromkeys(heading for cells in rows for heading in cells))
    known = map_columns(headings, source.columns, source.name) if rows else {}
    for cells in rows:
        thread, id, text = (
            cells.get(headings[known[field]], "") if field in known else ""
            for field in ("thread", "id", "text")
        )
        yield (thread.strip(), id.strip(), _plain(text)), cells


def _records(text: str) -> list[dict[str, Any]]:
    values = []
    for part in [text] if text.lstrip().startswith("[") else text.split("\n"):
        with suppress(ValueError, RecursionError):
            value = json.loads(part)
            values += value if isinstance(value, list) else [value]
    return [value for value in values if isinstance(value, dict)]


def _cells(record: Mapping[str, object]) -> Cells:
    return {key: as_text(value) for key, value in record.items() if not isinstance(value, list | dict)}


def _plain(text: str) -> str:
    return " ".join(text.split())

"""Checks the arguments of the public functions, and turns strings and DataFrames into threads."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from datetime import date, datetime
from os import PathLike, fsdecode
from typing import Any

import pandas as pd

from engine.errors import InputError, naming_controls
from engine.readers import read
from engine.readers.columns import is_loose_thread, map_columns
from engine.readers.options import DayOrderNeeded
from engine.readers.values import as_text
from engine.threads import Message, Thread, instant

FRAME = "the DataFrame"

_ARGUMENTS = {
    "--column": 'columns={"text": HEADING}',
    "--day-order": 'engine.read(path, day_order="dmy"), or "mdy"',
    "--encoding": "encoding=",
    "--map": "label_map={THEIRS: OURS}",
    "--out": "out=",
    "--slice": "slices=",
    "--train": "train=",
}


@contextmanager
def naming_arguments() -> Iterator[None]:
    """Let the errors in the block name Python's arguments, and not the command's flags."""
    try:
        yield
    except InputError as error:
        if (words := naming_controls(str(error), _ARGUMENTS)) == str(error):
            raise
        raise InputError("{words}", words=words) from None


def refusal(name: str, value: object, wanted: str) -> InputError:
    """Return the error for an argument of the wrong kind."""
    given = repr(value)[:40] if isinstance(value, str | int | None) else f"a {type(value).__name__}"
    return InputError("`{name}` must be {wanted}, and is {given}.", name=name, wanted=wanted, given=given)


def path_of(name: str, value: object, wanted: str = "a file's path") -> str:
    """Return a name or a path as a string."""
    path = fsdecode(value) if isinstance(value, PathLike) else value
    if not isinstance(path, str) or "\0" in path:
        raise refusal(name, path, wanted)
    return path


def whole_number(name: str, value: Any, least: int) -> int:
    """Return a seed or a count."""
    if not (hasattr(value, "__index__") and least <= value <= 2**31):
        raise refusal(name, value, f"a whole number from {least}")
    return int(value)


def one_of(name: str, value: object, choices: Collection[str | None]) -> None:
    """Raise an error unless the value is among the choices."""
    if not (isinstance(value, str | None) and value in choices):
        raise refusal(name, value, " or ".join(map(repr, choices)))


def names_in(name: str, value: object) -> list[str]:
    """Return one name, or several, as a list."""
    names = as_list(value)
    for one in (one for one in names if not isinstance(one, str)):
        raise refusal(name, one, "a name or a list of names")
    return names


def pairs_in(name: str, value: object) -> dict[str, str]:
    """Return a mapping of names to names."""
    if not isinstance(value, Mapping | None):
        raise refusal(name, value, "a dict")
    return {str(key): str(one) for key, one in (value or {}).items()}


def is_several(value: object) -> bool:
    """Tell whether a value is a list or the like, and not one text, table or mapping."""
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping | pd.DataFrame)


def as_list(given: Any) -> list[Any]:
    """Return nothing, one value or several as a list."""
    return [] if given is None else list(given) if is_several(given) else [given]


def threads_of(name: str, given: Any, columns: Mapping[str, str]) -> list[Thread]:
    """Return threads as they are, and each string, message or row without a thread as a thread of its own."""
    if isinstance(given, pd.Series) and not any(isinstance(one, Thread | Message) for one in given):
        given, columns = given.to_frame("text"), {}
    if isinstance(given, pd.DataFrame):
        return _frame_threads(given, columns)
    threads = []
    for number, one in enumerate(given if is_several(given) else [given]):
        message = Message(id=str(number), text=as_text(one)) if isinstance(one, str) else one
        thread = Thread(id=message.id, messages=(message,)) if isinstance(message, Message) else message
        if not isinstance(thread, Thread):
            raise refusal(name, one, "strings, a DataFrame, or threads such as `engine.read(path)` returns")
        messages: Any = thread.messages if is_several(thread.messages) else [thread.messages]
        for part in messages:
            if not (isinstance(part, Message) and isinstance(part.text, str)):
                raise refusal(
                    "Thread.messages", part, "a tuple of `Message`, each with a string for its text"
                )
            _check_fields(part)
        if not isinstance(thread.id, str):
            raise refusal("Thread.id", thread.id, "a string")
        threads.append(thread if isinstance(messages, tuple) else replace(thread, messages=tuple(messages)))
    return threads


def _check_fields(message: Message) -> None:
    for field in ("id", "author", "reply_to"):
        if not isinstance(value := getattr(message, field), str | None):
            raise refusal(f"Message.{field}", value, "a string")
    time: object = message.time
    if not isinstance(time, datetime | None) or time is pd.NaT:
        raise refusal("Message.time", time, "a datetime or None")


def with_ids(frame: pd.DataFrame, columns: Mapping[str, str]) -> pd.DataFrame:
    """Return a copy with plain headings, and with ids: those of its index, unless a column has them."""
    frame = frame.set_axis([str(heading) for heading in frame.columns], axis=1)
    if not frame.columns.is_unique:
        raise InputError("Two columns of the DataFrame have the same name: rename or drop one.")
    if "id" in map_columns(list(frame.columns), columns, FRAME):
        return frame
    return frame.assign(id=list(map(str, frame.index if frame.index.is_unique else range(len(frame)))))


def sheet_of(frame: pd.DataFrame, columns: Mapping[str, str]) -> bytes:
    """Return a DataFrame as a CSV file with ids. A list in a cell is written with semicolons."""
    cells = with_ids(frame, columns).astype(object).map(lambda cell: _plain(cell) or "")
    return str(cells.to_csv(index=False)).encode(errors="replace")


def _plain(cell: Any) -> str | None:
    if is_several(cell):
        return ";".join(map(str, cell))
    if not isinstance(cell, Mapping) and pd.isna(cell):
        return None
    return (
        cell.isoformat()
        if isinstance(cell, date)
        else str(cell)
        if isinstance(cell, Mapping)
        else as_text(cell)
    )


def _frame_threads(frame: pd.DataFrame, chosen: Mapping[str, str]) -> list[Thread]:
    """Read every row, a blank one too, with its text exactly as it is. Threads are in the order of their times."""
    if len(frame.columns) == 1 and not chosen:
        frame = frame.set_axis(["text"], axis=1)
    frame = with_ids(frame, chosen)
    headings = list(frame.columns)
    known = {name: headings[at] for name, at in map_columns(headings, chosen, FRAME).items()}
    if "text" not in known:
        raise InputError(
            "The DataFrame has no known column of messages among {headings}: choose one (--column).",
            headings=", ".join(headings[:12]),
        )
    if "thread" not in chosen and is_loose_thread(known.get("thread", "")):
        del known["thread"]
    records: dict[object, dict[str, Any]] = {}
    for number, cells in enumerate(frame[list(known.values())].astype(object).itertuples(index=False)):
        row = {name: _plain(cell) for name, cell in zip(known, cells, strict=True)}
        row["id"] = row["id"] or f"row {number}"
        record = records.setdefault(
            row.get("thread") or number,
            {**row, "id": row.get("thread") or row["id"], "messages": [], "profiles": {}},
        )
        time = " ".join(filter(None, [row.get("date"), row.get("time")])) or None
        record["messages"].append({**row, "text": row["text"] or "", "time": time})
        if row.get("author") and row.get("name"):
            record["profiles"][row["author"]] = {"name": row["name"]}
    kept = ("id", "title", "platform", "scenario", "severity", "messages", "profiles")
    lines = (json.dumps({key: record.get(key) for key in kept}) for record in records.values())
    try:
        return list(map(_by_time, read("\n".join(lines).encode(), FRAME).threads)) if records else []
    except DayOrderNeeded as question:
        raise InputError(
            "The DataFrame has dates such as {example} that could be day first or month first: convert them with "
            "`pandas.to_datetime`.",
            example=question.example,
        ) from None


def _by_time(thread: Thread) -> Thread:
    times = [instant(message.time) for message in thread.messages if message.time]
    if len(times) < len(thread.messages):
        return thread
    return replace(
        thread, messages=tuple(thread.messages[at] for at in sorted(range(len(times)), key=times.__getitem__))
    )

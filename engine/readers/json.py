"""Reads the records of a JSON or JSON Lines file, keeping those that are whole if it is damaged."""

import json
import re
import sys
from collections.abc import Iterable, Iterator
from itertools import islice

import jiter

from engine.errors import InputError
from engine.phrases import N_
from engine.readers import limits
from engine.readers.builder import Collector
from engine.readers.io import numbered_lines

_START = re.compile(r'\s*(\{\s*["}]|\[\s*[\[{\]])')
_OPENS_LATER = re.compile(r'(?:[^\n"]*\n){1,3}[\[{]\n\s*["{]')
_OBJECT_LINE = re.compile(r'\{\s*".*\}\s*')
_SPACE = re.compile(r"\s*")
_UNFINISHED = re.compile(r"""[\s,\]}]*+|"(?:[^"\\]|\\.)*+\\?|[\w\\.+-]{1,12}\s*""")
_LAST_COMMA = re.compile(r"\s*,\s*\]\s*\}?\s*")
_DECODER = json.JSONDecoder(strict=False)
# One Reddit reply sits five JSON levels below its parent, and the limit counts replies.
_LEVELS_PER_REPLY = 5
sys.setrecursionlimit(max(sys.getrecursionlimit(), 2 * _LEVELS_PER_REPLY * limits.NESTING))


def looks_like_json(text: str) -> bool:
    """Return whether the text is JSON, even with something before it, so that it is never read as a sheet."""
    return bool(_START.match(text) or _OPENS_LATER.match(text)) or _has_object_lines(text)


def json_records(text: str, collector: Collector) -> Iterator[tuple[int, object]]:
    """Yield each value with its line or its place in the outer list. A broken line gives None."""
    start, place = _skip_space(text, 0), 1
    while start < len(text):
        try:
            value, end = _DECODER.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            if place == 1 and _has_object_lines(text):
                yield from line_records(numbered_lines(text), collector)
            elif isinstance(error, RecursionError):
                collector.refuse(place, limits.too_deep(collector.file))
            else:
                value = _salvage(text, start, getattr(error, "pos", start), collector)
                yield from _records(place, value, collector)
            return
        following = _skip_space(text, end)
        if place == 1 and following < len(text) and end <= text.find("\n", start) < following:
            yield from line_records(numbered_lines(text), collector)
            return
        yield from _records(place, value, collector)
        start, place = following, place + 1


def line_records(lines: Iterable[tuple[int, str]], collector: Collector) -> Iterator[tuple[int, object]]:
    """Yield each value of JSON Lines with its line number. A broken line gives None."""
    for number, line in lines:
        if line := line.strip().removeprefix("\ufeff"):
            try:
                value = _DECODER.decode(line)
            except ValueError:
                yield number, None
            except RecursionError:
                collector.refuse(number, limits.too_deep(collector.file))
            else:
                yield from _records(number, value, collector)


def starts_json_lines(text: str) -> bool:
    """Return whether a long file that starts with these whole lines has a record on each."""
    first, _, rest = text.lstrip().partition("\n")
    try:
        _DECODER.decode(first)
    except (ValueError, RecursionError):
        return _has_object_lines(text)
    return bool(rest.strip())


def _records(place: int, value: object, collector: Collector) -> Iterator[tuple[int, object]]:
    if _is_too_deep(value):
        collector.refuse(place, limits.too_deep(collector.file))
        return
    records = value if isinstance(value, list) else [value]
    yield from enumerate(records, 1) if place == 1 else ((place, record) for record in records)


def _salvage(text: str, start: int, fault: int, collector: Collector) -> object:
    """Return what stands before a fault at the very end: a download cut off, or a comma after the last record."""
    if not _UNFINISHED.fullmatch(text, fault):
        raise _damaged(text, fault, collector.file)
    whole = text[start : text.rfind("}", start, fault) + 1]
    try:
        value = jiter.from_json(whole.encode(errors="replace"), partial_mode=True)
    except ValueError:
        raise _damaged(text, fault, collector.file) from None
    if not _LAST_COMMA.fullmatch(text, start + len(whole)):
        collector.warn(
            N_("The file is cut off. What came before the cut is kept: export it again if you can.")
        )
    return value


def _damaged(text: str, fault: int, file: str) -> InputError:
    template = N_("{file} is JSON that is damaged or cut off at line {line}: export it again.")
    return InputError(template, file=file, line=text.count("\n", 0, fault) + 1)


def _has_object_lines(text: str) -> bool:
    """Return whether the text is JSON Lines, even if its first line is broken."""
    lines = [line for _, line in islice(numbered_lines(text), 4)]
    return not lines[0].rstrip().endswith(("[", "},")) and any(map(_OBJECT_LINE.fullmatch, lines[1:]))


def _skip_space(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    return space.end() if space else position


def _is_too_deep(value: object) -> bool:
    first = value[0] if isinstance(value, list) and value else value
    is_reddit = isinstance(first, dict) and first.get("kind") == "Listing"
    level = [value]
    for _ in range(_LEVELS_PER_REPLY * (limits.NESTING + 1) + 2 if is_reddit else limits.NESTING):
        level = [
            child
            for parent in level
            if isinstance(parent, dict | list)
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if type(child) in (dict, list)
        ]
        if not level:
            return False
    return True

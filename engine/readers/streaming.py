"""Reads a file of any size. JSON Lines and delimited text stream; any other format is held whole."""

import io
import sqlite3
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import chain, count
from pathlib import Path
from typing import IO

from engine.phrases import Phrase
from engine.readers import archives, limits, workbooks
from engine.readers.decoding import UNREADABLE, decoding, detect
from engine.readers.detection import Found, recognise, recognise_lines, refuse_media
from engine.readers.options import ReadOptions
from engine.readers.spool import Fault, Placed, Spool
from engine.threads import Source

# A file that unpacks to no more than this is held whole, whatever its format.
HEAD_BYTES = 2**22

_START_LINES = 4
_START_CHARACTERS = 200_000


def stream(
    packed: IO[bytes], name: str, hash: str, options: ReadOptions, scratch: Path
) -> Iterator[Fault | Placed | Phrase]:
    """The threads that `read` would give, less any past a limit. `scratch` is a file to use and remove."""
    try:
        with closing(sqlite3.connect(scratch)) as db:
            spool = Spool(name, options, db)
            found = _in_lines(packed, spool)
            if found is None:
                spool = Spool(name, options, db)
                limits.check_document_size(name, packed.seek(0, io.SEEK_END))
                packed.seek(0)
                found = recognise(packed.read(), spool)
            found.read()
            source = Source(file=Path(name).name, hash=hash, reader=found.format.name)
            encoding = found.encoding
            del found  # and with it a whole document's text
            yield from spool.results(source, encoding)
    finally:
        scratch.unlink(missing_ok=True)


def _in_lines(packed: IO[bytes], spool: Spool) -> Found | None:
    with archives.reporting_damage(spool.file):
        head = archives.unpacking(packed).read(HEAD_BYTES + 1)
    refuse_media(head, spool.file)
    if len(head) <= HEAD_BYTES or head.startswith((archives.ZIP, workbooks.OLD_EXCEL)):
        return None
    encoding = spool.options.encoding or detect(head, spool.file)
    spool.spills = True
    lines = _lines(packed, encoding, spool)
    start, size = [], 0
    for line in lines:
        start.append(line)
        size += len(line)
        if len(start) >= _START_LINES and size >= _START_CHARACTERS:
            break
    text = "".join(start)
    found = recognise_lines(text, chain(start, lines), spool) if text.strip() else None
    if found is None:
        lines.close()
    return found and replace(found, encoding=encoding)


def _lines(packed: IO[bytes], encoding: str, spool: Spool) -> Generator[str, None, None]:
    """One past the limit is reported and left blank."""
    errors = "strict" if spool.options.encoding else "replace"
    with archives.reporting_damage(spool.file), decoding(spool.file, encoding):
        text = io.TextIOWrapper(archives.unpacking(packed), encoding, errors, newline="")
        try:
            for number in count(1):
                if not (line := text.readline(limits.THREAD_CHARACTERS + 1)):
                    return
                if len(line) > limits.THREAD_CHARACTERS:
                    while line and not line.endswith(("\n", "\r")):
                        line = text.readline(HEAD_BYTES)
                    spool.refuse(number, limits.too_long(spool.file))
                    line = "\n"
                if "\ufffd" in line:
                    spool.warn(UNREADABLE)
                yield line if number > 1 else line.removeprefix("\ufeff")
        finally:
            # The file is its opener's to close.
            if not text.closed:
                text.detach()

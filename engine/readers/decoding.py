"""Bytes into text, and text into lines."""

import re
from collections.abc import Iterator

from charset_normalizer import from_bytes

from engine.errors import InputError
from engine.phrases import N_

ENCODINGS = ("utf_8", "utf_16", "cp950", "gb18030", "cp932", "cp1252", "cp1258")

_LINE = re.compile(r"^.*$", re.MULTILINE)


def decode(data: bytes, file: str, encoding: str | None) -> tuple[str, str]:
    """The text and the name of its encoding."""
    if encoding:
        try:
            return data.decode(encoding).removeprefix("\ufeff"), encoding
        except LookupError:
            template = N_("{file} can't be read as {encoding}, which is no encoding: try {known}.")
            raise InputError(template, file=file, encoding=encoding, known=", ".join(ENCODINGS)) from None
        except UnicodeError:
            template = N_("{file} is not written in {encoding}: choose another encoding.")
            raise InputError(template, file=file, encoding=encoding) from None
    match = from_bytes(data, cp_isolation=list(ENCODINGS)).best()
    if match is None:
        template = N_("{file} is not text in a known encoding: if it is text, choose one (--encoding).")
        raise InputError(template, file=file)
    return str(match), match.encoding


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """Split on \\n alone, one line at a time: a message may hold any other of Unicode's line breaks."""
    return enumerate((line[0] for line in _LINE.finditer(text)), 1)

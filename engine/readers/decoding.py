"""Bytes into text, and text into lines."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import chardet

from engine.phrases import N_
from engine.readers.options import EncodingNeeded

ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp950": N_("Big5, Traditional Chinese"),
    "gb18030": N_("GBK, Simplified Chinese"),
    "cp932": N_("Shift-JIS, Japanese"),
    "cp1252": N_("Windows, Western"),
    "cp1258": N_("Windows, Vietnamese"),
}
UNREADABLE = N_("Some characters could not be read and show as �. Check the encoding.")

# What the detector may answer, and the codec to read that with. Windows writes its own superset of Big5.
_CODECS = {name: name for name in (*ENCODINGS, "utf-16-le") if name != "cp950"}
_CODECS |= {"big5hkscs": "cp950", "utf-8-sig": "utf-8", "ascii": "utf-8"}
_LINE = re.compile(r"^.*$", re.MULTILINE)


def decode(data: bytes, file: str, encoding: str | None) -> tuple[str, str]:
    """The text and its encoding. Bytes that a detected encoding has no character for become U+FFFD."""
    codec = encoding or detect(data, file)
    with decoding(file, codec):
        return data.decode(codec, errors="strict" if encoding else "replace").removeprefix("\ufeff"), codec


def detect(data: bytes, file: str) -> str:
    # One damaged character rules out every encoding, and should cost a UTF-8 file no other.
    found = chardet.detect(
        data,
        include_encodings=_CODECS,
        no_match_encoding="utf-8",
        max_bytes=len(data) + 1,
        compat_names=False,
    )
    codec = _CODECS.get(found["encoding"] or "")
    if codec is None:
        template = N_("{file} is not text in a known encoding: if it is text, choose one (--encoding).")
        raise EncodingNeeded(template, file=file)
    return codec


@contextmanager
def decoding(file: str, encoding: str) -> Iterator[None]:
    """Names the cause when the block can't turn the file's bytes into text."""
    try:
        yield
    except LookupError:
        template = N_("{file} can't be read as {encoding}, which is no encoding: try {known}.")
        raise EncodingNeeded(template, file=file, encoding=encoding, known=", ".join(ENCODINGS)) from None
    except UnicodeError:
        template = N_("{file} is not written in {encoding}: choose another encoding.")
        raise EncodingNeeded(template, file=file, encoding=encoding) from None


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """Split on \\n alone, one line at a time: a message may hold any other of Unicode's line breaks."""
    return enumerate((line[0] for line in _LINE.finditer(text)), 1)

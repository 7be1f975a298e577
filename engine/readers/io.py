"""Opens files and archives, and decodes their bytes into text."""

import gzip
import io
import lzma
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, cast

import chardet
import zstandard

from engine.errors import InputError
from engine.phrases import N_
from engine.readers import limits
from engine.readers.options import EncodingNeeded
from engine.readers.values import as_text

ZIP = b"PK\x03\x04"

_ZSTANDARD = b"\x28\xb5\x2f\xfd"
_GZIP = b"\x1f\x8b"
COMPRESSED = (_ZSTANDARD, _GZIP)
_UTF16 = (b"\xff\xfe", b"\xfe\xff")
_MEDIA = re.compile(rb"\xff\xd8\xff|\x89PNG|GIF8[79]a|RIFF....WEBP|....ftyp|%PDF-", re.DOTALL)
_WORKBOOK_MEDIA = ("xl/media/", "xl/embeddings/", "Pictures/", "Thumbnails/", "docProps/thumbnail")
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, zstandard.ZstdError, EOFError, OSError, ValueError)


def is_media(data: bytes) -> bool:
    """Return whether the bytes start as a picture, a video or a PDF does."""
    return _MEDIA.match(data) is not None


@contextmanager
def open_zip(data: bytes, file: str) -> Iterator[zipfile.ZipFile]:
    """Open a ZIP archive, refusing one that is damaged, locked or too large."""
    with reporting_damage(file), zipfile.ZipFile(io.BytesIO(data)) as archive:
        limits.check_unpacked_size(file, sum(member.file_size for member in archive.infolist()))
        if any(member.flag_bits & 1 for member in archive.infolist()):
            raise InputError(N_("{file} is locked with a password: unpack it first."), file=file)
        yield archive


def documents(archive: zipfile.ZipFile) -> tuple[dict[str, bytes], int]:
    """Return the members that may hold conversation, and the number of the others."""
    members = _files(archive)
    found = {}
    for member in members:
        with archive.open(member) as stream:
            head = stream.read(4096)
            if head.startswith((*_UTF16, ZIP)) or not (is_media(head) or b"\0" in head):
                found[member.filename] = head + stream.read(member.file_size)
    return found, len(members) - len(found)


def without_pictures(workbook: zipfile.ZipFile, data: bytes) -> bytes:
    """Return a workbook's bytes without its pictures and embedded files."""
    parts = [member for member in workbook.infolist() if not member.filename.startswith(_WORKBOOK_MEDIA)]
    if len(parts) == len(workbook.infolist()):
        return data
    return pack({member.filename: workbook.read(member) for member in parts})


def members_of(packed: bytes, names: Iterable[str]) -> dict[str, bytes]:
    """Return these members of an archive that `pack` made."""
    with zipfile.ZipFile(io.BytesIO(packed)) as archive:
        return {name: archive.read(name) for name in sorted(names)}


def pack(members: dict[str, bytes]) -> bytes:
    """Return a ZIP archive of these files."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def decompress(data: bytes, file: str) -> bytes:
    """Unpack gzip or Zstandard data after checking its size. Other data comes back as it is."""
    if not data.startswith(COMPRESSED):
        return data
    with reporting_damage(file):
        size, stream = 0, _stream(io.BytesIO(data))
        while chunk := stream.read(2**22):
            size += len(chunk)
            limits.check_unpacked_size(file, size)
        return _stream(io.BytesIO(data)).read()


def unpacking(packed: IO[bytes]) -> IO[bytes]:
    """Return a stream from the start of what a compressed file or a one-file ZIP holds, or of the file itself."""
    packed.seek(0)
    if packed.read(len(ZIP)) == ZIP:
        archive = zipfile.ZipFile(packed)
        match _files(archive):
            case [member] if not member.flag_bits & 1:
                return archive.open(member)
    packed.seek(0)
    return _stream(packed)


def _files(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    return [m for m in archive.infolist() if not m.is_dir() and not m.filename.startswith("__MACOSX/")]


def _stream(packed: IO[bytes]) -> IO[bytes]:
    start = packed.read(len(_ZSTANDARD))
    packed.seek(0)
    if start.startswith(_GZIP):
        return cast(IO[bytes], gzip.GzipFile(fileobj=packed))
    return io.BufferedReader(_Zstandard(packed)) if start == _ZSTANDARD else packed


class _Zstandard(io.RawIOBase):
    """Unpacks Zstandard, and raises where a download was cut off, which the library's own stream doesn't."""

    def __init__(self, packed: IO[bytes]) -> None:
        self._chunks = self._unpack(packed)
        self._ready = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._ready = self._ready or memoryview(next(filter(None, self._chunks), b""))
        size = min(len(buffer), len(self._ready))
        buffer[:size], self._ready = self._ready[:size], self._ready[size:]
        return size

    @staticmethod
    def _unpack(packed: IO[bytes]) -> Iterator[bytes]:
        # Pushshift's dumps are packed with a window of 2 GB.
        unpacker = zstandard.ZstdDecompressor(max_window_size=2**31)
        frame, rest = unpacker.decompressobj(), b""
        # Small reads, since a kilobyte can unpack to 32 MB.
        while chunk := rest or packed.read(1024):
            frame = unpacker.decompressobj() if frame.eof else frame
            yield frame.decompress(chunk)
            rest = frame.unused_data
        if not frame.eof:
            raise EOFError


@contextmanager
def reporting_damage(file: str) -> Iterator[None]:
    """Turn the errors of unpacking into an `InputError` that says the file is damaged."""
    try:
        yield
    except (*_DAMAGE, NotImplementedError):
        raise InputError(N_("{file} is damaged or cut off: export or save it again."), file=file) from None


ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp950": N_("Big5, Traditional Chinese"),
    "big5hkscs": N_("Big5-HKSCS, Hong Kong"),
    "gb18030": N_("GBK, Simplified Chinese"),
    "cp932": N_("Shift-JIS, Japanese"),
    "euc_jis_2004": N_("EUC-JP, Japanese"),
    "cp1252": N_("Windows, Western"),
    "cp1258": N_("Windows, Vietnamese"),
}
UNREADABLE = N_("Some characters could not be read and show as �. Check the encoding.")

# The detector's names for what it may answer. Its only Big5 is Hong Kong's.
_CANDIDATES = {*ENCODINGS, "utf-16-le", "utf-8-sig", "ascii"} - {"cp950"}
_LATIN = ("cp1252", "cp1258")
# The detector is sure from this confidence on. From the lower one, it must also be far ahead of its second answer.
_SURE, _LIKELY, _LEAD = 0.3, 0.08, 4
# Latin letters score low however right they are, but unlike Chinese or Japanese they leave no such run.
_NON_ASCII_RUN = re.compile(rb"[\x80-\xff]{2}|(?:[\x80-\xff][\x40-\xff]){2}[\x80-\xff]")
_PREVIEW_CHARACTERS = 40
_LINE = re.compile(r"^.*$", re.MULTILINE)


def decode(data: bytes, file: str, encoding: str | None) -> tuple[str, str]:
    """Return the text and its encoding. A damaged character becomes U+FFFD."""
    codec = find_encoding(data, file, encoding)
    return data.decode(codec, errors="replace").removeprefix("\ufeff"), codec


def find_encoding(data: bytes, file: str, chosen: str | None) -> str:
    """Return the `chosen` encoding after checking it, or else the one that the detector is sure of.

    Otherwise it raises `EncodingNeeded`, with a preview of the text in each encoding that could be right.
    """
    if chosen:
        try:
            if _fits(data, chosen):
                return chosen
            template = N_("{file} is not written in {encoding}: choose another encoding.")
        except (LookupError, UnicodeError):
            template = N_("{file} can't be read as {encoding}, which is no encoding: try {known}.")
        previews = _previews(_non_ascii_lines(data))
        raise EncodingNeeded(template, previews, file=file, encoding=chosen, known=", ".join(ENCODINGS))
    sample = _non_ascii_lines(data)
    best, *others = chardet.detect_all(
        sample,
        ignore_threshold=True,
        include_encodings=_CANDIDATES,
        no_match_encoding="utf-8",
        max_bytes=len(sample) + 1,
        compat_names=False,
    )
    if best["encoding"] is None:
        template = N_("{file} is not text in a known encoding: if it is text, choose one (--encoding).")
        raise EncodingNeeded(template, {}, file=file)
    codec = _codec(best["encoding"], sample)
    text, confidence = sample.decode(codec, errors="replace"), best["confidence"]
    rivals = (one for one in others if sample.decode(one["encoding"] or codec, errors="replace") != text)
    likely = not _NON_ASCII_RUN.search(sample) if codec in _LATIN else confidence >= _LIKELY
    ahead = confidence >= _LEAD * next((one["confidence"] for one in rivals), 0)
    if (confidence >= _SURE or (likely and ahead)) and _fits(sample, codec):
        return codec
    previews = _previews(sample)
    template = N_(
        "{file} is not clearly in one known encoding: choose the one that reads right (--encoding).{previews}"
    )
    listed = "".join(f"\n  {name}: {line}" for name, line in previews.items())
    raise EncodingNeeded(template, previews, file=file, previews=listed)


def _non_ascii_lines(data: bytes) -> bytes:
    """Return the lines that differ between encodings, since English around them would drown them out."""
    return data if _is_utf16(data) else b"".join(line for line in io.BytesIO(data) if not line.isascii())


def _is_utf16(data: bytes) -> bool:
    return data.startswith(_UTF16) or data.count(b"\0") > len(data) / 100


def _codec(detected: str, sample: bytes) -> str:
    """Return the codec for a detector's answer, or a more usual one that reads the text as well."""
    if detected == "cp1258" and sample.decode("cp1252", errors="replace") == sample.decode(
        detected, errors="replace"
    ):
        return "cp1252"
    if detected == "big5hkscs" and "\ufffd" not in sample.decode("cp950", errors="replace"):
        return "cp950"
    return "utf-8" if detected in ("ascii", "utf-8-sig") else detected


def _fits(data: bytes, codec: str) -> bool:
    """Return whether no more than a quarter of the characters outside ASCII are lost in this encoding."""
    text = data.decode(codec, errors="replace")
    if "\ufffd" not in text:
        return True
    # A file may be cut inside its last character.
    lost = len(text) - len(data.decode(codec, errors="ignore")) - text.endswith("\ufffd")
    return 4 * lost <= len(text) - len(text.encode("ascii", errors="ignore"))


def _previews(sample: bytes) -> dict[str, str]:
    """Return a short stretch of the text in each encoding that fits it, those that lose nothing first."""
    previews = {}
    for codec in ENCODINGS:
        if (codec == "utf-16") == _is_utf16(sample) and _fits(sample, codec):
            text = sample.decode(codec, errors="replace")
            start = max(_first_non_ascii(text) - 10, 0)
            stretch = " ".join(text[start : start + _PREVIEW_CHARACTERS].split())
            previews[codec] = ("\ufffd" in text, "".join(filter(str.isprintable, stretch)))
    return {codec: previews[codec][1] for codec in sorted(previews, key=lambda codec: previews[codec][0])}


def _first_non_ascii(text: str) -> int:
    return next((n for n, character in enumerate(text) if not character.isascii()), 0)


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """Return the lines with their numbers, split on \\n alone: a message may hold other line breaks."""
    return enumerate((line[0] for line in _LINE.finditer(text)), 1)


def file_contents(path: Path, check_size: Callable[[str, int], None] = limits.check_file_size) -> bytes:
    """Return a file's bytes after checking its size."""
    with opening(path):
        check_size(path.name, path.stat().st_size)
        return path.read_bytes()


@contextmanager
def opening(path: Path) -> Iterator[None]:
    """Turn a failure to open the path into an `InputError` that names the cause."""
    file = as_text(str(path))
    try:
        yield
    except FileNotFoundError:
        raise InputError(N_("{file} does not exist."), file=file) from None
    except OSError as error:
        # Windows says only that permission is denied.
        if os.path.isdir(path):  # noqa: PTH112 (`is_dir` raises where the path is closed to us)
            raise InputError(N_("{file} is a folder: name the files in it."), file=file) from None
        raise InputError(N_("{file} can't be opened: {cause}."), file=file, cause=error.strerror) from None

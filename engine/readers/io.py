"""Opens files and archives, and decodes their bytes into text."""

import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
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


def pack(members: dict[str, bytes]) -> bytes:
    """Return a ZIP archive of these files."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def decompress(data: bytes, file: str) -> bytes:
    """Unpack gzip or Zstandard data after checking its size. Other data comes back as it is."""
    if not data.startswith((_ZSTANDARD, _GZIP)):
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
    """The library's own stream ends in silence where a download was cut off."""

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
    """Return the text and its encoding. Bytes that a detected encoding has no character for become U+FFFD."""
    codec = encoding or detect(data, file)
    with decoding(file, codec):
        return data.decode(codec, errors="strict" if encoding else "replace").removeprefix("\ufeff"), codec


def detect(data: bytes, file: str) -> str:
    """Return the encoding that the bytes seem to be in, or raise `EncodingNeeded`."""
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
    """Turn a failure to decode the file into an `EncodingNeeded` that names the cause."""
    try:
        yield
    except LookupError:
        template = N_("{file} can't be read as {encoding}, which is no encoding: try {known}.")
        raise EncodingNeeded(template, file=file, encoding=encoding, known=", ".join(ENCODINGS)) from None
    except UnicodeError:
        template = N_("{file} is not written in {encoding}: choose another encoding.")
        raise EncodingNeeded(template, file=file, encoding=encoding) from None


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
    except IsADirectoryError:
        raise InputError(N_("{file} is a folder: name the files in it."), file=file) from None
    except OSError as error:
        raise InputError(N_("{file} can't be opened: {cause}."), file=file, cause=error.strerror) from None

"""The files inside a ZIP, Zstandard or gzip archive, with the size checked before anything is unpacked."""

import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any, cast

import zstandard

from engine.errors import InputError
from engine.phrases import N_
from engine.readers import limits

ZIP = b"PK\x03\x04"

_ZSTANDARD = b"\x28\xb5\x2f\xfd"
_GZIP = b"\x1f\x8b"
_UTF16 = (b"\xff\xfe", b"\xfe\xff")
_MEDIA = re.compile(rb"\xff\xd8\xff|\x89PNG|GIF8[79]a|RIFF....WEBP|....ftyp|%PDF-", re.DOTALL)
_WORKBOOK_MEDIA = ("xl/media/", "xl/embeddings/", "Pictures/", "Thumbnails/", "docProps/thumbnail")
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, zstandard.ZstdError, EOFError, OSError, ValueError)


def is_media(data: bytes) -> bool:
    return _MEDIA.match(data) is not None


@contextmanager
def open_zip(data: bytes, file: str) -> Iterator[zipfile.ZipFile]:
    with reporting_damage(file), zipfile.ZipFile(io.BytesIO(data)) as archive:
        limits.check_unpacked_size(file, sum(member.file_size for member in archive.infolist()))
        if any(member.flag_bits & 1 for member in archive.infolist()):
            raise InputError(N_("{file} is locked with a password: unpack it first."), file=file)
        yield archive


def documents(archive: zipfile.ZipFile) -> tuple[dict[str, bytes], int]:
    """The members that may hold conversation, and the number of the others."""
    members = _files(archive)
    found = {}
    for member in members:
        with archive.open(member) as stream:
            head = stream.read(4096)
            if head.startswith((*_UTF16, ZIP)) or not (is_media(head) or b"\0" in head):
                found[member.filename] = head + stream.read(member.file_size)
    return found, len(members) - len(found)


def without_pictures(workbook: zipfile.ZipFile, data: bytes) -> bytes:
    parts = [member for member in workbook.infolist() if not member.filename.startswith(_WORKBOOK_MEDIA)]
    if len(parts) == len(workbook.infolist()):
        return data
    return pack({member.filename: workbook.read(member) for member in parts})


def pack(members: dict[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def decompress(data: bytes, file: str) -> bytes:
    """Anything but a compressed stream comes back as it is. A first pass only measures."""
    if not data.startswith((_ZSTANDARD, _GZIP)):
        return data
    with reporting_damage(file):
        size, stream = 0, _stream(io.BytesIO(data))
        while chunk := stream.read(2**22):
            size += len(chunk)
            limits.check_unpacked_size(file, size)
        return _stream(io.BytesIO(data)).read()


def unpacking(packed: IO[bytes]) -> IO[bytes]:
    """From the start: what a compressed file or a ZIP of one file holds, or else the file itself."""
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
    try:
        yield
    except (*_DAMAGE, NotImplementedError):
        raise InputError(N_("{file} is damaged or cut off: export or save it again."), file=file) from None

"""The files inside a ZIP, Zstandard or gzip archive, with the size checked before anything is unpacked."""

import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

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
    with _reporting_damage(file), zipfile.ZipFile(io.BytesIO(data)) as archive:
        limits.check_unpacked_size(file, sum(member.file_size for member in archive.infolist()))
        if any(member.flag_bits & 1 for member in archive.infolist()):
            raise InputError(N_("{file} is locked with a password: unpack it first."), file=file)
        yield archive


def documents(archive: zipfile.ZipFile) -> tuple[dict[str, bytes], int]:
    """The members that may hold conversation, and the number of the others."""
    members = [m for m in archive.infolist() if not m.is_dir() and not m.filename.startswith("__MACOSX/")]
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
    with _reporting_damage(file):
        size, stream = 0, _stream(data)
        while chunk := stream.read(2**22):
            size += len(chunk)
            limits.check_unpacked_size(file, size)
        return _stream(data).read()


def _stream(data: bytes) -> IO[bytes] | gzip.GzipFile:
    if data.startswith(_GZIP):
        return gzip.GzipFile(fileobj=io.BytesIO(data))
    # Pushshift's dumps are packed with a window of 2 GB.
    return zstandard.ZstdDecompressor(max_window_size=2**31).stream_reader(data, read_across_frames=True)


@contextmanager
def _reporting_damage(file: str) -> Iterator[None]:
    try:
        yield
    except (*_DAMAGE, NotImplementedError):
        raise InputError(N_("{file} is damaged or cut off: export or save it again."), file=file) from None

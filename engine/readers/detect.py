"""Finds a file's format by its content, never by its name, and hands it to that format's reader."""

import hashlib
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice

from engine.errors import InputError
from engine.phrases import N_
from engine.readers import io, limits
from engine.readers.base import FileFormat, RecordFormat, TextFormat
from engine.readers.builder import Collector
from engine.readers.columns import known_cells
from engine.readers.formats.spreadsheet import RECORDS, SHEET, is_table, read_records, read_sheets, unwrapped
from engine.readers.formats.thread_format import THREADS
from engine.readers.formats.transcripts import CHAT, is_from_a_program
from engine.readers.formats.whatsapp import WHATSAPP
from engine.readers.io import UNREADABLE, decode
from engine.readers.json import json_records, line_records, looks_like_json, starts_json_lines
from engine.readers.options import ReadOptions, UnknownFormat
from engine.readers.receipt import ParsedFile, Skip
from engine.readers.registry import JSON_FORMATS, PAGE_FORMATS, TABLE_FORMATS, TEXT_FORMATS
from engine.readers.source_code import is_source_code
from engine.readers.tables import (
    HEAD_ROWS,
    OLD_EXCEL,
    Sheet,
    check_extent,
    delimited_lines,
    delimited_sheet,
    is_workbook,
    workbook_sheets,
)
from engine.readers.values import folded
from engine.threads import Source

_HEAD_CHARACTERS = 200_000
_WEB_PAGE = re.compile(r"\s*<(?:!doctype|!--|html|head>|body|div|smses|\?xml|\w+ \w+=[\"'])", re.IGNORECASE)


@dataclass(frozen=True)
class DetectedFile:
    """Holds a file whose format is known, and the function that reads it.

    `private` says that another member of an archive than its first has a private format.
    """

    format: FileFormat
    read: Callable[[], None]
    original: bytes
    encoding: str | None = None
    private: bool = False


def read(data: bytes, name: str, options: ReadOptions | None = None) -> ParsedFile:
    """Read the threads in a file's bytes. `name` is used only for the receipt and for errors."""
    limits.check_upload_size(name, len(data))
    collector = Collector(name, options or ReadOptions())
    found = recognise(data, collector)
    found.read()
    source = Source(file=name, hash=hashlib.sha256(data).hexdigest(), reader=found.format.name)
    format, encoding, original = found.format, found.encoding, found.original
    private = found.private or format.private
    del found  # and with it the decoded text, before the threads are built
    parsed = collector.finish(source, format.title, encoding, original)
    return replace(parsed, account=collector.account()) if private else parsed


def recognise(data: bytes, collector: Collector) -> DetectedFile:
    """Detect the format of a whole file, which may be compressed."""
    return _recognise(io.decompress(data, collector.file), collector, nested=False)


def recognise_lines(start: str, lines: Iterator[str], collector: Collector) -> DetectedFile | None:
    """Detect a format with a record on each line, or return None. `start` is the first few `lines`."""
    head = _with_plain_breaks(start[:_HEAD_CHARACTERS])
    if _text_format(head) or _WEB_PAGE.match(head) or _is_code(head, collector):
        return None
    if not looks_like_json(head):
        return DetectedFile(*_in_sheets([delimited_lines(head, lines)], collector), b"")
    if not starts_json_lines(_with_plain_breaks(start)):
        return None
    format, read = _in_json(line_records(enumerate(lines, 1), collector), collector)
    return None if isinstance(format, RecordFormat) and format.whole else DetectedFile(format, read, b"")


def refuse_media(data: bytes, file: str) -> None:
    """Raise an `InputError` if the file is a picture, a video or a PDF."""
    if io.is_media(data):
        template = N_(
            "{file} is a picture, a video or a PDF, which can't be read in this way. Save screenshots as PNG, JPEG "
            "or WebP files, and add those."
        )
        raise InputError(template, file=file)


def _recognise(data: bytes, collector: Collector, *, nested: bool) -> DetectedFile:
    file = collector.file
    refuse_media(data, file)
    if data.startswith(OLD_EXCEL):
        return DetectedFile(*_in_sheets(workbook_sheets(data, file), collector), data)
    if data.startswith(io.ZIP):
        return _in_zip(data, collector, nested=nested)
    text, encoding = decode(data, file, collector.options.encoding)
    if not text.strip():
        raise InputError(N_("{file} is empty."), file=file)
    if "\ufffd" in text:
        collector.warn(UNREADABLE)
    return DetectedFile(*_in_text(text, collector), data, encoding)


def _in_zip(data: bytes, collector: Collector, *, nested: bool) -> DetectedFile:
    file = collector.file
    with io.open_zip(data, file) as archive:
        if is_workbook(archive):
            check_extent(archive, file)
            sheets = workbook_sheets(data, file)
            return DetectedFile(*_in_sheets(sheets, collector), io.without_pictures(archive, data))
        members, others = ({}, 0) if nested else io.documents(archive)
    found, refusal = {}, None
    for name, content in members.items():
        try:
            found[name] = _recognise(content, collector, nested=True)
        except InputError as error:
            refusal = refusal if refusal and isinstance(error, UnknownFormat) else error
    # Beside an app's export, any other text is something that was sent in the chat.
    exports = {name: one for name, one in found.items() if one.format not in (SHEET, RECORDS, CHAT)}
    found = _without_other_pages(exports) or found
    if not found and refusal and (len(members) == 1 or not isinstance(refusal, UnknownFormat)):
        raise refusal
    if not found:
        template = N_(
            "{file} is an archive in an unknown format, with no export or sheet in it. If it is an account's "
            "download, ask for it again in JSON with its messages. Otherwise add screenshots of the chat."
        )
        raise UnknownFormat(template, file=file)
    collector.skip(Skip.ATTACHMENT, others + len(members) - len(found))

    def read_members() -> None:
        for name, member in found.items():
            collector.member = name
            collector.start_document(name if len(found) > 1 else "")
            member.read()

    first = next(iter(found.values()))
    original = io.pack({name: member.original for name, member in found.items()})
    private = any(member.format.private for member in found.values())
    return DetectedFile(first.format, read_members, original, first.encoding, private)


def _without_other_pages(members: dict[str, DetectedFile]) -> dict[str, DetectedFile]:
    """Leave out a download's lists of posts and likes, which look just like its chats but for their names."""
    chats = {
        name
        for name, member in members.items()
        if member.format.pages and re.fullmatch(member.format.pages, name.rpartition("/")[2])
    }
    paged = {members[name].format for name in chats}
    return {name: one for name, one in members.items() if name in chats or one.format not in paged}


def _in_text(text: str, collector: Collector) -> tuple[FileFormat, Callable[[], None]]:
    head = _with_plain_breaks(text[:_HEAD_CHARACTERS])
    pages = (one for one in PAGE_FORMATS if one.claims(text)) if _WEB_PAGE.match(head) else iter(())
    format = next(pages, None) or _text_format(head)
    # These two are told by nothing but a word before a colon.
    is_loose = format in (CHAT, WHATSAPP)
    if (is_loose and is_from_a_program(head)) or ((is_loose or not format) and _is_code(head, collector)):
        template = N_(
            "{file} is in an unknown format, and looks like a program's code, log or settings. If it is a chat, "
            "paste its text."
        )
        raise UnknownFormat(template, file=collector.file)
    if format:
        return format, lambda: format.read(_with_plain_breaks(text), collector)
    if looks_like_json(head):
        return _in_json(json_records(text, collector), collector)
    if _WEB_PAGE.match(head):
        template = N_(
            "{file} is a web page or XML in an unknown format: export the chat as JSON or text, paste its text, "
            "or add screenshots of it."
        )
        raise UnknownFormat(template, file=collector.file)
    return _in_sheets([delimited_sheet(text)], collector)


def _is_code(head: str, collector: Collector) -> bool:
    # Whoever chooses a column says that it is a sheet.
    return not collector.options.columns and is_source_code(head)


def _text_format(head: str) -> TextFormat | None:
    # A message in JSON or in a sheet may quote a line of any other format.
    known = known_cells(head.partition("\n")[0])
    if head.startswith("{") or (known[0] and sum(known) > 1):
        return None
    format = next((one for one in TEXT_FORMATS if one.claims(head)), None)
    return None if format is CHAT and (looks_like_json(head) or _WEB_PAGE.match(head)) else format


def _in_json(
    records: Iterator[tuple[int, object]], collector: Collector
) -> tuple[FileFormat, Callable[[], None]]:
    head = list(islice(records, HEAD_ROWS))
    objects = [record for _, record in head if isinstance(record, dict)]
    format = next((format for record in objects for format in JSON_FORMATS if format.claims(record)), None)
    if format in (None, THREADS) and len(head) == len(objects) == 1 and (inner := unwrapped(objects[0])):
        return _in_json(enumerate(inner, 1), collector)
    if format is None and is_table(objects):
        return RECORDS, lambda: read_records(objects, chain(head, records), collector)
    if format is None:
        template = N_(
            "{file} is JSON in an unknown format. If it is from an account's download, add the whole ZIP. "
            "Otherwise save the messages as a sheet, or as threads with “id” and “messages”."
        )
        raise UnknownFormat(template, file=collector.file)
    return format, lambda: collector.each(chain(head, records), lambda record: format.read(record, collector))


def _in_sheets(sheets: Sequence[Sheet], collector: Collector) -> tuple[FileFormat, Callable[[], None]]:
    exports = [export for sheet in sheets if (export := _as_export(sheet, collector))]
    if not exports:
        return SHEET, lambda: read_sheets(sheets, collector)

    def read_exports() -> None:
        for _, read_export in exports:
            read_export()

    return exports[0][0], read_exports


def _as_export(sheet: Sheet, collector: Collector) -> tuple[FileFormat, Callable[[], None]] | None:
    for position, (_, cells) in enumerate(sheet.head):
        keys = [re.sub(r"[\s-]+", "_", folded(str(cell))) for cell in cells]
        for format in TABLE_FORMATS:
            if format.claims(dict.fromkeys(keys)):
                return format, partial(_read_rows, sheet, position, keys, format, collector)
    return None


def _read_rows(
    sheet: Sheet, position: int, keys: list[str], format: RecordFormat, collector: Collector
) -> None:
    headings = sheet.head[position][1]

    def read_row(cells: list[object]) -> None:
        # A crawler that runs again may write its headings again.
        if [str(cell).lstrip("\ufeff") for cell in cells] == headings:
            collector.skip(Skip.OUTSIDE)
        else:
            format.read(dict(zip(keys, cells, strict=False)), collector)

    collector.skip(Skip.OUTSIDE, position)
    collector.each(sheet.below(position), read_row)


def _with_plain_breaks(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")

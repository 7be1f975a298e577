"""Small builders for the files that the readers' tests open."""

import io
import json
import zipfile
from pathlib import Path

from openpyxl import Workbook

from engine.readers import ReadOptions, read
from engine.threads import EVENTS

SAMPLES = Path(__file__).parent / "samples"


def sample(name):
    return (SAMPLES / name).read_text(encoding="utf-8-sig")


def open_file(content, **options):
    """Bytes as they are, text as UTF-8, anything else as JSON."""
    if not isinstance(content, str | bytes):
        content = json.dumps(content)
    return read(content.encode() if isinstance(content, str) else content, "file", ReadOptions(**options))


def messages(content, **options):
    return [message for thread in open_file(content, **options).threads for message in thread.messages]


def said(content, **options):
    return [(message.author, message.text) for message in messages(content, **options)]


def events(content):
    markers = (marker for thread in open_file(content).threads for marker in thread.markers)
    return [(one.kind, one.author, one.subject, one.label) for one in markers if one.kind in EVENTS]


def times(content, **options):
    return [
        message.time and message.time.isoformat(" ", "minutes") for message in messages(content, **options)
    ]


def receipt(content, **options):
    return "\n".join(map(str, open_file(content, **options).receipt.lines()))


def json_lines(*records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def zipped(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def workbook(*, merged=(), cells=None, **sheets):
    """`merged` ranges and single `cells` go to the last sheet."""
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    for area in merged:
        sheet.merge_cells(area)
    for place, value in (cells or {}).items():
        sheet[place] = value
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()

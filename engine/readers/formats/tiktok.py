"""Reads the direct messages in TikTok's "Download your data", as JSON or as text."""

import re
from collections.abc import Iterator
from functools import partial

from engine.phrases import N_
from engine.readers.base import RecordFormat, TextFormat
from engine.readers.builder import Collector
from engine.readers.layouts import Layout, oldest_first
from engine.readers.values import RawRecord

_ENTRY = Layout(platform="tiktok", text="Content", name="From", time="Date")
_CHAT = r"(?:Chat History|Group Chat) with (.+?):*"
_KEY = re.compile(_CHAT)
_HEADING = re.compile(rf"^(?:>>> ?|(?=.*:\s+Date: \d)){_CHAT}[^\S\n]*$", re.MULTILINE)
_DATE = r"(?P<Date>\d{4}-\d\d-\d\d[ \xa0]\d\d?:\d\d:\d\d(?:[ \xa0]UTC)?+)"
_LINE = re.compile(rf"^{_DATE}[ \xa0](?P<From>[^:\n]+): ?", re.MULTILINE)
_OLDER = re.compile(rf"^Date: {_DATE} *\nFrom: (?P<From>.*)\nContent: ?", re.MULTILINE)
# The sections above the chats are renamed from time to time.
_LEVELS = 4


def _read_chat(name: str | None, entries: object, collector: Collector) -> None:
    read = partial(_ENTRY.read, collector=collector, thread=name, title=name)
    collector.each(oldest_first(entries, "Date"), read)


def _chats(section: RawRecord, levels: int = _LEVELS) -> Iterator[tuple[str, object]]:
    for key, value in section.items():
        if isinstance(value, list) and (chat := _KEY.fullmatch(key)):
            yield chat[1], value
        elif isinstance(value, dict) and levels:
            yield from _chats(value, levels - 1)


def _read_json(account: RawRecord, collector: Collector) -> None:
    collector.holds_more_than_chats()
    for name, entries in _chats(account):
        _read_chat(name, entries, collector)


def _read_text(text: str, collector: Collector) -> None:
    before, *parts = _HEADING.split(text)
    for name, chat in [(None, before), *zip(parts[::2], parts[1::2], strict=True)]:
        _, *cells = (_OLDER if _OLDER.match(chat.lstrip()) else _LINE).split(chat)
        rows = zip(cells[::3], cells[1::3], cells[2::3], strict=True)
        _read_chat(
            name, [{"Date": time, "From": who, "Content": said} for time, who, said in rows], collector
        )


def _claims_text(head: str) -> bool:
    opening = "\n".join(head.lstrip().split("\n", 4)[:4])
    return bool(_HEADING.search(opening) or _OLDER.match(opening))


JSON = RecordFormat(
    "tiktok-json",
    N_("TikTok JSON"),
    lambda record: next(_chats(record), None) is not None,
    _read_json,
    private=True,
)
TEXT = TextFormat("tiktok-text", N_("TikTok text"), _claims_text, _read_text, private=True)

"""Reads the XML of SMS Backup & Restore, which has all of a phone's text messages."""

import re

from engine.phrases import N_
from engine.readers.base import TextFormat
from engine.readers.builder import Collector
from engine.readers.layouts import Layout
from engine.readers.pages import Element, elements, find_all, select
from engine.threads import OWNER

_RECEIVED, _DRAFT = "1", "3"
_SENDER = select('addr[type="137"]', "address")
# The app writes an emoji as its two halves, which no parser accepts.
_HALVES = re.compile(r"&#(5[56]\d{3});&#(5[67]\d{3});")
_HIGH, _LOW = range(0xD800, 0xDC00), range(0xDC00, 0xE000)
# One number is spelled with and without its country or trunk code.
_LAST_DIGITS = 9


def _whole(halves: re.Match[str]) -> str:
    high, low = map(int, halves.groups())
    is_pair = high in _HIGH and low in _LOW
    return chr(0x10000 + ((high - _HIGH.start) << 10) + low - _LOW.start) if is_pair else halves[0]


def _box(message: Element) -> str | None:
    return message.get("type" if message.tag == "sms" else "msg_box")


def _text(message: Element) -> str:
    parts = (part.get("text", "") for part in find_all(message, 'part[ct="text/plain"]'))
    return message.attrib["body"] if message.tag == "sms" else "\n".join(parts)


_MESSAGE = Layout(
    platform="sms",
    text=_text,
    time=lambda message: message.get("date"),
    attached=lambda message: [
        ("media", None)
        for part in message.iter("part")
        if part.get("ct") not in ("text/plain", "application/smil")
    ],
    notice=lambda message: "" if _box(message) == _DRAFT else None,
)


def _read(text: str, collector: Collector) -> None:
    spellings: dict[str, str] = {}

    def number(address: str) -> str:
        digits = re.sub(r"[\s()+.-]", "", address)
        return spellings.setdefault(digits[-_LAST_DIGITS:] if digits.isdecimal() else address, address)

    def read_message(message: Element) -> None:
        others = sorted(map(number, message.attrib["address"].split("~")))
        contact = message.get("contact_name")
        contact = None if contact in ("(Unknown)", "null") else contact
        if message.tag == "mms" or _box(message) == _DRAFT:
            collector.holds_more_than_chats()
        if _box(message) != _RECEIVED:
            author, name = OWNER, None
        elif len(others) > 1:
            author, name = number(_SENDER(message) or ""), None
        else:
            author, name = others[0], contact
        chat = ", ".join(others)
        _MESSAGE.read(message, collector, thread=chat, title=contact or chat, author=author, name=name)

    collector.each(elements(_HALVES.sub(_whole, text), collector, "sms", "mms"), read_message)


SMS = TextFormat(
    "sms-backup", N_("SMS Backup & Restore"), lambda page: "<smses" in page[:5_000], _read, private=True
)

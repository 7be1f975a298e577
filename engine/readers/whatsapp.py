"""WhatsApp's "Export chat", from Android and iOS."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from engine.phrases import N_
from engine.readers.collector import Collector
from engine.readers.drafts import Attachment
from engine.readers.formats import TextFormat
from engine.readers.receipt import Skip
from engine.readers.times import CLOCK, written
from engine.readers.whatsapp_phrases import EDITED, ENCRYPTION, EVENT, PLACEHOLDERS, TITLE_EVENT

# iOS puts this before text that the app wrote.
_APP_MARK = "\u200e"
_MARKS = re.compile("[\u200e\u200f]")
_NAME_NOISE = re.compile(r"[\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_DAY = r"(?P<day>\d{1,4}(?:[./-] ?\d\d?[./-] ?\d{1,4}\.?|年\d\d?月\d\d?日))"
_GAP = r"[\u200e\u200f]?[,，]?[^\S\n]?[\u200e\u200f]?"
_HEADERS = [
    re.compile(rf"^[\u200e\u200f\ufeff]*{frame.format(stamp)}", re.MULTILINE)
    for frame in (r"\[{}\] ?", r"{} [-–] ")
    for stamp in (rf"{_DAY}{_GAP}(?P<clock>{CLOCK})", rf"(?P<clock>{CLOCK}){_GAP}{_DAY}")
]
_SENDER = re.compile(r"([^\n]{1,120}?)(?::(?: |$)|：)", re.MULTILINE)
_VIETNAMESE_PERIODS = ("SA", "CH")


class _Line(NamedTuple):
    """A system line from Android has no sender."""

    day: str
    clock: str
    sender: str | None
    text: str


def _read(text: str, collector: Collector) -> None:
    draft = collector.thread(None, "whatsapp")
    lines = list(_lines(text, collector))
    draft.title = _group_name(lines)
    if lines and lines[0].clock.endswith(_VIETNAMESE_PERIODS):
        collector.usual_day_order = "dmy"
    for line in lines:
        words, attached = _content(line.text)
        if line.sender is None or (not attached and (line.sender == draft.title or _is_system(line))):
            collector.skip(Skip.SYSTEM)
        else:
            draft.post(words, attached=attached, name=line.sender, time=written(line.day, line.clock))


def _first_header(text: str) -> re.Match[str] | None:
    found = (header.search(text, 0, 20_000) for header in _HEADERS)
    return min(filter(None, found), key=re.Match.start, default=None)


def _lines(text: str, collector: Collector) -> Iterator[_Line]:
    """A file keeps to one style of header, so a line pasted from another chat stays inside its message."""
    header = _first_header(text)
    if header is None:
        return
    collector.skip(Skip.OUTSIDE, sum(bool(line.strip()) for line in text[: header.start()].split("\n")))
    while header:
        following = header.re.search(text, header.end())
        body = text[header.end() : following.start() if following else None].rstrip()
        sender = _SENDER.match(body)
        if sender and not TITLE_EVENT.search(sender[1]):
            yield _Line(header["day"], header["clock"], _name(sender[1]), body[sender.end() :])
        else:
            yield _Line(header["day"], header["clock"], None, body)
        header = following


@lru_cache(maxsize=1024)
def _name(text: str) -> str:
    """A "~" only says that the number isn't among the phone's contacts."""
    name = " ".join(_NAME_NOISE.sub("", text).split())
    return name.removeprefix("~ ")


def _content(text: str) -> tuple[str, list[Attachment]]:
    """A placeholder is a whole first line above any caption, or follows a caption and the app's mark."""
    if text.endswith(">"):
        text = EDITED.sub("", text)
    words = _MARKS.sub("", text)
    first, _, below = words.partition("\n")
    candidates = [(first, below)]
    if _APP_MARK in text:
        caption, _, last = text.rpartition(_APP_MARK)
        candidates.append((last, _MARKS.sub("", caption)))
    for placeholder, caption in candidates:
        for kind, pattern in PLACEHOLDERS.items():
            if pattern.fullmatch(placeholder.strip()) and not (kind == "unsent" and caption.strip()):
                return caption, [(kind, placeholder)]
    return words, []


def _is_system(line: _Line) -> bool:
    """On iOS, where an event has a sender: it bears the app's mark, or is about that sender by name."""
    if ENCRYPTION.fullmatch(_MARKS.sub("", line.text)):
        return True
    marked = line.text.startswith(_APP_MARK)
    if not (marked or (line.sender and line.sender in line.text)):
        return False
    event = EVENT.fullmatch(_name(line.text))
    return event is not None and (marked or (event["subject"] == line.sender and not event["object"]))


def _group_name(lines: list[_Line]) -> str | None:
    """iOS gives the encryption notice to the group, or in a chat of two to a person, who also speaks."""
    notice = next((line for line in lines[:3] if ENCRYPTION.fullmatch(_MARKS.sub("", line.text))), None)
    if notice is None or len({line.sender for line in lines}) < 3:
        return None
    others = (line for line in lines if line.sender == notice.sender and line is not notice)
    is_silent = all(line.text.startswith(_APP_MARK) or EVENT.fullmatch(line.text) for line in others)
    return notice.sender if is_silent else None


def _claims(head: str) -> bool:
    """A file that was cut may open in the middle of a message, but a sheet's quoted cell is no chat."""
    header = _first_header(head)
    if header is None:
        return False
    before = head[: header.start()]
    return before.count("\n") < 10 and before.count('"') % 2 == 0


WHATSAPP = TextFormat("whatsapp", N_("WhatsApp chat"), _claims, _read)

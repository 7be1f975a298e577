"""Reads the HTML that DiscordChatExporter writes unless it is told otherwise."""

import re
from typing import Any

from engine.phrases import N_
from engine.readers.base import TextFormat
from engine.readers.builder import Attachment, Collector, Reaction
from engine.readers.formats.discord import is_preview
from engine.readers.pages import Element, classes_of, elements, find_all, select, text_in
from engine.readers.values import as_count

_CHAT = re.compile(r"""class=["']?chatlog__message-container\b""")
_AUTHOR = ".chatlog__author, .chatlog__system-notification-author"
_WRITTEN_TIME = select(
    ".chatlog__timestamp, .chatlog__short-timestamp, .chatlog__system-notification-timestamp", "title"
)
_NOTICE = select(".chatlog__system-notification-content")
_TEXT = select(".chatlog__content .chatlog__markdown-preserve")
_FORWARD = select(".chatlog__forwarded-content")
_ANSWERED = select(".chatlog__reply [onclick]", "onclick")
_EMOJI, _COUNT = select("img", "alt"), select(".chatlog__reaction-count")
# An id counts milliseconds from the start of 2015, which is surer than a date in the exporter's language and zone.
_FIRST_MILLISECOND, _ID_BITS, _ID_DIGITS = 1_420_070_400_000, 22, range(16, 21)


def _time(message: Element, id: str) -> object:
    if id.isdecimal() and len(id) in _ID_DIGITS:
        return (int(id) >> _ID_BITS) + _FIRST_MILLISECOND
    return _WRITTEN_TIME(message)


def _parts(message: Element) -> dict[str, Any]:
    forward = find_all(message, ".chatlog__forwarded")
    words = [_TEXT(message) or "", _FORWARD(message) if forward else ""]
    files = find_all(message, ".chatlog__attachment, .chatlog__forwarded-attachment")
    attached: list[Attachment] = [("media", None) for _ in files]
    attached += [("sticker", one.get("title")) for one in find_all(message, ".chatlog__sticker")]
    for embed in find_all(message, ".chatlog__embed"):
        said = [text_in(one) for one in find_all(embed, ".chatlog__markdown-preserve")]
        if said and not is_preview(words[0] or "", find_all(embed, ".chatlog__embed-title-link")):
            words += said
        else:
            attached.append(("media", next(iter(said), None)))
    answered = re.search(r"\d+", _ANSWERED(message) or "")
    return {
        "text": "\n".join(filter(None, words)),
        "attached": attached,
        "reactions": [
            Reaction(_EMOJI(one), people=as_count(_COUNT(one)) or 1)
            for one in find_all(message, ".chatlog__reaction")
        ],
        "reply_to": answered and answered[0],
        "forwarded_from": "" if forward else None,
    }


def _read(text: str, collector: Collector) -> None:
    draft = collector.thread(None, "discord", order="time")
    preamble: list[str] = []
    # Only the first of one person's messages in a row names them.
    sender: dict[str, Any] = {}

    def read_block(block: Element) -> None:
        if "preamble__entry" in classes_of(block):
            preamble.append(text_in(block))
            return
        for author in find_all(block, _AUTHOR)[:1]:
            sender.update(author=author.get("data-user-id"), name=text_in(author))
        id = block.get("data-message-id", "")
        if (notice := _NOTICE(block)) is not None:
            draft.notice(" ".join(notice.split()), id=id, time=_time(block, id), **sender)
        else:
            draft.post(id=id, time=_time(block, id), **sender, **_parts(block))

    collector.each(elements(text, collector, "preamble__entry", "chatlog__message-container"), read_block)
    draft.title = preamble[1].rpartition(" / ")[2] if len(preamble) > 1 else None


HTML = TextFormat("discord-html", N_("Discord HTML"), lambda page: _CHAT.search(page) is not None, _read)

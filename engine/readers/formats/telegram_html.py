"""Reads the messages.html that Telegram Desktop exports unless it is told to write JSON."""

import re
from collections.abc import Iterator

from engine.phrases import N_
from engine.readers.base import TextFormat
from engine.readers.builder import Attachment, Collector, Reaction
from engine.readers.layouts import Layout
from engine.readers.pages import Element, classes_of, elements, find_all, own_text, select, text_in
from engine.readers.receipt import Skip

_CHAT = re.compile(r"""class=["']message (?:default|service)\b""")
_STAMP = re.compile(r"(\d\d)\.(\d\d)\.(\d{4}) (\d\d:\d\d(?::\d\d)?)(?: UTC([+-]\d\d:\d\d))?")
_ANSWERED = re.compile(r"(?:messages\d*\.html)?#go_to_message(\d+)")
_TITLE, _WHEN, _LINK = select(".text"), select(".date", "title"), select(".reply_to a", "href")
_MEDIA_TITLE = select(".media_wrap .title")


def _time(message: Element) -> str | None:
    written = _WHEN(message)
    if stamp := _STAMP.fullmatch(written or ""):
        day, month, year, clock, zone = stamp.groups("")
        return f"{year}-{month}-{day}T{clock}{zone}"
    return written


def _words(message: Element) -> str:
    """Return the text, or a poll's question and choices without their votes."""
    for votes in find_all(message, ".answer .details"):
        votes.clear()
    for media in find_all(message, ".media_wrap .body > .text"):
        media.clear()
    choices = (text_in(one).removeprefix("- ") for one in find_all(message, ".media_poll .answer"))
    return "\n".join([*map(text_in, find_all(message, ".body > .text, .media_poll .question")), *choices])


def _attached(message: Element) -> list[Attachment]:
    if not find_all(message, ".media_wrap") or find_all(message, ".media_poll"):
        return []
    title = _MEDIA_TITLE(message)
    return [("sticker" if title == "Sticker" or find_all(message, ".sticker_wrap") else "media", title)]


def _reactions(message: Element) -> Iterator[Reaction]:
    for reaction in find_all(message, ".reaction"):
        emoji, count = select(".emoji")(reaction), select(".count")(reaction) or "0"
        names = [one.get("title") for one in find_all(reaction, ".initials")]
        yield from (Reaction(emoji, name=name) for name in names)
        if (others := max(int(count) if count.isdecimal() else 0, 1) - len(names)) > 0:
            yield Reaction(emoji, people=others)


_MESSAGE = Layout(
    platform="telegram",
    id=lambda message: message.get("id", "").removeprefix("message"),
    text=_words,
    time=_time,
    reply_to=lambda message: (link := _ANSWERED.fullmatch(_LINK(message) or "")) and link[1],
    attached=_attached,
    reactions=lambda message: list(_reactions(message)),
)


def _read(text: str, collector: Collector) -> None:
    chat: dict[str, str | None] = {}
    # A message that follows closely on one from the same person, or the same origin, leaves out the name.
    sender, origin = None, ""

    def read_block(block: Element) -> None:
        nonlocal sender, origin
        classes = classes_of(block)
        if "page_header" in classes:
            title = _TITLE(block)
            chat.update(title=title, thread=f"{collector.folder}/{title or ''}".strip("/"))
        elif "service" in classes and block.get("id", "").startswith("message-"):
            collector.skip(Skip.OUTSIDE)
        elif "service" in classes:
            _MESSAGE.read(block, collector, notice=text_in(block), **chat)
        else:
            is_forward = bool(find_all(block, ".forwarded.body"))
            if "joined" not in classes:
                sender, origin = None, ""
            sender = next(map(own_text, find_all(block, ".message > .body > .from_name")), sender)
            origin = next(map(own_text, find_all(block, ".forwarded.body > .from_name")), origin)
            _MESSAGE.read(
                block, collector, name=sender, forwarded_from=origin if is_forward else None, **chat
            )

    # Only <br> breaks a message's line. A break in the page beside it is layout.
    page = text.replace("<br>\n", "<br>")
    collector.each(elements(page, collector, "page_header", "message"), read_block)


TELEGRAM = TextFormat(
    "telegram-html",
    N_("Telegram HTML"),
    lambda page: "page_header" in page and _CHAT.search(page) is not None,
    _read,
    private=True,
    pages=r"messages\d*\.html",
)

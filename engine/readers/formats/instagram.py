"""Reads the message_1.html that Instagram and Facebook put in a download of one's information."""

import re
import unicodedata
from itertools import takewhile

from engine.phrases import N_
from engine.readers.base import TextFormat
from engine.readers.builder import Attachment, Collector, Reaction
from engine.readers.formats.messenger import MetaMessage, add_message
from engine.readers.pages import Element, elements, find_all, select, text_in
from engine.readers.receipt import Skip

_SENDER, _TIME = select("._a6-h"), select("._a6-o")
_TEXT = select("._a6-p > div > div:nth-child(2)")
_LATER = "._a6-p > div > div:nth-child(n+3)"
_MEDIA = "._a6-p img, ._a6-p video, ._a6-p audio, ._a6-p > div > div:nth-child(n+3) a"
# The download's other pages have the same classes, but no body that opens with an empty slot.
_CHAT = re.compile(r"""_a6-p[^<>]{0,60}>\s*<div>\s*<div>\s*</div>\s*<div""")
_REACTED_AT = re.compile(r" ?\([^()]*\d:\d\d[^()]*\)$")


def _read(text: str, collector: Collector) -> None:
    title = sender = None
    newest_first = []
    for _, block in elements(text, collector, "title", "_a6-g"):
        if block.tag == "title":
            title = title or text_in(block)
        elif not find_all(block, "._a6-p"):
            collector.skip(Skip.OUTSIDE)
        else:
            # Facebook names only the first of one person's messages in a row.
            sender = _SENDER(block) or sender
            newest_first.append(_message(block, sender or ""))
    collector.platform_ids = False
    platform = "messenger" if "facebook" in collector.member else "instagram"
    id = f"{collector.folder.rpartition('/')[2]}/{title or ''}".strip("/")
    draft = collector.thread(id, platform, title=title, order="time")
    for message in reversed(newest_first):
        add_message(draft, message)


def _message(block: Element, sender: str) -> MetaMessage:
    reactions = [_reaction(text_in(item)) for item in find_all(block, "ul._a6-q li")]
    for reacted in find_all(block, "ul._a6-q"):
        reacted.clear(keep_tail=True)
    attached: list[Attachment] = [("media", None)] if find_all(block, _MEDIA) else []
    captions = (inner.text for later in find_all(block, _LATER) for inner in later.iterdescendants("div"))
    return MetaMessage(
        sender=sender,
        time=_TIME(block),
        text=_TEXT(block) or "",
        shared=next((one for one in captions if one and one.strip()), "") if attached else "",
        attached=attached,
        reactions=reactions,
    )


def _reaction(written: str) -> Reaction:
    """Split an emoji from the name that follows it without a space."""
    written = _REACTED_AT.sub("", written)
    emoji = "".join(takewhile(lambda one: unicodedata.category(one)[0] in "SMC", written))
    return Reaction(emoji, name=written[len(emoji) :])


INSTAGRAM = TextFormat(
    "instagram-html",
    N_("Instagram or Messenger HTML"),
    lambda page: "_a6-h" in page and "_a6-o" in page and _CHAT.search(page) is not None,
    _read,
    private=True,
    pages=r"message_\d+\.html",
)

"""Reads the plain text that DiscordChatExporter writes."""

import re

from engine.phrases import N_
from engine.readers.base import TextFormat
from engine.readers.builder import Attachment, Collector
from engine.readers.dates import CLOCK
from engine.readers.formats.discord import add_untyped

_PREAMBLE = re.compile(r"(?:.*\n){0,3}?={20,} *\nGuild: .*\nChannel: (?P<channel>.*)\n")
_POSTAMBLE = re.compile(r"^={20} *=*+ *\nExported .{1,20} message\(s\)\s*=*\s*\Z", re.MULTILINE)
_DAY = r"\d{1,4}[./-] ?\w{1,4}[./-] ?\d{1,4}\.?"
_HEADER = re.compile(
    rf"(?<=[\n=]\n)\[({_DAY},?\s{CLOCK}|{CLOCK},? {_DAY})\][ \xa0](.+?)(?: \(pinned\))? ?$", re.MULTILINE
)
_BLOCK = re.compile(
    r"^\{(Attachments|Embed|Components|Stickers|Reactions|Forwarded Message)\} *$", re.MULTILINE
)
_SENT = re.compile(r"^Originally sent: .*$", re.MULTILINE)
_LINK = re.compile(r"https?://\S+|\S+_Files[/\\]\S+")


def _read(text: str, collector: Collector) -> None:
    preamble = _PREAMBLE.match(text)
    collector.thread(None, "discord", title=preamble and preamble["channel"].rpartition(" / ")[2])
    _, *cells = _HEADER.split(_POSTAMBLE.sub("", text))
    for time, name, body in zip(cells[::3], cells[1::3], cells[2::3], strict=True):
        _read_message(time, name, body, collector)


def _read_message(time: str, name: str, body: str, collector: Collector) -> None:
    words, *blocks = map(str.strip, _BLOCK.split(body))
    attached: list[Attachment] = []
    posted, reacted, origin = [], "", None
    for kind, block in zip(blocks[::2], blocks[1::2], strict=True):
        lines = [line for line in block.split("\n") if line.strip()]
        said = "\n".join(line for line in lines if not _LINK.fullmatch(line.strip()))
        if kind == "Reactions":
            reacted = block
        elif kind == "Forwarded Message":
            words, origin = f"{words}\n{_SENT.sub('', block)}".strip(), ""
        elif kind in ("Attachments", "Stickers"):
            attached += [("media" if kind == "Attachments" else "sticker", None) for _ in lines]
        # A bot's post has no text beside it. A link's preview has the link near its top.
        elif said and not words and not any(map(_LINK.fullmatch, lines[:2])):
            posted.append(said)
        else:
            attached.append(("media", said))
    text = "\n".join([words, *posted])
    add_untyped(
        collector, text, time=time, reacted=reacted, name=name, attached=attached, forwarded_from=origin
    )


TEXT = TextFormat("discord-text", N_("Discord text"), lambda head: _PREAMBLE.match(head) is not None, _read)

"""Reads the text that imessage-exporter writes, a file for each chat."""

import hashlib
import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from engine.phrases import N_
from engine.readers.base import TextFormat
from engine.readers.builder import Attachment, Collector, Draft, Reaction

_DATE = r"[A-Z][a-z]{2}[ \xa0]+\d\d?,[ \xa0]\d{4}[ \xa0]+\d\d?:\d\d:\d\d[^\S\n][AP]M"
_RECEIPT = r"(?:[ \xa0]\((?:Read|Delivered)\b.*\))? *"
# An edited message repeats its date below the sender, so only a date after a blank line starts a message.
_START = re.compile(rf"(?:\A\s*|(?<=\n\n))({_DATE})(?:{_RECEIPT}$|[ \xa0](.+))", re.MULTILINE)
_NESTED = re.compile(rf"^ {{4}}({_DATE}){_RECEIPT}\n {{4}}(.*)$", re.MULTILINE)
_MESSAGE = re.compile(rf"^{_DATE}{_RECEIPT}\n\S", re.MULTILINE)
_REACTIONS = re.compile(r"^(?:Reactions|Tapbacks): *\n(?=\S+ by |Sticker from )", re.MULTILINE)
_REACTION = re.compile(r"^(?:(\S+) by|(Sticker) from) (.+?)(?:: .*)?$", re.MULTILINE)
_EMOJI = {
    "Loved": "❤️",
    "Liked": "👍",
    "Disliked": "👎",
    "Laughed": "😂",
    "Emphasized": "‼️",
    "Questioned": "❓",
}
_FILE = re.compile(
    r"(?P<sticker>Sticker from .+: )?(?:[Aa]ttachments[/\\]|[~.]?/\w|[A-Z]:\\).*[/\\].*\.\w{2,24}|Attachment missing!"
)
_UNSENT = re.compile(r".{1,80} unsent (?:this message part|a message).{0,60}!")
_EDIT = re.compile(rf"^(?:{_DATE} |Edited .{{1,60}}? later: )")
_REMARK = re.compile(
    r"This message (?:responded to an earlier message\.|was deleted from the conversation!)"
    r"|Sent with (?:Confetti|Echo|Fireworks|Balloons|Heart|Lasers|Shooting Start?|Sparkles|Spotlight|Slam|Loud"
    r"|Gentle|Invisible Ink)"
)


def _read(text: str, collector: Collector) -> None:
    draft = collector.thread(None, "imessage", title=PurePosixPath(collector.member).stem)
    _, *cells = _START.split(text)
    # A reply stands under its parent, and again in its own place, where it is read.
    parents: dict[tuple[str, str], str] = {}
    for time, announcement, block in zip(cells[::3], cells[1::3], cells[2::3], strict=True):
        if announcement:
            draft.notice(announcement, time=time)
            continue
        own, *nested = _NESTED.split(block)
        sender, _, body = own.strip("\n").partition("\n")
        id = hashlib.sha256(f"{time}{sender}{own}".encode()).hexdigest()[:16] if nested else None
        _post(draft, body, id=id, name=sender, time=time, reply_to=parents.pop((time, sender), None))
        if id:
            parents |= dict.fromkeys(zip(nested[::3], nested[1::3], strict=True), id)


def _post(draft: Draft, body: str, **details: str | None) -> None:
    words: list[str] = []
    attached: list[Attachment] = []
    reactions: list[Reaction] = []
    for line in _without_reactions(body, reactions):
        if len(line) < 1_000 and (file := _FILE.fullmatch(line)):
            attached.append(("sticker" if file["sticker"] else "media", None))
        elif _UNSENT.fullmatch(line):
            attached.append(("unsent", None))
        elif not _REMARK.fullmatch(line.strip()):
            words.append(_EDIT.sub("", line) if _EDIT.match(body) else line)
    draft.post("\n".join(words), attached=attached, reactions=reactions, **details)


def _without_reactions(body: str, reactions: list[Reaction]) -> Iterator[str]:
    """Yield a message's lines, and put the reactions that follow each of its parts in `reactions`."""
    for number, part in enumerate(_REACTIONS.split(body)):
        is_listing = number > 0
        for line in part.split("\n"):
            if is_listing and (found := _REACTION.fullmatch(line.strip())):
                reactions.append(Reaction(_EMOJI.get(found[1], found[1] or found[2]), name=found[3]))
            else:
                is_listing = False
                yield line


def _claims(head: str) -> bool:
    return _START.search(head[:300]) is not None and _MESSAGE.search(head) is not None


IMESSAGE = TextFormat("imessage-exporter", N_("iMessage (imessage-exporter)"), _claims, _read, private=True)

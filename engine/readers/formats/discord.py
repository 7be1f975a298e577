"""Reads Discord as DiscordChatExporter saves it in JSON or CSV, and as Discord's own data package has it."""

import re
from collections.abc import Iterator
from typing import Any

from engine.phrases import N_
from engine.readers.base import RecordFormat
from engine.readers.builder import Attachment, Collector, Draft, Reaction
from engine.readers.dates import VIETNAMESE_PERIODS
from engine.readers.layouts import Layout, having, media_in, value_of
from engine.readers.values import RawRecord, as_count, as_list, as_text

# The exporter writes the types that it has no name for as numbers. All from 19 on are somebody's words.
_NOTICES = {
    *("RecipientAdd", "RecipientRemove", "Call", "ChannelNameChange", "ChannelIconChange"),
    *("ChannelPinnedMessage", "GuildMemberJoin", "ThreadCreated", *map(str, range(1, 19))),
}
_COLUMNS = {"author", "date", "content", "attachments"}
# CSV and text have no type of message, so only a message's whole text shows that Discord wrote it.
_SYSTEM = re.compile(
    r"Joined the server\.|Pinned a message\.|Started a thread\.|Left the group\."
    r"|Added .+ to the group\.|Removed .+ from the group\.|Added a recipient\.|Removed a recipient\."
    r"|Started a call(?: that lasted [\w ,.]+)?\.?|Changed the channel (?:name(?:\.|: .+)|icon\.)"
)
_COUNTED = re.compile(r"([^\s,]+)(?: \((\d{1,9})\))?")


def _read_channel(export: RawRecord, collector: Collector) -> None:
    channel = export["channel"]
    draft = collector.thread(channel.get("id"), "discord", title=channel.get("name"))
    collector.each(enumerate(as_list(export["messages"]), 1), lambda message: _read_message(message, draft))


def _read_message(message: RawRecord, draft: Draft) -> None:
    text, kind = as_text(message["content"]), as_text(message.get("type"))
    known = {
        "id": message.get("id"),
        "author": value_of(message, "author.id"),
        "name": value_of(message, "author.nickname|author.name"),
        "time": message.get("timestamp"),
    }
    if kind in _NOTICES:
        # Older versions give a channel's new name alone.
        is_bare = kind in ("ChannelNameChange", "4") and not _SYSTEM.fullmatch(text)
        draft.notice("Changed the channel name: " * is_bare + text, **known)
        return
    reactions = list(_reactions(message))
    if not (forward := message.get("forwardedMessage")):
        _post(draft, message, reactions=reactions, reply_to=value_of(message, "reference.messageId"), **known)
        return
    if text.strip():
        _post(draft, message, **known | {"id": None})
    _post(draft, forward, reactions=reactions, forwarded_from="", **known)


def _post(draft: Draft, message: RawRecord, **details: Any) -> None:
    text = as_text(message.get("content"))
    attached: list[Attachment] = [
        ("media", one.get("fileName")) for one in as_list(message.get("attachments"))
    ]
    attached += [("sticker", sticker.get("name")) for sticker in as_list(message.get("stickers"))]
    words = [text, value_of(message, "poll.question.text")]
    words += (value_of(one, "text|poll_media.text") for one in as_list(value_of(message, "poll.answers")))
    for embed in as_list(message.get("embeds")):
        fields = (field.get(key) for field in as_list(embed.get("fields")) for key in ("name", "value"))
        said = list(filter(None, [embed.get("title"), embed.get("description"), *fields]))
        if said and not is_preview(text, embed.get("url")):
            words += said
        else:
            attached.append(("media", embed.get("title")))
    draft.post("\n".join(map(as_text, filter(None, words))), attached=attached, **details)


def is_preview(text: str, link: object) -> bool:
    """Return whether an embed is Discord's preview of a link in the text, and so nothing that the sender wrote."""
    return bool(link) and "://" in text


def _reactions(message: RawRecord) -> Iterator[Reaction]:
    for reaction in as_list(message.get("reactions")):
        emoji, users = value_of(reaction, "emoji.name"), as_list(reaction.get("users"))
        yield from (Reaction(emoji, one.get("id"), value_of(one, "nickname|name")) for one in users)
        if (others := (as_count(reaction.get("count")) or 0) - len(users)) > 0:
            yield Reaction(emoji, people=others)


def add_untyped(collector: Collector, text: str, *, time: str, reacted: str = "", **details: Any) -> None:
    """Add a message of the CSV or the text export. `reacted` counts its reactions, as in "😂 (3)"."""
    if time.endswith(("AM", "PM")):
        collector.document.usual_day_order = "mdy"
    elif time.endswith(VIETNAMESE_PERIODS):
        collector.document.usual_day_order = "dmy"
    draft = collector.thread(None, "discord")
    if _SYSTEM.fullmatch(text.strip()):
        draft.notice(text, author=details.get("author"), name=details["name"], time=time)
    else:
        reactions = [Reaction(emoji, people=int(count or 1)) for emoji, count in _COUNTED.findall(reacted)]
        draft.post(text, reactions=reactions, time=time, **details)


def _read_row(row: RawRecord, collector: Collector) -> None:
    add_untyped(
        collector,
        as_text(row["content"]),
        time=as_text(row["date"]),
        reacted=as_text(row.get("reactions")),
        attached=[("media", None)] if row.get("attachments") else [],
        author=row.get("authorid"),
        name=row["author"],
    )


# The package has only what the account itself wrote, under headings in CSV and under keys in JSON.
_OWN = Layout(
    platform="discord",
    id="id|ID",
    text="contents|Contents",
    time="timestamp|Timestamp",
    attached=media_in("attachments|Attachments"),
)

JSON = RecordFormat(
    "discord-json",
    N_("Discord JSON"),
    lambda record: {"guild", "channel", "messages"} <= record.keys() and "id" not in record,
    _read_channel,
)
CSV = RecordFormat(
    "discord-csv",
    N_("Discord CSV"),
    lambda row: (
        {"authorid", "author", "date", "content"} <= row.keys() or row.keys() - {"reactions", ""} == _COLUMNS
    ),
    _read_row,
)
PACKAGE = RecordFormat(
    "discord-package",
    N_("Discord data package"),
    having("id|ID", "timestamp|Timestamp", "contents|Contents", "attachments|Attachments"),
    lambda record, collector: _OWN.read(record, collector, title=collector.folder.rpartition("/")[2]),
    private=True,
)

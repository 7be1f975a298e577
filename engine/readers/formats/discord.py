"""Reads Discord channels as DiscordChatExporter saves them, in JSON or CSV."""

import re

from engine.phrases import N_
from engine.readers.base import RecordFormat
from engine.readers.builder import Attachment, Collector
from engine.readers.receipt import Skip
from engine.readers.values import RawRecord, as_list, as_text

_SPEECH = ("Default", "Reply", 0, 19, "0", "19")
_COLUMNS = {"author", "date", "content", "attachments"}
# The CSV has no type of message, so only a row's whole text shows that Discord wrote it.
_SYSTEM = re.compile(
    r"Joined the server\.|Pinned a message\.|Started a thread\.|Left the group\."
    r"|Added .+ to the group\.|Removed .+ from the group\.|Added a recipient\.|Removed a recipient\."
    r"|Started a call(?: that lasted [\w ,.]+)?\.?|Changed the channel (?:name(?:\.|: .+)|icon\.)"
)


def _read_channel(export: RawRecord, collector: Collector) -> None:
    channel = export["channel"]
    draft = collector.thread(channel.get("id"), "discord", title=channel.get("name"))

    def read_message(message: RawRecord) -> None:
        if message.get("type", "Default") not in _SPEECH:
            collector.skip(Skip.SYSTEM)
            return
        text, author = message["content"], message.get("author") or {}
        attached: list[Attachment] = [
            ("media", f.get("fileName")) for f in as_list(message.get("attachments"))
        ]
        attached += [("sticker", sticker.get("name")) for sticker in as_list(message.get("stickers"))]
        if not text and message.get("embeds"):
            attached.append(("media", None))
        draft.post(
            text,
            attached=attached,
            id=message.get("id"),
            author=author.get("id"),
            name=author.get("nickname") or author.get("name"),
            time=message.get("timestamp"),
            reply_to=(message.get("reference") or {}).get("messageId"),
        )

    collector.each(enumerate(as_list(export["messages"]), 1), read_message)


def _read_row(row: RawRecord, collector: Collector) -> None:
    text = as_text(row["content"])
    if _SYSTEM.fullmatch(text.strip()):
        collector.skip(Skip.SYSTEM)
        return
    if as_text(row["date"]).endswith(("AM", "PM")):
        collector.document.usual_day_order = "mdy"
    collector.thread(None, "discord").post(
        text,
        attached=[("media", None)] if row.get("attachments") else [],
        author=row.get("authorid"),
        name=row["author"],
        time=row["date"],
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

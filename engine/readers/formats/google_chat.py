"""Reads the messages.json that Google Takeout has for each space and direct message of Google Chat."""

import re
from datetime import UTC
from functools import partial

from engine.phrases import N_
from engine.readers.base import RecordFormat
from engine.readers.builder import Collector, Reaction
from engine.readers.dates import WrittenTime, parse_time
from engine.readers.layouts import Layout, having, media_in, value_of
from engine.readers.values import RawRecord, as_list, as_text, first_records

_IS_MESSAGE = having("creator|message_state", "created_date|updated_date|deleted_date")
_FILES = media_in("attached_files", "original_name")
# Each language puts the zone in another place, and some spell it out.
_ZONE = re.compile(
    r"[\[(（]?(?:UTC|GMT|協定世界時|世界標準時間|协调世界时|Giờ Phối hợp Quốc tế)[\])）]?", re.IGNORECASE
)


def _time(message: RawRecord) -> object:
    written = as_text(value_of(message, "created_date|updated_date|deleted_date"))
    try:
        time = parse_time(_ZONE.sub(" ", written))
    except ValueError:
        return written
    return time._replace(clock=time.clock.replace(tzinfo=UTC)) if isinstance(time, WrittenTime) else written


_MESSAGE = Layout(
    platform="google chat",
    id="message_id",
    text="text",
    author="creator.email",
    name="creator.name",
    time=_time,
    attached=lambda message: (
        [("unsent", None)] if message.get("message_state") == "DELETED" else _FILES(message)
    ),
    reactions=lambda message: [
        Reaction(value_of(reaction, "emoji.unicode"), email)
        for reaction in as_list(message.get("reactions"))
        for email in as_list(reaction.get("reactor_emails"))
    ],
)


def _read(export: RawRecord, collector: Collector) -> None:
    read = partial(_MESSAGE.read, collector=collector, title=collector.folder.rpartition("/")[2])
    collector.each(enumerate(as_list(export["messages"]), 1), read)


GOOGLE_CHAT = RecordFormat(
    "google-chat",
    N_("Google Chat"),
    lambda record: any(map(_IS_MESSAGE, first_records(record, "messages"))),
    _read,
    private=True,
)

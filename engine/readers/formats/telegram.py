"""Reads Telegram Desktop's result.json, of one chat or of a whole account."""

from engine.phrases import N_
from engine.readers.base import RecordFormat
from engine.readers.builder import Attachment, Collector
from engine.readers.receipt import Skip
from engine.readers.values import RawRecord, as_list, as_text, first_records

_LISTS = ("chats", "left_chats")
_MEDIA = ("photo", "file", "media_type", "poll", "contact_information", "location_information")


def _read_export(export: RawRecord, collector: Collector) -> None:
    if "messages" in export:
        _read_chat(export, collector)
    else:
        chats = [chat for key in _LISTS for chat in as_list((export.get(key) or {}).get("list"))]
        collector.each(enumerate(chats, 1), lambda chat: _read_chat(chat, collector))


def _read_chat(chat: RawRecord, collector: Collector) -> None:
    id, messages = as_text(chat.get("id")), as_list(chat["messages"])
    draft = (
        collector.thread(id, "telegram", title=chat.get("name"))
        if id
        else collector.new_thread(None, "telegram")
    )
    # Only a supergroup or a channel has the same id for everyone; a private chat has the other person's.
    if not as_text(chat.get("type")).endswith(("supergroup", "channel")):
        collector.platform_ids = False

    def read_message(message: RawRecord) -> None:
        if message.get("type") == "service":
            collector.skip(Skip.SYSTEM)
            return
        draft.post(
            _text(message["text"]),
            attached=_attachments(message),
            id=message.get("id"),
            author=message.get("from_id"),
            name=message.get("from"),
            time=message.get("date_unixtime") or message.get("date"),
            reply_to=message.get("reply_to_message_id"),
        )

    collector.each(enumerate(messages, 1), read_message)


def _text(value: object) -> str:
    parts = value if isinstance(value, list) else [value]
    return "".join(as_text(part["text"] if isinstance(part, dict) else part) for part in parts)


def _attachments(message: RawRecord) -> list[Attachment]:
    if message.get("media_type") == "sticker":
        return [("sticker", message.get("sticker_emoji"))]
    if any(key in message for key in _MEDIA):
        return [("media", (message.get("poll") or {}).get("question") or message.get("file_name"))]
    return []


def _claims(record: RawRecord) -> bool:
    signs = {"from_id", "actor_id", "date_unixtime"}
    has_chats = any(isinstance(record.get(key), dict) and "list" in record[key] for key in _LISTS)
    return has_chats or any(signs & message.keys() for message in first_records(record, "messages"))


TELEGRAM = RecordFormat("telegram", N_("Telegram"), _claims, _read_export)

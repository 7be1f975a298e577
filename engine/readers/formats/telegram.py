"""Reads Telegram Desktop's result.json, of one chat or of a whole account."""

from collections.abc import Iterator

from engine.phrases import N_
from engine.readers.base import RecordFormat
from engine.readers.builder import Attachment, Collector, Reaction
from engine.readers.events import Event
from engine.readers.receipt import Skip
from engine.readers.values import RawRecord, as_count, as_list, as_text, first_records
from engine.threads import MarkerKind

_LISTS = ("chats", "left_chats")
_MEDIA = ("photo", "file", "media_type", "contact_information", "location_information")
_ACTIONS: dict[str, MarkerKind] = {
    **dict.fromkeys(("create_group", "create_channel", "edit_group_title"), "renamed"),
    **dict.fromkeys(("invite_members", "join_group_by_link", "join_group_by_request"), "joined"),
    "remove_members": "removed",
}


def _read_export(export: RawRecord, collector: Collector) -> None:
    if "messages" in export:
        _read_chat(export, collector)
    else:
        collector.holds_more_than_chats()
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
        known = {"id": message.get("id"), "time": message.get("date_unixtime") or message.get("date")}
        if message.get("type") != "service":
            draft.post(
                "\n".join(filter(None, _words(message))),
                attached=_attachments(message),
                reactions=list(_reactions(message)),
                author=message.get("from_id"),
                name=message.get("from"),
                # An answer to a message in another chat has that chat's number for it.
                reply_to=None if "reply_to_peer_id" in message else message.get("reply_to_message_id"),
                forwarded_from=_origin(message),
                **known,
            )
        elif kind := _ACTIONS.get(as_text(message.get("action"))):
            members = () if kind == "renamed" else tuple(map(as_text, as_list(message.get("members"))))
            event = Event(kind, whom=members, label=message.get("title"))
            draft.event(event, author=message.get("actor_id"), name=message.get("actor"), **known)
        else:
            collector.skip(Skip.SYSTEM)

    collector.each(enumerate(messages, 1), read_message)


def _words(message: RawRecord) -> Iterator[str]:
    """Yield all that a message says: its text, a poll or a checklist with its choices, or a long post's blocks."""
    yield _text(message.get("text"))
    for key, heading in (("poll", "question"), ("todo_list", "title")):
        if listed := message.get(key):
            yield _text(listed.get(heading))
            yield from map(_text, as_list(listed.get("answers")))
    yield from map(_text, as_list((message.get("rich_message") or {}).get("blocks")))


def _text(value: object) -> str:
    """Return the words in text that is plain, a list of pieces, or a piece with text or other pieces inside."""
    if isinstance(value, list):
        return "".join(map(_text, value))
    if not isinstance(value, dict):
        return as_text(value)
    if "text" in value:
        return _text(value["text"])
    inner = (one for held in value.values() if isinstance(held, list) for one in held)
    return "\n".join(filter(None, (_text(one) for one in inner if isinstance(one, dict))))


def _origin(message: RawRecord) -> str | None:
    """Return who wrote a forward. Words that their own writer forwards are still theirs."""
    is_own = message.get("forwarded_from_id", False) == message.get("from_id")
    return as_text(message["forwarded_from"]) if "forwarded_from" in message and not is_own else None


def _reactions(message: RawRecord) -> Iterator[Reaction]:
    for reaction in as_list(message.get("reactions")):
        emoji, named = reaction.get("emoji"), as_list(reaction.get("recent"))
        yield from (Reaction(emoji, one.get("from_id"), one.get("from")) for one in named)
        if (others := (as_count(reaction.get("count")) or 0) - len(named)) > 0:
            yield Reaction(emoji, people=others)


def _attachments(message: RawRecord) -> list[Attachment]:
    if message.get("media_type") == "sticker":
        return [("sticker", message.get("sticker_emoji"))]
    if any(key in message for key in _MEDIA) or message.get("type") == "unsupported":
        return [("media", message.get("file_name"))]
    return []


def _claims(record: RawRecord) -> bool:
    signs = {"from_id", "actor_id", "date_unixtime"}
    has_chats = any(isinstance(record.get(key), dict) and "list" in record[key] for key in _LISTS)
    return has_chats or any(signs & message.keys() for message in first_records(record, "messages"))


TELEGRAM = RecordFormat("telegram", N_("Telegram"), _claims, _read_export, private=True)

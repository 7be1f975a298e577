"""Reads the JSON of Messenger and Instagram: a download's message_1.json, and Messenger's encrypted chats."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from engine.phrases import N_
from engine.readers.base import RecordFormat
from engine.readers.builder import Attachment, Collector, Draft, Reaction
from engine.readers.events import Event, find_event
from engine.readers.layouts import oldest_first
from engine.readers.receipt import Skip
from engine.readers.values import RawRecord, as_list, as_text, first_records
from engine.threads import OWNER

_MEDIA = ("photos", "videos", "gifs", "audio_files", "files", "share", "media")
# Text that the app writes in the sender's name. Anything before it has to be that name.
_GENERATED = re.compile(
    r"(?:(?P<subject>.{1,80}?) ?)??(?:(?P<media>\b(?:sent an attachment|shared a story)\."
    r"|(?:傳送|发送)了 ?(?:1 ?[個个]|一[個个])?附件。"
    r"|が添付ファイルを送信しました。|đã gửi một (?:file|tệp) đính kèm\.)"
    r"|\b(?P<unsent>unsent a message\.?)"
    r"|\b(?:[Rr]eacted [^\sa-zA-Z]{1,12} to your message|[Ll]iked a message|[Đđ]ã thích một tin nhắn)\.?"
    r"|(?:對訊息按讚|說某則訊息讚|赞了一?条?消息|が?メッセージに「いいね！」しました)。?)"
)
_CALL_OR_PHOTO = re.compile(
    r"(?P<subject>.{1,80}?) (?:created the group|changed the group photo"
    r"|started (?:a|an) (?:audio |video )?(?:call|chat))\."
)
_OF_THE_GROUP = re.compile(r"(?:the group|群[組组聊]|グループ|nhóm).*[.。]$")
_UNSENT: Sequence[Attachment] = (("unsent", None),)


@dataclass(frozen=True, slots=True, kw_only=True)
class MetaMessage:
    """Holds a message of any of Meta's layouts. `shared` is the text of a post that it passes on."""

    sender: str
    time: object
    text: str
    shared: str = ""
    attached: Sequence[Attachment] = ()
    reactions: Sequence[Reaction] = ()
    is_notice: bool = False


def add_message(draft: Draft, message: MetaMessage) -> None:
    """Add a message, telling what its sender wrote from what the app wrote in their name."""
    sender, text, attached = message.sender, message.text.strip(), message.attached
    generated = _GENERATED.fullmatch(text) if len(text) < 150 else None
    if generated and (attached or _is_named(generated["subject"], sender)):
        if not (generated["media"] or generated["unsent"]):
            draft.tally.skipped[Skip.SYSTEM] += 1
            return
        text, attached = "", [("media", None)] if generated["media"] else _UNSENT
    elif event := _event(message, text):
        draft.event(event, name=sender, time=message.time)
        return
    elif message.is_notice or (
        (call := _CALL_OR_PHOTO.fullmatch(text)) and _is_third(call["subject"], sender)
    ):
        draft.tally.skipped[Skip.SYSTEM] += 1
        return
    if (shared := message.shared.strip()) not in text:
        text = f"{text}\n{shared}"
    draft.post(text, attached=attached, reactions=message.reactions, name=sender, time=message.time)


def _event(message: MetaMessage, text: str) -> Event | None:
    """Return the event in a line that is marked as the app's, or that tells what its own sender did to the group."""
    event = find_event(text) if message.is_notice or _OF_THE_GROUP.search(text[:300]) else None
    if event is None:
        return None
    # "You left the group." may be a reproach, but nobody tells another what they named the group.
    own = _is_third(event.who, message.sender) or (event.who == OWNER and event.kind == "renamed")
    return Event(event.kind, None, event.whom, event.label) if message.is_notice or own else None


def _is_named(subject: str | None, sender: str) -> bool:
    return subject in (None, "You", "你", "あなた", "Bạn") or _is_third(subject, sender)


def _is_third(subject: str | None, sender: str) -> bool:
    return subject == sender or subject in sender.split()


def _message(record: RawRecord, sender: object, time: object, text: object) -> MetaMessage:
    if record.get("is_unsent") or record.get("isUnsent"):
        return MetaMessage(sender=_mended(sender), time=time, text="", attached=_UNSENT)
    attached: list[Attachment] = [("media", None)] if any(record.get(key) for key in _MEDIA) else []
    if record.get("sticker"):
        attached.append(("sticker", None))
    return MetaMessage(
        sender=_mended(sender),
        time=time,
        text=_mended(text),
        shared=_mended((record.get("share") or {}).get("share_text")),
        attached=attached,
        reactions=[
            Reaction(_mended(one.get("reaction")), name=_mended(one.get("actor")))
            for one in as_list(record.get("reactions"))
        ],
        is_notice="call_duration" in record or record.get("type") in ("Call", "Subscribe", "Unsubscribe"),
    )


def _read_chat(export: RawRecord, collector: Collector) -> None:
    # The folder before the last slash changes when a chat is archived.
    id = as_text(export.get("thread_path")).rpartition("/")[2]
    draft = collector.thread(id, "messenger", title=_mended(export.get("title")), order="time")
    collector.each(
        oldest_first(export["messages"], "timestamp_ms"),
        lambda one: add_message(
            draft, _message(one, one["sender_name"], one["timestamp_ms"], one.get("content"))
        ),
    )


def _read_encrypted(export: RawRecord, collector: Collector) -> None:
    draft = collector.new_thread(None, "messenger")
    draft.title, draft.order = re.sub(r"_\d+$", "", _mended(export.get("threadName"))) or None, "time"
    collector.each(
        enumerate(as_list(export["messages"]), 1),
        lambda one: add_message(draft, _message(one, one["senderName"], one["timestamp"], one.get("text"))),
    )


def _mended(value: object) -> str:
    """Return text as it was written.

    The export escapes each byte of UTF-8 as a character of its own. Text that wasn't is left alone.
    """
    text = as_text(value)
    try:
        return text.encode("latin-1").decode()
    except UnicodeError:
        return text


def _claims(record: RawRecord) -> bool:
    return any(
        {"timestamp_ms", "sender_name"} <= message.keys() for message in first_records(record, "messages")
    )


MESSENGER = RecordFormat("messenger", N_("Messenger or Instagram"), _claims, _read_chat, private=True)
ENCRYPTED = RecordFormat(
    "messenger-encrypted",
    N_("Messenger, encrypted chat"),
    lambda record: {"threadName", "participants", "messages"} <= record.keys(),
    _read_encrypted,
    private=True,
)

"""Reads the message_1.json that Messenger and Instagram put in a download of one's information."""

import re

from engine.phrases import N_
from engine.readers.base import RecordFormat
from engine.readers.builder import Attachment, Collector
from engine.readers.receipt import Skip
from engine.readers.values import RawRecord, as_list, as_text, first_records

_MEDIA = ("photos", "videos", "gifs", "audio_files", "files", "share")
# Text that the app writes in the sender's name. Anything before it has to be that name.
_GENERATED = re.compile(
    r"(?:(?P<subject>.{1,80}?) )?(?:(?P<media>sent an attachment\.|shared a story\.)"
    r"|(?P<unsent>unsent a message\.?)|[Rr]eacted [^\sa-zA-Z]{1,12} to your message\.?|[Ll]iked a message\.?)"
)
_EVENT = re.compile(
    r"(?P<subject>.{1,80}?) (?:(?:left|joined|created) the group|(?:added|removed) .+ (?:to|from) the group"
    r"|changed the group photo|started (?:a|an) (?:audio |video )?(?:call|chat))\."
)


def _read_chat(export: RawRecord, collector: Collector) -> None:
    # The folder before the last slash changes when a chat is archived.
    id = as_text(export.get("thread_path")).rpartition("/")[2]
    draft = collector.thread(id, "messenger", title=_mended(export.get("title")), order="time")

    def read_message(message: RawRecord) -> None:
        sender, time = _mended(message["sender_name"]), message["timestamp_ms"]
        text = _mended(message.get("content")).strip()
        attached: list[Attachment] = [("media", None)] if any(message.get(key) for key in _MEDIA) else []
        if message.get("sticker"):
            attached.append(("sticker", None))
        generated = _GENERATED.fullmatch(text)
        if message.get("is_unsent"):
            text, attached = "", [("unsent", None)]
        elif generated and (attached or _is_named(generated["subject"], sender)):
            if not (generated["media"] or generated["unsent"]):
                collector.skip(Skip.SYSTEM)
                return
            text, attached = "", [("media" if generated["media"] else "unsent", None)]
        elif _is_event(message, text, sender):
            collector.skip(Skip.SYSTEM)
            return
        shared = _mended((message.get("share") or {}).get("share_text")).strip()
        if shared not in text and not message.get("is_unsent"):
            text = f"{text}\n{shared}"
        draft.post(text, attached=attached, name=sender, time=time)

    newest_first = list(enumerate(as_list(export["messages"]), 1))
    collector.each(reversed(newest_first), read_message)


def _is_event(message: RawRecord, text: str, sender: str) -> bool:
    if "call_duration" in message or message.get("type") in ("Call", "Subscribe", "Unsubscribe"):
        return True
    event = _EVENT.fullmatch(text)
    return event is not None and event["subject"] != "You" and _is_named(event["subject"], sender)


def _is_named(subject: str | None, sender: str) -> bool:
    return subject in (None, "You", sender) or subject in sender.split()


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


MESSENGER = RecordFormat("messenger", N_("Messenger or Instagram"), _claims, _read_chat)

"""Reads the chat_history.json of Snapchat's "My Data", which has all of an account's saved chats."""

import re
from functools import partial

from engine.phrases import N_
from engine.readers.base import RecordFormat
from engine.readers.builder import Attachment, Collector
from engine.readers.layouts import Layout, having, oldest_first, value_of
from engine.readers.values import RawRecord, as_text, first_records
from engine.threads import OWNER

# The history of snaps has the same keys, but never one for words.
_IS_ENTRY = having("From|To", "Media Type", "Created", "Content|Text")
# Older downloads have lists of all that was received and all that was sent. No username has a space.
_ALL_CHATS = re.compile(r"(?:Received|Sent) .+")


def _kind(entry: RawRecord) -> str:
    return as_text(entry["Media Type"]).strip().upper()


def _words(entry: RawRecord) -> object:
    return value_of(entry, "Content|Text")


def _attached(entry: RawRecord) -> list[Attachment]:
    kind = _kind(entry)
    if kind == "TEXT":
        return []
    return [("sticker" if kind == "STICKER" else "unsent" if "ERASED" in kind else "media", _words(entry))]


def _notice(entry: RawRecord) -> str | None:
    kind = _kind(entry)
    return "" if kind.startswith("STATUS") and "ERASED" not in kind else None


_ENTRY = Layout(
    platform="snapchat",
    text=lambda entry: _words(entry) if _kind(entry) == "TEXT" else None,
    name=lambda entry: entry.get("From") or (OWNER if "To" in entry else None),
    time=lambda entry: entry.get("Created(microseconds)") or entry.get("Created"),
    attached=_attached,
    notice=_notice,
)


def _read(history: RawRecord, collector: Collector) -> None:
    def read_entry(key: str, entry: RawRecord) -> None:
        chat = value_of(entry, "Conversation Title|To|From") if _ALL_CHATS.fullmatch(key) else key
        _ENTRY.read(entry, collector, thread=chat, title=entry.get("Conversation Title") or chat)

    for key, entries in history.items():
        if isinstance(entries, list):
            collector.each(oldest_first(entries, "Created"), partial(read_entry, key))


def _claims(history: RawRecord) -> bool:
    # In older downloads only a text has the key for words, and the first may come after any number of pictures.
    chats = (
        history[key] for key in history if any("Media Type" in one for one in first_records(history, key))
    )
    return any(isinstance(entry, dict) and _IS_ENTRY(entry) for entries in chats for entry in entries)


SNAPCHAT = RecordFormat("snapchat", N_("Snapchat"), _claims, _read, private=True)

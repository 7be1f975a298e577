"""Reads ConvoKit's utterances.jsonl, with the old names of its keys or the new."""

from engine.phrases import N_
from engine.readers.base import RecordFormat
from engine.readers.builder import Collector
from engine.readers.formats.reddit import DELETED
from engine.readers.values import RawRecord, as_name, as_text


def _read_utterance(record: RawRecord, collector: Collector) -> None:
    id, text = as_name(record.get("id")), as_text(record["text"])
    conversation = as_name(record["conversation_id" if "conversation_id" in record else "root"])
    parent = as_name(record.get("reply-to") or record.get("reply_to"))
    deleted = text.strip() in DELETED
    collector.platform_ids = False
    collector.thread(conversation, None, order="time").post(
        "" if deleted else text,
        attached=[("unsent", text)] if deleted else [],
        id=id,
        author=record.get("speaker", record.get("user")),
        time=record.get("timestamp"),
        reply_to=None if parent == id else parent,
        opening=id == conversation,
    )


def _claims(record: RawRecord) -> bool:
    keys = record.keys()
    return "text" in keys and bool(keys & {"speaker", "user"}) and bool(keys & {"conversation_id", "root"})


CONVOKIT = RecordFormat("convokit", N_("ConvoKit utterances"), _claims, _read_utterance)

"""Reads and writes Upstander's own format, JSON Lines with a thread on each line.

Text and ids are taken exactly as they are.
"""

from dataclasses import fields
from datetime import datetime
from typing import Any, get_args

from engine.errors import InputError
from engine.phrases import N_
from engine.readers import limits
from engine.readers.base import RecordFormat
from engine.readers.builder import Collector, Draft
from engine.readers.labels import read_severity
from engine.readers.options import ReadOptions
from engine.readers.values import RawRecord, as_count, as_flag, as_list, as_text, first_records
from engine.threads import EVENTS, Marker, MarkerKind, Message, Profile, Source, Thread

FORMAT_VERSION = 2

_DEFAULTS = {kind: [(f.name, f.default) for f in fields(kind)] for kind in (Message, Marker, Profile, Source)}
_PROFILE_COUNTS = [field.name for field in fields(Profile) if field.type == int | None]


def to_record(thread: Thread) -> dict[str, Any]:
    """Return the thread as JSON values, without the fields that hold nothing."""
    record = {
        "id": thread.id,
        "format_version": _version_needed(thread),
        "title": thread.title,
        "platform": thread.platform,
        "scenario": thread.scenario,
        "severity": thread.severity,
        "messages": [_plain(message) for message in thread.messages],
        "profiles": {author: _plain(profile) for author, profile in thread.profiles.items()} or None,
        "markers": [_plain(marker) for marker in thread.markers] or None,
        "source": _plain(thread.source) if thread.source else None,
    }
    return {key: value for key, value in record.items() if value is not None}


def _version_needed(thread: Thread) -> int:
    """Return the lowest version that holds the thread, so that older releases read all that they can.

    A reader of version 1 would take a forward for its sender's own words, and an event for a picture.
    """
    has_forwards = any(message.forwarded_from is not None for message in thread.messages)
    return 2 if has_forwards or any(marker.kind in EVENTS for marker in thread.markers) else 1


def from_record(record: RawRecord) -> Thread:
    """Return the thread that `to_record` was given, which must have had its source."""
    collector = Collector(record["id"], ReadOptions())
    _read(record, collector)
    return collector.finish(Source(**record["source"]), THREADS.title, None, b"").threads[0]


def _plain(item: Message | Marker | Profile | Source) -> dict[str, Any]:
    record = {
        name: value for name, default in _DEFAULTS[type(item)] if (value := getattr(item, name)) != default
    }
    if "time" in record:
        record["time"] = record["time"].isoformat()
    if "history" in record:
        record["history"] = list(record["history"])
    return record


def _read(record: RawRecord, collector: Collector) -> None:
    version = as_count(record.get("format_version")) or FORMAT_VERSION
    if version > FORMAT_VERSION:
        template = N_("{file} is in version {version} of the thread format: update Upstander to read it.")
        raise InputError(template, file=collector.file, version=version)
    id, messages = as_text(record["id"]), as_list(record["messages"])
    if not id:
        raise ValueError("no id")
    limits.check_message_count(collector.file, len(messages))
    collector.platform_ids = False
    draft = collector.new_thread(id, _optional(record.get("platform")))
    collector.each(enumerate(messages, 1), lambda message: _read_message(message, draft))
    draft.title = _optional(record.get("title"))
    draft.scenario = _optional(record.get("scenario"))
    draft.severity = read_severity(record.get("severity"), collector)
    for author, profile in (record.get("profiles") or {}).items():
        draft.profiles[as_text(author)] = _profile(profile or {})
    draft.markers = [_marker(marker, draft) for marker in as_list(record.get("markers"))]
    if isinstance(source := record.get("source"), dict):
        draft.source = Source(**{field.name: as_text(source.get(field.name)) for field in fields(Source)})


def _read_message(record: RawRecord, draft: Draft) -> None:
    if record["text"] is None:
        raise ValueError("no text")
    draft.keep(
        as_text(record["text"]),
        id=record.get("id"),
        author=as_text(record.get("author")) or None,
        time=record.get("time"),
        reply_to=record.get("reply_to"),
        likes=as_count(record.get("likes")),
        reposts=as_count(record.get("reposts")),
        abusive=as_flag(record.get("abusive")),
        time_guessed=bool(as_flag(record.get("time_guessed"))),
        transcribed=bool(as_flag(record.get("transcribed"))),
        forwarded_from=_optional(record.get("forwarded_from")),
    )


def _profile(record: RawRecord) -> Profile:
    posts = as_list(record.get("history"))
    values: dict[str, Any] = {
        **{key: _optional(record.get(key)) for key in ("name", "gender", "location", "description")},
        **{key: as_count(record.get(key)) for key in _PROFILE_COUNTS},
        "verified": as_flag(record.get("verified")),
        "history": tuple(as_text(post["text"] if isinstance(post, dict) else post) for post in posts),
    }
    return Profile(**values)


def _marker(record: RawRecord, draft: Draft) -> Marker:
    time = draft.time(record.get("time"))
    return Marker(
        kind=record["kind"] if record.get("kind") in get_args(MarkerKind) else "media",
        author=_optional(record.get("author")),
        time=time if isinstance(time, datetime) else None,
        after=_optional(record.get("after")),
        label=_optional(record.get("label")),
        subject=_optional(record.get("subject")),
    )


def _optional(value: object) -> str | None:
    return None if value is None else as_text(value)


def _claims(record: RawRecord) -> bool:
    messages = first_records(record, "messages")
    return "messages" in record and (
        any("text" in one for one in messages) or ("id" in record and not messages)
    )


THREADS = RecordFormat("upstander", N_("Upstander threads"), _claims, _read)

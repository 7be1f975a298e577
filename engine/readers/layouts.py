"""Declares where an export keeps each part of a message, so that most formats need no code of their own."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

from engine.readers.builder import Collector, Order
from engine.readers.values import RawRecord, as_count, as_list, as_name, as_text

# A key, a path of keys such as "author.name", several of which the first that is filled counts, as in
# "nickname|name", or a function of the record, such as `pages.select` makes.
Field = str | Callable[[Any], Any] | None


def value_of(record: Any, field: Field) -> Any:
    """Return a field's value in a record, or None if it is missing or empty."""
    if not isinstance(field, str):
        return field and field(record)
    for path in field.split("|"):
        value = record
        for key in path.split("."):
            value = None if value is None else value.get(key)
        if value is not None and value != "":
            return value
    return None


def having(*keys: str) -> Callable[[RawRecord], bool]:
    """Return a test for the records that have all of these keys, where "a|b" is either of two."""
    return lambda record: all(any(one in record for one in key.split("|")) for key in keys)


def media_in(field: Field, label: Field = None) -> Callable[[Any], list[tuple[str, object]]]:
    """Return a field of attachments: one for each item of a list, or one for any other value."""

    def attachments(record: Any) -> list[tuple[str, object]]:
        value = value_of(record, field)
        if isinstance(value, list):
            return [("media", value_of(item, label)) for item in value]
        return [("media", None)] if value else []

    return attachments


def oldest_first(records: object, time: str) -> list[tuple[int, Any]]:
    """Number a list that usually runs newest first, and turn it round if it does.

    Sorting alone would leave the messages of one second backwards.
    """
    numbered = list(enumerate(as_list(records), 1))
    times = [str(record.get(time)) for _, record in numbered if isinstance(record, Mapping)]
    return numbered if times[:1] < times[-1:] else numbered[::-1]


@dataclass(frozen=True, kw_only=True)
class Layout:
    """Says which field of a record holds each part of a message.

    `attached` gives (kind, label) pairs and `reactions` gives `Reaction`s. A record for which `notice` has a
    value is the app's own line, in those words. With `shared_ids`, a thread has the same id in everyone's
    export. An `opening` record is the post that the others comment on.
    """

    platform: str
    order: Order = "time"
    shared_ids: bool = False
    opening: bool = False

    thread: Field = None
    title: Field = None
    text: Field = None
    id: Field = None
    author: Field = None
    name: Field = None
    profile: Field = None
    time: Field = None
    reply_to: Field = None
    forwarded_from: Field = None
    likes: Field = None
    reposts: Field = None
    attached: Field = None
    reactions: Field = None
    notice: Field = None

    @cached_property
    def _fields(self) -> Sequence[tuple[str, Field]]:
        declared = ((one.name, getattr(self, one.name)) for one in fields(self) if one.default is None)
        return [(name, field) for name, field in declared if field]

    def read(self, record: Any, collector: Collector, **known: Any) -> None:
        """Add a record to its thread. `known` are the parts that stand elsewhere in the file."""
        parts = {name: value_of(record, field) for name, field in self._fields if name not in known} | known
        part = parts.get
        collector.platform_ids &= self.shared_ids
        draft = collector.thread(part("thread"), self.platform, title=part("title"), order=self.order)
        id, answered = as_name(part("id")), as_name(part("reply_to"))
        sender = {"author": part("author"), "name": part("name")}
        if part("notice") is not None:
            draft.notice(as_text(part("notice")), time=part("time"), id=id)
            return
        if part("profile") and (author := as_name(part("author"))):
            draft.profiles[author] = parts["profile"]
        draft.post(
            part("text"),
            attached=part("attached") or (),
            reactions=part("reactions") or (),
            id=id,
            time=part("time"),
            reply_to=None if answered in (id, "0") else answered,
            forwarded_from=part("forwarded_from"),
            likes=as_count(part("likes")),
            reposts=as_count(part("reposts")),
            opening=self.opening,
            **sender,
        )

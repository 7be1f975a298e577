"""Reads a Reddit page's .json listing, and Pushshift's dumps, which have the same objects one to a line."""

import re
from collections.abc import Iterator
from html import unescape

from engine.phrases import N_
from engine.readers.base import RecordFormat
from engine.readers.builder import Collector
from engine.readers.receipt import Skip
from engine.readers.values import RawRecord, as_count, as_list, as_text, opening_post

DELETED = ("[deleted]", "[removed]")

_KIND = re.compile(r"^t\d_")
_ESCAPE = re.compile(r"&(?:lt|gt|amp);")


def _read_listing(listing: RawRecord, collector: Collector) -> None:
    def read_child(child: RawRecord) -> None:
        if child["kind"] == "more":
            collector.skip(Skip.UNLOADED, as_count(child["data"].get("count")) or 1)
        else:
            _read_item(child["data"], collector)

    collector.each(enumerate(_descendants(listing), 1), read_child)


def _descendants(listing: RawRecord) -> Iterator[object]:
    """Yield a listing's comments in the page's order. Where there are no replies, `replies` is an empty string."""
    waiting = as_list(listing["data"]["children"])[::-1]
    while waiting:
        child = waiting.pop()
        yield child
        match child:
            case {"data": {"replies": {"data": {"children": list(replies)}}}}:
                waiting += reversed(replies)


def _read_item(item: RawRecord, collector: Collector) -> None:
    is_post = "body" not in item
    title = _text(item["title"]) if is_post else None
    body = _text(item.get("selftext") if is_post else item["body"])
    deleted = body.strip() in DELETED
    draft = collector.thread(_id(item["id" if is_post else "link_id"]), "reddit", title=title, order="time")
    draft.post(
        opening_post(title, None if deleted else body),
        attached=[("unsent", body)] if deleted else [],
        id=_id(item.get("id")),
        author=item.get("author"),
        time=item.get("created_utc"),
        reply_to=_id(item.get("parent_id")),
        likes=as_count(item.get("score")),
        opening=is_post,
    )


def _id(value: object) -> str:
    return _KIND.sub("", as_text(value))


def _text(value: object) -> str:
    return _ESCAPE.sub(lambda escape: unescape(escape[0]), as_text(value))


LISTING = RecordFormat(
    "reddit", N_("Reddit listing"), lambda record: record.get("kind") == "Listing", _read_listing
)
PUSHSHIFT = RecordFormat(
    "pushshift",
    N_("Reddit (Pushshift)"),
    lambda record: (
        "created_utc" in record and ("link_id" in record or {"subreddit", "title"} <= record.keys())
    ),
    _read_item,
)

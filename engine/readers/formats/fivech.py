"""Reads 5ch's .dat files, which have a post of five fields on each line.

A post's number is that of its line, whatever is skipped.
"""

import re

from engine.phrases import N_
from engine.readers.base import TextFormat
from engine.readers.builder import Collector
from engine.readers.io import numbered_lines
from engine.readers.receipt import Skip
from engine.readers.values import opening_post, text_of

_DELETED = "あぼーん"
_STAMP = re.compile(r"\d{2,4}/\d\d/\d\d\S*(?: \d\d:\d\d(?::\d\d(?:\.\d+)?)?)?")
_ID = re.compile(r"ID:([^\s?]\S*)")
_ANCHOR = re.compile(r">>(\d+)")


def _read(text: str, collector: Collector) -> None:
    draft = collector.thread(None, "5ch")

    def read_post(post: tuple[int, str]) -> None:
        number, line = post
        name, _, stamp, body, *rest = line.split("<>")
        title = text_of(rest[0]).strip() if number == 1 else None
        draft.title = draft.title or title
        if stamp.lower().startswith("over 1000"):
            collector.skip(Skip.SYSTEM)
            return
        time, id = _STAMP.search(stamp), _ID.search(stamp)
        if time is None and _DELETED in (name, body.strip()):
            draft.mark("unsent", _DELETED)
            return
        words = opening_post(title, text_of(body))
        anchor = _ANCHOR.search(words)
        draft.add(
            words,
            id=number,
            author=id[1] if id else text_of(name),
            time=time[0] if time else stamp,
            reply_to=anchor[1] if anchor else None,
        )

    collector.document.usual_day_order = "ymd"
    collector.each(((post[0], post) for post in numbered_lines(text) if post[1].strip()), read_post)
    collector.warn(N_("5ch gives people a new ID each day, so one person can appear as several."))


def _claims(head: str) -> bool:
    lines = [line.split("<>") for line in head.split("\n", 3)[:3]]
    return any(len(fields) >= 5 and _STAMP.match(fields[2]) for fields in lines)


FIVECH = TextFormat("5ch", N_("5ch thread"), _claims, _read)

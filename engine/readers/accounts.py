"""Takes the chosen chats out of an account's download, so that a child's other conversations are never stored.

It also joins the pages into which an app has cut one long chat.
"""

import hashlib
import json
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from engine.errors import InputError
from engine.phrases import N_
from engine.readers import io
from engine.readers.builder import are_parts, joined
from engine.readers.formats.thread_format import to_record
from engine.readers.receipt import ParsedFile, Receipt, Skip
from engine.readers.registry import PAGE_FORMATS
from engine.threads import Source, Thread

_NAMES_SHOWN = 4


class ChatsNeeded(InputError):
    """An account's download has several chats, and nobody has said which to store."""

    def __init__(self, parsed: ParsedFile) -> None:
        template = N_("{file} holds {count} chats: choose those to add, so that the others aren't stored.")
        super().__init__(template, file=parsed.source.file, count=len(parsed.threads))


def needs_choice(parsed: ParsedFile) -> bool:
    """Return whether a worker must say which of the file's chats to store."""
    return parsed.account is not None and len(parsed.threads) > 1


def storable(parsed: ParsedFile) -> ParsedFile:
    """Return the file as it may be stored, or raise `ChatsNeeded`."""
    if needs_choice(parsed):
        raise ChatsNeeded(parsed)
    return choose(parsed, [0]) if parsed.account else parsed


@dataclass(frozen=True, kw_only=True)
class Outline:
    """Tells a chat from the others without showing what anyone wrote. `people` are the first few who write."""

    title: str
    people: str
    messages: int
    last: datetime | None


def outline(thread: Thread) -> Outline:
    """Return what a worker sees of a chat when choosing."""
    authors = dict.fromkeys(message.author for message in thread.messages if message.author)
    names = [thread.name_of(author) for author in authors]
    return Outline(
        title=thread.title or thread.id,
        people=", ".join(names[:_NAMES_SHOWN]) + "…" * (len(names) > _NAMES_SHOWN),
        messages=len(thread.messages),
        last=thread.messages[-1].time,
    )


def chats_called(parsed: ParsedFile, wanted: Iterable[str]) -> list[int]:
    """Return the places of the chats with these numbers, counted from 1, or else these titles or ids."""
    places = []
    for name in wanted:
        if name.isdecimal() and len(name) < 9 and 1 <= int(name) <= len(parsed.threads):
            places.append(int(name) - 1)
            continue
        found = [
            place
            for place, thread in enumerate(parsed.threads)
            if name.casefold() in (thread.id.casefold(), (thread.title or "").casefold())
        ]
        if len(found) != 1:
            template = "{file} has {count} chats called “{name}”: give the chat's number instead."
            raise InputError(template, file=parsed.source.file, count=len(found), name=name)
        places += found
    return places


def choose(parsed: ParsedFile, places: Collection[int]) -> ParsedFile:
    """Return a file with only the threads at these places, and with nothing of the others in its original.

    A member that holds nothing else is kept as it is. A chat that shares a member with something that wasn't
    chosen is kept in the thread format.
    """
    account, chosen = parsed.account, sorted(set(places))
    assert account is not None
    others = [account.members[place] for place in set(range(len(parsed.threads))).difference(chosen)]
    barred = account.unkept.union(*others)
    if not barred:
        return replace(parsed, account=None)
    whole = {member for place in chosen for member in account.members[place]} - barred
    kept = io.members_of(parsed.original, whole) if whole else {}
    if shared := [parsed.threads[place] for place in chosen if account.members[place] & barred]:
        records = (to_record(replace(thread, source=None)) for thread in shared)
        kept["chats.jsonl"] = "".join(json.dumps(one, ensure_ascii=False) + "\n" for one in records).encode()
    threads = tuple(parsed.threads[place] for place in chosen)
    receipt = _recounted(parsed.receipt, threads)
    receipt = replace(
        receipt,
        skipped={**receipt.skipped, **({Skip.UNCHOSEN: len(others)} if others else {})},
        # A member's name is often that of the other person in its chat.
        warnings=tuple(one for one in receipt.warnings if "document" not in one.params),
    )
    return _with_extract(replace(parsed, threads=threads, receipt=receipt, account=None), kept)


def join_pages(files: Iterable[ParsedFile]) -> Iterator[ParsedFile]:
    """Yield the files, with each run of pages of one chat, such as messages.html and messages2.html, as one."""
    run: list[ParsedFile] = []
    for parsed in files:
        if run and not _continues(run, parsed):
            yield _as_one(run)
            run = []
        if _is_page(parsed):
            run.append(parsed)
        else:
            yield parsed
    if run:
        yield _as_one(run)


def _is_page(parsed: ParsedFile) -> bool:
    pages = next((one.pages for one in PAGE_FORMATS if one.name == parsed.source.reader), None)
    return bool(pages and len(parsed.threads) == 1 and re.fullmatch(pages, parsed.source.file))


def _continues(run: Sequence[ParsedFile], parsed: ParsedFile) -> bool:
    first = run[0]
    return (
        _is_page(parsed)
        and (parsed.source.reader, parsed.threads[0].title) == (first.source.reader, first.threads[0].title)
        and all(page.source.file != parsed.source.file for page in run)
        and are_parts(first.threads[0], parsed.threads[0])
    )


def _as_one(pages: Sequence[ParsedFile]) -> ParsedFile:
    first, *rest = pages
    if not rest:
        return first
    threads = (joined(*(page.threads[0] for page in pages)),)
    skipped = {why: sum(page.receipt.skipped.get(why, 0) for page in pages) for why in Skip}
    warnings = [warning for page in pages for warning in page.receipt.warnings]
    receipt = replace(
        _recounted(first.receipt, threads),
        skipped={why: count for why, count in skipped.items() if count},
        warnings=tuple({str(warning): warning for warning in warnings}.values()),
    )
    parts = tuple(page.source for page in rest)
    whole = replace(first, threads=threads, receipt=receipt, account=None, parts=parts)
    return _with_extract(whole, {page.source.file: page.original for page in pages})


def _recounted(receipt: Receipt, threads: Sequence[Thread]) -> Receipt:
    counted = Receipt.of(threads, format=receipt.format)
    counts = ("threads", "messages", "people", "markers", "events", "first", "last")
    return replace(receipt, **{name: getattr(counted, name) for name in counts})


def _with_extract(parsed: ParsedFile, members: dict[str, bytes]) -> ParsedFile:
    original, source = io.pack(members), parsed.source
    name = f"{source.file.rpartition('.')[0] or source.file}.extract.zip"
    extract = Source(file=name, hash=hashlib.sha256(original).hexdigest(), reader=source.reader)
    return replace(parsed, original=original, extract=extract)

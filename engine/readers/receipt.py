"""Defines the result of reading a file: its threads, and a receipt of what was read, skipped and guessed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import Enum
from typing import Any, Self

from engine.assessments import Assessment
from engine.phrases import N_, Phrase
from engine.readers.io import ENCODINGS, UNREADABLE
from engine.readers.options import DayOrder
from engine.threads import EVENTS, Source, Thread, instant

DAY_ORDERS: dict[DayOrder, str] = {
    "dmy": N_("day, month, year"),
    "mdy": N_("month, day, year"),
    "ymd": N_("year, month, day"),
}


class Skip(Enum):
    """Gives the reason why something in a file is not among its messages."""

    SYSTEM = N_("System lines skipped: {count}")
    BLANK = N_("Records without text skipped: {count}")
    REPEAT = N_("Repeated records skipped: {count}")
    BROKEN = N_("Broken records skipped: {count} (line or record {places})")
    OUTSIDE = N_("Lines outside the conversation skipped: {count}")
    QUOTED = N_("Lines that quote another person skipped: {count}")
    UNLOADED = N_("Comments that the export left out: {count}")
    EMPTY_THREAD = N_("Threads without any text skipped: {count}")
    UNLABELLED = N_("Records without a label, left out: {count}")
    UNCHOSEN = N_("Other chats, neither added nor kept: {count}")
    ATTACHMENT = N_("Other files in the archive, neither read nor kept: {count}")


@dataclass(frozen=True, kw_only=True)
class Guesses:
    """Records what the file left open and the reader filled in. `ReadOptions` can change each guess."""

    day_order: DayOrder | None = None
    year: int | None = None
    estimated_times: int = 0
    names: bool = False

    def lines(self) -> list[Phrase]:
        """Return a sentence for each guess."""
        lines = []
        if self.day_order:
            order = Phrase(DAY_ORDERS[self.day_order])
            lines.append(Phrase(N_("Guessed: dates are written as {order}."), {"order": order}))
        if self.year:
            lines.append(Phrase(N_("Guessed: dates without a year start in {year}."), {"year": self.year}))
        if self.estimated_times:
            template = N_("Guessed: times estimated from words such as “2 months ago”: {count}")
            lines.append(Phrase(template, {"count": self.estimated_times}))
        if self.names:
            lines.append(
                Phrase(N_("Guessed: where each name ends. Check the names that have a space in them."))
            )
        return lines


@dataclass(frozen=True, kw_only=True)
class Receipt:
    """Tells a person what was read from a file.

    `places` are the first few broken records. `headings` and `columns` are a sheet's, as it was read.
    `has_headings` is how its first row was taken, where that was open to doubt.
    """

    format: str
    threads: int
    messages: int
    people: int
    markers: int
    first: datetime | None
    last: datetime | None
    events: int = 0
    encoding: str | None = None
    skipped: Mapping[Skip, int] = field(default_factory=dict)
    places: tuple[int, ...] = ()
    guesses: Guesses = Guesses()
    warnings: tuple[Phrase, ...] = ()
    headings: tuple[str, ...] = ()
    columns: Mapping[str, str] = field(default_factory=dict)
    has_headings: bool | None = None

    @classmethod
    def of(cls, threads: Sequence[Thread], **details: Any) -> Self:
        """Return a receipt with the counts and the time span of these threads."""
        times = [message.time for thread in threads for message in thread.messages if message.time]
        are_events = [marker.kind in EVENTS for thread in threads for marker in thread.markers]
        return cls(
            threads=len(threads),
            messages=sum(len(thread.messages) for thread in threads),
            people=len({message.author for thread in threads for message in thread.messages} - {None}),
            markers=are_events.count(False),
            events=are_events.count(True),
            first=min(times, key=instant, default=None),
            last=max(times, key=instant, default=None),
            **details,
        )

    @classmethod
    def of_rows(cls, format: str, texts: Sequence[str], **details: Any) -> Self:
        """Return a receipt for a table of separate messages, which has no threads, people or times."""
        receipt = cls.of((), format=format, **details)
        damage = (Phrase(UNREADABLE),) if any("\ufffd" in text for text in texts) else ()
        skipped = {why: count for why, count in receipt.skipped.items() if count}
        return replace(receipt, messages=len(texts), skipped=skipped, warnings=receipt.warnings + damage)

    def lines(self) -> list[Phrase]:
        """Return the whole receipt: its summary, then its remarks."""
        return [*self.summary(), *self.remarks()]

    def remarks(self) -> list[Phrase]:
        """Return the lines on what was skipped or guessed, and the warnings."""
        return [*self.skips(), *self.guesses.lines(), *self.warnings]

    def summary(self) -> list[Phrase]:
        """Return the lines on the format, the counts and the time span."""
        name = Phrase(self.format)
        counts = N_("Threads: {threads} · Messages: {messages} · People: {people}")
        lines = [
            Phrase(N_("Format: {format}"), {"format": name}),
            Phrase(
                counts if self.threads else N_("Messages: {messages}"),
                {"threads": self.threads, "messages": self.messages, "people": self.people},
            ),
        ]
        lines += self.unusual_encoding()
        if self.first and self.last:
            span = {"first": f"{self.first:%Y-%m-%d %H:%M}", "last": f"{self.last:%Y-%m-%d %H:%M}"}
            lines.append(Phrase(N_("From {first} to {last}"), span))
        if self.markers:
            template = N_("Stickers, media and unsent messages, kept as markers: {count}")
            lines.append(Phrase(template, {"count": self.markers}))
        if self.events:
            template = N_("Joinings, leavings, removals, new names and reactions, kept as events: {count}")
            lines.append(Phrase(template, {"count": self.events}))
        return lines

    def unusual_encoding(self) -> list[Phrase]:
        """Return a line that names the encoding, unless that is UTF-8."""
        if self.encoding in (None, "utf-8"):
            return []
        encoding = Phrase(ENCODINGS[self.encoding]) if self.encoding in ENCODINGS else self.encoding
        return [Phrase(N_("Encoding: {encoding}"), {"encoding": encoding})]

    def skips(self) -> list[Phrase]:
        """Return a line for each kind of thing that was skipped."""
        places = ", ".join(map(str, self.places))
        if self.skipped.get(Skip.BROKEN, 0) > len(self.places):
            places += "…"
        return [Phrase(why.value, {"count": count, "places": places}) for why, count in self.skipped.items()]


@dataclass(frozen=True, kw_only=True)
class Account:
    """Says which `members` of an account's download hold each of its threads. A lone file is the member "".

    The `unkept` members also hold something that is in no thread, and that must not be stored.
    """

    members: tuple[frozenset[str], ...]
    unkept: frozenset[str]


@dataclass(frozen=True, kw_only=True)
class ParsedFile:
    """Holds the threads of one file, with its receipt and its evidence.

    With `platform_ids`, a thread's id names the same thread in any file from its platform; otherwise it means
    something only in this file. `original` is the text to keep as evidence: the file itself, less any media
    in it. `source.hash` is that of the whole file as it came. `pictures` are the screenshots that the text
    was transcribed from: their hashes are evidence, and `kept_pictures` has the bytes of any that a worker
    chose to keep. A batch's output has no `original`, and comes with `assessments`, one for each thread.

    A file with an `account` can't be stored until `accounts.choose` has left only the chats that are wanted.
    Its `original` may then be an `extract`, under a name and a hash of its own. `parts` are the other files of
    a chat that came in several.
    """

    threads: tuple[Thread, ...]
    receipt: Receipt
    source: Source
    platform_ids: bool
    original: bytes = field(repr=False)
    pictures: tuple[Source, ...] = ()
    kept_pictures: tuple[bytes, ...] = field(default=(), repr=False)
    assessments: tuple[Assessment, ...] = ()
    account: Account | None = None
    extract: Source | None = None
    parts: tuple[Source, ...] = ()

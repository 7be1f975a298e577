"""Gathers the messages that a reader finds in a file, and builds threads from them."""

import hashlib
import re
import sys
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from itertools import groupby, pairwise
from operator import itemgetter
from typing import Any, Literal, NamedTuple

from engine.errors import InputError
from engine.phrases import N_, Phrase
from engine.readers import limits
from engine.readers.dates import Calendar, WrittenTime, parse_time
from engine.readers.events import Event, find_event
from engine.readers.options import DayOrder, ReadOptions, UnknownFormat
from engine.readers.receipt import DAY_ORDERS, Account, Guesses, ParsedFile, Receipt, Skip
from engine.readers.values import as_name, as_text
from engine.threads import Marker, MarkerKind, Message, Profile, Severity, Source, Thread, instant

Time = datetime | WrittenTime | None
Attachment = tuple[MarkerKind, object]
# As in the file; the same, but a reply never before what it answers; or that, after sorting by time;
# by time, for a sheet that someone may have sorted; or as in the file unless that plainly runs newest first.
Order = Literal["file", "replies", "time", "sheet", "reversible"]


class Reaction(NamedTuple):
    """Holds an emoji on a message, with who chose it or, where the export only counts them, how many did."""

    emoji: object
    author: object = None
    name: object = None
    people: int = 1


@dataclass(slots=True, kw_only=True)
class DraftEntry:
    """Holds one message of a draft or, with `kind`, a marker whose `text` is its label.

    An `enclosed` marker came with a message.
    """

    text: str
    kind: MarkerKind | None = None
    id: str | None = None
    author: str | None = None
    time: Time = None
    reply_to: str | None = None
    likes: int | None = None
    reposts: int | None = None
    abusive: bool | None = None
    time_guessed: bool = False
    transcribed: bool = False
    forwarded_from: str | None = None
    subject: str | None = None
    opening: bool = False
    enclosed: bool = False

    @property
    def moment(self) -> datetime | None:
        """Return the time if it is fully resolved, and otherwise None."""
        return self.time if isinstance(self.time, datetime) else None


@dataclass
class Omissions:
    """Counts what the threads of one file leave out."""

    file: str
    skipped: Counter[Skip] = field(default_factory=Counter)
    unread_times: int = 0
    unread_example: str = ""

    def unread_time(self, written: object) -> None:
        """Count a time that couldn't be read, and keep the first as an example."""
        self.unread_times += 1
        self.unread_example = self.unread_example or str(written)[:40]


@dataclass(kw_only=True)
class Draft:
    """Collects the entries of a thread while its file is being read.

    `id` is None until the first message gives it a fingerprint. `document` numbers the member of an archive,
    or the worksheet, in which it began, and `members` names all those of an archive that it is in.
    """

    tally: Omissions
    id: str | None = None
    title: str | None = None
    platform: str | None = None
    scenario: str | None = None
    severity: Severity | None = None
    source: Source | None = None
    order: Order = "file"
    document: int = 0
    members: set[str] = field(default_factory=set)
    entries: list[DraftEntry] = field(default_factory=list)
    profiles: dict[str, Profile] = field(default_factory=dict)
    markers: list[Marker] = field(default_factory=list)
    _known: dict[str, DraftEntry] = field(default_factory=dict)
    _repeating: bool = False
    message_count: int = 0

    def add(self, text: object, *, author: object = None, name: object = None, **details: Any) -> None:
        """Add a message from an export, with \\n for its line breaks and its ends trimmed."""
        words = as_text(text).replace("\r\n", "\n").replace("\r", "\n").strip()
        if words.strip("\u200b\u200e\u200f\ufeff"):
            self.keep(words, author=self._participant(author, name), **details)
        else:
            self.tally.skipped[Skip.BLANK] += 1

    def post(
        self,
        text: object,
        *,
        attached: Sequence[Attachment],
        reactions: Iterable[Reaction] = (),
        id: object = None,
        **details: Any,
    ) -> None:
        """Add a record that may have text, attachments or both, and the reactions to it."""
        has_text = bool(as_text(text).strip())
        count, entries = self.message_count, len(self.entries)
        if has_text or not attached:
            self.add(text, id=id, **details)
        if self.message_count > count or not has_text:
            for number, (kind, label) in enumerate(attached):
                self.mark(kind, label, id=None if has_text or number else id, enclosed=has_text, **details)
        for emoji, author, name, people in reactions if len(self.entries) > entries else ():
            label = as_text(emoji) + (f" ×{people}" if people > 1 else "")
            answered = details.get("reply_to")
            self.mark("reaction", label, author=author, name=name, reply_to=answered, enclosed=True)

    def notice(self, line: str, **details: Any) -> None:
        """Keep an app's own line as a marker if it tells of an event, and count any other as skipped."""
        if event := find_event(line):
            self.event(event, **details)
        else:
            self.tally.skipped[Skip.SYSTEM] += 1

    def event(
        self, event: Event, *, author: object = None, name: object = None, id: object = None, **details: Any
    ) -> None:
        """Add a marker for each person whom an event befell. `author` and `name` did it, unless it says who."""
        doer = {"author": author, "name": name} if event.who is None else {"name": event.who}
        kind, subjects = event.kind, event.whom
        if subjects == (doer["name"],):
            kind, subjects = "left" if kind == "removed" else kind, ()
        for number, subject in enumerate(subjects or [None]):
            details |= {"id": None if number else id, "enclosed": number > 0}
            self.mark(kind, event.label, subject=self._participant(None, subject), **doer, **details)

    def mark(
        self,
        kind: MarkerKind,
        label: object = None,
        *,
        author: object = None,
        name: object = None,
        **details: Any,
    ) -> None:
        """Add a marker for a sticker, a media file, an unsent message or an event."""
        self.keep(as_text(label).strip(), kind=kind, author=self._participant(author, name), **details)

    def keep(
        self, text: str, *, id: object = None, time: object = None, reply_to: object = None, **details: Any
    ) -> None:
        """Add an entry with its text exactly as given, unless it repeats an earlier record."""
        entry = DraftEntry(
            text=text,
            id=as_text(id) or None,
            time=self.time(time),
            reply_to=as_text(reply_to) or None,
            **details,
        )
        self.admit(entry)

    def admit(self, entry: DraftEntry) -> None:
        """Append an entry after checking the limits. Repeats, and whatever came with them, are left out."""
        limits.check_message_length(self.tally.file, len(entry.text))
        # Reddit, and every file made from it, gives this one name to all the accounts that are gone.
        if entry.author == "[deleted]":
            entry.author = None
        if not entry.enclosed:
            first = entry if entry.id is None else self._known.setdefault(entry.id, entry)
            self._repeating = first is not entry and _same_record(first, entry)
            if self._repeating:
                self.tally.skipped[Skip.REPEAT] += 1
        if not self._repeating:
            self.message_count += entry.kind is None
            limits.check_message_count(self.tally.file, self.message_count)
            self.entries.append(entry)

    def time(self, value: object) -> Time:
        """Parse a time. One that can't be read is reported and gives None, so its message is still kept."""
        try:
            return parse_time(value)
        except ValueError:
            self.tally.unread_time(value)
            return None

    def finish(self, source: Source) -> Thread | None:
        """Build the thread, or return None if it has no message. Its times must be resolved first."""
        messages: list[Message] = []
        markers = list(self.markers)
        taken = set(self._known)
        repeats: Counter[str] = Counter()
        ids = self._ids_by_name()
        for entry in self._in_order():
            if entry.kind:
                markers.append(
                    Marker(
                        kind=entry.kind,
                        author=ids.get(entry.author, entry.author),
                        time=entry.moment,
                        after=messages[-1].id if messages else None,
                        label=entry.text or None,
                        subject=ids.get(entry.subject, entry.subject),
                    )
                )
                continue
            id = base = entry.id or _fingerprint(entry)
            if self._known.get(base) is not entry:
                while id in taken:
                    repeats[base] += 1
                    id = f"{base}-{repeats[base] + 1}"
                taken.add(id)
            messages.append(_message(id, entry))
        if not messages:
            return None
        return Thread(
            id=self.id or "t" + _fingerprint(next(entry for entry in self.entries if not entry.kind)),
            messages=tuple(messages),
            title=self.title,
            platform=self.platform,
            scenario=self.scenario,
            severity=self.severity,
            profiles=self.profiles,
            markers=tuple(markers),
            source=self.source or source,
        )

    def _participant(self, author: object, name: object) -> str | None:
        """Return the author's stable id where there is one, and otherwise their name."""
        id, shown = as_name(author), as_name(name)
        if id and shown and shown != id and id not in self.profiles:
            self.profiles[id] = Profile(name=shown)
        # One person is one string, whichever way a keyboard spelled the accents and spaces of their name.
        key = unicodedata.normalize("NFC", id or shown or "").replace("\xa0", " ")
        return sys.intern(key) or None

    def _ids_by_name(self) -> dict[str | None, str]:
        """Return the author of each name that only one has, since an event gives people's names alone."""
        named = Counter(profile.name for profile in self.profiles.values())
        return {
            profile.name: id
            for id, profile in self.profiles.items()
            if profile.name and named[profile.name] == 1 and profile.name not in self.profiles
        }

    def _in_order(self) -> list[DraftEntry]:
        entries = self.entries
        if self.order in ("sheet", "reversible"):
            return _oldest_first(entries, sure_dates=self.order == "sheet")
        if self.order == "time" and all(entry.moment or entry.opening or entry.kind for entry in entries):
            entries = _by_time(entries)
        entries = sorted(entries, key=lambda entry: not entry.opening)
        return entries if self.order == "file" else _parents_first(entries)


def _by_time(entries: list[DraftEntry]) -> list[DraftEntry]:
    """Sort entries by time. One without a time, such as a reaction, stays behind the one before it."""
    times = [0.0]
    for entry in entries:
        times.append(instant(entry.moment) if entry.moment else times[-1])
    return [entry for _, entry in sorted(zip(times[1:], entries, strict=True), key=itemgetter(0))]


def _oldest_first(entries: list[DraftEntry], *, sure_dates: bool) -> list[DraftEntry]:
    """Turn round rows that run newest first, and sort any others if each has a full time.

    Without `sure_dates`, one step back in time may be a chat that runs past midnight.
    """
    moments = [entry.moment for entry in entries if entry.moment]
    times = list(map(instant, moments))
    if len(set(times)) > (1 if sure_dates else 2) and all(
        first >= second for first, second in pairwise(times)
    ):
        return entries[::-1]
    # A date without a time of day reads as midnight, which says nothing about the row's place in that day.
    at_midnight = {moment.time() == datetime.min.time() for moment in moments}
    if not sure_dates or len(times) < len(entries) or len(at_midnight) > 1:
        return entries
    return [entry for _, entry in sorted(zip(times, entries, strict=True), key=itemgetter(0))]


def _parents_first(entries: list[DraftEntry]) -> list[DraftEntry]:
    unplaced: set[str | None] = {entry.id for entry in entries if entry.id}
    waiting: dict[str | None, list[DraftEntry]] = defaultdict(list)
    placed = []
    for entry in entries:
        if entry.reply_to in unplaced:
            waiting[entry.reply_to].append(entry)
            continue
        ready = [entry]
        while ready:
            placed.append(ready.pop())
            unplaced.discard(placed[-1].id)
            ready += reversed(waiting.pop(placed[-1].id, []))
    # Replies that answer each other in a circle have no first.
    return placed + [entry for replies in waiting.values() for entry in replies]


def _same_record(first: DraftEntry, second: DraftEntry) -> bool:
    # Two downloads estimate different times for one comment.
    same_time = first.time == second.time or (first.time_guessed and second.time_guessed)
    return same_time and (first.author, first.text) == (second.author, second.text)


def _fingerprint(entry: DraftEntry) -> str:
    """Return an id made from a message's author, time and text.

    It leaves out the year and which number is the month, so that changing a guess changes no id.
    """
    when = ""
    if moment := entry.moment:
        moment = moment.astimezone(UTC) if moment.tzinfo else moment
        when = f"{moment.month + moment.day} {moment.month * moment.day} {moment.hour} {moment.minute}"
    return hashlib.sha256(f"{entry.author or ''}\0{when}\0{entry.text}".encode()).hexdigest()[:16]


def _message(id: str, entry: DraftEntry) -> Message:
    return Message(
        id=id,
        text=entry.text,
        author=entry.author,
        time=entry.moment,
        reply_to=entry.reply_to,
        likes=entry.likes,
        reposts=entry.reposts,
        abusive=entry.abusive,
        time_guessed=entry.time_guessed,
        transcribed=entry.transcribed,
        forwarded_from=entry.forwarded_from,
    )


@dataclass
class Document:
    """Describes a part of a file whose dates are settled apart: a member of an archive, or a worksheet.

    A file of one part has no `name` for it. `usual_day_order` is the one that its language or exporter writes.
    """

    name: str = ""
    usual_day_order: DayOrder | None = None


_PLACES_SHOWN = 10
_ROUNDED_ID = re.compile(r"\d\.\d+E\+\d+", re.IGNORECASE)


class Collector:
    """Receives the threads that a reader finds in one file, and what the reader skips or guesses.

    `member` is the path of the archive's member that is being read, or "" in any other file.
    """

    def __init__(self, file: str, options: ReadOptions) -> None:
        self.file = file
        self.options = options
        self.platform_ids = True
        self.member = ""
        self.documents = [Document()]
        self.guessed_year: int | None = None
        self.guessed_names = False
        self.estimated_times = 0
        self.headings: tuple[str, ...] = ()
        self.columns: Mapping[str, str] = {}
        self.has_headings: bool | None = None
        self._tally = Omissions(file)
        self._drafts: list[Draft] = []
        self._by_id: dict[tuple[str | None, str | None], Draft] = {}
        self._places: list[int] = []
        self._unkept: set[str] = set()
        self._held: list[set[str]] = []
        self._warnings: list[Phrase] = []

    def thread(
        self, id: object, platform: str | None, *, title: object = None, order: Order = "file"
    ) -> Draft:
        """Return the draft of the thread with this id, opening it when it is first asked for."""
        key = (platform, as_name(id))
        if key not in self._by_id:
            self._by_id[key] = self.new_thread(key[1], platform)
            self._by_id[key].order = order
        draft = self._by_id[key]
        draft.title = draft.title or as_name(title)
        draft.members.add(self.member)
        return draft

    def new_thread(self, id: str | None, platform: str | None) -> Draft:
        """Open a new draft, even if another has the same id."""
        if id is None:
            self.platform_ids = False
        elif _ROUNDED_ID.fullmatch(id):
            self.platform_ids = False
            self.warn(
                N_("A spreadsheet program has rounded the long ids, so separate threads may be joined.")
            )
        self._drafts.append(self._draft(id, platform))
        self._drafts[-1].document = len(self.documents) - 1
        self._drafts[-1].members.add(self.member)
        return self._drafts[-1]

    @property
    def folder(self) -> str:
        """Return the folder of the archive's member that is being read."""
        return self.member.rpartition("/")[0]

    def holds_more_than_chats(self) -> None:
        """Note that the member being read has pictures or an account's other data, and must not be kept whole."""
        self._unkept.add(self.member)

    @property
    def document(self) -> Document:
        """Return the document that is being read."""
        return self.documents[-1]

    def start_document(self, name: str) -> None:
        """Start the file's next document, which ends any thread that has no id."""
        self.documents.append(Document(name))
        self._by_id = {key: draft for key, draft in self._by_id.items() if key[1] is not None}

    def each(self, records: Iterable[tuple[int, Any]], read: Callable[[Any], None]) -> None:
        """Read numbered records. One of the wrong shape is reported, and the rest are kept."""
        for place, record in records:
            try:
                read(record)
            except (AttributeError, LookupError, TypeError, ValueError) as error:
                self.broken(place, record, error)
            except InputError as error:
                self.refuse(place, error)

    def refuse(self, place: int, error: InputError) -> None:
        """Refuse the whole file, because the record at `place` is past a limit."""
        raise error

    def skip(self, why: Skip, count: int = 1) -> None:
        """Count lines or records that are left out, for the receipt."""
        if count:
            self._tally.skipped[why] += count

    def warn(self, template: str, **params: object) -> None:
        """Add a warning to the receipt, unless it is already there."""
        if (warning := Phrase(template, params)) not in self._warnings:
            self._warnings.append(warning)

    def estimate(self, id: object, time: object) -> dict[str, Any]:
        """Return the time fields of a message whose time the exporter worked out from "2 months ago"."""
        if as_text(id) in self.options.times:
            return {"time": self.options.times[as_text(id)]}
        self.estimated_times += time is not None
        return {"time": time, "time_guessed": time is not None}

    def finish(self, source: Source, format: str, encoding: str | None, original: bytes) -> ParsedFile:
        """Resolve the times and return the file's threads with their receipt."""
        calendars = self._calendars((draft.document, draft.entries) for draft in self._drafts)
        built = [(draft, list(self._threads([draft], calendars, source))) for draft in self._drafts]
        self._held = [draft.members for draft, own in built if own]
        self._unkept.update(member for draft, own in built if not own for member in draft.members)
        threads = tuple(thread for _, own in built for thread in own)
        if not threads:
            raise self._no_messages()
        return ParsedFile(
            threads=threads,
            receipt=self._receipt(threads, format, encoding, calendars),
            source=source,
            platform_ids=self.platform_ids,
            original=original,
        )

    def account(self) -> Account:
        """Return where each thread of the finished file came from."""
        return Account(members=tuple(map(frozenset, self._held)), unkept=frozenset(self._unkept))

    def _draft(self, id: str | None, platform: str | None) -> Draft:
        return Draft(tally=self._tally, id=id, platform=platform)

    def broken(self, place: int, record: object, error: Exception) -> None:
        """Count a record that can't be read, and note its place for the receipt."""
        self.skip(Skip.BROKEN)
        if len(self._places) < _PLACES_SHOWN:
            self._places.append(place)

    def _calendars(self, drafts: Iterable[tuple[int, Iterable[DraftEntry]]]) -> dict[int, Calendar]:
        """Return each document's calendar, given the document and the entries of each draft in turn."""
        calendars = {}
        for number, own in groupby(drafts, itemgetter(0)):
            times = (entry.time for _, entries in own for entry in entries)
            days = (time.day for time in times if isinstance(time, WrittenTime))
            document = self.documents[number]
            name = f"{self.file} ({document.name})" if document.name else self.file
            calendars[number] = Calendar(days, name, self.options, document.usual_day_order)
        return calendars

    def _threads(
        self, drafts: Iterable[Draft], calendars: Mapping[int, Calendar], source: Source
    ) -> Iterator[Thread]:
        for draft in drafts:
            calendar = calendars[draft.document]
            calendar.start_thread()
            for entry in draft.entries:
                if entry.time is None:
                    continue
                try:
                    entry.time, guessed = calendar.resolve(entry.time)
                    entry.time_guessed |= guessed
                except ValueError as error:
                    self._tally.unread_time(error)
                    entry.time = None
            if thread := draft.finish(source):
                yield thread
            else:
                self.skip(Skip.EMPTY_THREAD)

    def _receipt(
        self, threads: Sequence[Thread], format: str, encoding: str | None, calendars: Mapping[int, Calendar]
    ) -> Receipt:
        orders = {number: one.guessed_order for number, one in calendars.items() if one.guessed_order}
        years = (one.guessed_year for one in calendars.values() if one.guessed_year)
        if len(set(orders.values())) > 1:
            for number, order in orders.items():
                template = N_("Guessed: in {document}, dates are written as {order}.")
                self.warn(template, document=self.documents[number].name, order=Phrase(DAY_ORDERS[order]))
            orders = {}
        if unread := self._tally.unread_times:
            template = N_("Times that could not be read, such as “{example}”, left empty: {count}")
            self.warn(template, example=as_text(self._tally.unread_example), count=unread)
        return Receipt.of(
            threads,
            format=format,
            encoding=encoding,
            skipped=dict(self._tally.skipped),
            places=tuple(self._places),
            guesses=Guesses(
                day_order=next(iter(orders.values()), None),
                year=self.guessed_year or next(years, None),
                estimated_times=self.estimated_times,
                names=self.guessed_names,
            ),
            warnings=tuple(self._warnings),
            headings=self.headings,
            columns=self.columns,
            has_headings=self.has_headings,
        )

    def _no_messages(self) -> InputError:
        if self._places:
            template = N_(
                "{file} is in an unknown format: it resembles a known one, but line or record {place} doesn't "
                "fit, and no message could be read. Export it again, or paste its text."
            )
            return UnknownFormat(template, file=self.file, place=self._places[0])
        if self.headings and self._tally.skipped[Skip.OUTSIDE]:
            # A word such as "Messages" somewhere in a file doesn't make it a sheet.
            template = N_(
                "{file} is in an unknown format: no messages stand under what looks like a heading. "
                "Export the chat again, or paste its text."
            )
            return UnknownFormat(template, file=self.file)
        return InputError(N_("{file} has no messages with text."), file=self.file)


def are_parts(first: Thread, second: Thread) -> bool:
    """Return whether two threads share no message, and so can be parts of one."""
    return {message.id for message in first.messages}.isdisjoint(message.id for message in second.messages)


def joined(*parts: Thread) -> Thread:
    """Return the parts of a thread as one, in order of time if every message has a time."""
    first = parts[0]
    messages = tuple(message for part in parts for message in part.messages)
    if all(message.time for message in messages):
        messages = tuple(sorted(messages, key=lambda message: instant(message.time) if message.time else 0))
    return replace(
        first,
        messages=tuple(sorted(messages, key=lambda message: message.id != first.id)),
        title=next((part.title for part in parts if part.title), None),
        profiles={author: one for part in reversed(parts) for author, one in part.profiles.items()},
        markers=tuple(marker for part in parts for marker in part.markers),
    )

"""Gathers what a reader finds in a file, and makes the threads and the receipt of it."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from engine.errors import InputError
from engine.phrases import N_, Phrase
from engine.readers.calendar import Calendar
from engine.readers.drafts import Draft, Entry, Order, Tally
from engine.readers.fields import as_name, as_text
from engine.readers.options import DayOrder, ReadOptions
from engine.readers.receipt import Guesses, Reading, Receipt, Skip
from engine.readers.times import Written
from engine.threads import Source, Thread

_PLACES_SHOWN = 10
_ROUNDED_ID = re.compile(r"\d\.\d+E\+\d+", re.IGNORECASE)


class Collector:
    """Readers open threads here, add to them, and say what they skip or guess."""

    def __init__(self, file: str, options: ReadOptions) -> None:
        self.file = file
        self.options = options
        self.platform_ids = True
        self.usual_day_order: DayOrder | None = None
        self.guessed_year: int | None = None
        self.guessed_names = False
        self.estimated_times = 0
        self.headings: tuple[str, ...] = ()
        self.columns: Mapping[str, str] = {}
        self._tally = Tally(file)
        self._drafts: list[Draft] = []
        self._by_id: dict[tuple[str | None, str | None], Draft] = {}
        self._places: list[int] = []
        self._warnings: list[Phrase] = []

    def thread(
        self, id: object, platform: str | None, *, title: object = None, order: Order = "file"
    ) -> Draft:
        """The thread with this id, opened when it is first asked for."""
        key = (platform, as_name(id))
        if key not in self._by_id:
            self._by_id[key] = self.new_thread(key[1], platform)
            self._by_id[key].order = order
        draft = self._by_id[key]
        draft.title = draft.title or as_name(title)
        return draft

    def new_thread(self, id: str | None, platform: str | None) -> Draft:
        if id is None:
            self.platform_ids = False
        elif _ROUNDED_ID.fullmatch(id):
            self.platform_ids = False
            self.warn(
                N_("A spreadsheet program has rounded the long ids, so separate threads may be joined.")
            )
        self._drafts.append(self._draft(id, platform))
        return self._drafts[-1]

    def start_document(self) -> None:
        """In an archive, a thread without an id ends with its document."""
        self._by_id = {key: draft for key, draft in self._by_id.items() if key[1] is not None}

    def each(self, records: Iterable[tuple[int, Any]], read: Callable[[Any], None]) -> None:
        """Read numbered records. One of the wrong shape is reported, and the rest are kept."""
        for place, record in records:
            try:
                read(record)
            except (AttributeError, LookupError, TypeError, ValueError) as error:
                self._broken(place, record, error)
            except InputError as error:
                self.refuse(place, error)

    def refuse(self, place: int, error: InputError) -> None:
        """A record is past a limit, and so its file is."""
        raise error

    def skip(self, why: Skip, count: int = 1) -> None:
        if count:
            self._tally.skipped[why] += count

    def warn(self, template: str, **params: object) -> None:
        if (warning := Phrase(template, params)) not in self._warnings:
            self._warnings.append(warning)

    def estimate(self, id: object, time: object) -> dict[str, Any]:
        """The details of a message whose time the exporter worked out from "2 months ago"."""
        if as_text(id) in self.options.times:
            return {"time": self.options.times[as_text(id)]}
        self.estimated_times += time is not None
        return {"time": time, "time_guessed": time is not None}

    def finish(self, source: Source, format: str, encoding: str | None, original: bytes) -> Reading:
        calendar = self._calendar(entry for draft in self._drafts for entry in draft.entries)
        threads = tuple(self._threads(self._drafts, calendar, source))
        if not threads:
            raise self._no_messages()
        return Reading(
            threads=threads,
            receipt=self._receipt(threads, format, encoding, calendar),
            source=source,
            platform_ids=self.platform_ids,
            original=original,
        )

    def _draft(self, id: str | None, platform: str | None) -> Draft:
        return Draft(tally=self._tally, id=id, platform=platform)

    def _broken(self, place: int, record: object, error: Exception) -> None:
        self.skip(Skip.BROKEN)
        if len(self._places) < _PLACES_SHOWN:
            self._places.append(place)

    def _calendar(self, entries: Iterable[Entry]) -> Calendar:
        days = (entry.time.day for entry in entries if isinstance(entry.time, Written))
        return Calendar(days, self.file, self.options, self.usual_day_order)

    def _threads(self, drafts: Iterable[Draft], calendar: Calendar, source: Source) -> Iterator[Thread]:
        for draft in drafts:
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
        self, threads: Sequence[Thread], format: str, encoding: str | None, calendar: Calendar
    ) -> Receipt:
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
                day_order=calendar.guessed_order,
                year=self.guessed_year or calendar.guessed_year,
                estimated_times=self.estimated_times,
                names=self.guessed_names,
            ),
            warnings=tuple(self._warnings),
            headings=self.headings,
            columns=self.columns,
        )

    def _no_messages(self) -> InputError:
        if self._places:
            template = N_("{file} has no message that can be read: line or record {place} is broken.")
            return InputError(template, file=self.file, place=self._places[0])
        return InputError(N_("{file} has no messages with text."), file=self.file)

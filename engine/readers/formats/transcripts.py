"""Reads chat text that no app exported: pasted, typed, saved from an editor or read from screenshots.

The text is split into rows, which a person may check, and the rows become a thread.
"""

import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import date, timedelta
from itertools import islice

from rapidfuzz import fuzz

from engine.phrases import N_
from engine.readers.base import TextFormat
from engine.readers.builder import Collector, Draft
from engine.readers.columns import is_known, known_cells
from engine.readers.dates import CLOCK
from engine.readers.options import ReadOptions
from engine.readers.receipt import ParsedFile, Skip
from engine.readers.tables import HEAD_ROWS
from engine.threads import MarkerKind, Source, Thread

DAY = r"(?:\d{1,4}[./-]\d\d?[./-]\d{1,4}|(?:\d{4}年)?\d\d?月\d\d?日|\d\d?/\d\d?)(?: ?[(（]\w{1,3}[)）])?"
# What an app calls the last few days, as a row's time may start.
TODAY, YESTERDAY = "Today", "Yesterday"
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")

_TIME = rf"(?P<time>(?:{DAY},? ?)?{CLOCK}|{CLOCK},? {DAY})"
_NAME = r"(?P<author>[^\s:：﹕][^\t:：﹕]{0,59}?)"
# The colon of a link or of a time of day ends no name.
_SAID = r" ?(?!(?<=\d)[:：]\d\d(?!\d))[:：﹕](?!//|\\)\s*(?P<text>.*)"
# The first that fits a line is taken. Those without a text are a heading above the message.
_TIMED = [
    re.compile(pattern)
    for pattern in (
        rf"(?:[\[(【]{_TIME}[\])】](?: [-–])? *){_NAME}{_SAID}",
        rf"\[(?P<time>[^\]]{{1,30}}{CLOCK})\] +{_NAME}{_SAID}",
        rf"{_TIME}(?: [-–])?\s+{_NAME}{_SAID}",
        rf"{_NAME} ?[\[(（]{_TIME}[\])）]{_SAID}",
        rf"{_TIME}\t(?P<author>[^\t]*)\t(?P<text>.*)",
        rf"\[?{_TIME}\]? <{_NAME}> (?P<text>.*)",
        rf"{_NAME}(?: [—–] (?:Today at |Yesterday at )?|,? \[| +(?={DAY},? ?\d)| {{2,}}){_TIME}\]?:?",
        rf"{_NAME} {_TIME}[:：] (?P<text>.*)",
    )
]
_UNTIMED = [
    re.compile(pattern)
    for pattern in (rf"(?:[-•*] )?{_NAME}{_SAID}", rf"[<【]{_NAME}(?:> |】\s*)(?P<text>.+)")
]
_NAME_AND_CLOCK = re.compile(rf"{_NAME} (?P<time>{CLOCK})")
# The start of a message in a layout that is not known.
_TIME_THEN_WORDS = re.compile(rf"[\[(]{_TIME}[\])]|[^:：]{{0,60}}\d:\d\d(?::\d\d)?[^:：]{{0,60}}(?:: |：)\S")
_DIVIDER = re.compile(rf"{DAY}(?: \w+day)?")
_BARE_CLOCK = re.compile(CLOCK)
_INVISIBLE = "\u200b\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069\ufeff"
_WITHOUT_INVISIBLE = str.maketrans("", "", _INVISIBLE)
_AS_SPACES = str.maketrans(dict.fromkeys(_INVISIBLE + "\xa0\u202f\u3000", " "))
_EMOTICON = re.compile(r"[^:]*:['-]?(?:[()\[\]|/*]+|[DPpOo3vS]+)(?: .*)?")
_ASIDE = re.compile(r"p\.?s\.?|btw|fyi|edit|note|備註|备注|追伸", re.IGNORECASE)
_SENTENCE_MARK = re.compile(r'^["“「]|[，。、;|{]|,\S|[!?！？]\s*\w')
_LOG_LEVEL = re.compile(r"\b(?:trace|debug|info|notice|warn(?:ing)?|error|critical|fatal)\b", re.IGNORECASE)
_KEY = r"[a-z_][\w.-]{0,59}"
_NESTED_KEYS = re.compile(rf"\ABEGIN:V|^( *+){_KEY}: *\n\1(?: +(?:- )?|- ){_KEY}:(?: |$)", re.MULTILINE)
_SETTING = re.compile(r"[\d.]+|true|false|null|[.~]?/\S+")
_NAME_WORDS = 4
_SHORTEST_CUT, _FURTHEST_QUOTED = 12, 500
_OPENING_LINES, _SAMPLE_LINES = 5, 200


@dataclass(frozen=True, kw_only=True)
class TranscriptRow:
    """Holds one message of a transcript.

    `time` is as a person writes it. With `kind`, the row is a marker and `text` describes it, and `subject` is
    who was removed or added. `quote` is the text that a reply shows of the message that it answers.
    """

    author: str = ""
    time: str = ""
    text: str = ""
    kind: MarkerKind | None = None
    subject: str = ""
    quote: str = ""
    forwarded_from: str | None = None


def split_chat(text: str, opening: TranscriptRow | None = None) -> list[TranscriptRow]:
    """Split text in no known format into rows. With an `opening` row, the text continues that message.

    Every line that starts with a name starts a message, whether or not it has a time. A line without one
    continues the message above. Where it is unclear which a line is, it becomes a message with no author, so
    that nobody is given another person's words.
    """
    lines = _lines(text)
    starts = list(_starts(lines))
    has_times = any(start and start.time for start in starts)
    rows = [(opening, [opening.text])] if opening else []
    day = ""
    for line, start in zip(lines, starts, strict=True):
        is_awaited = bool(rows) and rows[-1][1] == [""]
        if start and not (is_awaited and not start.author):
            rows.append((replace(start, time=on_day(day, start.time)), [start.text]))
        elif _DIVIDER.fullmatch(line) and has_times and not is_awaited:
            day = line
        elif rows and rows[-1][0].author:
            rows[-1][1].append(line)
        else:
            rows.append((TranscriptRow(), [line]))
    return [replace(row, text="\n".join(said).strip()) for row, said in rows]


def count_named(lines: Sequence[str]) -> int:
    """Return how many of the lines start with a name."""
    return sum(bool(start and start.author) for start in _starts(lines))


def is_from_a_program(head: str) -> bool:
    """Return whether the words before the colons are a log's levels, or the keys of settings or records."""
    sample = "\n".join(head.split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES])
    rows = [row for row in _starts(_lines(sample)) if row and row.author]
    names = [row.author for row in rows]
    if len(rows) > 1 and sum(bool(_LOG_LEVEL.search(name)) for name in names) >= 0.9 * len(rows):
        return True
    if len(rows) < 3 or any(row.time for row in rows):
        return False
    headings = list(filter(is_known, names))
    values = [row for row in rows if re.fullmatch(_KEY, row.author) and _SETTING.fullmatch(row.text)]
    return (
        _NESTED_KEYS.search(sample) is not None
        or (len(set(headings)) > 1 and 4 * len(headings) >= 3 * len(rows))
        or (len(set(names)) == len(rows) and 2 * len(values) > len(rows))
    )


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def _starts(lines: Sequence[str]) -> Iterator[TranscriptRow | None]:
    """Yield the row that each line starts, or None for a line that starts none."""
    lines = [line.lstrip(_INVISIBLE + " ") for line in lines]
    # One line such as "Tomorrow 10:30" is a message, but several are the headings that some apps write.
    headings = [_matched(line, [_NAME_AND_CLOCK]) for line in lines]
    has_headings = any(headings[:2]) and sum(map(bool, headings)) > 1
    for line, heading in zip(lines, headings, strict=True):
        is_heading = has_headings and heading and _is_proper_name(heading.author)
        yield _matched(line, _TIMED) or (heading if is_heading else _untimed_start(line))


def _matched(line: str, layouts: Sequence[re.Pattern[str]]) -> TranscriptRow | None:
    """Return the row of the first layout that fits, whatever kind of spaces the line has. Its text is exact."""
    spaced = line.translate(_AS_SPACES)
    found = next(filter(None, (layout.fullmatch(spaced) for layout in layouts)), None)
    if found is None:
        return None
    parts = found.groupdict()
    return TranscriptRow(
        author=line[slice(*found.span("author"))].translate(_WITHOUT_INVISIBLE).strip(),
        time=parts.get("time", ""),
        text=line[found.start("text") :] if "text" in parts else "",
    )


def _untimed_start(line: str) -> TranscriptRow | None:
    if _TIME_THEN_WORDS.match(line):
        return TranscriptRow(text=line)
    row = _matched(line, _UNTIMED)
    if not row or _EMOTICON.fullmatch(line) or _ASIDE.fullmatch(row.author):
        return None
    is_long = len(row.author.split()) > _NAME_WORDS and not _is_proper_name(row.author)
    if is_long or _SENTENCE_MARK.search(row.author):
        return TranscriptRow(text=line) if row.text else None
    return row


def _is_proper_name(name: str) -> bool:
    words = name.split()
    return len(words) == 1 or not any(word[0].islower() for word in words)


def on_day(day: str, time: str) -> str:
    """Put the day before a time that has no date of its own."""
    return f"{day} {time}" if day and _BARE_CLOCK.fullmatch(time) else time


def has_named_day(time: str) -> bool:
    """Return whether a time starts with a word such as "Yesterday", which is no date by itself."""
    return time.partition(" ")[0] in (TODAY, YESTERDAY, *WEEKDAYS)


def with_date(time: str, today: date | None) -> str:
    """Put the date for a word such as "Yesterday" at the start of a time, if it is known which day `today` was."""
    if today is None or not has_named_day(time):
        return time
    word, _, clock = time.partition(" ")
    ago = (today.weekday() - WEEKDAYS.index(word)) % 7 if word in WEEKDAYS else int(word == YESTERDAY)
    return f"{today - timedelta(days=ago)} {clock}".strip()


def rows_of(thread: Thread) -> list[TranscriptRow]:
    """Return the rows of a known export that was pasted, with its markers in their places."""
    markers: dict[str | None, list[TranscriptRow]] = {}
    for marker in thread.markers:
        row = TranscriptRow(
            author=_name(thread, marker.author), time=_spelled(marker.time), text=marker.label or ""
        )
        markers.setdefault(marker.after, []).append(
            replace(row, kind=marker.kind, subject=_name(thread, marker.subject))
        )
    rows = markers.get(None, [])
    for message in thread.messages:
        rows.append(
            TranscriptRow(
                author=_name(thread, message.author),
                time=_spelled(message.time),
                text=message.text,
                forwarded_from=message.forwarded_from,
            )
        )
        rows += markers.get(message.id, [])
    return rows


def read_rows(
    rows: Sequence[TranscriptRow],
    name: str,
    options: ReadOptions,
    *,
    title: str = "",
    day: date | None = None,
    pictures: Sequence[Source] = (),
) -> ParsedFile:
    """Build a thread from the rows that a person has checked.

    `day` is the date of times that have none, up to the first that has, and the day that "Today" means.
    """
    collector = Collector(name, options)
    said = _add_rows(rows, collector.thread(None, None, title=title), day, transcribed=True)
    answered = {number: _quoted(said, number) for number, row in enumerate(said) if row.quote.strip()}
    collector.skip(Skip.QUOTED, list(answered.values()).count(None))
    record = {"day": str(day or ""), "rows": list(map(asdict, rows)), "pictures": list(map(asdict, pictures))}
    original = json.dumps(record, ensure_ascii=False, indent=1).encode(errors="replace")
    source = Source(file=name, hash=hashlib.sha256(original).hexdigest(), reader="transcript")
    if day is None and any(has_named_day(row.time) for row in rows):
        collector.warn(
            N_("“Today” and “Yesterday” need a date: fill in the day of the screenshots in the dashboard.")
        )
    parsed = collector.finish(source, N_("Transcribed text"), None, original)
    (thread,) = parsed.threads
    ids = {number: thread.messages[earlier].id for number, earlier in answered.items() if earlier is not None}
    messages = tuple(replace(one, reply_to=ids.get(number)) for number, one in enumerate(thread.messages))
    return replace(parsed, threads=(replace(thread, messages=messages),), pictures=tuple(pictures))


def _quoted(rows: Sequence[TranscriptRow], number: int) -> int | None:
    """Return the earlier row that a reply quotes, whole or cut short, and the latest of those that fit as well."""
    quote = "".join(rows[number].quote.split()).rstrip(".…")
    is_cut = len(quote) > _SHORTEST_CUT or rows[number].quote.endswith(("…", ".."))
    fits = {
        earlier: fuzz.ratio(quote, "".join(rows[earlier].text.split())[: len(quote) if is_cut else None])
        for earlier in reversed(range(max(number - _FURTHEST_QUOTED, 0), number))
    }
    best = max(fits, key=fits.__getitem__, default=None)
    return best if best is not None and fits[best] >= 80 else None


def _add_rows(
    rows: Sequence[TranscriptRow], draft: Draft, day: date | None, *, transcribed: bool
) -> list[TranscriptRow]:
    """Add the rows to a draft, and return those that became its messages."""
    undated, said = str(day or ""), list[TranscriptRow]()
    for row in rows:
        time = with_date(row.time.strip(), day)
        if time and not _BARE_CLOCK.fullmatch(time):
            undated = ""
        time = on_day(undated, time)
        if row.kind:
            draft.mark(row.kind, row.text, name=row.author, time=time, subject=row.subject or None)
        elif row != TranscriptRow():
            draft.add(
                row.text,
                name=row.author,
                time=time,
                transcribed=transcribed,
                forwarded_from=row.forwarded_from,
            )
            said += [row] * (draft.message_count - len(said))
    return said


def _read_file(text: str, collector: Collector) -> None:
    rows = split_chat(text)
    _add_rows(rows, collector.thread(None, None), None, transcribed=False)
    if unnamed := sum(not row.author for row in rows):
        collector.warn(N_("Lines that name nobody clearly, kept without an author: {count}"), count=unnamed)


def _claims(head: str) -> bool:
    """Return whether names start many of the lines, and no line is a sheet's row of headings."""
    lines = _lines(head)[:_SAMPLE_LINES]
    starts = list(_starts(lines))
    for number, (line, start) in enumerate(islice(zip(lines, starts, strict=True), HEAD_ROWS)):
        known = known_cells(line)
        if sum(known) > 1 and (known[0] or not start):
            return False
        if any(known) and not any(starts[: number + 1]):
            return False
    return count_named(lines[:_OPENING_LINES]) > 0 and 4 * count_named(lines) >= len(lines)


CHAT = TextFormat("chat-text", N_("Chat as plain text"), _claims, _read_file)


def _name(thread: Thread, author: str | None) -> str:
    return thread.name_of(author) if author else ""


def _spelled(time: date | None) -> str:
    return str(time or "")

"""Turns the screens of one chat into the rows of a transcript, each with its author and time."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import pairwise

from rapidfuzz import fuzz

from engine.readers import events
from engine.readers.formats.screenshots.layout import Notice, ShownMessage, read_layout
from engine.readers.formats.screenshots.screen import Viewport
from engine.readers.formats.screenshots.scrolling import join
from engine.readers.formats.transcripts import TranscriptRow, with_date
from engine.text.lang.vi import strip_accents

_MOST_REPEATED = 30


@dataclass(frozen=True, kw_only=True)
class FollowedChat:
    """Holds the `rows` that each picture adds to a chat, and the `gaps`: pictures that don't overlap the one before.

    `order` has the pictures' numbers as the chat runs, which their overlaps may show to differ from the given one.
    """

    title: str
    rows: Sequence[Sequence[TranscriptRow]]
    order: Sequence[int]
    gaps: Sequence[int]


def follow(screens: Sequence[Viewport], *, owner: str, other: str, today: date | None = None) -> FollowedChat:
    """Return the chat that the screens show.

    `owner` is what to call the person whose phone it is, and `other` the second of two people if nothing names
    them. `today` is when the pictures were taken.
    """
    stretches = join(screens)
    found = _without_repeats([read_layout(stretch) for stretch in stretches])
    messages = [one for stretch in found for one in stretch if isinstance(one, ShownMessage)]
    titles = Counter(screen.title for screen in screens if screen.title)
    title = max(titles, key=titles.__getitem__, default="")
    names = _spellings([one.name for one in messages if one.name and not one.is_own])
    is_group = any(screen.is_group for screen in screens) or len(set(names.values())) > 1
    has_sides = any(one.is_own for one in messages)
    rows: list[list[TranscriptRow]] = [[] for _ in screens]
    order: list[int] = []
    walk = _Walk(owner, names, today)
    for stretch, own in zip(stretches, found, strict=True):
        # Pictures of several chats of two may have been given together, each with its own title.
        titled = stretch.title if stretch.title and not _is_alike(stretch.title, title) else title
        partner = next(
            (name for name in names.values() if _is_alike(name, titled)),
            "" if names else titled or other * has_sides,
        )
        places, numbers = zip(*stretch.seams, strict=True)
        order += numbers
        for y, row in walk.down(own, "" if is_group else partner):
            rows[numbers[max(bisect_right(places, y) - 1, 0)]].append(row)
    return FollowedChat(
        title=title,
        rows=rows,
        order=[*order, *(number for number in range(len(screens)) if number not in order)],
        gaps=[stretch.seams[0][1] for stretch in stretches[1:]],
    )


def _without_repeats(stretches: list[list[ShownMessage | Notice]]) -> list[list[ShownMessage | Notice]]:
    """Drop the messages with which a picture repeats the end of the last, though cropped or scaled otherwise."""
    said = [
        [one for one in stretch if isinstance(one, ShownMessage) and one.row.text] for stretch in stretches
    ]
    for number, (above, below) in enumerate(pairwise(said), 1):
        for count in range(min(len(above), len(below), _MOST_REPEATED), 1, -1):
            pairs = list(zip(above[-count:], below[:count], strict=True))
            if len({one.row.text for one in below[:count]}) > 1 and all(_is_repeat(*pair) for pair in pairs):
                last = below[count - 1]
                rest = [one for one in stretches[number] if one.y > last.y]
                sender = next((one for one in reversed(above) if one.name or one.is_own), None)
                if (
                    sender
                    and rest
                    and isinstance(rest[0], ShownMessage)
                    and not (rest[0].name or rest[0].is_own)
                ):
                    rest[0].name = "" if sender.is_own else sender.name
                stretches[number] = rest
                break
    return stretches


def _is_repeat(first: ShownMessage, second: ShownMessage) -> bool:
    agree = not (first.name and second.name) or _is_alike(first.name, second.name)
    return (
        agree
        and (first.is_own, first.stamp.clock) == (second.is_own, second.stamp.clock)
        and _is_alike(first.row.text, second.row.text)
    )


def _is_alike(first: str, second: str) -> bool:
    return fuzz.ratio(strip_accents(_key(first)), strip_accents(_key(second))) >= 85


class _Walk:
    """Carries the day and the sender down a chat, since apps print each only where it changes."""

    def __init__(self, owner: str, names: dict[str, str], today: date | None) -> None:
        self.owner, self.names, self.today = owner, names, today
        self.day = self.awaited = ""

    def down(
        self, found: Sequence[ShownMessage | Notice], partner: str
    ) -> Iterator[tuple[float, TranscriptRow]]:
        """Yield the rows of one stretch with their heights. `partner` is the other person in a chat of two."""
        sender, self.awaited, clock = self.awaited, "", ""
        for one in found:
            if isinstance(one, Notice):
                if one.stamp:
                    self.day, clock = one.stamp.day or self.day, one.stamp.clock
                yield from ((one.y, row) for row in self._events(one.text))
                continue
            if not (one.row.text or one.row.kind):
                self.awaited = self.owner if one.is_own else self.names[one.name]
                continue
            if one.name:
                sender = self.owner if one.is_own else self.names[one.name]
            elif one.is_own:
                sender = ""
            self.day, clock = one.stamp.day or self.day, one.stamp.clock or clock
            time = with_date(f"{self.day} {clock}".strip(), self.today) if clock else ""
            yield one.y, replace(one.row, author=self.owner if one.is_own else sender or partner, time=time)
            clock = ""

    def _events(self, notice: str) -> Iterator[TranscriptRow]:
        if event := events.find_event(notice):
            who, *whom = (
                self.owner if name == events.OWNER else name or "" for name in (event.who, *event.whom)
            )
            for subject in whom or [""]:
                yield TranscriptRow(author=who, text=event.label or "", kind=event.kind, subject=subject)


def _key(name: str) -> str:
    """Return what is left of a name whichever way it was misread. Accents do tell short names apart."""
    letters = "".join(filter(str.isalnum, name)).casefold()
    return strip_accents(letters) if len(letters) > 7 else letters or name


def _spellings(names: Sequence[str]) -> dict[str, str]:
    """Return the commonest reading of each name."""
    commonest: dict[str, str] = {}
    for name, _ in Counter(names).most_common():
        commonest.setdefault(_key(name), name)
    return {name: commonest[_key(name)] for name in names}

"""Works out who said what, and when, from where each line stands and how it is printed.

No app is known by name. Most of a chat's characters are in its messages, so their print is the usual one, and a
line that is smaller, fainter, coloured or bold is a name, a time, a quotation or a notice.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from engine.readers.formats.screenshots import app_words
from engine.readers.formats.screenshots.app_words import Stamp, stamp_in
from engine.readers.formats.screenshots.lines import Area, TextLine, distance, hue_distance
from engine.readers.formats.screenshots.screen import Shape, Viewport, rows_of
from engine.readers.formats.transcripts import TranscriptRow
from engine.threads import MarkerKind

_Item = TypeVar("_Item")
_UNSPACED = re.compile(r"[\u3000-\u9fff\uff00-\uffef]")
_LINK = re.compile(r"@\S|https?:|www\.")
_QUOTED_NAME = re.compile(r"[^:：]{1,30}[:：] ?(?=.)")
_LONGEST_NAME = 40


@dataclass(kw_only=True)
class ShownMessage:
    """Holds a message as the screen shows it.

    `name` is the one printed with it, which apps leave out where the sender stays the same.
    """

    y: float
    is_own: bool = False
    name: str = ""
    stamp: Stamp = field(default_factory=Stamp)
    row: TranscriptRow = field(default_factory=TranscriptRow)


@dataclass(frozen=True)
class Notice:
    """Holds a line from the app itself, or a date if it has a `stamp`."""

    y: float
    text: str
    stamp: Stamp | None


class Print:
    """Knows the usual print of a chat's messages, and how a line differs from it."""

    def __init__(self, screen: Viewport) -> None:
        worded = screen.lines
        tests: list[Callable[[TextLine], bool]] = [
            lambda line: len(line.text) > 1 and not stamp_in(line.text),
            lambda line: hue_distance(line.ink, (0, 0, 0)) < 90,
            lambda line: not _is_centred(line),
        ]
        for is_likely in tests:
            worded = list(filter(is_likely, worded)) or worded
        # Where messages are short, the names above their bubbles may take more room than they do.
        inside = [line for line in worded if any(shape.fill and shape.holds(line) for shape in screen.shapes)]
        worded = [*worded, *inside * 2 * (3 * len(inside) > len(worded))]
        self.size = _typical(worded, lambda line: line.size, 0.65).size
        self._lines = [line for line in worded if 0.9 < line.size / self.size < 1.15]
        self._weights = {
            is_han: _typical(own, lambda line: line.weight, 0.4).weight
            for is_han in (False, True)
            if (own := [line for line in self._lines if _is_han(line) == is_han])
        }
        self._usual: dict[tuple[int, ...], TextLine | None] = {}

    def is_small(self, line: TextLine) -> bool:
        return line.size < (0.88 if len(line.text) > 3 else 0.82) * self.size

    def is_large(self, line: TextLine) -> bool:
        return line.size > 1.45 * self.size and len(line.text) > 2

    def is_faint(self, line: TextLine) -> bool:
        usual = self._usual_on(line)
        return usual is not None and line.contrast < 0.76 * usual.contrast

    def is_coloured(self, line: TextLine) -> bool:
        usual = self._usual_on(line)
        return usual is not None and hue_distance(line.ink, usual.ink) > 60

    def is_bold(self, line: TextLine) -> bool:
        return line.weight / line.size > 1.25 * self._weights.get(_is_han(line), 1) / self.size

    def is_usual(self, line: TextLine) -> bool:
        """Return whether a line is printed as messages are. Links and mentions are, whatever their colour."""
        if self.is_small(line) or self.is_large(line):
            return False
        return bool(_LINK.search(line.text) and line.size > 0.92 * self.size) or not (
            self.is_faint(line) or self.is_coloured(line)
        )

    def _usual_on(self, line: TextLine) -> TextLine | None:
        """Return a typical line on the same colour, since each side's bubbles have their own ink."""
        key = tuple(round(channel / 8) for channel in line.fill)
        if key not in self._usual:
            alike = [other for other in self._lines if distance(other.fill, line.fill) < 48]
            self._usual[key] = _typical(alike, lambda line: line.contrast, 0.65) if alike else None
        return self._usual[key]


def _typical(lines: Sequence[TextLine], value: Callable[[TextLine], float], share: float) -> TextLine:
    """Return the line below which this share of all the writing lies."""
    left = share * sum(line.width for line in lines)
    for line in sorted(lines, key=value):
        if (left := left - line.width) <= 0:
            break
    return line


def _is_han(line: TextLine) -> bool:
    return 2 * len(_UNSPACED.findall(line.text)) > len(line.text)


@dataclass(frozen=True, kw_only=True)
class _Region:
    """Holds a bubble or a photo with what is in it, or a row of lines that stand on the page itself."""

    area: Area
    lines: Sequence[TextLine]
    is_loose: bool = False
    photo: Shape | None = None
    boxes: Sequence[Shape] = ()


def read_layout(screen: Viewport) -> list[ShownMessage | Notice]:
    """Return a screen's messages and notices from the top."""
    if not screen.lines:
        return []
    usual = Print(screen)
    blocks = _blocks(screen, usual)
    written = {True: 0.0, False: 0.0}
    for block in blocks:
        written[block.is_loose] += sum(line.width for line in block.lines if usual.is_usual(line))
    reader = _Page if written[True] > written[False] else _Bubbles
    return reader(screen, usual).read(_without_avatars(blocks, usual, loose=reader is _Page))


def _blocks(screen: Viewport, usual: Print) -> list[_Region]:
    outer: list[tuple[Shape, list[Shape]]] = []
    for shape in sorted(
        screen.shapes, key=lambda shape: -shape.width * shape.height - 0.02 * (not shape.fill)
    ):
        if around := next((inner for one, inner in outer if _encloses(one, shape)), None):
            around.append(shape)
        else:
            outer.append((shape, [shape]))
    blocks, loose = [], dict.fromkeys(screen.lines)
    # The smaller of two bubbles that overlap is not always the one on top, but the lower is.
    for shape, inner in sorted(outer, key=lambda pair: -pair[0].top):
        lines = [line for line in loose if shape.holds(line) and line.width < shape.width + 0.01]
        for line in lines:
            del loose[line]
        photo = next((one for one in inner if not one.fill), None)
        boxes = [one for one in inner[1:] if one.width > 0.5 * shape.width and one.height > 1.3 * usual.size]
        blocks.append(_Region(area=shape, lines=lines, photo=photo, boxes=boxes))
    blocks += [_Region(area=line, lines=[line], is_loose=True) for line in loose]
    return sorted(blocks, key=lambda block: block.area.top)


def _encloses(outer: Area, inner: Area) -> bool:
    return outer.holds(inner) and inner.bottom < outer.bottom + 0.015 and inner.top > outer.top - 0.015


def _without_avatars(blocks: Sequence[_Region], usual: Print, *, loose: bool) -> list[_Region]:
    """Leave out what stands in the margins beside the messages, such as the initial in an avatar."""
    areas = [
        block.area
        for block in blocks
        if block.is_loose == loose
        and any(len(line.text) > 2 and usual.is_usual(line) for line in block.lines)
    ]
    lefts = [area.left for area in areas if area.left < 0.22]
    # On a page without bubbles, dates and notices may start further left than the messages, in the avatars' column.
    left = _commonest(lefts, 0.16) if loose else min(lefts, default=0.16)
    right = max((area.right for area in areas if area.right > 0.78), default=0.84)
    return [
        block
        for block in blocks
        if sum(len(line.text) for line in block.lines) > 3
        or (block.area.right > left - 0.01 if loose else left < block.area.x < right)
    ]


def _text(lines: Sequence[TextLine]) -> str:
    """Join lines that were wrapped. Chinese and Japanese wrap without a space."""
    text = ""
    for row in rows_of(lines):
        words = " ".join(line.text for line in row)
        is_unspaced = not text or _UNSPACED.match(text[-1]) or _UNSPACED.match(words[0])
        text += words if is_unspaced else f" {words}"
    return text


def _is_centred(area: Area) -> bool:
    return abs(area.x - 0.5) < 0.025


def _could_be_name(text: str) -> bool:
    return (
        len(text) <= _LONGEST_NAME and any(map(str.isalnum, text)) and not app_words.RECEIPT.fullmatch(text)
    )


class _Reader:
    """Walks down a screen, and keeps what stands above a message until that comes."""

    def __init__(self, screen: Viewport, usual: Print) -> None:
        self.screen, self.usual = screen, usual
        self.found: list[ShownMessage | Notice] = []
        self.coming = ShownMessage(y=0)

    def emit(
        self, y: float, *, text: str, kind: MarkerKind | None = None, is_own: bool = False
    ) -> ShownMessage:
        message, self.coming = self.coming, ShownMessage(y=0)
        message.y, message.is_own = y, is_own or message.is_own
        message.row = replace(message.row, text=text, kind=kind)
        self.found.append(message)
        return message

    def quote(self, text: str) -> None:
        self.coming.row = replace(self.coming.row, quote=text)

    def takes_label(self, line: TextLine) -> bool:
        """Note a line that says the coming message was forwarded, and return whether it is one."""
        if found := app_words.FORWARDED.fullmatch(line.text):
            self.coming.row = replace(self.coming.row, forwarded_from=found["writer"] or "")
        return bool(found)

    def notice(self, area: Area, text: str) -> None:
        if unsent := app_words.UNSENT.fullmatch(text):
            name = (unsent["author"] or "").strip('"“” ')
            self.coming.name = name or self.coming.name
            self.emit(area.y, text="", kind="unsent", is_own=bool(app_words.OWNER.fullmatch(name)))
        elif sum(map(str.isalnum, text)) > 1:
            self.found.append(Notice(area.y, text, stamp_in(text)))

    def finish(self) -> list[ShownMessage | Notice]:
        """Return what was found. A name at the very end belongs to the first message of the next picture."""
        return self.found + [replace(self.coming, y=self.screen.bottom)] * bool(self.coming.name)


class _Bubbles(_Reader):
    """Reads a chat whose messages are in bubbles, with the phone owner's on the right."""

    def read(self, blocks: Sequence[_Region]) -> list[ShownMessage | Notice]:
        self.bubbles = [
            block.area
            for block in blocks
            if isinstance(block.area, Shape) and any(map(self.usual.is_usual, block.lines))
        ]
        self.left = _commonest(
            [area.left for area in self.bubbles if area.left < 0.22 and area.x < 0.51], 0.1
        )
        self.right = _commonest(
            [area.right for area in self.bubbles if area.right > 0.78 and area.x > 0.49], 0.95
        )
        self.sent: list[tuple[Area, ShownMessage]] = []
        self.awaits_quote = False
        stamps = [block.lines[0] for block in blocks if block.is_loose and self._is_beside_a_bubble(block)]
        blocks = [block for block in blocks if not (block.is_loose and block.lines[0] in stamps)]
        for index, block in enumerate(blocks):
            if block.is_loose:
                self._loose(block.lines[0], blocks[index + 1 : index + 4])
            else:
                self._bubble(block)
        for line in stamps:
            if (stamp := stamp_in(line.text)) and self.sent:
                min(self.sent, key=lambda pair: abs(pair[0].bottom - line.bottom))[1].stamp = stamp
        return self.finish()

    def _is_beside_a_bubble(self, block: _Region) -> bool:
        line = block.lines[0]
        return any(area.top < line.y < area.bottom for area in self.bubbles) and (
            bool(stamp_in(line.text)) or not self.usual.is_usual(line)
        )

    def _is_own(self, area: Area) -> bool:
        """Return whether a bubble is on the right. One that fills the row goes by its colour."""
        if abs(self._lean(area)) < 0.04 and isinstance(area, Shape) and (fill := area.fill):
            known = {
                one: distance(one.fill, fill)
                for one in self.bubbles
                if one.fill and abs(self._lean(one)) >= 0.04
            }
            like = min(known, key=known.__getitem__, default=None)
            return self._lean(like) > 0 if like and known[like] < 12 else area.x > 0.505
        return self._lean(area) > 0

    def _lean(self, area: Area) -> float:
        return abs(area.left - self.left) - abs(area.right - self.right)

    def _is_at_a_side(self, area: Area, slack: float) -> bool:
        return min(abs(area.left - self.left), abs(area.right - self.right)) < slack

    def _send(self, area: Area, text: str, kind: MarkerKind | None = None) -> None:
        # Some apps put every message on a card as wide as the screen, and call the owner "Me".
        is_own = self._is_own(area) or (
            area.width > 0.85 and bool(app_words.OWNER.fullmatch(self.coming.name))
        )
        self.sent.append((area, self.emit(area.top, text=text, kind=kind, is_own=is_own)))
        self.awaits_quote = False

    def _loose(self, line: TextLine, following: Sequence[_Region]) -> None:
        usual, text = self.usual, line.text
        below = next((block.area for block in following if block.area.y > line.bottom), None)
        is_above = below is not None and below.top - line.bottom < 1.6 * usual.size
        is_last = below is None and self.screen.bottom - line.bottom < 3 * usual.size
        is_left = abs(line.left - self.left) < 0.07 and not _is_centred(line)
        stamp = stamp_in(text)
        if self.takes_label(line):
            return
        if (reply := app_words.REPLIED.fullmatch(text)) and self._is_at_a_side(line, 0.1):
            self.coming.name = "" if app_words.OWNER.fullmatch(reply["author"]) else reply["author"]
            self.awaits_quote = True
        elif stamp and not stamp.day and not _is_centred(line) and self.sent:
            self.sent[-1][1].stamp = stamp
        elif app_words.RECEIPT.fullmatch(text):
            return
        elif stamp:
            self.notice(line, text)
        elif self.awaits_quote and not usual.is_usual(line):
            self.quote(f"{self.coming.row.quote} {text}".strip())
        elif is_left and (is_above or is_last) and _could_be_name(text) and self._is_name(line, following):
            self.coming.name = text
        elif (
            usual.is_usual(line) and not _is_centred(line) and (len(text) > 2 or any(map(str.isalpha, text)))
        ):
            self._without_bubble(line)
        elif _is_centred(line) or not self._is_at_a_side(line, 0.07):
            self.notice(line, text)

    def _is_name(self, line: TextLine, following: Sequence[_Region]) -> bool:
        """Tell a name above a bubble from a reaction's count, and from a message whose bubble wasn't found."""
        if (
            self.sent
            and line.top < self.sent[-1][0].bottom + 0.3 * self.usual.size
            and not any(map(str.isalpha, line.text))
        ):
            return False
        return (
            not self.usual.is_usual(line)
            or line.left < self.left + 0.012
            or line.size < 0.93 * self.usual.size
        )

    def _without_bubble(self, line: TextLine) -> None:
        """Keep a message whose bubble is too faint to see."""
        area, message = self.sent[-1] if self.sent else (None, None)
        if isinstance(area, TextLine) and message and line.y - area.y < 1.6 * self.usual.size:
            message.row = replace(message.row, text=_text([replace(area, text=message.row.text), line]))
            self.sent[-1] = line, message
        else:
            self._send(line, line.text)

    def _bubble(self, block: _Region) -> None:
        area, usual = block.area, self.usual
        if _is_centred(area) and not self._is_at_a_side(area, 0.012) and not block.photo:
            self.notice(area, _text(block.lines))
            return
        if not self._is_at_a_side(area, 0.06) and not any(map(usual.is_usual, block.lines)):
            return
        pictured = [line for line in block.lines if block.photo and block.photo.holds(line)]
        lines = [line for line in block.lines if line not in pictured or self._is_stamp(line, area)]
        if stamps := [line for line in lines if self._is_stamp(line, area)]:
            self.coming.stamp = stamp_in(stamps[-1].text) or Stamp()
        lines = [
            line
            for line in lines
            if line not in stamps and (usual.is_usual(line) or not self.takes_label(line))
        ]
        if unsent := [
            line for line in lines if app_words.UNSENT.fullmatch(line.text) and not usual.is_usual(line)
        ]:
            self._heading(block, [line for line in lines if line.y < unsent[0].top], [])
            self._send(area, "", "unsent")
            return
        head, said = self._parted(block, lines)
        if said:
            self._heading(block, head, said)
            name, stamp = self.coming.name, self.coming.stamp
            if block.photo:
                self._send(area, _text([line for line in pictured if line not in stamps]), "media")
                self.coming.name, self.coming.stamp = name, stamp
            self._send(area, _text(said))
        elif block.photo:
            self._heading(block, head, [])
            self._send(area, _text([line for line in pictured if line not in stamps]), "media")
        else:
            self._wordless(block, head, has_stamp=bool(stamps))

    def _is_stamp(self, line: TextLine, bubble: Area) -> bool:
        is_apps = (
            stamp_in(line.text)
            or app_words.RECEIPT.fullmatch(line.text)
            or app_words.AGE.fullmatch(line.text)
        )
        return (
            bool(is_apps)
            and not self.usual.is_usual(line)
            and line.bottom > bubble.bottom - 2 * self.usual.size
        )

    def _parted(self, block: _Region, lines: Sequence[TextLine]) -> tuple[list[TextLine], list[TextLine]]:
        """Part a bubble's lines into those above the message and the message itself."""
        usual = self.usual
        rows = rows_of(lines)
        quoted = [
            index for index, row in enumerate(rows[:-1]) if any(box.holds(row[0]) for box in block.boxes)
        ]
        start = quoted[-1] + 1 if quoted else 0
        plain = [any(usual.is_usual(line) and not usual.is_bold(line) for line in row) for row in rows]
        while start < len(rows) and not plain[start]:
            is_name = any(plain[start:]) and _could_be_name(rows[start][0].text) and not any(plain[:start])
            if any(map(usual.is_usual, rows[start])) and not is_name:
                break
            start += 1
        said = [
            line
            for row in rows[start:]
            for line in row
            if usual.is_usual(line) or not _is_ornament(line, rows[start])
        ]
        return [line for row in rows[:start] for line in row], said

    def _heading(self, block: _Region, head: Sequence[TextLine], said: Sequence[TextLine]) -> None:
        """Take the sender's name and any quotation from the lines above a message."""
        rows = rows_of(head)
        margin = min((line.left for line in said), default=block.area.left + self.usual.size)
        inset = [
            row
            for row in rows
            if row[0].left > margin + 0.35 * self.usual.size or any(box.holds(row[0]) for box in block.boxes)
        ]
        # A quotation that isn't set in starts with the name of whoever is quoted.
        has_name = rows and rows[0] not in inset and (len(rows) == 1 or inset)
        if has_name and _could_be_name(rows[0][0].text):
            self.coming.name = rows.pop(0)[0].text.lstrip("~ ")
        if rows:
            self.quote(_text([line for row in rows[len(rows) > 1 :] for line in row]))

    def _wordless(self, block: _Region, lines: Sequence[TextLine], *, has_stamp: bool) -> None:
        """Read a bubble with no line in the usual print: a quotation, a cut one, or one with only emoji."""
        area, usual = block.area, self.usual
        is_cut = area.top < self.screen.top + 0.006 or area.bottom > self.screen.bottom - 0.006
        has_room = len(lines) == 1 and area.bottom - lines[0].bottom > 1.4 * usual.size
        if lines and (has_stamp or (usual.is_coloured(lines[0]) and (is_cut or has_room))):
            self._heading(block, lines, [])
        elif lines:
            self._odd_words(area, lines)
            return
        fill = area.fill if isinstance(area, Shape) else None
        is_bubble = fill and any(one.fill and distance(fill, one.fill) < 12 for one in self.bubbles)
        is_whole = not is_cut and area.height > 1.7 * usual.size
        if is_whole and (has_stamp or (is_bubble and self._is_at_a_side(area, 0.02))):
            self._send(area, "", "sticker")

    def _odd_words(self, area: Area, lines: Sequence[TextLine]) -> None:
        """Read a bubble whose words are all in another print. Only faint ones are taken for a quotation."""
        usual, text = self.usual, _text(lines)
        is_reaction = area.height < 1.6 * usual.size and (len(text) < 5 or not any(map(str.isalnum, text)))
        if is_reaction:
            return
        if not (self.awaits_quote or any(map(usual.is_faint, lines))):
            self._send(area, text, "media" if usual.is_large(lines[0]) else None)
        elif not self.awaits_quote and self.sent and (named := _QUOTED_NAME.match(text)):
            self.sent[-1][1].row = replace(self.sent[-1][1].row, quote=text[named.end() :])
        else:
            self.quote(text)
            self.awaits_quote = False


def _is_ornament(line: TextLine, first_row: Sequence[TextLine]) -> bool:
    """Tell ticks, a reaction or a misread time from words that only measured a little oddly."""
    letters = sum(map(str.isalpha, line.text))
    return (
        letters <= 2
        and line.size < 0.85 * max(one.size for one in first_row)
        and line.left > first_row[0].left
    )


def _commonest(places: Sequence[float], default: float) -> float:
    return max(
        places, key=lambda place: sum(abs(place - other) < 0.006 for other in places[:60]), default=default
    )


class _Page(_Reader):
    """Reads a chat or comments without bubbles, where a name heads each person's messages."""

    def read(self, blocks: Sequence[_Region]) -> list[ShownMessage | Notice]:
        usual = self.usual
        boxed = {line for block in blocks if not block.is_loose for line in block.lines}
        photos = [block for block in blocks if block.photo]
        rows = rows_of(line for block in blocks if not block.photo for line in block.lines)
        body = [row[0] for row in rows if usual.is_usual(row[0]) and not usual.is_bold(row[0])]
        self.margin = _commonest([line.left for line in body], 0.0)
        self.edge = max([line.right for line in body] + [0.9])
        self.last: tuple[TextLine, ShownMessage] | None = None
        self.has_timed_headings = sum(bool(self._stamp(row)) for row in rows) > 1
        self.quoted: list[TextLine] = []
        for row, below in zip(rows, [*rows[1:], None], strict=False):
            while photos and photos[0].area.top < row[0].y:
                self._photo(photos.pop(0))
            self._row(row, below, is_boxed=row[0] in boxed)
        for block in photos:
            self._photo(block)
        return self.finish()

    def _photo(self, block: _Region) -> None:
        self.emit(block.area.top, text=_text(block.lines), kind="media")
        self.last = None

    def _stamp(self, row: Sequence[TextLine]) -> Stamp | None:
        """Return the time after a name, which is empty if it only says how long ago that was."""
        if len(row) < 2 or self.usual.is_usual(row[-1]) or stamp_in(_text(row)):
            return None
        stamps = filter(
            None, (stamp_in(" ".join(line.text for line in row[start:])) for start in range(1, len(row)))
        )
        return next(stamps, Stamp() if app_words.AGE.fullmatch(row[-1].text) else None)

    def _row(self, row: Sequence[TextLine], below: Sequence[TextLine] | None, *, is_boxed: bool) -> None:
        usual, widest, text = self.usual, max(row, key=lambda line: line.width), _text(row)
        is_faint = usual.is_faint(widest) and not usual.is_coloured(widest)
        is_plain = usual.is_usual(widest) and not usual.is_bold(widest) and not is_faint
        is_set_in = is_boxed or row[0].left > self.margin + 0.45 * usual.size
        # Discord prints what a message replies to above its heading.
        is_above_heading = (
            below and self._stamp(below) and not self.coming.name and (is_faint or usual.is_small(widest))
        )
        is_in_margin = row[0].left < self.margin - usual.size
        if stamp := self._stamp(row):
            self._heading(row[0], stamp)
        elif is_in_margin and (stamp_in(text) or (self.has_timed_headings and not is_plain)):
            self.notice(widest, text)
        elif (is_boxed or not usual.is_usual(widest)) and len(text) < 5 and not any(map(str.isalpha, text)):
            self.last = None  # the count of a reaction
            return
        elif not is_plain and self._is_apps(row):
            self.takes_label(widest)
        elif not is_plain and (stamp_in(text) or (_is_centred(row[0]) and not self._heads(row))):
            self.notice(widest, text)
        elif not (is_plain or is_set_in or is_above_heading) and self._heads(row):
            self._heading(row[0], Stamp())
        elif usual.is_large(widest):
            self.emit(widest.y, text=text, kind="media")
        elif not is_plain and (is_set_in or is_above_heading):
            self.quoted += row
        else:
            self._say(
                [
                    line
                    for line in row
                    if line is widest or usual.is_usual(line) or line.left < self.edge - 0.1
                ]
            )
            return
        self.last = None

    def _is_apps(self, row: Sequence[TextLine]) -> bool:
        patterns = (app_words.COMMENT_BUTTONS, app_words.RECEIPT, app_words.FORWARDED)
        return any(pattern.fullmatch(row[0].text) for pattern in patterns)

    def _heading(self, name: TextLine, stamp: Stamp) -> None:
        """Start a person's messages. If nothing was read under the last name, that was an emoji or a sticker."""
        if self.coming.name:
            self.emit(name.top - self.usual.size, text="", kind="sticker")
        self.coming.name, self.coming.stamp = name.text, stamp
        self.coming.is_own = bool(app_words.OWNER.fullmatch(name.text))

    def _heads(self, row: Sequence[TextLine]) -> bool:
        """Return whether a row without a time could be the name above a message."""
        line, usual = row[0], self.usual
        if line.left > self.margin + 0.12 or _LINK.match(line.text) or not _could_be_name(line.text):
            return False
        if self.has_timed_headings and not usual.is_coloured(line):
            return False
        if self.coming.name and not (usual.is_bold(line) or usual.is_faint(line) or usual.is_coloured(line)):
            return False
        is_wrapped = self.last and line.y - self.last[0].y < 1.45 * usual.size and not usual.is_coloured(line)
        return not is_wrapped and line.width < 0.6 and any(map(str.isalpha, line.text))

    def _say(self, row: Sequence[TextLine]) -> None:
        line = replace(row[0], text=_text(row), right=row[-1].right)
        if self.last and self._wraps(self.last[0], line):
            message = self.last[1]
            message.row = replace(
                message.row, text=_text([replace(self.last[0], text=message.row.text), line])
            )
        else:
            rows = rows_of(self.quoted)
            if rows:
                quoted = _text([one for each in rows[len(rows) > 1 :] for one in each])
                self.quote(re.sub(r"^@\S+ ?", "", quoted))
            message, self.quoted = self.emit(line.y, text=line.text), []
        self.last = line, message

    def _wraps(self, above: TextLine, line: TextLine) -> bool:
        """Return whether a line goes on from the one above, which had no room for its first word."""
        first_word = 2 if _UNSPACED.match(line.text) else len(line.text.split()[0]) + 1
        needed = line.width * first_word / len(line.text)
        return (
            line.y - above.y < 1.65 * self.usual.size
            and above.right + needed > self.edge - 0.3 * self.usual.size
        )

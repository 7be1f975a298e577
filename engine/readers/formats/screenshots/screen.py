"""Finds what is on one screen: the chat between the phone's bars, its title, and its bubbles and photos."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import median

import cv2
import numpy as np
from PIL import Image

from engine.readers.formats.screenshots import app_words, recognition, vietnamese
from engine.readers.formats.screenshots.lines import (
    Area,
    Colour,
    TextLine,
    apart_from_stamp,
    measure,
    with_spaces,
)
from engine.readers.formats.screenshots.recognition import Pixels

# The least change of colour that is an edge. Some apps' bubbles differ from the page by only twice this.
_EDGE = 6
_TITLE_ORNAMENTS = re.compile(r"^[\s<‹〈く←]+|[\s>›〉]+$|\s*[(（]\d+[)）]\W*$")


@dataclass(frozen=True, kw_only=True)
class Shape(Area):
    """A patch of one colour, such as a bubble or an avatar, or a photo if it has no `fill`."""

    fill: Colour | None


@dataclass(frozen=True, kw_only=True)
class Viewport:
    """Holds the part of a chat that lies between `top` and `bottom`.

    `is_group` says that the title bar shows it to be one. `seams` have the place where each picture starts,
    with its number, once several are joined.
    """

    top: float
    bottom: float
    lines: Sequence[TextLine]
    shapes: Sequence[Shape]
    title: str = ""
    is_group: bool = False
    seams: Sequence[tuple[float, int]] = ()


def find_screen(picture: Image.Image, file: str) -> Viewport:
    """Return what a picture shows of a chat."""
    pixels = recognition.scaled(_main_panel(picture))
    boxes = [
        with_spaces(pixels, part)
        for box in recognition.find_text(pixels)
        for part in apart_from_stamp(pixels, box)
    ]
    measured = (measure(pixels, box) for box in vietnamese.with_accents(pixels, boxes, file))
    lines = sorted(filter(None, measured), key=lambda line: line.y)
    rules = _rules(pixels)
    top, heading = _title_bar(lines, rules)
    height = len(pixels) / pixels.shape[1]
    bottom = _typing_bar(pixels, lines, rules, top)
    # A line that a bar cuts through is misread, and is whole in the next picture if anywhere.
    shown = [line for line in lines if top < line.y < bottom]
    first, last = top + (0.004 if top else 0.001), bottom - (0.005 if bottom < height else 0.001)
    whole = [line for line in shown if first < line.top and line.bottom < last]
    title = max(heading, key=lambda line: line.size * line.contrast**0.5, default=None)
    return Viewport(
        top=top,
        bottom=bottom,
        lines=whole,
        shapes=list(_shapes(pixels, shown, top, bottom)),
        title=_TITLE_ORNAMENTS.sub("", title.text) if title else "",
        is_group=any(app_words.MEMBERS.search(line.text) for line in heading),
    )


def rows_of(lines: Iterable[TextLine]) -> list[list[TextLine]]:
    """Group lines into rows from the top, each from the left."""
    rows: list[list[TextLine]] = []
    for line in sorted(lines, key=lambda line: line.y):
        if rows and rows[-1][0].is_level_with(line):
            rows[-1].append(line)
        else:
            rows.append([line])
    return [sorted(row, key=lambda line: line.left) for row in rows]


def _main_panel(picture: Image.Image) -> Image.Image:
    """Return the widest panel of a computer's window, without the lists of chats and members beside it."""
    if picture.width < 1.2 * picture.height or picture.height < 500:
        return picture
    grey = np.asarray(
        picture.convert("L").resize((picture.width, 200), Image.Resampling.NEAREST), dtype=np.int16
    )
    borders = [0, *np.flatnonzero((np.abs(np.diff(grey)) > 2).mean(axis=0) > 0.88) + 1, picture.width]
    widest = int(np.diff(borders).argmax())
    left, right = int(borders[widest]), int(borders[widest + 1])
    return picture.crop((left, 0, right, picture.height)) if right - left > 0.4 * picture.width else picture


# The phone's bars


def _rules(pixels: Pixels) -> list[float]:
    """Return the heights at which the colour changes right across the picture."""
    narrow = cv2.resize(pixels, (105, len(pixels)), interpolation=cv2.INTER_AREA).astype(np.int16)
    change = np.abs(narrow[2:] - narrow[:-2]).max(axis=2) >= _EDGE - 1
    across = change[:, 0] & change[:, -1] & (change.mean(axis=1) > 0.3)
    # A wallpaper's pattern may change at both ends by chance, but a bar is plain on one side of its edge.
    ends = narrow[:, [0, -1]]
    return [
        (row + 1) / pixels.shape[1]
        for row in np.flatnonzero(across)
        if any(
            side.size
            and np.ptp(side, axis=0).max() < _EDGE
            and change[row].mean() > (0.3 if np.ptp(side, axis=1).max() < _EDGE else 0.9)
            for side in (ends[max(row - 28, 0) : max(row - 3, 0)], ends[row + 6 : row + 31])
        )
    ]


def _title_bar(lines: Sequence[TextLine], rules: Sequence[float]) -> tuple[float, list[TextLine]]:
    """Return where the chat starts, and the lines that name it. A cropped picture may have neither bar."""
    rows = rows_of(line for line in lines if line.y < 0.5)
    status = rows[0] if rows and _is_status_bar(rows[0]) else []
    start = max((line.bottom for line in status), default=0.0)
    below = [line for line in lines if start < line.y < 0.5 and line not in status and _is_worded(line)]
    reach = start + (0.3 if status else 0.2)
    if edges := [rule for rule in rules if below and below[0].bottom < rule < reach]:
        heading = [line for line in below if line.y < edges[0]]
        if len(rows_of(heading)) <= 2 and not any(app_words.stamp_in(line.text) for line in heading):
            return edges[-1] if edges[-1] < edges[0] + 0.13 else edges[0], heading
    usual = median(line.weight for line in lines) if lines else 0
    first = next((line for line in below if line.y < start + 0.15), None)
    if first is None or not (
        status or (first.y < 0.11 and first.weight > 1.2 * usual and _has_arrow(first, lines))
    ):
        return max([start, *(rule for rule in rules if status and rule < reach)]), []
    heading = [
        line
        for line in below
        if line.is_level_with(first)
        or (
            0 < line.top - first.bottom < 0.75 * first.size
            and min(abs(line.left - first.left), abs(line.x - first.x)) < 0.07
            and line.size < first.size
        )
    ]
    return max(line.bottom for line in heading) + 0.008, heading


def _is_worded(line: TextLine) -> bool:
    """Tell words from an icon or a count that was read as a character or two."""
    letters = sum(character.isalpha() for character in line.text)
    return letters > 1 or sum(map(str.isalnum, line.text)) > 3 or (letters == 1 and abs(line.x - 0.45) < 0.2)


def _has_arrow(title: TextLine, lines: Sequence[TextLine]) -> bool:
    return (
        any(line.is_level_with(title) and line.text[0] in "<‹〈く←" for line in lines)
        or abs(title.x - 0.5) < 0.02
    )


def _is_status_bar(row: Sequence[TextLine]) -> bool:
    """Tell the phone's clock and signal from a message with a time beside it."""
    clocks = [line for line in row if re.search(r"\d[:.]\d\d", line.text)]
    signals = [line for line in row if line not in clocks and app_words.STATUS_BAR.search(line.text)]
    words = sum(character.isalpha() for line in row for character in line.text)
    at_the_side = any(line.left < 0.19 or line.right > 0.93 for line in clocks)
    return row[0].y < 0.11 and bool(
        (clocks and signals) or (at_the_side and words <= 6) or (signals and words <= 5)
    )


def _typing_bar(pixels: Pixels, lines: Sequence[TextLine], rules: Sequence[float], top: float) -> float:
    """Return where the chat ends: above the box for typing, with any draft in it, and the keyboard."""
    height = len(pixels) / pixels.shape[1]
    low = [line for line in lines if line.y > max(top, height - 1.4)]
    keys = next((row[0].top - 0.03 for row in rows_of(low) if _is_keys(row)), None)
    end = (
        height
        if keys is None
        else min((rule for rule in rules if keys - 0.17 < rule < keys + 0.03), default=keys)
    )
    start = max(end - 0.27, top + 0.1)
    strongest = max((line.contrast for line in lines), default=0)
    low = [line for line in low if start < line.y < end]
    prompts = [
        line for line in low if app_words.TYPING_BOX.fullmatch(line.text) and line.contrast < 0.8 * strongest
    ]
    said = [
        line
        for line in low
        if line.contrast >= 0.6 * strongest and line not in prompts and len(line.text) > 1
    ]
    boxes = [
        box.top - 0.02
        for box in _shapes(pixels, low, start, end)
        if box.width > 0.5
        and 0.06 < box.height < 0.14
        and start + 0.01 < box.top
        and box.bottom < end - 0.005
        and not any(line.y > box.top for line in said)
    ]
    if places := boxes[-1:] or [line.y - 1.5 * line.size for line in prompts[-1:]]:
        return min((rule for rule in rules if places[0] - 0.05 < rule < places[0] + 0.04), default=places[0])
    return min((rule for rule in rules if start < rule < end), default=end)


def _is_keys(row: Sequence[TextLine]) -> bool:
    keys = "".join(line.text for line in row).replace(" ", "")
    are_single = len(row) >= 6 and len(keys) < 2 * len(row)
    return row[-1].right - row[0].left > 0.4 and (are_single or bool(app_words.KEYS.fullmatch(keys)))


# Bubbles and photos


def _shapes(pixels: Pixels, lines: Sequence[TextLine], top: float, bottom: float) -> Iterator[Shape]:
    """Yield the rounded patches that edges enclose, and then the photos."""
    unit = pixels.shape[1]
    first = round(top * unit)
    chat = pixels[first + 1 : round(bottom * unit) - 1]
    if not chat.size:
        return
    change = cv2.morphologyEx(cv2.medianBlur(chat, 3), cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)).max(
        axis=2
    )
    _, labels, stats, _ = cv2.connectedComponentsWithStats((change < _EDGE).astype(np.uint8), connectivity=4)

    def shape(x: int, y: int, width: int, height: int, fill: Colour | None) -> Shape:
        y += first + 1
        return Shape(
            left=x / unit, top=y / unit, right=(x + width) / unit, bottom=(y + height) / unit, fill=fill
        )

    plain = np.zeros(len(stats), bool)
    for label in np.flatnonzero((stats[:, 2] > 0.04 * unit) & (stats[:, 3] > 0.02 * unit)):
        x, y, width, height, count = stats[label].tolist()
        if label == 0:
            continue
        if x == 0 or x + width == unit or width > 0.94 * unit:
            plain[label] = True
            continue
        own = labels[y : y + height, x : x + width] == label
        hull = cv2.convexHull(cv2.findNonZero(own.astype(np.uint8)))
        if cv2.contourArea(hull) > 0.72 * width * height:
            colours = chat[y : y + height, x : x + width][own][::7]
            patch = shape(x, y, width, height, tuple(np.median(colours, axis=0).tolist()))
            written = sum(line.width * line.size for line in lines if patch.holds(line)) * unit**2
            # A smooth photo with a caption on it has more room to spare than a bubble that shades.
            plain[label] = written > (0.2 if colours.std(axis=0).max() > 5 else 0.08) * count
            yield patch
    side = round(0.17 * unit)
    busy = cv2.morphologyEx(
        (~plain[labels]).astype(np.uint8), cv2.MORPH_OPEN, np.ones((side, side), np.uint8)
    )
    for x, y, width, height, _ in cv2.connectedComponentsWithStats(busy)[2][1:].tolist():
        if width < 0.9 * unit:
            yield shape(x, y, width, height, None)

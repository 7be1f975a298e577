"""Measures how each line is printed, which is what tells a message from a name, a time or a quotation."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

import cv2
import numpy as np
import regex
from PIL import ImageFont

from engine.readers.formats.screenshots.app_words import AGE, stamp_in
from engine.readers.formats.screenshots.recognition import Pixels, TextBox
from engine.text.lang.vi import strip_accents

Colour = tuple[float, ...]

_LUMINANCE = np.array([0.299, 0.587, 0.114])
_LONGEST_STAMP = 32
_HAN = regex.compile(r"\p{Han}+")
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]+")


@dataclass(frozen=True, kw_only=True)
class Area:
    """A rectangle, in shares of the picture's width."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def x(self) -> float:
        """The middle, from the left."""
        return (self.left + self.right) / 2

    @property
    def y(self) -> float:
        """The middle, from the top."""
        return (self.top + self.bottom) / 2

    def holds(self, other: "Area") -> bool:
        """Return whether the middle of another area is inside this one."""
        return self.left <= other.x <= self.right and self.top <= other.y <= self.bottom

    def is_level_with(self, other: "Area") -> bool:
        """Return whether two areas stand in one row."""
        return self.top <= other.y <= self.bottom or other.top <= self.y <= other.bottom


@dataclass(frozen=True, kw_only=True)
class TextLine(Area):
    """A line of text in one print. `size` is its font's, and `weight` is the thickness of its strokes."""

    text: str
    size: float
    weight: float
    ink: Colour
    fill: Colour

    @property
    def contrast(self) -> float:
        """How much lighter or darker the letters are than what is behind them."""
        return abs(float(np.subtract(self.ink, self.fill) @ _LUMINANCE))


def distance(first: Colour, second: Colour) -> float:
    """Return the largest difference between two colours in any channel."""
    return max(abs(one - other) for one, other in zip(first, second, strict=True))


def hue_distance(first: Colour, second: Colour) -> float:
    """Return how far two colours differ apart from their lightness."""
    return float(np.ptp(np.subtract(first, second)))


def measure(pixels: Pixels, box: TextBox) -> TextLine | None:
    """Return a box's text with its print, or None if there is no ink in it."""
    left, top = max(box.left - 2, 0), max(box.top - 2, 0)
    crop = pixels[top : box.bottom + 2, left : box.right + 2].astype(np.float32)
    if not crop.size:
        return None
    fill = np.median(crop.reshape(-1, 3), axis=0)
    strength = np.abs(crop - fill).mean(axis=2)
    # Emoji have colours and heights of their own, so only the columns of letters are measured.
    letters = [x - left for x, character in zip(box.centres, box.text, strict=True) if character.isalnum()]
    nearest = np.abs(np.arange(crop.shape[1])[:, None] - np.array(letters or [crop.shape[1] / 2])).min(axis=1)
    columns = nearest < (0.4 * len(crop) if letters else crop.shape[1])
    middle = strength[len(crop) // 4 : len(crop) * 3 // 4 + 1, columns]
    if not middle.size or (peak := np.percentile(middle, 98)) < 12:
        return None
    marks = _own_marks(strength > peak / 2)
    lettering = marks & columns
    if not lettering.any():
        return None
    core = lettering & (strength >= np.percentile(strength[lettering], 70))
    ys, xs, letter_xs = (np.flatnonzero(one) for one in (lettering.any(1), marks.any(0), lettering.any(0)))
    outline = sum(int(np.diff(lettering, axis=axis).sum()) for axis in (0, 1))
    unit = pixels.shape[1]
    return TextLine(
        text=box.text,
        left=(left + xs[0]) / unit,
        right=(left + xs[-1] + 1) / unit,
        top=(top + ys[0]) / unit,
        bottom=(top + ys[-1] + 1) / unit,
        size=_font_size(box.text, float(np.ptp(letter_xs) + 1), float(np.ptp(ys) + 1)) / unit,
        weight=2 * int(lettering.sum()) / max(outline, 1) / unit,
        ink=tuple(np.median(crop[core], axis=0).tolist()),
        fill=tuple(fill.tolist()),
    )


def _own_marks(ink: np.ndarray) -> np.ndarray:
    """Leave out what reaches in from around the line: a bubble's edge, or the tails of the letters above."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(ink.astype(np.uint8))
    tops, heights = stats[:, cv2.CC_STAT_TOP], stats[:, cv2.CC_STAT_HEIGHT]
    inside = ink & ((tops > 0) & (tops + heights < len(ink)))[labels.astype(int)]
    return inside if 4 * inside.sum() > ink.sum() else ink


def _font_size(text: str, width: float, height: float) -> float:
    """Estimate a font's size from how wide and how high these characters would be in a typical one."""
    places = [index for index, character in enumerate(text) if character.isalnum()] or [0, len(text) - 1]
    shapes = [_glyph(character) for character in text[places[0] : places[-1] + 1]]
    by_width = width / max(sum(shape[0] for shape in shapes) - 0.1, 0.1)
    by_height = height / max(max(shape[1] for shape in shapes) + max(shape[2] for shape in shapes), 0.3)
    if sum(shape[0] for shape in shapes) < 1.5:
        return by_height
    if unicodedata.normalize("NFD", text) != text and strip_accents(text).isascii():
        # Fonts differ too much in how high they stack accents.
        return min(by_width, 1.3 * by_height)
    # Whatever else is in the line can only add to one of the two.
    return (by_width + by_height) / 2 if 0.85 < by_width / by_height < 1.18 else min(by_width, by_height)


@cache
def _glyph(character: str) -> tuple[float, float, float]:
    """Return a character's width, its height above the baseline and its depth below, in ems."""
    if unicodedata.east_asian_width(character) in "WF":
        return (1.0, 0.8, 0.05) if "\u3040" <= character <= "\u30ff" else (1.0, 0.84, 0.09)
    bare = strip_accents(character)
    if not (bare and bare.isascii() and bare.isprintable()):
        return 0.6, 0.7, 0.0
    font = ImageFont.load_default(100)
    _, top, _, bottom = font.getbbox(bare, anchor="ls")
    accents = unicodedata.normalize("NFD", character)[1:]
    above = min(0.21 * sum(accent not in "\u0323\u031b" for accent in accents), 0.3)
    rise = 0.53 if bare == "i" and above else -top / 100
    return font.getlength(bare) / 100, rise + above, max(bottom / 100, 0.18 * ("\u0323" in accents))


def with_spaces(pixels: Pixels, box: TextBox) -> TextBox:
    """Put back the spaces in Chinese and Japanese, which stand for punctuation and which the recogniser drops."""
    pairs = [at for at in range(1, len(box.text)) if _UNSPACED.fullmatch(box.text[at - 1 : at + 1])]
    if len(pairs) < 3:
        return box
    pitch = np.median([box.centres[at] - box.centres[at - 1] for at in pairs])
    text, centres = list(box.text), list(box.centres)
    for at in reversed(pairs):
        # Kana are narrower than their squares, so they stand further apart anyway.
        least = 0.3 if _HAN.fullmatch(box.text[at - 1 : at + 1]) else 0.5
        if centres[at] - centres[at - 1] > 1.08 * pitch and _gap(pixels, box, at - 1, at)[1] > least * pitch:
            text.insert(at, " ")
            centres.insert(at, (centres[at - 1] + centres[at]) / 2)
    return replace(box, text="".join(text), centres=centres)


def apart_from_stamp(pixels: Pixels, box: TextBox) -> Iterator[TextBox]:
    """Yield a box whole, or its words and then the time that the app printed after them.

    A time that somebody typed is in the same print as their other words, and stays with them.
    """
    text = box.text
    starts = [
        start
        for start in range(max(len(text) - _LONGEST_STAMP, 1), len(text) - 1)
        if text[start].isalnum() and (stamp_in(text[start:]) or AGE.fullmatch(text[start:]))
    ]
    changes = {start: _change_of_print(pixels, box, start) for start in starts}
    if not changes or max(changes.values()) < 1:
        yield box
        return
    start = max(changes, key=changes.__getitem__)
    end = len(text[:start].rstrip())
    cut, _ = _gap(pixels, box, end - 1, start)
    yield replace(box, text=text[:end], right=cut - 2, centres=box.centres[:end])
    yield replace(box, text=text[start:], left=cut + 2, centres=box.centres[start:])


def _change_of_print(pixels: Pixels, box: TextBox, start: int) -> float:
    """Return how much the print changes before a character. From 1 upwards, it is another print."""
    end = len(box.text[:start].rstrip())
    cut, gap = _gap(pixels, box, end - 1, start)
    first = max(end - 4, 0)
    left = max(box.left, int(box.centres[first] - (box.bottom - box.top) / 2))
    before = measure(
        pixels, TextBox(box.text[first:end], left, box.top, cut - 2, box.bottom, box.centres[first:end])
    )
    after = measure(pixels, replace(box, text=box.text[start:], left=cut + 2, centres=box.centres[start:]))
    if not (before and after):
        return 0.0
    room = gap / pixels.shape[1] / after.size
    return (
        distance(before.ink, after.ink) / 70
        + max(0.92 - after.size / before.size, 0) * 2
        + min(max(room - 0.4, 0), 1)
    )


def _gap(pixels: Pixels, box: TextBox, before: int, after: int) -> tuple[int, int]:
    """Return the middle and the width of the widest blank between two characters."""
    left, right = int(box.centres[before]), int(box.centres[after]) + 1
    margin = (box.bottom - box.top) // 5
    band = pixels[box.top + margin : box.bottom - margin, left:right].mean(axis=2)
    inked = np.flatnonzero([True, *(np.ptp(band, axis=0) > 35 if band.size else []), True])
    widest = int(np.diff(inked).argmax())
    return left + int(inked[widest] + inked[widest + 1]) // 2 - 1, int(inked[widest + 1] - inked[widest] - 1)

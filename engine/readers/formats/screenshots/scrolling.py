"""Joins screens that overlap into one longer screen, so that nothing is read twice and cut bubbles are whole."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

from rapidfuzz import fuzz

from engine.readers.formats.screenshots.app_words import stamp_in
from engine.readers.formats.screenshots.lines import Area, TextLine, distance
from engine.readers.formats.screenshots.screen import Shape, Viewport

_Placed = TypeVar("_Placed", bound=Area)
# How far the same line may seem to lie from itself in two pictures.
_SLACK = 0.012
# Beside a bar, a line may be half hidden.
_MARGIN = 0.03


def join(screens: Iterable[Viewport]) -> list[Viewport]:
    """Return the stretches of chat that the screens show, in order. Between two of them, messages may be missing."""
    stretches: list[Viewport] = []
    for number, screen in enumerate(screens):
        stretch = replace(screen, seams=[(screen.top, number)])
        while stretches and (shift := _shift(stretches[-1], stretch)) is not None:
            stretch = _joined(stretches.pop(), _moved(stretch, shift))
        stretches.append(stretch)
    return stretches


def _shift(first: Viewport, second: Viewport) -> float | None:
    """Return how far down the second screen lies on the first, or None if they don't plainly overlap."""
    shifts = {
        round(ours.y - theirs.y, 3)
        for theirs in (*second.lines[:12], *second.lines[-6:])
        if not stamp_in(theirs.text)
        for ours in first.lines
        if _is_same(ours, theirs)
    }
    support = {shift: _agreement(first, second, shift) for shift in sorted(shifts)}
    # A chat that repeats itself fits in several places, and the one that scrolls forward is the likeliest.
    best = max(support, key=lambda shift: (support[shift] > 0, shift > -_SLACK, support[shift]), default=None)
    return best if best is not None and support[best] > 0 else None


def _is_same(ours: TextLine, theirs: TextLine) -> bool:
    if min(abs(ours.left - theirs.left), abs(ours.right - theirs.right)) > _SLACK:
        return False
    return fuzz.ratio(ours.text.replace(" ", ""), theirs.text.replace(" ", "")) >= 80


def _agreement(first: Viewport, second: Viewport, shift: float) -> float:
    """Count the characters that agree where the screens would overlap, less twice those that don't."""
    top, bottom = max(first.top, second.top + shift), min(first.bottom, second.bottom + shift)
    ours = [line for line in first.lines if top < line.y < bottom]
    theirs = [_lowered(line, shift) for line in second.lines if top < line.y + shift < bottom]
    score = 0.0
    for lines, others in ((ours, theirs), (theirs, ours)):
        for line in lines:
            if any(abs(line.y - other.y) < _SLACK and _is_same(line, other) for other in others):
                score += len(line.text)
            elif top + _MARGIN < line.top and line.bottom < bottom - _MARGIN:
                score -= 2 * (len(line.text) - 1)
    return score


def _lowered(area: _Placed, shift: float) -> _Placed:
    return replace(area, top=area.top + shift, bottom=area.bottom + shift)


def _moved(screen: Viewport, shift: float) -> Viewport:
    return replace(
        screen,
        top=screen.top + shift,
        bottom=screen.bottom + shift,
        lines=[_lowered(line, shift) for line in screen.lines],
        shapes=[_lowered(shape, shift) for shape in screen.shapes],
        seams=[(place + shift, number) for place, number in screen.seams],
    )


def _joined(first: Viewport, second: Viewport) -> Viewport:
    """Take each line from the screen in which it is further from the bars."""
    upper, lower = sorted((first, second), key=lambda screen: round(screen.top - first.top, 2))
    if lower.bottom <= upper.bottom + _SLACK:
        return upper
    seam = (lower.top + upper.bottom) / 2
    lines = [line for line in upper.lines if line.y < seam] + [
        line for line in lower.lines if line.y >= seam + _SLACK
    ]
    # What one reading missed, the other may have found.
    spare = [line for line in lower.lines if lower.top + _MARGIN < line.top and line.y < seam + _SLACK]
    spare += [line for line in lower.lines if abs(line.y - seam) < _SLACK]
    spare += [line for line in upper.lines if seam <= line.y and line.bottom < upper.bottom - _MARGIN]
    near = [line for line in lines if lower.top < line.y < upper.bottom + _MARGIN]
    for line in spare:
        if not any(line.holds(other) or other.holds(line) for other in near):
            near.append(line)
            lines.append(line)
    return replace(
        upper,
        bottom=lower.bottom,
        lines=sorted(lines, key=lambda line: line.y),
        shapes=_united(upper.shapes, lower.shapes, lower.top),
        title=upper.title or lower.title,
        is_group=upper.is_group or lower.is_group,
        seams=[
            *(one for one in upper.seams if one[0] < seam),
            *((max(place, seam), number) for place, number in lower.seams),
        ],
    )


def _united(upper: Sequence[Shape], lower: Sequence[Shape], top: float) -> list[Shape]:
    """Make one shape of the two parts of a bubble or a photo that each screen shows."""
    shapes = list(upper)
    open_ended = [index for index, shape in enumerate(shapes) if shape.bottom > top]
    for shape in lower:
        for index in open_ended:
            if _are_parts(known := shapes[index], shape):
                shapes[index] = replace(
                    known,
                    left=min(known.left, shape.left),
                    right=max(known.right, shape.right),
                    top=min(known.top, shape.top),
                    bottom=max(known.bottom, shape.bottom),
                )
                break
        else:
            shapes.append(shape)
    return shapes


def _are_parts(first: Shape, second: Shape) -> bool:
    if min(first.bottom, second.bottom) - max(first.top, second.top) < 0.005:
        return False
    if first.fill is None or second.fill is None:
        return first.fill is second.fill and abs(first.x - second.x) < 0.1
    apart = max(abs(first.left - second.left), abs(first.right - second.right))
    return apart < (0.03 if distance(first.fill, second.fill) < 5 else 0.006)

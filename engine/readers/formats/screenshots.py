"""Reads the messages in a screenshot on this machine, with RapidOCR and the models that its package carries."""

import io
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib.util import find_spec
from typing import Any

from engine.errors import InputError
from engine.phrases import N_
from engine.readers.dates import CLOCK
from engine.readers.formats.transcripts import DAY, TranscriptRow, on_day

INSTALL = 'pip install -c constraints.txt -e ".[ocr]"'

_MOST_PIXELS = 40_000_000
_CLOCK = re.compile(rf"(?:(?:Read|既読|已讀|已读) ?\d*? ?)?({CLOCK})[ ✓✔√]*")
_DIVIDER = re.compile(rf"({DAY})(?:,? ?{CLOCK})?")
_RECEIPT = re.compile(r"(?:既読|已讀|已读) ?\d*")
_UNSPACED = re.compile(r"[\u3000-\u9fff\uff00-\uffef]")


@dataclass(frozen=True)
class TextBox:
    """Holds a line of text and where it is, in shares of the picture's width."""

    text: str
    left: float
    right: float
    top: float
    bottom: float

    @property
    def height(self) -> float:
        """Return the line's height, in shares of the picture's width."""
        return self.bottom - self.top


def is_installed() -> bool:
    """Return whether the optional OCR packages are installed."""
    return all(find_spec(package) for package in ("rapidocr", "onnxruntime"))


def find_text(data: bytes, file: str) -> list[TextBox]:
    """Return the lines of text that OCR finds in a picture."""
    from PIL import Image, ImageOps

    if not is_installed():
        raise InputError(
            N_("{file} is a screenshot, and reading those needs: {line}"), file=file, line=INSTALL
        )
    too_large = InputError(N_("{file} has more than the limit of 40 million pixels: crop it."), file=file)
    try:
        opened = Image.open(io.BytesIO(data), formats=["PNG", "JPEG", "WEBP"])
        if opened.width * opened.height > _MOST_PIXELS:
            raise too_large
        picture = ImageOps.exif_transpose(opened).convert("RGB")
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, SyntaxError, ValueError):
        raise InputError(N_("{file} is not a whole PNG, JPEG or WebP picture."), file=file) from None
    found = _engine()(picture)
    if not found.txts:
        raise InputError(N_("{file} has no text that could be read."), file=file)
    corners = found.boxes / picture.width
    return [
        TextBox(text, box[:, 0].min(), box[:, 0].max(), box[:, 1].min(), box[:, 1].max())
        for text, box in zip(found.txts, corners, strict=True)
    ]


@cache
def _engine() -> Any:
    # ONNX Runtime reports on its use unless it is told not to.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime
    from rapidocr import RapidOCR

    onnxruntime.disable_telemetry_events()
    return RapidOCR(
        params={"Global.log_level": "error", "Global.use_cls": False, "Global.max_side_len": 6000}
    )


def arrange(boxes: Sequence[TextBox], owner: str) -> list[TranscriptRow]:
    """Group lines into chat bubbles, and return a row for each.

    Small print above a bubble is its author, and those on the right are by `owner`.
    """
    boxes = sorted((box for box in boxes if not _RECEIPT.fullmatch(box.text)), key=lambda box: box.top)
    clocks = [(box, clock[1]) for box in boxes if (clock := _CLOCK.fullmatch(box.text))]
    lines = [box for box in boxes if not _CLOCK.fullmatch(box.text)]
    rows, day, author = [], "", ""
    bubble: TextBox | None = None
    for line, below in zip(lines, [*lines[1:], None], strict=False):
        if divider := _DIVIDER.fullmatch(line.text):
            day = divider[1]
            continue
        if bubble is None and below and _is_name(line, below):
            author = line.text
            continue
        bubble = _extended(bubble, line) if bubble else line
        if not (below and _continues(line, below)):
            on_right = bubble.left > 0.22 and bubble.right > 0.8
            time = on_day(day, _clock_beside(replace(bubble, top=line.top), clocks))
            rows.append(TranscriptRow(author=owner if on_right else author, time=time, text=bubble.text))
            bubble = None
    return rows


def _is_name(line: TextBox, below: TextBox) -> bool:
    is_near = below.top - line.bottom < 1.5 * below.height and abs(below.left - line.left) < 0.06
    is_outdented = below.left - line.left > 0.015
    return is_near and len(line.text) <= 30 and (line.height < 0.75 * below.height or is_outdented)


def _continues(line: TextBox, below: TextBox) -> bool:
    return abs(below.left - line.left) < 0.02 and below.top - line.bottom < 0.6 * max(
        line.height, below.height
    )


def _extended(bubble: TextBox, line: TextBox) -> TextBox:
    gap = "" if _UNSPACED.match(bubble.text[-1:]) else " "
    return replace(
        bubble, text=bubble.text + gap + line.text, right=max(bubble.right, line.right), bottom=line.bottom
    )


def _clock_beside(last_line: TextBox, clocks: Sequence[tuple[TextBox, str]]) -> str:
    """Return the time beside a bubble's lower edge, where apps put it."""
    near = (
        text for box, text in clocks if last_line.top < box.bottom < last_line.bottom + 1.5 * last_line.height
    )
    return next(near, "")

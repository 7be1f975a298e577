"""Reads Vietnamese again with Tesseract, since RapidOCR lacks most of its letters and drops them without a sign."""

import csv
import io
import os
import shutil
import subprocess
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from statistics import mean

import numpy as np
import regex
from PIL import Image, ImageOps

from engine.errors import InputError
from engine.phrases import N_
from engine.readers.formats.screenshots.lines import glyph
from engine.readers.formats.screenshots.recognition import Pixels, TextBox
from engine.text.lang import vi

_WORD = regex.compile(r"\p{Latin}+")
# A stretch of a line without Chinese or Japanese, which Tesseract's Vietnamese data would garble.
_LATIN = regex.compile(r"(?=\S)[^\u3000-\u9fff\uff00-\uffef]+(?<=\S)")
_OWN_LETTER = regex.compile("(?i)[ơưđăǎĩũ\u1ea0-\u1ef9]")
# The blank that a dropped letter leaves inside a word, in ems. No English word's letters stood over 0.4 apart.
_HOLE = 0.48
_HEIGHT = 56
_PATIENCE_SECONDS = 300


def is_installed() -> bool:
    """Return whether Tesseract and its Vietnamese data are on this computer."""
    try:
        return "vie" in _tesseract(["--list-langs"]).split()
    except (OSError, subprocess.SubprocessError):
        return False


def with_accents(pixels: Pixels, boxes: Sequence[TextBox], file: str) -> Sequence[TextBox]:
    """Return the boxes with their Vietnamese whole, or refuse the picture if that can't be done."""
    stretches = [
        (number, found, _part(box, found))
        for number, box in enumerate(boxes)
        for found in _LATIN.finditer(box.text)
        if _WORD.search(found[0])
    ]
    parts = [part for _, _, part in stretches]
    if not _shows_vietnamese(parts):
        return boxes
    if not is_installed():
        raise InputError(
            N_(
                "{file} has Vietnamese in it, whose letters would be lost without Tesseract. Install Tesseract "
                "with its Vietnamese data, or type the chat. Debian and Ubuntu: “apt install tesseract-ocr-vie”. "
                "Mac: “brew install tesseract-lang”. Windows: tick Vietnamese in Tesseract's installer."
            ),
            file=file,
        )
    try:
        readings = _read(pixels, parts)
    except (OSError, subprocess.SubprocessError):
        raise InputError(
            N_("{file} has Vietnamese in it, and Tesseract failed to read it."), file=file
        ) from None
    boxes = list(boxes)
    for (number, found, part), words in reversed(list(zip(stretches, readings, strict=True))):
        box, text = boxes[number], _combined(part.text, words)
        centres = np.linspace(part.centres[0], part.centres[-1], len(text)).tolist()
        if text != part.text:
            boxes[number] = replace(
                box,
                text=box.text[: found.start()] + text + box.text[found.end() :],
                centres=[*box.centres[: found.start()], *centres, *box.centres[found.end() :]],
            )
    return boxes


def _part(box: TextBox, found: regex.Match[str]) -> TextBox:
    start, end = found.span()
    half = 0.4 * (box.bottom - box.top)
    left = int(box.centres[start - 1] + half) if start else box.left
    right = int(box.centres[end] - half) if end < len(box.text) else box.right
    return replace(box, text=found[0], left=left, right=max(right, left + 4), centres=box.centres[start:end])


def _shows_vietnamese(boxes: Sequence[TextBox]) -> bool:
    """Look for a letter that only Vietnamese has, for accents on its syllables, and for holes in short words."""
    accented = set()
    for box in boxes:
        for word in _WORD.finditer(box.text):
            if len(word[0]) > 1 and _OWN_LETTER.search(word[0]):
                return True
            if len(word[0]) <= 6 and _has_hole(box, *word.span()):
                return True
            if not word[0].isascii() and vi.is_syllable(vi.strip_accents(word[0]).lower()):
                accented.add(word[0])
    return len(accented) > 1


def _has_hole(box: TextBox, start: int, end: int) -> bool:
    """Return whether a word has a blank where a vowel would make it a Vietnamese syllable."""
    em, bare = (box.bottom - box.top) / 1.3, vi.strip_accents(box.text[start:end]).lower()
    return any(
        (box.centres[at] - box.centres[at - 1]) / em
        - (glyph(box.text[at])[0] + glyph(box.text[at - 1])[0]) / 2
        > _HOLE
        and any(
            vi.is_syllable(bare[: at - start] + vowel + bare[at - start :]) for vowel in ("a", "e", "o", "uo")
        )
        for at in range(start + 1, end)
    )


def _combined(first: str, words: Sequence[tuple[str, float]]) -> str:
    """Take Tesseract's words for their accents, and RapidOCR's, which reads the rest better, where they have none."""
    theirs = " ".join(word for word, _ in words)
    if theirs.isascii() and first.isascii():
        return first
    if len(first.split()) != len(words):
        return theirs if words and mean(confidence for _, confidence in words) > 40 else first
    return " ".join(
        ours if ours.isascii() and (word.isascii() or (confidence < 60 and len(ours) >= len(word))) else word
        for ours, (word, confidence) in zip(first.split(), words, strict=True)
    )


def _tesseract(arguments: Sequence[str], given: bytes = b"") -> str:
    # Its installer for Windows doesn't put it on the path.
    program = shutil.which("tesseract") or shutil.which("tesseract", path=r"C:\Program Files\Tesseract-OCR")
    return subprocess.run(
        [program or "tesseract", *arguments],
        input=given,
        capture_output=True,
        check=True,
        timeout=_PATIENCE_SECONDS,
        env=os.environ | {"OMP_THREAD_LIMIT": "1"},
    ).stdout.decode(errors="replace")


def _read(pixels: Pixels, boxes: Sequence[TextBox]) -> list[list[tuple[str, float]]]:
    """Return each box's words with Tesseract's confidence. The lines go through a pipe, never onto the disk."""
    pages = [_black_on_white(pixels, box) for box in boxes]
    pages[0].save(tiff := io.BytesIO(), "TIFF", save_all=True, append_images=pages[1:])
    settings = ["-l", "vie", "--psm", "7", "-c", "tessedit_create_tsv=1", "-c", "tessedit_do_invert=0"]
    table = _tesseract(["stdin", "stdout", *settings], tiff.getvalue())
    words: list[list[tuple[str, float]]] = [[] for _ in boxes]
    for row in csv.DictReader(table.splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE):
        if word := (row["text"] or "").strip():
            words[int(row["page_num"]) - 1].append((unicodedata.normalize("NFC", word), float(row["conf"])))
    return words


def _black_on_white(pixels: Pixels, box: TextBox) -> Image.Image:
    crop = pixels[max(box.top - 2, 0) : box.bottom + 2, max(box.left, 0) : box.right].astype(np.float32)
    strength = np.abs(crop - np.median(crop.reshape(-1, 3), axis=0)).mean(axis=2)
    ink = np.clip(strength / max(np.percentile(strength, 98), 1), 0, 1)
    line = Image.fromarray((255 - 255 * ink).astype(np.uint8))
    return ImageOps.expand(
        line.resize((max(line.width * _HEIGHT // line.height, 1), _HEIGHT), Image.Resampling.LANCZOS), 12, 255
    )

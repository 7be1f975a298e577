"""Reads Vietnamese again with Tesseract, since RapidOCR lacks most of its letters and drops them without a sign."""

import csv
import io
import os
import shutil
import subprocess
import sys
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from statistics import mean

import cv2
import numpy as np
import regex
from PIL import Image, ImageOps

from engine.errors import InputError
from engine.phrases import N_
from engine.processes import without_window
from engine.readers.formats.screenshots.recognition import Pixels, TextBox
from engine.text.lang import vi

_WORD = regex.compile(r"\p{Latin}+")
# A stretch of a line without Chinese or Japanese, which Tesseract's Vietnamese data would garble.
_LATIN = regex.compile(r"(?=\S)[^\u3000-\u9fff\uff00-\uffef]+(?<=\S)")
# With the letters that RapidOCR mistakes them for.
_OWN_LETTER = regex.compile("(?i)[ơưđăĩũ\u1ea0-\u1ef9ǎęąǔ]")
_MARKED = regex.compile("[ij!?\u0300-\u031a\u0323]")
_HEIGHT = 56
_PATIENCE_SECONDS = 300
# Where Tesseract's installers put it, for all users or for one, without always adding it to the path.
_FOLDERS = {
    "win32": [
        rf"{root}\Tesseract-OCR" for root in ("$ProgramFiles", r"$LOCALAPPDATA\Programs", "$LOCALAPPDATA")
    ],
    "darwin": ["/opt/homebrew/bin", "/usr/local/bin", "/opt/local/bin"],
}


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
    if not any(_is_vietnamese(pixels, part) for part in parts):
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


def _is_vietnamese(pixels: Pixels, box: TextBox) -> bool:
    """Return whether a line's words could be Vietnamese syllables, and have or have lost Vietnamese accents."""
    words = _WORD.findall(box.text)
    if any(len(word) > 1 and _OWN_LETTER.search(word) for word in words):
        return True
    # A short English word or two is common in Vietnamese chat.
    foreign = sum(1 + (len(word) > 5) for word in words if not _could_be_syllable(word))
    if len(box.text) < 2 or 2 * foreign > len(words):
        return False
    read = len(_MARKED.findall(unicodedata.normalize("NFD", box.text)))
    return sum(not word.isascii() for word in words) > 1 or _count_marks(pixels, box) > read


def _could_be_syllable(word: str) -> bool:
    """Return whether a word is a syllable, or would be with a vowel or two put back."""
    bare = vi.strip_accents(word).lower()
    tries = (
        bare[:at] + lost + bare[at:] for at in range(len(bare) + 1) for lost in ("", "a", "e", "o", "uo")
    )
    return len(bare) <= 2 or any(map(vi.is_syllable, tries))


def _count_marks(pixels: Pixels, box: TextBox) -> int:
    """Count the dots and accents that stand just above or below a letter in the picture."""
    ink = _ink(pixels, box) > 0.55
    pieces = cv2.connectedComponentsWithStats(ink.astype(np.uint8))[2][1:].tolist()
    pieces = [piece for piece in pieces if piece[1] > 0 and piece[1] + piece[3] < len(ink) and piece[4] > 5]
    centres = [
        x - box.left for x, character in zip(box.centres, box.text, strict=True) if character.isalpha()
    ]
    # An emoji's eyes are no accents, so a letter must stand near one that was read.
    letters = [
        (x, y, width, height)
        for x, y, width, height, _ in pieces
        if 0.2 * len(ink) < height
        and y < len(ink) / 2 < y + height
        and width < 0.6 * len(ink)
        and min(abs(x + width / 2 - at) for at in centres) < 0.55 * len(ink)
    ]
    return sum(
        any(
            left - 1 <= x + width / 2 <= left + wide + 1
            and max(width, height) < 0.8 * high
            and 0 <= max(top - y - height, y - top - high) < 0.4 * high
            for left, top, wide, high in letters
        )
        for x, y, width, height, _ in pieces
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
    elsewhere = os.pathsep.join(map(os.path.expandvars, _FOLDERS.get(sys.platform, ())))
    program = shutil.which("tesseract") or shutil.which("tesseract", path=elsewhere)
    return subprocess.run(
        [program or "tesseract", *arguments],
        input=given,
        capture_output=True,
        check=True,
        timeout=_PATIENCE_SECONDS,
        env=os.environ | {"OMP_THREAD_LIMIT": "1"},
        **without_window(),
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


def _ink(pixels: Pixels, box: TextBox) -> np.ndarray:
    """Return how much ink each pixel of a box has, from 0 to 1, whatever the colours."""
    crop = pixels[max(box.top - 2, 0) : box.bottom + 2, max(box.left, 0) : box.right].astype(np.float32)
    strength = np.abs(crop - np.median(crop.reshape(-1, 3), axis=0)).mean(axis=2)
    return np.clip(strength / max(np.percentile(strength, 98), 1), 0, 1)


def _black_on_white(pixels: Pixels, box: TextBox) -> Image.Image:
    line = Image.fromarray((255 - 255 * _ink(pixels, box)).astype(np.uint8))
    return ImageOps.expand(
        line.resize((max(line.width * _HEIGHT // line.height, 1), _HEIGHT), Image.Resampling.LANCZOS), 12, 255
    )

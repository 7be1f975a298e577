"""Reads a chat from screenshots on this machine.

`recognition` finds the text and `vietnamese` mends it. `lines` measures its print, and `screen` finds the bars and
the bubbles. `scrolling` joins the pictures, `layout` tells messages from the rest, and `conversation` gives them
authors and times. Those need the `ocr` extra, so they are imported late.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from importlib.util import find_spec
from typing import TYPE_CHECKING

from engine.errors import InputError, install_line
from engine.phrases import N_, Phrase
from engine.readers.formats.screenshots.pictures import READER, Picture, is_picture
from engine.readers.formats.transcripts import TranscriptRow, read_rows
from engine.readers.options import DayOrderNeeded, ReadOptions
from engine.readers.receipt import ParsedFile

if TYPE_CHECKING:
    from engine.readers.formats.screenshots.screen import Viewport

__all__ = [
    "CAUTION",
    "INSTALL",
    "OTHER",
    "OWNER",
    "READER",
    "Picture",
    "Screenshot",
    "Transcript",
    "check_count",
    "is_installed",
    "is_picture",
    "read_screenshot",
    "read_screenshots",
    "transcribe",
]

INSTALL = install_line("ocr")
CAUTION = N_("Check the words and the names against the screenshots. Emoji are not read.")
OWNER, OTHER = N_("Phone's owner"), N_("The other person")

_MOST_PICTURES = 100


@dataclass(frozen=True)
class Screenshot:
    """Holds a picture with what was recognised in it, which takes a few seconds."""

    picture: Picture
    screen: "Viewport"


@dataclass(frozen=True, kw_only=True)
class Transcript:
    """Holds the rows that each picture adds to a chat, and what a person should know in checking them.

    The `parts` run as the chat does, which their overlaps may show to differ from the given order.
    """

    title: str
    parts: Sequence[tuple[Picture, Sequence[TranscriptRow]]]
    warnings: Sequence[Phrase]

    @property
    def rows(self) -> list[TranscriptRow]:
        """All the rows, in order."""
        return [row for _, rows in self.parts for row in rows]


def is_installed() -> bool:
    """Return whether the optional OCR packages are installed."""
    return all(find_spec(package) for package in ("rapidocr", "onnxruntime", "cv2"))


def check_count(count: int) -> None:
    """Refuse too many pictures for one conversation, before any is read."""
    if count > _MOST_PICTURES:
        raise InputError(N_("One conversation may have up to 100 screenshots: add them in parts."))


def read_screenshot(picture: Picture) -> Screenshot:
    """Recognise the text and the bubbles in one picture."""
    if not is_installed():
        template = N_("{file} is a screenshot, and reading those needs: {line}")
        raise InputError(template, file=picture.name, line=INSTALL)
    from engine.readers.formats.screenshots.screen import find_screen

    screen = find_screen(picture.open(), picture.name)
    if not (screen.lines or screen.title):
        raise InputError(N_("{file} has no text that could be read."), file=picture.name)
    return Screenshot(picture, screen)


def transcribe(screenshots: Sequence[Screenshot], *, owner: str = OWNER, other: str = OTHER) -> Transcript:
    """Return the one chat that the screenshots show, without the repeats where they overlap.

    `owner` is what to call the person whose phone it is, and `other` the second of two if nothing names them.
    """
    from engine.readers.formats.screenshots.conversation import follow

    pictures = [one.picture for one in screenshots]
    days = {picture.taken for picture in pictures}
    today: date | None = days.pop() if len(days) == 1 else None
    chat = follow([one.screen for one in screenshots], owner=owner, other=other, today=today)
    template = N_("{file} doesn't overlap the picture before it, so messages between them may be missing.")
    warnings = [Phrase(template, {"file": pictures[number].name}) for number in chat.gaps]
    if today:
        template = N_("Guessed from the pictures' names: “Today” is {day}.")
        warnings.append(Phrase(template, {"day": str(today)}))
    parts = [(pictures[number], chat.rows[number]) for number in chat.order]
    return Transcript(title=chat.title, parts=parts, warnings=warnings)


def read_screenshots(screenshots: Sequence[Screenshot], options: ReadOptions) -> ParsedFile:
    """Return screenshots as one thread, unchecked. Only the pictures' hashes are kept as evidence."""
    transcript = transcribe(screenshots)
    names = [one.picture.name for one in screenshots]
    name = ", ".join(names) if len(names) <= 3 else f"{names[0]} … {names[-1]}"
    rows, warnings = transcript.rows, [Phrase(CAUTION), *transcript.warnings]
    sources = [picture.source for picture, _ in transcript.parts]
    try:
        parsed = read_rows(rows, name, options, title=transcript.title, pictures=sources)
    except DayOrderNeeded as question:
        # The words matter more than their dates, which stay empty rather than guessed.
        undated = [replace(row, time="") for row in rows]
        parsed = read_rows(undated, name, options, title=transcript.title, pictures=sources)
        warnings.append(question.phrase)
    receipt = replace(
        parsed.receipt, format=N_("Screenshots"), warnings=(*parsed.receipt.warnings, *warnings)
    )
    return replace(parsed, receipt=receipt)

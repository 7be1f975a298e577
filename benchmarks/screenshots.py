"""Measures how well screenshots are read, on mock chats in layouts that the reader was and wasn't tuned on.

It needs the `ocr` extra, Tesseract with its Vietnamese data, Chromium, and the fonts Roboto, Inter and Noto Sans CJK.
"""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence

from rapidfuzz.distance import Levenshtein

from benchmarks.mock_chats import HELD_OUT, TUNED, MockChat, Shown, mock_chats
from benchmarks.results import publish
from benchmarks.serving import chromium
from engine.readers.dates import WrittenTime, parse_time
from engine.readers.formats.screenshots import Picture, read_screenshot, transcribe
from engine.readers.formats.transcripts import TranscriptRow

OWNER = "(owner)"
ALIKE = 0.8


def letters(text: str) -> str:
    """Return a text's letters and digits with their accents. Emoji aren't read, and spaces alter no word."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text))).casefold()


def is_alike(first: str, second: str) -> bool:
    """Return whether two texts differ in at most a fifth of their letters."""
    return Levenshtein.normalized_similarity(letters(first), letters(second)) >= ALIKE


def paired(shown: Sequence[Shown], rows: Sequence[TranscriptRow]) -> list[tuple[Shown, TranscriptRow]]:
    """Return as many messages as can be paired with a row that is alike, keeping the order of both."""
    best: list[list[tuple[Shown, TranscriptRow]]] = [[] for _ in range(len(rows) + 1)]
    for message in shown:
        above = best[:]
        for number, row in enumerate(rows, 1):
            with_pair = [*above[number - 1], (message, row)] if is_alike(message.text, row.text) else []
            best[number] = max(above[number], best[number - 1], with_pair, key=len)
    return best[-1]


def tally(shown: Sequence[Shown], rows: Sequence[TranscriptRow]) -> Counter[str]:
    """Count what was read rightly of one chat. Markers for photos and stickers are no messages."""
    rows = [row for row in rows if not row.kind]
    pairs = paired(shown, rows)
    counts = Counter(messages=len(shown), found=len(pairs), extra=len(rows) - len(pairs))
    for message, row in pairs:
        counts["authors"] += is_alike(message.author or OWNER, row.author)
        counts["exact"] += letters(message.text) == letters(row.text)
        if message.clock:
            written = parse_time(f"- {row.time}")
            counts["timed"] += 1
            counts["times"] += isinstance(written, WrittenTime) and f"{written.clock:%H:%M}" == message.clock
        if message.quote:
            counts["replies"] += 1
            counts["quotes"] += bool(row.quote) and is_alike(message.quote[:20], row.quote[:20])
    return counts


def shares(counts: Counter[str]) -> dict[str, float | None]:
    """Return the published figures for these counts."""
    bases = {"found": "messages", "extra": "messages", "authors": "found", "exact": "found"}
    bases |= {"times": "timed", "quotes": "replies"}
    return {"messages": counts["messages"]} | {
        name: round(counts[name] / counts[base], 3) if counts[base] else None for name, base in bases.items()
    }


def read(chat: MockChat) -> list[TranscriptRow]:
    """Return the rows that a worker would be given to correct."""
    pictures = [Picture(f"{number}.png", data) for number, data in enumerate(chat.pictures)]
    return transcribe(list(map(read_screenshot, pictures)), owner=OWNER).rows


def measure(chats: Sequence[MockChat]) -> dict[str, object]:
    """Return the figures for all the chats, and for each app, language and theme."""
    groups: dict[str, Counter[str]] = defaultdict(Counter)
    for chat in chats:
        counts = tally(chat.messages, read(chat))
        for group in ("all", chat.app, chat.language, "dark" if chat.dark else "light"):
            groups[group].update(counts)
    pictures = sum(len(chat.pictures) for chat in chats)
    figures = {group: shares(counts) for group, counts in groups.items()}
    return {"chats": len(chats), "pictures": pictures} | figures


def main() -> None:
    """Draw the chats, read them and publish the figures."""
    with chromium() as browser:
        parts = {"tuned_layouts": TUNED, "held_out_layouts": HELD_OUT}
        chats = {part: list(mock_chats(browser, layouts)) for part, layouts in parts.items()}
    publish("screenshots", {part: measure(own) for part, own in chats.items()})


if __name__ == "__main__":
    main()

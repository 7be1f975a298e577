"""Draws small screenshots of a chat for the tests, with the font that reports use."""

import io
from functools import cache

import pytest
from PIL import Image, ImageDraw, ImageFont

from engine.export import images
from engine.readers.formats import screenshots

needs_ocr = pytest.mark.skipif(not screenshots.is_installed(), reason="needs the ocr extra")

WIDTH, TOP, SHOWN = 780, 190, 620
LIGHT = {
    "page": "#efe7de",
    "bar": "#f6f6f6",
    "theirs": "white",
    "ours": "#d9fdd3",
    "ink": "#111",
    "faint": "#777",
}
DARK = {
    "page": "#0b141a",
    "bar": "#1f2c34",
    "theirs": "#26333b",
    "ours": "#005c4b",
    "ink": "#eee",
    "faint": "#999",
}
# Each message's name, lines and time. The phone's owner is None, and "" is the sender above.
GROUP = [
    ("Tess Moor", ["who said you could come"], "20:14"),
    ("", ["nobody wants you here so", "stay at home"], "20:15"),
    (None, ["please stop"], "20:16"),
    ("Owen Pike", ["behind the gym at 3:15"], "20:18"),
    ("", ["or else"], "20:18"),
    (None, ["i am telling someone"], "20:21"),
]


@cache
def font(size):
    files = (file for folder in images.FOLDERS for file in folder.rglob("*CJK*.tt[cf]"))
    return ImageFont.truetype(next(files), size)


def bubbles(messages, colours=LIGHT, day="19 March 2024"):
    """Return a whole chat in bubbles, as one tall picture."""
    chat = Image.new("RGB", (WIDTH, 2000), colours["page"])
    pen, y = ImageDraw.Draw(chat), 80
    pen.text((WIDTH / 2, 20), day, colours["faint"], font(24), anchor="ma")
    for name, lines, time in messages:
        width = max(font(32).getlength(line) for line in [*lines, name or ""]) + 125
        left = WIDTH - 24 - width if name is None else 24
        bottom = y + 28 + 42 * len(lines) + 36 * bool(name)
        pen.rounded_rectangle(
            (left, y, left + width, bottom), 18, colours["ours" if name is None else "theirs"]
        )
        if name:
            pen.text((left + 18, y + 8), name, "#d6336c", font(26))
        pen.multiline_text((left + 18, y + 10 + 36 * bool(name)), "\n".join(lines), colours["ink"], font(32))
        pen.text((left + width - 16, bottom - 16), time, colours["faint"], font(22), anchor="rs")
        y = bottom + 14
    return chat.crop((0, 0, WIDTH, max(y, SHOWN)))


def screenshot(chat, scrolled=0, colours=LIGHT, title="Year 9 lot", format="PNG"):
    """Return the file of a phone's screen that shows part of a chat between its bars."""
    phone = Image.new("RGB", (WIDTH, TOP + SHOWN + 120), colours["bar"])
    top = min(scrolled, chat.height - SHOWN)
    phone.paste(chat.crop((0, top, WIDTH, top + SHOWN)), (0, TOP))
    pen = ImageDraw.Draw(phone)
    pen.text((48, 16), "08:12", colours["ink"], font(30))
    pen.text((620, 16), "4G 63%", colours["ink"], font(30))
    pen.text((70, 100), title, colours["ink"], font(36))
    pen.text((80, TOP + SHOWN + 36), "Message...", colours["faint"], font(32))
    phone.save(saved := io.BytesIO(), format)
    return saved.getvalue()


@cache
def group_chat():
    """Return two overlapping screenshots of `GROUP`."""
    chat = bubbles(GROUP)
    return screenshot(chat), screenshot(chat, 999)


@cache
def recognised(data, name="shot.png"):
    """Return what is read in a picture, which takes seconds and so is shared between tests."""
    return screenshots.read_screenshot(screenshots.Picture(name, data))

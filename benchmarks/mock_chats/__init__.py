"""Draws the model-written conversations as screenshots of chat apps, with the messages that each one shows.

The layouts imitate the apps from memory, and none was compared with a real phone.
"""

import io
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path
from random import Random
from typing import Literal

from jinja2 import Environment, FileSystemLoader
from PIL import Image
from playwright.sync_api import Browser

from engine.lab.data.conversations import written_conversations
from engine.threads import Thread


@dataclass(frozen=True)
class Layout:
    """Says where an app puts each part of a message. `apps.css` has its colours and sizes."""

    names: Literal["inside", "above", "heading"]
    times: Literal["inside", "beside", "heading", "chips"]
    quotes: Literal["inside", "above", "labelled", "below", "heading"]
    owner: Literal["right", "me", "named"] = "right"


TUNED = {
    "whatsapp": Layout("inside", "inside", "inside"),
    "line": Layout("above", "beside", "inside"),
    "imessage": Layout("above", "chips", "above"),
    "messenger": Layout("above", "chips", "labelled"),
    "instagram": Layout("above", "chips", "labelled"),
    "wechat": Layout("above", "chips", "below"),
    "discord": Layout("heading", "heading", "heading", "named"),
    "snapchat": Layout("heading", "chips", "inside", "me"),
    "slack": Layout("heading", "heading", "inside", "named"),
}
HELD_OUT = {
    "telegram": Layout("inside", "inside", "inside"),
    "signal": Layout("inside", "inside", "inside"),
    "zalo": Layout("inside", "inside", "inside"),
    "qq": Layout("above", "chips", "inside"),
    "kakaotalk": Layout("above", "beside", "inside"),
    "sms": Layout("above", "chips", "above"),
}

# The apps' own words in each language: today, a date, a clock, the box for typing, "seen", "you", "me", the label
# of a reply, what stands below the title, a notice, and a group's title.
_KEYS = ("today", "date", "clock", "box", "seen", "you", "me", "replied", "status", "notice", "group")
_WORDS = {
    "en": "Today|19 March 2024|{h}:{m} PM|Message...|Seen|You|Me|{0} replied to {1}|Active now|"
    "Messages and calls are end-to-end encrypted.|Year 9 lot",
    "ja": "今日|3/19(火)|{H}:{m}|メッセージを入力|既読|あなた|自分|{0}さんが{1}さんに返信しました|オンライン中|"
    "メッセージはエンドツーエンドで暗号化されています|2年3組",
    "vi": "Hôm nay|19 tháng 3, 2024|{H}:{m}|Nhắn tin|Đã xem|Bạn|Tôi|{0} đã trả lời {1}|Đang hoạt động|"
    "Tin nhắn được mã hóa đầu cuối|Lớp 8A2",
    "zh-Hans": "今天|2024年3月19日|晚上{h}:{m}|发消息|已读|你|我|{0}回复了{1}|在线|消息已端到端加密|初二三班",
    "zh-Hant": "今天|3月19日 週二|下午{h}:{m}|輸入訊息|已讀|你|我|{0}已回覆{1}|目前在線上|訊息已端對端加密|八年二班",
}
LANGUAGES = tuple(_WORDS)
# A screen's width and height in points, and its pixels to a point.
_PHONES = ((390, 844, 3), (360, 780, 2), (412, 892, 2.625), (375, 667, 2), (393, 852, 1.5))
_LATIN_FONTS = ("Roboto", "Inter", "Noto Sans CJK SC")
_HAN_FONTS = {"ja": "JP", "zh-Hant": "TC"}
_NAME_COLOURS = ("#d6336c", "#1c7ed6", "#2f9e44", "#e8590c", "#9c5ce0", "#0c8599")
_TEMPLATES = Environment(loader=FileSystemLoader(Path(__file__).parent), autoescape=True)


@dataclass(frozen=True)
class Shown:
    """A message on the screen. The phone's owner is the `author` None, and `quote` is what it replies to."""

    author: str | None
    text: str
    clock: str | None
    quote: str


@dataclass(frozen=True)
class MockChat:
    """The pictures of one chat, in order, and the messages that a reader should find in them."""

    app: str
    language: str
    dark: bool
    pictures: Sequence[bytes]
    messages: Sequence[Shown]


def mock_chats(browser: Browser, layouts: Mapping[str, Layout], seed: int = 0) -> Iterator[MockChat]:
    """Yield a chat for each layout in each language."""
    for app, layout in layouts.items():
        for language in LANGUAGES:
            yield draw(browser, app, layout, language, Random(f"{app} {language} {seed}"))


def draw(browser: Browser, app: str, layout: Layout, language: str, random: Random) -> MockChat:
    """Draw a chat on a random phone, and scroll through it as a person would who takes screenshots."""
    is_group, dark = random.random() < 0.7, random.random() < 0.45
    thread = random.choice(_threads(language, is_group))
    words = dict(zip(_KEYS, _WORDS[language].split("|"), strict=True))
    owner = random.choice(sorted({message.author or "" for message in thread.messages}))
    items = list(_items(thread, owner, layout, words, random))
    other = next(item["name"] for item in items if not item["own"])
    width, height, scale = random.choice(_PHONES)
    page = browser.new_page(viewport={"width": width, "height": height}, device_scale_factor=scale)
    page.set_content(
        _TEMPLATES.get_template("phone.html").render(
            app=app,
            layout=layout,
            dark=dark,
            group=is_group,
            title=words["group"] if is_group else other,
            words=words,
            items=items,
            fonts=[random.choice(_LATIN_FONTS), f"Noto Sans CJK {_HAN_FONTS.get(language, 'SC')}"],
            android=random.random() < 0.5,
            keyboard=random.random() < 0.12,
            cropped=is_group and random.random() < 0.15,
        )
    )
    whole, visible = page.evaluate("[chat.scrollHeight, chat.clientHeight]")
    quality = random.choice((None, None, 85, 60))
    pictures, top = [], 0.0
    while True:
        page.evaluate("top => chat.scrollTop = top", top)
        pictures.append(_saved(page.screenshot(), quality))
        if top + visible >= whole:
            break
        top += visible - random.uniform(45, 0.45 * visible)
    page.close()
    messages = [
        Shown(
            None if item["own"] and layout.owner != "named" else item["name"],
            item["text"],
            item["exact"] if layout.times in ("inside", "beside") else None,
            item["quote"]["text"] if item["quote"] else "",
        )
        for item in items
        if item["text"]
    ]
    return MockChat(app, language, dark, pictures, messages)


@cache
def _threads(language: str, is_group: bool) -> list[Thread]:
    threads = (chat.thread for chat in written_conversations().train if chat.thread.id.startswith(language))
    return [
        thread
        for thread in threads
        if 10 <= len(thread.messages) <= 22
        and len(thread.profiles) in (range(3, 7) if is_group else [2])
        and len({message.author for message in thread.messages}) == len(thread.profiles)
    ]


def _items(
    thread: Thread, owner: str, layout: Layout, words: Mapping[str, str], random: Random
) -> Iterator[dict]:
    """Yield what the template draws for each message, with a photo, a reply or a reaction now and then."""
    time, earlier = datetime(2024, 3, 19, 20, 5), list[dict]()
    authors = list(thread.profiles)
    for number, message in enumerate(thread.messages):
        time += timedelta(minutes=random.choice((0, 1, 1, 4)))
        clock = words["clock"].format(H=time.hour, h=time.hour - 12, m=f"{time:%M}")
        day = words["date"] if number == 0 else words["today"] if number == 8 else ""
        # The corpus describes a picture in square brackets.
        is_photo = message.text.startswith("[") or random.random() < 0.04
        quotable = [item for item in earlier[-5:] if item["text"]]
        quote = random.choice(quotable) if quotable and not is_photo and random.random() < 0.12 else None
        has_words = bool(re.search(r"\w", message.text))
        earlier.append(
            {
                "name": thread.name_of(message.author or ""),
                "colour": _NAME_COLOURS[authors.index(message.author or "")],
                "own": message.author == owner,
                "first": bool(day or quote) or message.author != thread.messages[number - 1].author,
                "text": message.text if has_words and not is_photo else "",
                "emoji": "" if has_words or is_photo else message.text,
                "photo": is_photo and random.randrange(1, 360),
                "clock": clock,
                "exact": f"{time:%H:%M}",
                "chip": f"{day} {clock}" if day and layout.times == "chips" else day,
                "quote": quote,
                "reaction": random.random() < 0.06,
            }
        )
        yield earlier[-1]


def _saved(png: bytes, quality: int | None) -> bytes:
    if quality is None:
        return png
    Image.open(io.BytesIO(png)).convert("RGB").save(saved := io.BytesIO(), "JPEG", quality=quality)
    return saved.getvalue()

"""Reads LINE's "Export chat history", from a phone or from the desktop."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from engine.phrases import N_
from engine.readers.base import TextFormat
from engine.readers.builder import Collector, Draft
from engine.readers.dates import CLOCK, written
from engine.readers.receipt import Skip
from engine.threads import MarkerKind

_LONGEST = 4


class NameSplitter:
    """Finds where the author's name ends in a desktop export, which has only a space after it.

    A name is one word, unless it is given, stands before a placeholder, or opens all of its lines.
    """

    def __init__(self, lines: Iterable[str], given: Iterable[str], placeholders: Collection[str]) -> None:
        self._given = {name.strip() for name in given}
        self._known = set(self._given)
        openings = defaultdict(set)
        for line in lines:
            name, _, last = line.rpartition(" ")
            if last in placeholders and self.could_be(name):
                self._known.add(name)
            words = line.partition("\n")[0].split(" ", _LONGEST + 2)
            openings[words[0]].add(tuple(words))
        for variants in openings.values():
            shared = _shared_start(variants)
            while len(shared) > 1 and not self.could_be(" ".join(shared)):
                shared.pop()
            if len(variants) > 1 and len(shared) > 1:
                self._known.add(" ".join(shared))

    def could_be(self, text: str) -> bool:
        """Return whether the text could be a name.

        Past its first word, a name has no lower-case word and no lone "I" or "A".
        """
        words = text.split(" ")
        plausible = all(not word.islower() and word not in ("I", "A", "You") for word in words[1:])
        return text in self._known or (len(words) <= _LONGEST and plausible)

    def split(self, line: str) -> tuple[str, str]:
        """Return a line's author and its message."""
        words = line.split(" ", _LONGEST)
        starts = [" ".join(words[:length]) for length in range(len(words) - 1, 0, -1)]
        name = next((s for names in (self._given, self._known) for s in starts if s in names), words[0])
        return name, line[len(name) + 1 :]


def _shared_start(variants: set[tuple[str, ...]]) -> list[str]:
    """Return the words that open all of the lines, leaving each at least a word of its own."""
    shared = []
    for words in zip(*(variant[:-1] for variant in variants), strict=False):
        if len(set(words)) > 1:
            break
        shared.append(words[0])
    return shared


_TITLE = re.compile(
    r"(?:\[LINE\] ?)?(?:Chat history (?:with|in) (.+)|(.+?)と?のトーク履歴|[與与]?(.+)的聊天[記记紀][錄录])"
    r"|\[LINE\] ?(.*)"
)
_WEEKDAY = (
    r"(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*|[(（]\w{1,4}[)）]|(?:星期|週|周)\w|\w曜日"
    r"|Th ?\d|Thứ \w+|CN|Chủ nhật)"
)
_DAY = r"(?:\d{1,4}[./-]\d\d?[./-]\d{1,4}|\d{4}年\d\d?月\d\d?日)"
_DATE = re.compile(rf"(?:{_WEEKDAY},? )?{_DAY}(?:,? ?{_WEEKDAY})?\s*", re.IGNORECASE)
_TABBED = re.compile(rf"({CLOCK})\t(.*)")
_SPACED = re.compile(rf"({CLOCK}) (.*)")

_LABELS: dict[MarkerKind, str] = {
    "sticker": "Sticker, Stickers, スタンプ, 貼圖, 贴图, Nhãn dán",
    "media": """Photo, Photos, Video, Videos, File, Voice message, Audio, Contact, Location, Album, Albums,
        写真, 画像, 動画, ファイル, ボイスメッセージ, 連絡先, 位置情報, アルバム, 照片, 圖片, 图片, 影片,
        视频, 檔案, 文件, 語音訊息, 语音信息, 聯絡資訊, 位置資訊, 相簿, Ảnh, Tệp""",
}
_PLACEHOLDERS = {label.strip(): kind for kind, labels in _LABELS.items() for label in labels.split(",")}
_UNSENT = re.compile(
    r"(.*?)(?: ?unsent a message|が?(?:メッセージの)?送信を取り消しました| ?已?收回了?[訊信消]息"
    r"| ?đã thu hồi (?:một )?tin nhắn)[.。]?"
)
_CALL = re.compile(
    r"☎ ?(?:(?:Call time|通話時間|通话时间) ?[\d:]+|Missed call|Canceled call|No answer|不在着信|未接來電"
    r"|(?:您已)?取消通話|無人接聽|通話をキャンセルしました|通話に応答がありませんでした)[.。]?"
)
_EVENT = re.compile(
    r"(.+?)(?: (?:joined|left) the (?:group|chat)\.| (?:removed .+ from|invited .+ to) the group\."
    r"| changed the group name to .+|が.+をグループ(?:から削除|に招待)しました。|がグループ名を.+に変更しました。"
    r"| ?已將.+退出群組。?| ?已將群組名稱.+|が(?:グループ[にを])?(?:参加|退会|退出)しました。"
    r"| ?已?(?:加入|退出|離開)(?:群組|聊天)。?)"
)


class _TimedLine(NamedTuple):
    """Holds a line that starts with a time. `rest` is all that follows the time, with the lines that continue it."""

    day: str
    clock: str
    rest: str


def _read(text: str, collector: Collector) -> None:
    rows = text.split("\n")
    draft = collector.thread(None, "line")
    if title := _TITLE.fullmatch(next((row.strip() for row in rows if row.strip()), "")):
        draft.title = next(filter(None, title.groups()), None)
    tabbed = any(map(_TABBED.match, rows))
    lines = list(_lines(rows, _TABBED if tabbed else _SPACED, collector))
    if tabbed:
        for line in lines:
            name, tab, words = line.rest.partition("\t")
            _add(draft, line, name.strip() if tab else "", words if tab else name, collector, bare=False)
        return
    names = NameSplitter([line.rest for line in lines], collector.options.names, _PLACEHOLDERS.keys())
    collector.guessed_names = True
    for line in lines:
        event = _UNSENT.fullmatch(line.rest) or _EVENT.fullmatch(line.rest)
        name, words = ("", line.rest) if event and names.could_be(event[1]) else names.split(line.rest)
        _add(draft, line, name, words, collector, bare=True)


def _add(draft: Draft, line: _TimedLine, name: str, words: str, collector: Collector, *, bare: bool) -> None:
    time, words = written(line.day, line.clock), words.strip()
    label = words[1:-1] if words.startswith("[") and words.endswith("]") else words if bare else None
    if not name and (unsent := _UNSENT.fullmatch(words)):
        draft.mark("unsent", name=unsent[1], time=time)
    elif not name:
        draft.notice(words, time=time)
    elif _CALL.fullmatch(words):
        collector.skip(Skip.SYSTEM)
    elif label in _PLACEHOLDERS:
        draft.mark(_PLACEHOLDERS[label], words, name=name, time=time)
    else:
        draft.add(words, name=name, time=time)


def _lines(rows: list[str], start: re.Pattern[str], collector: Collector) -> Iterator[_TimedLine]:
    day, position = "", 0
    while position < len(rows):
        row = rows[position]
        position += 1
        if _DATE.fullmatch(row):
            day = row
        elif found := start.match(row):
            opens = found[2].partition("\t")[2].startswith('"')
            end = _end_of_quote(rows, position, found[2].count('"')) if opens else None
            if end:
                name, _, words = "\n".join([found[2], *rows[position:end]]).rstrip().partition("\t")
                rest = name + "\t" + words[1:-1].replace('""', '"')
            else:
                end = next((n for n in range(position, len(rows)) if _starts_anew(rows, n, start)), len(rows))
                rest = "\n".join([found[2], *rows[position:end]]).rstrip()
            yield _TimedLine(day, found[1], rest)
            position = end
        elif row.strip():
            collector.skip(Skip.OUTSIDE)


def _starts_anew(rows: list[str], position: int, start: re.Pattern[str]) -> bool:
    """Return whether a row starts a message, or is a date with a message under it."""
    if _DATE.fullmatch(rows[position]):
        return all(start.match(row) or not row.strip() for row in rows[position + 1 : position + 2])
    return start.match(rows[position]) is not None


def _end_of_quote(rows: list[str], first: int, quotes: int) -> int | None:
    """Return where a message wrapped in quotes ends, or None if its author just began one line with a quote."""
    crossed = False
    for position in range(first, len(rows)):
        row = rows[position].rstrip()
        if message := _TABBED.match(row):
            crossed = True
            if quotes % 2 == 0 or '"' in message[2].replace('""', "").removesuffix('"'):
                return None
        quotes += row.count('"')
        if row.endswith('"') and not (crossed and quotes % 2) and _is_followed_by_start(rows, position):
            return position + 1
    return None


def _is_followed_by_start(rows: list[str], position: int) -> bool:
    following = next((n for n in range(position + 1, len(rows)) if rows[n].strip()), None)
    return following is None or _starts_anew(rows, following, _TABBED)


def _claims(head: str) -> bool:
    rows = [row for row in head[:5_000].split("\n") if row.strip()][:6]
    if rows and rows[0].startswith("[LINE]"):
        return True
    if (
        rows
        and re.fullmatch(rf"{CLOCK}\t[^\t]*\t[^\t]+", rows[0])
        and any(map(_DATE.fullmatch, head.split("\n")))
    ):
        return True
    dated = (after for row, after in pairwise(rows[:5]) if _DATE.fullmatch(row))
    return '"' not in "".join(rows[:1]) and any(_TABBED.match(row) or _SPACED.match(row) for row in dated)


LINE = TextFormat("line", N_("LINE chat"), _claims, _read)

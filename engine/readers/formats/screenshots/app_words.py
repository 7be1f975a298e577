"""Recognises the words that a phone or a chat app prints by itself, in our four languages.

A person may write the same words, so each of these counts only where the print or its place says so too.
"""

import re
import unicodedata
from dataclasses import dataclass

from engine.readers.dates import CLOCK, date_candidates, parse_time
from engine.readers.formats.transcripts import TODAY, WEEKDAYS, YESTERDAY


def _pattern(words: str) -> re.Pattern[str]:
    return re.compile(words, re.IGNORECASE)


_NAMED_DAYS = {
    TODAY: _pattern("today|今日|今天|h[oô]m nay"),
    YESTERDAY: _pattern("yesterday|昨日|昨天|h[oô]m qua"),
} | {
    day: _pattern(rf"{day[:3]}(?:{day[3:]})?\.?|(?:星期|週|周)[{chinese}]|{japanese}曜日?|{vietnamese}")
    for day, chinese, japanese, vietnamese in zip(
        WEEKDAYS,
        [*"一二三四五六", "日天"],
        "月火水木金土日",
        [f"th?ứ? ?(?:{n}|{word})" for n, word in enumerate(["hai", "ba", "tư", "năm", "sáu", "bảy"], 2)]
        + ["cn|chủ nhật"],
        strict=True,
    )
}
_RECEIPT = (
    r"(?:read|seen|delivered|sent|opened|edited|既[読讀]|已[讀读読]|未[讀读]|已送[達达]|已[傳传]送|配信済み|開封済み"
    r"|編集済み|已[編编][輯辑]|[đd][ãa] ?(?:xem|g\w{1,2}i|nh\w?n))"
)
# The ticks after a time come out as any of these.
_TICKS = r"[\s✓✔√/\\vVwW✅☑.,'’>》]{0,5}"
_STAMP = _pattern(
    rf"(?:{_RECEIPT} ?\d*? ?[·•]? ?)?(?P<before>.*?)(?P<clock>{CLOCK})(?:{_TICKS}|,? (?P<after>.+))"
)
_AROUND_DAY = _pattern(r"^[\s,·•—–-]+|(?:[\s,·•—–-]|\bat\b|\bl[úu]c\b)+$")
_MONTH_FIRST = re.compile(r"(\d\d?)/(\d\d?) ?\([一-鿿]\)")

RECEIPT = _pattern(rf"\(?{_RECEIPT}\)?(?: by .*| just now| ?\d+ ?\w{{0,3}}(?: ago)?| yesterday)?")
AGE = _pattern(
    r"[·•]? ?\d{1,2} ?(?:[smhdw]|min|分[鐘钟]?|小[時时]|時間|天|日|[週周]|gi\w?|ph[úu]t|ng[àa]y)(?:前| ago)?"
)
COMMENT_BUTTONS = _pattern(
    rf"(?:(?:{AGE.pattern}|\d+ likes?|like|reply|see translation|返信(?:する)?|回[覆复]|tr\w? l\w?i|th[íi]ch)[ ·•]*)+"
    r"|[—– -]*view (?:all )?\d+ (?:more )?repl\w+.?"
)
REPLIED = _pattern(
    r"\W*(?P<author>.*?) ?(?:replied(?: to\b.*)?|さんが.*に返信しました|に返信しました"
    r"|已?回[覆复]了?.*|[đd][ãa] tr\w? l\w{1,2}\b.*)"
)
FORWARDED = _pattern(
    r"\W*(?:forwarded(?: many times| message| from:? ?(?P<writer>.*))?"
    r"|転送(?:済み|されました)|已?[轉转][寄傳發发]|[đd][ãa] chuy\w?n ti\w?p)"
)
UNSENT = _pattern(
    r"\W*(?:this message was deleted|you deleted this message"
    r"|(?P<author>.*?) ?(?:unsent a message|deleted a (?:chat|snap)"
    r"|已收回訊息|撤回了一条消息|がメッセージの送信を取り消しました)|此[訊消][息]已[刪删]除|このメッセージは削除されました"
    r"|tin nhắn (?:này )?đã (?:bị|được) (?:xóa|xoá|thu hồi))\W*"
)
OWNER = _pattern(r"me|you|あなた|自分|[我你您]|t[ôo]i|b[ạa]?n")
TYPING_BOX = _pattern(
    r"\W*(?:i?message(?: ?[@#].*)?|(?:text|rcs|signal|type a|send a?|write a) ?(?:message|chat)(?: ?[•·].*)?|a ?a"
    r"|add (?:a )?comment.*|メッセージ(?:を入[力カ]|を送信)?|チャットを送信"
    r"|(?:[輸输]入|[傳传发發]送?)?[訊讯消信]息|按住 ?说话"
    r"|nh\w?n tin|(?:nh\w?p |so\w?n )?tin nh\w?n)\W*"
)
KEYS = _pattern(r"[qwertyuiop]{6,10}|[asdfghjkl]{7,9}|[ㄅ-ㄩˇˋˊ˙]{6,}|.{0,2}あかさ.{0,2}")
STATUS_BAR = _pattern(r"\d ?%|\b[345]G\b|LTE|Wi-?Fi|\b\d\d?[:.]\d\d")
# What a group's title bar has and a person's doesn't.
MEMBERS = _pattern(
    r"[(（]\d+[)）]\W*$|\d+ ?(?:members|people|participants|人|位成員|名成员|th[àa]nh vi[êe]n)|, .+, |^#"
)


@dataclass(frozen=True)
class Stamp:
    """Holds a printed date, time of day or both. `day` may be `TODAY`, `YESTERDAY` or one of the `WEEKDAYS`."""

    day: str = ""
    clock: str = ""


def stamp_in(text: str) -> Stamp | None:
    """Return the date and time that are the whole of a text, or None if it says anything else."""
    text = unicodedata.normalize("NFKC", text).strip()
    if (found := _STAMP.fullmatch(text)) and _is_clock(found["clock"]):
        rest = _AROUND_DAY.sub("", f"{found['before']} {found['after'] or ''}")
        if not rest or (day := _day_in(rest)):
            return Stamp(rest and day, found["clock"])
    day = _day_in(_AROUND_DAY.sub("", text))
    return Stamp(day) if day else None


def _is_clock(text: str) -> bool:
    try:
        parse_time(f"- {text}")
    except ValueError:
        return False
    return True


def _day_in(text: str) -> str:
    if named := next((day for day, words in _NAMED_DAYS.items() if words.fullmatch(text)), None):
        return named
    if found := _MONTH_FIRST.fullmatch(text):
        return f"{found[1]}月{found[2]}日"
    # The recogniser loses some of the spaces in small capitals.
    text = re.sub(r"(?<=\d)(?=[A-Za-z]{3})|(?<=[A-Za-z,])(?=\d)", " ", text)
    return text if len(text) <= 40 and date_candidates(text.lower()) else ""

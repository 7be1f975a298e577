"""Reads WhatsApp's "Export chat" from Android and iOS, with the notices that WhatsApp writes into it."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from engine.phrases import N_
from engine.readers.base import TextFormat
from engine.readers.builder import Attachment, Collector
from engine.readers.dates import CLOCK, VIETNAMESE_PERIODS, written
from engine.readers.formats.transcripts import count_named
from engine.readers.receipt import Skip
from engine.threads import MarkerKind

_OMITTED = " ?(?:omitted|已略去|已省略|已忽略|は含まれていません|(?:đã )?bị bỏ qua)"
_FILE = r".{1,200}\.\w{2,5}"


def _any(*phrases: str) -> re.Pattern[str]:
    return re.compile("|".join(phrases))


PLACEHOLDERS: dict[MarkerKind, re.Pattern[str]] = {
    "sticker": _any(
        rf"(?:sticker|貼圖|贴图|贴纸|スタンプ|ステッカー|nhãn dán){_OMITTED}",
        r"STK-[\w-]+\.webp \([^()]+\)",
        r"<attached: [\w-]*STICKER[^<>]+>",
    ),
    "media": _any(
        r"<(?:Media|Video note|View once voice message) omitted>",
        r"<(?:省略影音内容|已?省略多媒體檔案|媒體已略去|忽略多媒體檔|メディアなし|メディアは含まれていません)>",
        r"<(?i:(?:đã )?bỏ qua (?:tệp |tập tin )?phương tiện)>",
        r"<(?:attached|附件|添付ファイル|đính kèm|đã đính kèm)[:：][^<>]+>",
        rf"(?:image|video|video note|audio|GIF|document|Contact card|hình ảnh|âm thanh|tài liệu){_OMITTED}",
        rf"(?:圖片|图片|图像|照片|影片|视频|音訊|音频|文件|文档|画像|ビデオ|動画|音声){_OMITTED}",
        rf"{_FILE} ?[(（](?:file attached|文件附件|附件檔案|已附加檔案|ファイル添付|tệp đính kèm)[)）]",
        rf"{_FILE}(?: • [\w ]{{1,20}})? document omitted",
    ),
    "unsent": _any(
        r"(?:This message was deleted(?: by admin .{1,40})?|You deleted this message(?: as admin)?)\.?",
        r"(?:[这此]条?(?:消息|信息)已被?删除|[你您]已?删除了?[这此]条?消息)。?",
        r"(?:(?:此|這則)訊息已被?刪除|[你您]已?刪除了?(?:此|這則)訊息)。?",
        r"このメッセージ(?:は削除され|を削除し)ました。?",
        r"(?:Tin nhắn này đã bị xóa|Bạn đã xóa tin nhắn này)\.?",
    ),
}

EDITED = re.compile(
    r" ?\u200e?<(?:This message was edited|[这此]条?消息已经?过?编辑|此訊息已經?編輯"
    r"|このメッセージは編集されました|Tin nhắn này đã được chỉnh sửa)>$"
)

ENCRYPTION = _any(
    r"Messages and calls are end-to-end encrypted(?:\.(?: (?:No one outside|Only people in|Tap ).*)?)?",
    r"Messages to this (?:group|chat and calls) are now secured with end-to-end encryption\..*",
    r"(?:消息和通话[已都]进行端到端加密|訊息[和與]通話[均都已]*[經受]端對端加密)(?:[。，].*)?",
    r"メッセージと通話はエンドツーエンドで?暗号化されています(?:。.*)?",
    r"(?:Các t|T)in nhắn và cuộc gọi được mã hóa đầu cuối(?:\..*)?",
)

# People say such things too, so these count only beside another sign that the app wrote the line.
EVENT = _any(
    r"(?P<subject>.{1,80}?) (?:left|joined(?: using .+| from .+)?|was added|(?:added|removed) (?P<object>.+)"
    r"|created (?:this |the )?group.*|changed (?:the|this|their|your|to) .+|deleted this group's icon"
    r"|turned (?:on|off) .+|pinned a message|is a (?:new )?contact|(?:un)?blocked this .+"
    r"|started a .*call|(?:is|are) (?:now|no longer) an admin|were added)\.?",
    r"You['’]re (?:now|no longer) an admin\.?",
    r"(?:Your security code with|Disappearing messages|Waiting for this message|This chat is with a).*",
    r"(?i:(?:missed |silenced )?(?:group )?(?:voice|video) call(?:[.,].*)?)",
    r".{1,80}(?:加入|新增|添加了|移除|退出|離開|离开|建立|创建了|更改|變更|安全碼|安全代码).*",
    r"(?:未接.{0,4}[通來来][話话電电]|(?:語音|语音|視訊|视频)通[話话]).*",
    r".{1,80}(?:追加|退出|退会|参加|作成|変更|削除)しました。?",
    r".{1,80} đã (?:thêm|xóa|rời|tham gia|tạo|đổi|thay đổi).*",
)

# A group's title may hold a colon, which then looks like the end of a sender's name.
TITLE_EVENT = re.compile(
    r" (?:created (?:this |the )?group|changed the (?:subject|group name|group description))\b"
    r'|(?:群組|群组|主旨|主题|グループ|件名| đã ).*["“「]'
)


# iOS puts this before text that the app wrote.
_APP_MARK = "\u200e"
_MARKS = re.compile("[\u200e\u200f]")
_NAME_NOISE = re.compile(r"[\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_DAY = r"(?P<day>\d{1,4}(?:[./-] ?\d\d?[./-] ?\d{1,4}\.?|年\d\d?月\d\d?日))"
_GAP = r"[\u200e\u200f]?[,，]?[^\S\n]?[\u200e\u200f]?"
# Some languages have a word for "at" between the date and the time. It must not be taken for the time's "PM".
_AT = r"(?:(?:a las|[^\W\d]{1,4}\u0300?s?\.?)[ \xa0])??"
_HEADERS = [
    re.compile(rf"^[\u200e\u200f\ufeff]*{frame.format(stamp)}", re.MULTILINE)
    for frame in (r"\[{}\][ \xa0]?", r"{}[ \xa0][-–][ \xa0]", r"{}:[ \xa0]")
    for stamp in (rf"{_DAY}{_GAP}{_AT}(?P<clock>{CLOCK})", rf"(?P<clock>{CLOCK}){_GAP}{_DAY}")
]
_SENDER = re.compile(r"([^\n]{1,120}?)(?::(?:[ \xa0]|$)|：)", re.MULTILINE)


class _ExportLine(NamedTuple):
    """Holds a message or a notice of the export. A system line from Android has no sender."""

    day: str
    clock: str
    sender: str | None
    text: str


def _read(text: str, collector: Collector) -> None:
    draft = collector.thread(None, "whatsapp")
    lines = list(_lines(text, collector))
    draft.title = _group_name(lines)
    if lines and lines[0].clock.endswith(VIETNAMESE_PERIODS):
        collector.document.usual_day_order = "dmy"
    if not any(ENCRYPTION.search(line.text) for line in lines[:3]):
        # A whole export opens with that notice. Someone may have typed into any other.
        inside = [part for line in lines for part in line.text.split("\n")[1:]]
        if named := count_named(inside):
            template = N_("Lines with a name but no time, read as part of the message above: {count}")
            collector.warn(template, count=named)
    for line in lines:
        words, attached = _content(line.text)
        if line.sender is None or (not attached and (line.sender == draft.title or _is_system(line))):
            draft.notice(line.text, time=written(line.day, line.clock))
        else:
            draft.post(words, attached=attached, name=line.sender, time=written(line.day, line.clock))


def text_before_export(text: str) -> str:
    """Return what stands above the first line that WhatsApp wrote."""
    header = _first_header(text)
    return text[: header.start()] if header else text


def _first_header(text: str) -> re.Match[str] | None:
    found = (header.search(text, 0, 20_000) for header in _HEADERS)
    return min(filter(None, found), key=re.Match.start, default=None)


def _lines(text: str, collector: Collector) -> Iterator[_ExportLine]:
    """Yield the export's messages and notices.

    A file keeps to one style of header, so a line pasted from another chat stays inside its message.
    """
    header = _first_header(text)
    if header is None:
        return
    collector.skip(Skip.OUTSIDE, sum(bool(line.strip()) for line in text_before_export(text).split("\n")))
    while header:
        following = header.re.search(text, header.end())
        body = text[header.end() : following.start() if following else None].rstrip()
        sender = _SENDER.match(body)
        if sender and not TITLE_EVENT.search(sender[1]):
            yield _ExportLine(header["day"], header["clock"], _name(sender[1]), body[sender.end() :])
        else:
            yield _ExportLine(header["day"], header["clock"], None, body)
        header = following


@lru_cache(maxsize=1024)
def _name(text: str) -> str:
    """Return a sender's name without the app's marks.

    A "~" only says that the number isn't among the phone's contacts.
    """
    name = " ".join(_NAME_NOISE.sub("", text).split())
    return name.removeprefix("~ ")


def _content(text: str) -> tuple[str, list[Attachment]]:
    """Return a message's words and its attachments.

    A placeholder is a whole first line above any caption, or follows a caption and the app's mark.
    """
    if text.endswith(">"):
        text = EDITED.sub("", text)
    words = _MARKS.sub("", text)
    first, _, below = words.partition("\n")
    candidates = [(first, below)]
    if _APP_MARK in text:
        caption, _, last = text.rpartition(_APP_MARK)
        candidates.append((last, _MARKS.sub("", caption)))
    for placeholder, caption in candidates:
        for kind, pattern in PLACEHOLDERS.items():
            if pattern.fullmatch(placeholder.strip()) and not (kind == "unsent" and caption.strip()):
                return caption, [(kind, placeholder)]
    return words, []


def _is_system(line: _ExportLine) -> bool:
    """Return whether iOS wrote a line that has a sender: it bears the app's mark, or is about that sender by name."""
    if ENCRYPTION.fullmatch(_MARKS.sub("", line.text)):
        return True
    marked = line.text.startswith(_APP_MARK)
    if not (marked or (line.sender and line.sender in line.text)):
        return False
    event = EVENT.fullmatch(_name(line.text))
    return event is not None and (marked or (event["subject"] == line.sender and not event["object"]))


def _group_name(lines: list[_ExportLine]) -> str | None:
    """Return the group's name, if the export shows it.

    iOS gives the encryption notice to the group, or in a chat of two to a person, who also speaks.
    """
    notice = next((line for line in lines[:3] if ENCRYPTION.fullmatch(_MARKS.sub("", line.text))), None)
    if notice is None or len({line.sender for line in lines}) < 3:
        return None
    others = (line for line in lines if line.sender == notice.sender and line is not notice)
    is_silent = all(line.text.startswith(_APP_MARK) or EVENT.fullmatch(line.text) for line in others)
    return notice.sender if is_silent else None


def _claims(head: str) -> bool:
    """Return whether the text is an export. One that was cut may open in the middle of a message.

    A sheet's quoted cell is no export, and nor is a typed chat in which only some lines have a time.
    """
    header = _first_header(head)
    if header is None:
        return False
    before = head[: header.start()]
    if before.count("\n") >= 10 or before.count('"') % 2:
        return False
    lines = head[:20_000].split("\n")
    # A program's log has times too, but nobody speaks in it.
    starts = (header.re.match(line) for line in head.split("\n"))
    if not (
        any(start and _SENDER.match(start.string, start.end()) for start in starts) or ENCRYPTION.search(head)
    ):
        return False
    untimed = [line for line in lines if not any(one.match(line) for one in _HEADERS)]
    return ENCRYPTION.search(head) is not None or count_named(untimed) < len(lines) - len(untimed)


WHATSAPP = TextFormat("whatsapp", N_("WhatsApp chat"), _claims, _read)

"""Reads the sentences in which apps say that someone joined, left or was removed, or that a group was renamed.

People write such sentences too, so give this only the lines that an app is known to have written.
"""

import re
from dataclasses import dataclass

from engine.threads import OWNER, MarkerKind

_LONGEST = 600
_PARTS = {
    "WHO": r"(?P<who>.{1,80}?)",
    "WHOM": r"(?P<whom>.{1,400}?)",
    "NAME": r"[\"“«「'『](?P<name>.*)[\"”»」'』]",
    "OLD": r"[\"“«「'『].*?[\"”»」'』]",
    "GROUP": r"(?:the|this) (?:group|chat|group chat|conversation|server)",
    "CHAT": r"(?:了?[该此本這]?(?:群[組组聊]?|聊天室?))",
}
# Within a kind, the first sentence that fits is taken. Discord leaves out who did it.
_SENTENCES: dict[MarkerKind, tuple[str, ...]] = {
    "renamed": (
        r"(?:WHO )?changed the (?:subject|group name|group's name|chat name)(?: from OLD)? to NAME\.?",
        r"(?:WHO changed group title|Channel title changed) to NAME",
        r"WHO created (?:the |this )?group NAME(?: with members .+)?\.?",
        r"WHO (?:named the group|changed the group name to) (?P<name>.+?)\.?",
        r"WHO (?:renamed the conversation to|named the conversation) (?P<name>.+)",
        r"(?:WHO )?changed the channel name(?:\.|: (?P<name>.+))",
        r"WHO ?已?(?:[將将把]|修改|更改|變更)了?(?:群[組组聊]?(?:的)?(?:名[稱称]?|主旨|主题)|主旨|主题)"
        r" ?(?:[從从由] ?OLD ?)?(?:變更|更改|修改|改)?[為为成] ?NAME。?",
        r"WHO ?已?(?:建立|创建)了?群[組组聊]? ?NAME。?",
        r"WHOが(?:グループ名|グループの名前|件名)を ?(?:OLD ?から ?)?NAME ?に変更しました。?",
        r"WHOがグループ ?NAME ?を作成しました。?",
        r"WHO đã (?:(?:thay )?đổi (?:tên nhóm|chủ đề)(?: từ OLD)? thành|tạo nhóm|đặt tên nhóm là) NAME\.?",
        r"WHO đã (?:đổi tên nhóm thành|đặt tên nhóm là) (?P<name>.+?)\.?",
    ),
    "unsent": (
        r"WHO unsent a message[.!]?",
        r"WHO ?已?(?:撤回了一条(?:成员)?消息|收回了?[訊信消]息).{0,20}",
        r"(?:WHOが)?(?:メッセージの)?送信を取り消しました。?",
        r"WHO đã thu hồi (?:một )?tin nhắn\.?",
    ),
    "left": (
        r"(?:WHO )?left(?: GROUP)?\.?",
        r"(?!.*[將将把].+退出)WHO ?已?(?:退出|離開|离开)(?:CHAT|了)?。?",
        r"WHOが(?:グループ(?:を|から))?(?:退会|退出)しました。?",
        r"WHO đã rời(?: khỏi)?(?: nhóm| đi)?\.?",
    ),
    "removed": (
        r"WHOM (?:was|were) removed(?: from GROUP)?\.?",
        r"(?:WHO )?removed (?:a recipient|(?!(?:the|this|their|a|group|chat) )WHOM)(?: from GROUP)?\.?",
        r"WHOM ?已?被 ?(?:WHO ?)??(?:移出|移除|踢出)CHAT?。?",
        r"WHO ?已?[將将把] ?WHOM ?(?:[從从]CHAT中?)?(?:移除|移出|退出)CHAT?。?",
        r"WHO ?已?移除了? ?(?!群[組组])WHOM。?",
        r"WHOが(?!グループの|このグループの|メッセージ)WHOMを(?:グループから)?(?:削除し|退会させ|退出させ)ました。?",
        r"WHO đã (?:xóa|xoá) (?!(?:biểu tượng|ảnh|hình|mô tả|tin nhắn) )WHOM(?: khỏi nhóm)?\.?",
    ),
    "joined": (
        r"(?:WHO )?joined(?: GROUP| (?:using|from|via|group by) .+)?\.?",
        r"WHOM (?:was|were) added\.?",
        r"(?:WHO )?(?:added|invited) (?:a recipient|(?!(?:the|this|a) )WHOM)(?: to GROUP)?\.?",
        r"WHO ?已?邀[请請] ?WHOM ?加入CHAT?。?",
        r"WHO ?已?(?:加入|通过.+加入)(?:CHAT|了)?。?",
        r"WHO ?已?(?:新增|添加|加入)了? ?WHOM。?",
        r"WHOが(?:グループに)?参加しました。?",
        r"WHOがWHOMを(?:グループに)?(?:追加|招待)しました。?",
        r"WHO đã tham gia(?: .+)?",
        r"WHO đã thêm WHOM(?: vào nhóm)?\.?",
    ),
}
_PART = re.compile("|".join(sorted(_PARTS, key=len, reverse=True)))
_PATTERNS = [
    (kind, re.compile(_PART.sub(lambda part: _PARTS[part[0]], sentence), re.IGNORECASE))
    for kind, sentences in _SENTENCES.items()
    for sentence in sentences
]
_DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_AND = re.compile(r", and |, | and |、| 和 | và ")
_YOU = frozenset({"you", "你", "您", "あなた", "bạn"})
_UNNAMED = frozenset({"对方", "對方", "管理员", "群主"})


@dataclass(frozen=True)
class Event:
    """Says `who` did something and to `whom`, by name. `label` is a group's new name.

    Whoever exported the chat is `OWNER`, and someone whom the app doesn't name is "".
    """

    kind: MarkerKind
    who: str | None = None
    whom: tuple[str, ...] = ()
    label: str | None = None


def find_event(line: str) -> Event | None:
    """Return the event that an app's line tells of, or None if it is any other notice."""
    line = _DIRECTION_MARKS.sub("", line).strip()
    for kind, pattern in _PATTERNS if len(line) <= _LONGEST else ():
        if found := pattern.fullmatch(line):
            parts = found.groupdict()
            whom = tuple(map(_person, _AND.split(parts["whom"]))) if parts.get("whom") else ()
            return Event(kind, parts.get("who") and _person(parts["who"]), whom, parts.get("name"))
    return None


def _person(written: str) -> str:
    name = " ".join(written.split()).strip('"“”「」').removeprefix("~ ")
    return OWNER if name.lower() in _YOU else "" if name in _UNNAMED else name

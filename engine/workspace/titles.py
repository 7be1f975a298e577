"""Makes a case's title from the name of its file, for the many exports that don't name their chat."""

import re

_ENDINGS = re.compile(r"( ?\(\d+\))?(\.[a-z][a-z0-9]{1,5})+$", re.IGNORECASE)
_HASH = re.compile(r"(?<![0-9a-z])(?:t|(?=\d*[a-f]))[0-9a-f]{16,}(?![0-9a-z])", re.IGNORECASE)
# What WhatsApp and LINE put around a chat's name, in the languages of the interface.
_WRAPPERS = [
    re.compile(pattern)
    for pattern in (
        r"WhatsApp Chat (?:with|-) (.+)",
        r"(?:Cuộc trò chuyện|Đoạn chat|Trò chuyện) (?:trên )?WhatsApp với (.+)",
        r"[与與和] ?(.+?) ?的 ?WhatsApp ?(?:聊天|对话|對話).*",
        r"(.+?) ?との ?WhatsApp ?(?:チャット|トーク)",
        r"\[LINE\] ?(?:Chat (?:history )?(?:with|in) |[与與])?(.+?)(?:と?のトーク(?:履歴)?|的聊天(?:記錄|记录)?)?",
    )
]


def default_title(file: str, thread_id: str) -> str:
    """Return the chat's name as its file gives it, with the thread's id if the file names its threads."""
    stem = _ENDINGS.sub("", re.split(r"[/\\]", file)[-1])
    name = next((found[1] for wrapper in _WRAPPERS if (found := wrapper.fullmatch(stem))), stem)
    parts = (_HASH.sub("", part).strip(" -_") for part in (name, thread_id))
    return " · ".join(dict.fromkeys(filter(None, parts))) or file

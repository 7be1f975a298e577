"""Reads the text that QQ's message manager exports, of one chat or of all."""

import re

from engine.phrases import N_
from engine.readers.base import TextFormat
from engine.readers.builder import Attachment, Collector, Draft
from engine.readers.dates import CLOCK, written

_RULE = r"={20,} *\n"
_START = re.compile(rf"\s*(?:.*\n){{0,3}}?[消訊][息](?:[记記][录錄]|分[组組][:：]).*\n\s*{_RULE}")
_SECTION = re.compile(
    rf"^(?:{_RULE}[消訊]息分[组組][:：].*\n)?{_RULE}[消訊]息[对對]象[:：](.*)\n{_RULE}", re.MULTILINE
)
_HEADER = re.compile(rf"^(\d{{4}}[-/]\d\d?[-/]\d\d?)[ \xa0]+((?>{CLOCK}))[ \xa0]+(\S.*)$", re.MULTILINE)
# Names change and may hold brackets, so a member of a group is known by the last one.
_MEMBER = re.compile(r"(?P<name>.*)(?:\((?P<number>\d+)\)|<(?P<email>[^<>@\s]+@[^<>\s]+)>) *")
_SYSTEM = ("10000", "1000000", "系统消息")
_PLACEHOLDER = re.compile(r"\[(图片|圖片|表情|语音|視頻|视频|文件|闪照)\]")


def _read(text: str, collector: Collector) -> None:
    before, *parts = _SECTION.split(text)
    collector.platform_ids = False
    for title, chat in [(None, before), *zip(parts[::2], parts[1::2], strict=True)]:
        if headers := list(_HEADER.finditer(chat)):
            # Two friends may have one name, so each section is a thread of its own.
            draft = collector.new_thread(None, "qq")
            draft.title = title and title.strip()
            _read_chat(chat, headers, draft)


def _read_chat(chat: str, headers: list[re.Match[str]], draft: Draft) -> None:
    members = [header for header in headers if _MEMBER.fullmatch(header[3])]
    # In a group, a line with a time but no member is somebody's text.
    if 2 * sum(_sender(header[3])[0] not in _SYSTEM for header in members) >= len(headers) > 2:
        headers = members
    ends = [*(header.start() for header in headers[1:]), len(chat)]
    for header, end in zip(headers, ends, strict=True):
        (author, name), words = _sender(header[3]), chat[header.end() : end].strip()
        time = written(header[1], header[2])
        if author in _SYSTEM:
            draft.notice(words, time=time)
            continue
        attached: list[Attachment] = []
        if not _PLACEHOLDER.sub("", words).strip():
            labels, words = _PLACEHOLDER.findall(words), ""
            attached = [("sticker" if label == "表情" else "media", f"[{label}]") for label in labels]
        draft.post(words, attached=attached, author=author, name=name, time=time)


def _sender(written: str) -> tuple[str, str]:
    member = _MEMBER.fullmatch(written)
    return (member["number"] or member["email"], member["name"]) if member else (written.strip(), "")


QQ = TextFormat("qq", N_("QQ"), lambda head: _START.match(head[:2_000]) is not None, _read, private=True)

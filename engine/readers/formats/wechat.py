"""Reads the CSV that WeChatMsg saves from WeChat's database."""

from engine.phrases import N_
from engine.readers.base import RecordFormat
from engine.readers.builder import Attachment
from engine.readers.layouts import Layout, having, value_of
from engine.readers.values import RawRecord, as_count, as_text, text_of
from engine.threads import OWNER

_SPEECH, _STICKER, _NOTICES = 1, 47, (10000, 10002)


def _type(row: RawRecord) -> int | None:
    return as_count(row["type"])


def _attached(row: RawRecord) -> list[Attachment]:
    return [] if _type(row) == _SPEECH else [("sticker" if _type(row) == _STICKER else "media", None)]


def _author(row: RawRecord) -> object:
    """Return the sender's account, or else their name. Early versions say only whether the owner sent it."""
    unnamed = OWNER if as_count(row.get("issender")) else row.get("talkerid")
    return value_of(row, "sender|nickname|remark") or unnamed


_ROW = Layout(
    platform="wechat",
    thread="talkerid",
    text=lambda row: row["strcontent"] if _type(row) == _SPEECH else None,
    author=_author,
    name="nickname|remark",
    # A spreadsheet program rounds the epoch, but leaves the local time alone.
    time=lambda row: row["createtime"] if as_text(row.get("createtime")).isdecimal() else row.get("strtime"),
    attached=_attached,
    notice=lambda row: text_of(as_text(row["strcontent"])) if _type(row) in _NOTICES else None,
)

WECHAT = RecordFormat(
    "wechatmsg",
    N_("WeChat (WeChatMsg)"),
    having("strcontent", "type", "createtime|strtime"),
    _ROW.read,
    private=True,
)

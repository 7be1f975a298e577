"""Converts a record's fields to text, names, counts and flags, and HTML to its text."""

import re
import unicodedata
from collections.abc import Mapping
from html import unescape
from html.entities import html5
from typing import Any

from lxml import etree, html

RawRecord = Mapping[str, Any]

_HALF_CHARACTER = re.compile("[\ud800-\udfff]")
_COUNT = re.compile(r"(\d{1,15})(?:[.,](\d{1,2}))?([kmn万萬]?)")
_THOUSANDS = re.compile(r"[.,' ](?=\d{3}(?!\d))")
_SCALES = {"": 1, "k": 1_000, "n": 1_000, "万": 10_000, "萬": 10_000, "m": 1_000_000}
_YES = "1 1.0 true t yes y x v ✓ ✔ ○ 是 有 はい あり có abusive bullying toxic offensive 霸凌 欺凌 いじめ"
_NO = "0 0.0 false f no n × 否 無 无 不是 いいえ なし không none normal clean ok 正常 非霸凌 非欺凌"
_FLAGS = dict.fromkeys(_YES.split(), True) | dict.fromkeys(_NO.split(), False)


def as_text(value: object) -> str:
    """Return a value as text. Half an emoji, which JSON can hold and no file or database can, is replaced."""
    if isinstance(value, str):
        return value if value.isascii() else _HALF_CHARACTER.sub("\ufffd", value)
    if value is None:
        return ""
    if isinstance(value, list | dict):
        raise TypeError("not text")
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def as_name(value: object) -> str | None:
    """Return an id or a name as trimmed text, even if it looks like a number, or None if it is empty."""
    return None if value is None else as_text(value).strip() or None


def as_count(value: object) -> int | None:
    """Parse a number of likes or followers, also as apps show it: 1,234 or 1.2K or 3万."""
    if value is None or value == "":
        return None
    written = folded(str(value))
    found = _COUNT.fullmatch(_THOUSANDS.sub("", written.removeprefix("-")).replace(" ", ""))
    if not found:
        return None
    count = round(float(f"{found[1]}.{found[2] or 0}") * _SCALES[found[3]])
    if count >= 2**63:
        return None
    return -count if written.startswith("-") else count


def as_flag(value: object) -> bool | None:
    """Parse a yes or a no in any of the four languages, or return None."""
    return value if value is None or isinstance(value, bool) else _FLAGS.get(folded(str(value)))


def as_list(value: object) -> list[Any]:
    """Return a list, which is empty for None. Any other value raises `TypeError`."""
    if value is None or isinstance(value, list):
        return value or []
    raise TypeError("not a list")


def first_records(record: RawRecord, key: str) -> list[RawRecord]:
    """Return the first few objects in one of a record's lists, enough to recognise a format by."""
    values = record.get(key)
    return [value for value in values[:20] if isinstance(value, dict)] if isinstance(values, list) else []


def folded(text: str) -> str:
    """Return a heading or a label in the form in which it is compared. Never use it on a message."""
    return unicodedata.normalize("NFKC", text).strip().lower()


def opening_post(title: object, body: object) -> str:
    """Join a post's title and body into the text of one message."""
    return "\n".join(part for part in (as_text(title).strip(), as_text(body).strip()) if part)


_TAG = re.compile(r"<(?:a|img|span|br)\b[^<>]*>", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w{1,8};")
_HTML5_LIBXML = (2, 14)
_REFERENCE = re.compile(
    r"&(?:(?P<name>\w+;)|#0*(?P<decimal>[0-9]{1,20});?|#[xX](?P<hex>[0-9a-fA-F]{1,20});?)"
)
_BREAK = re.compile(r" ?<br ?/?> ?", re.IGNORECASE)


def as_html5_reads(text: str) -> str:
    """Rewrite what an older libxml2, as in lxml's wheel for Windows, would read otherwise than a browser.

    It would silently end a message, or the whole page, at a null or at half an emoji.
    """
    if etree.LIBXML_VERSION >= _HTML5_LIBXML:
        return text
    return _REFERENCE.sub(_plain_reference, re.sub("\r\n?", "\n", text).replace("\0", "\ufffd"))


def _plain_reference(found: re.Match[str]) -> str:
    if found["name"]:
        return "".join(f"&#{ord(one)};" for one in html5.get(found["name"], "")) or found[0]
    number = int(found["decimal"]) if found["decimal"] else int(found["hex"], 16)
    if chr(min(number, 0x10FFFF)).isprintable() or number in (9, 10, 13):
        return found[0]
    return unescape(f"&#{number};") or chr(number)


def parse_page(text: str) -> html.HtmlElement:
    """Parse HTML into a tree, or raise `ValueError`."""
    parser = html.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True)
    try:
        return html.document_fromstring(as_html5_reads(text).encode(errors="replace"), parser=parser)
    except etree.ParserError as error:
        raise ValueError("not HTML") from error


def text_of(fragment: str) -> str:
    """Return the text of an HTML fragment, with its line breaks and the descriptions of its emoticons."""
    if "<" not in fragment and "&" not in fragment:
        return fragment
    page = parse_page("<body><div>" + _BREAK.sub("\n", fragment))
    for picture in page.iter("img"):
        picture.text = picture.get("alt", "")
    return str(page.text_content())


def text_of_either(text: str) -> str:
    """Return the text of a field that holds HTML or plain text, in which "a<b" has to survive."""
    return text_of(text) if _TAG.search(text) else _ENTITY.sub(lambda entity: unescape(entity[0]), text)

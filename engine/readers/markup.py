"""The text of HTML. Nothing that it links to is ever fetched."""

import re
from html import unescape

from lxml import etree, html

_TAG = re.compile(r"<(?:a|img|span|br)\b[^<>]*>", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w{1,8};")
_BREAK = re.compile(r" ?<br ?/?> ?", re.IGNORECASE)


def parse_page(text: str) -> html.HtmlElement:
    parser = html.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True)
    try:
        return html.document_fromstring(text.encode(errors="replace"), parser=parser)
    except etree.ParserError as error:
        raise ValueError("not HTML") from error


def text_of(fragment: str) -> str:
    """Line breaks are kept, and so is the description of an emoticon's picture."""
    if "<" not in fragment and "&" not in fragment:
        return fragment
    page = parse_page("<body><div>" + _BREAK.sub("\n", fragment))
    for picture in page.iter("img"):
        picture.text = picture.get("alt", "")
    return str(page.text_content())


def text_of_either(text: str) -> str:
    """For a field that holds HTML or plain text, in which "a<b" has to survive."""
    return text_of(text) if _TAG.search(text) else _ENTITY.sub(lambda entity: unescape(entity[0]), text)

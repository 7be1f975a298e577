"""A PTT article as people see it: pasted from the terminal, or saved from the web."""

import re
from typing import NamedTuple

from lxml.html import HtmlElement

from engine.phrases import N_
from engine.readers.collector import Collector
from engine.readers.formats import TextFormat
from engine.readers.markup import parse_page
from engine.readers.ptt import ARTICLE_ID, Article, collect
from engine.readers.receipt import Skip

_HEADER = re.compile(
    r"^ *作者[:：\s]*+(?P<author>.{0,80}?)\s*+(?:(?:看板|站內)[:：\s]*+[\w.-]{0,30}?\s*+)?"
    r"標題[:：\s]*+(?P<title>.{0,200}?)\s*+時間[:：\s]*+(?P<date>\w{3} \w{3} +\d+ [\d:]+ \d{4})",
    re.MULTILINE,
)
_COMMENT = re.compile(r"[推噓→] +([A-Za-z]\w*) *:(.*)")
_TIME = re.compile(r"(?:\d{1,3}(?:\.\d{1,3}){2}\.[\d*]{1,3} +)?(\d\d/\d\d(?: \d\d:\d\d)?)$")
_FOOTER = re.compile(r"※ ?(?:發信站|文章網址|編輯|轉錄者|引述|\[本文轉錄自|\w+:轉錄至)|◆ From:|─{5,}$")
_PAGER = re.compile(r"\s*(?:瀏覽 第 ?\d.*目前顯示|文章選讀 +\()")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")


class _Line(NamedTuple):
    """A comment has an author, and its time as written."""

    text: str
    author: str | None = None
    time: str = ""


def _collect(article: Article, lines: list[_Line], collector: Collector) -> None:
    """What looks like a comment above the footer is the author's signature."""
    footer = max(
        (n for n, line in enumerate(lines) if line.text.startswith(("※ 文章網址", "※ 發信站"))), default=-1
    )
    if footer >= 0 and (address := ARTICLE_ID.search(lines[footer].text)):
        article.id = address[0]
    body = []
    for number, line in enumerate(lines):
        if line.author and number > footer:
            article.comments.append((line.author, line.text, line.time))
        elif line.author or line.text.startswith(": "):
            collector.skip(Skip.QUOTED)
        elif _FOOTER.match(line.text) or _PAGER.match(line.text):
            collector.skip(Skip.SYSTEM)
        elif line.text.rstrip() != "--":
            body.append(line.text.rstrip())
    article.body = "\n".join(body)
    collect(article, collector)


def _read_paste(text: str, collector: Collector) -> None:
    text = _COLOUR.sub("", text)
    # A re-posted article holds the first one's header, written with colons.
    headers = [found for n, found in enumerate(_HEADER.finditer(text)) if n == 0 or "作者:" not in found[0]]
    if not headers:
        _collect(Article(), _pasted_lines(text), collector)
    for header, following in zip(headers, [*headers[1:], None], strict=False):
        article = Article(author=header["author"], title=header["title"], date=header["date"])
        _collect(
            article, _pasted_lines(text[header.end() : following.start() if following else None]), collector
        )


def _pasted_lines(text: str) -> list[_Line]:
    """Above the footer, only a line that ends in a time is taken for a comment."""
    lines, below_footer = [], False
    for line in text.split("\n"):
        below_footer |= line.startswith("※ 發信站")
        comment = _COMMENT.fullmatch(line.strip())
        time = _TIME.search(comment[2]) if comment else None
        if comment and time:
            lines.append(_Line(comment[2][: time.start()], comment[1], time[1]))
        else:
            lines.append(_Line(comment[2], comment[1]) if comment and below_footer else _Line(line))
    return lines


def _claims_paste(head: str) -> bool:
    head = _COLOUR.sub("", head)
    header = _HEADER.search(head)
    if header and head.count("\n", 0, header.start()) < 5:
        return True
    lines = [line for line in _pasted_lines(head) if line.text.strip()]
    return "\n※ 發信站" in head[:300] or 2 * sum(bool(line.time) for line in lines) > len(lines)


def _read_page(text: str, collector: Collector) -> None:
    for main in parse_page(text).xpath('//*[@id="main-content"]'):
        header = {}
        for line in main.xpath('./div[starts-with(@class, "article-metaline")]'):
            header[_part(line, "article-meta-tag").strip()] = _part(line, "article-meta-value")
            line.drop_tree()
        for hidden in main.xpath(".//*[@data-cfemail]"):
            hidden.text = _unhide(hidden.get("data-cfemail"))
        for extra in main.xpath('.//script | .//style | .//div[contains(@class, "richcontent")]'):
            extra.drop_tree()
        article = Article(
            author=header.get("作者", ""), title=header.get("標題", ""), date=header.get("時間", "")
        )
        _collect(article, _page_lines(main, collector), collector)


def _page_lines(main: HtmlElement, collector: Collector) -> list[_Line]:
    lines: list[_Line] = []
    pending = [main.text or ""]
    for child in main:
        if "warning-box" in child.classes:
            collector.warn(N_("PTT left out part of this page because it is too large."))
        elif "push" in child.classes:
            lines += map(_Line, "".join(pending).splitlines())
            pending.clear()
            text = _part(child, "push-content").removeprefix(":")
            lines.append(_Line(text, _part(child, "push-userid").strip(), _part(child, "push-ipdatetime")))
        else:
            pending.append(child.text_content())
        pending.append(child.tail or "")
    return lines + [_Line(line) for line in "".join(pending).splitlines()]


def _part(element: HtmlElement, name: str) -> str:
    return "".join(part.text_content() for part in element.find_class(name))


def _unhide(code: str) -> str:
    """The site's proxy replaces text with an @ in it by "[email protected]" and this code."""
    try:
        key, *letters = bytes.fromhex(code)
    except ValueError:
        return "[email protected]"
    return bytes(letter ^ key for letter in letters).decode(errors="replace")


def _claims_page(head: str) -> bool:
    return head.lstrip().startswith("<") and bool(re.search(r"""id=["']?main-content""", head))


PAGE = TextFormat("ptt-page", N_("PTT saved page"), _claims_page, _read_page)
PASTE = TextFormat("ptt-paste", N_("PTT pasted text"), _claims_paste, _read_paste)

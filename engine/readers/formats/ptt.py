"""Reads PTT articles from ptt-web-crawler's JSON, from a saved page or pasted from the terminal."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from dateutil import parser
from lxml.html import HtmlElement

from engine.phrases import N_
from engine.readers.base import RecordFormat, TextFormat
from engine.readers.builder import Collector
from engine.readers.receipt import Skip
from engine.readers.values import RawRecord, as_list, as_name, as_text, opening_post, parse_page

_AUTHOR = re.compile(r"\s*([^\s(]+)\s*(?:\((.*)\))?")
ARTICLE_ID = re.compile(r"[MG]\.(\d{9,10})\.A(?:\.[0-9A-F]{3})?")
_COMMENT_TIME = re.compile(r"(\d\d?)/(\d\d?)(?:\s+(\d\d):(\d\d))?\s*$")
_TAIPEI = timedelta(hours=8)


class _Stamp(NamedTuple):
    """Holds a comment's time, which has no year. `turns` counts the new years since the first comment."""

    turns: int
    month: int
    day: int
    clock: str


@dataclass
class Article:
    """Holds a PTT article as any of its three forms gives it.

    `comments` are (author, text, time as written).
    """

    id: str | None = None
    title: str = ""
    author: str = ""
    date: str = ""
    body: str = ""
    comments: list[tuple[str | None, str, str]] = field(default_factory=list)


def collect(article: Article, collector: Collector) -> None:
    """Add an article and its comments to the collector as one thread."""
    draft = collector.thread(article.id, "ptt") if article.id else collector.new_thread(None, "ptt")
    # Comments have no ids, so an article that was crawled twice is matched line by line.
    known = Counter((entry.author, entry.text) for entry in draft.entries if entry.id is None)
    draft.title = as_name(article.title)
    posted, guessed = _posted(article)
    author = _AUTHOR.match(article.author)
    if text := opening_post(article.title, article.body):
        account, nickname = author.groups() if author else (None, None)
        name = f"{account} ({nickname})" if nickname else None
        draft.add(text, id=article.id, author=account, name=name, time=posted, time_guessed=guessed)
    times = _comment_times([written for _, _, written in article.comments], posted, collector)
    for (commenter, text, _), time in zip(article.comments, times, strict=True):
        if known[commenter, text.strip()] > 0:
            known[commenter, text.strip()] -= 1
            collector.skip(Skip.REPEAT)
        else:
            draft.add(text, author=commenter, time=time, time_guessed=time is not None)


def _comment_times(written: list[str], posted: datetime | None, collector: Collector) -> list[str | None]:
    """Return the comments' times with a year, which moves on whenever the month goes backwards."""
    stamps: dict[int, _Stamp] = {}
    turns = last_month = 0
    for position, found in enumerate(map(_COMMENT_TIME.search, written)):
        if found:
            month, day, hour, minute = (int(number or 0) for number in found.groups())
            turns, last_month = turns + (month < last_month), month
            stamps[position] = _Stamp(turns, month, day, f"{hour:02}:{minute:02}")
    if not stamps:
        return [None] * len(written)
    year = collector.options.year or _first_year(list(stamps.values()), posted)
    collector.guessed_year = collector.guessed_year or year
    times = {n: f"{year + s.turns}-{s.month:02}-{s.day:02} {s.clock}" for n, s in stamps.items()}
    return [times.get(position) for position in range(len(written))]


def _posted(article: Article) -> tuple[datetime | None, bool]:
    """Return the header's date, or else the moment in the article's id, which is within seconds of it."""
    if re.search(r"\b(19|20)\d\d\b", article.date):
        with suppress(ValueError, OverflowError):
            return parser.parse(article.date, ignoretz=True), False
    if found := ARTICLE_ID.fullmatch(article.id or ""):
        return datetime.fromtimestamp(int(found[1]), UTC).replace(tzinfo=None) + _TAIPEI, True
    return None, False


def _first_year(stamps: list[_Stamp], posted: datetime | None) -> int:
    """Return the first comment's year.

    It is the article's, unless a re-post or a signature has brought older comments along.
    """
    if posted is None:
        today, last = datetime.now(), stamps[-1]
        return today.year - last.turns - ((last.month, last.day) > (today.month, today.day))
    ahead = stamps[0].month - posted.month
    same_day = next((s for s in stamps if (s.month, s.day) == (posted.month, posted.day)), None)
    if same_day and ahead % 12 != 1:
        return posted.year - same_day.turns
    return posted.year + (ahead < -5) - (ahead > 9)


def _read_crawl(record: RawRecord, collector: Collector) -> None:
    if "articles" in record:
        articles = enumerate(as_list(record["articles"]), 1)
        collector.each(articles, lambda article: _read_crawl(article, collector))
        return
    article = Article(
        id=as_name(record["article_id"]),
        title=as_text(record.get("article_title")),
        author=as_text(record.get("author")),
        date=as_text(record.get("date")),
        body=as_text(record.get("content")),
    )

    def read_comment(push: RawRecord) -> None:
        text, time = as_text(push["push_content"]), as_text(push.get("push_ipdatetime"))
        article.comments.append((as_name(push.get("push_userid")), text, time))

    collector.each(enumerate(as_list(record.get("messages")), 1), read_comment)
    collect(article, collector)


def _claims(record: RawRecord) -> bool:
    return "id" not in record and ("articles" in record or {"article_id", "messages"} <= record.keys())


CRAWLER = RecordFormat("ptt-crawler", N_("PTT crawler JSON"), _claims, _read_crawl, whole=True)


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


class _ArticleLine(NamedTuple):
    """Holds a line of an article. A comment has an author, and its time as written."""

    text: str
    author: str | None = None
    time: str = ""


def _collect(article: Article, lines: list[_ArticleLine], collector: Collector) -> None:
    """Add an article and its comments. What looks like a comment above the footer is the author's signature."""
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


def _pasted_lines(text: str) -> list[_ArticleLine]:
    """Split an article that was copied from a terminal.

    Above the footer, only a line that ends in a time is taken for a comment.
    """
    lines, below_footer = [], False
    for line in text.split("\n"):
        below_footer |= line.startswith("※ 發信站")
        comment = _COMMENT.fullmatch(line.strip())
        time = _TIME.search(comment[2]) if comment else None
        if comment and time:
            lines.append(_ArticleLine(comment[2][: time.start()], comment[1], time[1]))
        else:
            lines.append(
                _ArticleLine(comment[2], comment[1]) if comment and below_footer else _ArticleLine(line)
            )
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


def _page_lines(main: HtmlElement, collector: Collector) -> list[_ArticleLine]:
    lines: list[_ArticleLine] = []
    pending = [main.text or ""]
    for child in main:
        if "warning-box" in child.classes:
            collector.warn(N_("PTT left out part of this page because it is too large."))
        elif "push" in child.classes:
            lines += map(_ArticleLine, "".join(pending).splitlines())
            pending.clear()
            text = _part(child, "push-content").removeprefix(":")
            lines.append(
                _ArticleLine(text, _part(child, "push-userid").strip(), _part(child, "push-ipdatetime"))
            )
        else:
            pending.append(child.text_content())
        pending.append(child.tail or "")
    return lines + [_ArticleLine(line) for line in "".join(pending).splitlines()]


def _part(element: HtmlElement, name: str) -> str:
    return "".join(part.text_content() for part in element.find_class(name))


def _unhide(code: str) -> str:
    """Return the text that a code hides.

    The site's proxy replaces text with an @ in it by "[email protected]" and this code.
    """
    try:
        key, *letters = bytes.fromhex(code)
    except ValueError:
        return "[email protected]"
    return bytes(letter ^ key for letter in letters).decode(errors="replace")


def _claims_page(head: str) -> bool:
    return head.lstrip().startswith("<") and bool(re.search(r"""id=["']?main-content""", head))


PAGE = TextFormat("ptt-page", N_("PTT saved page"), _claims_page, _read_page)
PASTE = TextFormat("ptt-paste", N_("PTT pasted text"), _claims_paste, _read_paste)

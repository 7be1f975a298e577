"""PTT articles, and the JSON that ptt-web-crawler writes them to."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from dateutil import parser

from engine.phrases import N_
from engine.readers.collector import Collector
from engine.readers.fields import Record, as_list, as_name, as_text, opening_post
from engine.readers.formats import RecordFormat
from engine.readers.receipt import Skip

_AUTHOR = re.compile(r"\s*([^\s(]+)\s*(?:\((.*)\))?")
ARTICLE_ID = re.compile(r"[MG]\.(\d{9,10})\.A(?:\.[0-9A-F]{3})?")
_COMMENT_TIME = re.compile(r"(\d\d?)/(\d\d?)(?:\s+(\d\d):(\d\d))?\s*$")
_TAIPEI = timedelta(hours=8)


class _Stamp(NamedTuple):
    """`turns` counts the new years since the first comment."""

    turns: int
    month: int
    day: int
    clock: str


@dataclass
class Article:
    """`comments` are (author, text, time as written)."""

    id: str | None = None
    title: str = ""
    author: str = ""
    date: str = ""
    body: str = ""
    comments: list[tuple[str | None, str, str]] = field(default_factory=list)


def collect(article: Article, collector: Collector) -> None:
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
    """Comments have no year. It moves on whenever the month goes backwards."""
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
    """The header's date, else the moment in the article's id, which is within seconds of it."""
    if re.search(r"\b(19|20)\d\d\b", article.date):
        with suppress(ValueError, OverflowError):
            return parser.parse(article.date, ignoretz=True), False
    if found := ARTICLE_ID.fullmatch(article.id or ""):
        return datetime.fromtimestamp(int(found[1]), UTC).replace(tzinfo=None) + _TAIPEI, True
    return None, False


def _first_year(stamps: list[_Stamp], posted: datetime | None) -> int:
    """The article's year, but a re-posted article or a signature can bring older comments along."""
    if posted is None:
        today, last = datetime.now(), stamps[-1]
        return today.year - last.turns - ((last.month, last.day) > (today.month, today.day))
    ahead = stamps[0].month - posted.month
    same_day = next((s for s in stamps if (s.month, s.day) == (posted.month, posted.day)), None)
    if same_day and ahead % 12 != 1:
        return posted.year - same_day.turns
    return posted.year + (ahead < -5) - (ahead > 9)


def _read_crawl(record: Record, collector: Collector) -> None:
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

    def read_comment(push: Record) -> None:
        text, time = as_text(push["push_content"]), as_text(push.get("push_ipdatetime"))
        article.comments.append((as_name(push.get("push_userid")), text, time))

    collector.each(enumerate(as_list(record.get("messages")), 1), read_comment)
    collect(article, collector)


def _claims(record: Record) -> bool:
    return "id" not in record and ("articles" in record or {"article_id", "messages"} <= record.keys())


CRAWLER = RecordFormat("ptt-crawler", N_("PTT crawler JSON"), _claims, _read_crawl, whole=True)

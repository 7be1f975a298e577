"""Reads what MediaCrawler saves from Weibo, Douyin, Bilibili, Tieba and Xiaohongshu, as JSON, JSON Lines or CSV.

Posts and comments come in separate files that share the post's id.
"""

from collections.abc import Callable
from dataclasses import replace

from engine.phrases import N_
from engine.readers.base import RecordFormat
from engine.readers.builder import Collector
from engine.readers.layouts import Field, Layout, having, media_in, value_of
from engine.readers.values import RawRecord, as_name, opening_post
from engine.threads import Profile

_NAME = "nickname|user_nickname"


def _profile(record: RawRecord) -> Profile:
    return Profile(
        name=as_name(value_of(record, _NAME)),
        gender=as_name(value_of(record, "gender|sex")),
        location=as_name(record.get("ip_location")),
    )


def _titled(post: RawRecord) -> str:
    return opening_post(post.get("title"), post.get("desc"))


def _site(
    name: str, title: str, platform: str, post_id: str, post_text: Field, claims: Callable[[RawRecord], bool]
) -> RecordFormat:
    comment = Layout(
        platform=platform,
        shared_ids=True,
        thread=lambda record: record[post_id],
        id="comment_id",
        text=lambda record: record["content"],
        # Newer versions mask the nickname, so only the id tells people apart.
        author="user_id|creator_hash|user_link",
        name=_NAME,
        profile=_profile,
        time="create_time|create_date_time|publish_time|time",
        reply_to="parent_comment_id",
        likes="comment_like_count|like_count|liked_count",
        reposts="shared_count|share_count",
        attached=media_in("pictures"),
    )
    post = replace(comment, opening=True, id=post_id, title="title", text=post_text)

    def read(record: RawRecord, collector: Collector) -> None:
        (comment if "comment_id" in record else post).read(record, collector)

    return RecordFormat(name, title, claims, read)


def _is_bilibili(record: RawRecord) -> bool:
    is_comment = having("video_id", "comment_id", "parent_comment_id", "content", "create_time")
    return is_comment(record) or having("video_id", "desc", "video_play_count")(record)


def _is_xiaohongshu(record: RawRecord) -> bool:
    is_comment = having("note_id", "comment_id", "content", "pictures|like_count")
    return (is_comment(record) and "comment_like_count" not in record) or having("note_id", "desc", "time")(
        record
    )


DOUYIN = _site(
    "mediacrawler-douyin",
    N_("Douyin (MediaCrawler)"),
    "douyin",
    "aweme_id",
    "desc|title",
    having("aweme_id", "content|desc"),
)
BILIBILI = _site(
    "mediacrawler-bilibili", N_("Bilibili (MediaCrawler)"), "bilibili", "video_id", _titled, _is_bilibili
)
TIEBA = _site(
    "mediacrawler-tieba",
    N_("Tieba (MediaCrawler)"),
    "tieba",
    "note_id",
    _titled,
    having("note_id", "tieba_name", "content|title"),
)
XIAOHONGSHU = _site(
    "mediacrawler-xiaohongshu",
    N_("Xiaohongshu (MediaCrawler)"),
    "xiaohongshu",
    "note_id",
    "desc|title",
    _is_xiaohongshu,
)
WEIBO = _site(
    "mediacrawler", N_("Weibo (MediaCrawler)"), "weibo", "note_id", "content", having("note_id", "content")
)
# Weibo's keys are among the others', so it comes last.
SITES = (DOUYIN, BILIBILI, TIEBA, XIAOHONGSHU, WEIBO)

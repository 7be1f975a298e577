"""Reads Weibo as weibo-crawler and WeiboSpider save it.

Posts and comments come in separate files that share the post's id.
"""

from engine.phrases import N_
from engine.readers.base import RecordFormat
from engine.readers.builder import Collector
from engine.readers.values import RawRecord, as_count, as_flag, as_name, as_text, text_of_either
from engine.threads import Profile


def _read_crawler_comment(record: RawRecord, collector: Collector) -> None:
    text = text_of_either(as_text(record["text"]))
    draft = collector.thread(record["weibo_id"], "weibo", order="time")
    draft.post(
        text,
        attached=[("media", None)] if record.get("pic_url") else [],
        id=as_name(record.get("id")),
        name=record["user_screen_name"],
        time=record.get("created_at"),
        likes=as_count(record.get("like_count")),
    )


def _read_crawler_post(record: RawRecord, collector: Collector) -> None:
    text = text_of_either(as_text(record.get("正文", record.get("微博正文"))))
    collector.thread(record["id"], "weibo", order="time").add(
        text,
        id=as_name(record["id"]),
        name=record.get("用户昵称"),
        time=record.get("完整日期") or record.get("日期") or record.get("发布时间"),
        likes=as_count(record.get("点赞数")),
        reposts=as_count(record.get("转发数")),
        opening=True,
    )


def _read_spider(record: RawRecord, collector: Collector) -> None:
    text, user = record["content"], record.get("comment_user") or {}
    author = as_name(user.get("_id", record.get("comment_user_id")))
    draft = collector.thread(record.get("weibo_id"), "weibo", order="time")
    if author and user:
        draft.profiles[author] = Profile(
            name=as_name(user.get("nick_name")),
            gender=as_name(user.get("gender")),
            location=as_name(user.get("location")),
            description=as_name(user.get("description")),
            verified=as_flag(user.get("verified")),
            level=as_count(user.get("mbrank")),
            followers=as_count(user.get("followers_count")),
            following=as_count(user.get("friends_count")),
            posts=as_count(user.get("statuses_count")),
        )
    draft.add(
        text,
        id=record.get("_id"),
        author=author,
        name=user.get("nick_name"),
        time=record.get("created_at"),
        reply_to=(record.get("reply_comment") or {}).get("_id"),
        likes=as_count(record.get("like_counts", record.get("like_num"))),
    )


CRAWLER_COMMENTS = RecordFormat(
    "weibo-crawler",
    N_("Weibo comments (weibo-crawler)"),
    lambda record: {"weibo_id", "user_screen_name", "text"} <= record.keys(),
    _read_crawler_comment,
)
CRAWLER_POSTS = RecordFormat(
    "weibo-crawler-posts",
    N_("Weibo posts (weibo-crawler)"),
    lambda record: {"id", "bid"} <= record.keys() and ("正文" in record or "微博正文" in record),
    _read_crawler_post,
)
SPIDER = RecordFormat(
    "weibospider",
    N_("Weibo comments (WeiboSpider)"),
    lambda record: "_id" in record and ("comment_user" in record or "comment_user_id" in record),
    _read_spider,
)

"""Reads YouTube comments from yt-dlp and youtube-comment-downloader, and a live chat from yt-dlp.

Both estimate a comment's time from "2 months ago".
"""

from engine.phrases import N_
from engine.readers.base import RecordFormat
from engine.readers.builder import Collector
from engine.readers.layouts import Layout, having, value_of
from engine.readers.receipt import Skip
from engine.readers.values import RawRecord, as_count, as_list, as_name, as_text, first_records, opening_post


def _read_video(video: RawRecord, collector: Collector) -> None:
    platform = as_text(video["extractor"]).partition(":")[0].lower()
    draft = collector.thread(video.get("id"), platform, title=video.get("title"), order="replies")
    uploader = video.get("channel_id") or video.get("uploader_id")
    draft.add(
        opening_post(video.get("title"), video.get("description")),
        id=video.get("id"),
        author=uploader,
        name=video.get("channel") or video.get("uploader"),
        time=video.get("timestamp") or video.get("upload_date"),
        time_guessed=not video.get("timestamp") and bool(video.get("upload_date")),
        likes=as_count(video.get("like_count")),
        opening=True,
    )

    def read_comment(comment: RawRecord) -> None:
        draft.add(
            comment["text"],
            id=comment.get("id"),
            author=comment.get("author_id") or (uploader if comment.get("author_is_uploader") else None),
            name=comment.get("author"),
            reply_to=None if comment.get("parent") == "root" else comment.get("parent"),
            likes=as_count(comment.get("like_count")),
            **collector.estimate(comment.get("id"), comment.get("timestamp")),
        )

    comments, total = as_list(video.get("comments")), as_count(video.get("comment_count")) or 0
    collector.each(enumerate(comments, 1), read_comment)
    collector.skip(Skip.UNLOADED, max(total - len(comments), 0))
    if not comments and (total or video.get("comments") is None):
        collector.warn(N_("The video's comments weren't downloaded: run yt-dlp again with --write-comments."))


def _read_download(record: RawRecord, collector: Collector) -> None:
    if "comments" in record:
        comments = enumerate(as_list(record["comments"]), 1)
        collector.each(comments, lambda comment: _read_download(comment, collector))
        return
    id, text = as_text(record["cid"]), record["text"]
    collector.thread(None, "youtube", order="time").add(
        text,
        id=id,
        author=record.get("channel"),
        name=record.get("author"),
        reply_to=as_name(id.rpartition(".")[0]),
        likes=as_count(record.get("votes")),
        **collector.estimate(id, record.get("time_parsed")),
    )


def _claims_download(record: RawRecord) -> bool:
    return any({"cid", "text"} <= comment.keys() for comment in [record, *first_records(record, "comments")])


def _run_text(run: RawRecord) -> str:
    """Return a piece of a live message. A channel's own emoji has no character, only a name."""
    emoji = run.get("emoji") or {}
    character, names = as_text(emoji.get("emojiId")), as_list(emoji.get("shortcuts"))
    return as_text(run.get("text") or (names[0] if names and character.isascii() else character))


_LIVE_MESSAGE = Layout(
    platform="youtube",
    id="id",
    text=lambda item: "".join(map(_run_text, as_list(value_of(item, "message.runs")))),
    author="authorExternalChannelId",
    name="authorName.simpleText",
    time="timestampUsec",
)


def _read_live(record: RawRecord, collector: Collector) -> None:
    for action in as_list(record["replayChatItemAction"]["actions"]):
        item = value_of(action, "addChatItemAction.item") or {}
        if message := value_of(item, "liveChatTextMessageRenderer|liveChatPaidMessageRenderer"):
            _LIVE_MESSAGE.read(message, collector)
        else:
            collector.skip(Skip.SYSTEM)


LIVE_CHAT = RecordFormat(
    "yt-dlp-live", N_("YouTube live chat (yt-dlp)"), having("replayChatItemAction"), _read_live
)
YT_DLP = RecordFormat(
    "yt-dlp",
    N_("YouTube (yt-dlp)"),
    having("extractor", "id|title"),
    _read_video,
)
DOWNLOADER = RecordFormat(
    "youtube-comment-downloader", N_("YouTube (youtube-comment-downloader)"), _claims_download, _read_download
)

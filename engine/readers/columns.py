"""Works out which column of a sheet holds what, from the headings that people use in the four languages."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache

from engine.errors import InputError
from engine.phrases import N_

FIELDS = {
    "text": N_("Message text"),
    "author": N_("Author"),
    "time": N_("Time, or date and time"),
    "date": N_("Date, if in its own column"),
    "thread": N_("Thread"),
    "title": N_("Thread title"),
    "id": N_("Message id"),
    "reply_to": N_("Id of the message answered"),
    "name": N_("Author's display name"),
    "likes": N_("Likes"),
    "platform": N_("Platform"),
    "scenario": N_("Scenario"),
    "abusive": N_("Label: abusive or not"),
    "severity": N_("Label: severity"),
}

# Within a field, an earlier heading wins over a later one.
_HEADINGS = {
    "text": """text, message text, comment text, content, message, comment, body, msg, comments,
        messages, post, tweet, 留言內容, 留言内容, 评论内容, 評論內容, 訊息內容, 消息内容, 對話內容,
        对话内容, 聊天內容, 聊天内容, 發言內容, 发言内容, 推文內容, 貼文內容, 投稿内容, 発言内容, 內容,
        内容, 本文, 正文, 內文, 留言, 评论, 評論, 訊息, 消息, 文字, 文本, 發言, 发言, 発言, コメント,
        メッセージ, テキスト, 書き込み, nội dung, nội dung bình luận, nội dung tin nhắn, bình luận,
        tin nhắn""",
    "author": """author id, user id, sender id, author, sender, user, username, speaker, from, commenter,
        poster, posted by, author name, sender name, account, name, nickname, who, participant, student,
        用户id, 作者, 留言者, 留言人, 發文者, 发文者, 發言者, 发言者, 發言人, 发言人, 發送者, 发送者,
        傳送者, 发布者, 评论者, 評論者, 评论人, 用户名, 用戶名, 用户, 用戶, 使用者, 帳號, 账号, 用户昵称,
        昵称, 暱稱, 姓名, 學生, 学生, 投稿者, 発言者, 送信者, ユーザー, ユーザー名, 名前, 氏名,
        người gửi, tác giả, người đăng, người viết, người bình luận, người dùng, họ tên, họ và tên, tên""",
    "time": """timestamp, datetime, date time, date and time, time, created at, created, sent at,
        posted at, published at, comment time, sent, posted, when, 留言時間, 留言时间, 评论时间,
        評論時間, 发布时间, 發布時間, 發佈時間, 發文時間, 发送时间, 傳送時間, 日期時間, 日期时间, 時間,
        时间, 投稿日時, 送信日時, 日時, 時刻, ngày giờ, thời gian, thời điểm, giờ""",
    "date": """date, day, 日期, 留言日期, 发布日期, 评论日期, 發文日期, 日付, 投稿日, 年月日, ngày,
        ngày đăng, ngày gửi, ngày tháng""",
    "thread": """thread id, thread, conversation id, conversation, case id, case, case no, case number,
        post id, chat id, chat, session id, topic, group, 討論串, 討論串編號, 讨论串, 案號, 案号,
        案件編號, 個案編號, 個案, 案件, 文章編號, 文章编号, 帖子编号, 貼文編號, 帖子id, 帖子, 主題, 主题,
        话题, 群組, スレッド, スレッドid, スレッド名, スレ, 案件番号, 事案, トピック, chủ đề, mã vụ việc,
        vụ việc, mã bài viết, cuộc trò chuyện""",
    "title": "title, thread title, subject, 標題, 标题, タイトル, 件名, tiêu đề",
    "id": "message id, comment id, id, 留言編號, 评论id, 评论编号",
    "reply_to": "reply to, parent id, in reply to",
    "name": "display name, author name, sender name, nickname, name, username, 用户昵称, 昵称, 暱稱, 用户名",
    "likes": "likes, like count, 讚數, 按讚數, 点赞数, 点赞, いいね, いいね数, lượt thích",
    "platform": "platform, 平台, プラットフォーム, nền tảng",
    "scenario": "scenario, 情境, シナリオ, tình huống",
    "abusive": """abusive, label, is abusive, bullying, cyberbullying, toxic, offensive, 是否霸凌,
        是否欺凌, 霸凌, 標籤, 标签, 標記, ラベル, いじめ, nhãn, bắt nạt""",
    "severity": "severity, 嚴重程度, 严重程度, 嚴重度, 深刻度, 重大度, mức độ, mức độ nghiêm trọng",
}
# These head a column of threads in some sheets, and a column of a few categories in others.
_LOOSE = "topic, group, chat, 主題, 主题, 话题, 群組, トピック, chủ đề, " + _HEADINGS["title"]
_REMARK = re.compile(r"\(.*\)|\[.*\]")
_CELL_BREAK = re.compile(r"[,\t;|，]")
_VOTE = re.compile(r"label\d+")


@lru_cache(maxsize=1024)
def _key(heading: str) -> str:
    """Return a heading without case, width, accents, spaces, punctuation and a remark in brackets."""
    plain = unicodedata.normalize("NFKD", heading).lower().replace("đ", "d")
    return "".join(filter(str.isalnum, _REMARK.sub("", plain) or plain))


_KNOWN = {field: [_key(name) for name in names.split(",")] for field, names in _HEADINGS.items()}
_ALL_KNOWN = {key for keys in _KNOWN.values() for key in keys}


def is_known(heading: str) -> bool:
    """Return whether a heading is a known name for any field."""
    return len(heading) < 60 and _key(heading) in _ALL_KNOWN


def known_cells(line: str) -> list[bool]:
    """Return whether each cell of a line of text is a known heading, whatever its separator."""
    return [is_known(cell) for cell in _CELL_BREAK.split(line)]


def is_loose_thread(heading: str) -> bool:
    """Return whether a heading that is taken for the thread, such as "group", often means something else."""
    return _key(heading) in map(_key, _LOOSE.split(","))


def map_columns(headings: Sequence[str], chosen: Mapping[str, str], file: str) -> dict[str, int]:
    """Return each field's column: the one that was chosen, or else the one that its heading suggests."""
    columns = {field: _find(field, name, headings, file) for field, name in chosen.items() if name}
    keys = [_key(heading) for heading in headings]
    for field, known in _KNOWN.items():
        free = {key: n for n, key in reversed(list(enumerate(keys))) if n not in columns.values()}
        found = next((free[key] for key in known if key in free), None)
        if field not in chosen and found is not None:
            columns[field] = found
    # Beside anything but an account id, a column of names may well be the victim's.
    if "name" in columns and "name" not in chosen and not keys[columns.get("author", 0)].endswith("id"):
        columns.pop("name", None)
    return columns


def vote_columns(headings: Sequence[str]) -> list[int]:
    """Return the columns headed label1, label2 and so on, which each hold one labeller's votes."""
    return [number for number, heading in enumerate(headings) if _VOTE.fullmatch(_key(heading))]


def _find(field: str, name: str, headings: Sequence[str], file: str) -> int:
    if field not in FIELDS:
        template = N_("{file} can't have a column for “{field}”: the fields are {fields}.")
        raise InputError(template, file=file, field=field, fields=", ".join(FIELDS))
    if name in headings:
        return headings.index(name)
    if _key(name) in (keys := [_key(heading) for heading in headings]):
        return keys.index(_key(name))
    if name.isdecimal() and 1 <= int(name) <= len(headings):
        return int(name) - 1
    template = N_("{file} has no column “{name}”: its columns are {headings}.")
    raise InputError(template, file=file, name=name, headings=", ".join(headings))

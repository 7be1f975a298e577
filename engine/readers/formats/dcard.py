"""Reads a sheet of Dcard comments. Dcard shows a commenter's school and not their name, so there are no authors."""

from engine.phrases import N_
from engine.readers.base import RecordFormat
from engine.readers.layouts import Layout, having

_COMMENT = Layout(
    platform="dcard",
    shared_ids=True,
    thread="文章id",
    id="發文id",
    text="留言內容",
    time="發文時間",
    likes="按讚數",
)

DCARD = RecordFormat(
    "dcard", N_("Dcard comments"), having("文章id", "留言內容", "發文id|樓層"), _COMMENT.read
)

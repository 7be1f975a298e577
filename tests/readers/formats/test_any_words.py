"""Whatever people write comes back exactly, from every chat app's export."""

import csv
import html
import io
import json
from datetime import datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.errors import InputError
from engine.readers import limits
from tests.readers.files import json_lines, said

START = datetime(2025, 3, 14, 9)
RULE = "=" * 62 + "\n"


def markup(text):
    return html.escape(text).replace("\n", "<br>")


def epoch(time):
    return int(time.timestamp())


def sheet(rows):
    written = io.StringIO()
    csv.writer(written).writerows(rows)
    return written.getvalue()


def instagram(chat):
    blocks = (
        f'<div class="_a6-g"><h2 class="_a6-h">{who}</h2><div class="_a6-p"><div><div></div><div>{markup(text)}'
        f'</div></div></div><div class="_a6-o">{time:%b %d, %Y %I:%M %p}</div></div>'
        for time, who, text in reversed(chat)
    )
    return f"<html>{''.join(blocks)}</html>"


def telegram(chat):
    blocks = (
        f'<div class="message default"><div class="body"><div class="date" title="{time:%d.%m.%Y %H:%M:%S}"></div>'
        f'<div class="from_name">\n{who}\n</div><div class="text">\n{markup(text)}\n</div></div></div>'
        for time, who, text in chat
    )
    return f'<html><div class="page_header"></div>{"".join(blocks)}</html>'


def discord_page(chat):
    blocks = (
        f"<div class=chatlog__message-container data-message-id={(epoch(time) * 1000 - 1420070400000) << 22}>"
        f"<span class=chatlog__author>{who}</span><div class=chatlog__content>"
        f"<span class=chatlog__markdown-preserve>{html.escape(text)}</span></div></div>"
        for time, who, text in chat
    )
    return f"<html>{''.join(blocks)}</html>"


def discord_text(chat):
    lines = (f"[{time:%d/%m/%Y %H:%M}] {who}\n{text}\n\n\n" for time, who, text in chat)
    return f"{RULE}Guild: a\nChannel: b\n{RULE}\n{''.join(lines)}"


def snapchat(chat):
    entries = (
        {"From": who, "Media Type": "TEXT", "Created": f"{t} UTC", "Content": text} for t, who, text in chat
    )
    return json.dumps({"jo": list(entries)[::-1]})


def tiktok(chat):
    return ">>> Chat History with jo::\n\n" + "".join(
        f"{t} UTC {who}: {text}\n" for t, who, text in chat[::-1]
    )


def messenger(chat):
    entries = [{"senderName": who, "text": text, "timestamp": epoch(time) * 1000} for time, who, text in chat]
    return json.dumps({"participants": [], "threadName": "a", "messages": entries})


def wechat(chat):
    return sheet(
        [("Type", "CreateTime", "Sender", "StrContent"), *((1, epoch(t), *rest) for t, *rest in chat)]
    )


def qq(chat):
    return f"消息记录\n\n{RULE}消息对象:a\n{RULE}\n" + "".join(
        f"{t} {who}\n{text}\n\n" for t, who, text in chat
    )


def imessage(chat):
    return "".join(f"{time:%b %d, %Y %I:%M:%S %p}\n{who}\n{text}\n\n" for time, who, text in chat)


def sms(chat):
    def escaped(text):
        halves = memoryview(text.encode("utf-16-le")).cast("H")
        return "".join(f"&#{half};" for half in halves)

    rows = (
        f'<sms address="Jo" date="{epoch(time)}000" type="{1 if who == "Jo" else 2}" body="{escaped(text)}" />'
        for time, who, text in chat
    )
    return f"<?xml version='1.0'?><smses>{''.join(rows)}</smses>"


def google_chat(chat):
    entries = [
        {"creator": {"name": who}, "created_date": f"{t:%B %d, %Y at %X} UTC", "text": text}
        for t, who, text in chat
    ]
    return json.dumps({"messages": entries})


def douyin(chat):
    keys = ("comment_id", "creator_hash", "content")
    return json_lines(*(dict(zip(keys, (epoch(t), *rest), strict=True), aweme_id="1") for t, *rest in chat))


def live_chat(chat):
    def record(time, who, text):
        message = {"timestampUsec": epoch(time) * 10**6, "authorName": {"simpleText": who}}
        item = {"liveChatTextMessageRenderer": message | {"message": {"runs": [{"text": text}]}}}
        return {"replayChatItemAction": {"actions": [{"addChatItemAction": {"item": item}}]}}

    return json_lines(*(record(*line) for line in chat))


def tiktok_json(chat):
    entries = [{"Date": str(t), "From": who, "Content": text} for t, who, text in chat[::-1]]
    return {"Direct Message": {"Direct Messages": {"ChatHistory": {"Chat History with jo:": entries}}}}


each_writer = pytest.mark.parametrize(
    "write",
    [
        *(instagram, telegram, discord_page, discord_text, snapchat, tiktok, messenger),
        *(wechat, qq, imessage, sms, google_chat, douyin, live_chat, tiktok_json),
    ],
)
PIECES = [
    *"ab滚のữ😂<>&\"',:;[]{}()=\\ \n",
    "\n\n",
    "&amp;",
    "<br>",
    "</div>",
    "21:05",
    "Jo: ",
    "null",
    "left",
]
WORDS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map("".join).map(str.strip).filter(bool)


def timed(lines):
    return [(START + timedelta(minutes=number), *line) for number, line in enumerate(lines)]


@each_writer
@settings(max_examples=30)
@given(lines=st.lists(st.tuples(st.sampled_from(["Jo", "Me"]), WORDS), min_size=1, max_size=4))
def test_every_message_comes_back_in_order_under_its_author(write, lines):
    assert said(write(timed(lines)), encoding="utf-8") == lines


@each_writer
def test_the_limits_hold(write, monkeypatch):
    with pytest.raises(InputError, match="100,000 characters"):
        said(write(timed([("Jo", "x" * 100_001)])))
    monkeypatch.setattr(limits, "THREAD_MESSAGES", 2_000)
    assert len(said(write(timed([("Jo", "滚")] * 2_000)))) == 2_000
    with pytest.raises(InputError, match="500,000 messages"):
        said(write(timed([("Jo", "滚")] * 2_001)))

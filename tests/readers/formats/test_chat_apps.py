"""What the chat apps' exports hold beyond their samples."""

import json
import re

import pytest

from engine.readers.events import Event, find_event
from engine.threads import is_crowd
from tests.readers.files import events, json_lines, messages, open_file, receipt, said, sample, times, zipped


@pytest.mark.parametrize(
    ("line", "event"),
    [
        ('Jo changed the group name from "7B" to "We hate: Mia"', Event("renamed", "Jo", (), "We hate: Mia")),
        ("Jo created group «no “Mia”» with members Kit", Event("renamed", "Jo", (), "no “Mia”")),
        ("You renamed the conversation to Mia left.", Event("renamed", "Me", (), "Mia left.")),
        ("Jo已將群組名稱改為「沒有美」", Event("renamed", "Jo", (), "沒有美")),
        ('"小榛"修改群名为“猪圈”', Event("renamed", "小榛", (), "猪圈")),
        ("Joがグループ名を「豚」に変更しました。", Event("renamed", "Jo", (), "豚")),
        ('Lan đã đổi tên nhóm từ "7B" thành "Mai béo"', Event("renamed", "Lan", (), "Mai béo")),
        ("~\u202fJo removed \u202a+44 7700 900123\u202c", Event("removed", "Jo", ("+44 7700 900123",))),
        ("Jo removed you", Event("removed", "Jo", ("Me",))),
        ("Removed Mia from the group.", Event("removed", None, ("Mia",))),
        ("Jo已將Mia退出群組。", Event("removed", "Jo", ("Mia",))),
        ('你被"石楠"移出群聊', Event("removed", "石楠", ("Me",))),
        ('你将"白鹭"移出了群聊', Event("removed", "Me", ("白鹭",))),
        ("青禾已被移出本群", Event("removed", None, ("青禾",))),
        ("JoがMiaをグループから削除しました。", Event("removed", "Jo", ("Mia",))),
        ("Lan đã xóa Mai khỏi nhóm", Event("removed", "Lan", ("Mai",))),
        ("Mia left", Event("left", "Mia")),
        ("Mia已退出群組。", Event("left", "Mia")),
        ("Miaがグループを退会しました。", Event("left", "Mia")),
        ("Mai đã rời khỏi nhóm", Event("left", "Mai")),
        ("Jo added Mia, Kit and Rex", Event("joined", "Jo", ("Mia", "Kit", "Rex"))),
        ("Mia joined using this group's invite link", Event("joined", "Mia")),
        ('"石楠"邀请"白鹭、木棉"加入了群聊', Event("joined", "石楠", ("白鹭", "木棉"))),
        ("Jo removed group photo", None),
        ("Jo removed the group description", None),
        ("Joがグループのアイコンを削除しました", None),
        ("Lan đã xóa biểu tượng của nhóm này", None),
    ],
)
def test_an_app_s_line_gives_its_event_in_any_language(line, event):
    assert find_event(line) == event


def test_whatsapp_and_line_keep_their_events_in_place():
    ios = ["Jo: hi", "9B: \u200eJo removed Mia", "Kit: \u200eKit left", "Rex: Jo removed Kit"]
    chat = "".join(f"[13/03/2024, 21:05:11] {line}\n" for line in ios)
    [thread] = open_file(chat).threads
    assert events(chat) == [("removed", "Jo", "Mia", None), ("left", "Kit", None, None)]
    assert {marker.after for marker in thread.markers} == {thread.messages[0].id}
    assert "kept as events: 2" in receipt(chat) and said(chat)[1] == ("Rex", "Jo removed Kit")
    desktop = "2024.03.19 Tuesday\n18:20 Jo hi\n18:22 Jo removed Mia from the group.\n"
    assert events(desktop) == [("removed", "Jo", "Mia", None)]


@pytest.mark.parametrize(
    "header",
    ["13.03.24, 21.05.11: ", "3/13/24 9:05:11 PM: ", "13.3.2024 klo 21.05 - ", "2024/3/13 下午 9:05 - "],
)
def test_whatsapp_s_other_headers(header):
    assert (said(header + "Jo: a: b"), times(header + "Jo: a: b")) == ([("Jo", "a: b")], ["2024-03-13 21:05"])


def instagram(*blocks, title="9B"):
    """Each block is a sender, the inner divs after the empty first, and a time."""
    body = "".join(
        f'<div class="pam _a6-g"><div class="_a6-h">{sender}</div><div class="_a6-p"><div><div></div>{inner}'
        f'</div></div><div class="_a6-o">{time}</div></div>'
        for sender, inner, time in blocks
    )
    return (
        f"<html><head><style>{'a{}' * 80_000}</style><title>{title}</title></head><body>{body}</body></html>"
    )


@pytest.mark.parametrize(
    "time",
    ["Mar 14, 2025 9:05:11pm", "3月 14, 2025 9:05 下午", "Tháng 3 14, 2025 9:05 ch", "2025/03/14 21:05"],
)
def test_instagram_s_dates_and_line_breaks(time):
    page = instagram(("Jo", "<div>second</div>", time), ("Jo", "<div>a &lt;b&gt;\nc<br>d</div>", time))
    assert said(page) == [("Jo", "a <b>\nc\nd"), ("Jo", "second")]
    assert times(page) == ["2025-03-14 21:05"] * 2


def test_instagram_keeps_shared_text_and_events_but_no_link_or_reaction_as_text():
    shared = "<div>Jo sent an attachment.</div><div><div><div>mia is a pig</div><div><a href=x>x</a></div></div></div>"
    reacted = (
        '<div>ok</div><div><ul class="_a6-q"><li><span>❤️Kit Ash (Mar 14, 2025 9:06 pm)</span></li></ul></div>'
    )
    blocks = ["<div>Jo removed Mia from the group.</div>", "<div>Kit left the group.</div>", reacted, shared]
    page = instagram(*(("Jo Oak", block, "Mar 14, 2025 9:05 pm") for block in blocks))
    assert [text for _, text in said(page)] == ["mia is a pig", "ok", "Kit left the group."]
    assert events(page) == [("reaction", "Kit Ash", None, "❤️"), ("removed", "Jo Oak", "Mia", None)]


def test_a_download_s_other_pages_are_passed_over_and_its_chats_kept_apart():
    def page(text, minute):
        return instagram(("Jo", f"<div>{text}</div>", f"Mar 14, 2025 9:{minute} pm"))

    inbox = "your_instagram_activity/messages/inbox"
    download = {
        "start_here.html": "<html><body>Your information</body></html>",
        "your_instagram_activity/media/posts_1.html": page("my caption", 10),
        "ads/topics.json": '{"messages": [{"topic": "cats"}]}',
        f"{inbox}/jo_1/message_1.html": page("new", 30),
        f"{inbox}/jo_1/message_2.html": page("old", 20),
        f"{inbox}/jo_2/message_1.html": page("another Jo", 20),
    }
    threads = open_file(zipped(download)).threads
    assert [[message.text for message in one.messages] for one in threads] == [["old", "new"], ["another Jo"]]


def test_snapchat_s_older_lists_become_a_chat_with_each_person_and_snaps_are_no_chat():
    def entry(way, who, second, text):
        return {way: who, "Media Type": "TEXT", "Created": f"2021-03-04 05:06:0{second} UTC", "Text": text}

    history = {
        "Received Saved Chat History": [entry("From", "kit", 3, "hi"), entry("From", "jo", 1, "loser")],
        "Sent Saved Chat History": [entry("To", "jo", 2, "stop")],
    }
    snaps = {"rex": [{"From": "rex", "Media Type": "IMAGE", "Created": "2021-03-04 05:06:07 UTC"}]}
    download = zipped(
        {"json/snap_history.json": json.dumps(snaps), "json/chat_history.json": json.dumps(history)}
    )
    assert said(download) == [("jo", "loser"), ("Me", "stop"), ("kit", "hi")]
    assert [thread.title for thread in open_file(download).threads] == ["jo", "kit"]


def test_tiktok_s_older_layouts_and_messages_of_one_second():
    entries = [{"Date": "2024-02-01 20:06:00", "From": "jo", "Content": text} for text in ("b: c\nd", "a")]
    account = {"Direct Messages": {"Chat History": {"ChatHistory": {"Chat History with jo:": entries}}}}
    blocks = "".join("Date: {Date}\nFrom: {From}\nContent: {Content}\n\n".format(**one) for one in entries)
    lines = "".join("{Date} {From}: {Content}\n".format(**one) for one in entries)
    for export in (account, f">>> Chat History with jo:\n{blocks}", f">>> Chat History with jo::\n\n{lines}"):
        assert said(export) == [("jo", "a"), ("jo", "b: c\nd")]


def test_an_encrypted_chat_may_be_escaped_by_bytes_or_not():
    entries = [{"senderName": "Jo", "text": text, "timestamp": 1747660800417} for text in ("ä½\xa0", "好")]
    assert said({"participants": [], "threadName": "Jo_1", "messages": entries}) == [
        ("Jo", "你"),
        ("Jo", "好"),
    ]


def telegram(*records):
    stamped = ({"id": n, "date_unixtime": str(1772359260 + n)} | one for n, one in enumerate(records, 1))
    return {"id": 5, "type": "private_supergroup", "messages": list(stamped)}


KIT, REX = {"from": "Kit", "from_id": "user3"}, {"from": "Rex", "from_id": "user4"}


def test_telegram_reads_forwards_polls_checklists_and_events():
    by_rex = {"type": "service", "actor": "Rex", "actor_id": "user4"}
    export = telegram(
        KIT
        | {
            "text": "die",
            "forwarded_from": "Rex",
            "reactions": [{"emoji": "😂", "count": 3, "recent": [REX]}],
        },
        REX | {"text": "mine", "forwarded_from": "Rex", "forwarded_from_id": "user4"},
        REX | {"text": "", "poll": {"question": ["Who is a ", {"text": "🐷"}], "answers": [{"text": "Kit"}]}},
        REX | {"text": "", "todo_list": {"title": "Plan", "answers": [{"text": "trip her"}]}},
        REX | {"rich_message": {"blocks": [{"text": {"type": "plain", "text": "long"}}]}},
        REX | {"text": "idiot", "reply_to_message_id": 1, "reply_to_peer_id": "channel7"},
        by_rex | {"action": "edit_group_title", "title": "No Kit"},
        by_rex | {"action": "remove_members", "members": ["Kit"]},
        by_rex | {"action": "remove_members", "members": ["Rex"]},
    )
    assert [(m.text, m.forwarded_from, m.reply_to) for m in messages(export)] == [
        ("die", "Rex", None),
        *((text, None, None) for text in ("mine", "Who is a 🐷\nKit", "Plan\ntrip her", "long", "idiot")),
    ]
    assert events(export) == [
        ("reaction", "user4", None, "😂"),
        ("reaction", None, None, "😂 ×2"),
        ("renamed", "user4", None, "No Kit"),
        ("removed", "user4", "user3", None),
        ("left", "user4", None, None),
    ]


def test_telegram_s_page_has_forwards_polls_and_events_too():
    def message(id, inner, joined=""):
        date = f'<div class="date details" title="03.04.2025 19:3{id}:00">19:30</div>'
        return f'<div class="message default {joined}" id="message{id}"><div class="body">{date}{inner}</div></div>'

    origin = (
        '<div class="from_name">Rex<span class="date details" title="01.01.2024 09:00:00">1 Jan</span></div>'
    )
    poll = '<div class="question">Ugliest?</div><div class="answer">- Kit <span class="details">3 votes</span></div>'
    history = [
        message(
            1,
            f'<div class="from_name">Kit</div><div class="forwarded body">{origin}<div class="text">die</div></div>',
        ),
        message(2, '<div class="forwarded body"><div class="text">soon</div></div>', "joined"),
        message(3, '<div class="text">see?</div>', "joined"),
        '<div class="message service" id="message4"><div class="body details">\nJo removed Kit\n</div></div>',
        message(
            5,
            f'<div class="from_name">Jo</div><div class="media_wrap"><div class="media_poll">{poll}</div></div>',
        ),
    ]
    page = f'<html><div class="page_header"><div class="text">9B</div></div>{"".join(history)}</html>'
    assert [(m.author, m.text, m.forwarded_from) for m in messages(page)] == [
        ("Kit", "die", "Rex"),
        ("Kit", "soon", "Rex"),
        ("Kit", "see?", None),
        ("Jo", "Ugliest?\nKit", None),
    ]
    assert times(page)[0] == "2025-04-03 19:31" and events(page) == [("removed", "Jo", "Kit", None)]
    assert open_file(page).threads[0].markers[0].after == "3"


def test_discord_reads_bots_embeds_and_events_but_no_link_s_preview():
    kit, rex = {"id": "1", "name": "kit"}, {"id": "2", "name": "rex"}
    preview = {"url": "https://v.example", "title": "A video"}
    records = [
        {
            "author": kit,
            "content": "",
            "reference": {"messageId": "9"},
            "forwardedMessage": {"content": "die"},
        },
        {"author": rex, "content": "confession", "type": "20", "embeds": [{"description": "kit is a pig"}]},
        {"author": rex, "content": "https://v.example", "embeds": [preview]},
        {"author": rex, "content": "no kit", "type": "ChannelNameChange"},
        {"author": rex, "content": "Removed kit from the group.", "type": "RecipientRemove"},
    ]
    export = {"guild": {}, "channel": {"id": "7"}, "messages": records}
    assert [(m.text, m.forwarded_from, m.reply_to) for m in messages(export)] == [
        ("die", "", None),
        ("confession\nkit is a pig", None, None),
        ("https://v.example", None, None),
    ]
    assert events(export) == [("renamed", "2", None, "no kit"), ("removed", "2", "1", None)]


def test_discord_s_page_has_forwards_embeds_and_reactions():
    added = (
        "<div class=chatlog__forwarded><em>Forwarded</em><div class=chatlog__forwarded-content>die</div></div>"
        "<div class=chatlog__embed><div class=chatlog__markdown-preserve>a<div>quote</div>b</div></div>"
        "<div class=chatlog__reaction><img alt=😂><span class=chatlog__reaction-count>2</span></div>"
    )
    page = sample("discord_channel.html").replace("<div class=chatlog__attachment>", added + "<div>")
    assert [(m.text, m.forwarded_from) for m in messages(page)][3] == ("die\na\nquote\nb", "")
    assert ("reaction", None, None, "😂 ×2") in events(page)


def test_discord_s_text_keeps_blank_lines_and_tells_a_bot_s_post_from_a_preview():
    bodies = {
        "jo#1234": "one\n\n[1/2/2025] two\n[23/01/2025 18:00] not a header",
        "kit": "\n\n{Forwarded Message}\ndie\nOriginally sent: 22/01/2025 10:00",
        "bot": "\n\n{Embed}\nConfession\nkit is a pig\nhttps://cdn.example/a.png",
        "rex": "https://v.example\n\n{Embed}\nA channel\nhttps://v.example\nA video",
    }
    opening = sample("discord_channel.txt").partition("[")[0]
    export = opening + "".join(f"[23/01/2025 18:02] {name}\n{body}\n\n" for name, body in bodies.items())
    assert [(m.author, m.text, m.forwarded_from) for m in messages(export)] == [
        ("jo#1234", bodies["jo#1234"], None),
        ("kit", "die", ""),
        ("bot", "Confession\nkit is a pig", None),
        ("rex", "https://v.example", None),
    ]


def test_qq_s_private_chats_are_threads_of_their_own():
    rule = "=" * 64 + "\n"
    section = f"{rule}消息分组:我的好友\n{rule}消息对象:小明\n{rule}\n2024-09-18 8:31:00 小明(同桌)\n{{}}\n\n"
    export = "消息记录（此消息记录为文本格式）\n\n" + section.format("看[图片]") + section.format("滚")
    assert said(export) == [("小明(同桌)", "看[图片]"), ("小明(同桌)", "滚")]
    assert len(open_file(export).threads) == 2 and times(export)[0] == "2024-09-18 08:31"


def test_in_a_qq_group_a_time_before_other_words_is_text():
    export = sample("qq_group.txt").replace("滚出群吧", "2024-09-19 07:30:00 校门口见")
    assert said(export)[1] == ("100200302", "你这种废物还值什么日\n2024-09-19 07:30:00 校门口见")


def test_an_imessage_reply_counts_once_and_an_edit_keeps_both_versions():
    export = (
        "Apr 27, 2025  5:29:00 PM\nJo\nfreak\n\nreally\nTapbacks:\nLoved by Kit Ash\n\n"
        "    Apr 27, 2025 10:31:00 PM\n    Me\n    stop\nnow\n\n"
        "Apr 27, 2025 10:31:00 PM\nMe\nstop\nnow\nThis message responded to an earlier message.\n\n"
        "Apr 27, 2025 10:32:00 PM\nJo\nApr 27, 2025 10:32:00 PM die\nEdited 5 seconds later: bye\n\n"
        "Apr 27, 2025 10:33:00 PM\nJo\n/Users/a/Library/Messages/Attachments/1/IMG 1.HEIC\nyou and/or her.lol\n\n"
        "Apr 27, 2025 10:34:00 PM Jo removed Kit Ash from the conversation.\n\n"
    )
    found = messages(export)
    assert [one.text for one in found] == ["freak\n\nreally", "stop\nnow", "die\nbye", "you and/or her.lol"]
    assert found[1].reply_to == found[0].id
    assert events(export) == [("reaction", "Kit Ash", None, "❤️"), ("removed", "Jo", "Kit Ash", None)]


def test_sms_joins_a_number_s_spellings_reads_mms_and_leaves_drafts_out():
    backup = """<smses>
        <sms address="+447700900123" date="1729535100000" type="1" body="a &amp; b &#55357; &#0;" />
        <sms address="07700 900123" date="1729535101000" type="2" body="&lt;3 &#55357;&#56834;" />
        <sms address="07700 900123" date="1729535102000" type="3" body="never sent" />
        <mms address="+447700900123~+447700900456" date="1729535103000" msg_box="1">
            <parts><part ct="text/plain" text="look" /><part ct="image/png" text="null" data="AAAA" /></parts>
            <addrs><addr address="+447700900456" type="137" /></addrs>
        </mms></smses>"""
    assert said(backup) == [
        ("+447700900123", "a & b \ufffd \ufffd"),
        ("Me", "<3 😂"),
        ("+447700900456", "look"),
    ]
    assert [len(thread.markers) for thread in open_file(backup).threads] == [0, 1]


@pytest.mark.parametrize(
    "date",
    [
        "2025年9月16日星期二 UTC 14:07:00",
        "2025年9月16日 星期二 下午2:07:00 [UTC]",
        "2025年9月16日火曜日 14時07分00秒 UTC",
        "lúc 14:07:00 UTC Thứ Ba, 16 tháng 9, 2025",
        "Tuesday, 16 September 2025 at 14:07:00 UTC",
    ],
)
def test_google_chat_s_dates_are_in_utc_in_any_language(date):
    export = {"messages": [{"creator": {"name": "Jo"}, "created_date": date, "text": "hi"}]}
    assert times(export) == ["2025-09-16 14:07+00:00"]


@pytest.mark.parametrize(
    ("platform", "post", "comment"),
    [
        ("douyin", {"aweme_id": "9"}, {"aweme_id": "9"}),
        ("bilibili", {"video_id": "9", "video_play_count": "1"}, {"video_id": "9"}),
        ("tieba", {"note_id": "9", "tieba_name": "吧"}, {"note_id": "9", "tieba_name": "吧"}),
        ("xiaohongshu", {"note_id": "9", "time": 1745058000000}, {"note_id": "9", "like_count": 0}),
    ],
)
def test_a_crawled_post_opens_its_comments_on_its_own_platform(platform, post, comment):
    comment |= {"comment_id": "1", "parent_comment_id": 0, "content": "丑", "create_time": 1745058083}
    files = {"comments": json_lines(comment), "posts": json.dumps([post | {"title": "", "desc": "看"}])}
    [thread] = open_file(zipped(files)).threads
    assert [(one.text, one.reply_to) for one in thread.messages] == [("看", None), ("丑", None)]
    assert thread.platform == platform and is_crowd(thread)


@pytest.mark.parametrize(
    "name",
    ["imessage_chat.txt", "qq_group.txt", "tiktok_direct_messages.txt", "whatsapp_word_before_time.txt"],
)
def test_no_break_spaces_beside_a_time_join_no_messages(name):
    copied = re.sub(r"(?<=\d) | (?=\d)", "\xa0", sample(name))
    assert times(copied) == times(sample(name))


def test_wechat_s_types_may_be_written_as_decimals():
    sheet = sample("wechat_messages.csv")
    assert said(sheet.replace(",7,1,", ",7,1.0,")) == said(sheet)


def test_a_live_chat_names_a_channel_s_own_emoji():
    export = sample("youtube_live_chat.json").replace("🤮", "UCabc/def")
    assert said(export)[1][1] == "your voice is unbearable, log off :face:"


@pytest.mark.parametrize("name", ["instagram_message_1.html", "telegram_messages.html", "sms_backup.xml"])
def test_a_page_that_was_cut_off_says_so(name):
    page = sample(name)
    assert "cut off" in receipt(re.sub(r"</(body|html|smses)>", "", page)) and "cut off" not in receipt(page)


def test_snapchat_s_older_lists_may_have_any_name_and_open_with_many_pictures():
    picture = {"From": "bo", "Media Type": "MEDIA", "Created": "2020-06-13 17:35:00 UTC"}
    text = picture | {"Media Type": "TEXT", "Text": "hi", "Created(microseconds)": 0}
    history = {"Received Chats": [*[picture] * 30, text], "Sent Chats": []}
    assert [thread.title for thread in open_file(history).threads] == ["bo"]
    assert times(history) == ["2020-06-13 17:35+00:00"]


def test_tiktok_s_older_text_may_head_its_chats_without_arrows():
    chat = "Chat History with {0}:\nDate: 2021-01-17 22:09:00\nFrom: {0}\nContent: hi\n\n"
    threads = open_file(chat.format("ann") + chat.format("bo")).threads
    assert [(one.title, one.messages[0].text) for one in threads] == [("ann", "hi"), ("bo", "hi")]


def test_telegram_s_page_gives_no_layout_or_attachment_as_words():
    page = (
        '<html><div class="page_header"></div><div class="message default" id="message1"><div class="body">'
        '<div class="media_wrap"><div class="body"><div class="text">12 KB</div></div></div>'
        '<div class="text">\none<br>\ntwo\n</div></div></div></html>'
    )
    assert said(page) == [(None, "one\ntwo")]


def test_a_vietnamese_clock_settles_discord_s_day_order():
    export = f"{'=' * 62}\nGuild: g\nChannel: c\n{'=' * 62}\n\n[03/01/2025 6:02 CH] an\nchào\n"
    assert times(export) == ["2025-01-03 18:02"]


def test_an_imessage_attachment_s_folder_may_have_a_capital():
    assert said("Apr 07, 2025  5:34:00 PM\nMe\nAttachments/12/x.jpeg\nlook\n") == [("Me", "look")]

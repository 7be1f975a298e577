"""The quirks of the exports that come as records."""

import json
from datetime import datetime

import pytest
import zstandard

from tests.readers.files import json_lines, messages, open_file, receipt, said, times, zipped

EPOCH = 1710000000


def test_weibo_html_keeps_emoticons_and_plain_text_keeps_its_brackets():
    rows = ["""<a href='/n/A'>@A</a>:丑<img alt='[泪]' src='x'><br />滚 &gt;_&lt;""", "a<b 吧"]
    sheet = "id,weibo_id,created_at,user_screen_name,text\n"
    sheet += "".join(f"{n},5009900000000011,,B,{text}\n" for n, text in enumerate(rows))
    assert said(sheet) == [("B", "@A:丑[泪]\n滚 >_<"), ("B", "a<b 吧")]
    assert open_file(sheet).threads[0].id == "5009900000000011"


def test_ids_that_excel_rounded_are_reported_and_never_trusted():
    sheet = "id,weibo_id,user_screen_name,text\n5.0099E+15,5.0099E+15,A,一\n5.0099E+15,5.0099E+15,B,二\n"
    assert len({message.id for message in messages(sheet)}) == 2
    assert "rounded" in receipt(sheet) and not open_file(sheet).platform_ids


def test_weibospider_gives_profiles_and_does_not_repeat_a_parent():
    user = {"_id": 7, "nick_name": "灯", "followers_count": "1.2万", "verified": True}
    comment = {
        "_id": 2,
        "content": "一\u2028二",
        "comment_user": user,
        "reply_comment": {"_id": 1, "text": "父"},
    }
    [thread] = open_file(json_lines(comment)).threads
    assert [(m.text, m.reply_to) for m in thread.messages] == [("一\u2028二", "1")]
    assert (thread.name_of("7"), thread.profiles["7"].followers) == ("灯", 12_000)
    old = ({"_id": n, "weibo_id": n, "comment_user_id": "7", "content": "旧"} for n in "12")
    assert len(open_file(json_lines(*old)).threads) == 2


def test_mediacrawler_drops_repeats_and_tells_masked_names_apart():
    first, second = (
        {"comment_id": n, "note_id": "9", "content": "丑", "creator_hash": n, "nickname": "小*"} for n in "12"
    )
    assert said([first, second, first | {"last_modify_ts": 5}]) == [("1", "丑"), ("2", "丑")]


def test_youtube_puts_parents_first_and_lets_estimated_times_be_corrected():
    comments = [{"id": "a.1", "parent": "a"}, {"id": "b", "parent": "root"}, {"id": "a", "parent": "root"}]
    comments = [comment | {"text": "x", "timestamp": EPOCH} for comment in comments]
    video = {"id": "v", "extractor": "youtube", "title": "Mine", "comments": comments}
    assert [message.id for message in messages(video)] == ["v", "b", "a", "a.1"]
    assert open_file(video).receipt.guesses.estimated_times == 3
    corrected = messages(video, times={"b": datetime(2024, 1, 2)})[1]
    assert (corrected.time, corrected.time_guessed) == (datetime(2024, 1, 2), False)


def test_downloaded_comments_may_lack_a_time():
    comments = [{"cid": "a.1", "text": "x", "time": "hôm qua", "votes": "1,2 N"}, {"cid": "a", "text": "y"}]
    found = messages(json.dumps({"comments": comments}, indent=4))
    assert [(m.id, m.reply_to, m.time, m.likes) for m in found] == [
        ("a", None, None, None),
        ("a.1", "a", None, 1200),
    ]


def listing(*children):
    return {"kind": "Listing", "data": {"children": list(children)}}


def reddit_comment(id, body, replies=""):
    data = {"id": id, "author": "a", "body": body, "link_id": "t3_p", "created_utc": EPOCH, "created": 1}
    return {"kind": "t1", "data": data | {"replies": replies}}


def test_reddit_keeps_the_replies_of_a_removed_comment_and_counts_unloaded_ones():
    removed = reddit_comment("1", "[removed]", listing(reddit_comment("2", "&gt; you &amp;lt; me")))
    page = [listing(), listing(removed, {"kind": "more", "data": {"count": 7}})]
    assert said(page) == [("a", "> you &lt; me")]
    assert "left out: 7" in receipt(page)


def test_reddit_replies_may_nest_to_the_limit():
    replies = ""
    for number in range(200):
        replies = listing(reddit_comment(str(number), "no", replies))
    assert len(messages([listing(), replies])) == 200


def test_a_pushshift_dump_opens_compressed_with_its_post_first():
    post = {"id": "p", "subreddit": "s", "title": "Mine", "selftext": "[removed]", "created_utc": str(EPOCH)}
    dump = zstandard.compress(json_lines(reddit_comment("1", "no")["data"], post).encode())
    assert [message.text for message in messages(dump)] == ["Mine", "no"]
    assert times(dump) == ["2024-03-09 16:00+00:00"] * 2


@pytest.mark.parametrize(
    ("date", "expected"),
    [("10/6/2023 12:37 AM", "2023-10-06 00:37"), ("17-May-20 02:21 AM", "2020-05-17 02:21")],
)
def test_older_discord_sheets(date, expected):
    rows = ["Pinned a message.", "Added Jo to the group.", "who Pinned a message.", "Changed the channel lol"]
    sheet = "Author;Date;Content;Attachments;\n" + "".join(f'"a#1";"{date}";"{text}";"";\n' for text in rows)
    assert [text for _, text in said(sheet)] == rows[2:]
    assert times(sheet)[0] == expected


def test_a_whole_telegram_account_with_a_deleted_member():
    message = {
        "id": 1,
        "from": None,
        "from_id": "user5",
        "date_unixtime": str(EPOCH),
        "text": ["a", {"text": "b"}],
    }
    chats = [{"list": [{"id": id, "type": "personal_chat", "messages": [message]}]} for id in (1, 2)]
    account = {"chats": chats[0], "left_chats": chats[1]}
    assert said(account) == [("user5", "ab")] * 2
    # Two children's chats with one bully have the same id.
    assert not open_file(account).platform_ids


def messenger(*contents, start=0):
    entries = [
        {"sender_name": "Jo Ash", "timestamp_ms": (EPOCH + start + n) * 1000, "content": text}
        for n, text in enumerate(contents)
    ]
    return {"participants": [], "thread_path": "inbox/jo_1", "messages": entries[::-1]}


def test_messenger_mends_only_what_was_mangled_and_skips_only_generated_text():
    kept = ["café", "你好", "nobody liked a message", "who sent an attachment."]
    generated = ["Reacted ð\x9f\x98\x86 to your message ", "Liked a message", "Jo sent an attachment."]
    assert [text for _, text in said(messenger("ä½\xa0", *generated, *kept))] == ["你", *kept]


def test_a_long_messenger_chat_is_joined_across_the_files_of_a_zip():
    parts = {"message_1.json": messenger("new", start=9), "message_2.json": messenger("old")}
    [thread] = open_file(zipped({name: json.dumps(part) for name, part in parts.items()})).threads
    assert [message.text for message in thread.messages] == ["old", "new"]


def test_5ch_posts_keep_their_numbers_past_a_deleted_one():
    stamp = "名無し<><>2024/03/10(日) 01:00:00.42 ID:a<>"
    lines = [f"{stamp} 本文 <>題①", "<>".join(["あぼーん"] * 5), f"{stamp} &gt;&gt;1 <br> 髙い&#128514; <>"]
    dat = "\n".join([*lines, "1001<><>Over 1000 Thread<> 終わり <>"]).encode("cp932")
    assert [(m.id, m.text, m.reply_to) for m in messages(dat)] == [
        ("1", "題①\n本文", None),
        ("3", ">>1\n髙い😂", "1"),
    ]


def test_old_convokit_keys_and_a_root_that_answers_itself():
    root = {"id": "71.10", "user": "a", "root": "71.10", "reply_to": "71.10", "timestamp": None, "text": "x"}
    found = messages(json_lines(root | {"id": "71.1", "reply_to": "71.10"}, root))
    assert [(m.id, m.reply_to) for m in found] == [("71.10", None), ("71.1", "71.10")]


def test_a_shared_post_s_text_is_kept_beside_its_marker():
    shared = {"sender_name": "Rex", "timestamp_ms": 1772359300000, "share": {"share_text": "kit is a pig"}}
    export = {"messages": [shared | {"content": "look"}, shared | {"content": "Rex sent an attachment."}]}
    [thread] = open_file(export).threads
    assert [message.text for message in thread.messages] == ["kit is a pig", "look\nkit is a pig"]
    assert len(thread.markers) == 2


def test_a_video_without_its_comments_says_how_many_are_missing():
    lines = receipt({"id": "v", "extractor": "youtube", "title": "My birthday", "comment_count": 412})
    assert "left out: 412" in lines and "--write-comments" in lines

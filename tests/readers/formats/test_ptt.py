import json

import pytest

from tests.readers.files import messages, open_file, receipt, said, times

ADDRESS = "※ 文章網址: https://www.ptt.cc/bbs/Demo/M.1709989513.A.0F1.html"


def article(*stamps, date="Sun Dec 31 23:50:00 2023", **fields):
    pushes = [{"push_userid": "crow", "push_content": "笨", "push_ipdatetime": stamp} for stamp in stamps]
    header = {"article_title": "標題", "author": "tea (茶)", "content": "內文", "date": date}
    return {"article_id": "M.1709989513.A.0F1", **header, "messages": pushes} | fields


def test_the_year_moves_on_when_the_month_goes_backwards():
    crawl = article("192.0.2.7 12/31 23:59", "01/01 00:01")
    assert times(crawl)[1:] == ["2023-12-31 23:59", "2024-01-01 00:01"]
    assert times(article("01/01 00:01"))[1] == "2024-01-01 00:01"
    assert [message.time_guessed for message in messages(crawl)] == [False, True, True]


def test_a_guessed_year_can_be_changed_and_no_id_changes_with_it():
    crawl = article("12/31 23:59")
    assert times(crawl, year=2020)[1] == "2020-12-31 23:59"
    assert messages(crawl, year=2020)[1].id == messages(crawl)[1].id


def test_comments_older_than_a_repost_do_not_push_the_rest_a_year_ahead():
    crawl = article("04/01 12:56", "10/29 12:58", date="Mon Oct 29 12:57:52 2018")
    assert times(crawl)[1:] == ["2018-04-01 12:56", "2018-10-29 12:58"]


def test_a_failed_page_a_missing_header_and_a_last_comma_cost_nothing_else():
    bare = article("03/09 21:07", date="", author="", article_title="")
    crawl = '{"articles": [{"error": "invalid url"},\n' + json.dumps(bare) + ",\n]}"
    assert said(crawl) == [(None, "內文"), ("crow", "笨")]
    assert times(crawl) == ["2024-03-09 21:05", "2024-03-09 21:07"]
    assert "Broken records skipped: 1" in receipt(crawl) and "cut off" not in receipt(crawl)


def test_equal_comments_count_twice_but_an_article_crawled_twice_counts_once():
    assert len(messages({"articles": [article("01/01 00:01"), article(*["01/01 00:01"] * 2)]})) == 3


def push(author, text):
    spans = {"tag": "推 ", "userid": author, "content": f": {text}", "ipdatetime": " 192.0.2.7 03/09 21:07\n"}
    return (
        '<div class="push">'
        + "".join(f'<span class="push-{k}">{v}</span>' for k, v in spans.items())
        + "</div>"
    )


def test_a_saved_page_keeps_only_what_its_people_wrote_there():
    hidden = '<a class="__cf_email__" data-cfemail="016041632f62">[email&#160;protected]</a>'
    page = (
        '<html><div id="main-content"><div class="article-metaline">'
        '<span class="article-meta-tag">作者</span><span class="article-meta-value">tea (茶)</span></div>'
        f'<span class="f6">: 別人說的\n</span>我說的\n--\n{push("old", "簽名檔")}--\n'
        f'<span class="f2">{ADDRESS}\n</span><div class="push warning-box">檔案過大</div>'
        + push("crow", f'寄到 {hidden} <a href="http://x.example">http://x.example</a>')
        + '<span class="f2">※ 編輯: tea (192.0.2.7 臺灣)\n</span></div></html>'
    )
    assert said(page) == [("tea", "我說的"), ("crow", "寄到 a@b.c http://x.example")]
    assert "left out part of this page" in receipt(page)


@pytest.mark.parametrize("encoding", ["utf-8", "cp950"])
def test_a_paste_tells_comments_from_lines_that_only_look_like_them(encoding):
    paste = f""" 作者  tea (茶)                 看板  Demo
 標題  [討論] 選拔
 時間  Sat Mar  9 21:05:11 2024
───────────────────────
推 薦大家來看看
→ note: 這是內文
  瀏覽 第 1/2 頁 ( 50%)  目前顯示: 第 01~22 行
--
※ 發信站: 批踢踢實業坊(ptt.cc), 來自: 192.0.2.7 (臺灣)
{ADDRESS}
噓 crow      : 改到 03/10 18:30 也沒人理你        192.0.2.9 03/09 21:07
""".encode(encoding)
    assert said(paste) == [
        ("tea", "[討論] 選拔\n推 薦大家來看看\n→ note: 這是內文"),
        ("crow", "改到 03/10 18:30 也沒人理你"),
    ]
    assert times(paste)[1] == "2024-03-09 21:07"
    assert open_file(paste).threads[0].id == "M.1709989513.A.0F1"

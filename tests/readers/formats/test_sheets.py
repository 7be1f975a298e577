import csv
import io
from datetime import date, datetime, time
from unicodedata import normalize

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from engine.errors import InputError
from engine.readers import ColumnsNeeded, DayOrderNeeded
from tests.readers.files import messages, open_file, receipt, said, times, workbook, zipped


@pytest.mark.parametrize(
    "headings",
    [
        "Thread ID,Sender,Date / Time,Message",
        "案號,留言者,留言時間,留言內容（原文）",
        "帖子编号,昵称,评论时间,评论",
        "スレッド,投稿者,日時,本文",
        normalize("NFD", "CHỦ ĐỀ,Tác giả,Ngày giờ,Bình luận"),
    ],
)
@pytest.mark.parametrize("separator", ",;\t|")
def test_headings_in_four_languages_below_a_title(headings, separator):
    sheet = f"Class 9B log\n\n{headings}\nA,Jo,2024/3/9 21:05,NA\n,,,\n".replace(",", separator)
    [thread] = open_file(sheet).threads
    [message] = thread.messages
    assert (thread.id, message.author, message.time, message.text) == (
        "A",
        "Jo",
        datetime(2024, 3, 9, 21, 5),
        "NA",
    )


@pytest.mark.parametrize(
    "written",
    [
        "2024/3/19 下午 09:05:00",
        "2024年3月19日 21時05分",
        "2024年3月19日（火）午後9:05",
        "113/3/19 21:05",
        "民國113年3月19日 晚上9點5分",
        "令和6年3月19日 21:05",
        "２０２４／３／１９　２１：０５",
        "19/03/2024 21h05",
        "ngày 19 tháng 3 năm 2024 lúc 21:05",
        "19.03.2024 21.05",
        "3/19/24 9:05 PM",
        "Tuesday, March 19th, 2024 at 9:05pm",
        "19-Mar-24 21:05",
        "202403192105",
        "45370.87847222",
    ],
)
def test_spellings_of_a_time(written):
    assert times(f'time,text\n"{written}",hi') == ["2024-03-19 21:05"]


def test_an_unclear_day_order_is_asked_for_unless_the_sheet_is_vietnamese():
    with pytest.raises(DayOrderNeeded):
        open_file("time,text\n05/03/2024 20:00,hi")
    sheet = "Thời gian,Nội dung\n05/03/2024 20:00,hi"
    assert times(sheet) == ["2024-03-05 20:00"] and "Guessed" in receipt(sheet)


def test_dates_without_a_year_run_on_from_the_chosen_one():
    sheet = "時間,內容\n12月31日 23:00,a\n23:30,b\n1月1日 8:00,c"
    assert times(sheet, year=2022) == ["2022-12-31 23:00", "2022-12-31 23:30", "2023-01-01 08:00"]
    assert "start in 2022" in receipt(sheet, year=2022)


def test_a_time_that_is_none_is_reported_and_the_message_kept():
    assert times("time,text\nafter lunch,hi") == [None]
    assert "after lunch" in receipt("time,text\nafter lunch,hi")


def test_a_workbook_as_a_teacher_keeps_it():
    rows = [
        ["九年二班紀錄"],
        ["案號", "作者", "日期", "時間", "內容"],
        [1, "小海", date(2024, 3, 9), time(21, 5), 87],
        [None, None, None, time(21, 6), "None"],
        [2, "阿石", "2024年7月1日", "下午3:00", True],
        [None, None, None, None, "不知道是誰"],
        [None] * 5,
    ]
    book = workbook(說明=[["說明"], ["內容"], ["請照實填寫"]], 紀錄=rows, merged=["A1:E1", "A3:A4", "B3:B4"])
    assert [thread.id for thread in open_file(book).threads] == ["1", "2"]
    assert said(book) == [("小海", "87"), ("小海", "None"), ("阿石", "TRUE"), (None, "不知道是誰")]
    assert times(book)[:3] == ["2024-03-09 21:05", "2024-03-09 21:06", "2024-07-01 15:00"]
    assert "“說明”" in receipt(book)


def test_each_sheet_of_messages_is_read():
    book = workbook(March=[["author", "text"], ["Jo", "a"]], April=[["text", "author"], ["b", "Mei"]])
    assert [(t.title, t.messages[0].author) for t in open_file(book).threads] == [
        ("March", "Jo"),
        ("April", "Mei"),
    ]


def test_quotes_and_commas_typed_by_hand_stay_in_the_text():
    sheet = 'author,text\nJo,"gg" you lost\nMei,no, you did\nJo,"never closed\nMei,bye\n'
    assert [text for _, text in said(sheet)] == ['"gg" you lost', "no, you did", '"never closed', "bye"]


def test_unknown_columns_are_asked_for_and_mapped_by_heading_or_number():
    sheet = "Pupil,Remark\nJo,go away\n"
    with pytest.raises(ColumnsNeeded, match="Pupil, Remark"):
        open_file(sheet)
    assert said(sheet, columns={"text": "remark", "author": "1"}) == [("Jo", "go away")]
    with pytest.raises(InputError, match="no column “Note”"):
        open_file(sheet, columns={"text": "Note"})


def test_a_sheet_without_headings_loses_no_first_row():
    assert len(messages("Jo,2024/3/9 21:05,a\nMei,2024/3/9 21:06,b\n", columns={"text": "3"})) == 2


def test_a_name_is_one_person_however_its_accents_and_spaces_are_stored():
    names = ["Hạt Dẻ", normalize("NFD", "Hạt Dẻ"), "Hạt\xa0Dẻ"]
    assert said("author,text\n" + "".join(f"{name},hi\n" for name in names)) == [("Hạt Dẻ", "hi")] * 3


def test_labels_come_along():
    [thread] = open_file("text,是否霸凌,嚴重程度\na,是,中度\nb,0,\nc,,\n").threads
    assert (thread.severity, [m.abusive for m in thread.messages]) == ("medium", [True, False, None])
    assert "not understood" in receipt("text,label\na,perhaps\n")


def test_several_labellers_vote_in_a_sheet_with_no_author_or_thread():
    sheet = "timestamp,label1,label2,label3,diff,content\n"
    sheet += "2024/9/30 13:31,1,0,1.0,0,丢人\n2024/9/30 13:32,1,0,,0,看看\n"
    assert [(m.author, m.abusive) for m in messages(sheet)] == [(None, True), (None, None)]


TEXTS = st.text(st.characters(exclude_categories=["Cs", "Cc", "Cf"]) | st.sampled_from('\n",;\t'), min_size=1)


@given(st.lists(TEXTS.map(str.strip).filter(bool), min_size=1, max_size=5), st.sampled_from(",;\t"))
@example(["※ 發信站"], ",")
@example(["19/03/2024 21:05 - Mia: hi"], ";")
def test_any_text_written_to_a_sheet_is_read_back(texts, separator):
    saved = io.StringIO()
    csv.writer(saved, delimiter=separator).writerows([("text", "author"), *((text, "Jo") for text in texts)])
    assert said(saved.getvalue(), encoding="utf-8") == [("Jo", text) for text in texts]


def test_the_same_case_number_in_two_tabs_or_files_is_two_threads():
    rows = {"7A": [1, "Jo", "nobody likes you"], "9C": [1, "Ben", "see you at football"]}
    book = workbook(**{name: [["Case", "Author", "Text"], row] for name, row in rows.items()})
    archive = zipped({name: "Case,Author,Text\n1,{1},{2}".format(*row) for name, row in rows.items()})
    for content in (book, archive):
        threads = open_file(content).threads
        assert [(t.id, [m.author for m in t.messages]) for t in threads] == [
            ("7A: 1", ["Jo"]),
            ("9C: 1", ["Ben"]),
        ]


def test_a_column_given_by_number_keeps_the_first_row_unless_that_is_plainly_headings():
    sheet = "Jo,loser\nMia,please stop, I mean it\n"
    assert said(sheet, columns={"text": "2", "author": "1"}) == [
        ("Jo", "loser"),
        ("Mia", "please stop, I mean it"),
    ]
    assert "“Jo, loser” is a message" in receipt(sheet, columns={"text": "2"})
    assert said("Seat,Remark\n12,loser\n", columns={"text": "2"}) == [(None, "loser")]
    assert said("Pupil,Remark\nJo,loser\n", columns={"text": "2"}, has_headings=True) == [(None, "loser")]


def test_a_first_row_is_a_message_even_if_its_author_is_called_like_a_heading():
    assert len(messages("Student,nobody wants you here\nMia,stop\n", columns={"text": "2"})) == 2


def test_a_comma_in_every_row_s_text_is_announced():
    assert "separator" in receipt("Author,Text,Notes\nKit,喂,走開,\nJo,對,走開,\n")


def test_bare_lines_keep_their_commas():
    lines = ["hey", "stop, I mean it", "no, never, ever"]
    assert [text for _, text in said("\n".join(lines), columns={"text": "1"})] == lines


@pytest.mark.parametrize(
    ("row", "text", "warned"),
    [
        ("Kit,hey Mia, go away,", "hey Mia, go away", False),
        ("Kit,hey Mia, go away,at lunch", "hey Mia, go away", False),
        ("Kit,go away,at lunch, twice", "go away", False),
        ("Kit,喂,走開,", "喂,走開", True),
        ("Kit,hey Mia, go away", "hey Mia", True),
    ],
)
def test_a_comma_typed_in_a_middle_column_loses_no_words_unannounced(row, text, warned):
    sheet = f"Author,Text,Notes\nJo,ok,\n{row}\n"
    assert said(sheet) == [("Jo", "ok"), ("Kit", text)]
    assert ("separator" in receipt(sheet)) == warned


def test_a_sheet_with_spaces_after_its_separators_keeps_those_in_the_text():
    assert said("Author, Text\nJo, no, you did\n") == [("Jo", "no, you did")]


@pytest.mark.parametrize(
    ("clock", "meant"),
    [
        (21.05, "21:05"),
        (21.5, "21:50"),
        (9.3, "09:30"),
        (2105, "21:05"),
        (930, "09:30"),
        (21, "21:00"),
        ("9.05pm", "21:05"),
    ],
)
def test_a_time_of_day_typed_as_a_number(clock, meant):
    expected = [datetime.fromisoformat(f"2024-03-19 {meant}")]
    book = workbook(log=[["Date", "Time", "Text"], [date(2024, 3, 19), clock, "a"]])
    for content in (book, f"Date,Time,Text\n2024-03-19,{clock},a"):
        assert [message.time for message in messages(content)] == expected


def test_a_dot_in_a_full_time_parts_hours_from_minutes_but_not_seconds_from_their_fraction():
    found = messages("time,text\n2024-03-19 21.05,a\n2024-03-19 21:06:07.25,b")
    assert [m.time for m in found] == [datetime(2024, 3, 19, 21, 5), datetime(2024, 3, 19, 21, 6, 7, 250_000)]


@pytest.mark.parametrize(
    "rows",
    [
        ["2024-03-19 21:09,c", "2024-03-19 21:06,b", "2024-03-19 21:06,a"],
        ["2024-03-19 21:07,b", "2024-03-19 21:09,c", "2024-03-19 21:06,a"],
        ["2024-03-19 21:09,c", ",b", "2024-03-19 21:06,a"],
        ["2024-03-19 21:09,c", "21:07,b", "2024-03-18 21:06,a"],
        ["2024-03-19 23:50,a", "00:10,b", "00:20,c"],
        ["2024-03-19 21:05,a", "2024-03-19,b", "2024-03-19 21:09,c"],
    ],
    ids=[
        "newest first",
        "sorted by something else",
        "one without a time",
        "a date once",
        "past midnight",
        "only a date",
    ],
)
def test_rows_come_oldest_first(rows):
    assert [text for _, text in said("time,text\n" + "\n".join(rows))] == ["a", "b", "c"]


def test_each_chat_of_an_archive_has_its_own_day_order():
    british = "19/03/2024, 21:05 - Mia: hello\n02/04/2024, 21:06 - Jo: hi\n"
    archive = zipped({"a.txt": british, "b.txt": "3/4/24, 9:05 PM - Ben: yo\n"})
    with pytest.raises(DayOrderNeeded, match=r"b\.txt"):
        open_file(archive)
    expected = ["2024-03-19 21:05", "2024-04-02 21:06", "2024-03-04 21:05"]
    assert times(archive, day_order="mdy") == expected
    settled = zipped({"a.txt": british, "b.txt": "3/4/24, 9:05 PM - Ben: yo\n3/15/24, 9:05 PM - Tom: no\n"})
    assert times(settled)[:3] == expected


def test_a_json_list_of_messages_is_read_like_a_sheet():
    records = [{"author": {"name": "Jo"}, "text": "go, now", "time": "2024-03-19 21:05"}, 7, {"text": "stop"}]
    assert said(records) == [("Jo", "go, now"), (None, "stop")]
    assert "Broken records skipped: 1 (line or record 2)" in receipt(records)
    unknown = [{"pupil": "Jo", "remark": "go"}, {"pupil": "Mia", "remark": "stop"}]
    with pytest.raises(ColumnsNeeded, match="pupil, remark"):
        open_file(unknown)
    assert said(unknown, columns={"text": "remark"}) == [(None, "go"), (None, "stop")]


def test_messages_inside_a_json_object_are_read_or_refused_but_never_dropped():
    inner = [{"author": "Jo", "text": "go"}]
    assert said({"messages": inner}) == said({"exported": 2024, "comments": inner}) == [("Jo", "go")]
    with pytest.raises(InputError, match="is JSON in an unknown format"):
        open_file({"text": "my birthday", "comments": inner})


def test_a_heading_such_as_group_is_a_guess_that_can_be_taken_back():
    sheet = "text,group\na,x\nb,y\n"
    assert "“group” is a thread" in receipt(sheet)
    assert len(open_file(sheet, columns={"thread": ""}).threads) == 1

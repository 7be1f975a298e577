from unittest.mock import patch

import pytest

from engine.casework.case import list_cases, load_case
from engine.workspace import jobs
from tests.pages import action
from tests.readers.files import SAMPLES

pytestmark = pytest.mark.usefixtures("inline_jobs")

UNCLEAR = b"3/9/24, 21:05 - Jo: go away\n"


def upload(open_page, **files):
    app = open_page("add")
    app.file_uploader(key="files").set_value([(name, data, "text/plain") for name, data in files.items()])
    return app.run()


def widget(widgets, label):
    return next(each for each in widgets if each.label == label)


def saved_messages():
    return [message for case in list_cases() for message in load_case(case.id).thread.messages]


def test_a_bad_file_gets_a_sentence_and_the_others_are_added(open_page, shown):
    app = upload(open_page, empty=b"", sheet=b"author,text\nJo,go away\nMei,\n")
    assert "empty is empty." in shown(app)
    assert "Messages: 1" in shown(app) and "Records without text skipped: 1" in shown(app)
    assert list(app.dataframe[0].value["text"]) == ["go away"]
    assert saved_messages() == []
    action(app, "add-files").click().run()
    assert "New cases: 1." in shown(app)
    assert [message.text for message in saved_messages()] == ["go away"]


def test_an_unclear_day_order_is_asked_for_and_can_be_changed(open_page):
    app = upload(open_page, chat=UNCLEAR)
    assert action(app, "add-files").disabled
    for order, month in [("dmy", 9), ("mdy", 3)]:
        widget(app.radio, "Dates are written as").set_value(order).run()
        assert app.dataframe[0].value["time"][0].startswith(f"2024-{month:02}")


def test_a_download_cannot_be_added_until_chats_are_ticked(open_page, shown):
    app = upload(open_page, phone=(SAMPLES / "sms_backup.xml").read_bytes())
    assert "holds 2 chats" in shown(app) and action(app, "add-files").disabled
    assert list(app.dataframe[0].value["title"]) == ["+12025550143", "Aunt Rue"]


def test_the_pages_of_one_chat_are_added_as_one_case(open_page, shown):
    first = (SAMPLES / "instagram_message_1.html").read_bytes()
    pages = {"message_1.html": first, "message_2.html": first.replace(b"Mar 14", b"Mar 13")}
    app = upload(open_page, **pages, sheet=b"text\nhello")
    action(app, "add-files").click().run()
    assert sorted(case.message_count for case in list_cases()) == [1, 8]


def test_a_guessed_year_can_be_changed(open_page):
    app = upload(open_page, sheet="時間,內容\n3月9日 21:05,走開".encode())
    app.number_input[0].set_value(2021).run()
    assert app.dataframe[0].value["time"][0] == "≈ 2021-03-09 21:05"


def test_columns_are_mapped_on_the_page_and_remembered(open_page):
    app = upload(open_page, march=b"Pupil,Remark\nJo,go away\n")
    widget(app.selectbox, "Message text").select("Remark").run()
    widget(app.selectbox, "Author").select("Pupil").run()
    action(app, "add-files").click().run()
    preview = upload(open_page, april=b"Pupil,Remark\nMei,stop\n").dataframe[0].value
    assert (preview["author"][0], preview["text"][0]) == ("Mei", "stop")


def test_pasted_text_is_saved_as_transcribed_once_its_day_order_is_known(open_page):
    app = open_page("add")
    app.text_area[0].set_value(UNCLEAR.decode())
    action(app, "paste").click().run()
    app.radio[0].set_value("mdy").run()
    action(app, "add-transcript").click().run()
    [message] = saved_messages()
    assert (message.author, message.text, message.time.month, message.transcribed) == (
        "Jo",
        "go away",
        3,
        True,
    )


def test_adding_again_clears_the_warning_of_the_import_that_stopped(open_page, shown):
    app = upload(open_page, sheet=b"author,text\nJo,go away\n")
    with patch("engine.workspace.jobs._spawn", jobs.cancel):
        action(app, "add-files").click().run()
    assert "stopped early" in shown(app)
    action(app, "add-files").click().run()
    assert ("stopped early" in shown(app), "New cases: 1." in shown(app)) == (False, True)


def test_an_unclear_encoding_is_asked_for_with_a_preview(open_page, shown):
    app = upload(open_page, sheet="text\n大家都討厭你，滾出這個班\n這個要€5".encode("cp950"))
    assert "大家都討厭你" in shown(app) and action(app, "add-files").disabled
    widget(app.radio, "Encoding").set_value("cp950").run()
    assert list(app.dataframe[0].value["text"]) == ["大家都討厭你，滾出這個班", "這個要€5"]


def test_a_first_row_that_was_taken_for_headings_can_be_made_a_message(open_page):
    app = upload(open_page, sheet=b"Jo,loser\nMia,stop\n")
    widget(app.checkbox, "The first row holds headings, not a message").uncheck().run()
    widget(app.selectbox, "Message text").select("2").run()
    assert list(app.dataframe[0].value["text"]) == ["loser", "stop"]

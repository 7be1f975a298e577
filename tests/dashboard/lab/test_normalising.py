import pytest

from engine.export.spreadsheets import to_xlsx
from engine.threads import Message, Thread
from engine.workspace import models
from engine.workspace.accounts import SOLE_USER
from engine.workspace.settings import set_setting
from tests.cases import add, add_case
from tests.spelling_pairs import pairs, table

TRICKY = "f**k ![x](/x.png) <b>được</b>"


@pytest.fixture
def lab(open_page, monkeypatch):
    monkeypatch.setattr("dashboard.views.lab.text_lab.density.show_density", lambda: None)
    app = open_page("text_lab")

    def run():
        app.session_state["text-lab"] = "Vietnamese normalisation"
        assert not app.run().exception
        return app

    return run


def html(app):
    return "".join(element.proto.body for element in app.get("html"))


def test_typed_text_stays_text_and_its_changes_are_marked(lab, shown):
    lab().text_area(key="normalising-text").set_value(f"ko được đâu {TRICKY}")
    app = lab()
    assert "<del>ko</del>" in html(app)
    assert f"không được đâu {TRICKY}" in shown(app)


def test_a_rated_file_shows_kappa_and_trains_a_normaliser_that_can_be_chosen(lab, shown, inline_jobs):
    rated = table([[*row, row[1]] for row in pairs()], ["original", "rater1", "rater2"])
    lab().file_uploader(key="rated-file").set_value(("rated.csv", rated.encode(), "text/csv"))
    app = lab()
    assert "rater1 and rater2Spelling1.000" in shown(app)
    next(box for box in app.selectbox if box.label == "Model to train").select("most-frequent")
    next(button for button in app.button if button.label == "Train on this file").click()
    assert "most-frequent-1 is saved" in shown(lab())
    assert lab().selectbox[0].options == ["vi-context", "most-frequent-1"]

    lab().selectbox[0].select("most-frequent-1")
    lab()
    models.remove("most-frequent-1", SOLE_USER)
    assert "most-frequent-1 has been removed" in shown(lab()) and "is saved" not in shown(lab())
    assert lab().selectbox[0].value == "vi-context"


def test_a_workbook_s_fullest_column_is_normalised_row_for_row(lab, shown):
    book = to_xlsx(["id", "comment"], [[1, "hôm nay\nko đi học"], [None, None], [3, "mình ko biết"]])
    lab().file_uploader(key="normalising-file").set_value(("chat.xlsx", book, "text/plain"))
    text = shown(lab())
    assert "2hôm nay ko đi họchôm nay không đi học" in text and "4mình ko biếtmình không biết" in text


def test_a_wrong_file_is_explained(lab, shown):
    lab().file_uploader(key="rated-file").set_value(("odd.csv", b"a,b\n1,2", "text/csv"))
    assert "odd.csv needs a column called original" in shown(lab())


def test_a_case_shows_a_reading_on_request_under_the_unchanged_message(open_page, shown):
    messages = (
        Message(id="m1", author="Tuan", text="chào"),
        Message(id="m2", author="Lan", text="tuan ơi ko đc đâu"),
    )
    (case_id,) = add(Thread(id="t", title="Lớp", messages=messages)).new
    app = open_page("case", id=case_id)
    assert "không được" not in shown(app)
    app.toggle(key="standard-spelling").set_value(True).run()
    assert "tuan ơi ko đc đâu" in shown(app)
    assert shown(app).count("may be wrong: tuan ơi không được đâu") == 1

    set_setting("pseudonymise", True)
    assert "may be wrong: [Person 1] ơi không được đâu" in shown(app.run())


def test_a_case_without_vietnamese_has_no_such_switch(open_page):
    app = open_page("case", id=add_case("r u ok", "k"))
    assert "standard-spelling" not in [toggle.key for toggle in app.toggle]


def test_a_rated_file_gets_a_receipt(lab, shown):
    rated = table([*pairs(), ["", "không"], ["ko", ""]], ["original", "normalized"])
    lab().file_uploader(key="rated-file").set_value(("rated.csv", rated.encode(), "text/csv"))
    text = shown(lab())
    assert "without text skipped: 1" in text and "without a label, left out: 1" in text

import pytest

from engine.export.spreadsheets import to_xlsx
from engine.workspace import jobs
from tests.labelled_messages import planted, sheet


@pytest.fixture
def page(open_page, monkeypatch):
    monkeypatch.setattr("engine.lab.density.preprocessing.find_spec", lambda name: None)
    return open_page("text_lab")


def widget(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


def test_without_the_extra_the_page_says_how_to_get_it_and_other_languages_work(page, shown):
    assert "pip install" in shown(page)
    widget(page.selectbox, "Language").select("zh").run()
    widget(page.text_input, "Sentence").set_value("f**k 北京").run()
    assert "f**k北京<Place>" in shown(page)


def test_an_upload_is_studied_as_a_job_whose_words_go_with_it(page, shown, inline_jobs, workspace_folder):
    filler = ["我们", "今天", "学校", "电影", "北京", "喜欢", "非常", "已经"]
    rows = planted(harmful="废物", harmless="朋友", filler=filler, space="，")
    page.file_uploader[0].set_value(("f**k.csv", sheet(rows).encode("gb18030"), "text/csv")).run()
    widget(page.pills, "Classifiers").set_value(["knn", "tree"]).run()
    widget(page.button, "Run the study").click().run()
    assert not page.exception
    assert "Use TOK" in shown(page)
    assert "f**k.csv: 60 messages (20 harmful) in 15 cases" in shown(page)
    densities, harmful, harmless = (table.value for table in page.dataframe)
    assert densities.set_index("Preprocessing").loc["TOK", ["Distinct", "All"]].tolist() == [10, 300]
    assert (harmful.Pattern.iloc[0], harmless.Pattern.iloc[0]) == ("废物", "朋友")
    assert len(page.get("vega_lite_chart")) == 3

    assert list(workspace_folder.glob("jobs/*/steps/*"))
    jobs.delete(jobs.list_jobs("density")[0].id)
    assert not list(workspace_folder.glob("jobs/*"))


def test_too_few_messages_start_no_job(page, shown):
    page.file_uploader[0].set_value(("few.csv", sheet(planted(12)).encode(), "text/csv")).run()
    widget(page.button, "Run the study").click().run()
    assert "needs 10 of each" in shown(page)
    assert not jobs.list_jobs("density")


def test_counts_are_worded_and_the_file_and_the_choices_outlast_another_tab(page, shown):
    rows = [[f"line {at}", label, f"case {at % 2}"] for at, label in enumerate([0, 1] * 15 + ["?"])]
    page.file_uploader[0].set_value(
        ("rows.xlsx", to_xlsx(["text", "label", "thread"], rows), "text/plain")
    ).run()
    assert "15 labelled “0”, 15 labelled “1”, 1 labelled “?”" in shown(page)
    widget(page.multiselect, "Labels that mean harmful").select("1")
    widget(page.selectbox, "Parse as").select("zh").run()
    widget(page.pills, "Preprocessings").set_value(["TOK"]).run()
    for language in ("vi", "zh"):
        widget(page.selectbox, "Parse as").select(language).run()
    for tab in ("Vietnamese normalisation", "Feature density"):
        page.session_state["text-lab"] = tab
        page.run()
    assert widget(page.pills, "Preprocessings").value == ["TOK"]
    widget(page.button, "Run the study").click().run()
    assert "let cases be split (“Keep each thread or case in one fold”)" in shown(page)

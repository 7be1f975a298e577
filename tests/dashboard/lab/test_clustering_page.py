import pandas as pd
import pytest

from engine.lab.clustering.table import MixedTable
from tests.mixed_tables import planted


def upload(app, text, name="people.csv"):
    app.file_uploader[0].set_value((name, text.encode(), "text/csv")).run()
    assert not app.exception


def widget(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


def test_an_uploaded_table_gets_its_elbow_and_a_comparison_until_it_changes(open_page):
    frame, groups = planted()
    app = open_page("clustering")
    upload(app, frame.assign(group=groups).to_csv(index=False))
    widget(app.selectbox, "Known classes, for ARI").select("group").run()
    widget(app.button, "Find the elbow").click().run()
    assert widget(app.number_input, "K").value == 3
    widget(app.button, "Compare the methods").click().run()
    preview, medians, centres = (table.value for table in app.dataframe)
    assert "group" not in preview
    assert len(medians) == 8
    assert medians.set_index("method").loc["DEK", ["ari", "smallest"]].tolist() == [1, 30]
    assert set(centres.loc["town"]) == {"台北", "東京", "huế"}

    widget(app.multiselect, "Columns to leave out").select("town").run()
    assert len(app.dataframe) == 1


def test_a_scenario_is_offered_first_when_there_is_one(open_page, monkeypatch):
    table = MixedTable("Class 3B", pd.DataFrame({"abuse": [0.1, 0.5, 0.9, None]}))
    monkeypatch.setattr("dashboard.views.roles.choosing.scenario_names", lambda: [table.name])
    monkeypatch.setattr("dashboard.views.lab.clustering.sections.scenario_table", {table.name: table}.get)
    app = open_page("clustering")
    widget(app.button, "Compare the methods").click().run()
    assert app.dataframe[1].value.set_index("method").loc["DEK", "clusters"] == 3


@pytest.mark.parametrize(
    ("text", "told"),
    [("a,b\n1,x\n1,x\n1,x\n", "nothing to cluster"), ("a,b\n", "f**k.csv has headings but no rows")],
)
def test_a_table_that_cannot_be_clustered_gets_a_note(open_page, shown, text, told):
    app = open_page("clustering")
    upload(app, text, "f**k.csv")
    assert told in shown(app)


def test_an_error_names_the_page_s_control_and_no_control_resets_another(open_page, shown):
    app = open_page("clustering")
    upload(app, "1.5,22,3.25\n4,5,6\n7,8,10\n2,9,4\n8,1,1\n")
    assert "(“First row”, under “How to read it”)" in shown(app) and "--" not in shown(app)
    widget(app.selectbox, "First row").select("Data").run()
    widget(app.multiselect, "Columns to leave out").select("3").run()
    widget(app.number_input, "K").set_value(4).run()
    widget(app.button, "Find the elbow").click().run()
    for kind in ("A scenario", "My own table"):
        app.segmented_control(key="cluster-kind").set_value(kind).run()
    assert "In use: people.csv" in shown(app)
    assert widget(app.multiselect, "Columns to leave out").value == ["3"]
    assert widget(app.number_input, "K").value == 4

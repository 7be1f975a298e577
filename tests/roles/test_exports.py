import csv
from dataclasses import replace
from io import BytesIO
from typing import get_args
from xml.etree import ElementTree

import altair as alt
import pandas as pd
import pytest
from openpyxl import load_workbook
from PIL import Image
from pptx import Presentation

from engine.export.images import to_image
from engine.roles import scenarios, slides
from engine.roles.charts import FILE_WRITERS, figure_chart, overview_chart, timeline_chart
from engine.roles.comparison import Mix, comparison
from engine.roles.figures import Layout, Wording
from engine.roles.slides import deck
from engine.roles.timeline import Surge
from engine.workspace.scenarios import KeyEvent
from tests.builders import START
from tests.scenarios import add_chat

FORMULA = "=1+1 <b>班費</b>"
WORDING = Wording(renamed={"spreader": "=拡散する人"})


def figure_of(title=FORMULA):
    mixes = [Mix(title, {"zealous_perpetrator": 15, "spreader": 5}, {}), Mix("B", {"spreader": 8}, {})]
    return comparison(mixes, None, WORDING, for_audience=True)


def test_a_slide_has_an_editable_chart_whose_names_stay_text():
    _, slide = Presentation(BytesIO(deck("Title", "Source", [figure_of()], WORDING))).slides
    (chart,) = (shape.chart for shape in slide.shapes if shape.has_chart)
    assert slide.shapes.title.text == f"The largest hostile share shown: {FORMULA} (75%)"
    assert list(chart.plots[0].categories) == [f"{FORMULA}\nHostile: 15 of 20", "B\nHostile: 0 of 8"]
    assert {series.name: series.values for series in chart.series} == {
        "Zealous perpetrator": (0.75, None),
        "=拡散する人": (0.25, 1.0),
    }
    sheet = load_workbook(BytesIO(chart.part.chart_workbook.xlsx_part.blob)).active
    assert [(sheet[cell].value[0], sheet[cell].data_type) for cell in ("A2", "C1")] == [("=", "s")] * 2


def test_the_table_has_denominators_and_no_formula():
    rows = list(csv.DictReader(FILE_WRITERS["csv"](figure_of(), WORDING).decode("utf-8-sig").splitlines()))
    assert [rows[0][name] for name in ("Category", "Count", "Out of", "Share")] == [
        f"'{FORMULA}",
        "15",
        "20",
        "0.75",
    ]
    assert "Source: Upstander" in rows[0]["Source"]


def test_no_file_holds_the_size_of_a_small_group():
    def files(attackers):
        mix = Mix("A", {"zealous_perpetrator": attackers, "spreader": 30 - attackers}, {})
        figure = comparison([mix], None, WORDING, for_audience=True)
        _, slide = Presentation(BytesIO(deck("Title", "Source", [figure], WORDING))).slides
        (chart,) = (shape.chart for shape in slide.shapes if shape.has_chart)
        return FILE_WRITERS["csv"](figure, WORDING), FILE_WRITERS["svg"](figure, WORDING), chart.part.blob

    assert files(1) == files(4)
    assert all(b"fewer than five" in file for file in files(1))


def test_the_svg_holds_names_as_text_with_the_source():
    text = " ".join(ElementTree.fromstring(FILE_WRITERS["svg"](figure_of(), WORDING)).itertext())
    assert all(part in text for part in (FORMULA, "Hostile: 15 of 20", "Source: Upstander"))


@pytest.mark.parametrize("layout", ["bars", "rows"])
def test_an_image_is_the_same_while_a_page_is_drawing_a_chart(layout):
    figure = replace(figure_of(), layout=layout)
    alone = FILE_WRITERS["svg"](figure, WORDING)
    # What Streamlit does, for every thread at once, while it draws.
    alt.data_transformers.register("elsewhere", lambda table: {"name": "sent-to-the-page"})
    with alt.data_transformers.enable("elsewhere"):
        assert FILE_WRITERS["svg"](figure, WORDING) == alone


@pytest.mark.parametrize("pair", ["班費", "ぽポ"])
def test_the_png_draws_characters_and_not_identical_boxes(pair):
    one, other = (Image.open(BytesIO(FILE_WRITERS["png"](figure_of(title), WORDING))) for title in pair)
    assert one.tobytes() != other.tobytes()


def marks_without_tooltips(spec, inherited=False):
    own = inherited or "tooltip" in spec.get("encoding", {}) or spec.get("mark", {}).get("tooltip", 1) is None
    return sum(marks_without_tooltips(layer, own) for layer in spec.get("layer", ())) + (
        "mark" in spec and not own
    )


def test_every_mark_names_what_its_tooltip_shows():
    """Streamlit gives any other mark a tooltip of its raw fields."""
    times = pd.Series(pd.date_range(START, periods=3, freq="h"), name="time")
    counts = pd.DataFrame({"time": times, "role": "spreader", "people": 5, "share": 1.0})
    marked = {
        "surges": [Surge(start=times[0], end=times[1], people=5, usual=1)],
        "events": [KeyEvent(times[1], "")],
    }
    charts = [
        *(figure_chart(replace(figure_of(), layout=layout), WORDING) for layout in get_args(Layout)),
        overview_chart(times, "hour", WORDING, elapsed=False),
        timeline_chart(counts, "hour", WORDING, shares=False, elapsed=False, ink="#000000", **marked),
    ]
    assert sum(marks_without_tooltips(chart.to_dict()) for chart in charts) == 0


def test_the_png_draws_a_han_character_as_the_readers_region_does():
    chart = alt.Chart({"values": [{}]}).mark_text(text="直骨", size=40)
    assert to_image(chart, "png", "ja") != to_image(chart, "png", "zh_Hans")


def test_a_control_character_in_a_scenarios_name_spoils_no_deck():
    add_chat(scenario="Class\x0bfund")
    scenario = scenarios.open_scenario("Class\x0bfund")
    story = slides.story_deck(slides.story_of(scenario, WORDING))
    compared = slides.comparison_deck(slides.mixes_of([scenario], WORDING), WORDING)
    assert Presentation(BytesIO(story)).slides[0].shapes.title.text == "Class fund"
    assert Presentation(BytesIO(compared)).slides[0].placeholders[1].text == "Class fund"

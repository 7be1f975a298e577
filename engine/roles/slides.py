"""Builds the figures that are presented to an audience, and a PowerPoint deck of them."""

from collections.abc import Sequence
from dataclasses import replace
from io import BytesIO
from typing import Any

from openpyxl import load_workbook
from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import XL_CHART_TYPE, XL_LEGEND_POSITION, XL_TICK_MARK
from pptx.enum.lang import MSO_LANGUAGE_ID
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.util import Inches, Pt

from engine.casework.typed_names import told_apart
from engine.phrases import N_
from engine.roles import editing
from engine.roles.charts import FILE_WRITERS, SMALLEST_LABELLED, drawn, ink_on
from engine.roles.definitions import COLOURS
from engine.roles.scenarios import Scenario, without_names
from engine.roles.story import FACTORS, Figure, Mix, Story, Wording, comparison, percent

_CHART_TYPES = {
    "bars": XL_CHART_TYPE.BAR_CLUSTERED,
    "counts": XL_CHART_TYPE.COLUMN_STACKED,
    "shares": XL_CHART_TYPE.COLUMN_STACKED_100,
    "rows": XL_CHART_TYPE.BAR_STACKED_100,
}
_LANGUAGES = {
    "en": MSO_LANGUAGE_ID.ENGLISH_UK,
    "zh_Hant": MSO_LANGUAGE_ID.TRADITIONAL_CHINESE,
    "zh_Hans": MSO_LANGUAGE_ID.SIMPLIFIED_CHINESE,
    "ja": MSO_LANGUAGE_ID.JAPANESE,
    "vi": MSO_LANGUAGE_ID.VIETNAMESE,
}
_TITLE_SLIDE, _TITLE_ONLY = 0, 5
_LEFT, _WIDTH = Inches(0.6), Inches(12.1)


def deck(title: str, subtitle: str, figures: Sequence[Figure], language: str) -> bytes:
    """Return a PowerPoint file with a cover and a slide for each figure."""
    presentation = Presentation()
    presentation.slide_width, presentation.slide_height = Inches(13.333), Inches(7.5)
    properties = presentation.core_properties
    properties.title, properties.last_modified_by, properties.comments = title[:255], "Upstander", ""
    cover = presentation.slides.add_slide(presentation.slide_layouts[_TITLE_SLIDE])
    _write(cover.shapes.title, title, top=2.2, height=1.7, size=44, bold=True)
    _write(cover.placeholders[1], subtitle, top=4.0, height=1.2, size=20)
    for figure in figures:
        slide = presentation.slides.add_slide(presentation.slide_layouts[_TITLE_ONLY])
        _write(slide.shapes.title, figure.headline, top=0.3, height=1.15, size=28, bold=True)
        _add_chart(slide, figure)
        _write(slide.shapes.add_textbox(0, 0, 0, 0), figure.footnote, top=6.7, height=0.6, size=12)
    _mark_language(presentation, language)
    file = BytesIO()
    presentation.save(file)
    return file.getvalue()


def _mark_language(presentation: Any, language: str) -> None:
    """Mark the language of the text.

    Chinese and Japanese draw many of the same characters differently, and PowerPoint goes by this mark.
    """
    for slide in presentation.slides:
        for shape in slide.shapes:
            font = shape.chart.font if shape.has_chart else shape.text_frame.paragraphs[0].runs[0].font
            font.language_id = _LANGUAGES[language]


def _write(shape: Any, text: str, *, top: float, height: float, size: int, bold: bool = False) -> None:
    shape.left, shape.top, shape.width, shape.height = _LEFT, Inches(top), _WIDTH, Inches(height)
    shape.text_frame.word_wrap = True
    shape.text_frame.vertical_anchor = MSO_ANCHOR.MIDDLE
    paragraph = shape.text_frame.paragraphs[0]
    paragraph.alignment = PP_ALIGN.LEFT
    run = paragraph.add_run()
    run.text, run.font.size, run.font.bold = text, Pt(size), bold


def _add_chart(slide: Any, figure: Figure) -> None:
    frame = slide.shapes.add_chart(
        _CHART_TYPES[figure.layout], _LEFT, Inches(1.5), _WIDTH, Inches(5.1), _chart_data(figure)
    )
    chart = frame.chart
    chart.has_title = False
    chart.font.size = Pt(14 if len(figure.categories) > 6 else 18)
    chart.value_axis.visible = False
    chart.value_axis.has_major_gridlines = False
    chart.value_axis.minimum_scale = 0
    chart.category_axis.major_tick_mark = XL_TICK_MARK.NONE
    chart.category_axis.reverse_order = figure.layout in ("bars", "rows")
    chart.plots[0].gap_width = 35
    chart.has_legend = figure.layout != "bars"
    if figure.layout == "bars":
        series = chart.series[0]
        series.data_labels.show_value = True
        for point, group in zip(series.points, figure.groups, strict=True):
            _fill(point, group)
    else:
        chart.legend.position, chart.legend.include_in_layout = XL_LEGEND_POSITION.TOP, False
        for series, group in zip(chart.series, figure.groups, strict=True):
            _fill(series, group)
            _label(series, group, figure)
    _keep_cells_as_text(chart)


def _chart_data(figure: Figure) -> CategoryChartData:
    counts = figure.layout in ("counts", "bars")
    data = CategoryChartData(number_format="#,##0" if counts else "0%")
    if figure.layout == "bars":
        rows = figure.table.set_index("group").loc[list(figure.groups)]
        data.categories = [f"{row.label} ({percent(row.share)})" for row in rows.itertuples()]
        data.add_series("n", rows.people.tolist())
        return data
    data.categories = list(figure.captions.values())
    for group, label in figure.groups.items():
        rows = figure.table[figure.table.group == group]
        values = dict(zip(rows.category, (rows.people if counts else rows.share).tolist(), strict=True))
        data.add_series(label, [values.get(category) for category in figure.categories])
    return data


def _fill(part: Any, group: str) -> None:
    part.format.fill.solid()
    part.format.fill.fore_color.rgb = RGBColor.from_string(COLOURS[group][1:])


def _label(series: Any, group: str, figure: Figure) -> None:
    """Write values on the segments that have room for them."""
    labels = series.data_labels
    labels.show_value = True
    if figure.layout == "counts":
        labels.number_format = f'[<{SMALLEST_LABELLED * figure.table.total.max():.0f}]"";#,##0'
    else:
        labels.number_format = f'[<{SMALLEST_LABELLED}]"";0%'
    labels.font.size = Pt(14 if len(figure.categories) > 6 else 18)
    labels.font.color.rgb = RGBColor.from_string(ink_on(group)[1:])


def _keep_cells_as_text(chart: Any) -> None:
    """Store names as text in the chart's workbook. python-pptx stores one that starts with = as a formula."""
    part = chart.part.chart_workbook.xlsx_part
    workbook = load_workbook(BytesIO(part.blob))
    for row in workbook.active.iter_rows():
        for cell in row:
            cell.hyperlink = None
            if cell.data_type == "f":
                cell.data_type = "s"
    file = BytesIO()
    workbook.save(file)
    part.blob = file.getvalue()


def story_of(scenario: Scenario, wording: Wording) -> Story:
    """Build the story that presents a scenario, with people's names hidden in its title and events."""
    typed = [scenario.name, *(event.label for event in scenario.events)]
    title, *labels = without_names(scenario.name, typed, wording.translate)
    times = scenario.analysis.messages.time.dropna()
    template = (
        N_("Source: Upstander, from invented demo threads. Threads: {threads}. Messages: {messages}.")
        if any(case.demo for case in scenario.cases)
        else N_("Source: Upstander. Threads: {threads}. Messages: {messages}.")
    )
    source = wording.say(
        template, threads=len(scenario.cases), messages=f"{len(scenario.analysis.messages):,}"
    )
    if not times.empty:
        source += f" {times.min():%Y-%m-%d} – {times.max():%Y-%m-%d}"
    events = [replace(event, label=label) for event, label in zip(scenario.events, labels, strict=True)]
    return Story(drawn(title), scenario.analysis, events, source, wording)


def story_deck(story: Story) -> bytes:
    """Return a story's figures as a PowerPoint file."""
    return deck(story.title, story.source, story.figures, story.wording.language)


def mixes_of(compared: Sequence[Scenario], wording: Wording) -> list[Mix]:
    """Return each scenario's role counts and tags, under a title of its own that names nobody."""
    titles = told_apart(drawn(without_names(one.name, [one.name], wording.translate)[0]) for one in compared)
    return [
        Mix(
            title=title,
            people=one.analysis.people.role.value_counts().to_dict(),
            tags=editing.tags(one.name),
        )
        for one, title in zip(compared, titles, strict=True)
    ]


def comparison_deck(mixes: Sequence[Mix], wording: Wording) -> bytes:
    """Return a deck that shows each scenario on its own, then each factor on which they differ."""
    factors = [key for key in FACTORS if len({mix.tags.get(key) for mix in mixes}) > 1]
    figures = [comparison(mixes, factor, wording, pooled=True) for factor in (None, *factors)]
    subtitle = " · ".join(mix.title for mix in mixes)
    shown = [figure for figure in figures if figure.categories]
    return deck(wording.say(N_("Compare scenarios")), subtitle, shown, wording.language)


def export_figure(figure: Figure, kind: str, wording: Wording) -> bytes:
    """Return a figure as a file of that `kind`, which is png, svg or csv."""
    return FILE_WRITERS[kind](figure, wording)

"""Writes a PowerPoint deck whose charts and tables can be edited."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from io import BytesIO
from typing import Any, Literal

from openpyxl import load_workbook
from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import XL_CHART_TYPE, XL_LABEL_POSITION, XL_LEGEND_POSITION, XL_TICK_MARK
from pptx.enum.lang import MSO_LANGUAGE_ID
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.util import Inches, Pt
from wcwidth import wcswidth

from engine.export.images import drawn, ink_on

MEDIA_TYPE = "application/vnd.openxmlformats-officedocument.presentationml.presentation"

ChartKind = Literal["bars", "columns", "stacked bars", "stacked columns"]

_CHART_TYPES = {
    "bars": XL_CHART_TYPE.BAR_CLUSTERED,
    "columns": XL_CHART_TYPE.COLUMN_CLUSTERED,
    "stacked bars": XL_CHART_TYPE.BAR_STACKED,
    "stacked columns": XL_CHART_TYPE.COLUMN_STACKED,
}
_LANGUAGES = {
    "en": MSO_LANGUAGE_ID.ENGLISH_UK,
    "zh_Hant": MSO_LANGUAGE_ID.TRADITIONAL_CHINESE,
    "zh_Hans": MSO_LANGUAGE_ID.SIMPLIFIED_CHINESE,
    "ja": MSO_LANGUAGE_ID.JAPANESE,
    "vi": MSO_LANGUAGE_ID.VIETNAMESE,
}
_TITLE_SLIDE, _TITLE_ONLY = 0, 5
_LEFT, _TOP, _WIDTH, _HEIGHT = Inches(0.6), Inches(1.5), Inches(12.1), Inches(5.0)
# A headline that is wider than this many letters needs smaller type to fit on two lines.
_LONG_HEADLINE = 110


@dataclass(frozen=True, kw_only=True)
class Series:
    """Holds a value for each of a chart's categories, or None where there is none.

    `labels` and `colours` are by position. A label is written in place of its value, and a colour such as "#2A6BC4"
    replaces the series' own.
    """

    name: str
    values: Sequence[float | None]
    colour: str
    labels: Mapping[int, str] = field(default_factory=dict)
    colours: Mapping[int, str] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class SlideChart:
    """Describes a chart. Its values are written in Excel's `number_format`, and its axis ends at `most` if given."""

    kind: ChartKind
    categories: Sequence[str]
    series: Sequence[Series]
    number_format: str = "#,##0"
    most: float | None = None


@dataclass(frozen=True)
class SlideTable:
    """Describes a table. About ten rows fit on a slide."""

    headings: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Slide:
    """Describes one slide."""

    headline: str
    body: SlideChart | SlideTable
    footnote: str


def to_deck(title: str, subtitle: str, slides: Sequence[Slide], language: str) -> bytes:
    """Return a PowerPoint file with a cover and these slides, in an interface language such as "zh_Hant"."""
    presentation = Presentation()
    presentation.slide_width, presentation.slide_height = Inches(13.333), Inches(7.5)
    properties = presentation.core_properties
    properties.title, properties.last_modified_by, properties.comments = drawn(title)[:255], "Upstander", ""
    cover = presentation.slides.add_slide(presentation.slide_layouts[_TITLE_SLIDE])
    _write(cover.shapes.title, title, language, top=2.2, height=1.7, size=44, bold=True)
    _write(cover.placeholders[1], subtitle, language, top=4.0, height=1.2, size=20)
    for slide in slides:
        shapes = presentation.slides.add_slide(presentation.slide_layouts[_TITLE_ONLY]).shapes
        size = 22 if wcswidth(drawn(slide.headline)) > _LONG_HEADLINE else 28
        _write(shapes.title, slide.headline, language, top=0.3, height=1.15, size=size, bold=True)
        if isinstance(slide.body, SlideChart):
            _add_chart(shapes, slide.body, language)
        else:
            _add_table(shapes, slide.body, language)
        _write(shapes.add_textbox(0, 0, 0, 0), slide.footnote, language, top=6.55, height=0.8, size=12)
    file = BytesIO()
    presentation.save(file)
    return file.getvalue()


def _set_font(font: Any, size: int, language: str) -> None:
    # Chinese and Japanese draw many of the same characters differently, and PowerPoint goes by this mark.
    font.size, font.language_id = Pt(size), _LANGUAGES[language]


def _add_text(frame: Any, text: str, size: int, language: str) -> Any:
    run = frame.paragraphs[0].add_run()
    run.text = drawn(text)
    _set_font(run.font, size, language)
    return run.font


def _write(
    shape: Any, text: str, language: str, *, top: float, height: float, size: int, bold: bool = False
) -> None:
    shape.left, shape.top, shape.width, shape.height = _LEFT, Inches(top), _WIDTH, Inches(height)
    shape.text_frame.word_wrap = True
    shape.text_frame.vertical_anchor = MSO_ANCHOR.MIDDLE
    shape.text_frame.paragraphs[0].alignment = PP_ALIGN.LEFT
    _add_text(shape.text_frame, text, size, language).bold = bold


def _add_table(shapes: Any, table: SlideTable, language: str) -> None:
    rows = [table.headings, *table.rows]
    height = min(_HEIGHT, Inches(0.55) * len(rows))
    grid = shapes.add_table(len(rows), len(table.headings), _LEFT, _TOP, _WIDTH, height).table
    for down, row in enumerate(rows):
        for across, text in enumerate(row):
            cell = grid.cell(down, across)
            cell.vertical_anchor = MSO_ANCHOR.MIDDLE
            _add_text(cell.text_frame, text, 14 if len(rows) > 7 or len(row) > 5 else 18, language)


def _add_chart(shapes: Any, described: SlideChart, language: str) -> None:
    data = CategoryChartData(number_format=described.number_format)
    data.categories = ["\n".join(map(drawn, name.split("\n"))) for name in described.categories]
    for series in described.series:
        data.add_series(drawn(series.name), series.values)
    chart = shapes.add_chart(_CHART_TYPES[described.kind], _LEFT, _TOP, _WIDTH, _HEIGHT, data).chart
    size = 14 if len(described.categories) > 6 else 18
    _set_font(chart.font, size, language)
    chart.has_title = False
    chart.value_axis.visible = chart.value_axis.has_major_gridlines = False
    chart.value_axis.minimum_scale, chart.value_axis.maximum_scale = 0, described.most
    chart.category_axis.major_tick_mark = XL_TICK_MARK.NONE
    chart.category_axis.reverse_order = described.kind.endswith("bars")
    chart.plots[0].gap_width = 35
    chart.has_legend = len(described.series) > 1
    if chart.has_legend:
        chart.legend.position, chart.legend.include_in_layout = XL_LEGEND_POSITION.TOP, False
    for part, series in zip(chart.series, described.series, strict=True):
        _fill(part, series.colour)
        for position, colour in series.colours.items():
            _fill(part.points[position], colour)
        _label(part, series, described, size, language)
    _keep_cells_as_text(chart)


def _fill(part: Any, colour: str) -> None:
    part.format.fill.solid()
    part.format.fill.fore_color.rgb = RGBColor.from_string(colour[1:])


def _label(part: Any, series: Series, described: SlideChart, size: int, language: str) -> None:
    inside = described.kind.startswith("stacked")
    ink = RGBColor.from_string(ink_on(series.colour)[1:] if inside else "000000")
    labels = part.data_labels
    labels.show_value, labels.number_format = True, described.number_format
    labels.font.size, labels.font.color.rgb = Pt(size), ink
    for position, text in series.labels.items():
        label = part.points[position].data_label
        _add_text(label.text_frame, text, size, language).color.rgb = ink
        label.text_frame.word_wrap = False
        label.position = XL_LABEL_POSITION.CENTER if inside else XL_LABEL_POSITION.OUTSIDE_END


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

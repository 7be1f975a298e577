"""Writes the overview as one printed page, or as slides whose charts and tables can be edited."""

from collections.abc import Iterator
from dataclasses import asdict
from importlib.resources import files
from math import ceil

from engine.casework.overview.figures import (
    FINDING_COLOURS,
    MOST_ROWS,
    Breakdown,
    CaseloadTable,
    Overview,
    percentage,
)
from engine.export.decks import Series, Slide, SlideChart, SlideTable, to_deck
from engine.export.images import drawn, to_image
from engine.export.pdf import typeset
from engine.phrases import N_

_ROWS_PER_SLIDE = 9
_LONGEST_NAME = 28
# A table is too wide for one slide. Both halves have its first two columns: the name, and the cases opened.
_HALVES = (slice(2, 7), slice(7, None))


def printed_page(overview: Overview) -> bytes:
    """Return the overview as a PDF of one page."""
    chart = overview.chart(type_size=11).properties(width=min(880, 130 * len(overview.columns)), height=105)
    content = {
        "title": overview.title,
        "scope": drawn(overview.scope),
        "demo": overview.demo_note,
        "figures": list(map(asdict, overview.key_figures)),
        "headline": overview.headline,
        "chart": to_image(chart, "svg", overview.language).decode(),
        "legend": [(name, FINDING_COLOURS[finding]) for finding, name in overview.legend.items()],
        "tables": [asdict(table) | {"rows": _clipped(table)} for table in overview.tables(MOST_ROWS)],
        "breakdowns": list(map(asdict, overview.breakdowns)),
        "notes": overview.notes,
        "language": overview.language,
    }
    return typeset(files("engine.casework.overview") / "page.typ", content, overview.language)


def slides(overview: Overview) -> bytes:
    """Return the overview as a PowerPoint file. Every slide says what it counts, and whether that is invented."""
    by_month, confirmed, in_tables = overview.notes

    def slide(headline: str, body: SlideChart | SlideTable, note: str = "") -> Slide:
        return Slide(
            headline, body, " ".join(filter(None, [overview.demo_note, note, f"({overview.scope})"]))
        )

    headings = [overview.say(heading) for heading in (N_("Cases"), N_("Count"), N_("Out of"))]
    figures = [[figure.name, figure.value, figure.out_of] for figure in overview.key_figures]
    deck = [
        slide(overview.title, SlideTable(headings, figures), by_month),
        slide(overview.headline, _findings(overview), confirmed),
        *(slide(table.title, part, in_tables) for table in overview.tables() for part in _parts(table)),
        *(slide(f"{one.title} ({one.out_of})", _bars(one)) for one in overview.breakdowns if one.portions),
    ]
    subtitle = " · ".join(filter(None, [overview.scope, overview.demo_note]))
    return to_deck(overview.title, subtitle, deck, overview.language)


def _parts(table: CaseloadTable) -> Iterator[SlideTable]:
    """Cut a table into parts that each fit a slide."""
    size = ceil(len(table.rows) / ceil(len(table.rows) / _ROWS_PER_SLIDE))
    for half in _HALVES:
        headings, *rows = ([*row[:2], *row[half]] for row in (table.headings, *_clipped(table)))
        yield from (SlideTable(headings, rows[start : start + size]) for start in range(0, len(rows), size))


def _clipped(table: CaseloadTable) -> list[list[str]]:
    """Return a table's rows, with the middle cut out of a long name, since its end may be what tells it apart."""
    half = _LONGEST_NAME // 2
    return [
        [drawn(name if len(name) <= _LONGEST_NAME else f"{name[:half]}…{name[1 - half :]}"), *cells]
        for name, *cells in table.rows
    ]


def _findings(overview: Overview) -> SlideChart:
    captions, months = zip(*overview.columns, strict=True)
    series = [
        Series(
            name=name,
            values=[one.findings[finding] / one.opened if one.findings[finding] else None for one in months],
            colour=FINDING_COLOURS[finding],
            labels={
                position: written
                for position, one in enumerate(months)
                if one.findings[finding]
                and (written := percentage(one.findings[finding], one.opened))[0] in "<>"
            },
        )
        for finding, name in overview.legend.items()
    ]
    return SlideChart(kind="stacked columns", categories=captions, series=series, number_format="0%", most=1)


def _bars(breakdown: Breakdown) -> SlideChart:
    counts = [portion.count for portion in breakdown.portions]
    names = [f"{one.name} ({percentage(one.count, sum(counts))})" for one in breakdown.portions]
    series = Series(name=breakdown.title, values=counts, colour=FINDING_COLOURS["confirmed"])
    return SlideChart(kind="bars", categories=names, series=[series])

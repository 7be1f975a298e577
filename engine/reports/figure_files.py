"""One figure as a file that stands alone, with its headline, denominators and source."""

from collections.abc import Callable, Mapping
from typing import Any

import altair as alt
from wcwidth import wrap

from engine.phrases import N_
from engine.reports.charts import figure_chart
from engine.reports.images import to_image
from engine.reports.spreadsheets import to_csv
from engine.roles.figures import Figure, Wording

_HEADINGS = (N_("Chart"), N_("Category"), N_("Group"), N_("Count"), N_("Out of"), N_("Share"), N_("Source"))


def _png(figure: Figure, wording: Wording) -> bytes:
    return to_image(_page(figure, wording), "png", wording.language)


def _svg(figure: Figure, wording: Wording) -> bytes:
    return to_image(_page(figure, wording), "svg", wording.language)


def _csv(figure: Figure, wording: Wording) -> bytes:
    rows = [
        (
            figure.headline,
            row.category,
            row.label,
            row.people,
            row.total,
            round(row.share, 4),
            figure.footnote,
        )
        for row in figure.table.itertuples()
    ]
    return to_csv(list(map(wording.say, _HEADINGS)), rows)


FILE_WRITERS: Mapping[str, Callable[[Figure, Wording], bytes]] = {"png": _png, "svg": _svg, "csv": _csv}


def _page(figure: Figure, wording: Wording) -> Any:
    title = alt.Title(
        wrap(figure.headline, 70),
        subtitle=wrap(figure.footnote, 150),
        anchor="start",
        fontSize=30,
        subtitleFontSize=15,
        subtitleColor="#555555",
        subtitlePadding=12,
        offset=24,
    )
    height = max(720, 240 + 60 * len(figure.categories) * (figure.layout == "rows"))
    return figure_chart(figure, wording, type_size=20).properties(
        title=title, width=1280, height=height, padding=32, autosize=alt.AutoSizeParams("padding", type="fit")
    )

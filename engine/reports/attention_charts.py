"""Charts of the most attended words and of a transformer's heads, for the screen and as images."""

from collections.abc import Sequence
from typing import Any

import altair as alt
import numpy as np

from engine.explain.vocabulary import Group
from engine.models.contract import Floats
from engine.reports.charts import drawn, inline

# Attention is unsigned, so it has one hue. Attribution is signed: red raises a score and blue lowers it.
AMBER, RED, BLUE = "#e2961e", "#d64538", "#3880cc"
ATTENTION_SHADES = ("#fdf8ef", AMBER, "#8a3f05")


def vocabulary_chart(groups: Sequence[Group], count: int) -> Any:
    """A panel for each group with its top `count` words, all on one scale."""
    top = max((word.score for group in groups for word in group.words[:count]), default=1)
    panels = []
    for group in groups:
        rows = [vars(word) | {"word": drawn(word.word)} for word in group.words[:count]]
        title = alt.Title(drawn(group.name), subtitle=f"n = {group.threads:,}", anchor="start", frame="group")
        panels.append(
            alt.Chart(inline(rows), title=title, width=110, height=alt.Step(21))
            .mark_bar(color=AMBER)
            .encode(
                alt.X("score:Q", title="Attention").scale(domain=[0, top]).axis(tickCount=3),
                alt.Y("word:N", title=None, sort=None).axis(labelFontSize=13, labelLimit=100, minExtent=70),
                tooltip=[
                    alt.Tooltip("word:N", title="Word"),
                    alt.Tooltip("attention:Q", title="Mean attention", format=".3f"),
                    alt.Tooltip("count:Q", title="Occurrences"),
                    alt.Tooltip("threads:Q", title="Threads"),
                ],
            )
        )
    return alt.concat(*panels, columns=4)


def head_chart(tokens: Sequence[str], weights: Floats, first: int = 0) -> Any:
    """`weights` [tokens, tokens] are a window of a head's map that starts at token number `first`."""
    labels = [f"{drawn(token)} · {first + at}" for at, token in enumerate(tokens)]
    rows = [
        {"from": labels[row], "to": labels[column], "weight": round(float(weight), 4)}
        for (row, column), weight in np.ndenumerate(weights)
    ]
    step = alt.Step(min(max(450 // len(labels), 14), 34))
    # The numbers only keep equal tokens apart, and are for the tooltip.
    axis: dict[str, Any] = {
        "labelOverlap": False,
        "labelExpr": "slice(datum.label, 0, lastindexof(datum.label, ' · '))",
    }
    return (
        alt.Chart(inline(rows), width=step, height=step)
        .mark_rect()
        .encode(
            alt.X("to:N", title="attends to this one", sort=None).axis(labelAngle=-60, **axis),
            alt.Y("from:N", title="This token", sort=None).axis(labelLimit=90, labelFlush=False, **axis),
            alt.Color("weight:Q", title="Weight")
            .scale(range=ATTENTION_SHADES, domainMin=0, interpolate="rgb")
            .legend(orient="top", gradientThickness=10, tickCount=3),
            tooltip=["from:N", "to:N", "weight:Q"],
        )
    )

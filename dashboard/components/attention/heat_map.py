"""The heat map of every sentence's attention, and the grade that came of it."""

import plotly.graph_objects as go
import streamlit as st

from dashboard.components.chips import chip, meta
from dashboard.components.screen import Screen
from dashboard.components.text import as_html
from engine.assessments import Assessment
from engine.threads import Thread

_SENTENCES = 12
_SCALE = [[0, "rgba(140,150,150,0.12)"], [0.5, "#e9b44c"], [1, "#b4560a"]]


def show_probabilities(result: Assessment) -> None:
    chips = "".join(
        chip(f"{severity} {chance:.0%}", severity if severity == result.severity else "plain")
        for severity, chance in (result.probabilities or {}).items()
    )
    facts = meta(result.model, f"language {result.language}", result.validity)
    st.html(f'<div class="up-row"><b>Grade</b>{chips}{facts}</div>')


def show_sentence_map(thread: Thread, result: Assessment, screen: Screen) -> None:
    """A column for each message and a row for each of its first sentences."""
    columns = [(score.sentences or ())[:_SENTENCES] for score in result.messages]
    rows = range(max(map(len, columns)))
    weights = [[column[row].attention if row < len(column) else None for column in columns] for row in rows]
    # Plotly reads HTML in labels. A sentence is left out of them when text is to be hidden.
    labels = [
        [
            as_html(message.text[column[row].start : column[row].end][:60])
            if row < len(column) and screen.is_open
            else ""
            for message, column in zip(thread.messages, columns, strict=True)
        ]
        for row in rows
    ]
    figure = go.Figure(
        go.Heatmap(
            z=weights,
            x0=1,
            y0=1,
            text=labels,
            zmin=0,
            zmax=1,
            xgap=2,
            ygap=2,
            colorscale=_SCALE,
            colorbar={"thickness": 10, "tickvals": [0, 0.5, 1]},
            hoverongaps=False,
            hovertemplate="Message %{x}, sentence %{y}: %{z:.2f}<br>%{text}<extra></extra>",
        )
    )
    figure.update_xaxes(title="Message", showgrid=False, dtick=max(len(columns) // 15, 1))
    figure.update_yaxes(title="Sentence", autorange="reversed", showgrid=False, dtick=1 + len(rows) // 8)
    figure.update_layout(height=110 + 20 * max(len(rows), 3), margin={"l": 0, "r": 0, "t": 4, "b": 0})
    st.plotly_chart(figure, config={"displayModeBar": False})

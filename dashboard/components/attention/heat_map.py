"""The heat map of every sentence's attention."""

import plotly.graph_objects as go
import streamlit as st

from dashboard.components.chips import meta
from dashboard.components.screen import Screen
from dashboard.components.text import as_html
from engine.explain.explanation import Explanation, sentence_weights
from engine.threads import Thread

_SENTENCES = 8
_SCALE = [[0, "rgba(140,150,150,0.12)"], [0.5, "#e9b44c"], [1, "#b4560a"]]


def show_sentence_map(thread: Thread, explanation: Explanation, screen: Screen, *, key: str) -> None:
    """A column for each message and a row for each of its first sentences."""
    every = sentence_weights(explanation.result)
    columns = [(score.sentences or ())[:_SENTENCES] for score in explanation.result.messages]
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
            zmax=explanation.heaviest_sentence,
            xgap=2 * (len(columns) < 100),
            ygap=2,
            colorscale=_SCALE,
            colorbar={"thickness": 10, "nticks": 3},
            hoverongaps=False,
            hovertemplate="Message %{x}, sentence %{y}: %{z:.3f}<br>%{text}<extra></extra>",
        )
    )
    figure.update_xaxes(title="Message", showgrid=False, dtick=max(len(columns) // 10, 1))
    figure.update_yaxes(title="Sentence", autorange="reversed", showgrid=False, dtick=1 + len(rows) // 5)
    figure.update_layout(height=80 + 16 * max(len(rows), 4), margin={"l": 0, "r": 0, "t": 4, "b": 0})
    total = meta(explanation.model, f"{len(every):,} weights that add up to {sum(every):.2f}")
    st.html(f"<b>Every sentence's attention</b> {total}")
    st.plotly_chart(figure, config={"displayModeBar": False}, key=key)

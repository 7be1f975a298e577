"""A transformer's self-attention on one message: every head at a glance, and one up close."""

import plotly.graph_objects as go
import streamlit as st

from dashboard.components.attention.exports import offer
from dashboard.components.attention.models import can_read, choose_model
from dashboard.components.attention.source import may_show_text
from dashboard.components.screen import Screen
from dashboard.components.text import show_text
from engine.explain import heads
from engine.models.contract import Floats
from engine.reports.attention_charts import ATTENTION_SHADES, head_chart
from engine.services import explanation_files
from engine.threads import Thread

_MEAN = "Mean"


def show_heads(thread: Thread, screen: Screen) -> None:
    row = st.container(horizontal=True)
    with row, st.container(width=260):
        inspection = choose_model(thread)
    if not inspection.has_heads:
        show_text(f"{inspection.model} is no transformer, so it has no layers and heads to map.", "info")
        return
    if not (can_read(inspection) and may_show_text(screen)):
        return
    position = row.selectbox(
        "Message",
        inspection.ranking(inspection.outputs[0]),
        format_func=lambda at: f"{at + 1}: {screen.plain(thread.messages[at].text)[:80]}",
    )
    maps = inspection.head_maps(position, screen.plain)
    layers, count, tokens, _ = maps.weights.shape

    overview, detail = st.columns([2, 3], gap="medium")
    with detail.container(horizontal=True):
        layer = st.selectbox("Layer", range(1, layers + 1), layers - 1)
        head = st.selectbox("Head", [_MEAN, *range(1, count + 1)])
        first = st.slider("From token", 0, tokens - heads.WINDOW) if tokens > heads.WINDOW else 0
    shown = heads.window(maps, first)
    with overview:
        _show_overview(shown.weights)
        st.caption(
            "Each tile is one head's map, shaded up to its own largest weight. These maps show how tokens "
            "inform each other; unlike the words' weights, they explain no score."
        )
    with detail:
        weights = heads.map_of(shown, layer - 1, head - 1 if isinstance(head, int) else None)
        chart = head_chart(shown.tokens, weights, first)
        st.altair_chart(chart, width="content", alt="How much each token attends to each other one")
        title = f"Layer {layer}, " + ("the mean of its heads" if head == _MEAN else f"head {head}")
        offer(explanation_files.of_heads(inspection.result.model, maps, chart, title), thread)


def _show_overview(weights: Floats) -> None:
    layers, count, tokens, _ = weights.shape
    tiles = heads.mosaic(weights)
    step = count / len(tiles)
    # Each tile is centred on its layer's and its head's number.
    start = 1 - step * (tokens - 1) / 2
    shades = go.Heatmap(
        z=tiles,
        x0=start,
        y0=start,
        dx=step,
        dy=step,
        colorscale=ATTENTION_SHADES,
        showscale=False,
        hovertemplate="Layer %{x:.0f}, head %{y:.0f}<extra></extra>",
        hoverongaps=False,
    )
    figure = go.Figure(shades)
    figure.update_xaxes(title="Layer", dtick=1, showgrid=False, side="top", constrain="domain")
    figure.update_yaxes(
        title="Head", dtick=1, showgrid=False, autorange="reversed", scaleanchor="x", constrain="domain"
    )
    figure.update_layout(
        height=70 + count * min(380 // layers, max(480 // count, 40), 110),
        margin={"l": 0, "r": 0, "t": 0, "b": 0},
    )
    st.plotly_chart(figure, config={"displayModeBar": False})

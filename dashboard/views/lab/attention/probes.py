"""Probes a model further: its attention heads, and its most attended words."""

from functools import partial

import plotly.graph_objects as go
import streamlit as st

from dashboard.components.account import preferences
from dashboard.components.screen import Screen
from dashboard.components.text import show_text
from dashboard.views.lab.attention.exports import offer
from dashboard.views.lab.attention.source import (
    can_read,
    choose_model,
    may_show_text,
    message_label,
)
from dashboard.views.lab.controls import kept
from dashboard.views.lab.jobs import offer_starting, show_jobs
from dashboard.views.lab.source import choose_data
from engine.lab.explain import charts, inspect, vocabulary
from engine.lab.explain.charts import ATTENTION_SHADES, head_chart, vocabulary_chart
from engine.lab.explain.inspect import Excerpt
from engine.lab.explain.vocabulary import Attended
from engine.models.base import Floats

_MAP_WIDTH = 620
_MEAN = "Mean"


def show_heads(excerpt: Excerpt, screen: Screen) -> None:
    """Show a transformer's attention heads for one message of the excerpt."""
    row = st.container(horizontal=True)
    with row, st.container(width=260):
        inspection = choose_model(excerpt)
    if not inspection.has_heads:
        show_text(f"{inspection.model} is no transformer, so it has no layers and heads to map.", "info")
        return
    if not (can_read(inspection) and may_show_text(screen)):
        return
    ranking, about = inspection.ranking(inspection.outputs[0]), hash(excerpt.thread.messages)
    position = kept(
        row.selectbox,
        "Message",
        ranking,
        ranking[0],
        key=f"heads-message-{about}",
        format_func=partial(message_label, inspection, screen),
    )
    maps = inspection.head_maps(position, screen.plain)
    layers, count, tokens, _ = maps.weights.shape

    # Unlike columns, these go one above the other where the map wouldn't fit beside the tiles.
    both = st.container(horizontal=True, gap="medium")
    overview, detail = both.container(), both.container(width=_MAP_WIDTH)
    with detail.container(horizontal=True):
        layer = kept(st.selectbox, "Layer", range(1, layers + 1), layers, key="heads-layer")
        head = kept(st.selectbox, "Head", [_MEAN, *range(1, count + 1)], _MEAN, key="heads-head")
        last, key = tokens - inspect.WINDOW, f"heads-from-{about}-{position}-{tokens}"
        first = st.slider("From token", 0, last, key=key, persist_state="page") if last > 0 else 0
    shown = inspect.window(maps, first)
    with overview:
        _show_overview(shown.weights)
        st.caption(
            "Each tile is one head's map, shaded up to its own largest weight. These maps show how tokens "
            "inform each other; unlike the words' weights, they explain no score."
        )
    with detail:
        weights = inspect.map_of(shown, layer - 1, head - 1 if isinstance(head, int) else None)
        chart = head_chart(shown.tokens, weights, first)
        st.altair_chart(chart, width="content", alt="How much each token attends to each other one")
        title = f"Layer {layer}, " + ("the mean of its heads" if head == _MEAN else f"head {head}")
        offer(charts.of_heads(inspection, position, maps, chart, title), excerpt.thread)


def _show_overview(weights: Floats) -> None:
    layers, count, tokens, _ = weights.shape
    tiles = inspect.mosaic(weights)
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


_STORED, _LABELLED = "Every stored case", "Labelled data"


def show_whole_set() -> None:
    """Offer to count a model's most attended words in the stored cases or in labelled data."""
    st.caption("Find the words that a model attends to most across many threads, and compare them by group.")
    row = st.container(horizontal=True, vertical_alignment="bottom")
    kind = kept(
        row.segmented_control, "Read", [_STORED, _LABELLED], _STORED, key="attended-source", required=True
    )
    names = vocabulary.attending_models()
    model = kept(row.selectbox, "Model", names, names[0], key="attended-model", width=260)
    chosen = choose_data() if kind == _LABELLED else None
    ready = kind == _STORED or chosen is not None

    def start() -> str:
        return vocabulary.start_on_data(model, *chosen) if chosen else vocabulary.start_on_cases(model)

    with row:
        offer_starting(vocabulary.KIND, "Find the words", start, disabled=not ready)
    if (job := show_jobs(vocabulary.KIND)) and may_show_text(Screen({}, preferences())):
        _show(vocabulary.result_of(job.id))


def _show(attended: Attended) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        ways = list(attended.groupings)
        way = kept(st.segmented_control, "Group by", ways, ways[0], key="attended-way", required=True)
        count = kept(st.segmented_control, "Words", [15, 30, 100], 15, key="attended-count", required=True)
    if attended.unread:
        show_text(f"Left out, because the model can't read them: {attended.unread:,}.", "warning")
    chart = vocabulary_chart(attended.groupings[way], count)
    with st.container(key="attended-words"):
        st.altair_chart(chart, width="content", alt="The most attended words in each group")
    st.caption(
        "A bar is the mean of a word's weight times its sentence's, shrunk if the word is rare. "
        "Participants' names, links and contact details are left out."
    )
    offer(charts.of_vocabulary(attended, chart))

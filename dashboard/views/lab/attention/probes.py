"""Probes a model further: its attention heads, edits to the text, and its most attended words."""

from functools import partial

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from dashboard.components.account import preferences
from dashboard.components.chips import chip, cue_chips, meta, table
from dashboard.components.screen import Screen
from dashboard.components.text import as_html, show_text
from dashboard.views.lab.attention.exports import offer
from dashboard.views.lab.attention.source import (
    can_read,
    choose_model,
    choose_rival,
    grade_row,
    may_show_text,
    message_label,
    show_limits,
    stance_chip,
)
from dashboard.views.lab.jobs import offer_starting, show_jobs
from dashboard.views.lab.source import choose_data
from engine.assessments import MessageScore
from engine.lab.explain import charts, inspect, vocabulary
from engine.lab.explain.charts import ATTENTION_SHADES, head_chart, vocabulary_chart
from engine.lab.explain.context import changed_verdicts
from engine.lab.explain.inspect import Excerpt, Inspection
from engine.lab.explain.vocabulary import Attended
from engine.models.base import Floats
from engine.threads import Thread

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
    position = row.selectbox(
        "Message",
        inspection.ranking(inspection.outputs[0]),
        format_func=partial(message_label, inspection, screen),
    )
    maps = inspection.head_maps(position, screen.plain)
    layers, count, tokens, _ = maps.weights.shape

    overview, detail = st.columns([2, 3], gap="medium")
    with detail.container(horizontal=True):
        layer = st.selectbox("Layer", range(1, layers + 1), layers - 1)
        head = st.selectbox("Head", [_MEAN, *range(1, count + 1)])
        first = st.slider("From token", 0, tokens - inspect.WINDOW) if tokens > inspect.WINDOW else 0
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
        offer(charts.of_heads(inspection.result.model, maps, chart, title), excerpt.thread)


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


def show_what_if(excerpt: Excerpt, screen: Screen) -> None:
    """Let the user edit or drop messages, and show how the scores change."""
    thread = excerpt.thread
    editor, outcome = st.columns(2, gap="medium")
    with editor:
        texts, dropped = _edit(thread, screen) if may_show_text(screen) else ({}, set())
    changed = inspect.edited(thread, texts, dropped)
    with outcome:
        with st.container(border=True, key="card-first"):
            first = choose_model(excerpt)
            _show_change(first, changed, sorted(texts.keys() - dropped), screen)
        with st.container(border=True, key="card-second"):
            second = choose_rival(first)
            if second.model == first.model:
                st.caption("Choose a second model to see whether it moves the same way.")
            else:
                _show_change(second, changed, sorted(texts.keys() - dropped), screen)


def _edit(thread: Thread, screen: Screen) -> tuple[dict[int, str], set[int]]:
    """Show the editor, and return the new texts and the dropped messages, by position."""
    shown = [screen.plain(message.text) for message in thread.messages]
    st.caption("Double-click a message to rewrite it, or untick it. This is a copy: the case never changes.")
    rows = st.data_editor(
        pd.DataFrame({"Number": range(1, len(shown) + 1), "Keep": True, "Message": shown}),
        column_config={
            "Number": st.column_config.NumberColumn("", width=36, disabled=True, pinned=True),
            "Keep": st.column_config.CheckboxColumn(width=70, pinned=True),
            "Message": st.column_config.TextColumn(max_chars=inspect.LONGEST_MESSAGE),
        },
        hide_index=True,
        height="content" if len(shown) < 14 else 530,
        key=f"edits-{hash(thread.messages)}-{st.session_state.get('attention-undone', 0)}",
    )
    texts = {at: text for at, text in enumerate(rows["Message"].fillna("")) if text != shown[at]}
    dropped = {at for at, kept in enumerate(rows["Keep"]) if not kept}
    st.button("Undo all", icon=":material/undo:", disabled=not (texts or dropped), on_click=_undo)
    return texts, dropped


def _undo() -> None:
    st.session_state["attention-undone"] = st.session_state.get("attention-undone", 0) + 1


def _show_change(before: Inspection, changed: Thread, rewritten: list[int], screen: Screen) -> None:
    if not can_read(before):
        return
    rows, others = [["As written", grade_row(before.result)]], ""
    with st.spinner("Reading…"):
        after = before.on(changed).read()
    if changed != before.thread and after.readable:
        rows += [["Edited", grade_row(after.result)], *_message_rows(before, after, rewritten, screen)]
        if moved := [at for at in changed_verdicts(before.result, after.result) if at not in rewritten]:
            others = "<b>Other messages whose verdict changed</b>" + table(
                [], _message_rows(before, after, moved, screen)
            )
        elif before.reads_conversation:
            others = meta("No other message's verdict changed.")
    st.html(f'<div class="up-change">{_headline(before, after)}{table([], rows)}{others}</div>')
    if can_read(after):
        show_limits(after.result)


def _message_rows(
    before: Inspection, after: Inspection, positions: list[int], screen: Screen
) -> list[list[str]]:
    scores = {score.id: score for score in after.result.messages}
    return [
        [
            f"Message {at + 1}",
            f'<div class="up-row">{meta("was")}{was}</div>'
            f'<div class="up-row">{meta("now")}{_score(scores[old.id], screen)}</div>',
        ]
        for at in positions
        if (was := _score(old := before.result.messages[at], screen))
    ]


def _headline(before: Inspection, after: Inspection) -> str:
    old, new = before.expected_grade, after.expected_grade
    if old is None:
        return ""
    move = f" → {new:.2f} ({new - old:+.3f})" if new is not None and after.thread != before.thread else ""
    scale = meta("expected grade, from 0 (none) to 3 (serious)")
    return f'<div class="up-row"><span class="up-grade">{as_html(f"{old:.2f}{move}")}</span>{scale}</div>'


def _score(score: MessageScore, screen: Screen) -> str:
    """Return a message's verdict as HTML, which is empty from a model that only grades threads."""
    chances = (score.labels or {}) if score.abuse is None else {"abuse": score.abuse}
    tone = "medium" if score.flagged else "plain"
    chips = (chip(f"{name} {chance:.0%}", tone) for name, chance in chances.items())
    return "".join(chips) + stance_chip(score, screen) + cue_chips(score.cues or ())


_STORED, _LABELLED = "Every stored case", "Labelled data"


def show_whole_set() -> None:
    """Offer to count a model's most attended words in the stored cases or in labelled data."""
    row = st.container(horizontal=True, vertical_alignment="bottom")
    kind = row.segmented_control("Read", [_STORED, _LABELLED], default=_STORED, required=True)
    model = row.selectbox("Model", vocabulary.attending_models(), width=260)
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
        way = st.segmented_control("Group by", ways, default=ways[0], required=True)
        count = st.segmented_control("Words", [15, 30, 100], default=15, required=True)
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

"""Shows two explanations of one thread side by side, as heat maps of its words and sentences."""

from collections.abc import Sequence

import plotly.graph_objects as go
import streamlit as st

from dashboard.components.chips import chip, cue_chips, meta, table
from dashboard.components.screen import Screen
from dashboard.components.text import as_html, show_text
from dashboard.views.lab.attention.context import show_context
from dashboard.views.lab.attention.exports import offer
from dashboard.views.lab.attention.source import (
    can_read,
    choose_model,
    choose_rival,
    grade_row,
    offer_pair,
    show_limits,
)
from dashboard.views.lab.controls import kept
from engine.lab.explain import charts
from engine.lab.explain.charts import AMBER, BLUE, RED
from engine.lab.explain.faithfulness import VERDICTS
from engine.lab.explain.inspect import (
    ATTENTION_PAIRS,
    WORD_LEVEL_ONLY,
    Excerpt,
    Explanation,
    Inspection,
    WeightedSentence,
    sentence_weights,
)
from engine.lab.explain.methods import METHODS
from engine.lab.unread import WHY_UNREAD
from engine.threads import Thread

_SENTENCES = 8
_SCALE = [[0, "rgba(140,150,150,0.12)"], [0.5, "#e9b44c"], [1, "#b4560a"]]


def show_sentence_map(thread: Thread, explanation: Explanation, screen: Screen, *, key: str) -> None:
    """Show a heat map with a column for each message and a row for each of its first sentences."""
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


_FULLEST = 0.75


def show_words(thread: Thread, explanations: Sequence[Explanation], screen: Screen) -> None:
    """Show explanations of the same messages side by side."""
    headings = "".join(f"<th>{_heading(one)}</th>" for one in explanations)
    rows = ""
    for position in explanations[0].lines:
        pieces = screen.pieces(thread.messages[position].text)
        # A model without flags can't say which messages are harmless.
        flags = {one.result.messages[position].flagged for one in explanations}
        offensive = True in flags or False not in flags
        cells = (
            f"<td>{screen.veil(_lines(one, position, pieces), offensive)}{_about(one, position)}</td>"
            for one in explanations
        )
        rows += f"<tr><td><b>{position + 1}</b></td>{''.join(cells)}</tr>"
    if any(map(_flagged_lower_the_grade, explanations)):
        st.caption(
            "Some flagged messages show in blue, because the model grades this thread higher without them. To see "
            "why a message is flagged, explain “Each message's abuse”."
        )
    st.html(f'<table class="up-table up-heat"><tr><th></th>{headings}</tr>{rows}</table>')


def _flagged_lower_the_grade(own: Explanation) -> bool:
    flagged = (position for position in own.lines if own.result.messages[position].flagged)
    return own.signed and own.output is None and any(own.effects[position] < -0.01 for position in flagged)


def _heading(own: Explanation) -> str:
    top = f"{own.strongest:.2g}"
    if own.signed:
        low, shades, high = f"−{top}", [_shade(BLUE, 1), "transparent", _shade(RED, 1)], f"+{top}"
    else:
        low, shades, high = "0", ["transparent", _shade(AMBER, 1)], top
    scale = f'<span class="up-key" style="background: linear-gradient(90deg, {", ".join(shades)})"></span>'
    summary = METHODS[own.method].summary + " Bars weigh sentences." * own.weighs_sentences
    summary += f" {WORD_LEVEL_ONLY}" * own.word_level_only
    return (
        f"<b>{as_html(own.title)}</b><br>{as_html(summary)}"
        f'<div class="up-row">{low}{scale}{high} {as_html(own.unit)}</div>'
    )


def _about(own: Explanation, position: int) -> str:
    score = own.result.messages[position]
    if own.output is None:
        note = meta(f"adds {own.effects[position]:+z.2f} to the grade")
        label = None if score.abuse is None else f"abuse {score.abuse:.0%}"
    else:
        note, label = "", f"{own.output} {own.scores[position]:.0%}"
    scored = chip(label, "medium" if score.flagged else "plain") if label else ""
    if why := own.unread.get(position):
        note += meta(f"Not read in full: {WHY_UNREAD[why]}")
    return f'<div class="up-row">{scored}{cue_chips(score.cues or ())}{note}</div>'


def _lines(own: Explanation, position: int, pieces: Sequence[str]) -> str:
    return "".join(_line(own, line, pieces) for line in own.lines[position]) or meta("No words to read.")


def _line(own: Explanation, line: WeightedSentence, pieces: Sequence[str]) -> str:
    body = "".join(_word(own, "".join(pieces[start:end]), value) for (start, end), value in line.runs())
    bar = ""
    if line.weight is not None:
        bar = f'<meter value="{line.weight / own.heaviest_sentence:.2f}" title="{line.weight:.3f}"></meter>'
    return f'<span class="up-weighed">{bar}<span dir="auto">{body}</span></span>'


def _word(own: Explanation, html: str, value: float | None) -> str:
    if value is None or not html:
        return html
    strength = value / own.strongest
    colour = (RED if value > 0 else BLUE) if own.signed else AMBER
    # The underline tells the two signs apart without their colours.
    style = "up-weight up-negative" if strength < -0.1 else "up-weight"
    shade = _shade(colour, abs(strength))
    return f'<span class="{style}" title="{value:.3f}" style="background: {shade}">{html}</span>'


def _shade(colour: str, strength: float) -> str:
    return f"{colour}{round(255 * _FULLEST * min(strength, 1)):02x}"


_PAGE_SIZES = (8, 20, 50)
_STRONGEST, _WRITTEN = "Strongest first", "As written"
_IN_CONTEXT = (
    "A message's score is the one that its case shows, read in context where the model can. Occlusion and the "
    "faithfulness test measure that score, and the other methods weigh a message's words without the rest."
)
_PAIR = (
    "These two networks have the same data, settings and seed, and differ in their attention alone. Softmax weights "
    "add up to 1, while squashed weights are independent, and those of sentences mostly lie near 1."
)
_TONES = {"better": "success", "mixed": "slight", "no better": "warning", "untested": "plain"}


def show_side_by_side(excerpt: Excerpt, screen: Screen) -> None:
    """Show two explanations of the excerpt side by side."""
    thread = excerpt.thread
    controls = st.container(horizontal=True, vertical_alignment="bottom")
    about_pair = st.empty()
    cards = [column.container(border=True, key=f"card-side-{at}") for at, column in enumerate(st.columns(2))]
    rows = [card.container(horizontal=True) for card in cards]
    with rows[0]:
        first = choose_model(excerpt)
    with cards[0]:
        readable = can_read(first)
    if not readable:
        with controls:
            offer_pair(excerpt)
        return
    # A select box takes None for no choice at all.
    outputs = [output or "" for output in first.outputs]
    with controls:
        output = (
            kept(
                st.selectbox,
                "Explain",
                outputs,
                outputs[0],
                key="attention-output",
                format_func=_output_name,
                width=300,
                help=_IN_CONTEXT,
            )
            or None
        )
        positions = _choose_messages(first, output)
        offer_pair(excerpt)
    with rows[1]:
        second = choose_rival(first, output)
    if {first.model, second.model} in map(set, ATTENTION_PAIRS.values()):
        about_pair.caption(_PAIR)

    explanations: list[Explanation] = []
    for side, (inspection, card, row) in enumerate(zip((first, second), cards, rows, strict=True)):
        methods = inspection.methods(output)
        with card:
            if not can_read(inspection):
                continue
            if not methods:
                show_text(f"{inspection.model} doesn't give {_output_name(output).lower()}.", "info")
                continue
            # Beside itself, a model starts on its second method.
            usual = methods[min(side * (second.model == first.model), len(methods) - 1)]
            method = kept(
                row.selectbox,
                "Method",
                methods,
                usual,
                key=f"method-{side}",
                format_func=lambda name: METHODS[name].title,
            )
            st.html(grade_row(inspection.result))
            show_limits(inspection, inspection.unread)
            explanations.append(_explain(inspection, method, output, positions))
            _show_faithfulness(explanations[-1])
    show_words(thread, explanations, screen)
    reader = next((one for one in (first, second) if one.readable and one.reads_conversation), None)
    context = show_context(reader, output, screen) if reader else None
    offer(
        charts.of_words(thread, explanations, screen.replacements, name=screen.name, context=context), thread
    )
    for side, (explanation, column) in enumerate(zip(explanations, st.columns(2), strict=False)):
        if explanation.weighs_sentences:
            with column:
                show_sentence_map(thread, explanation, screen, key=f"sentences-{side}")


def _output_name(output: str | None) -> str:
    return f"Each message's {output}" if output else "The thread's grade"


def _choose_messages(inspection: Inspection, output: str | None) -> list[int]:
    count = len(inspection.thread.messages)
    orders = [_STRONGEST, _WRITTEN] if inspection.can_rank(output) else [_WRITTEN]
    order = kept(st.segmented_control, "Messages", orders, orders[0], key="attention-order", required=True)
    size = _PAGE_SIZES[0]
    if count > size:
        size = kept(st.segmented_control, "At once", _PAGE_SIZES, size, key="attention-size", required=True)
    pages = -(-count // size)
    key = f"attention-page-{hash(inspection.thread.messages)}-{size}"
    page = (
        st.number_input(f"Page, of {pages}", 1, pages, key=key, persist_state="page", width=150)
        if pages > 1
        else 1
    )
    positions = list(range(count)) if order == _WRITTEN else inspection.ranking(output)
    return positions[(page - 1) * size : page * size]


def _explain(inspection: Inspection, method: str, output: str | None, positions: list[int]) -> Explanation:
    bar = st.empty()

    def report(done: float, total: float, note: str = "") -> None:
        bar.progress(done / total, "Weighing the words, and testing that by deleting them…")

    explanation = inspection.explain(method, output, positions, report)
    bar.empty()
    return explanation


def _show_faithfulness(explanation: Explanation) -> None:
    top, random = explanation.faithfulness.top, explanation.faithfulness.random
    verdict = explanation.faithfulness.verdict
    rows = [
        [f"<b>{name}</b> {meta(meaning)}", f"<b>{own:.3f}</b>", f"{chance:.3f}"]
        for name, meaning, own, chance in (
            (
                "Comprehensiveness",
                "without them; higher is better",
                top.comprehensiveness,
                random.comprehensiveness,
            ),
            ("Sufficiency", "with them alone; lower is better", top.sufficiency, random.sufficiency),
        )
    ]
    score = "the expected grade, 0 to 3" if explanation.output is None else "the probability"
    gap = explanation.gap
    note = (
        ""
        if gap is None
        else meta(f"The gradients add up to within {gap:.0%} of the change that they explain.")
    )
    st.html(
        f'<div class="up-faithful"><div class="up-row"><b>Faithfulness</b>{chip(VERDICTS[verdict], _TONES[verdict])}'
        f"</div>{table([f'Fall in {score}', 'Top words', 'Random'], rows)}{note}</div>"
    )

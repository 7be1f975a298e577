"""Messages as word heat maps, with a column for each explanation."""

from collections.abc import Sequence

import streamlit as st

from dashboard.components.chips import chip, cue_chips, meta
from dashboard.components.screen import Screen
from dashboard.components.text import as_html
from engine.explain.explanation import Explanation, Line
from engine.explain.methods import METHODS
from engine.reports.attention_charts import AMBER, BLUE, RED
from engine.threads import Thread

_FULLEST = 0.75


def show_words(thread: Thread, explanations: Sequence[Explanation], screen: Screen) -> None:
    """The explanations are of the same messages."""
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
    st.html(f'<table class="up-table up-heat"><tr><th></th>{headings}</tr>{rows}</table>')


def _heading(own: Explanation) -> str:
    top = f"{own.strongest:.2g}"
    if own.signed:
        low, shades, high = f"−{top}", [_shade(BLUE, 1), "transparent", _shade(RED, 1)], f"+{top}"
    else:
        low, shades, high = "0", ["transparent", _shade(AMBER, 1)], top
    scale = f'<span class="up-key" style="background: linear-gradient(90deg, {", ".join(shades)})"></span>'
    summary = METHODS[own.method].summary + " Bars weigh sentences." * own.weighs_sentences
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
    return f'<div class="up-row">{scored}{cue_chips(score.cues or ())}{note}</div>'


def _lines(own: Explanation, position: int, pieces: Sequence[str]) -> str:
    return "".join(_line(own, line, pieces) for line in own.lines[position]) or meta("No words to read.")


def _line(own: Explanation, line: Line, pieces: Sequence[str]) -> str:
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

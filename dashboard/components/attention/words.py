"""Messages as word heat maps: attention on one side and attribution on the other."""

from collections.abc import Callable, Sequence

import streamlit as st

from dashboard.components.chips import chip, cue_chips, meta
from dashboard.components.screen import Screen
from engine.assessments import WordWeight
from engine.services.inspecting import Explained

# Attention is unsigned, so it has one hue. Attribution is signed: red and blue, and underlined when negative.
_AMBER, _RED, _BLUE = "226, 150, 30", "214, 69, 56", "56, 128, 204"


def show_words(explained: Sequence[Explained], screen: Screen) -> None:
    pushes = (
        word.attribution or 0
        for one in explained
        for line in one.score.sentences or ()
        for word in line.words
    )
    strongest = max(1.0, *map(abs, pushes), 0)

    def attribution(word: WordWeight) -> str:
        push = word.attribution or 0.0
        return _shade(
            _RED if push > 0 else _BLUE,
            abs(push) / strongest,
            f"{push:+.2f}",
            negative=push < -0.1 * strongest,
        )

    rows = "".join(
        f"<tr><td>{_about(one)}</td><td>{_sentences(one, screen, _attention, bars=True)}</td>"
        f"<td>{_sentences(one, screen, attribution, bars=False)}</td></tr>"
        for one in explained
    )
    attention_key = _key("0", f"rgba({_AMBER}, 0), rgba({_AMBER}, 0.75)", "1")
    attribution_key = _key(
        f"−{strongest:.1f} harmless",
        f"rgba({_BLUE}, 0.75), transparent, rgba({_RED}, 0.75)",
        f"abusive +{strongest:.1f}",
    )
    st.html(
        f"""<table class="up-table up-heat"><tr><th>Message</th>
        <th><b>Attention</b>: where the network looks. Bars weigh sentences, shades weigh words.{attention_key}</th>
        <th><b>Attribution</b>: how far each word moves the abuse log-odds (integrated gradients).{attribution_key}</th>
        </tr>{rows}</table>"""
    )


def _about(one: Explained) -> str:
    score = one.score
    abuse = chip(f"abuse {score.abuse or 0:.0%}", "medium" if score.flagged else "plain")
    effect = meta(f"moves the grade {one.effect:+.2f}")
    return f'<div class="up-row"><b>{one.position + 1}</b>{abuse}{cue_chips(score.cues or ())}</div>{effect}'


def _sentences(one: Explained, screen: Screen, shade: Callable[[WordWeight], str], *, bars: bool) -> str:
    pieces = screen.pieces(one.message.text)
    html = ""
    for sentence in one.score.sentences or ():
        body, position = "", sentence.start
        for word in (word for word in sentence.words if word.start >= position):
            body += "".join(pieces[position : word.start])
            body += f"<span {shade(word)}>{''.join(pieces[word.start : word.end])}</span>"
            position = word.end
        body += "".join(pieces[position : sentence.end])
        bar = (
            f'<meter value="{sentence.attention:.2f}" title="{sentence.attention:.2f}"></meter>'
            if bars
            else ""
        )
        html += f'<div class="up-weighed">{bar}<div dir="auto">{screen.veil(body, bool(one.score.flagged))}</div></div>'
    return html or meta("No words to read.")


def _attention(word: WordWeight) -> str:
    return _shade(_AMBER, word.attention, f"{word.attention:.2f}")


def _shade(colour: str, strength: float, title: str, *, negative: bool = False) -> str:
    style = "up-weight up-negative" if negative else "up-weight"
    return f'class="{style}" title="{title}" style="background: rgba({colour}, {0.75 * strength:.2f})"'


def _key(low: str, colours: str, high: str) -> str:
    scale = f'<span class="up-key" style="background: linear-gradient(90deg, {colours})"></span>'
    return f'<div class="up-row">{low}{scale}{high}</div>'

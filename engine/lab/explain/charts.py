"""Draws explanations as charts and pictures, and exports them as SVG, PNG or JSON."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from typing import Any, Literal

import altair as alt
import numpy as np
from wcwidth import wcswidth, wrap

from engine.export.images import drawn, inline, to_image
from engine.lab.explain import faithfulness
from engine.lab.explain.context import Context
from engine.lab.explain.faithfulness import VERDICTS, Falls
from engine.lab.explain.inspect import WORD_LEVEL_ONLY, Explanation, Inspection, WeightedSentence
from engine.lab.explain.vocabulary import Attended, Group
from engine.lab.unread import WHY_UNREAD, by_cause, first_few, unread_lines
from engine.models.base import Floats, HeadMaps, Unread
from engine.models.card import titled
from engine.privacy.pseudonyms import Replacement
from engine.threads import Thread

# Attention is unsigned, so it has one hue. Attribution is signed: red raises a score and blue lowers it.
AMBER, RED, BLUE = "#e2961e", "#d64538", "#3880cc"
ATTENTION_SHADES = ("#fdf8ef", AMBER, "#8a3f05")


def vocabulary_chart(groups: Sequence[Group], count: int) -> Any:
    """Draw a panel for each group with its top `count` words, all on one scale."""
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
    """Draw `weights` [tokens, tokens], a window of a head's map that starts at token number `first`."""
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


Hide = Callable[[str], Sequence[Replacement]]

# In pixels. A Latin letter is one column wide, and a Chinese character two.
_WIDTH, _ROW, _COLUMN, _PADDING = 620, 25, 7.4, 8
_BAR_START, _TEXT_START = 34, 76
_LONGEST_TILE = 46


def shown_characters(text: str, hide: Hide) -> list[str]:
    """Return what to show for each character. The first character of a hidden name stands for all of it."""
    characters = list(text)
    for start, end, label in hide(text):
        characters[start:end] = [label, *[""] * (end - start - 1)]
    return characters


def word_picture(thread: Thread, explanations: Sequence[Explanation], hide: Hide) -> Any:
    """Draw explanations of the same messages side by side."""
    panels = [_Panel(explanation) for explanation in explanations]
    top = 0
    for position in explanations[0].lines:
        characters = shown_characters(thread.messages[position].text, hide)
        top = max(panel.add_message(position, characters, top) for panel in panels) + _ROW // 2
    charts = (panel.chart(top) for panel in panels)
    return (
        alt.hconcat(*charts, spacing=30, padding=20)
        .resolve_scale(color="independent")
        .configure_view(stroke=None)
    )


@dataclass
class _Panel:
    explanation: Explanation
    texts: list[dict[str, Any]] = field(default_factory=list)
    tiles: list[dict[str, Any]] = field(default_factory=list)
    bars: list[dict[str, Any]] = field(default_factory=list)

    def add_message(self, position: int, characters: Sequence[str], top: int) -> int:
        """Lay out a message from `top` down, and return where it ends."""
        self.texts.append({"x": _BAR_START / 2, "y": top + _ROW / 2, "text": str(position + 1)})
        bottom = top
        for line in self.explanation.lines[position]:
            bottom = self._add_line(line, characters, bottom)
        return max(bottom, top + _ROW)

    def chart(self, height: int) -> Any:
        own = self.explanation
        scale = (
            alt.Scale(
                domain=[-own.strongest, 0, own.strongest], range=[BLUE, "#ffffff", RED], interpolate="rgb"
            )
            if own.signed
            else alt.Scale(domain=[0, own.strongest], range=["#ffffff", AMBER], interpolate="rgb")
        )
        place: dict[str, Any] = {"x": alt.X("x:Q", scale=None), "y": alt.Y("y:Q", scale=None)}
        box = place | {"x2": "x2:Q", "y2": "y2:Q"}
        shade = alt.Color("value:Q", title=drawn(own.unit), scale=scale).legend(orient="bottom")
        title = alt.Title(drawn(own.title), subtitle=_facts(own), anchor="start", fontSize=17, offset=14)
        return alt.layer(
            alt.Chart(inline(self.tiles)).mark_rect(cornerRadius=3).encode(color=shade, **box),
            alt.Chart(inline(self.bars)).mark_rect(color="#c9791a").encode(**box),
            alt.Chart(inline(self.texts)).mark_text(fontSize=14).encode(text="text:N", **place),
        ).properties(title=title, width=_WIDTH, height=height)

    def _add_line(self, line: WeightedSentence, characters: Sequence[str], top: int) -> int:
        if line.weight is not None:
            length = (_TEXT_START - _BAR_START - _PADDING) * line.weight / self.explanation.heaviest_sentence
            self.bars.append({"x": _BAR_START, "x2": _BAR_START + length, "y": top + 9, "y2": top + _ROW - 9})
        left: float = _TEXT_START
        for (start, end), value in line.runs():
            for text in wrap(drawn("".join(characters[start:end])).strip(), _LONGEST_TILE):
                width = _columns(text) * _COLUMN + _PADDING
                if left + width > _WIDTH:
                    left, top = _TEXT_START, top + _ROW
                self.texts.append({"x": left + width / 2, "y": top + _ROW / 2, "text": text})
                if value is not None:
                    self.tiles.append(
                        {
                            "x": left,
                            "x2": left + width - 1,
                            "y": top + 1,
                            "y2": top + _ROW - 1,
                            "value": value,
                        }
                    )
                left += width
        return top + _ROW


def _columns(text: str) -> float:
    broad = sum(letter.isupper() or letter in "mw" for letter in text)
    return max(wcswidth(text), 1) + broad / 2


def _facts(explanation: Explanation) -> list[str]:
    result, tested = explanation.result, explanation.faithfulness
    chances = [f"{severity} {chance:.0%}" for severity, chance in (result.probabilities or {}).items()]
    return [
        drawn(" · ".join([result.model, *chances])),
        f"Comprehensiveness {tested.top.comprehensiveness:.3f} (random {tested.random.comprehensiveness:.3f}), "
        f"sufficiency {tested.top.sufficiency:.3f} (random {tested.random.sufficiency:.3f})",
        VERDICTS[tested.verdict] + "." + " Bars weigh the sentences." * explanation.weighs_sentences,
        *[WORD_LEVEL_ONLY] * explanation.word_level_only,
        *unread_notes(explanation.unread),
    ]


def unread_notes(unread: Mapping[int, Unread]) -> list[str]:
    """Return a line for each cause, with the numbers of the messages that weren't read whole."""
    groups = by_cause((str(at + 1), why) for at, why in unread.items())
    return [
        f"Messages not read in full ({WHY_UNREAD[why]}): {first_few(own)}." for why, own in groups.items()
    ]


def unread_records(unread: Mapping[int, Unread]) -> list[dict[str, object]]:
    """Return the number of each message that wasn't read whole, and why."""
    return [{"number": at + 1, "why": why} for at, why in unread.items()]


Format = Literal["svg", "png", "json"]
MEDIA_TYPES: Mapping[Format, str] = {"svg": "image/svg+xml", "png": "image/png", "json": "application/json"}


@dataclass(frozen=True)
class Export:
    """Describes a view that can be saved. Neither the chart nor the record is made until its file is asked for."""

    stem: str
    chart: Callable[[], Any]
    record: Callable[[], Mapping[str, Any]]

    def file(self, suffix: Format, language: str = "en") -> bytes:
        if suffix != "json":
            return to_image(self.chart(), suffix, language)
        record = {"format_version": 1, "upstander": version("upstander"), **self.record()}
        return json.dumps(record, ensure_ascii=False, indent=1).encode(errors="backslashreplace")


def of_words(
    thread: Thread,
    explanations: Sequence[Explanation],
    hide: Hide,
    *,
    name: Callable[[str], str],
    context: Context | None = None,
) -> Export:
    """Export explanations of the same messages, and one message's `context`. `name` says what to call an author."""
    return Export(
        "explanation",
        lambda: word_picture(thread, explanations, hide),
        lambda: {
            "explanations": [_explanation(thread, one, hide) for one in explanations],
            "context": context and _context(thread, context, hide, name),
        },
    )


def of_heads(inspection: Inspection, position: int, maps: HeadMaps, chart: Any, title: str) -> Export:
    """Export `chart` as the picture, and every head's weights over the message at `position` as the numbers."""
    unread = {at: why for at, why in inspection.unread.items() if at == position}
    return Export(
        "heads",
        lambda: _titled(chart, title, [inspection.title, inspection.result.model, *unread_notes(unread)]),
        lambda: {
            **inspection.identity,
            "number": position + 1,
            "unread": unread_records(unread),
            "tokens": maps.tokens,
            "weights": maps.weights.astype(float).round(4).tolist(),
        },
    )


def of_vocabulary(attended: Attended, chart: Any) -> Export:
    """Export the chart of the most attended words as the picture, and their weights as the numbers."""
    name = titled(attended.name or attended.model, attended.adapted_from)
    facts = [*dict.fromkeys([name, attended.model]), *unread_lines(name, attended.unread_threads, "threads")]
    return Export(
        "attended-words",
        lambda: _titled(chart, f"The most attended words in {attended.data}", facts),
        lambda: asdict(attended),
    )


def _titled(chart: Any, title: str, facts: Sequence[str]) -> Any:
    heading = alt.Title(
        drawn(title), subtitle=list(map(drawn, facts)), anchor="start", fontSize=17, offset=14
    )
    return chart.properties(title=heading, padding=20)


def _explanation(thread: Thread, own: Explanation, hide: Hide) -> dict[str, Any]:
    return {
        "model": own.result.model,
        "name": own.model,
        "adapted_from": own.adapted_from,
        "unread": unread_records(own.unread),
        "method": own.method,
        "output": own.output,
        "unit": own.unit,
        "word_level_only": own.word_level_only,
        "severity": own.result.severity,
        "probabilities": own.result.probabilities,
        "convergence_gap": own.gap,
        "faithfulness": {
            "verdict": own.faithfulness.verdict,
            "shares": faithfulness.SHARES,
            "top": _falls(own.faithfulness.top),
            "random": _falls(own.faithfulness.random),
        },
        "messages": [_message(thread.messages[position].text, own, position, hide) for position in own.lines],
    }


def _message(text: str, own: Explanation, position: int, hide: Hide) -> dict[str, Any]:
    characters = shown_characters(text, hide)
    return {
        "number": position + 1,
        "text": "".join(characters),
        "score": own.scores.get(position),
        "effect": own.effects.get(position),
        "unread": own.unread.get(position),
        "sentences": [
            {
                "start": line.span[0],
                "end": line.span[1],
                "attention": line.weight,
                "words": [
                    {"start": start, "end": end, "text": "".join(characters[start:end]), "value": value}
                    for (start, end), value in line.words
                ],
            }
            for line in own.lines[position]
        ],
    }


def _context(thread: Thread, own: Context, hide: Hide, name: Callable[[str], str]) -> dict[str, Any]:
    def quoted(position: int) -> dict[str, Any]:
        return {
            "number": position + 1,
            "text": "".join(shown_characters(thread.messages[position].text, hide)),
        }

    return {
        "model": own.model,
        **quoted(own.position),
        "output": own.output,
        "own_words": own.own_words,
        "in_context": own.in_context,
        "stance": own.verdict.stance,
        "aimed_at": own.verdict.aimed_at and name(own.verdict.aimed_at),
        "other_messages": [quoted(position) | {"effect": effect} for position, effect in own.effects.items()],
    }


def _falls(falls: Falls) -> dict[str, Any]:
    return {"comprehensiveness": falls.comprehensiveness, "sufficiency": falls.sufficiency, **asdict(falls)}

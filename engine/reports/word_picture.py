"""Explanations side by side as one picture, with each word on a tile shaded by its value."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import altair as alt
from wcwidth import wcswidth, wrap

from engine.explain.explanation import Explanation, Line
from engine.explain.faithfulness import VERDICTS
from engine.reports.attention_charts import AMBER, BLUE, RED
from engine.reports.charts import drawn, inline
from engine.reports.pseudonyms import Replacement
from engine.threads import Thread

Hide = Callable[[str], Sequence[Replacement]]

# In pixels. A Latin letter is one column wide, and a Chinese character two.
_WIDTH, _ROW, _COLUMN, _PADDING = 620, 25, 7.4, 8
_BAR_START, _TEXT_START = 34, 76
_LONGEST_TILE = 46


def shown_characters(text: str, hide: Hide) -> list[str]:
    """What to show for each character. The first character of a hidden name stands for all of it."""
    characters = list(text)
    for start, end, label in hide(text):
        characters[start:end] = [label, *[""] * (end - start - 1)]
    return characters


def word_picture(thread: Thread, explanations: Sequence[Explanation], hide: Hide) -> Any:
    """The explanations are of the same messages."""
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
        """Returns where it ends."""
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

    def _add_line(self, line: Line, characters: Sequence[str], top: int) -> int:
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
        " · ".join([result.model, *chances]),
        f"Comprehensiveness {tested.top.comprehensiveness:.3f} (random {tested.random.comprehensiveness:.3f}), "
        f"sufficiency {tested.top.sufficiency:.3f} (random {tested.random.sufficiency:.3f})",
        VERDICTS[tested.verdict] + "." + " Bars weigh the sentences." * explanation.weighs_sentences,
    ]

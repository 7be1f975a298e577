"""What the Attention page exports: each view as a picture, and its numbers as JSON."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from importlib.metadata import version
from typing import Any, Literal

import altair as alt

from engine.explain import faithfulness
from engine.explain.explanation import Explanation
from engine.explain.faithfulness import Falls
from engine.models.contract import HeadMaps
from engine.reports.charts import drawn
from engine.reports.images import to_image
from engine.reports.word_picture import Hide, shown_characters, word_picture
from engine.services.attended_words import Attended
from engine.threads import Thread

Format = Literal["svg", "png", "json"]
MEDIA_TYPES: Mapping[Format, str] = {"svg": "image/svg+xml", "png": "image/png", "json": "application/json"}


@dataclass(frozen=True)
class Export:
    """Neither the chart nor the record is made until its file is asked for."""

    stem: str
    chart: Callable[[], Any]
    record: Callable[[], Mapping[str, Any]]

    def file(self, suffix: Format, language: str = "en") -> bytes:
        if suffix != "json":
            return to_image(self.chart(), suffix, language)
        record = {"format_version": 1, "upstander": version("upstander"), **self.record()}
        return json.dumps(record, ensure_ascii=False, indent=1).encode(errors="backslashreplace")


def of_words(thread: Thread, explanations: Sequence[Explanation], hide: Hide) -> Export:
    return Export(
        "explanation",
        lambda: word_picture(thread, explanations, hide),
        lambda: {"explanations": [_explanation(thread, one, hide) for one in explanations]},
    )


def of_heads(model: str, maps: HeadMaps, chart: Any, title: str) -> Export:
    """The picture is `chart`, and the numbers are those of every head."""
    return Export(
        "heads",
        lambda: _titled(chart, title, model),
        lambda: {
            "model": model,
            "tokens": maps.tokens,
            "weights": maps.weights.astype(float).round(4).tolist(),
        },
    )


def of_vocabulary(attended: Attended, chart: Any) -> Export:
    return Export(
        "attended-words",
        lambda: _titled(chart, f"The most attended words in {attended.data}", attended.model),
        lambda: asdict(attended),
    )


def _titled(chart: Any, title: str, model: str) -> Any:
    heading = alt.Title(drawn(title), subtitle=model, anchor="start", fontSize=17, offset=14)
    return chart.properties(title=heading, padding=20)


def _explanation(thread: Thread, own: Explanation, hide: Hide) -> dict[str, Any]:
    return {
        "model": own.result.model,
        "method": own.method,
        "output": own.output,
        "unit": own.unit,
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


def _falls(falls: Falls) -> dict[str, Any]:
    return {"comprehensiveness": falls.comprehensiveness, "sufficiency": falls.sufficiency, **asdict(falls)}

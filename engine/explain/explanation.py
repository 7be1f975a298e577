"""An explanation as it is shown and exported. It holds offsets and numbers, and none of the text."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import isclose

from engine.assessments import Assessment
from engine.explain.faithfulness import Faithfulness
from engine.explain.methods import METHODS
from engine.text import Span

# Below these, the shades stay pale, so that noise in a harmless thread doesn't look like evidence.
_LEAST_LOG_ODDS, _LEAST_GRADES = 1.0, 0.05


@dataclass(frozen=True)
class Line:
    """A sentence of the original text with its words' values, and its own weight where the method gives one."""

    span: Span
    weight: float | None
    words: Sequence[tuple[Span, float]]

    def runs(self) -> Iterator[tuple[Span, float | None]]:
        """The words and what lies between them, which has no value."""
        position, stop = self.span
        for (start, end), value in self.words:
            # One written character, such as ½, can be read as two words.
            if start >= position:
                yield (position, start), None
                yield (start, end), value
                position = end
        yield (position, stop), None


@dataclass(frozen=True, kw_only=True)
class Explanation:
    """Of the expected grade or, given an `output`, of that score of each message.

    The mappings go by the explained messages' positions: their `lines`, their `scores` for the output and, for the
    grade, their `effects`, which are how far it falls without each.
    """

    model: str
    method: str
    output: str | None
    result: Assessment
    lines: Mapping[int, Sequence[Line]]
    scores: Mapping[int, float]
    effects: Mapping[int, float]
    faithfulness: Faithfulness
    gap: float | None

    @property
    def title(self) -> str:
        return f"{self.model}: {METHODS[self.method].title.lower()}"

    @property
    def signed(self) -> bool:
        return METHODS[self.method].signed

    @property
    def unit(self) -> str:
        if not self.signed:
            return "attention"
        return "expected grade" if self.output is None else f"log-odds of {self.output}"

    @property
    def weighs_sentences(self) -> bool:
        return any(line.weight is not None for own in self.lines.values() for line in own)

    @cached_property
    def heaviest_sentence(self) -> float:
        return full_shade(sentence_weights(self.result))

    @cached_property
    def strongest(self) -> float:
        """The value that gets the full shade."""
        if self.signed:
            least = _LEAST_GRADES if self.output is None else _LEAST_LOG_ODDS
            lines = (line for own in self.lines.values() for line in own)
            return max([least, *(abs(value) for line in lines for _, value in line.words)])
        sentences = (sentence for score in self.result.messages for sentence in score.sentences or ())
        return full_shade([word.attention for sentence in sentences for word in sentence.words])


def sentence_weights(result: Assessment) -> list[float]:
    return [sentence.attention for score in result.messages for sentence in score.sentences or ()]


def full_shade(weights: Sequence[float]) -> float:
    """A softmax's weights share 1 between them and are all small, so the largest gets the full shade."""
    return max(weights) if isclose(sum(weights), 1, abs_tol=1e-3) else 1.0

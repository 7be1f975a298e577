"""What an explanation is about: one score of one model, and the words that may account for it."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.models.base import Floats, MessageScorer, Model, Prepared, Stretch, ThreadGrader, prepare
from engine.text import Span, word_spans
from engine.threads import SEVERITIES

# The expected grade runs from 0 for none to 3 for serious.
LEVELS = np.arange(len(SEVERITIES), dtype=np.float32)

_TRIALS_AT_ONCE = 24

Advance = Callable[[int], None]


def quietly(_count: int) -> None:
    pass


@dataclass(frozen=True, slots=True)
class Word:
    """A word of that `sentence` of the message at `position`. `span` indexes the original text."""

    position: int
    sentence: int
    span: Span
    cleaned: Span


@dataclass(frozen=True)
class Subject:
    """The stretch's expected grade or, given an `output`, its probability for the one message in `positions`.

    Only the words of the messages in `positions` are explained; the other messages stay as they are.
    """

    model: Model
    stretch: Stretch
    positions: Sequence[int]
    output: str | None = None

    @cached_property
    def words(self) -> list[Word]:
        return [
            Word(position, number, message.cleaned.original(*span), span)
            for position in self.positions
            for message in [self.stretch.messages[position]]
            for number, sentence in enumerate(message.sentences)
            for span in word_spans(message.cleaned.text, sentence, message.language)
        ]

    @cached_property
    def score(self) -> float:
        return self._scores([self.stretch])[0]

    def words_in(self, position: int) -> list[Word]:
        return [word for word in self.words if word.position == position]

    def about_message(self, position: int, output: str) -> "Subject":
        return replace(self, positions=[position], output=output)

    def without(self, deletions: Sequence[Collection[Word]], advance: Advance = quietly) -> Floats:
        """The score once each set of words is cut out of the text, just as if nobody had written them."""
        scores: list[float] = []
        for at in range(0, len(deletions), _TRIALS_AT_ONCE):
            trials = deletions[at : at + _TRIALS_AT_ONCE]
            scores += self._scores(self._shortened(trials))
            advance(len(trials))
        return np.array(scores, dtype=np.float32)

    def without_each_message(self) -> Floats:
        """The expected grade with each message of `positions` dropped in turn. An empty thread has a grade of 0."""
        messages, scores = self.stretch.messages, self.stretch.scores
        if len(messages) == 1:
            return np.zeros(1, dtype=np.float32)
        shorter = [
            Stretch([*messages[:at], *messages[at + 1 :]], [*scores[:at], *scores[at + 1 :]])
            for at in self.positions
        ]
        return np.array(self._scores(shorter), dtype=np.float32)

    def _shortened(self, deletions: Sequence[Collection[Word]]) -> list[Stretch]:
        """Only the messages that change are scored again."""
        changes = [
            {
                position: _cut(self.stretch.messages[position], [w for w in words if w.position == position])
                for position in {word.position for word in words}
            }
            for words in deletions
        ]
        changed = [message for own in changes for message in own.values()]
        rescored = iter(self.model.score(changed) if isinstance(self.model, MessageScorer) else ())
        stretches = []
        for own in changes:
            messages, scores = list(self.stretch.messages), list(self.stretch.scores)
            for position, message in own.items():
                messages[position] = message
                if scores:
                    scores[position] = next(rescored)
            stretches.append(Stretch(messages, scores))
        return stretches

    def _scores(self, stretches: Sequence[Stretch]) -> list[float]:
        if self.output is not None:
            return [one.scores[self.positions[0]].probabilities[self.output] for one in stretches]
        assert isinstance(self.model, ThreadGrader)
        return [float(grade.probabilities @ LEVELS) for grade in self.model.grade(stretches)]


def _cut(message: Prepared, words: Collection[Word]) -> Prepared:
    gone = {index for word in words for index in range(*word.span)}
    text = "".join(character for index, character in enumerate(message.original) if index not in gone)
    return prepare(text, message.language)

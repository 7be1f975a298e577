"""Defines what an explanation is about: one score of one model, and the words that may account for it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.models.base import (
    ABUSE,
    EpisodeInput,
    Floats,
    Grade,
    MessageScorer,
    Model,
    Prepared,
    ThreadGrader,
    prepare,
)
from engine.progress import UNCOUNTED, StepCounter
from engine.text import Span, word_spans
from engine.text.mentions import Mentions
from engine.threads import SEVERITIES

# The expected grade runs from 0 for none to 3 for serious.
LEVELS = np.arange(len(SEVERITIES), dtype=np.float32)

_TRIALS_AT_ONCE = 24


@dataclass(frozen=True, slots=True)
class Word:
    """Identifies a word of that `sentence` of the message at `position`. `span` indexes the original text."""

    position: int
    sentence: int
    span: Span
    cleaned: Span


@dataclass(frozen=True)
class Subject:
    """Holds what is explained: the episode's expected grade, or one message's probability of an `output`.

    A probability is the one in context, as an assessment gives it. Only the words of the messages in `positions`
    are explained; the other messages stay as they are. `mentions` finds who is still named once words are cut.
    """

    model: Model
    episode: EpisodeInput
    positions: Sequence[int]
    output: str | None = None
    mentions: Mentions | None = None

    @cached_property
    def words(self) -> list[Word]:
        return [
            Word(position, number, message.cleaned.original(*span), span)
            for position in self.positions
            for message in [self.episode.messages[position]]
            for number, sentence in enumerate(message.sentences)
            for span in word_spans(message.cleaned.text, sentence, message.language)
        ]

    @cached_property
    def score(self) -> float:
        return self._scores([self.episode])[0]

    @cached_property
    def is_in_context(self) -> bool:
        """Tell whether the other messages affect the output or, for the grade, a message's abuse."""
        if not isinstance(self.model, ThreadGrader):
            return False
        (grade,) = self.model.grade([self.episode])
        return _revised(grade, 0, self.output or ABUSE) is not None

    def words_in(self, position: int) -> list[Word]:
        return [word for word in self.words if word.position == position]

    def about_message(self, position: int, output: str) -> "Subject":
        return replace(self, positions=[position], output=output)

    def without(self, deletions: Sequence[Collection[Word]], counter: StepCounter = UNCOUNTED) -> Floats:
        """Return the score once each set of words is cut out of the text, just as if nobody had written them."""
        scores: list[float] = []
        for at in range(0, len(deletions), _TRIALS_AT_ONCE):
            trials = deletions[at : at + _TRIALS_AT_ONCE]
            scores += self._scores(self._shortened(trials))
            counter.advance(len(trials))
        return np.array(scores, dtype=np.float32)

    def without_messages(self, dropped: Sequence[int]) -> Floats:
        """Return the score with the message at each of these positions dropped in turn.

        An empty thread has a grade of 0. A message's own score needs that message, so it can't be dropped.
        """
        count, scores = len(self.episode.messages), []
        for gone in dropped:
            kept = [at for at in range(count) if at != gone]
            positions = [kept.index(at) for at in self.positions if at != gone]
            shorter = replace(self, episode=self.episode.only(kept), positions=positions)
            scores.append(shorter.score if kept else 0.0)
        return np.array(scores, dtype=np.float32)

    def _shortened(self, deletions: Sequence[Collection[Word]]) -> list[EpisodeInput]:
        """Return the episode without each set of words. Only the messages that change are scored again."""
        changes = [
            {
                position: _cut(self.episode.messages[position], [w for w in words if w.position == position])
                for position in {word.position for word in words}
            }
            for words in deletions
        ]
        changed = [message for own in changes for message in own.values()]
        rescored = iter(self.model.score(changed) if isinstance(self.model, MessageScorer) else ())
        episodes = []
        for own in changes:
            messages, scores = list(self.episode.messages), list(self.episode.scores)
            turns = list(self.episode.turns)
            for position, message in own.items():
                messages[position] = message
                if scores:
                    scores[position] = next(rescored)
                if turns and self.mentions:
                    named = self.mentions.find(message.original, turns[position].author)
                    turns[position] = replace(turns[position], named=named)
            episodes.append(EpisodeInput(messages, scores, turns))
        return episodes

    def _scores(self, episodes: Sequence[EpisodeInput]) -> list[float]:
        if self.output is not None:
            return [own[self.positions[0]] for own in probabilities(self.model, episodes, self.output)]
        assert isinstance(self.model, ThreadGrader)
        return [float(grade.probabilities @ LEVELS) for grade in self.model.grade(episodes)]


def probabilities(model: Model, episodes: Sequence[EpisodeInput], output: str) -> list[list[float]]:
    """Return each episode's probabilities of `output`, a message at a time, in context where the model reads it."""
    grades = model.grade(episodes) if isinstance(model, ThreadGrader) else [None] * len(episodes)
    return [
        [
            scored.probabilities[output] if (revised := _revised(grade, at, output)) is None else revised
            for at, scored in enumerate(episode.scores)
        ]
        for episode, grade in zip(episodes, grades, strict=True)
    ]


def _revised(grade: Grade | None, position: int, output: str) -> float | None:
    if grade and grade.in_context:
        return grade.in_context[position].probabilities.get(output)
    return float(grade.abuse[position]) if grade and grade.abuse is not None and output == ABUSE else None


def _cut(message: Prepared, words: Collection[Word]) -> Prepared:
    gone = {index for word in words for index in range(*word.span)}
    text = "".join(character for index, character in enumerate(message.original) if index not in gone)
    return prepare(text, message.language)

"""Gives each word a weight in a score, by one of four methods, and tells which of them fit a model."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from engine.lab.explain.subject import Subject, Word
from engine.models.base import ABUSE, Differentiable, Floats, TextDifferentiable, ThreadGrader
from engine.models.storage import SavedModel
from engine.progress import StepCounter
from engine.scoring.pipeline import weigh_messages

_SUREST = 1e-6


@dataclass(frozen=True)
class Weights:
    """Holds a method's result: `values` follow the subject's words, and `ranks` order them, the highest first.

    `gap` is the share of the score's change that integrated gradients leave unexplained.
    """

    values: Floats
    ranks: Floats
    gap: float | None = None


@dataclass(frozen=True)
class Method:
    """Describes a way to weigh words.

    `weigh` reports its progress in words, and `fits` takes an output, or None for the grade. A method that
    `sees_context` measures the score in context. The others look into the word level alone.
    """

    title: str
    summary: str
    signed: bool
    fits: Callable[[SavedModel, str | None], bool]
    weigh: Callable[[Subject, StepCounter], Weights]
    sees_context: bool = False


def _attention(subject: Subject, counter: StepCounter) -> Weights:
    model, episode, places = subject.model, subject.episode, subject.positions
    if graded := subject.output is None:
        assert isinstance(model, ThreadGrader)
        grades = model.grade([episode])
    else:
        episode, grades, places = episode.only(places), [], [0]
    messages = list(weigh_messages(episode, grades, attributed=False))
    # A word reaches the grade through its sentence, so its importance there is the product of the two weights.
    pairs = [
        (word.attention, word.attention * sentence.attention if graded else word.attention)
        for at in places
        for sentence in messages[at]
        for word in sentence.words
    ]
    counter.advance(len(pairs))
    return Weights(*np.array(pairs, dtype=np.float32).reshape(-1, 2).T)


def _contribution(subject: Subject, counter: StepCounter) -> Weights:
    values = []
    for position in subject.positions:
        characters = subject.episode.scores[position].contribution
        assert characters is not None
        values += _summed(characters, subject.words_in(position))
    counter.advance(len(values))
    return _from_abuse(subject, values)


def _gradients(subject: Subject, counter: StepCounter) -> Weights:
    from engine.lab.explain import gradients

    model, messages = subject.model, subject.episode.messages
    values: list[float] = []
    if isinstance(model, Differentiable):
        worst = 0.0
        for position in subject.positions:
            if words := subject.words_in(position):
                characters, gap = gradients.of_abuse(model, messages[position])
                values, worst = values + _summed(characters, words), max(worst, gap)
                counter.advance(len(words))
        return _from_abuse(subject, values, worst)

    assert isinstance(model, TextDifferentiable)
    read = range(len(messages)) if subject.output is None else subject.positions
    column = None if subject.output is None else model.outputs.index(subject.output)
    by_message, gap = gradients.of_text(model, [messages[position] for position in read], column)
    for position in subject.positions:
        values += _summed(by_message[read.index(position)], subject.words_in(position))
    counter.advance(len(values))
    return _signed(values, gap)


def _occlusion(subject: Subject, counter: StepCounter) -> Weights:
    scores = np.append(subject.score, subject.without([[word] for word in subject.words], counter))
    if subject.output is not None:
        # Near certainty a probability hardly moves, so the fall is taken in log-odds.
        scores = scores.clip(_SUREST, 1 - _SUREST)
        scores = np.log(scores / (1 - scores))
    return _signed((scores[0] - scores[1:]).tolist())


def _summed(characters: Floats, words: Sequence[Word]) -> list[float]:
    return [float(characters[slice(*word.cleaned)].sum()) for word in words]


def _signed(values: Sequence[float], gap: float | None = None) -> Weights:
    array = np.array(values, dtype=np.float32)
    return Weights(array, array, gap)


def _from_abuse(subject: Subject, values: Sequence[float], gap: float | None = None) -> Weights:
    """Return the words' parts in their message's abuse log-odds, carried up to the grade if that is the subject.

    What the grade loses without a message's words is shared among them in proportion to those parts. Parts that
    add up to less than one log-odds share less, or their noise would be magnified.
    """
    if subject.output is not None:
        return _signed(values, gap)
    losses = subject.score - subject.without([subject.words_in(position) for position in subject.positions])
    owner = np.array([subject.positions.index(word.position) for word in subject.words], dtype=np.int64)
    totals = np.bincount(owner, values, len(losses))
    slopes = losses * totals / np.maximum(totals**2, 1)
    return _signed((slopes[owner] * values).tolist(), gap)


def _adds_up_abuse(saved: SavedModel, output: str | None) -> bool:
    return isinstance(saved.model, Differentiable) and output in (None, ABUSE)


METHODS: Mapping[str, Method] = {
    "attention": Method(
        "Attention",
        "Where the network looks, whichever way that moves the score.",
        signed=False,
        fits=lambda saved, _: saved.entry.attention,
        weigh=_attention,
    ),
    "contribution": Method(
        "Contribution",
        "Each word's own term in the sum that makes its message's abuse score.",
        signed=True,
        fits=_adds_up_abuse,
        weigh=_contribution,
    ),
    "gradients": Method(
        "Integrated gradients",
        "How far each word moves the score on the way from blank text to the real one.",
        signed=True,
        fits=lambda saved, output: (
            _adds_up_abuse(saved, output) or isinstance(saved.model, TextDifferentiable)
        ),
        weigh=_gradients,
    ),
    "occlusion": Method(
        "Occlusion",
        "How far the score falls when that word alone is deleted.",
        signed=True,
        fits=lambda _saved, _output: True,
        weigh=_occlusion,
        sees_context=True,
    ),
}

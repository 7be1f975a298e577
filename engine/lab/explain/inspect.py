"""Looks inside a model as it reads one part of a thread: its attention, attributions and heads."""

from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from math import isclose
from typing import Any, Self, TypeVar

import numpy as np

from engine.assessments import Assessment
from engine.casework.case import load_case
from engine.errors import InputError
from engine.lab.data.sources import for_the_lab
from engine.lab.explain import faithfulness
from engine.lab.explain.context import Context, context_of
from engine.lab.explain.faithfulness import Faithfulness
from engine.lab.explain.methods import METHODS, Weights
from engine.lab.explain.subject import LEVELS, Subject, Word, probabilities
from engine.lab.outside_models import open_any_model
from engine.lab.unread import unread_places
from engine.models.base import (
    ABUSE,
    ConversationGrader,
    EpisodeInput,
    Floats,
    HeadMaps,
    MultiHeaded,
    Scored,
    ThreadGrader,
    Unread,
    prepare,
    prepare_thread,
)
from engine.models.card import titled
from engine.models.registry import MODELS, SPELLING
from engine.models.storage import SavedModel
from engine.progress import Progress, StepCounter
from engine.readers.formats.transcripts import split_chat
from engine.scoring.pipeline import assess_as_one, episode_input
from engine.text import Span
from engine.text.mentions import Mentions
from engine.text.turns import Turn
from engine.threads import Message, Thread
from engine.workspace import models

# Below these, the shades stay pale, so that noise in a harmless thread doesn't look like evidence.
_LEAST_LOG_ODDS, _LEAST_GRADES = 1.0, 0.05

WORD_LEVEL_ONLY = "These word weights come from the word level alone, which doesn't see the other messages."


@dataclass(frozen=True)
class WeightedSentence:
    """Holds a sentence of the original text with its words' values, and its own weight if the method gives one."""

    span: Span
    weight: float | None
    words: Sequence[tuple[Span, float]]

    def runs(self) -> Iterator[tuple[Span, float | None]]:
        """Return the words with their values, and the text between them, which has no value."""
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
    """Explains the expected grade or, given an `output`, that score of each message.

    The mappings go by the explained messages' positions: their `lines`, their `scores` for the output and, for the
    grade, their `effects`, which are how far it falls without each. `word_level_only` says that the messages are
    judged in context, while the words' values come from each message alone. `unread` has every message that the
    model didn't read whole.
    """

    model: str
    method: str
    output: str | None
    result: Assessment
    lines: Mapping[int, Sequence[WeightedSentence]]
    scores: Mapping[int, float]
    effects: Mapping[int, float]
    faithfulness: Faithfulness
    gap: float | None
    word_level_only: bool
    adapted_from: str | None
    unread: Mapping[int, Unread]

    @property
    def title(self) -> str:
        return f"{titled(self.model, self.adapted_from)}: {METHODS[self.method].title.lower()}"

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
        """Return the value that gets the full shade."""
        if self.signed:
            least = _LEAST_GRADES if self.output is None else _LEAST_LOG_ODDS
            lines = (line for own in self.lines.values() for line in own)
            return max([least, *(abs(value) for line in lines for _, value in line.words)])
        sentences = (sentence for score in self.result.messages for sentence in score.sentences or ())
        return full_shade([word.attention for sentence in sentences for word in sentence.words])


def sentence_weights(result: Assessment) -> list[float]:
    """Return the attention on each sentence of each message, in order."""
    return [sentence.attention for score in result.messages for sentence in score.sentences or ()]


def full_shade(weights: Sequence[float]) -> float:
    """Return the weight that gets the full shade: 1, or the largest of a softmax's, which are all small."""
    return max(weights) if isclose(sum(weights), 1, abs_tol=1e-3) else 1.0


# More tokens than this can't be labelled legibly.
WINDOW = 32


def window(maps: HeadMaps, first: int) -> HeadMaps:
    """Return the weights among `WINDOW` tokens, as they are: a row adds up to 1 only over the whole message."""
    kept = slice(first, first + WINDOW)
    return HeadMaps(maps.tokens[kept], maps.weights[:, :, kept, kept])


def map_of(maps: HeadMaps, layer: int, head: int | None) -> Floats:
    """Return one head's map, or with no `head` the layer's mean."""
    return maps.weights[layer].mean(axis=0) if head is None else maps.weights[layer, head]


def mosaic(weights: Floats) -> Floats:
    """Return every map as a tile scaled to its largest weight: layers across, heads down, and NaN between."""
    scaled = weights / weights.max(axis=(2, 3), keepdims=True).clip(1e-9)
    gap = (0, 1 + weights.shape[2] // 10)
    tiles = np.pad(scaled, ((0, 0), (0, 0), gap, gap), constant_values=np.nan)
    _, heads, side, _ = tiles.shape
    return tiles.transpose(1, 2, 0, 3).reshape(heads * side, -1)


# By language, the bundled squashing and softmax networks, which differ in their attention alone.
ATTENTION_PAIRS = {"zh": ("hsan-paper", "han"), "en": ("hsan-paper-en", "han-en")}

Kept = TypeVar("Kept")


def models_to_inspect() -> list[str]:
    """Return every trained model that scores threads or messages, the inbox's first."""
    cards, first = models.trained_models(), models.inbox_model()
    names = (
        name
        for name, card in cards.items()
        if card.name in MODELS and SPELLING not in MODELS[card.name].tasks
    )
    return sorted(names, key=lambda name: name != first)


def first_rival(model: str, language: str) -> str:
    """Return the model to start beside this one: the language's softmax network, or that network's squashing twin.

    In a language without such a pair it is the inbox's own model, for a second method.
    """
    if language not in ATTENTION_PAIRS:
        return models.inbox_model()
    squashing, softmax = ATTENTION_PAIRS[language]
    return squashing if model == softmax else softmax


@dataclass(frozen=True)
class Excerpt:
    """Holds a `thread` to inspect, with the messages `before` and `after` it if it is an episode of a longer one.

    Those are not scored. They tell who takes part, who is answered or named, and whether this is a chat. `cut`
    has the ids of the messages whose ends were taken off.
    """

    thread: Thread
    before: tuple[Message, ...] = ()
    after: tuple[Message, ...] = ()
    cut: frozenset[str] = frozenset()

    @cached_property
    def whole(self) -> Thread:
        return replace(self.thread, messages=(*self.before, *self.thread.messages, *self.after))


@dataclass(frozen=True)
class Inspection:
    """Scores and explains one excerpt with one model.

    `memory` keeps results between calls, without any message's text. For a Hugging Face classifier, `abusive` are
    the labels that give `abuse`, if not the obvious ones.
    """

    model: str
    excerpt: Excerpt
    memory: dict[Hashable, Any]
    abusive: tuple[str, ...] | None = None

    @property
    def thread(self) -> Thread:
        return self.excerpt.thread

    @cached_property
    def saved(self) -> SavedModel:
        return open_any_model(self.model, self.abusive)

    @property
    def title(self) -> str:
        return titled(self.model, self.saved.card.adapted_from)

    @property
    def identity(self) -> dict[str, str | None]:
        """Return the fields by which an export names the model."""
        return {"model": self.result.model, "name": self.model, "adapted_from": self.saved.card.adapted_from}

    @cached_property
    def unread(self) -> dict[int, Unread]:
        """Return why the model didn't read all of a message, by the position of each such message."""
        cut: dict[int, Unread] = {
            at: "cut_short" for at, one in enumerate(self.thread.messages) if one.id in self.excerpt.cut
        }
        return dict(
            sorted((cut | unread_places(self.saved.card, self._unscored.messages, *self._reading)).items())
        )

    @property
    def result(self) -> Assessment:
        return self._reading[0]

    @property
    def readable(self) -> bool:
        return self.result.validity != "not_assessed"

    @property
    def expected_grade(self) -> float | None:
        chances = self.result.probabilities
        return float(LEVELS @ list(chances.values())) if chances else None

    @property
    def outputs(self) -> list[str | None]:
        """Return what can be explained: the grade, as None, and each message's scores."""
        return [*[None] * isinstance(self.saved.model, ThreadGrader), *self.saved.model.outputs]

    @property
    def has_heads(self) -> bool:
        return isinstance(self.saved.model, MultiHeaded)

    @property
    def reads_conversation(self) -> bool:
        """Tell whether this is a chat, and the model has a conversation level to read it with."""
        model = self.saved.model
        return (
            isinstance(model, ConversationGrader) and model.reads_conversations and bool(self._unscored.turns)
        )

    def read(self) -> Self:
        """Score the excerpt now, which otherwise happens when a result is first wanted."""
        _ = self._reading
        return self

    def methods(self, output: str | None) -> list[str]:
        fitting = (name for name, method in METHODS.items() if method.fits(self.saved, output))
        return list(fitting) if output in self.outputs else []

    def can_rank(self, output: str | None) -> bool:
        return output is not None or self.saved.entry.attention

    def ranking(self, output: str | None) -> list[int]:
        """Return the messages' positions: by that score, or for the grade by their most attended sentence."""
        if output is None:
            peaks = [
                max((one.attention for one in score.sentences or ()), default=0.0)
                for score in self.result.messages
            ]
        else:
            (peaks,) = probabilities(self.saved.model, [self._episode], output)
        return sorted(range(len(peaks)), key=lambda position: -peaks[position])

    def explain(
        self, method: str, output: str | None, positions: Sequence[int], progress: Progress | None = None
    ) -> Explanation:
        """Weigh the words of the messages at `positions`, and test those weights by deleting words."""
        whole = Subject(self.saved.model, self._episode, positions, mentions=self._mentions)
        subjects = [whole] if output is None else [whole.about_message(at, output) for at in positions]
        tested = [subject for subject in subjects if subject.words]
        counter = StepCounter(progress, len(whole.words) + faithfulness.TRIALS * len(tested))
        parts = [self._weigh_and_test(subject, method, counter) for subject in tested]
        values = {
            word: value
            for subject, (weights, _) in zip(tested, parts, strict=True)
            for word, value in zip(subject.words, weights.values.tolist(), strict=True)
        }
        weighed = output is None and not METHODS[method].signed
        return Explanation(
            model=self.model,
            method=method,
            output=output,
            result=self.result,
            lines={at: self._lines(at, values, weighed=weighed) for at in positions},
            scores={} if output is None else {one.positions[0]: one.score for one in subjects},
            effects=self._kept(("effects", *positions), partial(_effects, whole)) if output is None else {},
            faithfulness=faithfulness.averaged([test for _, test in parts]),
            gap=max((own.gap for own, _ in parts if own.gap is not None), default=None),
            word_level_only=not METHODS[method].sees_context and replace(whole, output=output).is_in_context,
            adapted_from=self.saved.card.adapted_from,
            unread=self.unread,
        )

    def most_revised(self) -> int:
        """Return the position of the message whose abuse its context changes most."""
        pairs = zip(self.result.messages, self._reading[1], strict=True)
        return int(np.argmax([abs((now.abuse or 0) - own.probabilities[ABUSE]) for now, own in pairs]))

    def context(self, position: int, output: str | None) -> Context:
        """Return what the rest of the chat does to that message's `output`, or else to its abuse.

        Abuse stands in for the grade, and for an output that is judged by a message's own words alone.
        """
        subject = Subject(self.saved.model, self._episode, [position], output or ABUSE)
        subject = subject if subject.is_in_context else replace(subject, output=ABUSE)
        return self._kept(("context", position, subject.output), partial(context_of, subject, self.result))

    def head_maps(self, position: int, rewrite: Callable[[str], str]) -> HeadMaps:
        """Return each head's self-attention over that message, once `rewrite` has hidden what must not be shown."""
        assert isinstance(self.saved.model, MultiHeaded)
        message = self._unscored.messages[position]
        return self.saved.model.head_maps(prepare(rewrite(message.original), message.language))

    def on(self, thread: Thread) -> Self:
        """Return the same model's inspection of an edited copy, in the same place of the longer thread."""
        return replace(self, excerpt=replace(self.excerpt, thread=thread))

    def _weigh_and_test(
        self, subject: Subject, method: str, counter: StepCounter
    ) -> tuple[Weights, Faithfulness]:
        about = (subject.output, *subject.positions)
        weights = self._kept(("weights", method, about), lambda: METHODS[method].weigh(subject, counter))
        top = self._kept(
            ("top", method, about), lambda: faithfulness.falls_by(subject, weights.ranks, counter)
        )
        random = self._kept(("random", about), lambda: faithfulness.random_falls(subject, counter))
        return weights, Faithfulness(top, random)

    def _lines(self, position: int, values: Mapping[Word, float], *, weighed: bool) -> list[WeightedSentence]:
        message, weights = self._unscored.messages[position], self.result.messages[position].sentences
        own = [word for word in values if word.position == position]
        return [
            WeightedSentence(
                message.cleaned.original(*sentence),
                weights[number].attention if weighed and weights else None,
                [(word.span, values[word]) for word in own if word.sentence == number],
            )
            for number, sentence in enumerate(message.sentences)
        ]

    @cached_property
    def _unscored(self) -> EpisodeInput:
        languages, turns = self._kept("setting", partial(_languages_and_turns, self.excerpt))
        pairs = zip(self.thread.messages, languages, strict=True)
        return EpisodeInput([prepare(message.text, language) for message, language in pairs], (), turns)

    @cached_property
    def _episode(self) -> EpisodeInput:
        return replace(self._unscored, scores=self._reading[1])

    @cached_property
    def _mentions(self) -> Mentions | None:
        if not self._unscored.turns:
            return None
        whole = self.excerpt.whole
        return Mentions({one.author: whole.name_of(one.author) for one in whole.messages if one.author})

    @cached_property
    def _reading(self) -> tuple[Assessment, Sequence[Scored]]:
        return self._kept("reading", lambda: assess_as_one(self.saved, self.thread, self._unscored))

    @cached_property
    def _key(self) -> int:
        return hash(
            (
                self.saved.card.label,
                self.abusive,
                self.thread.id,
                self.thread.platform,
                self.thread.messages,
                len(self.excerpt.before),
                len(self.excerpt.after),
            )
        )

    def _kept(self, what: Hashable, make: Callable[[], Kept]) -> Kept:
        if (key := (self._key, what)) not in self.memory:
            self.memory[key] = make()
        return self.memory[key]


def _languages_and_turns(excerpt: Excerpt) -> tuple[list[str], Sequence[Turn]]:
    """Return each message's language and turn as the whole thread gives them, which is how a case is scored."""
    whole, first = excerpt.whole, len(excerpt.before)
    own = episode_input(whole, prepare_thread(whole), ()).only(
        range(first, first + len(excerpt.thread.messages))
    )
    return [message.language for message in own.messages], own.turns


def _effects(whole: Subject) -> dict[int, float]:
    falls = whole.score - whole.without_messages(whole.positions)
    return dict(zip(whole.positions, falls.tolist(), strict=True))


TYPED = "typed"
MOST_LINES = 400
MOST_TYPED_CHARACTERS = 20_000
# Occlusion scores a message once for each of its words, so its cost grows with the square of this.
LONGEST_MESSAGE = 2_000


def typed_thread(text: str) -> Thread:
    """Return a thread with a message for each line. If every line reads `Name: words`, the names are its authors."""
    lines = [line for line in text.splitlines() if line.strip()]
    if len(lines) > MOST_LINES:
        raise InputError("Type at most {most} lines here; add a longer chat as a file.", most=MOST_LINES)
    rows = [row for row in split_chat(text) if row.author]
    said = (
        [(row.author, row.text) for row in rows]
        if len(rows) == len(lines)
        else [(None, line) for line in lines]
    )
    messages = (Message(id=f"m{at}", author=author, text=words) for at, (author, words) in enumerate(said, 1))
    return Thread(id=TYPED, messages=tuple(messages))


def stored_episodes(case_id: str) -> tuple[Thread, list[range], int]:
    """Return a case's thread, the places of each of its episodes, and the number of the worst."""
    case = load_case(case_id)
    thread = for_the_lab(case.thread)
    if not (episodes := case.assessment.episodes):
        return thread, [range(min(len(thread.messages), MOST_LINES))], 0
    place = {message.id: position for position, message in enumerate(case.thread.messages)}
    places = [range(place[one.first], place[one.last] + 1) for one in episodes]
    return thread, places, episodes.index(case.assessment.worst_episode)


def excerpt_of(thread: Thread, places: range) -> Excerpt:
    """Return the messages at these places as a thread of their own, with the rest around them."""
    messages, start, stop = thread.messages, places.start, places.stop
    return Excerpt(replace(thread, messages=messages[start:stop]), messages[:start], messages[stop:])


def shortened(excerpt: Excerpt) -> Excerpt:
    """Return a copy with no message longer than `LONGEST_MESSAGE`."""
    messages = excerpt.thread.messages
    texts = {at: one.text for at, one in enumerate(messages) if len(one.text) > LONGEST_MESSAGE}
    return replace(
        excerpt, thread=edited(excerpt.thread, texts), cut=frozenset(messages[at].id for at in texts)
    )


def edited(thread: Thread, texts: Mapping[int, str], dropped: Collection[int] = ()) -> Thread:
    """Return a copy with new `texts`, cut at `LONGEST_MESSAGE`, and without the `dropped`. Both go by position."""
    messages = (
        replace(message, text=texts[at][:LONGEST_MESSAGE]) if at in texts else message
        for at, message in enumerate(thread.messages)
        if at not in dropped
    )
    return replace(thread, messages=tuple(messages))

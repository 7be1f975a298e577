"""Looks inside a model as it reads one stretch of a thread."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Self, TypeVar

from engine.assessments import Assessment
from engine.explain import faithfulness
from engine.explain.explanation import Explanation, Line
from engine.explain.faithfulness import Faithfulness
from engine.explain.methods import METHODS, Weights
from engine.explain.subject import LEVELS, Advance, Subject, Word
from engine.models.contract import HeadMaps, MultiHeaded, Scored, Stretch, ThreadGrader
from engine.models.prepared import Prepared, prepare, prepare_thread
from engine.models.registry import MODELS, SPELLING
from engine.models.storage import SavedModel
from engine.services import own_models
from engine.services.scoring import assess_as_one, open_model
from engine.threads import Thread

# The bundled rival of squashing attention.
_SOFTMAX_MODEL = "han"

Kept = TypeVar("Kept")
Progress = Callable[[float], None]


def models_to_inspect() -> list[str]:
    """Every trained model that scores threads or messages, the inbox's first."""
    cards, first = own_models.trained_models(), own_models.inbox_model()
    names = (
        name
        for name, card in cards.items()
        if card.name in MODELS and SPELLING not in MODELS[card.name].tasks
    )
    return sorted(names, key=lambda name: name != first)


def first_rival(language: str) -> str:
    """The softmax model if it knows the language, and else the inbox's own, for a second method."""
    card = own_models.trained_models().get(_SOFTMAX_MODEL)
    return _SOFTMAX_MODEL if card and language in card.languages else own_models.inbox_model()


@dataclass(frozen=True)
class Inspection:
    """One model on one stretch. `memory` keeps results between calls, as numbers and offsets without any text."""

    model: str
    thread: Thread
    memory: dict[Hashable, Any]

    @cached_property
    def saved(self) -> SavedModel:
        return open_model(str(own_models.locate(self.model)))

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
        """What can be explained: the grade, as None, and each message's scores."""
        return [*[None] * isinstance(self.saved.model, ThreadGrader), *self.saved.model.outputs]

    @property
    def has_heads(self) -> bool:
        return isinstance(self.saved.model, MultiHeaded)

    def read(self) -> Self:
        """Scores the stretch now, which otherwise happens when a result is first wanted."""
        _ = self._reading
        return self

    def methods(self, output: str | None) -> list[str]:
        fitting = (name for name, method in METHODS.items() if method.fits(self.saved, output))
        return list(fitting) if output in self.outputs else []

    def can_rank(self, output: str | None) -> bool:
        return output is not None or self.saved.entry.attention

    def ranking(self, output: str | None) -> list[int]:
        """The messages' positions: by that score, or for the grade by their most attended sentence."""
        if output is None:
            peaks = [
                max((one.attention for one in score.sentences or ()), default=0.0)
                for score in self.result.messages
            ]
        else:
            peaks = [scored.probabilities[output] for scored in self._reading[1]]
        return sorted(range(len(peaks)), key=lambda position: -peaks[position])

    def explain(
        self, method: str, output: str | None, positions: Sequence[int], progress: Progress | None = None
    ) -> Explanation:
        """The words of the messages at `positions`, with the explanation's faithfulness over those words."""
        whole = Subject(self.saved.model, Stretch(self._messages, self._reading[1]), positions)
        subjects = [whole] if output is None else [whole.about_message(at, output) for at in positions]
        tested = [subject for subject in subjects if subject.words]
        advance = _counter(progress, len(whole.words) + faithfulness.TRIALS * len(tested))
        parts = [self._weigh_and_test(subject, method, advance) for subject in tested]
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
        )

    def head_maps(self, position: int, rewrite: Callable[[str], str]) -> HeadMaps:
        """Of that message once `rewrite` has hidden what must not be shown."""
        assert isinstance(self.saved.model, MultiHeaded)
        message = self._messages[position]
        return self.saved.model.head_maps(prepare(rewrite(message.original), message.language))

    def on(self, thread: Thread) -> Self:
        return replace(self, thread=thread)

    def _weigh_and_test(
        self, subject: Subject, method: str, advance: Advance
    ) -> tuple[Weights, Faithfulness]:
        about = (subject.output, *subject.positions)
        weights = self._kept(("weights", method, about), lambda: METHODS[method].weigh(subject, advance))
        top = self._kept(
            ("top", method, about), lambda: faithfulness.falls_by(subject, weights.ranks, advance)
        )
        random = self._kept(("random", about), lambda: faithfulness.random_falls(subject, advance))
        return weights, Faithfulness(top, random)

    def _lines(self, position: int, values: Mapping[Word, float], *, weighed: bool) -> list[Line]:
        message, weights = self._messages[position], self.result.messages[position].sentences
        own = [word for word in values if word.position == position]
        return [
            Line(
                message.cleaned.original(*sentence),
                weights[number].attention if weighed and weights else None,
                [(word.span, values[word]) for word in own if word.sentence == number],
            )
            for number, sentence in enumerate(message.sentences)
        ]

    @cached_property
    def _messages(self) -> list[Prepared]:
        return prepare_thread(self.thread)

    @cached_property
    def _reading(self) -> tuple[Assessment, Sequence[Scored]]:
        return self._kept("reading", partial(assess_as_one, self.saved, self.thread))

    @cached_property
    def _key(self) -> int:
        return hash((self.saved.card.version, self.thread.platform, self.thread.messages))

    def _kept(self, what: Hashable, make: Callable[[], Kept]) -> Kept:
        if (key := (self._key, what)) not in self.memory:
            self.memory[key] = make()
        return self.memory[key]


def _counter(progress: Progress | None, total: int) -> Advance:
    done = 0

    def advance(count: int) -> None:
        nonlocal done
        done += count
        if progress:
            progress(done / total)

    return advance


def _effects(whole: Subject) -> dict[int, float]:
    return dict(zip(whole.positions, (whole.score - whole.without_each_message()).tolist(), strict=True))

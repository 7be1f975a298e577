"""Looks inside a model as it reads one stretch of a thread."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.assessments import Assessment, MessageScore
from engine.errors import InputError
from engine.models.contract import MessageScorer, Stretch
from engine.models.prepared import prepare_thread
from engine.services.cases import load_case
from engine.services.scoring import assess, open_model
from engine.threads import Message, Thread

MOST_TYPED_LINES = 400
MOST_TYPED_CHARACTERS = 20_000


@dataclass(frozen=True)
class Explained:
    """`effect` is how far the expected grade, from 0 for none to 3 for serious, falls without the message."""

    position: int
    message: Message
    score: MessageScore
    effect: float


def typed_thread(text: str) -> Thread:
    """One message a line."""
    lines = [line for line in text.splitlines() if line.strip()]
    if len(lines) > MOST_TYPED_LINES:
        raise InputError(
            "Type at most {most} lines here; add a longer chat as a file.", most=MOST_TYPED_LINES
        )
    return Thread(
        id="typed", messages=tuple(Message(id=f"m{at + 1}", text=line) for at, line in enumerate(lines))
    )


def stored_episodes(case_id: str) -> tuple[list[Thread], int]:
    """Each episode of a case as a thread of its own, and the number of the worst."""
    case = load_case(case_id)
    thread, episodes = case.thread, case.assessment.episodes
    if not episodes:
        return [replace(thread, messages=thread.messages[:MOST_TYPED_LINES])], 0
    place = {message.id: position for position, message in enumerate(thread.messages)}
    parts = [
        replace(thread, messages=thread.messages[place[one.first] : place[one.last] + 1]) for one in episodes
    ]
    return parts, episodes.index(case.assessment.worst_episode)


def read_closely(thread: Thread, model: str) -> Assessment:
    return next(assess([thread], model=model, detail="attention"))


def most_attended(result: Assessment) -> list[int]:
    """Positions of the messages, by their most attended sentence."""
    peaks = [max((one.attention for one in score.sentences or ()), default=0.0) for score in result.messages]
    return sorted(range(len(peaks)), key=lambda position: -peaks[position])


def explain(thread: Thread, result: Assessment, positions: Sequence[int], model: str) -> list[Explained]:
    """Attributions are slow, so they are worked out for the chosen messages alone."""
    chosen = replace(thread, messages=tuple(thread.messages[position] for position in positions))
    attributed = next(assess([chosen], model=model, detail="attribution")).messages
    effects = _effects(thread, positions, model)
    return [
        Explained(position, thread.messages[position], _with_words(result.messages[position], own), effect)
        for position, own, effect in zip(positions, attributed, effects, strict=True)
    ]


def _with_words(score: MessageScore, attributed: MessageScore) -> MessageScore:
    """Sentence attention depends on the whole stretch; a message's words don't."""
    if not score.sentences or len(attributed.sentences or ()) != len(score.sentences):
        return score
    pairs = zip(score.sentences, attributed.sentences or (), strict=True)
    return replace(score, sentences=tuple(replace(sentence, words=other.words) for sentence, other in pairs))


def _effects(thread: Thread, positions: Sequence[int], model: str) -> list[float]:
    grader, messages = open_model(model).model, prepare_thread(thread)
    scores = grader.score(messages) if isinstance(grader, MessageScorer) else []
    shorter = [
        Stretch([*messages[:at], *messages[at + 1 :]], [*scores[:at], *scores[at + 1 :]])
        for at in positions
        if len(messages) > 1
    ]
    whole, *rest = (
        float(one.probabilities @ np.arange(4)) for one in grader.grade([Stretch(messages, scores), *shorter])
    )
    return [whole - level for level in rest or [0.0]]

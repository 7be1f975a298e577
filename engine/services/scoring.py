"""Assesses threads with a model. Nothing is stored, and torch is loaded only when there is work."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Literal

import numpy as np

from engine.assessments import Assessment, MessageScore, Reason
from engine.errors import ModelError
from engine.explain.attention import weigh_messages
from engine.models.card import read_card
from engine.models.contract import (
    Embedder,
    Floats,
    Grade,
    MessageScorer,
    Scored,
    Stretch,
    ThreadGrader,
)
from engine.models.corpus import ABUSE
from engine.models.prepared import Prepared, prepare, prepare_thread
from engine.models.registry import SPELLING, entry_for, folder_of
from engine.models.storage import SavedModel, load_model
from engine.text import language_of, thread_language
from engine.threads import Thread
from engine.triage.episodes import cut_episodes
from engine.triage.verdicts import complete, message_scores

Detail = Literal["scores", "attention", "attribution"]

_MESSAGES_AT_ONCE = 1024
# Shorter than this, a line in another alphabet is a smiley or a brand name.
_FOREIGN_CHARACTERS = 12


def assess(
    threads: Sequence[Thread],
    *,
    model: str | None = None,
    detail: Detail = "scores",
    progress: Callable[[int, int], None] | None = None,
) -> Iterator[Assessment]:
    """One assessment per thread, in order. `model` is a name or a folder; `progress` counts messages."""
    return assess_with(open_model(model), threads, detail=detail, progress=progress)


def assess_with(
    saved: SavedModel,
    threads: Sequence[Thread],
    *,
    detail: Detail = "scores",
    progress: Callable[[int, int], None] | None = None,
) -> Iterator[Assessment]:
    total, done = sum(len(thread.messages) for thread in threads), 0

    def advance(count: int) -> None:
        nonlocal done
        done += count
        if progress:
            progress(done, total)

    if not saved.entry.attention:
        detail = "scores"
    for group in _groups(threads):
        jobs = [_begin(saved, thread) for thread in group]
        readable = [job for job in jobs if job.readable]
        advance(sum(len(job.messages) for job in jobs if not job.readable))
        _score(saved, readable, detail != "scores", advance)
        _grade(saved, readable)
        for job in jobs:
            yield _explained(job, detail)


def assess_as_one(saved: SavedModel, thread: Thread) -> tuple[Assessment, Sequence[Scored]]:
    """A thread as a single episode, in all the detail that the model gives, and the scores behind that."""
    job = _begin(saved, thread)
    if job.readable:
        _score(saved, [job], saved.entry.attention, _ignore)
        _grade(saved, [job], cut=False)
    return _explained(job, "attribution" if saved.entry.attention else "scores"), job.scores


def open_model(model: str | None = None) -> SavedModel:
    folder = folder_of(model)
    card = read_card(folder)
    if SPELLING in entry_for(card.name).tasks:
        raise ModelError("{name} scores nothing: it is for `upstander normalize`.", name=card.name)
    return _load(folder, card.version)


def model_version(model: str | None = None) -> str:
    return read_card(folder_of(model)).label


def embed(texts: Sequence[str]) -> Floats:
    """Unit vectors of words or short texts, from the default model's input embeddings."""
    model = open_model().model
    assert isinstance(model, Embedder)
    if not texts:
        return np.zeros((0, 0), dtype=np.float32)
    return model.embed([prepare(text, language_of(text)) for text in texts])


@dataclass
class _Job:
    thread: Thread
    messages: list[Prepared]
    result: Assessment
    scores: list[Scored] = field(default_factory=list)
    grades: list[Grade] = field(default_factory=list)

    @property
    def readable(self) -> bool:
        return self.result.validity != "not_assessed"


@lru_cache(maxsize=3)
def _load(folder: Path, _version: str) -> SavedModel:
    return load_model(folder)


def _ignore(_count: int) -> None:
    pass


def _groups(threads: Sequence[Thread]) -> Iterator[list[Thread]]:
    group: list[Thread] = []
    size = 0
    for thread in threads:
        group.append(thread)
        if (size := size + len(thread.messages)) >= _MESSAGES_AT_ONCE:
            yield group
            group, size = [], 0
    yield group


def _begin(saved: SavedModel, thread: Thread) -> _Job:
    messages = prepare_thread(thread)
    language = thread_language(thread, [message.language for message in messages])
    known = (*saved.card.languages, "und")
    foreign = tuple(
        original.id
        for original, message in zip(thread.messages, messages, strict=True)
        if message.language not in known and len(message.cleaned.text) >= _FOREIGN_CHARACTERS
    )
    result = Assessment(
        id=thread.id,
        model=saved.card.label,
        language=language,
        validity="validated",
        messages=tuple(MessageScore(id=message.id) for message in thread.messages),
    )
    if not any(message.passages[0].text for message in messages):
        result = replace(result, validity="not_assessed", reasons=(Reason(code="no_text", params={}),))
    elif language not in saved.card.languages:
        validity: Literal["unvalidated", "not_assessed"] = (
            "unvalidated" if saved.entry.multilingual else "not_assessed"
        )
        result = replace(result, validity=validity, reasons=(Reason(code=validity, params={}),))
    elif foreign:
        unread = Reason(code="unread_messages", params={"count": len(foreign)}, message_ids=foreign[:20])
        result = replace(result, reasons=(unread,))
    return _Job(thread, messages, result)


def _score(saved: SavedModel, jobs: Sequence[_Job], attention: bool, advance: Callable[[int], None]) -> None:
    waiting = ((job, message) for job in jobs for message in job.messages)
    while batch := list(islice(waiting, 2 * _MESSAGES_AT_ONCE)):
        if isinstance(saved.model, MessageScorer):
            scores = saved.model.score([message for _, message in batch], attention=attention)
            for (job, _), scored in zip(batch, scores, strict=True):
                job.scores.append(scored)
        advance(len(batch))


def _grade(saved: SavedModel, jobs: Sequence[_Job], *, cut: bool = True) -> None:
    if not isinstance(saved.model, ThreadGrader):
        for job in jobs:
            job.result = replace(job.result, messages=message_scores(job.thread, job.scores))
        return
    cuts = [
        cut_episodes(job.thread.messages, [ABUSE in one.strengths for one in job.scores])
        if cut
        else [range(len(job.messages))]
        for job in jobs
    ]
    stretches = [
        Stretch(job.messages[episode.start : episode.stop], job.scores[episode.start : episode.stop])
        for job, episodes in zip(jobs, cuts, strict=True)
        for episode in episodes
    ]
    grades = iter(saved.model.grade(stretches) if stretches else ())
    for job, episodes in zip(jobs, cuts, strict=True):
        job.grades = list(islice(grades, len(episodes)))
        job.result = complete(job.result, job.thread, job.scores, episodes, job.grades)


def _explained(job: _Job, detail: Detail) -> Assessment:
    if detail == "scores" or not job.readable:
        return job.result
    weights = weigh_messages(
        Stretch(job.messages, job.scores), job.grades, attributed=detail == "attribution"
    )
    pairs = zip(job.result.messages, weights, strict=True)
    return replace(job.result, messages=tuple(replace(score, sentences=own) for score, own in pairs))

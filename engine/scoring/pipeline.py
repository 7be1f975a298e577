"""Assesses threads with a model. Nothing is stored, and torch loads only with a model that needs it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np

from engine.assessments import (
    DANGER_CUES,
    Assessment,
    Episode,
    MessageScore,
    Reason,
    SentenceWeight,
    WordWeight,
)
from engine.errors import ModelError
from engine.models.base import (
    ABUSE,
    CUE_OUTPUTS,
    ConversationGrader,
    Embedder,
    EpisodeInput,
    Floats,
    Grade,
    InContext,
    MessageScorer,
    Prepared,
    Scored,
    ThreadGrader,
    prepare,
    prepare_thread,
)
from engine.models.card import Card, read_card
from engine.models.registry import SPELLING, entry_for, folder_of
from engine.models.storage import SavedModel, load_model
from engine.progress import UNCOUNTED, Progress, StepCounter
from engine.scoring.episodes import cut_episodes
from engine.scoring.patterns import with_lasting_target, with_stances
from engine.scoring.priority import POLICY, judge, likeliest, priority_of
from engine.text import language_of, thread_language, word_spans
from engine.text.turns import turns_of
from engine.threads import SEVERITIES, Thread, is_crowd

if TYPE_CHECKING:
    from engine.readers import ParsedFile


def weigh_messages(
    episode: EpisodeInput, grades: Sequence[Grade], *, attributed: bool
) -> Iterator[tuple[SentenceWeight, ...]]:
    """Yield each message's sentence and word weights. `grades` cover the messages in order, if there are any."""
    sentences = [weights for grade in grades for weights in grade.attention or ()]
    words = [weights for grade in grades for weights in grade.word_attention or ()]
    for at, message in enumerate(episode.messages):
        attention = words[at] if words else episode.scores[at].attention
        assert attention is not None
        contribution = episode.scores[at].contribution if attributed and episode.scores else None
        yield weigh_sentences(message, sentences[at] if sentences else None, attention, contribution)


def weigh_sentences(
    message: Prepared, sentence_attention: Floats | None, attention: Floats, attribution: Floats | None = None
) -> tuple[SentenceWeight, ...]:
    """Return a message's sentences and words with their weights.

    `attention` and `attribution` are per cleaned character: a word takes their largest and their sum.

    A sentence without a weight of its own takes its strongest word's.
    """
    cleaned = message.cleaned
    sentences = []
    for at, sentence in enumerate(message.sentences):
        words = []
        for start, end in word_spans(cleaned.text, sentence, message.language):
            first, last = cleaned.original(start, end)
            push = None if attribution is None else float(attribution[start:end].sum())
            words.append(
                WordWeight(
                    start=first, end=last, attention=float(attention[start:end].max()), attribution=push
                )
            )
        first, last = cleaned.original(*sentence)
        weight = attention[slice(*sentence)].max() if sentence_attention is None else sentence_attention[at]
        sentences.append(SentenceWeight(start=first, end=last, attention=float(weight), words=tuple(words)))
    return tuple(sentences)


def complete(
    start: Assessment,
    thread: Thread,
    scores: Sequence[Scored],
    episodes: Sequence[range],
    grades: Sequence[Grade],
) -> Assessment:
    """Join the messages' scores and the episodes' grades into a verdict.

    `start` names the thread, the model and the language, and holds any reasons about the language.
    """
    messages = list(message_scores(thread, scores) if scores else start.messages)
    graded = []
    for episode, grade in zip(episodes, grades, strict=True):
        for offset, at in enumerate(episode):
            if grade.in_context:
                messages[at] = _in_context(messages[at].id, scores[at], grade.in_context[offset])
            elif grade.abuse is not None:
                messages[at] = replace(messages[at], abuse=float(grade.abuse[offset]))
        own = messages[episode.start : episode.stop]
        probabilities = dict(zip(SEVERITIES, grade.probabilities.tolist(), strict=True))
        severity = grade.severity or likeliest(probabilities)
        priority = priority_of(severity, probabilities, own, {cue for one in own for cue in one.urgent_cues})
        graded.append(
            (Episode(first=own[0].id, last=own[-1].id, severity=severity, priority=priority), probabilities)
        )
    if len(grades) > 1 and grades[0].in_context:
        messages = list(with_lasting_target(thread, messages))
    _, worst = max(graded, key=lambda pair: (SEVERITIES.index(pair[0].severity), pair[0].priority))
    cut = tuple(
        episode.first for (episode, _), grade in zip(graded, grades, strict=True) if grade.content_cut
    )
    unread = sum(grade.unread for grade in grades) + len(cut)
    cut_short = [Reason(code="cut_short", params={"count": unread}, message_ids=cut)] if unread else []
    return judge(
        thread,
        replace(
            start,
            messages=tuple(messages),
            probabilities=worst,
            episodes=tuple(episode for episode, _ in graded),
            reasons=(*cut_short, *start.reasons),
        ),
    )


def _in_context(message_id: str, scored: Scored, context: InContext) -> MessageScore:
    revised = replace(
        scored, probabilities={**scored.probabilities, **context.probabilities}, strengths=context.strengths
    )
    return replace(_message_score(message_id, revised), stance=context.stance, aimed_at=context.aimed_at)


def message_scores(thread: Thread, scores: Sequence[Scored]) -> tuple[MessageScore, ...]:
    """Return the messages' scores by their own words."""
    return tuple(_message_score(one.id, scored) for one, scored in zip(thread.messages, scores, strict=True))


def _message_score(message_id: str, scored: Scored) -> MessageScore:
    known = {cue: output for cue, output in CUE_OUTPUTS.items() if output in scored.probabilities}
    cues = tuple(cue for cue, output in known.items() if output in scored.strengths)
    apart = (ABUSE, *known.values())
    return MessageScore(
        id=message_id,
        abuse=scored.probabilities.get(ABUSE),
        flagged=ABUSE in scored.strengths if ABUSE in scored.probabilities else None,
        cues=cues if known else None,
        urgent_cues=tuple(cue for cue in cues if cue in DANGER_CUES and scored.strengths[known[cue]] >= 1),
        labels={name: chance for name, chance in scored.probabilities.items() if name not in apart} or None,
        behaviours=scored.behaviours,
    )


Detail = Literal["scores", "attention", "attribution"]

_MESSAGES_AT_ONCE = 1024
# Shorter than this, a line in another alphabet is a smiley or a brand name.
_FOREIGN_CHARACTERS = 12


def assess(
    threads: Sequence[Thread],
    *,
    model: str | None = None,
    detail: Detail = "scores",
    progress: Progress | None = None,
) -> Iterator[Assessment]:
    """Yield one assessment per thread, in order. `model` is a name or a folder; `progress` counts messages."""
    return assess_with(open_model(model), threads, detail=detail, progress=progress)


def assess_with(
    saved: SavedModel,
    threads: Sequence[Thread],
    *,
    detail: Detail = "scores",
    progress: Progress | None = None,
) -> Iterator[Assessment]:
    """Yield one assessment per thread, by a model that is already open."""
    counter = StepCounter(progress, sum(len(thread.messages) for thread in threads))
    if not saved.entry.attention:
        detail = "scores"
    for group in _groups(threads):
        jobs = [_begin(saved, thread) for thread in group]
        readable = [job for job in jobs if job.readable]
        counter.advance(sum(len(job.messages) for job in jobs if not job.readable))
        _score(saved, readable, detail != "scores", counter)
        _grade(saved, readable)
        for job in jobs:
            yield _explained(job, detail)


def assess_as_one(
    saved: SavedModel, thread: Thread, episode: EpisodeInput
) -> tuple[Assessment, Sequence[Scored]]:
    """Return a thread's assessment as a single episode, in all the model's detail, and the scores behind it.

    `episode` has its messages and turns, which may have been cut from a longer thread's.
    """
    job = replace(_begin(saved, thread), messages=list(episode.messages), is_crowd=not episode.turns)
    if job.readable:
        _score(saved, [job], saved.entry.attention, UNCOUNTED)
        if isinstance(saved.model, ThreadGrader):
            job.grades = saved.model.grade([replace(episode, scores=job.scores)])
            job.result = complete(job.result, thread, job.scores, [range(len(job.messages))], job.grades)
        else:
            _grade(saved, [job])
    return _explained(job, "attribution" if saved.entry.attention else "scores"), job.scores


def open_model(model: str | None = None) -> SavedModel:
    """Load a model by name or folder, or else the default one. The last few stay loaded."""
    folder = folder_of(model)
    card = read_card(folder)
    if SPELLING in entry_for(card.name).tasks:
        raise ModelError("{name} scores nothing: it is for `upstander normalize`.", name=card.name)
    return _load(folder, card.version)


def model_version(model: str | None = None) -> str:
    """Return the version that this model's scores would be stored under."""
    return version_of(read_card(folder_of(model)))


def version_of(card: Card) -> str:
    """Return `name@weights.policy`, which changes whenever a thread could be judged differently."""
    return f"{card.label}.{POLICY}"


def embed(texts: Sequence[str]) -> Floats:
    """Return unit vectors of words or short texts, from the default model's input embeddings."""
    model = open_model().model
    assert isinstance(model, Embedder)
    if not texts:
        return np.zeros((0, 0), dtype=np.float32)
    return model.embed([prepare(text, language_of(text)) for text in texts])


def with_behaviours(thread: Thread, assessment: Assessment) -> Assessment:
    """Give a crowd's comments the default model's behaviours, if the model that scored them gave none."""
    scores = assessment.messages
    is_complete = all(one.behaviours is not None for one in scores)
    if is_complete or assessment.validity == "not_assessed" or not is_crowd(thread):
        return assessment
    job = _ThreadScoring(thread, prepare_thread(thread), assessment, is_crowd=True)
    _score(open_model(), [job], False, UNCOUNTED)
    pairs = zip(scores, job.scores, strict=True)
    return replace(assessment, messages=tuple(replace(one, behaviours=new.behaviours) for one, new in pairs))


@dataclass
class _ThreadScoring:
    thread: Thread
    messages: list[Prepared]
    result: Assessment
    is_crowd: bool
    scores: list[Scored] = field(default_factory=list)
    grades: list[Grade] = field(default_factory=list)

    @property
    def readable(self) -> bool:
        return self.result.validity != "not_assessed"


@lru_cache(maxsize=3)
def _load(folder: Path, _version: str) -> SavedModel:
    return load_model(folder)


def _groups(threads: Sequence[Thread]) -> Iterator[list[Thread]]:
    group: list[Thread] = []
    size = 0
    for thread in threads:
        group.append(thread)
        if (size := size + len(thread.messages)) >= _MESSAGES_AT_ONCE:
            yield group
            group, size = [], 0
    yield group


def foreign_places(card: Card, messages: Sequence[Prepared]) -> list[int]:
    """Return the places of the messages that are in a language which the model doesn't know."""
    known = (*card.languages, "und")
    return [
        at
        for at, message in enumerate(messages)
        if message.language not in known and len(message.cleaned.text) >= _FOREIGN_CHARACTERS
    ]


def _begin(saved: SavedModel, thread: Thread) -> _ThreadScoring:
    messages = prepare_thread(thread)
    language = thread_language(thread, [message.language for message in messages])
    foreign = tuple(thread.messages[at].id for at in foreign_places(saved.card, messages))
    result = Assessment(
        id=thread.id,
        model=version_of(saved.card),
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
    return _ThreadScoring(thread, messages, result, is_crowd(thread))


def _score(saved: SavedModel, jobs: Sequence[_ThreadScoring], attention: bool, counter: StepCounter) -> None:
    waiting = ((job, message) for job in jobs for message in job.messages)
    while batch := list(islice(waiting, 2 * _MESSAGES_AT_ONCE)):
        if isinstance(saved.model, MessageScorer):
            scores = saved.model.score([message for _, message in batch], attention=attention)
            crowd = [at for at, (job, _) in enumerate(batch) if job.is_crowd]
            shown = _behaviours(saved, [batch[at][1] for at in crowd], [scores[at] for at in crowd])
            for at, behaviours in zip(crowd, shown, strict=True):
                # Only a chat's grader reads the vectors, which would take 100 MB for 100,000 comments.
                scores[at] = replace(scores[at], vector=None, margins=None, behaviours=behaviours)
            for (job, _), scored in zip(batch, scores, strict=True):
                job.scores.append(scored)
        counter.advance(len(batch))


def _behaviours(
    saved: SavedModel, messages: Sequence[Prepared], scores: Sequence[Scored]
) -> Sequence[Mapping[str, float] | None]:
    return saved.behaviours.predict(messages, scores) if saved.behaviours else [None] * len(messages)


def episode_input(thread: Thread, messages: Sequence[Prepared], scores: Sequence[Scored]) -> EpisodeInput:
    """Return a whole thread as a grader reads it. Only a chat has turns: a crowd and a lone message have none."""
    return EpisodeInput(messages, scores, () if len(messages) == 1 or is_crowd(thread) else turns_of(thread))


def _grade(saved: SavedModel, jobs: Sequence[_ThreadScoring]) -> None:
    if not isinstance(saved.model, ThreadGrader):
        for job in jobs:
            job.result = replace(
                job.result, messages=with_stances(job.thread, message_scores(job.thread, job.scores))
            )
        return
    in_context = isinstance(saved.model, ConversationGrader) and saved.model.reads_conversations
    cuts = [
        cut_episodes(job.thread, [ABUSE in one.strengths for one in job.scores], in_context=in_context)
        for job in jobs
    ]
    wholes = (episode_input(job.thread, job.messages, job.scores) for job in jobs)
    inputs = [whole.only(one) for whole, episodes in zip(wholes, cuts, strict=True) for one in episodes]
    grades = iter(saved.model.grade(inputs) if inputs else ())
    for job, episodes in zip(jobs, cuts, strict=True):
        job.grades = list(islice(grades, len(episodes)))
        job.result = complete(job.result, job.thread, job.scores, episodes, job.grades)
        if in_context and any(message.forwarded_from is not None for message in job.thread.messages):
            _set_forwards_apart(saved, job)


def _set_forwards_apart(saved: SavedModel, job: _ThreadScoring) -> None:
    """Score each forward by its own words, and the rest without the forwards.

    A forward comes from another conversation. Read as part of this one, its "you" would be someone who is here,
    and whoever answers it would seem to join in.
    """
    own = [at for at, message in enumerate(job.thread.messages) if message.forwarded_from is None]
    rest = replace(
        job,
        thread=replace(job.thread, messages=tuple(job.thread.messages[at] for at in own)),
        messages=[job.messages[at] for at in own],
        scores=[job.scores[at] for at in own],
    )
    _grade(saved, [rest] if own else [])
    scores = list(message_scores(job.thread, job.scores))
    for at, score in zip(own, rest.result.messages, strict=False):
        scores[at] = score
    job.result = judge(job.thread, replace(job.result, messages=tuple(scores)))


def _explained(job: _ThreadScoring, detail: Detail) -> Assessment:
    if detail == "scores" or not job.readable:
        return job.result
    weights = weigh_messages(
        EpisodeInput(job.messages, job.scores), job.grades, attributed=detail == "attribution"
    )
    pairs = zip(job.result.messages, weights, strict=True)
    return replace(job.result, messages=tuple(replace(score, sentences=own) for score, own in pairs))


def assess_the_rest(
    threads: Sequence[Thread],
    files: Iterable["ParsedFile"],
    *,
    model: str | None,
    detail: Detail = "scores",
    progress: Progress | None = None,
) -> Iterator[Assessment]:
    """Yield each thread's assessment: from `files` if they have one for the very same messages, or else a new one."""
    brought = defaultdict(list)
    for file in files:
        for thread, assessment in zip(file.threads, file.assessments, strict=False):
            brought[thread.id].append((thread.messages, assessment))
    known = [
        next((one for messages, one in brought[thread.id] if messages == thread.messages), None)
        for thread in threads
    ]
    rest = [thread for thread, one in zip(threads, known, strict=True) if one is None]
    scored = assess(rest, model=model, detail=detail, progress=progress) if rest else iter(())
    return (one or next(scored) for one in known)

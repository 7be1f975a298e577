"""Adapts a trained hierarchy to an organisation's own labels, without forgetting what it knew.

The encoder and the heads of the cues and the six labels are frozen. What moves, each part by a penalised step, is
the n-grams' evidence of abuse, the conversation level's flags and its attention to them, and the two layers that
grade crowds and chats. Each part also rehearses its earlier answers to bundled messages or chats, in every language.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from random import Random
from typing import Any

import numpy as np
import torch
from scipy import optimize, special
from torch import Tensor, nn

from engine.models.base import ABUSE, EpisodeInput, Example, Floats, Prepared, Scored, prepare, prepare_thread
from engine.models.hsan.calibration import NGRAMS, mix_heads
from engine.models.hsan.conversation import JUDGED, ConversationLevel
from engine.models.hsan.conversation_network import batch_of, network_of
from engine.models.hsan.model import Hierarchy
from engine.models.hsan.scorer import Scorer, read_passages
from engine.models.hsan.summary_grader import SummaryGrader
from engine.models.layers import SquashingAttention
from engine.progress import Progress, part_of
from engine.scoring.episodes import cut_episodes
from engine.scoring.pipeline import episode_input
from engine.threads import SEVERITIES, Thread

REHEARSED_LINES = 2000
REHEARSED_CHATS = 150

_REHEARSED_THREADS = 200
_MOST_UNLABELLED = 2000
_FOLDS = 3
_TAUGHT_SHARE = 0.02
_AT_ONCE = 250


@dataclass(frozen=True)
class Restraint:
    """How a step is held back: a rehearsed row's weight beside a labelled one's, and the penalty on its square."""

    rehearsal: float
    penalty: float


WORDS, GRADES = Restraint(1.0, 0.02), Restraint(0.05, 1.0)
FLAGS_IN_CHATS, GRADES_OF_CHATS = Restraint(0.1, 0.3), Restraint(0.2, 0.3)


@dataclass(frozen=True)
class _Rows:
    """What a linear part reads [rows, features], and the logits that it gives now [rows, classes]."""

    features: Any
    logits: Floats


@dataclass(frozen=True)
class _Lesson:
    """A scored episode, with its grade and each message's flag where a person gave one. The rest is rehearsed."""

    episode: EpisodeInput
    grade: int | None = None
    flags: Sequence[bool | None] = ()


def fine_tune(
    model: Hierarchy,
    threads: Sequence[Thread],
    episodes: Sequence[range],
    school: Sequence[Example],
    chats: Sequence[Thread],
    seed: int,
    progress: Progress,
) -> Hierarchy:
    """Return a copy of the model that has learned the threads' grades and their messages' labels.

    `episodes` has the part of each thread that its severity, if it has one, speaks of. The `school` messages and
    the `chats` are there to be rehearsed.
    """
    random = Random(seed)
    prepared = [prepare_thread(thread) for thread in threads]
    own = [
        (message, original.abusive, number % _FOLDS)
        for number, thread in enumerate(threads)
        for original, message in zip(thread.messages, prepared[number], strict=True)
    ]
    unlabelled = [row for row in own if row[1] is None]
    lines = [
        prepare(one.text, one.language) for one in random.sample(school, min(len(school), REHEARSED_LINES))
    ]
    messages, labels, folds = zip(
        *(row for row in own if row[1] is not None),
        *random.sample(unlabelled, min(len(unlabelled), _MOST_UNLABELLED)),
        *((line, None, -1) for line in lines),
        strict=True,
    )
    rows = _message_rows(model.scorer, messages, part_of(progress, 0, 0.4, 1))

    taught = _taught_languages([message for message, label, _ in own if label is not None])
    foreign = model.scorer.ngrams.features(
        ["", *(line.cleaned.text for line in lines if line.language not in taught)]
    )

    def scorer_without(fold: int | None) -> Scorer:
        # The fold's rows go altogether. Rehearsed, they would keep their old scores, which new messages don't.
        kept = [at for at, own_fold in enumerate(folds) if own_fold != fold]
        others = _Rows(rows.features[kept], rows.logits[kept])
        return _with_words_shifted(model.scorer, others, [labels[at] for at in kept], foreign.indices)

    # As in training, the upper levels learn from the scores of messages whose own labels were not seen.
    lessons: list[_Lesson] = []
    for fold in range(_FOLDS):
        scorer = scorer_without(fold)
        for number in range(fold, len(threads), _FOLDS):
            lessons += _lessons(scorer, threads[number], prepared[number], episodes[number])
            progress(0.4 + 0.4 * (fold + number / len(threads)) / _FOLDS, 1)
    in_chats = [lesson for lesson in lessons if model.conversation and lesson.episode.turns]
    in_crowds = [lesson for lesson in lessons if not (model.conversation and lesson.episode.turns)]

    scorer, conversation = scorer_without(None), model.conversation
    assert isinstance(model.sentences, SummaryGrader)
    sentences = _with_sentences_shifted(
        model.sentences, in_crowds, _made_up_threads(model.score(lines), random)
    )
    if conversation and in_chats:
        for chat in random.sample(chats, min(len(chats), REHEARSED_CHATS)):
            read = prepare_thread(chat)
            in_chats.append(_Lesson(episode_input(chat, read, scorer.score(read))))
        progress(0.9, 1)
        conversation = _with_conversation_shifted(conversation, in_chats)
    return type(model)(scorer, sentences, model.crowd_context, conversation)


def _lessons(
    scorer: Scorer, thread: Thread, messages: Sequence[Prepared], graded: range
) -> Iterator[_Lesson]:
    """Yield the thread's `graded` episode if it has a severity, and each episode of a chat that has labels."""
    whole, flags = episode_input(thread, messages, ()), [message.abusive for message in thread.messages]

    def scored(places: range) -> EpisodeInput:
        part = whole.only(places)
        return replace(part, scores=scorer.score(part.messages))

    if thread.severity:
        yield _Lesson(scored(graded), grade=SEVERITIES.index(thread.severity))
    for places in cut_episodes(thread, list(map(bool, flags)), in_context=True) if whole.turns else ():
        if any(flags[at] is not None for at in places):
            yield _Lesson(scored(places), flags=[flags[at] for at in places])


def _taught_languages(labelled: Sequence[Prepared]) -> set[str]:
    """Return the languages whose n-grams may move. A stray or misread message teaches too little for that."""
    counts = Counter(message.language for message in labelled)
    return {language for language, count in counts.items() if count >= _TAUGHT_SHARE * len(labelled)}


def _message_rows(scorer: Scorer, messages: Sequence[Prepared], progress: Progress) -> _Rows:
    """Return a row for each message's worst passage, with the log-odds counted from the threshold for a flag."""
    passages = [passage for message in messages for passage in message.passages]
    odds, scales = [], []
    for start in range(0, len(passages), _AT_ONCE):
        progress(start, len(passages))
        batch = passages[start : start + _AT_ONCE]
        signals = read_passages(scorer.words, scorer.ngrams, batch, scorer.outputs)
        calibration = scorer.calibration
        languages = calibration.rows([passage.language for passage in batch])
        heads = calibration.logits(signals.values, languages)
        odds += list(mix_heads(heads, signals.shares)[:, 0] - calibration.shown[languages, 0])
        scales += list(mix_heads(calibration.blend[languages, :, NGRAMS], signals.shares)[:, :1])
    ends = np.cumsum([len(message.passages) for message in messages])
    worst = [start + int(np.argmax(odds[start:end])) for start, end in zip([0, *ends], ends, strict=False)]
    features = scorer.ngrams.features([passages[at].text for at in worst]).multiply(np.array(scales)[worst])
    return _Rows(features.tocsr(), np.stack([np.zeros(len(worst)), np.array(odds)[worst]], axis=1))


def _with_words_shifted(scorer: Scorer, rows: _Rows, labels: Sequence[bool | None], spared: Any) -> Scorer:
    """Return the scorer with the labelled messages' n-grams moved, but for the `spared` of other languages."""
    labelled = rows.features[[at for at, label in enumerate(labels) if label is not None]]
    columns = np.setdiff1d(labelled.indices, spared)
    step = _step(replace(rows, features=rows.features[:, columns]), labels, WORDS)
    domains = scorer.calibration.blend.shape[1] - len(scorer.outputs) + 1
    weights = scorer.ngrams.weights.copy()
    weights[:domains, columns] += step[:, 1] - step[:, 0]
    return replace(scorer, ngrams=replace(scorer.ngrams, weights=weights))


def _made_up_threads(lines: Sequence[Scored], random: Random) -> list[list[Scored]]:
    """Return crowds from calm to a pile-on, so that the grades which the cases lack are still given."""
    threads = []
    for _ in range(_REHEARSED_THREADS):
        share = random.random() ** 2
        probabilities = [share if ABUSE in line.strengths else 1 - share for line in lines]
        threads.append(random.choices(lines, probabilities, k=random.randint(5, 80)))
    return threads


def _with_sentences_shifted(
    grader: SummaryGrader, lessons: Sequence[_Lesson], rehearsed: Sequence[Sequence[Scored]]
) -> SummaryGrader:
    """Return a copy of the sentence level that has learned the lessons' grades."""
    graded = [lesson for lesson in lessons if lesson.grade is not None]
    threads = [
        [one.evidence for one in scores] for scores in (*(one.episode.scores for one in graded), *rehearsed)
    ]
    rows = _Rows(
        np.pad(grader.features(threads), ((0, 0), (0, 1)), constant_values=1), grader.read(threads)[0]
    )
    step = _step(rows, [*(lesson.grade for lesson in graded), *[None] * len(rehearsed)], GRADES)
    changes = {"classify.weight": step[:-1].T, "classify.bias": step[-1]}
    return SummaryGrader({name: array + changes.get(name, 0) for name, array in grader.weights.items()})


@torch.no_grad()
def _with_conversation_shifted(level: ConversationLevel, lessons: Sequence[_Lesson]) -> ConversationLevel:
    """Return a copy of the conversation level that has learned the lessons' flags and grades.

    The n-grams' step reaches this level too, but isn't enough: the level often overrules a word that it
    takes for harmless.
    """
    shifted, abuse = network_of(level), JUDGED.index(ABUSE)
    flagged = [lesson for lesson in lessons if lesson.grade is None]
    flags = [flag for one in flagged for flag in one.flags or [None] * len(one.episode.messages)]
    if any(flag is not None for flag in flags):
        with _inputs_of(shifted.correct) as states:
            margins = (
                torch.cat([shifted(batch_of([one.episode])[0]).judged[0] for one in flagged]) - shifted.shown
            )
        rows = _linear_rows(states, nn.functional.pad(margins[:, [abuse]], (1, 0)))
        step = torch.from_numpy(_step(rows, flags, FLAGS_IN_CHATS)).diff()[:, 0]
        shifted.correct.weight[abuse] += step[:-1]
        shifted.correct.bias[abuse] += step[-1]
        _shift_attention(shifted.attend, torch.cat(states), flags)

    graded = [lesson for lesson in lessons if not lesson.flags]
    grades = [one.grade for one in graded]
    if any(grade is not None for grade in grades):
        with _inputs_of(shifted.classify) as pooled:
            logits = torch.cat([shifted(batch_of([one.episode])[0]).grades for one in graded])
        step = torch.from_numpy(_step(_linear_rows(pooled, logits), grades, GRADES_OF_CHATS))
        shifted.classify.weight.add_(step[:-1].T)
        shifted.classify.bias.add_(step[-1])
    return shifted.for_scoring()


@torch.enable_grad()
def _shift_attention(attend: SquashingAttention, states: Tensor, flags: Sequence[bool | None]) -> None:
    """Move the attention, in place, to rest on flagged messages. A grade can only learn from those it rests on."""
    known = torch.tensor([flag is not None for flag in flags])
    wanted = torch.tensor([float(bool(flag)) for flag in flags]).where(
        known, attend(states).detach().sigmoid()
    )
    weights = torch.where(known, 1.0, FLAGS_IN_CHATS.rehearsal)
    moving = attend.project.weight.requires_grad_()
    start, optimiser = (
        moving.detach().clone(),
        torch.optim.LBFGS([moving], max_iter=100, line_search_fn="strong_wolfe"),
    )

    def loss() -> Tensor:
        optimiser.zero_grad()
        misses = nn.functional.binary_cross_entropy_with_logits(
            attend(states), wanted, weights, reduction="sum"
        )
        total = misses + FLAGS_IN_CHATS.penalty * (moving - start).square().sum() / 2
        total.backward()
        return total

    optimiser.step(loss)
    moving.requires_grad_(False)


@contextmanager
def _inputs_of(layer: nn.Module) -> Iterator[list[Tensor]]:
    """Collect what a layer reads, as [rows, features] for each call."""
    read: list[Tensor] = []
    with layer.register_forward_pre_hook(lambda _, inputs: read.append(inputs[0].flatten(0, -2))):
        yield read


def _linear_rows(inputs: list[Tensor], logits: Tensor) -> _Rows:
    """Return a linear layer's rows. The last feature is the constant that its bias multiplies."""
    return _Rows(nn.functional.pad(torch.cat(inputs), (0, 1), value=1).numpy(), logits.numpy())


def _step(rows: _Rows, labels: Sequence[int | None], restraint: Restraint) -> Floats:
    """Return the change [features, classes] that fits the labels, each class alike, and spares other rows."""
    known = np.array([label is not None for label in labels])
    shape = rows.features.shape[1], rows.logits.shape[1]
    if not (known.any() and shape[0]):
        return np.zeros(shape, dtype=np.float32)
    classes = np.array([label for label in labels if label is not None], dtype=int)
    targets, weights = special.softmax(rows.logits, axis=1), np.full(len(known), restraint.rehearsal, float)
    targets[known] = np.eye(shape[1])[classes]
    weights[known] = len(classes) / len(set(classes)) / np.bincount(classes)[classes]

    def loss(flat: Floats) -> tuple[float, Floats]:
        logs = special.log_softmax(rows.logits + rows.features @ flat.reshape(shape), axis=1)
        gradient = rows.features.T @ (weights[:, None] * (np.exp(logs) - targets))
        penalty = restraint.penalty * flat
        return penalty @ flat / 2 - weights @ (targets * logs).sum(axis=1), gradient.ravel() + penalty

    found = optimize.minimize(
        loss, np.zeros(shape).ravel(), jac=True, method="L-BFGS-B", options={"maxiter": 100}
    )
    return found.x.reshape(shape).astype(np.float32)

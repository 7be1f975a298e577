"""Adapts a trained hierarchy to an organisation's own labels, without forgetting what it knew.

The encoder, the attention and every output but `abuse` are frozen, so the cues and the six labels stay as they were.
Two linear parts move, each by a penalised step: the n-grams' evidence of abuse, and the layer that grades. Both also
rehearse their own earlier answers to the bundled school messages, in every language.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from random import Random
from typing import Any

import numpy as np
import torch
from scipy import optimize, special

from engine.models.base import ABUSE, Example, Floats, Prepared, Scored, prepare, prepare_thread
from engine.models.hsan.calibration import NGRAMS, mix_heads
from engine.models.hsan.model import Hierarchy
from engine.models.hsan.scorer import Scorer, read_passages
from engine.models.hsan.sentence_level import SentenceNetwork
from engine.threads import SEVERITIES, Thread

REHEARSED_LINES = 2000

_REHEARSED_THREADS = 200
_MOST_UNLABELLED = 2000
_FOLDS = 3
_TAUGHT_SHARE = 0.02
_AT_ONCE = 250


@dataclass(frozen=True)
class Restraint:
    """Beside one labelled row: the weight of a rehearsed one, and the penalty on the squared step."""

    rehearsal: float
    penalty: float


WORDS, GRADES = Restraint(1.0, 0.02), Restraint(0.05, 1.0)


@dataclass(frozen=True)
class _Rows:
    """What a linear part reads [rows, features], and the logits that it gives now [rows, classes]."""

    features: Any
    logits: Floats


def fine_tune(
    model: Hierarchy,
    threads: Sequence[Thread],
    episodes: Sequence[range],
    school: Sequence[Example],
    seed: int,
    progress: Callable[[float], None],
) -> Hierarchy:
    """`episodes` has the stretch of each thread that its severity, if it has one, speaks of. `progress` goes to 1."""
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
    rows = _message_rows(model.scorer, messages, lambda share: progress(share / 2))

    taught = _taught_languages([message for message, label, _ in own if label is not None])
    foreign = model.scorer.ngrams.features(
        ["", *(line.cleaned.text for line in lines if line.language not in taught)]
    )

    def scorer_without(fold: int | None) -> Scorer:
        # The fold's rows go altogether. Rehearsed, they would keep their old scores, which new messages don't.
        kept = [at for at, own_fold in enumerate(folds) if own_fold != fold]
        others = _Rows(rows.features[kept], rows.logits[kept])
        return _with_words_shifted(model.scorer, others, [labels[at] for at in kept], foreign.indices)

    # As in training, the grade learns from the scores of messages whose own labels were not seen.
    graded: list[tuple[Sequence[Scored], int | None]] = []
    for fold in range(_FOLDS):
        scorer = scorer_without(fold)
        for number in range(fold, len(threads), _FOLDS):
            if severity := threads[number].severity:
                stretch = [prepared[number][at] for at in episodes[number]]
                graded.append((scorer.score(stretch), SEVERITIES.index(severity)))
                progress(0.5 + 0.4 * len(graded) / len(threads))
    graded += [(thread, None) for thread in _made_up_threads(model.score(lines), random)]
    return type(model)(scorer_without(None), _with_grades_shifted(model.sentences, graded), model.company)


def _taught_languages(labelled: Sequence[Prepared]) -> set[str]:
    """A stray message, or one whose language was misread, teaches too little to let that language's n-grams move."""
    counts = Counter(message.language for message in labelled)
    return {language for language, count in counts.items() if count >= _TAUGHT_SHARE * len(labelled)}


def _message_rows(scorer: Scorer, messages: Sequence[Prepared], progress: Callable[[float], None]) -> _Rows:
    """Of each message's worst passage, with the log-odds counted from the threshold for a flag."""
    passages = [passage for message in messages for passage in message.passages]
    odds, scales = [], []
    for start in range(0, len(passages), _AT_ONCE):
        progress(start / len(passages))
        batch = passages[start : start + _AT_ONCE]
        signals = read_passages(scorer.network, scorer.ngrams, batch, scorer.outputs)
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
    """Only the n-grams of labelled messages move, and of those not the `spared`, which other languages share."""
    labelled = rows.features[[at for at, label in enumerate(labels) if label is not None]]
    columns = np.setdiff1d(labelled.indices, spared)
    step = _step(replace(rows, features=rows.features[:, columns]), labels, WORDS)
    registers = scorer.calibration.blend.shape[1] - len(scorer.outputs) + 1
    weights = scorer.ngrams.weights.copy()
    weights[:registers, columns] += step[:, 1] - step[:, 0]
    return replace(scorer, ngrams=replace(scorer.ngrams, weights=weights))


def _made_up_threads(lines: Sequence[Scored], random: Random) -> list[list[Scored]]:
    """From calm to a pile-on, so that the grades which the organisation's cases lack are still given."""
    threads = []
    for _ in range(_REHEARSED_THREADS):
        share = random.random() ** 2
        chances = [share if ABUSE in line.strengths else 1 - share for line in lines]
        threads.append(random.choices(lines, chances, k=random.randint(5, 80)))
    return threads


@torch.no_grad()
def _with_grades_shifted(
    network: SentenceNetwork, threads: Sequence[tuple[Sequence[Scored], int | None]]
) -> SentenceNetwork:
    shifted, read = deepcopy(network), []
    with shifted.classify.register_forward_pre_hook(lambda _, inputs: read.append(inputs[0])):
        for scores, _ in threads:
            shifted([[one.evidence for one in scores]])
    pooled = torch.cat(read)
    rows = _Rows(np.hstack([pooled.numpy(), np.ones((len(pooled), 1))]), network.classify(pooled).numpy())
    step = torch.from_numpy(_step(rows, [grade for _, grade in threads], GRADES))
    shifted.classify.weight.add_(step[:-1].T)
    shifted.classify.bias.add_(step[-1])
    return shifted


def _step(rows: _Rows, labels: Sequence[int | None], restraint: Restraint) -> Floats:
    """The change [features, classes] that fits the labels, with classes weighted alike, and spares other rows."""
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

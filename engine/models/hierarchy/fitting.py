"""Trains both levels of the hierarchy, the upper one on scores that the lower one gave to unseen threads."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from tqdm import tqdm

from engine.models.contract import Floats
from engine.models.corpus import ABUSE, SECOND_READING, Corpus, Example, MessageSet
from engine.models.hierarchy.calibration import Calibration, fit_calibration, language_rows
from engine.models.hierarchy.company import fit_company
from engine.models.hierarchy.examples import GRAVITY, message_labels, thread_messages, with_guessed_marks
from engine.models.hierarchy.ngrams import Ngrams, fit_ngrams
from engine.models.hierarchy.registers import head_targets, memberships
from engine.models.hierarchy.scorer import Scorer
from engine.models.hierarchy.sentence_network import GradedThread, SentenceNetwork, sentence_task
from engine.models.hierarchy.signals import read_passages
from engine.models.hierarchy.word_network import WordEncoder, WordNetwork
from engine.models.hierarchy.word_training import WordSchedule, target_matrix, word_task
from engine.models.prepared import Passage, prepare, prepare_thread
from engine.models.task import Loop
from engine.threads import SEVERITIES, Thread

NewEncoder = Callable[[Sequence[Passage]], WordEncoder]


@dataclass(frozen=True, kw_only=True)
class Plan:
    """`fold_words` trains the word networks that exist only to score the threads they didn't see.

    Stages after the first shift the balance between sets, so threads alone train without them.
    """

    stages: tuple[WordSchedule, ...]
    fold_words: WordSchedule
    folds: int
    sentence_steps: int


def fit_hierarchy(
    corpus: Corpus, loop: Loop, plan: Plan, new_encoder: NewEncoder, outputs: Sequence[str]
) -> tuple[Scorer, SentenceNetwork, Floats]:
    """Of `outputs`, the model gets those that the corpus has both kinds of example for."""
    sets = [thread_messages(corpus, corpus.train), *corpus.message_sets]
    targets = target_matrix([example for part in sets for example in part.train], outputs)
    learnable = tuple(
        name for name, column in zip(outputs, targets.T, strict=True) if name == ABUSE or 1 in column
    )
    scorer = fit_scorer("words", sets, learnable, new_encoder, loop, plan.stages)

    # Scores of threads that the word level has seen are too good, and the upper level would learn to trust them.
    ordered = sorted(corpus.train, key=lambda thread: SEVERITIES.index(thread.severity))
    unseen: list[GradedThread] = []
    for fold in range(plan.folds):
        others = [thread for index, thread in enumerate(ordered) if index % plan.folds != fold]
        fold_sets = [thread_messages(corpus, others)]
        fold_scorer = fit_scorer(
            f"fold-{fold + 1}", fold_sets, (ABUSE,), new_encoder, loop, [plan.fold_words]
        )
        unseen += graded_threads(fold_scorer, ordered[fold :: plan.folds])

    torch.manual_seed(loop.seed)
    sentences = SentenceNetwork()
    validation = graded_threads(scorer, corpus.validation)
    loop.run(sentence_task(sentences, unseen, validation, plan.sentence_steps, loop.seed))
    company = fit_company([one.messages for one in validation], [one.labels for one in validation])
    return scorer, sentences, company


def fit_scorer(
    name: str,
    sets: Sequence[MessageSet],
    outputs: tuple[str, ...],
    new_encoder: NewEncoder,
    loop: Loop,
    stages: Sequence[WordSchedule],
) -> Scorer:
    """The first of `sets` is the threads' own messages."""
    ngrams = fit_register_ngrams(sets, outputs, loop.seed)
    if stages[0].guess_marks:
        sets = [replace(part, train=with_guessed_marks(part.train, ngrams)) for part in sets]
    torch.manual_seed(loop.seed)
    first = [part for part in sets if part.repeats[0]]
    network = WordNetwork(new_encoder(_passages([one for part in first for one in part.train])), len(outputs))
    for stage, schedule in enumerate(stages if len(sets) > 1 else stages[:1]):
        label = f"{name}, stage {stage + 1}" if stage else name
        loop.run(word_task(label, network, sets, outputs, schedule, loop.seed + stage, stage))

    return Scorer(outputs, network, ngrams, calibrate(network, ngrams, sets, outputs))


def fit_register_ngrams(sets: Sequence[MessageSet], outputs: Sequence[str], seed: int) -> Ngrams:
    """A set with no harmless message, such as one of marked insults, would only teach them its topics."""
    trains = [
        part.train
        if any(part.repeats[:SECOND_READING]) and any(not one.targets.get(ABUSE) for one in part.train)
        else ()
        for part in sets
    ]
    examples = [example for train in trains for example in train]
    members = memberships(sets)[np.repeat(range(len(sets)), [len(train) for train in trains])]
    heads = head_targets(target_matrix(examples, (*outputs, *GRAVITY)), members)
    return fit_ngrams([passage.text for passage in _passages(examples)], np.hstack([heads, members]), seed)


def calibrate(
    network: WordNetwork, ngrams: Ngrams, sets: Sequence[MessageSet], outputs: Sequence[str]
) -> Calibration:
    examples = [example for part in sets for example in part.validation]
    numbers = np.repeat(range(len(sets)), [len(part.validation) for part in sets])
    passages, values, shares = _passages(examples), [], []
    for at in tqdm(range(0, len(examples), 1000), "calibrating", leave=False):
        signals = read_passages(network, ngrams, passages[at : at + 1000], outputs)
        values.append(signals.values)
        shares.append(signals.shares)
    return fit_calibration(
        np.concatenate(values),
        np.concatenate(shares),
        rows=language_rows([example.language for example in examples]),
        targets=target_matrix(examples, outputs),
        sets=numbers,
        members=memberships(sets)[numbers],
        texts=[passage.text for passage in passages],
        outputs=outputs,
    )


def graded_threads(scorer: Scorer, threads: Sequence[Thread]) -> list[GradedThread]:
    pairs = zip(threads, message_labels(threads), strict=True)
    return [
        GradedThread(
            [scored.evidence for scored in scorer.score(prepare_thread(thread))],
            labels,
            SEVERITIES.index(thread.severity),
        )
        for thread, labels in tqdm(pairs, "scoring unseen threads", len(threads), leave=False)
    ]


def _passages(examples: Sequence[Example]) -> list[Passage]:
    return [prepare(example.text, example.language).passages[0] for example in examples]

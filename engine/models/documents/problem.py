"""A corpus as documents and a table of their labels, whether the task is about threads or messages."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, softmax

from engine.errors import ModelError
from engine.models.contract import Floats
from engine.models.corpus import Corpus, Example
from engine.models.documents.words import Document, words_of
from engine.models.prepared import prepare, prepare_thread
from engine.threads import SEVERITIES, Thread

_FEWEST = 2


@dataclass(frozen=True, kw_only=True)
class Labels:
    """A document has exactly one of `names` if they are `exclusive`, and otherwise any number."""

    names: Sequence[str]
    exclusive: bool
    of_threads: bool

    def probabilities(self, logits: Floats) -> Floats:
        return softmax(logits, axis=1) if self.exclusive else expit(logits)


@dataclass(frozen=True)
class Part:
    """`targets` [documents, labels] are 0 or 1."""

    documents: Sequence[Document]
    targets: Floats


@dataclass(frozen=True)
class Problem:
    labels: Labels
    train: Part
    validation: Part

    def class_weights(self, balanced: bool) -> Floats:
        """Balanced, each class has an equal say. Labels that aren't exclusive keep their natural rates."""
        counts = self.train.targets.sum(axis=0)
        if not (balanced and self.labels.exclusive):
            return np.ones_like(counts)
        return (counts.sum() / (np.count_nonzero(counts) * counts.clip(min=1))).astype(np.float32)


def pose(corpus: Corpus) -> Problem:
    if corpus.labels:
        labels = Labels(names=corpus.labels, exclusive=corpus.exclusive, of_threads=False)
        train = _messages([one for part in corpus.message_sets for one in part.train], labels)
        validation = _messages([one for part in corpus.message_sets for one in part.validation], labels)
    else:
        labels = Labels(names=SEVERITIES, exclusive=True, of_threads=True)
        train, validation = _threads(corpus.train), _threads(corpus.validation)
    problem = Problem(labels, train, validation)
    _check(problem)
    return problem


def _threads(threads: Sequence[Thread]) -> Part:
    targets = [[thread.severity == severity for severity in SEVERITIES] for thread in threads]
    return Part([prepare_thread(thread) for thread in threads], _table(targets, SEVERITIES))


def _messages(examples: Sequence[Example], labels: Labels) -> Part:
    targets = [[example.targets.get(name, False) for name in labels.names] for example in examples]
    documents = [[prepare(example.text, example.language)] for example in examples]
    return Part(documents, _table(targets, labels.names))


def _table(rows: Sequence[Sequence[bool]], names: Sequence[str]) -> Floats:
    return np.array(rows, dtype=np.float32).reshape(len(rows), len(names))


def _check(problem: Problem) -> None:
    targets = problem.train.targets
    counts = targets.sum(axis=0).astype(int)
    if not (np.minimum(counts, len(targets) - counts) >= _FEWEST).any():
        raise ModelError(
            "Training needs at least {fewest} examples with a label and {fewest} without it, but the {total} "
            "examples have: {found}.",
            fewest=_FEWEST,
            total=len(targets),
            found=", ".join(
                f"{count} {name}" for name, count in zip(problem.labels.names, counts, strict=True)
            ),
        )
    if not problem.validation.documents:
        raise ModelError("There are too few examples to keep any apart for validation.")
    if problem.labels.exclusive and (targets.sum(axis=1) != 1).any():
        raise ModelError(
            "Each example needs exactly one of {names}, but some have none or several.",
            names=", ".join(problem.labels.names),
        )
    if not any(map(words_of, problem.train.documents)):
        raise ModelError("The examples hold no words to learn from.")

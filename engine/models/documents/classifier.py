"""Puts a classifier of documents behind the contract, as a thread grader or as a message scorer."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import asdict
from typing import Self

import numpy as np

from engine.models.contract import Grade, Model, MultiHeaded, Scored, State, Stretch, TextDifferentiable
from engine.models.corpus import Corpus
from engine.models.documents.problem import Labels, Problem, pose
from engine.models.documents.words import Document
from engine.models.prepared import Prepared
from engine.models.settings import Settings
from engine.models.task import Loop


class Classifier(ABC):
    @classmethod
    @abstractmethod
    def learn(cls, problem: Problem, loop: Loop, settings: Settings) -> Self: ...

    @classmethod
    @abstractmethod
    def restore(cls, state: State, labels: Labels) -> Self: ...

    @abstractmethod
    def state(self) -> State: ...

    @abstractmethod
    def predict(self, documents: Sequence[Document]) -> list[Grade]:
        """The probabilities follow the labels."""

    @classmethod
    def fit(cls, corpus: Corpus, loop: Loop, settings: Settings) -> Model:
        problem = pose(corpus)
        return _cast(cls.learn(problem, loop, settings), problem.labels)

    @classmethod
    def from_state(cls, state: State) -> Model:
        labels = Labels(**state.config["labels"])
        return _cast(cls.restore(state, labels), labels)


class _Role:
    def __init__(self, classifier: Classifier, labels: Labels) -> None:
        self.classifier, self.labels = classifier, labels
        self.outputs = () if labels.of_threads else tuple(labels.names)
        if isinstance(classifier, TextDifferentiable):
            self.probe_text = classifier.probe_text
        if isinstance(classifier, MultiHeaded):
            self.head_maps = classifier.head_maps

    def state(self) -> State:
        own = self.classifier.state()
        return State({"labels": asdict(self.labels), **own.config}, own.arrays)


class Grader(_Role):
    def grade(self, stretches: Sequence[Stretch]) -> list[Grade]:
        return self.classifier.predict([stretch.messages for stretch in stretches])


class Labeller(_Role):
    def score(self, messages: Sequence[Prepared], *, attention: bool = False) -> list[Scored]:
        """The labels that a message is given, the likeliest or those at one half or more, are its `strengths`."""
        scores = []
        for result in self.classifier.predict([[message] for message in messages]) if messages else ():
            chances = dict(zip(self.outputs, result.probabilities.tolist(), strict=True))
            given = [name for name, chance in chances.items() if chance >= 0.5]
            if self.labels.exclusive:
                given = [max(chances, key=chances.__getitem__)]
            weights = result.word_attention[0] if attention and result.word_attention else None
            scores.append(Scored(chances, dict.fromkeys(given, 0.0), np.zeros(0, np.float32), weights))
        return scores


def _cast(classifier: Classifier, labels: Labels) -> Model:
    return Grader(classifier, labels) if labels.of_threads else Labeller(classifier, labels)

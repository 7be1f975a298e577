"""The floor under every other model: the labels' shares in the training data, whatever the text says."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from engine.models.contract import Floats, Grade, State
from engine.models.documents.classifier import Classifier
from engine.models.documents.problem import Labels, Problem
from engine.models.documents.words import Document
from engine.models.settings import Settings
from engine.models.task import Loop


@dataclass(frozen=True)
class Majority(Classifier):
    shares: Floats

    @classmethod
    def learn(cls, problem: Problem, loop: Loop, settings: Settings) -> Self:
        return cls(problem.train.targets.mean(axis=0))

    @classmethod
    def restore(cls, state: State, labels: Labels) -> Self:
        return cls(state.arrays["shares"])

    def state(self) -> State:
        return State({}, {"shares": self.shares})

    def predict(self, documents: Sequence[Document]) -> list[Grade]:
        return [Grade(self.shares) for _ in documents]

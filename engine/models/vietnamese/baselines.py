"""Defines the two baselines that a normaliser has to beat."""

from collections.abc import Mapping, Sequence
from typing import Self

from engine.models.base import Corpus, Loop, State
from engine.models.settings import Settings
from engine.models.vietnamese.lexicon import usual_replacements


class MostFrequent:
    """A normaliser that replaces each word with its commonest replacement in training."""

    outputs: tuple[str, ...] = ()

    def __init__(self, replacements: Mapping[str, str]) -> None:
        self.replacements = replacements

    @classmethod
    def fit(cls, corpus: Corpus, loop: Loop, settings: Settings) -> Self:
        return cls(usual_replacements([pair for part in corpus.pair_corpora for pair in part.whole().train]))

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(state.config["replacements"])

    def state(self) -> State:
        return State({"replacements": self.replacements}, {})

    def normalise(self, lines: Sequence[Sequence[str]]) -> list[list[str]]:
        return [[self.replacements.get(word, word) for word in map(str.lower, line)] for line in lines]


class LeaveAsIs(MostFrequent):
    """A normaliser that changes nothing."""

    @classmethod
    def fit(cls, corpus: Corpus, loop: Loop, settings: Settings) -> Self:
        return cls({})

"""The two baselines that a normaliser has to beat."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Self

from engine.models.base import Loop, State
from engine.models.vietnamese.lexicon import Source, usual_answers

if TYPE_CHECKING:
    from engine.models.settings import Settings


class MostFrequent:
    """Each word becomes what it most often became in training."""

    outputs: tuple[str, ...] = ()

    def __init__(self, replacements: Mapping[str, str]) -> None:
        self.replacements = replacements

    @classmethod
    def fit(cls, sources: Sequence[Source], loop: Loop, settings: "Settings") -> Self:
        return cls(usual_answers([pair for source in sources for pair in source.whole().train]))

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(state.config["replacements"])

    def state(self) -> State:
        return State({"replacements": self.replacements}, {})

    def normalise(self, lines: Sequence[Sequence[str]]) -> list[list[str]]:
        return [[self.replacements.get(word, word) for word in map(str.lower, line)] for line in lines]


class LeaveAsIs(MostFrequent):
    @classmethod
    def fit(cls, sources: Sequence[Source], loop: Loop, settings: "Settings") -> Self:
        return cls({})

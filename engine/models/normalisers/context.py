"""The default normaliser: a learned dictionary and respelling rules propose, and a small network picks by context."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from itertools import islice
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from engine.models.contract import State
from engine.models.normalisers.candidates import Proposer
from engine.models.normalisers.habits import Habits
from engine.models.normalisers.lattice import Lattice, LatticeBuilder
from engine.models.normalisers.lexicon import EDGE, Bigrams, Ids
from engine.models.normalisers.pairs import Source
from engine.models.task import Loop

if TYPE_CHECKING:
    from engine.models.settings import Settings

NEARBY = (0, -1, 1, -2, 2, -3, 3, -4, 4)


class ContextNormaliser:
    outputs: tuple[str, ...] = ()

    def __init__(
        self, proposer: Proposer, vocabulary: Sequence[str], weights: Mapping[str, NDArray[Any]]
    ) -> None:
        self.proposer, self.vocabulary, self.weights = proposer, vocabulary, weights
        self._builder = LatticeBuilder(proposer, vocabulary)

    @classmethod
    def fit(cls, sources: Sequence[Source], loop: Loop, settings: "Settings") -> Self:
        from engine.models.normalisers.context_training import fit_ranker

        vocabulary, weights = fit_ranker(sources, loop, settings)
        return cls(Proposer.count([source.whole() for source in sources]), vocabulary, weights)

    @classmethod
    def from_state(cls, state: State) -> Self:
        weights, config = dict(state.arrays), state.config
        gaps, counts = (weights.pop(name).astype(np.int64) for name in ("bigram_gaps", "bigram_counts"))
        proposer = Proposer(Habits(**config["habits"]), Bigrams(config["words"], gaps.cumsum(), counts))
        return cls(
            proposer, config["vocabulary"], {name: one.astype(np.float32) for name, one in weights.items()}
        )

    def state(self) -> State:
        bigrams = self.proposer.bigrams
        config = {
            "habits": asdict(self.proposer.habits),
            "words": bigrams.words,
            "vocabulary": self.vocabulary,
        }
        counts = {"bigram_gaps": np.diff(bigrams.keys, prepend=0), "bigram_counts": bigrams.counts}
        arrays = {name: own.astype(np.min_scalar_type(own.max())) for name, own in counts.items()}
        return State(config, arrays | {name: one.astype(np.float16) for name, one in self.weights.items()})

    def normalise(self, lines: Sequence[Sequence[str]]) -> list[list[str]]:
        lattice = self._builder.build(lines)
        rows = np.flatnonzero(lattice.sizes[lattice.owner] > 1)
        scores = np.zeros(len(lattice.owner), dtype=np.float32)
        scores[rows] = rank(self.weights, *inputs(lattice, rows))
        best = np.lexsort((-scores, lattice.owner))[lattice.starts]
        chosen = (lattice.texts[row] for row in best.tolist())
        return [list(islice(chosen, 1, len(line) + 1)) for line in lines]


def inputs(lattice: Lattice, rows: Ids) -> tuple[NDArray[np.float32], Ids, Ids]:
    """Features [rows, features], the candidate's id [rows], and the ids of its word and those nearby [rows, 9]."""
    owner = lattice.owner[rows, None]
    places = (owner + NEARBY).clip(0, len(lattice.words) - 1)
    same_line = lattice.line[places] == lattice.line[owner]
    return lattice.features[rows], lattice.answers[rows], np.where(same_line, lattice.words[places], EDGE)


def rank(weights: Mapping[str, Any], features: Any, answers: Any, nearby: Any) -> Any:
    """A score per row. It takes torch's tensors in training and NumPy's arrays in use, which needs no torch."""
    hidden = (features @ weights["first"] + weights["first_bias"]).clip(min=0)
    hidden = (hidden @ weights["second"] + weights["second_bias"]).clip(min=0)
    company = (
        weights["itself"][nearby[:, 0]]
        + weights["before"][nearby[:, 1]]
        + weights["after"][nearby[:, 2]]
        + weights["around"][nearby[:, 1:]].sum(1) / 2
    )
    return hidden @ weights["last"] + (weights["answer"][answers] * company).sum(1)

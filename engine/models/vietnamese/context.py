"""The default normaliser: a learned dictionary and respelling rules propose, and a small network picks by context."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from itertools import islice
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from engine.models.base import Corpus, Loop, State
from engine.models.settings import EpochSettings
from engine.models.vietnamese.candidates import Proposer
from engine.models.vietnamese.lexicon import Bigrams, Habits
from engine.models.vietnamese.ranker import LatticeBuilder, rank


class ContextNormaliser:
    outputs: tuple[str, ...] = ()

    def __init__(self, proposer: Proposer, weights: Mapping[str, NDArray[Any]]) -> None:
        self.proposer, self.weights = proposer, weights
        self._builder = LatticeBuilder(proposer)

    @classmethod
    def fit(cls, corpus: Corpus, loop: Loop, settings: EpochSettings) -> Self:
        from engine.models.vietnamese.ranker_training import fit_ranker

        generator = Proposer.count([part.whole() for part in corpus.pair_corpora])
        return cls(generator, fit_ranker(corpus.pair_corpora, loop, settings))

    @classmethod
    def from_state(cls, state: State) -> Self:
        weights = dict(state.arrays)
        keys, counts = (weights.pop(name).astype(np.int64) for name in ("bigram_keys", "bigram_counts"))
        bigrams = Bigrams(state.config["words"], keys, counts)
        return cls(Proposer(Habits(**state.config["habits"]), bigrams), weights)

    def state(self) -> State:
        bigrams = self.proposer.bigrams
        counts = {"bigram_keys": bigrams.keys, "bigram_counts": bigrams.counts}
        arrays = {name: own.astype(np.min_scalar_type(own.max())) for name, own in counts.items()}
        return State(
            {"habits": asdict(self.proposer.habits), "words": bigrams.words}, {**self.weights, **arrays}
        )

    def normalise(self, lines: Sequence[Sequence[str]]) -> list[list[str]]:
        lattice = self._builder.build(lines)
        scores = np.zeros(len(lattice.owner), dtype=np.float32)
        scores[lattice.contested] = rank(self.weights, lattice.features)
        best = np.lexsort((-scores, lattice.owner))[lattice.starts]
        chosen = (lattice.texts[row] for row in best.tolist())
        # Each line comes after an edge token.
        return [list(islice(chosen, 1, len(line) + 1)) for line in lines]

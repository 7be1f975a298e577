"""Defines the default normaliser, which picks each word's standard spelling by its context."""

from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from engine.models.base import Corpus, Loop, State
from engine.models.settings import EpochSettings
from engine.models.vietnamese.candidates import CandidateGenerator
from engine.models.vietnamese.lexicon import Bigrams, CorpusPriors
from engine.models.vietnamese.ranker import LatticeBuilder, rank

# The key under which a saved model holds each field of its priors.
_SAVED_AS = {"glossary": "glossary", "dictionaries": "dictionaries", "log_ratios": "leanings"}


class ContextNormaliser:
    """A normaliser in which a dictionary and respelling rules propose, and a small network ranks."""

    outputs: tuple[str, ...] = ()

    def __init__(self, generator: CandidateGenerator, weights: Mapping[str, NDArray[Any]]) -> None:
        self.generator, self.weights = generator, weights
        self._builder = LatticeBuilder(generator)

    @classmethod
    def fit(cls, corpus: Corpus, loop: Loop, settings: EpochSettings) -> Self:
        from engine.models.vietnamese.ranker_training import fit_ranker

        generator = CandidateGenerator.count([part.whole() for part in corpus.pair_corpora])
        return cls(generator, fit_ranker(corpus.pair_corpora, loop, settings))

    @classmethod
    def from_state(cls, state: State) -> Self:
        weights = dict(state.arrays)
        keys, counts = (weights.pop(name).astype(np.int64) for name in ("bigram_keys", "bigram_counts"))
        bigrams = Bigrams(state.config["words"], keys, counts)
        saved = state.config["habits"]
        priors = CorpusPriors(**{name: saved[key] for name, key in _SAVED_AS.items()})
        return cls(CandidateGenerator(priors, bigrams), weights)

    def state(self) -> State:
        bigrams = self.generator.bigrams
        counts = {"bigram_keys": bigrams.keys, "bigram_counts": bigrams.counts}
        arrays = {name: own.astype(np.min_scalar_type(own.max())) for name, own in counts.items()}
        priors = {key: getattr(self.generator.priors, name) for name, key in _SAVED_AS.items()}
        return State({"habits": priors, "words": bigrams.words}, {**self.weights, **arrays})

    def normalise(self, lines: Sequence[Sequence[str]]) -> list[list[str]]:
        lattice = self._builder.build(lines)
        scores = np.zeros(len(lattice.owner), dtype=np.float32)
        scores[lattice.ambiguous] = rank(self.weights, lattice.features)
        best = np.lexsort((-scores, lattice.owner))[lattice.starts]
        chosen = (lattice.texts[row] for row in best.tolist())
        # Each line comes after an edge token.
        return [list(islice(chosen, 1, len(line) + 1)) for line in lines]

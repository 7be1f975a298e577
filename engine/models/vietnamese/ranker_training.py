"""Trains the default normaliser's network to pick the right candidate for each token."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any
from zlib import crc32

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from engine.errors import ModelError
from engine.models.base import Loop, Task
from engine.models.settings import EpochSettings
from engine.models.vietnamese.candidates import MOST_CANDIDATES, CandidateGenerator
from engine.models.vietnamese.lexicon import Ids, Pair, PairCorpus, bare, line_weights
from engine.models.vietnamese.ranker import LatticeBuilder, concatenate_ranges, rank

_FOLDS = 10
_UNACCENTED_EVERY = 8
_HIDDEN = 96
_BATCH = 256
_FEWEST_STEPS = 150


@dataclass(frozen=True)
class _RankingExamples:
    """Tokens with several candidates. `features` has a row per candidate; the rest is per token."""

    features: NDArray[np.float32]
    sizes: Ids
    right: Ids
    weights: NDArray[np.float32]

    @cached_property
    def starts(self) -> Ids:
        return self.sizes.cumsum() - self.sizes


def fit_ranker(corpora: Sequence[PairCorpus], loop: Loop, settings: EpochSettings) -> dict[str, NDArray[Any]]:
    """Train the ranking network, and return its weights as arrays."""
    train = _joined(list(_out_of_fold(corpora)))
    if not train.right.any():
        raise ModelError("No change in these lines recurs or follows a pattern: there is nothing to learn.")
    builder = LatticeBuilder(CandidateGenerator.count(corpora))
    validation = _joined([_ranking_examples(corpus.validation, builder, 1) for corpus in corpora])
    torch.manual_seed(loop.seed)
    network = _network(train.features.shape[1])

    def batches(epoch: int) -> Sequence[Ids]:
        random, count = np.random.default_rng([loop.seed, epoch]), len(train.sizes)
        order = np.resize(random.permutation(count), max(count, _BATCH * _FEWEST_STEPS))
        return np.array_split(order, len(order) // _BATCH)

    loop.run(
        Task(
            name="ranker",
            network=network,
            batches=batches,
            loss=lambda tokens: _loss(network, train, tokens),
            validate=lambda: -_loss(network, validation, np.arange(len(validation.sizes))).item(),
            parameter_groups=[
                {"params": list(network.parameters()), "lr": settings.learning_rate, "weight_decay": 0.1}
            ],
            epochs=settings.epochs,
            patience=settings.epochs,
        )
    )
    return {name: weight.detach().numpy() for name, weight in network.items()}


def _network(features: int) -> nn.ParameterDict:
    return nn.ParameterDict(
        {
            "first": torch.randn(features, _HIDDEN) / features**0.5,
            "first_bias": torch.zeros(_HIDDEN),
            "second": torch.randn(_HIDDEN, _HIDDEN // 2) / _HIDDEN**0.5,
            "second_bias": torch.zeros(_HIDDEN // 2),
            "last": torch.randn(_HIDDEN // 2) / _HIDDEN**0.5,
        }
    )


def _out_of_fold(corpora: Sequence[PairCorpus]) -> Iterator[_RankingExamples]:
    """Yield examples whose features come from counts that haven't seen them, or the network would overtrust those.

    The lines of a small corpus weigh more. Some lines come again without accents, as many people type.
    """
    mean = sum(len(corpus.train) for corpus in corpora) / len(corpora)
    for fold in range(_FOLDS):
        known = [replace(one, train=[pair for pair in one.train if _fold(pair) != fold]) for one in corpora]
        builder = LatticeBuilder(CandidateGenerator.count(known))
        for corpus in corpora:
            held = [pair for pair in corpus.train if _fold(pair) == fold]
            unaccented = [
                Pair(tuple(map(bare, pair.written)), pair.standard) for pair in held[::_UNACCENTED_EVERY]
            ]
            yield _ranking_examples([*held, *unaccented], builder, mean / len(corpus.train))


def _fold(pair: Pair) -> int:
    return crc32(ascii(pair.written).encode()) % _FOLDS


def _ranking_examples(pairs: Sequence[Pair], builder: LatticeBuilder, weight: float) -> _RankingExamples:
    """Return the pairs' ambiguous tokens. Where no candidate is right, the word is to be left alone."""
    lattice = builder.build([pair.written for pair in pairs])
    answers = ["", *(answer for pair in pairs for answer in (*pair.standard, ""))]
    tokens = np.flatnonzero(lattice.sizes > 1)
    right = []
    for token in tokens:
        own = lattice.texts[lattice.starts[token] : lattice.starts[token] + lattice.sizes[token]]
        right.append(own.index(answers[token]) if answers[token] in own else 0)
    weights = weight * np.array([0, *line_weights(pairs)], dtype=np.float32)[lattice.line[tokens]]
    return _RankingExamples(lattice.features, lattice.sizes[tokens], np.array(right, dtype=np.int64), weights)


def _joined(parts: Sequence[_RankingExamples]) -> _RankingExamples:
    columns = zip(*((part.features, part.sizes, part.right, part.weights) for part in parts), strict=True)
    return _RankingExamples(*map(np.concatenate, columns))


def _loss(network: nn.ParameterDict, examples: _RankingExamples, tokens: Ids) -> Tensor:
    device, starts = network["last"].device, examples.starts[tokens]
    which, rows = concatenate_ranges(starts, examples.sizes[tokens])
    features, right, weights = (
        torch.from_numpy(part).to(device)
        for part in (examples.features[rows], examples.right[tokens], examples.weights[tokens])
    )
    scores = torch.full((len(tokens), MOST_CANDIDATES), -torch.inf, device=device)
    scores[which, rows - starts[which]] = rank(dict(network), features)
    return (nn.functional.cross_entropy(scores, right, reduction="none") * weights).sum() / max(
        len(tokens), 1
    )

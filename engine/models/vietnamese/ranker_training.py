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
from engine.models.vietnamese.candidates import MOST_CANDIDATES, Proposer
from engine.models.vietnamese.lexicon import Ids, Pair, PairCorpus, bare, line_weights
from engine.models.vietnamese.ranker import LatticeBuilder, rank, spread

_FOLDS = 10
_UNACCENTED_EVERY = 8
_HIDDEN = 96
_BATCH = 256
_FEWEST_STEPS = 150


@dataclass(frozen=True)
class _Choices:
    """Tokens with several candidates. `features` has a row per candidate; the rest is per token."""

    features: NDArray[np.float32]
    sizes: Ids
    right: Ids
    weights: NDArray[np.float32]

    @cached_property
    def starts(self) -> Ids:
        return self.sizes.cumsum() - self.sizes


def fit_ranker(corpora: Sequence[PairCorpus], loop: Loop, settings: EpochSettings) -> dict[str, NDArray[Any]]:
    train = _joined(list(_out_of_fold(corpora)))
    if not train.right.any():
        raise ModelError("No change in these lines recurs or follows a pattern: there is nothing to learn.")
    builder = LatticeBuilder(Proposer.count(corpora))
    validation = _joined([_choices(corpus.validation, builder, 1) for corpus in corpora])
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


def _out_of_fold(corpora: Sequence[PairCorpus]) -> Iterator[_Choices]:
    """Each line is described by counts that haven't seen it, or the network would trust them too much.

    The lines of a small corpus weigh more. Some lines come again without accents, as many people type.
    """
    mean = sum(len(corpus.train) for corpus in corpora) / len(corpora)
    for fold in range(_FOLDS):
        known = [replace(one, train=[pair for pair in one.train if _fold(pair) != fold]) for one in corpora]
        builder = LatticeBuilder(Proposer.count(known))
        for corpus in corpora:
            held = [pair for pair in corpus.train if _fold(pair) == fold]
            unaccented = [
                Pair(tuple(map(bare, pair.written)), pair.standard) for pair in held[::_UNACCENTED_EVERY]
            ]
            yield _choices([*held, *unaccented], builder, mean / len(corpus.train))


def _fold(pair: Pair) -> int:
    return crc32(ascii(pair.written).encode()) % _FOLDS


def _choices(pairs: Sequence[Pair], builder: LatticeBuilder, weight: float) -> _Choices:
    """Where no candidate is right, the right thing is to leave the word alone."""
    lattice = builder.build([pair.written for pair in pairs])
    answers = ["", *(answer for pair in pairs for answer in (*pair.standard, ""))]
    tokens = np.flatnonzero(lattice.sizes > 1)
    right = []
    for token in tokens:
        own = lattice.texts[lattice.starts[token] : lattice.starts[token] + lattice.sizes[token]]
        right.append(own.index(answers[token]) if answers[token] in own else 0)
    weights = weight * np.array([0, *line_weights(pairs)], dtype=np.float32)[lattice.line[tokens]]
    return _Choices(lattice.features, lattice.sizes[tokens], np.array(right, dtype=np.int64), weights)


def _joined(parts: Sequence[_Choices]) -> _Choices:
    columns = zip(*((part.features, part.sizes, part.right, part.weights) for part in parts), strict=True)
    return _Choices(*map(np.concatenate, columns))


def _loss(network: nn.ParameterDict, choices: _Choices, tokens: Ids) -> Tensor:
    device, starts = network["last"].device, choices.starts[tokens]
    which, rows = spread(starts, choices.sizes[tokens])
    features, right, weights = (
        torch.from_numpy(part).to(device)
        for part in (choices.features[rows], choices.right[tokens], choices.weights[tokens])
    )
    scores = torch.full((len(tokens), MOST_CANDIDATES), -torch.inf, device=device)
    scores[which, rows - starts[which]] = rank(dict(network), features)
    return (nn.functional.cross_entropy(scores, right, reduction="none") * weights).sum() / max(
        len(tokens), 1
    )

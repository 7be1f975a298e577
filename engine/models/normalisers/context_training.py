"""Trains the default normaliser's network to pick the right candidate for each token."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any
from zlib import crc32

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from engine.models.normalisers.candidates import MOST_CANDIDATES, Proposer
from engine.models.normalisers.context import inputs, rank
from engine.models.normalisers.lattice import LatticeBuilder, spread
from engine.models.normalisers.lexicon import EDGE, Ids, line_weights
from engine.models.normalisers.pairs import Pair, Source
from engine.models.settings import Settings
from engine.models.task import Loop, Task

_FOLDS = 10
_VOCABULARY = 2000
_HIDDEN, _EMBEDDING = 64, 16
_TABLES = ("answer", "itself", "before", "after", "around")
_BATCH = 256
_FEWEST_STEPS = 150


@dataclass(frozen=True)
class _Choices:
    """Tokens with several candidates. Per row: `rows`, the network's inputs. Per token: the rest."""

    rows: tuple[Tensor, ...]
    sizes: Ids
    right: Ids
    weights: NDArray[np.float32]

    @cached_property
    def starts(self) -> Ids:
        return self.sizes.cumsum() - self.sizes


def fit_ranker(
    sources: Sequence[Source], loop: Loop, settings: Settings
) -> tuple[list[str], dict[str, NDArray[Any]]]:
    pairs = [pair for source in sources for pair in source.train]
    counts = Counter(word.lower() for pair in pairs for word in (*pair.written, *pair.standard) if word)
    vocabulary = [word for word, _ in counts.most_common(_VOCABULARY)]
    train = _joined(list(_out_of_fold(sources, vocabulary)))
    builder = LatticeBuilder(Proposer.count(sources), vocabulary)
    validation = _joined([_choices(source.validation, builder, 1) for source in sources])
    torch.manual_seed(loop.seed)
    network = _network(train.rows[0].shape[1], len(vocabulary) + EDGE + 1)

    def batches(epoch: int) -> Sequence[Ids]:
        random, count = np.random.default_rng([loop.seed, epoch]), len(train.sizes)
        order = np.resize(random.permutation(count), max(count, _BATCH * _FEWEST_STEPS))
        return np.array_split(order, len(order) // _BATCH)

    tables = [network[name] for name in _TABLES]
    layers = [weight for name, weight in network.items() if name not in _TABLES]
    loop.run(
        Task(
            name="ranker",
            network=network,
            batches=batches,
            loss=lambda tokens: _loss(network, train, tokens),
            validate=lambda: -_loss(network, validation, np.arange(len(validation.sizes))).item(),
            parameter_groups=[
                {"params": layers, "lr": settings.learning_rate},
                {"params": tables, "lr": settings.learning_rate, "weight_decay": 0.3},
            ],
            epochs=settings.epochs,
            patience=settings.epochs,
        )
    )
    return vocabulary, {name: weight.detach().numpy() for name, weight in network.items()}


def _network(features: int, words: int) -> nn.ParameterDict:
    weights = {
        "first": torch.randn(features, _HIDDEN) / features**0.5,
        "first_bias": torch.zeros(_HIDDEN),
        "second": torch.randn(_HIDDEN, _HIDDEN // 2) / _HIDDEN**0.5,
        "second_bias": torch.zeros(_HIDDEN // 2),
        "last": torch.randn(_HIDDEN // 2) / _HIDDEN**0.5,
    }
    return nn.ParameterDict(weights | {name: 0.03 * torch.randn(words, _EMBEDDING) for name in _TABLES})


def _fold(pair: Pair) -> int:
    return crc32(" ".join(pair.written).encode()) % _FOLDS


def _out_of_fold(sources: Sequence[Source], vocabulary: Sequence[str]) -> Iterator[_Choices]:
    """Each line is described by counts that haven't seen it, or the network would trust them too much.

    A small source weighs as much as a large one.
    """
    mean = sum(len(source.train) for source in sources) / len(sources)
    for fold in range(_FOLDS):
        known = [replace(one, train=[pair for pair in one.train if _fold(pair) != fold]) for one in sources]
        builder = LatticeBuilder(Proposer.count(known), vocabulary)
        for source in sources:
            held = [pair for pair in source.train if _fold(pair) == fold]
            yield _choices(held, builder, mean / len(source.train))


def _joined(parts: Sequence[_Choices]) -> _Choices:
    return _Choices(
        tuple(map(torch.cat, zip(*(part.rows for part in parts), strict=True))),
        *map(np.concatenate, zip(*((part.sizes, part.right, part.weights) for part in parts), strict=True)),
    )


def _choices(pairs: Sequence[Pair], builder: LatticeBuilder, weight: float) -> _Choices:
    """Where no candidate is right, the right thing is to leave the word alone."""
    lattice = builder.build([pair.written for pair in pairs])
    answers = ["", *(answer for pair in pairs for answer in (*pair.standard, ""))]
    tokens = np.flatnonzero(lattice.sizes > 1)
    starts, sizes = lattice.starts[tokens], lattice.sizes[tokens]
    right = [
        own.index(answers[token]) if answers[token] in own else 0
        for token, start, size in zip(tokens, starts, sizes, strict=True)
        for own in [lattice.texts[start : start + size]]
    ]
    weights = weight * np.array([0, *line_weights(pairs)], dtype=np.float32)[lattice.line[tokens]]
    rows = tuple(map(torch.from_numpy, inputs(lattice, spread(starts, sizes)[1])))
    return _Choices(rows, sizes, np.array(right, dtype=np.int64), weights)


def _loss(network: nn.ParameterDict, choices: _Choices, tokens: Ids) -> Tensor:
    device = network["last"].device
    starts = choices.starts[tokens]
    which, rows = spread(starts, choices.sizes[tokens])
    scores = torch.full((len(tokens), MOST_CANDIDATES), -torch.inf, device=device)
    scores[which, rows - starts[which]] = rank(network, *(part[rows].to(device) for part in choices.rows))
    right, weights = (torch.from_numpy(part[tokens]).to(device) for part in (choices.right, choices.weights))
    return (nn.functional.cross_entropy(scores, right, reduction="none") * weights).sum() / max(
        len(tokens), 1
    )

"""Implements the one- and two-layer CNNs, which read a message as a picture with a row for each element."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from engine.lab.density.features import Features
from engine.lab.density.sample import Flags
from engine.lab.training.loop import TrainingLoop
from engine.models.base import Task

LONGEST = 200
_WIDTH, _PATCH, _MAPS = 14, 5, 100
_BATCH, _EPOCHS, _LEARNING_RATE = 32, 4, 0.01
# Stacked convolutions train unsteadily at the full rate.
_STACKED_RATE = 0.002
# Where there are few different elements, such as parts of speech, none gives the answer away and only their order
# tells. That takes longer to learn, and there is little to learn by heart.
_FEW_ELEMENTS, _EPOCHS_FOR_FEW = 100, 12
# A small sample gets more epochs, to make up this many steps.
_FEWEST_STEPS = 80


class ElementCnn(nn.Module):
    """Scores a message by convolutions over its elements' embeddings.

    Element 0 is padding or unknown. It is all zeros and no convolution has a bias, so it changes nothing.
    """

    def __init__(self, elements: int, layers: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(elements + 1, _WIDTH, padding_idx=0)
        self.embedding.weight.data *= 0.1
        # Two layers narrow the picture from 14 to 10, 5 and 1. One layer takes its columns as channels.
        shapes = [(_WIDTH, _MAPS, 1)] if layers == 1 else [(1, 20, _PATCH), (20, _MAPS, _PATCH)]
        self.channels, self.convolutions = shapes[0][0], nn.Sequential()
        for before, maps, width in shapes:
            convolution = nn.Conv2d(before, maps, (_PATCH, width), padding=(_PATCH - 1, 0), bias=False)
            self.convolutions.extend([convolution, nn.MaxPool2d(2, ceil_mode=True), nn.ReLU()])
        self.convolutions.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.output = nn.Sequential(nn.Dropout(0.5), nn.Linear(_MAPS, 1))

    def forward(self, messages: Sequence[Tensor]) -> Tensor:
        """Return each message's logit of being harmful."""
        ids = pad_sequence(list(messages), batch_first=True)
        # Each new shape costs the convolutions a plan of their own, so lengths are rounded up.
        ids = nn.functional.pad(ids, (0, 4 - ids.shape[1] % 4)).to(self.embedding.weight.device)
        pictures = self.embedding(ids).unflatten(2, (-1, self.channels)).permute(0, 3, 1, 2)
        maps = self.convolutions(pictures)  # message, map, position, 1
        return self.output(nn.functional.adaptive_max_pool2d(maps, 1).flatten(1))[:, 0]


def classify(layers: int, features: Features, fold: int) -> Flags:
    """Train a CNN on the other folds, and return which of this fold's messages it calls harmful."""
    sample, known = features.sample, features.frequencies(fold) > 0
    ids = np.cumsum(known) * known
    messages = [torch.from_numpy(ids[sequence[:LONGEST]]) for sequence in features.sequences]
    train, test = np.flatnonzero(sample.folds != fold), np.flatnonzero(sample.folds == fold)
    share = sample.harmful[train].mean()
    targets = torch.from_numpy(sample.harmful).float()
    weights = torch.where(targets > 0, 0.5 / share, 0.5 / (1 - share))
    lengths = np.array([len(messages[row]) for row in train])
    steps = math.ceil(len(train) / _BATCH)
    torch.manual_seed(sample.seed)
    network = ElementCnn(int(known.sum()), layers)

    def batches(epoch: int) -> list[np.ndarray]:
        """Return batches whose messages are of roughly one length, to save on padding."""
        random = np.random.default_rng([sample.seed, epoch])
        groups = np.array_split(train[np.argsort(lengths * random.uniform(0.7, 1.3, len(train)))], steps)
        return [groups[at] for at in random.permutation(steps)]

    def loss(rows: np.ndarray) -> Tensor:
        logits = network([messages[row] for row in rows])
        wanted, weight = (values[rows].to(logits.device) for values in (targets, weights))
        return nn.functional.binary_cross_entropy_with_logits(logits, wanted, weight)

    task = Task(
        name=f"CNN-{layers}L",
        network=network,
        batches=batches,
        loss=loss,
        # The epochs are fixed, so that the networks train on the same messages as the other classifiers.
        validate=lambda: 0.0,
        parameter_groups=[
            {"params": [network.embedding.weight, *network.output.parameters()], "lr": _LEARNING_RATE},
            {
                "params": list(network.convolutions.parameters()),
                "lr": _STACKED_RATE if layers > 1 else _LEARNING_RATE,
            },
        ],
        epochs=max(
            _EPOCHS_FOR_FEW if known.sum() < _FEW_ELEMENTS else _EPOCHS, math.ceil(_FEWEST_STEPS / steps)
        ),
        mixed_precision=True,
    )
    TrainingLoop(seed=sample.seed).run(task)
    with torch.no_grad():
        parts = np.array_split(test, math.ceil(len(test) / _BATCH))
        return torch.cat([network([messages[row] for row in rows]) for rows in parts]).numpy() > 0

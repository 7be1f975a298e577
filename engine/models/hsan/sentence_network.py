"""Grades a crowd's thread with a GRU over its sentences' evidence, as `hsan` does."""

from collections.abc import Sequence
from random import Random

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from engine.models.base import Arrays, Floats, Task
from engine.models.hsan.activations import sigmoid
from engine.models.hsan.sentence_level import (
    BENEFIT_OF_DOUBT,
    CONTRIBUTION,
    FOCUS,
    GRAVITY,
    ODDS,
    SHARE,
    THREAD_ODDS,
    GradedThread,
    like_training_threads,
)
from engine.models.layers import BiGru, SquashingAttention, owners, sum_by, weights_of
from engine.threads import SEVERITIES

_WIDTH, _SHARE = 7, 4
_HIDDEN = 8


class SentenceNetwork(nn.Module):
    """A GRU over a thread's sentences, pooled by squashing attention into a grade."""

    def __init__(self) -> None:
        super().__init__()
        self.encoder = BiGru(_WIDTH, _HIDDEN)
        self.attend = SquashingAttention(2 * _HIDDEN + _WIDTH, rank=16)
        self.classify = nn.Linear(2 * _HIDDEN + _WIDTH + 1, len(SEVERITIES))
        nn.init.zeros_(self.classify.weight)

    def forward(self, threads: Sequence[Sequence[Floats]]) -> tuple[Tensor, Tensor]:
        """Return severity logits [threads, 4], and the log-odds of each sentence's attention [sentences]."""
        device = self.classify.bias.device
        evidence = torch.from_numpy(np.concatenate([_inputs(thread) for thread in threads])).to(device)
        lengths = [sum(map(len, thread)) for thread in threads]
        states = torch.cat([self.encoder(evidence, lengths), evidence], dim=1)
        odds = self.attend(states)
        # Σαh, as in the paper, with each message counting once however many sentences it has.
        pooled = sum_by(
            (odds.sigmoid() * evidence[:, _SHARE])[:, None] * states, owners(lengths, device), len(threads)
        )
        size = torch.tensor([[len(thread) + BENEFIT_OF_DOUBT] for thread in threads], device=device)
        return self.classify(torch.cat([5 * pooled / size, (size.clamp(10, 200) / 50).log()], dim=1)), odds

    @property
    def weights(self) -> Arrays:
        return weights_of(self)

    @torch.inference_mode()
    def read(self, threads: Sequence[Sequence[Floats]]) -> tuple[Floats, Floats]:
        logits, odds = self(threads)
        return logits.numpy(), odds.sigmoid().numpy()

    def loss(self, threads: Sequence[GradedThread], class_weights: Tensor) -> Tensor:
        """Return the loss on the grades, plus one that draws attention to abusive sentences."""
        logits, odds = self([thread.messages for thread in threads])
        grades = torch.tensor([thread.severity for thread in threads], device=logits.device)
        # The attention learns to rest on abusive messages, and within them on the abusive sentences.
        wanted = np.concatenate(
            [
                (np.nan if label is None else label) * (0.3 + 0.7 * evidence[:, FOCUS])
                for thread in threads
                for evidence, label in zip(thread.messages, thread.labels, strict=True)
            ]
        )
        focus = torch.from_numpy(wanted).float().to(logits.device)
        misses = functional.binary_cross_entropy_with_logits(odds, focus.nan_to_num(), reduction="none")
        grade_loss = (
            functional.cross_entropy(logits, grades, reduction="none") * class_weights.to(logits)[grades]
        ).mean()
        return grade_loss + 3 * (misses * focus.isfinite()).mean()


def _inputs(messages: Sequence[Floats]) -> Floats:
    """[sentences, 7], each between -1 and 1, with the sentence's share of its message in column `_SHARE`."""
    evidence = np.concatenate(messages)
    odds = evidence[:, THREAD_ODDS if like_training_threads(messages) else ODDS]
    gravity = sigmoid(odds)[:, None] * np.tanh(evidence[:, GRAVITY] / 2)
    contribution = np.tanh(evidence[:, CONTRIBUTION] / 2)
    return np.column_stack(
        [sigmoid(odds), np.tanh(odds / 4), contribution, evidence[:, [FOCUS, SHARE]], gravity]
    )


def sentence_task(
    network: SentenceNetwork,
    train: Sequence[GradedThread],
    validation: Sequence[GradedThread],
    steps: int,
    seed: int,
) -> Task:
    """Return the task of training the sentence network."""
    counts = torch.bincount(torch.tensor([thread.severity for thread in train]), minlength=len(SEVERITIES))
    class_weights = len(train) / (counts.clamp(min=1) * (counts > 0).sum())
    epochs, size = 6, min(32, len(train))

    def batches(epoch: int) -> list[list[GradedThread]]:
        random = Random(f"{seed}/{epoch}")
        return [
            [_excerpt(thread, random) for thread in random.sample(train, size)]
            for _ in range(steps // epochs)
        ]

    lower = [*network.encoder.parameters(), *network.attend.parameters()]
    return Task(
        name="sentences",
        network=network,
        batches=batches,
        loss=lambda threads: network.loss(threads, class_weights),
        validate=lambda: (
            -network.loss([_excerpt(one, Random(seed)) for one in validation], class_weights).item()
        ),
        parameter_groups=[
            {"params": lower, "lr": 0.02},
            {"params": [*network.classify.parameters()], "lr": 0.04},
        ],
        epochs=epochs,
        patience=4,
    )


def _excerpt(thread: GradedThread, random: Random, messages: int = 150) -> GradedThread:
    """A very long thread trains on another stretch of itself each time."""
    start = random.randrange(max(len(thread.messages) - messages, 0) + 1)
    kept = slice(start, start + messages)
    return GradedThread(thread.messages[kept], thread.labels[kept], thread.severity)

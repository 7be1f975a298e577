"""The sentence level, which grades a crowd's thread from its sentences' evidence.

A few hundred graded threads can't teach a wide network anything, so a sentence arrives here as a handful of
numbers that the word level has drawn from it. In a crowd that reads like the training threads, the others' abuse
also shifts a message's probability. Its flag and cues rest on its own words, so that a target's reply isn't
flagged because of the abuse around it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from engine.models.base import Floats, Task
from engine.models.hsan.calibration import fit_logistic
from engine.models.layers import BiGru, SquashingAttention, owners, sum_by
from engine.threads import SEVERITIES

# The first five columns describe the sentence's whole message: its abuse log-odds, those by the training threads'
# standard alone, how much more it reads like them than like any other domain, and two log-odds of gravity.
ODDS, THREAD_ODDS, LIKENESS, GRAVITY = 0, 1, 2, slice(3, 5)
# CONTRIBUTION is the sentence's part in the log-odds. FOCUS is 1 for a message's most abusive sentence, and
# SHARE adds up to 1 over the message.
CONTRIBUTION, FOCUS, SHARE = 5, 6, 7


def sentence_evidence(passages: Floats, contributions: Sequence[Floats]) -> Floats:
    """Return a row for each of a message's sentences, from its passages' columns and the sentences' contributions."""
    odds = passages[:, ODDS]
    worst = odds.argmax()
    focus = np.exp(
        np.concatenate(
            [own - own.max() + at - odds[worst] for at, own in zip(odds, contributions, strict=True)]
        )
    )
    evidence = np.empty((len(focus), SHARE + 1), dtype=np.float32)
    evidence[:, :CONTRIBUTION], evidence[:, CONTRIBUTION] = passages[worst], np.concatenate(contributions)
    evidence[:, FOCUS], evidence[:, SHARE] = focus, focus / focus.sum()
    return evidence


def by_message(messages: Sequence[Floats], column: int) -> Floats:
    """Return one column of the evidence, with a value for each message."""
    return np.array([evidence[0, column] for evidence in messages], dtype=np.float32)


def sigmoid(odds: Floats) -> Floats:
    """Turn log-odds into probabilities, without overflow."""
    return (0.5 + 0.5 * np.tanh(odds / 2)).astype(np.float32)


_FEWEST_MESSAGES = 8
# Weibo comments also read like Chinese chat, so their mean likeness is about 0. Other languages are near -0.9.
_LEAST_LIKENESS = -0.5
# The others' share of abuse starts from this many messages at this rate, which steadies it in a short thread.
_PRIOR_MESSAGES, _PRIOR_RATE = 5, 0.2


def like_training_threads(messages: Sequence[Floats]) -> bool:
    """Tell whether a thread is long enough, and reads enough like the graded training threads."""
    return len(messages) >= _FEWEST_MESSAGES and bool(by_message(messages, LIKENESS).mean() > _LEAST_LIKENESS)


def abuse_in_crowd(messages: Sequence[Floats], coefficients: Floats) -> Floats | None:
    """Return each message's probability of abuse given the others', or None where its own words must do."""
    return sigmoid(_features(messages) @ coefficients) if like_training_threads(messages) else None


def fit_crowd_context(threads: Sequence[Sequence[Floats]], labels: Sequence[Sequence[bool | None]]) -> Floats:
    """Fit the coefficients of `abuse_in_crowd`.

    `threads` are ones that the word level has not trained on.
    """
    truth = np.array([label for own in labels for label in own], dtype=np.float32)
    return fit_logistic(
        np.concatenate([_features(messages) for messages in threads]),
        truth,
        np.isfinite(truth).astype(np.float32),
        np.array([[2, 0, 1], [-2, 0, 1]], dtype=np.float32),
    )


def _features(messages: Sequence[Floats]) -> Floats:
    """Each message's own log-odds, those of the others' share of abuse, and a constant."""
    odds = by_message(messages, THREAD_ODDS)
    own = sigmoid(odds)
    others = (own.sum() - own + _PRIOR_MESSAGES * _PRIOR_RATE) / (len(own) - 1 + _PRIOR_MESSAGES)
    return np.stack([odds, np.log(others / (1 - others)), np.ones_like(odds)], axis=1)


_WIDTH, _SHARE = 7, 4
_HIDDEN = 8
# A thread counts as this many harmless messages longer, so that one rude line alone is not graded serious.
BENEFIT_OF_DOUBT = 3


@dataclass(frozen=True)
class GradedThread:
    """A thread to train a grader on: each message's evidence and label, and the thread's grade."""

    messages: Sequence[Floats]
    labels: Sequence[bool | None]
    severity: int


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

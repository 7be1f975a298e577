"""Trains the word network on labelled messages."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from engine.models.corpus import ABUSE, Example, MessageSet
from engine.models.hierarchy.word_network import Tokens, WordNetwork
from engine.models.prepared import Prepared, prepare
from engine.models.task import Task

_VALIDATION_ROWS = 1000


@dataclass(frozen=True, kw_only=True)
class WordSchedule:
    epochs: int
    batch_size: int
    encoder_rate: float
    head_rate: float
    max_tokens: int = 80
    mixed_precision: bool = False
    guess_marks: bool = False


def word_task(
    name: str,
    network: WordNetwork,
    sets: Sequence[MessageSet],
    outputs: Sequence[str],
    schedule: WordSchedule,
    seed: int,
    stage: int = 0,
) -> Task:
    sets = [part for part in sets if part.repeats[stage]]

    def batches(epoch: int) -> list[list[Example]]:
        random = Random(f"{seed}/{epoch}")
        examples = [example for part in sets for example in _epoch_of(part, stage, epoch, seed, random)]
        random.shuffle(examples)
        return [
            examples[at : at + schedule.batch_size] for at in range(0, len(examples), schedule.batch_size)
        ]

    def loss(examples: Sequence[Example]) -> Tensor:
        messages, batch = _tokenize(network, examples, schedule.max_tokens)
        focus = [_focus(*parts) for parts in zip(examples, messages, batch, strict=True)]
        return network.loss(batch, target_matrix(examples, outputs), np.concatenate(focus))

    def validate() -> float:
        return float(np.mean([_separation(network, part.validation, schedule, seed) for part in sets]))

    encoder = [parameter for parameter in network.encoder.parameters() if parameter.requires_grad]
    heads = [*network.attend.parameters(), *network.head.parameters()]
    return Task(
        name=name,
        network=network,
        batches=batches,
        loss=loss,
        validate=validate,
        parameter_groups=[
            {"params": encoder, "lr": schedule.encoder_rate},
            {"params": heads, "lr": schedule.head_rate},
            {"params": [network.bias], "lr": 5 * schedule.head_rate, "weight_decay": 0.0},
        ],
        epochs=schedule.epochs,
        mixed_precision=schedule.mixed_precision,
    )


def target_matrix(examples: Sequence[Example], outputs: Sequence[str]) -> NDArray[np.float32]:
    rows = [[example.targets.get(output, np.nan) for output in outputs] for example in examples]
    return np.array(rows, dtype=np.float32).reshape(len(examples), len(outputs))


def _epoch_of(part: MessageSet, stage: int, epoch: int, seed: int, random: Random) -> list[Example]:
    """The next stretch of one endless pass through the set, so that a partial epoch repeats nothing."""
    order = Random(seed).sample(list(part.train), len(part.train))
    size = round(len(order) * part.repeats[stage])
    examples = [order[index % len(order)] for index in range(epoch * size, (epoch + 1) * size)]
    return [part.vary(example, random) for example in examples] if part.vary else examples


def _tokenize(
    network: WordNetwork, examples: Sequence[Example], limit: int
) -> tuple[list[Prepared], list[Tokens]]:
    messages = [prepare(example.text, example.language) for example in examples]
    batch = network.encoder.tokenize([message.passages[0] for message in messages])
    return messages, [_cut(tokens, limit) for tokens in batch]


def _cut(tokens: Tokens, limit: int) -> Tokens:
    ends = np.minimum(np.cumsum(tokens.runs), limit)
    runs = tuple(int(run) for run in np.diff(ends, prepend=0) if run)
    return Tokens(tokens.ids[:limit], tokens.spans[:limit], runs)


def _focus(example: Example, message: Prepared, tokens: Tokens) -> NDArray[np.float32]:
    harmless = ABUSE in example.targets and not any(example.targets.values())
    focus = np.full(len(tokens), 0.0 if harmless or example.marks else np.nan, dtype=np.float32)
    offset = message.passages[0].start
    for index, (start, end) in enumerate(tokens.spans if example.marks else ()):
        if end > start:
            first, last = message.cleaned.original(offset + start, offset + end)
            focus[index] = any(first < stop and begin < last for begin, stop in example.marks)
    return focus


@torch.no_grad()
def _separation(
    network: WordNetwork, examples: Sequence[Example], schedule: WordSchedule, seed: int
) -> float:
    """The abuse output's ROC AUC on a sample, or chance where the sample has one class."""
    from sklearn.metrics import roc_auc_score

    known = [example for example in examples if ABUSE in example.targets]
    known = Random(seed).sample(known, min(len(known), _VALIDATION_ROWS))
    labels = [example.targets[ABUSE] for example in known]
    if len(set(labels)) < 2:
        return 0.5
    logits = [
        network(_tokenize(network, known[at : at + 64], schedule.max_tokens)[1]).logits[:, 0]
        for at in range(0, len(known), 64)
    ]
    return float(roc_auc_score(labels, torch.cat(logits).cpu()))

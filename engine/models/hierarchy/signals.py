"""Reads passages with the word network and the n-grams, and gathers what calibration blends."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch

from engine.models.contract import Floats
from engine.models.corpus import CUE_OUTPUTS
from engine.models.hierarchy.calibration import CONSTANT, CONTACT, NETWORK, NGRAMS
from engine.models.hierarchy.examples import GRAVITY
from engine.models.hierarchy.ngrams import Found, Ngrams
from engine.models.hierarchy.word_network import Tokens, WordNetwork
from engine.models.prepared import Passage
from engine.text.contact import find_contact_details

_BATCH_TOKENS = 768


@dataclass(frozen=True)
class Signals:
    """`values` are [passages, heads, signals] and `shares` [passages, registers]. The lists follow the passages."""

    values: Floats
    shares: Floats
    gravity: Floats
    found: Found
    tokens: Sequence[Tokens]
    attention: Sequence[Floats]
    token_pushes: Sequence[Floats]


@torch.inference_mode()
def read_passages(
    network: WordNetwork, ngrams: Ngrams, passages: Sequence[Passage], outputs: Sequence[str]
) -> Signals:
    """The n-grams' rows are the heads, then gravity, then a likeness to each register."""
    found = ngrams.find([passage.text for passage in passages])
    registers = (found.logits.shape[1] - len(GRAVITY) - len(outputs) + 1) // 2
    heads, gravity, likeness = np.split(found.logits, [-registers - len(GRAVITY), -registers], axis=1)

    tokens = network.encoder.tokenize(passages)
    logits = np.zeros((len(passages), len(outputs)), dtype=np.float32)
    attention, pushes = {}, {}
    for batch in by_length(tokens):
        pooled = network([tokens[index] for index in batch])
        logits[batch] = pooled.logits.numpy()
        weights, abuse, start = pooled.attention.numpy(), pooled.pushes[:, 0].numpy(), 0
        for index in batch:
            own = slice(start, start := start + len(tokens[index]))
            attention[index], pushes[index] = weights[own], abuse[own]

    values = np.zeros((*heads.shape, 4), dtype=np.float32)
    values[:, :, NETWORK] = logits[:, [0] * registers + list(range(1, len(outputs)))]
    values[:, :, NGRAMS], values[:, :, CONSTANT] = heads, 1
    if (private := CUE_OUTPUTS["private_info"]) in outputs:
        values[:, outputs.index(private) + registers - 1, CONTACT] = [
            bool(find_contact_details(one.text)) for one in passages
        ]
    shares, order = torch.from_numpy(likeness).softmax(dim=1).numpy(), range(len(passages))
    return Signals(
        values, shares, gravity, found, tokens, [attention[at] for at in order], [pushes[at] for at in order]
    )


def by_length(tokens: Sequence[Tokens]) -> Iterator[list[int]]:
    """The passages' places, in batches of about one length."""
    batch: list[int] = []
    for index in sorted(range(len(tokens)), key=lambda index: len(tokens[index])):
        if batch and len(batch) * len(tokens[index]) > _BATCH_TOKENS:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch

"""Scores messages: the word network's and the n-grams' signals per passage, blended and calibrated."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from engine.models.contract import Floats, Probe, Scored
from engine.models.corpus import CUE_OUTPUTS
from engine.models.hierarchy.calibration import CONSTANT, CONTACT, NETWORK, NGRAMS, Calibration
from engine.models.hierarchy.ngrams import Ngrams
from engine.models.hierarchy.sentence_network import sentence_evidence
from engine.models.hierarchy.word_network import Tokens, WordNetwork
from engine.models.prepared import Passage, Prepared
from engine.text.contact import find_contact_details

_BATCH_TOKENS = 768


@dataclass(frozen=True, slots=True)
class Signals:
    """One passage: `values` [outputs, signals], and where its abuse evidence lies, by token and by character."""

    values: Floats
    gravity: Floats
    tokens: Tokens
    attention: Floats
    token_pushes: Floats
    character_pushes: Floats


@torch.inference_mode()
def read_passages(
    network: WordNetwork, ngrams: Ngrams, passages: Sequence[Passage], outputs: Sequence[str]
) -> list[Signals]:
    tokens = network.encoder.tokenize(passages)
    ngram_logits, character_pushes = ngrams.score([passage.text for passage in passages])
    values = np.zeros((len(passages), len(outputs), 4), dtype=np.float32)
    values[:, :, NGRAMS], values[:, :, CONSTANT] = ngram_logits[:, : len(outputs)], 1
    if (private := CUE_OUTPUTS["private_info"]) in outputs:
        values[:, outputs.index(private), CONTACT] = [
            bool(find_contact_details(one.text)) for one in passages
        ]
    signals = {}
    for batch in _batches(tokens):
        pooled = network([tokens[index] for index in batch])
        values[batch, :, NETWORK] = pooled.logits.numpy()
        attention, pushes, start = pooled.attention.numpy(), pooled.pushes[:, 0].numpy(), 0
        for index in batch:
            own = slice(start, start := start + len(tokens[index]))
            gravity = ngram_logits[index, len(outputs) :]
            signals[index] = Signals(
                values[index], gravity, tokens[index], attention[own], pushes[own], character_pushes[index]
            )
    return [signals[index] for index in range(len(passages))]


def _batches(tokens: Sequence[Tokens]) -> Iterator[list[int]]:
    batch: list[int] = []
    for index in sorted(range(len(tokens)), key=lambda index: len(tokens[index])):
        if batch and len(batch) * len(tokens[index]) > _BATCH_TOKENS:
            yield batch
            batch = []
        batch.append(index)
    yield batch


@dataclass(frozen=True)
class Scorer:
    """`anchor` (slope, offset) puts the abuse log-odds on the scale that the sentence network learned on."""

    outputs: tuple[str, ...]
    network: WordNetwork
    ngrams: Ngrams
    calibration: Calibration
    anchor: Floats

    def score(self, messages: Sequence[Prepared], *, attention: bool = False) -> list[Scored]:
        """A message scores as its worst passage does, for each output."""
        passages = list(dict.fromkeys(passage for message in messages for passage in message.passages))
        if not passages:
            return []
        signals = read_passages(self.network, self.ngrams, passages, self.outputs)
        rows = self.calibration.rows([passage.language for passage in passages])
        logits = self.calibration.logits(np.stack([one.values for one in signals]), rows)
        logits[[not passage.text for passage in passages]] = -10
        probabilities = torch.from_numpy(logits).sigmoid().numpy()
        shown, urgent = self.calibration.shown[rows], self.calibration.urgent[rows]
        strengths = (logits - shown) / (urgent - shown)
        place = {passage: index for index, passage in enumerate(passages)}
        scores = []
        for message in messages:
            own = [place[passage] for passage in message.passages]
            pushes = [self._sentence_pushes(passages[at], signals[at], rows[at]) for at in own]
            abuse = self.anchor[0] * logits[own, 0] + self.anchor[1]
            strongest = zip(self.outputs, strengths[own].max(axis=0).tolist(), strict=True)
            scores.append(
                Scored(
                    dict(zip(self.outputs, probabilities[own].max(axis=0).tolist(), strict=True)),
                    {output: strength for output, strength in strongest if strength >= 0},
                    sentence_evidence(abuse, pushes, signals[own[abuse.argmax()]].gravity),
                    _attention(message, [signals[at] for at in own]) if attention else None,
                )
            )
        return scores

    def probe(self, message: Prepared) -> Probe:
        """Of the passage that gives the message its abuse score."""
        signals = read_passages(self.network, self.ngrams, message.passages, self.outputs)
        blend = self.calibration.blend[self.calibration.rows([message.language])[0], 0]
        worst = int(np.argmax([one.values[0] @ blend for one in signals]))
        passage, tokens = message.passages[worst], signals[worst].tokens

        def forward(embedded: Tensor) -> Tensor:
            return (
                float(blend[NETWORK])
                * self.network([tokens] * len(embedded), embedded.flatten(0, 1)).logits[:, 0]
            )

        ids = self.network.ids([tokens])
        blank = ids.clone()
        blank[self.network.real([tokens])] = 0
        linear = np.zeros(len(message.cleaned.text), dtype=np.float32)
        linear[passage.start : passage.start + len(passage.text)] = (
            blend[NGRAMS] * signals[worst].character_pushes
        )
        embed = self.network.encoder.embed
        return Probe(
            forward, embed(ids).detach(), embed(blank).detach(), passage.start + tokens.spans, linear
        )

    def _sentence_pushes(self, passage: Passage, signals: Signals, row: int) -> Floats:
        """Each sentence's part of the passage's abuse log-odds."""
        if not passage.sentences:
            return np.zeros(1, dtype=np.float32)
        blend = self.calibration.blend[row, 0]
        pushes = blend[NGRAMS] * signals.character_pushes
        np.add.at(
            pushes, np.maximum(signals.tokens.spans[:, 1] - 1, 0), blend[NETWORK] * signals.token_pushes
        )
        return np.add.reduceat(pushes, [start for start, _ in passage.sentences])


def _attention(message: Prepared, signals: Sequence[Signals]) -> Floats:
    weights = np.zeros(len(message.cleaned.text), dtype=np.float32)
    for passage, own in zip(message.passages, signals, strict=True):
        for (start, end), weight in zip(
            (passage.start + own.tokens.spans).tolist(), own.attention, strict=True
        ):
            weights[start:end] = weight
    return weights

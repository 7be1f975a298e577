"""Scores messages by their own words, blending the word network with the n-grams."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from engine.models.base import CUE_OUTPUTS, Floats, Passage, Prepared, Probe, Scored
from engine.models.hsan.activations import sigmoid, softmax
from engine.models.hsan.calibration import (
    CONSTANT,
    CONTACT,
    NETWORK,
    NGRAMS,
    THREADS,
    Calibration,
    brevity,
    mix_heads,
)
from engine.models.hsan.cue_rescorer import CueRescorer
from engine.models.hsan.ngrams import Found, Ngrams
from engine.models.hsan.sentence_level import sentence_evidence
from engine.models.hsan.word_level import PassageResult, Tokens, WordLevel
from engine.text.contact import find_contact_details

if TYPE_CHECKING:
    from torch import Tensor

# Whether a message of a bullying thread comes from one of these grades: what its words say of gravity.
GRAVITY = {"medium_or_worse": ("medium", "serious"), "serious": ("serious",)}


@dataclass(frozen=True)
class Signals:
    """What the word network and the n-grams find in some passages, before they are blended.

    `values` are [passages, heads, signals] and `shares` [passages, domains]. The lists follow the passages.
    """

    values: Floats
    shares: Floats
    gravity: Floats
    found: Found
    tokens: Sequence[Tokens]
    results: Sequence[PassageResult]


def read_passages(
    words: WordLevel, ngrams: Ngrams, passages: Sequence[Passage], outputs: Sequence[str]
) -> Signals:
    """Run the word network and the n-grams over the passages.

    The n-grams' rows are the heads, then gravity, then a likeness to each domain.
    """
    found = ngrams.find([passage.text for passage in passages])
    domains = (found.logits.shape[1] - len(GRAVITY) - len(outputs) + 1) // 2
    heads, gravity, likeness = np.split(found.logits, [-domains - len(GRAVITY), -domains], axis=1)

    tokens = words.tokenize(passages)
    results = words.read(tokens)
    logits = np.stack([one.logits for one in results])

    values = np.zeros((*heads.shape, 4), dtype=np.float32)
    values[:, :, NETWORK] = logits[:, [0] * domains + list(range(1, len(outputs)))]
    values[:, :, NGRAMS], values[:, :, CONSTANT] = heads, 1
    if (private := CUE_OUTPUTS["private_info"]) in outputs:
        values[:, outputs.index(private) + domains - 1, CONTACT] = [
            bool(find_contact_details(one.text)) for one in passages
        ]
    return Signals(values, softmax(likeness), gravity, found, tokens, results)


_NO_WORDS = -10


@dataclass(frozen=True)
class _Blended:
    """Each passage's log-odds by head, and what its network and its characters add to those of abuse."""

    signals: Signals
    heads: Floats
    logits: Floats
    network_weights: Floats
    character_contributions: Sequence[Floats]


@dataclass(frozen=True)
class Scorer:
    """The word level of a hierarchy, which scores each message by its own words."""

    outputs: tuple[str, ...]
    words: WordLevel
    ngrams: Ngrams
    calibration: Calibration
    rescorer: CueRescorer | None = None

    def score(self, messages: Sequence[Prepared], *, attention: bool = False) -> list[Scored]:
        """Score messages. For each output, a message scores as its worst passage does."""
        passages = list(dict.fromkeys(passage for message in messages for passage in message.passages))
        if not passages:
            return []
        blended = self._blend(passages)
        signals, logits = blended.signals, blended.logits
        rows = self.calibration.rows([passage.language for passage in passages])
        shown = self.calibration.shown[rows]
        urgent = self.calibration.urgent[rows] + brevity([passage.text for passage in passages])[:, None]
        margins = (logits - shown).astype(np.float32)
        probabilities, strengths = sigmoid(logits), margins / (urgent - shown)
        likeness = signals.shares[:, THREADS] - signals.shares[:, THREADS + 1 :].max(axis=1, initial=0)
        summaries = np.column_stack([logits[:, 0], blended.heads[:, THREADS], likeness, signals.gravity])
        place = {passage: index for index, passage in enumerate(passages)}
        scores = []
        for message in messages:
            own = [place[passage] for passage in message.passages]
            strongest = zip(self.outputs, strengths[own].max(axis=0).tolist(), strict=True)
            scores.append(
                Scored(
                    dict(zip(self.outputs, probabilities[own].max(axis=0).tolist(), strict=True)),
                    {output: strength for output, strength in strongest if strength >= 0},
                    sentence_evidence(
                        summaries[own], [_sentence_contributions(passages[at], blended, at) for at in own]
                    ),
                    _attention(message, signals, own) if attention else None,
                    _contribution(message, blended, own) if attention else None,
                    signals.results[own[margins[own].max(axis=1).argmax()]].vector,
                    margins[own].max(axis=0),
                )
            )
        return scores

    def logits(self, passages: Sequence[Passage]) -> Floats:
        """Return the calibrated log-odds [passages, outputs]."""
        return self._blend(passages).logits

    def probe(self, message: Prepared) -> Probe:
        """Return a differentiable view of the passage that gives the message its abuse score."""
        blended = self._blend(message.passages)
        worst = int(blended.logits[:, 0].argmax())
        passage, tokens = message.passages[worst], blended.signals.tokens[worst]
        network = self.words.network

        def forward(embedded: "Tensor") -> "Tensor":
            logits = network([tokens] * len(embedded), embedded.flatten(0, 1)).logits
            return float(blended.network_weights[worst]) * logits[:, 0]

        ids = network.ids([tokens])
        blank = ids.clone()
        blank[network.real([tokens])] = 0
        linear = np.zeros(len(message.cleaned.text), dtype=np.float32)
        linear[passage.start : passage.start + len(passage.text)] = blended.character_contributions[worst]
        embed = network.encoder.embed
        return Probe(
            forward, embed(ids).detach(), embed(blank).detach(), passage.start + tokens.spans, linear
        )

    def _blend(self, passages: Sequence[Passage]) -> _Blended:
        signals = read_passages(self.words, self.ngrams, passages, self.outputs)
        rows = self.calibration.rows([passage.language for passage in passages])
        heads = self.calibration.logits(signals.values, rows)
        heads[[not passage.text for passage in passages]] = _NO_WORDS
        abuse = self.calibration.blend[rows, : signals.shares.shape[1]] * signals.shares[:, :, None]
        logits = mix_heads(heads, signals.shares)
        return _Blended(
            signals,
            heads,
            self.rescorer.revise(logits, signals.tokens) if self.rescorer else logits,
            abuse[:, :, NETWORK].sum(axis=1),
            signals.found.character_contributions(abuse[:, :, NGRAMS]),
        )


def _sentence_contributions(passage: Passage, blended: _Blended, at: int) -> Floats:
    """Each sentence's part of the passage's abuse log-odds."""
    if not passage.sentences:
        return np.zeros(1, dtype=np.float32)
    last_characters = np.maximum(blended.signals.tokens[at].spans[:, 1] - 1, 0)
    network = np.bincount(last_characters, blended.signals.results[at].contributions, len(passage.text))
    contributions = blended.character_contributions[at] + blended.network_weights[at] * network
    return np.add.reduceat(contributions, [start for start, _ in passage.sentences])


def _contribution(message: Prepared, blended: _Blended, places: Sequence[int]) -> Floats:
    """Each character's part of the abuse log-odds, which come from the worst passage alone."""
    worst = int(blended.logits[places, 0].argmax())
    passage, at = message.passages[worst], places[worst]
    values = np.zeros(len(message.cleaned.text), dtype=np.float32)
    own = values[passage.start : passage.start + len(passage.text)]
    own += blended.character_contributions[at]
    contributions = blended.network_weights[at] * blended.signals.results[at].contributions
    for (start, end), contribution in zip(
        blended.signals.tokens[at].spans.tolist(), contributions.tolist(), strict=True
    ):
        own[start:end] += contribution / max(end - start, 1)
    return values


def _attention(message: Prepared, signals: Signals, places: Sequence[int]) -> Floats:
    weights = np.zeros(len(message.cleaned.text), dtype=np.float32)
    for passage, at in zip(message.passages, places, strict=True):
        spans = (passage.start + signals.tokens[at].spans).tolist()
        for (start, end), weight in zip(spans, signals.results[at].attention, strict=True):
            weights[start:end] = weight
    return weights

"""The lower level's network: an encoder over a passage's tokens, squashing attention, and one logit per output."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from engine.models.base import Arrays, Floats, Passage
from engine.models.hsan.word_level import PassageResult, Tokens, WordLevel
from engine.models.layers import SquashingAttention, by_length, owners, sum_by, weights_of, with_weights

# How many tokens are scored at a time.
_BATCH_TOKENS = 768


@dataclass(frozen=True)
class Pooled:
    """The word network's results for a batch of passages.

    `logits` [passages, outputs] are the bias plus the sum of each passage's `contributions` [tokens, outputs].

    `vectors` [passages, width] are the means of the passages' token states.
    """

    logits: Tensor
    contributions: Tensor
    attention: Tensor
    attention_odds: Tensor
    vectors: Tensor


class WordEncoder(nn.Module, ABC):
    """What differs between `hsan` and `hsan-encoder`. The constructor takes `describe()` as keywords."""

    width: int

    @abstractmethod
    def describe(self) -> dict[str, Any]:
        """Return the constructor's arguments, to be saved."""

    @abstractmethod
    def tokenize(self, passages: Sequence[Passage]) -> list[Tokens]:
        """Cut each passage into tokens."""

    @abstractmethod
    def embed(self, ids: Tensor) -> Tensor:
        """Map ids [tokens, …] to [tokens, embedding]. Id 0 is the blank that attributions start from."""

    @abstractmethod
    def forward(self, embedded: Tensor, runs: Sequence[int]) -> Tensor:
        """Map embeddings [tokens, embedding] to states [tokens, width]."""

    def word_level(self, network: "WordNetwork") -> WordLevel:
        """Return the form in which a network over this encoder scores."""
        return NetworkWords(network)


class WordNetwork(nn.Module):
    """An encoder whose token states are pooled by squashing attention into one logit per output."""

    def __init__(self, encoder: WordEncoder, outputs: int) -> None:
        super().__init__()
        self.encoder = encoder
        self.attend = SquashingAttention(encoder.width)
        self.head = nn.Linear(encoder.width, outputs, bias=False)
        self.bias = nn.Parameter(torch.full((outputs,), -2.0))

    @classmethod
    def restored(cls, encoder: WordEncoder, weights: Arrays) -> Self:
        """Rebuild a saved network."""
        return with_weights(cls(encoder, len(weights["bias"])), weights)

    def for_scoring(self) -> WordLevel:
        """Return the form that scores. After more training, ask for it again."""
        return self.encoder.word_level(self)

    def ids(self, batch: Sequence[Tokens]) -> Tensor:
        """Return the batch's token ids, end to end."""
        return self._tensor(np.concatenate([tokens.ids for tokens in batch]))

    def forward(self, batch: Sequence[Tokens], embedded: Tensor | None = None) -> Pooled:
        """Read a batch of passages, or `embedded` in place of their own embeddings."""
        embedded = self.encoder.embed(self.ids(batch)) if embedded is None else embedded
        states = self.encoder(embedded, [run for tokens in batch for run in tokens.runs])
        owner = owners([len(tokens) for tokens in batch], states.device)
        odds = self.attend(states)
        attention = odds.sigmoid() * self.real(batch)
        # The paper's Σαh grows with the passage; over 1 + Σα, one insult weighs the same in a long one.
        share = attention / (1 + sum_by(attention, owner, len(batch)))[owner]
        contributions = share[:, None] * self.head(states).float()
        vectors = sum_by(states.float(), owner, len(batch)) / owner.bincount()[:, None]
        return Pooled(
            self.bias + sum_by(contributions, owner, len(batch)), contributions, attention, odds, vectors
        )

    def loss(
        self, batch: Sequence[Tokens], targets: NDArray[np.float32], focus: NDArray[np.float32]
    ) -> Tensor:
        """Return the loss on the labels and on the attention.

        `targets` [passages, outputs] and the attention's `focus` [tokens] are NaN where unknown.
        """
        pooled = self(batch)
        wanted, focused = self._tensor(targets), self._tensor(focus)
        errors = cross_entropy(pooled.logits, wanted.nan_to_num(), reduction="none") * wanted.isfinite()
        label_loss = errors[:, 0].sum() + 0.5 * errors[:, 1:].sum()

        # Left to itself the attention points anywhere, so it is drawn to marked words and off harmless ones.
        owner = owners([len(tokens) for tokens in batch], wanted.device)
        known = (focused.isfinite() & self.real(batch)).float()
        marked = sum_by(focused.nan_to_num(), owner, len(batch)) > 0
        weights = (
            known
            * torch.where(marked, 0.5, 0.1)[owner]
            / sum_by(known, owner, len(batch))[owner].clamp(min=1)
        )
        misses = cross_entropy(pooled.attention_odds, focused.nan_to_num(), reduction="none")
        return (label_loss + (weights * (1 + focused.nan_to_num()) * misses).sum()) / len(batch)

    def real(self, batch: Sequence[Tokens]) -> Tensor:
        """Return a mask of the tokens that stand for text."""
        return self._tensor(np.concatenate([tokens.real for tokens in batch]))

    def _tensor(self, array: NDArray[Any]) -> Tensor:
        return torch.from_numpy(array).to(self.bias.device)


class NetworkWords:
    """The `WordLevel` that runs its network as it is, in torch."""

    def __init__(self, network: WordNetwork) -> None:
        self.network, self.shape, self.weights = network, network.encoder.describe(), weights_of(network)

    def tokenize(self, passages: Sequence[Passage]) -> list[Tokens]:
        return self.network.encoder.tokenize(passages)

    @torch.inference_mode()
    def embed(self, tokens: Tokens) -> Floats:
        return self.network.encoder.embed(self.network.ids([tokens])).numpy()

    @torch.inference_mode()
    def read(self, passages: Sequence[Tokens]) -> list[PassageResult]:
        results: dict[int, PassageResult] = {}
        for batch in by_length(passages, _BATCH_TOKENS):
            pooled = self.network([passages[at] for at in batch])
            ends = np.cumsum([len(passages[at]) for at in batch])
            by_token = (np.split(one.numpy(), ends) for one in (pooled.attention, pooled.contributions[:, 0]))
            own = map(PassageResult, pooled.logits.numpy(), pooled.vectors.half().numpy(), *by_token)
            results.update(zip(batch, own, strict=True))
        return [results[at] for at in range(len(passages))]

"""Defines the lower level as scoring sees it: from a passage's tokens to its logits and its attention."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from numpy.typing import NDArray

from engine.models.base import Arrays, Floats, Passage

if TYPE_CHECKING:
    from engine.models.hsan.word_network import WordNetwork


@dataclass(frozen=True, slots=True)
class Tokens:
    """One passage. `spans` [tokens, 2] index its text; a token with an empty span gets no attention.

    `runs` are the lengths of the stretches that the encoder reads apart from each other.
    """

    ids: NDArray[np.int64]
    spans: NDArray[np.int64]
    runs: tuple[int, ...]

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def real(self) -> NDArray[np.bool_]:
        """A mask of the tokens that stand for text."""
        return self.spans[:, 1] > self.spans[:, 0]


@dataclass(frozen=True, slots=True)
class PassageResult:
    """A passage's `logits` [outputs] and mean state, and each token's attention and part in the first logit."""

    logits: Floats
    vector: NDArray[np.float16]
    attention: Floats
    contributions: Floats


class WordLevel(Protocol):
    """A trained `WordNetwork` in the form that scores. Its `shape` and `weights` are what is saved."""

    shape: dict[str, Any]
    weights: Arrays

    @property
    def network(self) -> "WordNetwork":
        """The same network in torch, for gradients."""

    def tokenize(self, passages: Sequence[Passage]) -> list[Tokens]:
        """Cut each passage into tokens."""

    def embed(self, tokens: Tokens) -> Floats:
        """Return the tokens' embeddings."""

    def read(self, passages: Sequence[Tokens]) -> list[PassageResult]:
        """Return each passage's result, which doesn't depend on the others."""

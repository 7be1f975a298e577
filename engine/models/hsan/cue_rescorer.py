"""Runs the cue rescorer that some saved models have: a deeper network for the few passages that may hold a cue.

It branches off the word network's lower layers, and is stored at four bits a weight. Training makes none, since
the conversation level does its work, but models of format 1 with one must score as they did.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from engine.models.base import Floats, Passage
from engine.models.hsan.encoder import Layer, Transformer
from engine.models.hsan.word_level import BATCH_TOKENS, Tokens, WordEncoder, WordNetwork
from engine.models.layers import by_length

_TRUNK = "encoder.trunk."


class Branch(WordEncoder):
    """An encoder made of the `trunk`'s first `shared` layers, and then layers of its own."""

    def __init__(self, trunk: Transformer, shared: int, layers: Sequence[nn.Module]) -> None:
        super().__init__()
        self.trunk, self.shared, self.width = trunk.requires_grad_(False), shared, trunk.width
        self.layers = nn.ModuleList(layers)

    def describe(self) -> dict[str, Any]:
        return {"shared": self.shared, "layers": len(self.layers)}

    def tokenize(self, passages: Sequence[Passage]) -> list[Tokens]:
        return self.trunk.tokenize(passages)

    def embed(self, ids: Tensor) -> Tensor:
        return self.trunk.embed(ids)

    def forward(self, embedded: Tensor, runs: Sequence[int]) -> Tensor:
        return self.trunk.through([*self.trunk.layers[: self.shared], *self.layers], embedded, runs)


@dataclass(frozen=True)
class CueRescorer:
    """A second network, with the first one's outputs, that revises doubtful cues.

    A passage is read again if an output's log-odds reach its `gate`. `weight` is the second opinion's share in
    each.
    """

    network: WordNetwork
    gate: Floats
    weight: Floats

    @torch.inference_mode()
    def revise(self, logits: Floats, tokens: Sequence[Tokens]) -> Floats:
        """Return the logits [passages, outputs], with the doubtful passages judged again."""
        places = np.flatnonzero((logits >= self.gate).any(axis=1))
        doubtful, revised = [tokens[at] for at in places.tolist()], logits.copy()
        for batch in by_length(doubtful, BATCH_TOKENS):
            second = self.network([doubtful[at] for at in batch]).logits.numpy()
            revised[places[batch]] += self.weight * (second - logits[places[batch]])
        return revised

    def arrays(self) -> dict[str, NDArray[Any]]:
        """Return the arrays to save, without the trunk's."""
        weights = self.network.state_dict().items()
        own = {name: tensor.numpy() for name, tensor in weights if not name.startswith(_TRUNK)}
        return own | {"gate": self.gate, "say": self.weight}

    @classmethod
    def restored(
        cls, first: WordNetwork, arrays: Mapping[str, NDArray[Any]], *, shared: int, layers: int
    ) -> Self:
        """Rebuild a saved rescorer on the trunk of the `first` network."""
        trunk = first.encoder
        assert isinstance(trunk, Transformer)
        shape = {name: trunk.describe()[name] for name in ("width", "heads", "inner")}
        own = [Layer(**shape).in_four_bits() for _ in range(layers)]
        network = WordNetwork(Branch(trunk, shared, own), len(first.bias))
        weights = {name: torch.from_numpy(array) for name, array in arrays.items()}
        gate, weight = weights.pop("gate").numpy(), weights.pop("say").numpy()
        network.load_state_dict(weights | trunk.state_dict(prefix=_TRUNK, keep_vars=True), assign=True)
        return cls(network.eval().requires_grad_(False), gate, weight)

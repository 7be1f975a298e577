"""Runs the cue rescorer that some saved models have: a deeper network for the few passages that may hold a cue.

It branches off the word network's lower layers, and is stored at four bits a weight. Training makes none, since
the conversation level does its work, but models of format 1 with one must score as they did.
"""

from collections.abc import Sequence

import numpy as np

from engine.models.base import Arrays, Floats, arrays_under
from engine.models.hsan.quantised_encoder import QuantisedWords
from engine.models.hsan.word_level import Tokens, WordLevel

_LAYERS = "encoder.layers."
# Sixteen levels, evenly about zero.
_MIDDLE = np.float32(7.5)


class CueRescorer:
    """A second network, made of the `first` one's `shared` layers and then its own, that revises doubtful cues.

    A passage is read again if an output's log-odds reach its `gate`. `say` is the second opinion's share in each.
    """

    def __init__(self, first: WordLevel, shape: dict[str, int], weights: Arrays) -> None:
        self.shape, self.weights = shape, weights
        shared = min(shape["shared"], first.shape["layers"])
        joined = {
            **first.weights,
            **{name: weights[name] for name in weights if not name.startswith(_LAYERS)},
        }
        for number in range(shape["layers"]):
            own = _unpacked(arrays_under(weights, f"{_LAYERS}{number}."))
            joined |= {f"{_LAYERS}{shared + number}.{name}": array for name, array in own.items()}
        self._second = QuantisedWords(first.shape | {"layers": shared + shape["layers"]}, joined)

    def revise(self, logits: Floats, tokens: Sequence[Tokens]) -> Floats:
        """Return the logits [passages, outputs], with the doubtful passages judged again."""
        places, revised = np.flatnonzero((logits >= self.weights["gate"]).any(axis=1)).tolist(), logits.copy()
        for at, second in zip(places, self._second.read([tokens[at] for at in places]), strict=True):
            revised[at] += self.weights["say"] * (second.logits - logits[at])
        return revised


def _unpacked(layer: Arrays) -> Arrays:
    """Add each linear part's weight in float32. Two levels share a byte, and each run of them has a scale."""
    weights = {}
    for part in (name.removesuffix("pairs") for name in layer if name.endswith(".pairs")):
        pairs = layer[f"{part}pairs"]
        levels = np.stack([pairs >> 4, pairs & 15], axis=2).reshape(len(pairs), -1)
        weights[f"{part}weight"] = ((levels - _MIDDLE) * layer[f"{part}scales"]).reshape(
            len(layer[f"{part}bias"]), -1
        )
    return {name: array for name, array in layer.items() if name.endswith(("weight", "bias"))} | weights

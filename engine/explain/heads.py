"""Views of a transformer's self-attention maps."""

import numpy as np

from engine.models.contract import Floats, HeadMaps

# More tokens than this can't be labelled legibly.
WINDOW = 32


def window(maps: HeadMaps, first: int) -> HeadMaps:
    """The weights among `WINDOW` tokens, as they are: a row adds up to 1 only over the whole message."""
    kept = slice(first, first + WINDOW)
    return HeadMaps(maps.tokens[kept], maps.weights[:, :, kept, kept])


def map_of(maps: HeadMaps, layer: int, head: int | None) -> Floats:
    """One head's map, or with no `head` the layer's mean."""
    return maps.weights[layer].mean(axis=0) if head is None else maps.weights[layer, head]


def mosaic(weights: Floats) -> Floats:
    """Every map as a tile scaled to its largest weight: a column for each layer, a row for each head, NaN between."""
    scaled = weights / weights.max(axis=(2, 3), keepdims=True).clip(1e-9)
    gap = (0, 1 + weights.shape[2] // 10)
    tiles = np.pad(scaled, ((0, 0), (0, 0), gap, gap), constant_values=np.nan)
    _, heads, side, _ = tiles.shape
    return tiles.transpose(1, 2, 0, 3).reshape(heads * side, -1)

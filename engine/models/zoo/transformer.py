"""Defines a classifier on the Transformer's encoder (Vaswani et al. 2017), trained from nothing."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from engine.models.base import HeadMaps, Prepared
from engine.models.layers import by_length, mean_over, pad
from engine.models.settings import TransformerSettings
from engine.models.zoo.base import Encoded, Labels
from engine.models.zoo.neural import NetworkOutput, Shape, WordEmbeddingNetwork

_HEADS = 4
_MAPPED_WORDS = 128
_TOKENS_AT_ONCE = 768


class TransformerClassifier(WordEmbeddingNetwork[TransformerSettings]):
    """Self-attention layers over word vectors, with a linear layer on the mean of their states."""

    def __init__(self, labels: Labels, settings: TransformerSettings, shape: Shape) -> None:
        super().__init__(labels, settings, shape)
        width = settings.hidden
        self.layers = nn.ModuleList(
            nn.TransformerEncoderLayer(width, _HEADS, 4 * width, dropout=0, batch_first=True, norm_first=True)
            for _ in range(max(settings.layers, 1))
        )
        self.norm = nn.LayerNorm(width, elementwise_affine=False)
        self.head = nn.Linear(width, len(labels.names))

    def read(self, embedded: Tensor, batch: Sequence[Encoded]) -> NetworkOutput:
        documents = embedded.split([len(one) for one in batch])
        means: dict[int, Tensor] = {}
        # Self-attention costs the square of the padded length, so long documents are read one at a time.
        for rows in by_length(batch, _TOKENS_AT_ONCE):
            words, mask = pad(torch.cat([documents[row] for row in rows]), [len(batch[row]) for row in rows])
            states = _with_positions(words)
            for layer in self.layers:
                states = layer(states, src_key_padding_mask=None if mask.all() else ~mask)
            means.update(zip(rows, mean_over(self.norm(states), mask), strict=True))
        return NetworkOutput(self.head(self.drop(torch.stack([means[row] for row in range(len(batch))]))))

    @torch.no_grad()
    def head_maps(self, message: Prepared) -> HeadMaps:
        """Return each head's self-attention over the message's first words."""
        encoded = self.encode([message])
        states = _with_positions(self.embed(self.tensor(encoded.ids[:_MAPPED_WORDS]))[None])
        maps = []
        for layer in self.layers:
            attend, normed = layer.get_submodule("self_attn"), layer.get_submodule("norm1")(states)
            maps.append(attend(normed, normed, normed, average_attn_weights=False)[1])
            states = layer(states)
        words = [message.cleaned.text[start:end] for _, start, end in encoded.spans[:_MAPPED_WORDS]]
        return HeadMaps(words, torch.cat(maps).numpy())


def _with_positions(words: Tensor) -> Tensor:
    """Scale up word vectors [documents, steps, width], and add the sines and cosines of their positions."""
    _, steps, width = words.shape
    angles = torch.arange(steps)[:, None] * 10_000 ** -(torch.arange(0, width, 2) / width)
    return words * width**0.5 + torch.stack([angles.sin(), angles.cos()], dim=2).flatten(1).to(words)

"""A BERT encoder over passages laid end to end.

Nothing is padded, so no work is wasted and a passage's result can't depend on its neighbours.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import groupby
from typing import Any, Self

import numpy as np
import torch
from tokenizers import Tokenizer, models, pre_tokenizers
from torch import Tensor, nn
from torch.nn import functional

from engine.models.contract import HeadMaps
from engine.models.hierarchy.four_bit import FourBitLinear
from engine.models.hierarchy.quantised import QuantisedLinear, can_quantise
from engine.models.hierarchy.word_network import Tokens, WordEncoder
from engine.models.prepared import Passage

BLANK, START, END, UNKNOWN = range(4)
POSITIONS = 512


class Layer(nn.Module):
    def __init__(self, width: int, heads: int, inner: int) -> None:
        super().__init__()
        self.heads = heads
        self.query_key_value = nn.Linear(width, 3 * width)
        self.mix = nn.Linear(width, width)
        self.mix_norm = nn.LayerNorm(width, eps=1e-12)
        self.widen = nn.Linear(width, inner)
        self.narrow = nn.Linear(inner, width)
        self.narrow_norm = nn.LayerNorm(width, eps=1e-12)

    def forward(self, states: Tensor, blocks: Sequence[tuple[int, int]]) -> Tensor:
        """`blocks` are (passages, length): neighbours of one length attend in one call."""
        query_key_value, mix, widen, narrow = (
            self._quick if torch.is_inference_mode_enabled() else self._exact
        )
        attended = []
        pieces = query_key_value(states).float().split([count * length for count, length in blocks])
        # On blocks this small, bfloat16 attention is several times slower than float32.
        with torch.autocast(states.device.type, enabled=False):
            for piece, (count, length) in zip(pieces, blocks, strict=True):
                query, key, value = piece.view(count, length, 3, self.heads, -1).permute(2, 0, 3, 1, 4)
                result = functional.scaled_dot_product_attention(query, key, value)
                attended.append(result.transpose(1, 2).reshape(count * length, -1))
        states = self.mix_norm(states + self._drop(mix(torch.cat(attended))))
        return self.narrow_norm(states + self._drop(narrow(functional.gelu(widen(states)))))

    def weights(self, states: Tensor) -> Tensor:
        """One passage's self-attention, [heads, tokens, tokens]."""
        query, key, _ = self.query_key_value(states).view(len(states), 3, self.heads, -1).permute(1, 2, 0, 3)
        return (query @ key.mT / query.shape[-1] ** 0.5).softmax(dim=-1)

    def in_four_bits(self, *, blank: bool = False) -> Self:
        """After training, for good."""
        for name, part in list(self.named_children()):
            if isinstance(part, nn.Linear):
                self.add_module(name, FourBitLinear(part, blank=blank))
        return self

    @property
    def _exact(self) -> Sequence[nn.Linear]:
        return self.query_key_value, self.mix, self.widen, self.narrow

    @cached_property
    def _quick(self) -> Sequence[Callable[[Tensor], Tensor]]:
        """Made at the first scoring, which comes after all training. Attributions use the exact layers."""
        return [QuantisedLinear(linear) for linear in self._exact] if can_quantise() else self._exact

    def _drop(self, states: Tensor) -> Tensor:
        if not self.training:
            return states
        # On a processor this is several times quicker than `dropout`.
        return states * (torch.randint_like(states, 16, dtype=torch.uint8) > 0) * (16 / 15)


class Transformer(WordEncoder):
    def __init__(
        self, *, pieces: Sequence[tuple[str, float]], layers: int, width: int, heads: int, inner: int
    ) -> None:
        super().__init__()
        self.width = width
        self._shape = {"pieces": pieces, "layers": layers, "width": width, "heads": heads, "inner": inner}
        self._tokenizer = make_tokenizer(pieces, UNKNOWN)
        self.words = nn.Embedding.from_pretrained(torch.zeros(len(pieces), width))
        self.positions = nn.Embedding.from_pretrained(torch.zeros(POSITIONS, width))
        self.norm = nn.LayerNorm(width, eps=1e-12)
        self.layers = nn.ModuleList(Layer(width, heads, inner) for _ in range(layers))

    def describe(self) -> dict[str, Any]:
        return self._shape

    def tokenize(self, passages: Sequence[Passage]) -> list[Tokens]:
        batch = []
        for passage in passages:
            encoding = self._tokenizer.encode(passage.text)
            ids = [START, *encoding.ids[: POSITIONS - 2], END]
            spans = [(0, 0), *encoding.offsets[: POSITIONS - 2], (0, 0)]
            batch.append(Tokens(np.array(ids, dtype=np.int64), np.array(spans, dtype=np.int64), (len(ids),)))
        return batch

    def embed(self, ids: Tensor) -> Tensor:
        return self.words(ids)

    def forward(self, embedded: Tensor, runs: Sequence[int]) -> Tensor:
        return self.through(self.layers, embedded, runs)

    def through(self, layers: Iterable[nn.Module], embedded: Tensor, runs: Sequence[int]) -> Tensor:
        tokens = len(embedded)
        if self.training and (filler := -tokens % 32):
            # The processor compiles a bfloat16 kernel for each new size, so a blank passage rounds it up.
            embedded, runs = functional.pad(embedded, (0, 0, 0, filler)), [*runs, filler]
        positions = torch.from_numpy(np.concatenate([np.arange(run) for run in runs])).to(embedded.device)
        blocks = [(len(list(same)), length) for length, same in groupby(runs)]
        states = self.norm(embedded + self.positions(positions))
        for layer in layers:
            states = layer(states, blocks)
        return states[:tokens]

    @torch.no_grad()
    def head_maps(self, passage: Passage) -> HeadMaps:
        (tokens,) = self.tokenize([passage])
        ids = torch.from_numpy(tokens.ids)
        states, maps = self.norm(self.embed(ids) + self.positions(torch.arange(len(ids)))), []
        for layer in self.layers:
            assert isinstance(layer, Layer)
            maps.append(layer.weights(states))
            states = layer(states, [(1, len(ids))])
        pieces = [str(self._tokenizer.id_to_token(index)) for index in ids.tolist()]
        return HeadMaps(pieces, torch.stack(maps).numpy())


def make_tokenizer(pieces: Sequence[tuple[str, float]], unknown: int) -> Tokenizer:
    tokenizer = Tokenizer(models.Unigram([(piece, score) for piece, score in pieces], unknown, False))
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()]
    )
    return tokenizer

"""A small BERT encoder, cut down from a pretrained multilingual one, as it is trained and explained.

Nothing is padded, so no work is wasted. `quantised_encoder.py` scores with the same weights.
"""

import json
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import regex
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional

from engine.errors import ModelError
from engine.models.base import HeadMaps, Passage
from engine.models.hsan.quantised_encoder import (
    NORM_EPSILON,
    POSITIONS,
    QuantisedWords,
    make_tokenizer,
    tokens_of,
)
from engine.models.hsan.word_level import Tokens, WordLevel
from engine.models.hsan.word_network import WordEncoder, WordNetwork
from engine.models.layers import weights_of
from engine.text import fold
from engine.text.cleaning import CJK, KANA


class Layer(nn.Module):
    """One BERT layer. `mix` is the attention's output, and `widen` and `narrow` are the feed-forward pair."""

    def __init__(self, width: int, heads: int, inner: int) -> None:
        super().__init__()
        self.heads = heads
        self.query_key_value = nn.Linear(width, 3 * width)
        self.mix = nn.Linear(width, width)
        self.mix_norm = nn.LayerNorm(width, eps=NORM_EPSILON)
        self.widen = nn.Linear(width, inner)
        self.narrow = nn.Linear(inner, width)
        self.narrow_norm = nn.LayerNorm(width, eps=NORM_EPSILON)

    def forward(self, states: Tensor, blocks: Sequence[tuple[int, int]]) -> Tensor:
        """Return the tokens' new states.

        `blocks` are (passages, length): neighbours of one length attend in one call.
        """
        attended = []
        pieces = self.query_key_value(states).float().split([count * length for count, length in blocks])
        # On blocks this small, bfloat16 attention is several times slower than float32.
        with torch.autocast(states.device.type, enabled=False):
            for piece, (count, length) in zip(pieces, blocks, strict=True):
                query, key, value = piece.view(count, length, 3, self.heads, -1).permute(2, 0, 3, 1, 4)
                result = functional.scaled_dot_product_attention(query, key, value)
                attended.append(result.transpose(1, 2).reshape(count * length, -1))
        states = self.mix_norm(states + self._drop(self.mix(torch.cat(attended))))
        return self.narrow_norm(states + self._drop(self.narrow(functional.gelu(self.widen(states)))))

    def weights(self, states: Tensor) -> Tensor:
        """Return one passage's self-attention, [heads, tokens, tokens]."""
        query, key, _ = self.query_key_value(states).view(len(states), 3, self.heads, -1).permute(1, 2, 0, 3)
        return (query @ key.mT / query.shape[-1] ** 0.5).softmax(dim=-1)

    def _drop(self, states: Tensor) -> Tensor:
        if not self.training:
            return states
        # On a processor this is several times quicker than `dropout`.
        return states * (torch.randint_like(states, 16, dtype=torch.uint8) > 0) * (16 / 15)


class Transformer(WordEncoder):
    """A BERT encoder with a SentencePiece vocabulary."""

    def __init__(
        self, *, pieces: Sequence[tuple[str, float]], layers: int, width: int, heads: int, inner: int
    ) -> None:
        super().__init__()
        self.width = width
        self._shape: dict[str, Any] = {
            "pieces": pieces,
            "layers": layers,
            "width": width,
            "heads": heads,
            "inner": inner,
        }
        self.words = nn.Embedding.from_pretrained(torch.zeros(len(pieces), width))
        self.positions = nn.Embedding.from_pretrained(torch.zeros(POSITIONS, width))
        self.norm = nn.LayerNorm(width, eps=NORM_EPSILON)
        self.layers = nn.ModuleList(Layer(width, heads, inner) for _ in range(layers))

    def describe(self) -> dict[str, Any]:
        return self._shape

    def tokenize(self, passages: Sequence[Passage]) -> list[Tokens]:
        return [tokens_of(self._tokenizer, passage) for passage in passages]

    def word_level(self, network: WordNetwork) -> WordLevel:
        return QuantisedWords(self._shape, weights_of(network), network)

    def embed(self, ids: Tensor) -> Tensor:
        return self.words(ids)

    def forward(self, embedded: Tensor, runs: Sequence[int]) -> Tensor:
        tokens = len(embedded)
        if self.training and (filler := -tokens % 32):
            # The processor compiles a bfloat16 kernel for each new size, so a blank passage rounds it up.
            embedded, runs = functional.pad(embedded, (0, 0, 0, filler)), [*runs, filler]
        positions = torch.from_numpy(np.concatenate([np.arange(run) for run in runs])).to(embedded.device)
        blocks = [(len(list(same)), length) for length, same in groupby(runs)]
        states = self.norm(embedded + self.positions(positions))
        for layer in self.layers:
            states = layer(states, blocks)
        return states[:tokens]

    @torch.no_grad()
    def head_maps(self, passage: Passage) -> HeadMaps:
        """Return each head's self-attention over a passage."""
        (tokens,) = self.tokenize([passage])
        ids = torch.from_numpy(tokens.ids)
        states, maps = self.norm(self.embed(ids) + self.positions(torch.arange(len(ids)))), []
        for layer in self.layers:
            assert isinstance(layer, Layer)
            maps.append(layer.weights(states))
            states = layer(states, [(1, len(ids))])
        pieces = [str(self._tokenizer.id_to_token(index)) for index in ids.tolist()]
        return HeadMaps(pieces, torch.stack(maps).numpy())

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        return make_tokenizer(self._shape["pieces"])


_SPECIAL = ("<pad>", "<s>", "</s>", "<unk>")
_FILES = ("config.json", "tokenizer.json", "model.safetensors")
_RENAMED = {
    "mix": "attention.output.dense",
    "mix_norm": "attention.output.LayerNorm",
    "widen": "intermediate.dense",
    "narrow": "output.dense",
    "narrow_norm": "output.LayerNorm",
}
_OURS = regex.compile(rf"▁?{CJK}+|.*[ơưđă\u1ea0-\u1ef9].*")
_KANA = regex.compile(KANA)


def load_pretrained(base: str, texts: Sequence[str], *, layers: int, vocabulary: int) -> Transformer:
    """Load a pretrained encoder's lowest layers, with the part of its vocabulary that we need.

    `base` is a folder or a name on the Hugging Face hub; `texts` are the cleaned training messages.
    """
    files = [_fetch(base, name) for name in _FILES]
    try:
        return _cut_down(files, texts, layers, vocabulary)
    except (OSError, KeyError, TypeError, ValueError, RuntimeError, SafetensorError) as error:
        raise ModelError(
            "{base} holds no BERT of at least {layers} layers with a SentencePiece vocabulary; it needs {files}.",
            base=base,
            layers=layers,
            files=", ".join(_FILES),
        ) from error


def _cut_down(files: Sequence[Path], texts: Sequence[str], layers: int, vocabulary: int) -> Transformer:
    config_file, tokenizer_file, weights_file = files
    config = json.loads(config_file.read_text(encoding="utf-8"))
    pieces = json.loads(tokenizer_file.read_text(encoding="utf-8"))["model"]["vocab"]
    kept = _keep(pieces, texts, vocabulary)
    encoder = Transformer(
        pieces=[(pieces[index][0], round(pieces[index][1], 3)) for index in kept],
        layers=layers,
        width=config["hidden_size"],
        heads=config["num_attention_heads"],
        inner=config["intermediate_size"],
    )
    theirs = load_file(weights_file)
    ours = {
        "words.weight": theirs["embeddings.word_embeddings.weight"][kept],
        "positions.weight": theirs["embeddings.position_embeddings.weight"]
        + theirs["embeddings.token_type_embeddings.weight"][0],
    }
    for kind in ("weight", "bias"):
        ours[f"norm.{kind}"] = theirs[f"embeddings.LayerNorm.{kind}"]
        for layer in range(layers):
            prefix = f"encoder.layer.{layer}"
            parts = [theirs[f"{prefix}.attention.self.{part}.{kind}"] for part in ("query", "key", "value")]
            ours[f"layers.{layer}.query_key_value.{kind}"] = torch.cat(parts)
            for name, their_name in _RENAMED.items():
                ours[f"layers.{layer}.{name}.{kind}"] = theirs[f"{prefix}.{their_name}.{kind}"]
    encoder.load_state_dict(ours)
    return encoder


def _fetch(base: str, name: str) -> Path:
    if Path(base).is_dir():
        return Path(base) / name
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(base, name))
    except (OSError, ValueError) as error:
        raise ModelError(
            "{base} is no folder and can't be had from the Hugging Face hub: connect once, or give a folder.",
            base=base,
        ) from error


def _keep(pieces: Sequence[tuple[str, float]], texts: Sequence[str], size: int) -> list[int]:
    """Single characters, then what the texts use, then our scripts, then the commonest in plain Latin letters."""
    index_of = {piece: index for index, (piece, _) in enumerate(pieces)}
    special = [index_of[piece] for piece in _SPECIAL]
    tokenizer = make_tokenizer(pieces, index_of["<unk>"])
    used = Counter(index for text in texts for index in tokenizer.encode(text).ids)

    def rank(index: int) -> tuple[bool, ...]:
        piece = pieces[index][0]
        reachable = bool(_KANA.search(piece)) or fold(piece) == piece
        ours = reachable and bool(_OURS.fullmatch(piece))
        return len(piece) == 1, index in used, ours, reachable and piece.lstrip("▁").isascii()

    others = sorted(set(range(len(pieces))) - set(special))
    others.sort(key=lambda index: (rank(index), pieces[index][1]), reverse=True)
    return special + sorted(others[: size - len(special)])

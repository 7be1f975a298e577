"""Cuts a pretrained multilingual BERT down to its lower layers and to the pieces that our languages use."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import regex
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file

from engine.errors import ModelError
from engine.models.hierarchy.transformer import Transformer, make_tokenizer
from engine.text import fold
from engine.text.scripts import CJK, KANA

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
    """`base` is a folder or a name on the Hugging Face hub; `texts` are the cleaned training messages."""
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

"""Scores with the BERT word network in 8-bit integers, in ONNX Runtime and without loading torch.

`encoder.py` has the same network in torch, for training and attributions. Only passages of one length are read
together, so nothing is padded and a passage's result can't depend on its neighbours.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING, Any

import numpy as np
from tokenizers import Tokenizer, models, pre_tokenizers

from engine.models.base import Arrays, Floats, Passage, arrays_under
from engine.models.hsan.activations import squashed
from engine.models.hsan.word_level import PassageResult, Tokens
from engine.models.onnx_graph import Graph
from engine.models.quantization import quantised_linear, quantised_product
from engine.onnx_runtime import thread_count

if TYPE_CHECKING:
    from engine.models.hsan.word_network import WordNetwork

BLANK, START, END, UNKNOWN = range(4)
POSITIONS = 512
NORM_EPSILON = 1e-12

# A larger batch is no quicker, since its states leave the processor's cache.
_BATCH_TOKENS = 512


def make_tokenizer(pieces: Sequence[tuple[str, float]], unknown: int = UNKNOWN) -> Tokenizer:
    """Build a unigram tokenizer from pieces and their scores."""
    tokenizer = Tokenizer(models.Unigram([(piece, score) for piece, score in pieces], unknown, False))
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()]
    )
    return tokenizer


def tokens_of(tokenizer: Tokenizer, passage: Passage) -> Tokens:
    """Cut a passage into pieces, between the two tokens that start and end it."""
    encoding = tokenizer.encode(passage.text)
    ids = [START, *encoding.ids[: POSITIONS - 2], END]
    spans = [(0, 0), *encoding.offsets[: POSITIONS - 2], (0, 0)]
    return Tokens(np.array(ids, dtype=np.int64), np.array(spans, dtype=np.int64), (len(ids),))


class QuantisedWords:
    """The `WordLevel` of a `Transformer`. `network` is the one that was just trained, if these are its weights."""

    def __init__(self, shape: dict[str, Any], weights: Arrays, network: "WordNetwork | None" = None) -> None:
        self.shape, self.weights, self._trained = shape, weights, network

    @cached_property
    def network(self) -> "WordNetwork":
        from engine.models.hsan.encoder import Transformer
        from engine.models.hsan.word_network import WordNetwork

        return self._trained or WordNetwork.restored(Transformer(**self.shape), self.weights)

    def tokenize(self, passages: Sequence[Passage]) -> list[Tokens]:
        return [tokens_of(self._tokenizer, passage) for passage in passages]

    def embed(self, tokens: Tokens) -> Floats:
        return self.weights["encoder.words.weight"][tokens.ids]

    def read(self, passages: Sequence[Tokens]) -> list[PassageResult]:
        order = sorted(range(len(passages)), key=lambda at: -len(passages[at]))
        batches = []
        for length, group in groupby((passages[at] for at in order), key=len):
            same, size = list(group), max(_BATCH_TOKENS // length, 1)
            batches += [same[at : at + size] for at in range(0, len(same), size)]
        encode = self._encode
        # A batch for each core keeps them busier than sharing out every small operation would.
        with ThreadPoolExecutor(thread_count()) as pool:
            results = [
                one for own in pool.map(lambda batch: self._pool(encode, batch), batches) for one in own
            ]
        return [results[place] for place in np.argsort(order).tolist()]

    def _pool(self, encode: Callable[[Floats], list[Floats]], batch: Sequence[Tokens]) -> list[PassageResult]:
        """Pool the states of passages of one length, as `WordNetwork.forward` does."""
        positions = self.weights["encoder.positions.weight"][: len(batch[0])]
        states, projected, heads = encode(np.stack([self.embed(tokens) for tokens in batch]) + positions)
        attention = squashed(projected) * np.stack([tokens.real for tokens in batch])
        contributions = (attention / (1 + attention.sum(axis=1, keepdims=True)))[..., None] * heads
        logits, vectors = self.weights["bias"] + contributions.sum(axis=1), states.mean(axis=1)
        return list(
            map(PassageResult, logits, vectors.astype(np.float16), attention, contributions[..., 0].copy())
        )

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        return make_tokenizer(self.shape["pieces"])

    @cached_property
    def _encode(self) -> Callable[[Floats], list[Floats]]:
        """From embeddings [passages, tokens, width] to the states, the attention's projection and the logits."""
        graph, weights = Graph(), self.weights
        states = _normalised(graph, graph.input, arrays_under(weights, "encoder.norm."))
        for number in range(self.shape["layers"]):
            states = _layer(
                graph, states, arrays_under(weights, f"encoder.layers.{number}."), self.shape["heads"]
            )
        heads = (
            graph.add("MatMul", states, weights[name].T) for name in ("attend.project.weight", "head.weight")
        )
        return graph.compile(states, *heads)


def _layer(graph: Graph, states: str, weights: Arrays, heads: int) -> str:
    def residual(states: str, inputs: str, name: str) -> str:
        change = quantised_linear(graph, inputs, **arrays_under(weights, f"{name}."))
        return _normalised(graph, graph.add("Add", change, states), arrays_under(weights, f"{name}_norm."))

    attended = graph.add(
        "com.microsoft.MultiHeadAttention",
        *graph.split(quantised_product(graph, states, weights["query_key_value.weight"]), 3),
        weights["query_key_value.bias"],
        num_heads=heads,
    )
    states = residual(states, attended, "mix")
    wide = quantised_product(graph, states, weights["widen.weight"])
    return residual(states, graph.add("com.microsoft.BiasGelu", wide, weights["widen.bias"]), "narrow")


def _normalised(graph: Graph, states: str, norm: Arrays) -> str:
    return graph.add("LayerNormalization", states, norm["weight"], norm["bias"], epsilon=NORM_EPSILON)

"""Defines the classifiers on a pretrained encoder from the Hugging Face hub or a local folder.

The frozen layers never change, so they run in 8-bit integers, and only once for each training document.
"""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from copy import deepcopy
from functools import cached_property
from pathlib import Path
from typing import Any, Self, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
import torch
from safetensors import SafetensorError
from tokenizers import Tokenizer
from torch import Tensor, nn

from engine.errors import ModelError
from engine.models.base import Floats, HeadMaps, Prepared
from engine.models.hub.files import import_transformers
from engine.models.layers import KimCnn, mean_over, pad, weights_of
from engine.models.onnx_graph import Graph
from engine.models.quantization import quantised_linear
from engine.models.settings import BertKimCnnSettings, PretrainedSettings
from engine.models.zoo.base import Encoded, Labels, PreparedDocument, Problem
from engine.models.zoo.neural import NetworkOutput, NeuralClassifier, Shape

PretrainedSettingsT = TypeVar("PretrainedSettingsT", bound=PretrainedSettings)

_FAMILIES = ("bert", "distilbert", "roberta", "xlm-roberta", "longformer")


def fetch_encoder(base: str, depth: int) -> tuple[Shape, Any]:
    """Load an encoder's lowest `depth` layers. Return what rebuilds it without the hub, and the encoder."""
    transformers = import_transformers()
    try:
        config = transformers.AutoConfig.from_pretrained(base)
        if config.model_type not in _FAMILIES:
            raise ModelError(
                "{base} is a {kind} model, but the encoder must be one of {names}.",
                base=base,
                kind=config.model_type,
                names=", ".join(_FAMILIES),
            )
        config.num_hidden_layers = min(config.num_hidden_layers, depth)
        if isinstance(getattr(config, "attention_window", None), list):
            config.attention_window = config.attention_window[:depth]
        tokenizer = transformers.AutoTokenizer.from_pretrained(base)
        encoder = transformers.AutoModel.from_pretrained(
            base, config=config, use_safetensors=True, dtype="float32"
        )
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        if Path(base).is_dir():
            raise ModelError(
                "{base} holds no whole encoder: it needs config.json, tokenizer.json and model.safetensors.",
                base=base,
            ) from error
        raise ModelError(
            "{base} is no folder and can't be had from the Hugging Face hub: connect once, or give a folder.",
            base=base,
        ) from error
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise ModelError("{base} has no vocabulary: it needs tokenizer.json or vocab.txt.", base=base)
    shape = {
        "config": config.to_diff_dict(),
        "tokenizer": tokenizer.backend_tokenizer.to_str(),
        "start": tokenizer.cls_token_id,
        "end": tokenizer.sep_token_id,
    }
    return shape, encoder


def build_encoder(shape: Shape) -> Any:
    """Return an encoder of this shape without its pooler. Its weights are still to be loaded."""
    transformers = import_transformers()
    from transformers.initialization import no_init_weights

    config = transformers.AutoConfig.for_model(**shape["config"])
    # Dropout on the attention weights would double a processor's training time.
    for name in ("attention_probs_dropout_prob", "attention_dropout"):
        setattr(config, name, 0.0)
    with no_init_weights():
        # Only the plain form of attention can show its weights.
        encoder = transformers.AutoModel.from_config(config, attn_implementation="eager", dtype="float32")
    encoder.pooler = None
    return encoder


_CACHE_BYTES = 2_000_000_000
MAPPED_TOKENS = 128


class Pretrained(NeuralClassifier[PretrainedSettingsT]):
    """The base of the classifiers on a pretrained encoder. A subclass writes `classify`.

    It reads a document's first `tokens` tokens, with the end marker after each message.
    """

    def __init__(self, labels: Labels, settings: PretrainedSettingsT, shape: Shape) -> None:
        super().__init__(labels, settings, shape)
        self.tokenizer = Tokenizer.from_str(shape["tokenizer"])
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self.tokenizer.encode_special_tokens = True
        self.encoder = build_encoder(shape).requires_grad_(False)
        config = self.encoder.config
        self.width: int = config.hidden_size
        # RoBERTa's family counts positions from after the padding's id.
        reserved = 0 if config.model_type in ("bert", "distilbert") else config.pad_token_id + 1
        # Only Longformer has a window, and it reads whole ones. The others are padded to few sizes, because the
        # processor compiles a bfloat16 kernel for each.
        self.window = int(np.max(getattr(config, "attention_window", 0)))
        self.multiple = self.window or 8
        positions = config.max_position_embeddings - reserved
        self.limit = min(settings.tokens, positions - positions % self.multiple)
        self.halves = _halves(self.encoder, settings.layers)
        self.cache: WeakKeyDictionary[Encoded, Tensor] = WeakKeyDictionary()
        self.cache_room = _CACHE_BYTES

    @abstractmethod
    def classify(self, states: Tensor, mask: Tensor) -> Tensor:
        """Turn the encoder's padded states into logits."""

    @classmethod
    def untrained(cls, problem: Problem, settings: PretrainedSettingsT) -> Self:
        shape, pretrained = fetch_encoder(settings.base, settings.depth)
        network = cls(problem.labels, settings, shape)
        pretrained.pooler = None
        network.encoder.load_state_dict(pretrained.state_dict())
        return network

    def encode(self, document: PreparedDocument) -> Encoded:
        ids, spans, whole = [self.shape["start"]], [(0, 0, 0)], 0
        for number, message in enumerate(document):
            if (room := self.limit - len(ids) - 1) <= 0:
                break
            pieces = self.tokenizer.encode(message.cleaned.text, add_special_tokens=False)
            ids += [*pieces.ids[:room], self.shape["end"]]
            spans += [*((number, start, end) for start, end in pieces.offsets[:room]), (number, 0, 0)]
            whole += len(pieces) <= room
        return Encoded(
            np.array(ids, dtype=np.int64), np.array(spans, dtype=np.int64), unread=len(document) - whole
        )

    def embed(self, ids: Tensor) -> Tensor:
        return self.encoder.get_input_embeddings()(ids)

    def forward(self, batch: Sequence[Encoded], embedded: Tensor | None = None) -> NetworkOutput:
        lengths = [len(one) for one in batch]
        if embedded is None:
            encoder, embedded = self.halves[1], self._frozen_states(batch)
        else:
            encoder = self.encoder
        states, mask = pad(embedded, lengths, self.multiple)
        return NetworkOutput(self.classify(self._run(encoder, states, mask).last_hidden_state, mask))

    def wants_mixed_precision(self) -> bool:
        return self.settings.layers > 0

    @torch.no_grad()
    def head_maps(self, message: Prepared) -> HeadMaps:
        """Return each head's self-attention over the message's first tokens."""
        ids = self.encode([message]).ids[:MAPPED_TOKENS]
        states, mask = pad(self.embed(self.tensor(ids)), [len(ids)], self.window or 1)
        output = self._run(self.encoder, states, mask, output_attentions=True)
        weights = torch.cat(output.attentions)
        if self.window:
            weights = unbanded(weights[:, :, : len(ids)], torch.cat(output.global_attentions))
        tokens = [self.tokenizer.decode([index], skip_special_tokens=False).strip() for index in ids.tolist()]
        return HeadMaps(tokens, weights.numpy())

    def _frozen_states(self, batch: Sequence[Encoded]) -> Tensor:
        """Return the frozen layers' output [tokens, width], with the documents end to end."""
        if all(one in self.cache for one in batch):
            return self.tensor(torch.cat([self.cache[one].float() for one in batch]))
        lengths = [len(one) for one in batch]
        with torch.no_grad(), torch.autocast(self.offsets.device.type, enabled=False):
            embedded = self.embed(self.tensor(np.concatenate([one.ids for one in batch])))
            states, mask = pad(embedded, lengths, self.window or 1)
            states = self._run(self.halves[0].eval(), states, mask).last_hidden_state[mask].half()
        if self.cache_room > 0:
            self.cache.update(zip(batch, states.cpu().split(lengths), strict=True))
            self.cache_room -= states.nbytes
        return states.float()

    def _run(self, encoder: Any, states: Tensor, mask: Tensor, **options: Any) -> Any:
        if self.window:
            # The start marker sees, and is seen by, every token.
            options["global_attention_mask"] = (mask.cumsum(dim=1) == 1).long() * mask
        return encoder(inputs_embeds=states, attention_mask=mask.long(), **options)


class _FrozenLinear(nn.Linear):
    """A linear layer that runs in 8-bit integers, except where gradients are wanted, as for attributions."""

    @cached_property
    def _quantised(self) -> Callable[[Floats], list[Floats]]:
        graph = Graph()
        output = quantised_linear(graph, graph.input, **weights_of(self))
        return graph.compile(output, threads=torch.get_num_threads())

    def forward(self, states: Tensor) -> Tensor:
        if states.requires_grad or not states.is_cpu:
            return super().forward(states)
        return torch.from_numpy(self._quantised(states.float().numpy())[0])


class _AlreadyEmbedded(nn.Module):
    def forward(self, input_ids: None, inputs_embeds: Tensor, *_: Any, **__: Any) -> Tensor:
        return inputs_embeds


def _halves(encoder: nn.Module, trained: int) -> tuple[Any, Any]:
    """Return two encoders that share this one's weights: its frozen layers, and the trained ones above them."""
    layers = next(module for module in encoder.modules() if isinstance(module, nn.ModuleList))
    frozen = max(len(layers) - trained, 0)
    for module in layers[:frozen].modules():
        if isinstance(module, nn.Linear):
            module.__class__ = _FrozenLinear
    layers[frozen:].requires_grad_(True)
    embeddings = encoder.embeddings
    # Whatever deepcopy finds in its memo, it uses in place of a copy.
    return (
        deepcopy(encoder, {id(layers): layers[:frozen], id(embeddings): embeddings}),
        deepcopy(encoder, {id(layers): layers[frozen:], id(embeddings): _AlreadyEmbedded()}),
    )


def unbanded(local: Tensor, from_start: Tensor) -> Tensor:
    """Turn Longformer's banded attention weights into square maps.

    `local` [layers, heads, tokens, 1 + window + 1] has a token's weight on the start marker, then on its neighbours.
    """
    tokens, reach = local.shape[2], (local.shape[3] - 2) // 2
    steps = torch.arange(tokens)
    distance = steps - steps[:, None]
    columns = (1 + reach + distance.clamp(-reach, reach)).expand(*local.shape[:2], -1, -1)
    maps = local.gather(3, columns) * (distance.abs() <= reach)
    maps[..., 0] = local[..., 0]
    maps[:, :, 0] = from_start[:, :, :tokens, 0]
    return maps


class Bert(Pretrained[PretrainedSettings]):
    """A pretrained encoder with a linear layer on top."""

    def __init__(self, labels: Labels, settings: PretrainedSettings, shape: Shape) -> None:
        super().__init__(labels, settings, shape)
        self.head = nn.Linear(self.width, len(labels.names))
        nn.init.zeros_(self.head.weight)

    def classify(self, states: Tensor, mask: Tensor) -> Tensor:
        """Classify the tokens' mean state. Under frozen layers, the start marker's state says little of the text."""
        return self.head(self.drop(mean_over(states, mask)))


class BertKimCnn(Pretrained[BertKimCnnSettings]):
    """A pretrained encoder with Kim's convolutional filters over its token states."""

    def __init__(self, labels: Labels, settings: BertKimCnnSettings, shape: Shape) -> None:
        super().__init__(labels, settings, shape)
        self.cnn = KimCnn(self.width, settings.channels)
        self.head = nn.Linear(self.cnn.width, len(labels.names))

    def classify(self, states: Tensor, mask: Tensor) -> Tensor:
        return self.head(self.drop(self.cnn(states, mask)))

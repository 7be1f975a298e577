"""Runs a Hugging Face sequence classifier on the text as it was written, and opens it to explanations."""

import hashlib
import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
import torch
from scipy.special import expit, softmax
from torch import Tensor, nn

from engine.errors import ModelError
from engine.models.base import ABUSE, Floats, HeadMaps, Prepared, Scored, State, TextProbe, Unread
from engine.models.hub import files
from engine.models.zoo.bert import MAPPED_TOKENS, unbanded
from engine.text import Span

_TOKENS_AT_ONCE = 1024
_USUAL_LIMIT = 512
# What a tokenizer adds to a piece to mark where a word starts or goes on.
_PIECE_MARKS = re.compile("^(?:##|▁|Ġ)|(?:@@|</w>)$")


@dataclass(frozen=True)
class HubNetwork:
    """Holds a loaded classifier. `version` is a hash of its weights, and `limit` the most tokens that it reads."""

    name: str
    version: str
    size_mb: float
    labels: tuple[str, ...]
    exclusive: bool
    limit: int
    network: Any
    tokenizer: Any
    # Pages share one copy, and both the tokenizer's settings and the hook on the embeddings belong to one call.
    lock: Lock = field(default_factory=Lock)

    def classify(self, texts: Sequence[str]) -> tuple[Floats, list[Unread | None]]:
        """Return the probabilities [texts, labels], and why each text wasn't read whole, if it wasn't."""
        encoded = [self.encode(text) for text in texts]
        logits = np.zeros((len(texts), len(self.labels)), dtype=np.float32)
        with torch.no_grad():
            for rows in self._batches([len(one["input_ids"]) for one, _ in encoded]):
                logits[rows] = self.run([encoded[row][0] for row in rows]).logits.numpy()
        return softmax(logits, axis=1) if self.exclusive else expit(logits), [why for _, why in encoded]

    def encode(self, text: str) -> tuple[Mapping[str, Any], Unread | None]:
        """Return a text's tokens up to the limit, and why they aren't all of it, if they aren't."""
        text, tokenizer = text.encode(errors="replace").decode(), self.tokenizer
        options = {"return_special_tokens_mask": True, "return_offsets_mapping": tokenizer.is_fast}
        with self.lock:
            pieces = tokenizer(text, add_special_tokens=False)["input_ids"]
            encoded = tokenizer(text if pieces else tokenizer.unk_token or ".", **options)
            if is_cut := len(encoded["input_ids"]) > self.limit:
                encoded = tokenizer(text, truncation=True, max_length=self.limit, **options)
        is_unknown = 2 * pieces.count(tokenizer.unk_token_id) > len(pieces)
        return encoded, "unknown_tokens" if is_unknown else "cut_short" if is_cut else None

    def run(self, batch: Sequence[Mapping[str, Any]], embedded: Tensor | None = None, **options: Any) -> Any:
        """Run the network on encoded texts. `embedded` [texts, tokens, width] replaces their tokens' vectors."""
        lengths = [len(one["input_ids"]) for one in batch]
        filler = self.network.config.pad_token_id or 0
        ids = torch.tensor(
            [[*one["input_ids"], *[filler] * (max(lengths) - len(one["input_ids"]))] for one in batch]
        )
        mask = (torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]).long()

        # Some networks need the ids too, to find their last token, and Longformer pads them further.
        def replace(_table: nn.Module, _ids: object, vectors: Tensor) -> Tensor:
            return vectors if embedded is None else torch.cat([embedded, vectors[:, ids.shape[1] :]], dim=1)

        with self.lock, self.embeddings.register_forward_hook(replace):
            return self.network(input_ids=ids, attention_mask=mask, **options)

    @property
    def embeddings(self) -> nn.Module:
        """The table of the vectors with which the network starts to read a text."""
        network = self.network
        return (
            network.get_encoder() if network.config.is_encoder_decoder else network
        ).get_input_embeddings()

    @property
    def can_batch(self) -> bool:
        """Whether the network knows a padding token, without which it takes one text at a time."""
        return self.network.config.pad_token_id is not None

    def _batches(self, lengths: Sequence[int]) -> Iterator[list[int]]:
        """Group the texts' places by length, so that little is padded."""
        rows: list[int] = []
        for row in sorted(range(len(lengths)), key=lengths.__getitem__):
            if rows and (not self.can_batch or (len(rows) + 1) * lengths[row] > _TOKENS_AT_ONCE):
                yield rows
                rows = []
            rows.append(row)
        if rows:
            yield rows


def load_network(name: str) -> HubNetwork:
    """Load a classifier by its name on the hub or its folder. The last two stay loaded until their files change."""
    files.import_transformers()
    folder = files.fetch(name)
    return _load(name, folder, max(file.stat().st_mtime_ns for file in folder.iterdir() if file.exists()))


@lru_cache(maxsize=2)
def _load(name: str, folder: Path, _changed: int) -> HubNetwork:
    transformers, options = (
        files.import_transformers(),
        {"trust_remote_code": False, "local_files_only": True},
    )
    transformers.logging.disable_progress_bar()
    try:
        # Only the plain form of attention can show its weights.
        network, loading = transformers.AutoModelForSequenceClassification.from_pretrained(
            folder,
            use_safetensors=True,
            dtype="float32",
            attn_implementation="eager",
            output_loading_info=True,
            **options,
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **options)
    # The library raises every kind of error for files that it can't use.
    except Exception as error:
        if "trust_remote_code" in str(error):
            raise ModelError(
                "{name} needs code of its own to run, and none is ever run.", name=name
            ) from error
        cause = str(error).strip().partition("\n")[0][:200].rstrip(".")
        raise ModelError(
            "{name} can't be loaded as a classifier: {cause}.", name=name, cause=cause
        ) from error
    if missing := sorted(loading["missing_keys"]):
        raise ModelError(
            "{name} is no trained sequence classifier: its weights lack {key}.", name=name, key=missing[0]
        )
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise ModelError("{name} has no vocabulary: it needs tokenizer.json or vocab.txt.", name=name)
    # A message that spells out an end marker is still only text.
    tokenizer.split_special_tokens = True
    weights = files.weight_files(name, folder)
    return HubNetwork(
        name=name,
        version=_hash(weights),
        size_mb=round(sum(file.stat().st_size for file in weights) / 1e6, 2),
        labels=files.labels_of(name),
        exclusive=files.is_exclusive(name),
        limit=_limit(network, tokenizer),
        network=network.eval().requires_grad_(False),
        tokenizer=tokenizer,
    )


def _hash(weights: Sequence[Path]) -> str:
    digest = hashlib.sha256()
    for path in weights:
        with path.open("rb") as file:
            hashlib.file_digest(file, lambda: digest)
    return digest.hexdigest()[:10]


def _limit(network: Any, tokenizer: Any) -> int:
    positions = max(getattr(network.config, "max_position_embeddings", 0), 0) or _USUAL_LIMIT
    # RoBERTa's family counts positions from after the padding's id.
    padding = getattr(getattr(network.base_model, "embeddings", None), "padding_idx", None)
    return min(tokenizer.model_max_length, positions - (0 if padding is None else padding + 1))


class HubScorer:
    """A classifier as a `MessageScorer`. Beside its own labels it gives `abuse`, if any of them are `abusive`."""

    def __init__(self, hub: HubNetwork, abusive: Collection[str]) -> None:
        self.hub = hub
        together = [at for at, label in enumerate(hub.labels) if label in abusive]
        own = {label: [at] for at, label in enumerate(hub.labels) if not (together and label == ABUSE)}
        self.columns = ({ABUSE: together} if together else {}) | own
        self.outputs = tuple(self.columns)

    def state(self) -> State:
        """Refuse, since the classifier stays in its own files."""
        raise ModelError("{name} is not saved by Upstander.", name=self.hub.name)

    def score(self, messages: Sequence[Prepared], *, attention: bool = False) -> list[Scored]:
        """Score each message. Its `strengths` hold each output at one half or more."""
        join, scores = np.sum if self.hub.exclusive else np.max, []
        for row, unread in zip(*self.hub.classify([message.original for message in messages]), strict=True):
            probabilities = {output: min(float(join(row[own])), 1) for output, own in self.columns.items()}
            passed = {output: 0.0 for output, probability in probabilities.items() if probability >= 0.5}
            scores.append(Scored(probabilities, passed, np.zeros(0, np.float32), unread=unread))
        return scores

    def probe_text(self, messages: Sequence[Prepared]) -> TextProbe:
        """Return a message's log-odds of each output. The baseline keeps the markers and pads the rest."""
        hub, (message,) = self.hub, messages
        encoded, _ = hub.encode(message.original)
        ids, is_marker = (
            torch.tensor(encoded["input_ids"]),
            torch.tensor(encoded["special_tokens_mask"]).bool(),
        )
        padding = hub.tokenizer.pad_token_id
        with hub.lock:
            embedded = hub.embeddings(ids)
            blank = 0 * embedded if padding is None else hub.embeddings(torch.tensor([padding]))

        def forward(vectors: Tensor) -> Tensor:
            parts = vectors.split(len(vectors) if hub.can_batch else 1)
            logits = torch.cat([hub.run([encoded] * len(part), part).logits for part in parts])
            return torch.stack([self._log_odds(logits, own) for own in self.columns.values()], dim=1)

        spans = [(0, *_in_cleaned(message, span)) for span in self._offsets(message.original, encoded)]
        baseline = torch.where(is_marker[:, None], embedded, blank)
        return TextProbe(forward, embedded, baseline, np.array(spans, dtype=np.int64), exclusive=False)

    @torch.no_grad()
    def head_maps(self, message: Prepared) -> HeadMaps:
        """Return each head's self-attention among the message's first tokens, as it reads all that it can."""
        encoded, _ = self.hub.encode(message.original)
        ids = encoded["input_ids"][:MAPPED_TOKENS]
        output = self.hub.run([encoded], output_attentions=True)
        if not (layers := output.get("encoder_attentions") or output.get("attentions")):
            raise ModelError("{name} shows no attention weights.", name=self.hub.name)
        weights = torch.cat([layer[:, :, : len(ids)] for layer in layers])
        if from_start := output.get("global_attentions"):
            weights = unbanded(weights, torch.cat(from_start))
        tokens = [self.hub.tokenizer.decode([index]).strip() for index in ids]
        return HeadMaps(tokens, weights[..., : len(ids)].numpy())

    def _log_odds(self, logits: Tensor, columns: Sequence[int]) -> Tensor:
        rivals = [at for at in range(logits.shape[1]) if at not in columns]
        if self.hub.exclusive and rivals:
            return logits[:, columns].logsumexp(dim=1) - logits[:, rivals].logsumexp(dim=1)
        return logits[:, columns].amax(dim=1)

    def _offsets(self, text: str, encoded: Mapping[str, Any]) -> Iterator[Span]:
        """Yield each token's span in the text. Where the tokenizer gives none, as PhoBERT's, its piece is sought."""
        if "offset_mapping" in encoded:
            yield from encoded["offset_mapping"]
            return
        position, pieces = 0, self.hub.tokenizer.convert_ids_to_tokens(encoded["input_ids"])
        for piece, is_marker in zip(pieces, encoded["special_tokens_mask"], strict=True):
            sought = re.compile(re.escape(_PIECE_MARKS.sub("", piece)), re.IGNORECASE)
            found = None if is_marker else sought.search(text, position)
            position = found.end() if found else position
            yield found.span() if found else (0, 0)


def _in_cleaned(message: Prepared, span: Span) -> Span:
    """Return the cleaned characters that a token stands for, without the space that it may start with."""
    start, end = span
    start = end - len(message.original[start:end].lstrip())
    if start == end:
        return 0, 0
    first = bisect_right(message.cleaned.ends, start)
    return first, max(bisect_left(message.cleaned.starts, end), first)

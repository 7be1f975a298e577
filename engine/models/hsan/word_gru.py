"""The word encoder of `hsan`: word vectors and a GRU that are trained from nothing."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from torch import Tensor, nn

from engine.models.base import Passage
from engine.models.hsan.word_level import Tokens
from engine.models.hsan.word_network import WordEncoder
from engine.models.layers import BiGru
from engine.text import Span, word_spans

_PIECES_PER_WORD = 5


class WordGru(WordEncoder):
    """Encodes words with a bidirectional GRU.

    A word is the sum of its own vector and its characters', so that an unseen word still means something.
    """

    def __init__(self, *, pieces: Sequence[str], embedding: int = 64, hidden: int = 48) -> None:
        super().__init__()
        self.width = 2 * hidden
        self._shape = {"pieces": pieces, "embedding": embedding, "hidden": hidden}
        self._ids = {piece: index + 1 for index, piece in enumerate(pieces)}
        self.pieces = nn.Embedding(len(pieces) + 1, embedding, padding_idx=0)
        self.pieces.weight.data *= 0.05
        self.drop = nn.Dropout(0.5)
        self.gru = BiGru(embedding, hidden)

    def describe(self) -> dict[str, Any]:
        return self._shape

    def tokenize(self, passages: Sequence[Passage]) -> list[Tokens]:
        batch = []
        for passage in passages:
            sentences = _sentences(passage) or (((0, 0),),)
            spans = [span for sentence in sentences for span in sentence]
            ids = np.zeros((len(spans), _PIECES_PER_WORD), dtype=np.int64)
            for row, (start, end) in zip(ids, spans, strict=True):
                own = [self._ids.get(piece, 0) for piece in _pieces(passage.text[start:end])]
                row[: len(own)] = own
            batch.append(Tokens(ids, np.array(spans, dtype=np.int64), tuple(map(len, sentences))))
        return batch

    def embed(self, ids: Tensor) -> Tensor:
        return self.pieces(ids).sum(dim=1)

    def forward(self, embedded: Tensor, runs: Sequence[int]) -> Tensor:
        return self.gru(self.drop(embedded), runs)


def new_gru(hidden: int, passages: Sequence[Passage]) -> WordGru:
    """Return an untrained encoder that knows the passages' commonest words and characters."""
    counts = Counter(piece for passage in passages for word in _words(passage) for piece in _pieces(word))
    return WordGru(pieces=[piece for piece, count in counts.most_common(15_000) if count > 2], hidden=hidden)


@lru_cache(maxsize=1 << 16)
def _sentences(passage: Passage) -> tuple[tuple[Span, ...], ...]:
    sentences = (
        tuple(word_spans(passage.text, sentence, passage.language)) for sentence in passage.sentences
    )
    return tuple(words for words in sentences if words)


def _words(passage: Passage) -> Iterator[str]:
    return (passage.text[start:end] for sentence in _sentences(passage) for start, end in sentence)


def _pieces(word: str) -> list[str]:
    return [word] if len(word) < 2 or word.isascii() else [word, *word[: _PIECES_PER_WORD - 1]]

"""HSAN, the hierarchical squashing-attention network: a BiGRU over each sentence's words below the shared parts."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from typing import Any, Self

import numpy as np
from torch import Tensor, nn

from engine.models.corpus import ABUSE, Corpus
from engine.models.hierarchy.fitting import Plan, fit_hierarchy
from engine.models.hierarchy.layers import BiGru
from engine.models.hierarchy.model import Hierarchy
from engine.models.hierarchy.word_network import Tokens, WordEncoder
from engine.models.hierarchy.word_training import WordSchedule
from engine.models.prepared import Passage
from engine.models.settings import Settings
from engine.models.task import Loop
from engine.text import Span, word_spans

_PIECES_PER_WORD = 5
# For each preset: the batch size, the folds, and the steps of the sentence level.
_SIZES = {"full": (96, 4, 180), "quick": (32, 2, 120)}


class WordGru(WordEncoder):
    """A word is the sum of its own vector and its characters', so that an unseen word still means something."""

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


class Hsan(Hierarchy):
    encoder_class = WordGru

    @classmethod
    def fit(cls, corpus: Corpus, loop: Loop, settings: Settings) -> Self:
        batch_size, folds, steps = _SIZES[settings.preset]
        rate = settings.learning_rate
        words = WordSchedule(
            epochs=settings.epochs, batch_size=batch_size, encoder_rate=rate, head_rate=rate, guess_marks=True
        )
        plan = Plan(stages=(words,), fold_words=words, folds=folds, sentence_steps=steps)
        return cls(*fit_hierarchy(corpus, loop, plan, partial(_new_encoder, settings.hidden), (ABUSE,)))


def _new_encoder(hidden: int, passages: Sequence[Passage]) -> WordGru:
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

"""Defines the recurrent classifiers: the HSAN paper's network, its four ablations, and TextRCNN."""

from collections.abc import Sequence
from typing import ClassVar

import torch
from torch import Tensor, nn

from engine.models.layers import Bidirectional, BiGru, SquashingAttention, max_over, owners, pad, sum_by
from engine.models.settings import WordSettings
from engine.models.zoo.base import Encoded, Labels
from engine.models.zoo.gru import run_both_ways
from engine.models.zoo.neural import NetworkOutput, Shape, WordEmbeddingNetwork


class Softmax(nn.Module):
    """HAN's attention (Yang et al. 2016): each state's similarity to a learned context, normalised to sum to 1."""

    normalised = True

    def __init__(self, width: int) -> None:
        super().__init__()
        self.likeness = nn.Sequential(nn.Linear(width, width), nn.Tanh(), nn.Linear(width, 1, bias=False))

    def forward(self, states: Tensor, lengths: Sequence[int]) -> Tensor:
        scores, mask = pad(self.likeness(states), lengths)
        return scores[..., 0].masked_fill(~mask, -torch.inf).softmax(dim=1)[mask]


class Squashing(nn.Module):
    """The HSAN paper's attention with a square W (Equations 7 to 9). Each weight is independent of the others."""

    normalised = False

    def __init__(self, width: int) -> None:
        super().__init__()
        self.odds = SquashingAttention(width, rank=width)
        self.odds.project.reset_parameters()

    def forward(self, states: Tensor, lengths: Sequence[int]) -> Tensor:
        return self.odds(states).sigmoid()


Attention = type[Softmax | Squashing]


class _Level(nn.Module):
    """A bidirectional GRU and Σαh or, without attention, the last state of each direction."""

    def __init__(self, width: int, hidden: int, attention: Attention | None, *, short: bool = False) -> None:
        super().__init__()
        self.gru = BiGru(width, hidden) if short else Bidirectional(nn.GRU, width, hidden)
        self.attend = attention(2 * hidden) if attention else None

    def forward(self, items: Tensor, lengths: Sequence[int]) -> tuple[Tensor, Tensor | None]:
        """Return a vector for each sequence and a weight for each item. `items` has the sequences end to end."""
        states = run_both_ways(self.gru, items, lengths)
        if self.attend is None:
            sizes = torch.tensor(lengths)
            (ahead, back), ends = states.chunk(2, dim=1), sizes.cumsum(0)
            return torch.cat([ahead[ends - 1], back[ends - sizes]], dim=1), None
        weights = self.attend(states, lengths)
        return sum_by(weights[:, None] * states, owners(lengths, states.device), len(lengths)), weights


class Gru(WordEmbeddingNetwork[WordSettings]):
    """A bidirectional GRU over all the words in a row, without attention.

    A subclass may add attention, or be `hierarchical` and read each sentence and then the sentences.
    """

    hierarchical: ClassVar[bool] = False
    attention: ClassVar[Attention | None] = None

    def __init__(self, labels: Labels, settings: WordSettings, shape: Shape) -> None:
        super().__init__(labels, settings, shape)
        hidden = settings.hidden
        self.words = _Level(hidden, hidden, self.attention, short=self.hierarchical)
        self.sentences = _Level(2 * hidden, hidden, self.attention) if self.hierarchical else None
        self.head = nn.Linear(2 * hidden, len(labels.names))
        # Squashed sums grow with the document. A constant divisor is only another scale for the last layer's
        # weights, and lets one learning rate serve both kinds of attention.
        summed = self.attention and not self.attention.normalised
        self.divisor = shape["mean_sentences" if self.hierarchical else "mean_words"] if summed else 1

    def read(self, embedded: Tensor, batch: Sequence[Encoded]) -> NetworkOutput:
        runs = [run for one in batch for run in one.runs]
        if self.sentences:
            vectors, words = self.words(embedded, runs)
            documents, sentences = self.sentences(vectors, [len(one.runs) for one in batch])
        else:
            documents, words = self.words(embedded, [len(one) for one in batch])
            # With no sentence level, a sentence is shown with its strongest word's weight.
            sentences = None if words is None else pad(words.detach()[:, None], runs)[0].amax(dim=(1, 2))
        return NetworkOutput(self.head(self.drop(documents / self.divisor)), words, sentences)


class GruSoft(Gru):
    """One GRU over all the words, with softmax attention."""

    attention = Softmax


class GruSquash(Gru):
    """One GRU over all the words, with squashing attention."""

    attention = Squashing


class Han(Gru):
    """The hierarchical attention network (Yang et al. 2016): word and sentence GRUs with softmax attention."""

    hierarchical, attention = True, Softmax


class HsanPaper(Gru):
    """HSAN as its paper prints it: word and sentence GRUs with squashing attention."""

    hierarchical, attention = True, Squashing


class TextRcnn(WordEmbeddingNetwork[WordSettings]):
    """TextRCNN (Lai et al. 2015), which joins each word to its LSTM context and max-pools over the words."""

    def __init__(self, labels: Labels, settings: WordSettings, shape: Shape) -> None:
        super().__init__(labels, settings, shape)
        self.context = Bidirectional(nn.LSTM, settings.hidden, settings.hidden)
        self.meaning = nn.Linear(3 * settings.hidden, 2 * settings.hidden)
        self.head = nn.Linear(2 * settings.hidden, len(labels.names))

    def read(self, embedded: Tensor, batch: Sequence[Encoded]) -> NetworkOutput:
        lengths = [len(one) for one in batch]
        meanings = self.meaning(torch.cat([self.context(embedded, lengths), embedded], dim=1)).tanh()
        return NetworkOutput(self.head(self.drop(max_over(*pad(meanings, lengths)))))

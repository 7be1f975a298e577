"""Defines S2S, S2SSelf and S2SMulti, which treat normalisation as translation (the paper's Equations 1 and 2)."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence, pad_sequence

from engine.models.base import Corpus, Loop, State, Task
from engine.models.settings import Seq2SeqSettings
from engine.models.vietnamese.lexicon import Pair, count_replacements

PAD, START, UNSEEN, SELF = range(4)

_LOCALITY = 2.0


class Seq2SeqNetwork(nn.Module):
    """A BiLSTM encoder and an LSTM decoder with Luong's general attention, over one shared vocabulary.

    The decoder takes one step per written token, so that every answer has a place in the original. Attention
    leans to that token, as in Luong's local form: two thousand lines are too few to learn where to look.
    """

    def __init__(self, *, words: int, hidden: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.embedding = nn.Embedding(words, hidden, padding_idx=PAD)
        self.embedding.weight.data *= 0.3
        self.encoder = nn.LSTM(hidden, hidden // 2, bidirectional=True, batch_first=True)
        self.attention = nn.Linear(hidden, hidden, bias=False)
        self.decoder = nn.LSTMCell(2 * hidden, hidden)
        self.output = nn.Linear(2 * hidden, hidden)
        self.bias = nn.Parameter(torch.zeros(words))
        self.drop = nn.Dropout(dropout)

    def forward(
        self, lines: Sequence[Tensor], targets: Tensor | None = None, sampling: float = 1.0
    ) -> Tensor:
        """Return the logits [lines, tokens, words].

        Scheduled sampling: the decoder reads its own last answer with the probability `sampling`, else the target's.
        """
        source = pad_sequence(list(lines), batch_first=True).to(self.bias.device)
        embedded = self.drop(self.embedding(source))
        packed = pack_padded_sequence(embedded, [len(line) for line in lines], True, enforce_sorted=False)
        encoded, final = self.encoder(packed)
        states = pad_packed_sequence(encoded, batch_first=True)[0]  # [lines, tokens, hidden]
        keys, values = self.attention(states), states + embedded
        state, cell = (torch.cat(list(both), dim=1) for both in final)
        known = self.embedding(targets).unbind(1) if targets is not None else ()
        previous, steps = self.embedding(torch.full_like(source[:, 0], START)), []
        places = torch.arange(source.shape[1], device=source.device)
        for step in range(source.shape[1]):
            closeness = (-_LOCALITY * (places - step).abs()).masked_fill(source == PAD, -torch.inf)
            scores = keys @ state[:, :, None] / keys.shape[2] ** 0.5 + closeness[:, :, None]
            context = (scores.softmax(1).mT @ values)[:, 0]
            state, cell = self.decoder(torch.cat([previous, context], dim=1), (state, cell))
            steps.append(self.output(torch.cat([state, context], dim=1)))
            if known and torch.rand(()) >= sampling:
                previous = known[step]
            else:
                previous = self.embedding(self._logits(steps[-1]).argmax(1)).detach()
        return self._logits(self.drop(torch.stack(steps, dim=1)))

    def _logits(self, states: Tensor) -> Tensor:
        return nn.functional.linear(states, self.embedding.weight, self.bias)


# The share of steps at which the decoder reads its own answer grows to this in the last epoch.
_FINAL_SAMPLING = 0.25
# How often a word that occurs once is hidden, which teaches what to do with an unseen one.
_HIDE_RARE = 0.5
_LINES_AT_ONCE = 64


@dataclass(frozen=True)
class _Batch:
    sources: Sequence[Tensor]
    targets: Tensor
    sampling: float


class S2S:
    """A normaliser that translates every word. Where it answers that a word is unseen, the word is copied."""

    outputs: tuple[str, ...] = ()

    def __init__(
        self, network: Seq2SeqNetwork, words: Sequence[str], unambiguous: Mapping[str, str], longest: int
    ) -> None:
        """`unambiguous` words are replaced without asking the network, which reads `longest` tokens at a time."""
        self.network, self.words, self.unambiguous, self.longest = network.eval(), words, unambiguous, longest
        self._ids = {word: id for id, word in enumerate(words, SELF + 1)}

    @classmethod
    def fit(cls, corpus: Corpus, loop: Loop, settings: Seq2SeqSettings) -> Self:
        train = [pair for part in corpus.pair_corpora for pair in part.train]
        validation = [pair for part in corpus.pair_corpora for pair in part.validation]
        counts = Counter(word for pair in train for word in (*map(str.lower, pair.written), *pair.standard))
        torch.manual_seed(loop.seed)
        network = Seq2SeqNetwork(
            words=len(counts) + SELF + 1, hidden=settings.hidden, dropout=settings.dropout
        )
        model = cls(network, list(counts), cls._unambiguous(train), settings.tokens)
        # A word that occurs once, unchanged, is counted on both sides.
        rare = [word for word, count in counts.items() if count <= 2]

        def batches(epoch: int) -> list[_Batch]:
            random = Random(f"{loop.seed}/{epoch}")
            hidden = {word for word in rare if random.random() < _HIDE_RARE}
            ordered = sorted(train, key=lambda pair: len(pair.written) + 3 * random.random())
            sampling = _FINAL_SAMPLING * (epoch + 1) / settings.epochs
            made = [
                model._batch(ordered[start : start + settings.batch_size], hidden, sampling)
                for start in range(0, len(ordered), settings.batch_size)
            ]
            return random.sample(made, len(made))

        def loss(batch: _Batch) -> Tensor:
            targets = batch.targets.to(network.bias.device)
            logits = network(batch.sources, targets, batch.sampling)
            return nn.functional.cross_entropy(logits.flatten(0, 1), targets.flatten(), ignore_index=PAD)

        loop.run(
            Task(
                name="translator",
                network=network,
                batches=batches,
                loss=loss,
                validate=lambda: model._accuracy(validation),
                parameter_groups=[{"params": list(network.parameters()), "lr": settings.learning_rate}],
                epochs=settings.epochs,
                patience=settings.patience,
            )
        )
        return model

    @classmethod
    def from_state(cls, state: State) -> Self:
        words, hidden = state.arrays["embedding.weight"].shape
        network = Seq2SeqNetwork(words=words, hidden=hidden)
        network.load_state_dict({name: torch.tensor(array) for name, array in state.arrays.items()})
        return cls(network, state.config["words"], state.config["settled"], state.config["longest"])

    def state(self) -> State:
        arrays = {name: tensor.numpy() for name, tensor in self.network.state_dict().items()}
        return State({"words": self.words, "settled": self.unambiguous, "longest": self.longest}, arrays)

    @torch.no_grad()
    def normalise(self, lines: Sequence[Sequence[str]]) -> list[list[str]]:
        answers = [[token.lower() for token in line] for line in lines]
        windows = [(line, start) for line in answers for start in range(0, len(line), self.longest)]
        windows.sort(key=lambda window: len(window[0]) - window[1])
        for first in range(0, len(windows), _LINES_AT_ONCE):
            batch = windows[first : first + _LINES_AT_ONCE]
            sources = [self._source(line[start : start + self.longest], set()) for line, start in batch]
            for (line, start), ids in zip(batch, self.network(sources).argmax(2).tolist(), strict=True):
                for place, id in zip(range(start, len(line)), ids, strict=False):
                    translated = self.words[id - SELF - 1] if id > SELF else line[place]
                    line[place] = self.unambiguous.get(line[place], translated)
        return answers

    @staticmethod
    def _unambiguous(pairs: Sequence[Pair]) -> dict[str, str]:
        return {}

    def _target(self, word: str, answer: str, hidden: set[str]) -> int:
        return UNSEEN if answer in hidden else self._ids[answer]

    def _source(self, words: Sequence[str], hidden: set[str]) -> Tensor:
        read = (self.unambiguous.get(word, word) for word in words)
        return torch.tensor([UNSEEN if word in hidden else self._ids.get(word, UNSEEN) for word in read])

    def _batch(self, pairs: Sequence[Pair], hidden: set[str], sampling: float) -> _Batch:
        lines = [[word.lower() for word in pair.written[: self.longest]] for pair in pairs]
        targets = [
            torch.tensor([self._target(*both, hidden) for both in zip(line, pair.standard, strict=False)])
            for line, pair in zip(lines, pairs, strict=True)
        ]
        return _Batch([self._source(line, hidden) for line in lines], pad_sequence(targets, True), sampling)

    def _accuracy(self, pairs: Sequence[Pair]) -> float:
        lines = zip(self.normalise([pair.written for pair in pairs]), pairs, strict=True)
        hits = [
            answer == right for line, pair in lines for answer, right in zip(line, pair.standard, strict=True)
        ]
        return sum(hits) / len(hits)


class S2SSelf(S2S):
    """S2S with the answer @self for a word that stays as it is."""

    def _target(self, word: str, answer: str, hidden: set[str]) -> int:
        return SELF if answer == word else super()._target(word, answer, hidden)


class S2SMulti(S2S):
    """S2S that first replaces the words with one known spelling, and leaves the rest to the network."""

    @staticmethod
    def _unambiguous(pairs: Sequence[Pair]) -> dict[str, str]:
        return {
            word: next(iter(answers))
            for word, answers in count_replacements(pairs).items()
            if len(answers) == 1
        }

"""The normalisation paper's encoder and decoder, Equations 1 and 2."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence, pad_sequence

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
        """Logits [lines, tokens, words].

        Scheduled sampling: the decoder reads its own last answer with the chance `sampling`, else the target's.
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

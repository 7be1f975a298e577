"""Describes every candidate of every token by its features, and scores the candidates."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.models.vietnamese.candidates import CandidateGenerator
from engine.models.vietnamese.lexicon import EDGE, Bigrams, Ids


def rank(weights: Mapping[str, Any], features: Any) -> Any:
    """Return a score for each row of features. It takes tensors in training, and NumPy arrays in use."""
    hidden = (features @ weights["first"] + weights["first_bias"]).clip(min=0)
    hidden = (hidden @ weights["second"] + weights["second_bias"]).clip(min=0)
    return hidden @ weights["last"]


_EDGE_TOKEN = "\n"
# A neighbour's candidate counts as context from this probability up.
_PLAUSIBLE = 0.02


@dataclass(frozen=True)
class Lattice:
    """Every candidate of every token in a batch of lines, a row for each.

    Lines lie end to end with an edge token between them. `starts`, `sizes` and `line` are per token, and a token's
    first row is the token itself. `texts` and `owner`, a row's token, are per row. Only the `ambiguous` rows, those
    of tokens with several, have `features`.
    """

    starts: Ids
    sizes: Ids
    line: Ids
    texts: list[str]
    owner: Ids
    ambiguous: Ids
    features: NDArray[np.float32]


class _WordCandidates(NamedTuple):
    """A word's candidates. Each row has the ids of the first and last word, a probability, and the features."""

    texts: list[str]
    rows: NDArray[np.float32]
    log_ratios: Sequence[float]


class LatticeBuilder:
    """Builds lattices, and caches each word's candidates."""

    def __init__(self, generator: CandidateGenerator) -> None:
        self.generator = generator
        self._word = lru_cache(maxsize=1 << 16)(self._describe)

    def build(self, lines: Sequence[Sequence[str]]) -> Lattice:
        """Return the lattice of these tokenised lines."""
        tokens = [_EDGE_TOKEN, *(token for line in lines for token in (*line, _EDGE_TOKEN))]
        words = [self._word(token.lower()) for token in tokens]
        sizes = np.array([len(word.texts) for word in words])
        rows = np.concatenate([word.rows for word in words])
        owner = np.repeat(np.arange(len(words)), sizes)
        line = np.repeat(np.arange(len(lines) + 1), [1, *(len(line) + 1 for line in lines)])
        starts, ambiguous = sizes.cumsum() - sizes, np.flatnonzero(sizes[owner] > 1)

        token, own = owner[ambiguous], rows[ambiguous, 3:]
        context = _context(self.generator.bigrams, rows, owner, ambiguous)
        gains = context - context[ambiguous.searchsorted(starts[token])]
        posteriors = _corpus_posteriors(np.array([word.log_ratios for word in words]), line)[token]
        corpus_prior = (posteriors * own[:, -posteriors.shape[1] :]).sum(axis=1, keepdims=True)
        parts = [own, context, gains, _shapes(tokens, line)[token], posteriors, corpus_prior]
        texts = [text for word in words for text in word.texts]
        return Lattice(starts, sizes, line, texts, owner, ambiguous, np.hstack(parts, dtype=np.float32))

    def _describe(self, word: str) -> _WordCandidates:
        if word == _EDGE_TOKEN:
            stop = self._describe(".")
            stop.rows[0, :3] = EDGE, EDGE, 1
            return _WordCandidates([""], stop.rows[:1], stop.log_ratios)
        found = self.generator.candidates(word)
        total = sum(one.weight for one in found)
        rows = np.array(
            [(one.first, one.last, one.weight / total, *one.features) for one in found], np.float32
        )
        return _WordCandidates([one.text for one in found], rows, self.generator.priors.log_ratios_of(word))


def concatenate_ranges(starts: Ids, sizes: Ids) -> tuple[Ids, Ids]:
    """Lay ranges end to end, and return for each member the index of its range and its own value."""
    which = np.repeat(np.arange(len(sizes)), sizes)
    return which, np.arange(len(which)) + (starts - sizes.cumsum() + sizes)[which]


def _context(bigrams: Bigrams, rows: NDArray[np.float32], owner: Ids, ambiguous: Ids) -> NDArray[Any]:
    """Return how well each ambiguous row suits the word on either side, averaged over that word's candidates."""
    (first, last), probability = rows[:, :2].astype(np.int64).T, rows[:, 2]
    plausible = np.flatnonzero(probability >= _PLAUSIBLE)
    sizes = np.bincount(owner[plausible], minlength=owner[-1] + 1)
    starts = sizes.cumsum() - sizes
    columns = []
    for side in (-1, 1):
        which, places = concatenate_ranges(starts[owner[ambiguous] + side], sizes[owner[ambiguous] + side])
        own, other = ambiguous[which], plausible[places]
        left, right = (other, own) if side < 0 else (own, other)
        for values in bigrams.lift(last[left], first[right]):
            columns.append(np.log(np.bincount(which, probability[other] * values, len(ambiguous)) + 0.1) / 2)
    return np.stack(columns, axis=1)


def _corpus_posteriors(log_ratios: NDArray[Any], line: Ids) -> NDArray[Any]:
    """Return, for each token, the probability that its line is from each corpus, by tempered naive Bayes."""
    sums = np.stack([np.bincount(line, column) for column in log_ratios.T], axis=1)
    odds = np.exp((sums - sums.max(axis=1, keepdims=True)) / 2)
    return (odds / odds.sum(axis=1, keepdims=True))[line]


def _shapes(tokens: Sequence[str], line: Ids) -> NDArray[Any]:
    """Return features for capitals, and for the use of accents nearby and in the line: some people type none."""
    flags = np.frombuffer(b"".join(map(_shape, tokens)), dtype=bool)
    letters, plain, capital, upper, number = flags.reshape(len(tokens), -1).T
    words, accented = np.bincount(line, letters), letters & ~plain
    accents, capitals = (np.bincount(line, flag) / (words + 0.5) for flag in (accented, upper))
    beside = [np.roll(flag, side) for flag in (accented, letters, number) for side in (1, -1)]
    return np.stack(
        [capital, upper, accents[line], capitals[line], np.log1p(words[line]) / 3, *beside], axis=1
    )


@lru_cache(maxsize=1 << 16)
def _shape(token: str) -> bytes:
    return bytes([token.isalpha(), token.isascii(), token[0].isupper(), token.isupper(), token[0].isdigit()])

"""Logistic regression on TF-IDF of character n-grams, whose evidence is added to the network's.

It knows the rare insults that a small network misses. Each n-gram also counts by its sound, which carries that
knowledge over to homophones and to Vietnamese without accents. All the passages of a batch are hashed at once.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.models.base import Floats
from engine.text.phonetics import sound_table

Integers = NDArray[np.int64]

_MULTIPLIER = np.uint32(0x9E3779B1)
_FIRST_CJK = 0x2E80
_MAX_NGRAMS = 400_000
_CHUNK = 4000


@dataclass(frozen=True)
class _Hits:
    """One row per n-gram found: its text, its first character, its length, its column and its TF-IDF share."""

    text: Integers
    start: Integers
    length: Integers
    column: Integers
    value: Floats


@dataclass(frozen=True)
class Found:
    """The n-grams of some texts: `logits` [texts, rows] are sums of the hits' `contributions` [hits, rows]."""

    logits: Floats
    hits: _Hits
    contributions: Floats
    lengths: Integers

    def character_contributions(self, mix: Floats) -> list[Floats]:
        """Spread the evidence over each text's characters, for the first rows weighted by `mix` [texts, n]."""
        hits, ends = self.hits, np.cumsum(self.lengths + 2)
        rate = (self.contributions[:, : mix.shape[1]] * mix[hits.text]).sum(axis=1) / hits.length
        edges = np.bincount(hits.start, rate, ends[-1] + 1) - np.bincount(
            hits.start + hits.length, rate, ends[-1] + 1
        )
        return [_without_margins(values) for values in np.split(edges.cumsum().astype(np.float32), ends)[:-1]]


@dataclass(frozen=True)
class Ngrams:
    """Linear models over hashed character n-grams.

    `keys` are sorted hashes, and `weights` is [rows, keys].
    """

    sounds: NDArray[np.uint16]
    keys: NDArray[np.uint32]
    idf: NDArray[np.float16]
    weights: Floats
    biases: Floats

    def find(self, texts: Sequence[str]) -> Found:
        """Return the known n-grams in the texts, with the logits that they add up to."""
        hits = self._hits(texts)
        contributions = self.weights[:, hits.column] * hits.value
        logits = (
            np.stack(
                [np.bincount(hits.text, contribution, len(texts)) for contribution in contributions], axis=1
            )
            + self.biases
        )
        return Found(
            logits.astype(np.float32), hits, contributions.T, np.array([len(text) for text in texts])
        )

    def features(self, texts: Sequence[str]) -> Any:
        """Return a sparse matrix [texts, keys] of TF-IDF values."""
        from scipy import sparse

        parts = []
        for chunk in _chunks(texts):
            hits, shape = self._hits(chunk), (len(chunk), len(self.keys))
            parts.append(sparse.csr_matrix((hits.value, (hits.text, hits.column)), shape))
        return sparse.vstack(parts, format="csr")

    def _hits(self, texts: Sequence[str]) -> _Hits:
        text, start, length, key = _occurrences(texts, self.sounds)
        pairs, inverse, counts = np.unique(
            key.astype(np.int64) << 20 | text, return_inverse=True, return_counts=True
        )
        column = np.searchsorted(self.keys, (pairs >> 20).astype(np.uint32)).clip(max=len(self.keys) - 1)
        owner = pairs & 0xFFFFF
        tfidf = (1 + np.log(counts)) * self.idf[column] * (self.keys[column] == pairs >> 20)
        norm = np.sqrt(np.bincount(owner, tfidf**2, len(texts))).clip(1e-9)
        value = (tfidf / norm[owner] / counts).astype(np.float32)[inverse]
        known = value > 0
        return _Hits(text[known], start[known], length[known], column[inverse][known], value[known])


def fit_ngrams(texts: Sequence[str], targets: Floats, seed: int) -> Ngrams:
    """Fit one logistic regression for each column of `targets`.

    `targets` [texts, rows] are NaN where unknown; a row without both classes says nothing.
    """
    sounds = sound_table()
    keys, frequencies = np.unique(
        np.concatenate([_keys_once(chunk, sounds) for chunk in _chunks(texts)]), return_counts=True
    )
    kept = np.sort(
        np.argsort(-frequencies, kind="stable")[: max(min((frequencies > 1).sum(), _MAX_NGRAMS), 1)]
    )
    idf = (1 + np.log(len(texts) / frequencies[kept])).astype(np.float16)
    rows = targets.shape[1]
    model = Ngrams(
        sounds, keys[kept], idf, np.zeros((rows, len(kept)), np.float32), np.zeros(rows, np.float32)
    )

    features = model.features(texts)
    for row, column in enumerate(targets.T):
        known = np.isfinite(column)
        if len(np.unique(column[known])) == 2:
            model.weights[row], model.biases[row] = _regress(features[known], column[known], seed)
    return model


def _regress(features: Any, labels: Floats, seed: int) -> tuple[Floats, float]:
    """An n-gram is penalised less the more lopsided its counts are, as in Wang and Manning's NBSVM (2012)."""
    from sklearn.linear_model import LogisticRegression

    yes, no = (features.sign().T @ side + 1 for side in (labels, 1 - labels))
    seen = yes + no > 2
    nb_ratio = np.sqrt(np.abs(np.log(yes / yes[seen].sum() * no[seen].sum() / no))) + 0.01
    nb_ratio /= np.sqrt((features.power(2) @ nb_ratio**2).mean())
    regression = LogisticRegression(C=3, solver="liblinear", dual=True, tol=0.1, random_state=seed)
    regression.fit(features.multiply(nb_ratio).tocsr(), labels)
    return regression.coef_[0] * nb_ratio, regression.intercept_[0]


def _chunks(texts: Sequence[str]) -> list[Sequence[str]]:
    return [texts[at : at + _CHUNK] for at in range(0, len(texts), _CHUNK)]


def _occurrences(
    texts: Sequence[str], sounds: NDArray[np.uint16]
) -> tuple[Integers, Integers, Integers, NDArray[Any]]:
    """Text, start, length and hash: 1 to 3 characters in Chinese and Japanese, 2 to 5 in an alphabet."""
    letters = np.frombuffer("".join(f" {text} " for text in texts).encode("utf-32-le"), dtype=np.uint32)
    owner = np.repeat(np.arange(len(texts)), [len(text) + 2 for text in texts])
    heard = np.where(letters < len(sounds), sounds[letters % len(sounds)], letters)
    wide = letters >= _FIRST_CJK
    found = []
    written = spoken = np.zeros_like(letters)
    any_wide = np.zeros_like(wide)
    for length in range(1, min(6, len(letters))):
        size = len(letters) - length + 1
        written, spoken = (
            _extend(written[:size], letters[length - 1 :]),
            _extend(spoken[:size], heard[length - 1 :]),
        )
        any_wide = any_wide[:size] | wide[length - 1 :]
        wanted = (owner[:size] == owner[length - 1 :]) & np.where(any_wide, length <= 3, length >= 2)
        for keys, where in ((written, wanted), (spoken, wanted & (spoken != written))):
            start = np.flatnonzero(where)
            found.append((owner[start], start, np.full(len(start), length), keys[start]))
    text, start, lengths, key = (np.concatenate(column) for column in zip(*found, strict=True))
    return text, start, lengths, key


def _extend(hashes: NDArray[Any], letters: NDArray[Any]) -> NDArray[Any]:
    mixed = (hashes ^ letters) * _MULTIPLIER
    return mixed ^ (mixed >> np.uint32(15))


def _keys_once(texts: Sequence[str], sounds: NDArray[np.uint16]) -> NDArray[np.uint32]:
    text, _, _, key = _occurrences(texts, sounds)
    pairs = np.sort(text << 32 | key)
    return pairs[np.diff(pairs, prepend=-1) != 0].astype(np.uint32)


def _without_margins(values: Floats) -> Floats:
    """Give the share of the space at each end to the character beside it."""
    inner = values[1:-1].copy()
    if len(inner):
        inner[0] += values[0]
        inner[-1] += values[-1]
    return inner

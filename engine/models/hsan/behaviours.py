"""Tells what a comment in a crowd does: a logistic regression for each behaviour, over what the word level found.

The encoder was tuned for abuse, and its vectors blur pity with praise, so the head reads character n-grams too.
It is kept in a file of its own, and belongs to the weights whose vectors it was fitted to.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from engine.assessments import BEHAVIOURS
from engine.errors import ModelError
from engine.models.base import Floats, Prepared, Scored
from engine.models.hsan.activations import sigmoid
from engine.models.hsan.ngrams import Ngrams, fit_ngrams
from engine.phrases import N_

BEHAVIOURS_FILE = "behaviours.safetensors"

# The lengths of a comment's vector, margins and n-grams in the regression, where a longer part is penalised less.
_VECTOR, _MARGINS, _NGRAMS = 1.0, 0.2, 2.0
_INVERSE_PENALTY = 2
# A comment that shows a behaviour counts this many times, since each behaviour is rare.
_SHOWN_WEIGHT = 6
_FAINTEST = 0.05


@dataclass(frozen=True)
class BehaviourHead:
    """Holds the `weights` [vector and margins, behaviours], and the n-grams, whose biases serve both."""

    weights: Floats
    ngrams: Ngrams

    def predict(self, messages: Sequence[Prepared], scores: Sequence[Scored]) -> list[dict[str, float]]:
        """Return how strongly each message shows each behaviour, up to 1, without those that it hardly shows."""
        if not messages:
            return []
        texts = [message.cleaned.text for message in messages]
        logits = _found(scores) @ self.weights + self.ngrams.find(texts).logits
        strengths = sigmoid(logits).astype(float).round(2).tolist()
        return [
            {name: one for name, one in zip(BEHAVIOURS, own, strict=True) if text and one >= _FAINTEST}
            for text, own in zip(texts, strengths, strict=True)
        ]


def fit_head(messages: Sequence[Prepared], scores: Sequence[Scored], shown: Floats) -> BehaviourHead:
    """Fit the head to `shown` [messages, behaviours], which holds 1 where a message shows a behaviour, and else 0."""
    from scipy import sparse
    from sklearn.linear_model import LogisticRegression

    texts, found = [message.cleaned.text for message in messages], _found(scores)
    ngrams = fit_ngrams(texts, np.zeros((len(texts), 0), dtype=np.float32), seed=0)
    centre, width = found.mean(axis=0), found.shape[1]
    parts = np.hsplit(found, [np.asarray(scores[0].vector).size])
    scale = np.concatenate(
        [
            np.full(part.shape[1], length / np.sqrt(part.var(axis=0).sum()))
            for part, length in zip(parts, (_VECTOR, _MARGINS), strict=True)
        ]
    )
    features = sparse.hstack([(found - centre) * scale, _NGRAMS * ngrams.features(texts)], format="csr")
    regression = LogisticRegression(C=_INVERSE_PENALTY, class_weight={1: _SHOWN_WEIGHT}, max_iter=500)
    fitted = [
        (regression.fit(features, one).coef_[0], regression.intercept_[0]) for one in shown.T.astype(int)
    ]
    coefficients, biases = map(np.array, zip(*fitted, strict=True))
    weights = (coefficients[:, :width] * scale).T
    return BehaviourHead(
        weights.astype(np.float32),
        replace(
            ngrams,
            weights=(_NGRAMS * coefficients[:, width:]).astype(np.float32),
            biases=(biases - centre @ weights).astype(np.float32),
        ),
    )


def save_head(head: BehaviourHead, folder: Path, version: str) -> None:
    """Write the head into the folder of the model whose weights have that version."""
    arrays = {**asdict(head.ngrams), "over_vectors": head.weights}
    contiguous = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    (folder / BEHAVIOURS_FILE).write_bytes(save(contiguous, {"fitted_to": _fitted_to(version)}))


def load_head(folder: Path, version: str) -> BehaviourHead | None:
    """Return a model's head, or None if it has none. One that other weights left in the folder isn't its own."""
    if not (folder / BEHAVIOURS_FILE).is_file():
        return None
    try:
        with safe_open(folder / BEHAVIOURS_FILE, "numpy") as file:
            if file.metadata() != {"fitted_to": _fitted_to(version)}:
                return None
            names = file.keys()
            arrays = {name: file.get_tensor(name) for name in names}
        return BehaviourHead(arrays.pop("over_vectors"), Ngrams(**arrays))
    except (SafetensorError, KeyError, TypeError) as error:
        raise ModelError(
            N_("The model in {folder} is damaged or incomplete: copy or train it again."), folder=folder
        ) from error


def _fitted_to(version: str) -> str:
    return " ".join([version, *BEHAVIOURS])


def _found(scores: Sequence[Scored]) -> Floats:
    """Each message's vector, and then its margins."""
    vectors = np.array([one.vector for one in scores], dtype=np.float32)
    return np.hstack([vectors, np.array([one.margins for one in scores], dtype=np.float32)])

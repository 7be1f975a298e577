"""Runs a saved model on labelled items, and returns its answers in the shape that the metrics take."""

from collections.abc import Sequence

import numpy as np

from engine.errors import ModelError
from engine.lab.data.dataset import Dataset, Item
from engine.lab.evaluation.metrics import Array, Predictions
from engine.models.base import MessageScorer, prepare
from engine.models.card import Card
from engine.models.storage import SavedModel
from engine.progress import Progress
from engine.scoring.pipeline import assess_with

_MESSAGES_AT_ONCE = 512


def suits(card: Card, data: Dataset) -> bool:
    """Return whether the model gives the labels that the data has."""
    return bool(card.severity_languages) if data.task == "threads" else set(data.labels) <= set(card.outputs)


def check_suits(name: str, card: Card, data: Dataset) -> None:
    """Raise an error unless the model gives the labels that the data has."""
    if not suits(card, data):
        gives = [*(["thread severity"] if card.severity_languages else []), *card.outputs]
        raise ModelError(
            "{name} can't be tested on {data}: that has {wanted}, and the model gives {gives}.",
            name=name,
            data=data.name,
            wanted="thread severity" if data.task == "threads" else ", ".join(data.labels),
            gives=", ".join(gives),
        )


def predict(
    saved: SavedModel, data: Dataset, items: Sequence[Item], progress: Progress | None = None
) -> Predictions:
    """Return the model's predictions for the items.

    A thread that the model doesn't assess has NaN for its probabilities. A single label becomes two classes.
    """
    labels = data.labels
    truth = np.array([[label in item.labels for label in labels] for item in items])
    cut_short = 0
    if data.task == "threads":
        results = list(assess_with(saved, [item.thread for item in items], progress=progress))
        cut_short = sum(reason.code == "cut_short" for one in results for reason in one.reasons)
        probabilities = np.array(
            [
                list(one.probabilities.values()) if one.probabilities else [np.nan] * len(labels)
                for one in results
            ]
        )
    else:
        probabilities, predicted = _score(saved, labels, items, progress)
    groups = [item.group for item in items]
    if data.exclusive:
        predicted = np.eye(len(labels), dtype=bool)[probabilities.argmax(axis=1)]
    elif len(labels) == 1:
        pairs = (
            np.hstack([~truth, truth]),
            np.hstack([1 - probabilities, probabilities]),
            np.hstack([~predicted, predicted]),
        )
        return Predictions((data.unlabelled, *labels), True, *pairs, groups)
    return Predictions(labels, data.exclusive, truth, probabilities, predicted, groups, cut_short)


def _score(
    saved: SavedModel, labels: Sequence[str], items: Sequence[Item], progress: Progress | None
) -> tuple[Array, Array]:
    """Return each label's probability, and whether it passes the model's own threshold."""
    assert isinstance(saved.model, MessageScorer)
    scores = []
    for start in range(0, len(items), _MESSAGES_AT_ONCE):
        batch = items[start : start + _MESSAGES_AT_ONCE]
        scores += saved.model.score([prepare(item.thread.messages[0].text, item.language) for item in batch])
        if progress:
            progress(len(scores), len(items))
    return (
        np.array([[one.probabilities.get(label, 0.0) for label in labels] for one in scores]),
        np.array([[label in one.strengths for label in labels] for one in scores]),
    )

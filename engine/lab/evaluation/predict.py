"""Turns a model's or another system's answers for labelled items into the shape that the metrics take."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from engine.errors import InputError, ModelError
from engine.lab.data.dataset import Dataset, Item
from engine.lab.evaluation.label_mapping import Columns, LabelMap, listed
from engine.lab.evaluation.metrics import Array, Predictions
from engine.lab.evaluation.systems import Answers, Outputs
from engine.lab.unread import UnreadItem, unread_in
from engine.models.base import MessageScorer, Scored, prepare
from engine.models.card import Card
from engine.models.storage import SavedModel
from engine.progress import Progress
from engine.scoring.pipeline import assess_with, foreign_places
from engine.threads import SEVERITIES

BULLYING = "bullying"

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
    if data.task == "threads":
        threads = [item.thread for item in items]
        results = list(assess_with(saved, threads, progress=progress))
        unread = [one for pair in zip(threads, results, strict=True) for one in unread_in(saved.card, *pair)]
        rows = [
            list(one.probabilities.values()) if one.probabilities else [np.nan] * len(SEVERITIES)
            for one in results
        ]
        return replace(_predictions(data, items, np.array(rows)), unread=unread)
    scores = _score(saved, items, progress)
    return replace(
        _predictions(
            data,
            items,
            np.array([[one.probabilities.get(label, 0.0) for label in data.labels] for one in scores]),
            np.array([[label in one.strengths for label in data.labels] for one in scores]),
        ),
        unread=[
            UnreadItem(id=item.thread.id, why=one.unread)
            for item, one in zip(items, scores, strict=True)
            if one.unread
        ],
    )


def as_asked_of(name: str, outputs: Outputs, data: Dataset, label_map: LabelMap) -> tuple[Dataset, Columns]:
    """Return the data with the labels that a system can give, and which of its own give each.

    One that knows no severities is asked only whether a thread is bullying.
    """
    binary = [replace(data, labels=(BULLYING,), exclusive=False)] * (data.task == "threads")
    for asked in (data, *binary):
        if (columns := outputs.match(asked.labels, asked.exclusive, label_map)) is not None:
            return asked, columns
    raise InputError(
        "{name} gives {theirs}, and {data} has {ours}: say which is which (--map {example}).",
        name=name,
        theirs=listed(outputs.labels),
        data=data.name,
        ours=listed([*data.labels, *[BULLYING] * bool(binary)]),
        example=f"{re.sub('[()]', '', outputs.labels[-1][:40])}={BULLYING if binary else data.labels[-1]}",
    )


def from_answers(
    name: str, answers: Answers, data: Dataset, items: Sequence[Item], label_map: LabelMap
) -> tuple[Predictions, Mapping[str, Sequence[str]]]:
    """Return another system's answers as predictions, and which of its labels stand for each of the data's."""
    asked, columns = as_asked_of(name, answers.outputs, data, label_map)
    if asked.labels != data.labels:
        items = [replace(one, labels=frozenset([BULLYING] * (one.labels != {"none"}))) for one in items]
    values = _mapped(answers, columns, asked.labels)
    predictions, scored = _predictions(asked, items, values, values >= 0.5), answers.outputs.scored
    support = answers.support
    if support and (own := support.outputs.match(asked.labels, asked.exclusive, label_map)):
        probabilities = _predictions(asked, items, _mapped(support, own, asked.labels)).probabilities
        if scored := _agree(probabilities, predictions):
            probabilities[np.isnan(predictions.probabilities)] = np.nan
            predictions = replace(predictions, probabilities=probabilities)
    missing = [
        UnreadItem(id=items[at].thread.id, why="no_answer")
        for at in np.flatnonzero(np.isnan(values[:, 0])).tolist()
    ]
    mapping = {label: [answers.outputs.labels[at] for at in own] for label, own in columns.items() if own}
    return replace(predictions, scored=scored, unread=[*missing, *answers.unread]), mapping


def bullying_or_not(predictions: Predictions) -> Predictions:
    """Return predictions of severity as predictions of whether there is any bullying."""
    if predictions.labels != SEVERITIES:
        return predictions
    truth, none = predictions.truth[:, :1], predictions.probabilities[:, :1]
    return replace(
        predictions,
        labels=(f"not {BULLYING}", BULLYING),
        truth=np.hstack([truth, ~truth]),
        probabilities=np.hstack([none, 1 - none]),
        predicted=np.hstack([none > 0.5, none <= 0.5]),
    )


def _predictions(
    data: Dataset, items: Sequence[Item], probabilities: Array, passed: Array | None = None
) -> Predictions:
    """Set the probabilities beside the truth. `passed` marks the labels that are given, unless they are exclusive."""
    labels, groups = data.labels, [item.group for item in items]
    truth = np.array([[label in item.labels for label in labels] for item in items])
    if data.exclusive:
        passed = np.eye(len(labels), dtype=bool)[probabilities.argmax(axis=1)]
    elif passed is None:
        passed = probabilities >= 0.5
    if len(labels) > 1 or data.exclusive:
        return Predictions(labels, data.exclusive, truth, probabilities, passed, groups)
    pairs = (
        np.hstack([~truth, truth]),
        np.hstack([1 - probabilities, probabilities]),
        np.hstack([~passed, passed]),
    )
    return Predictions((data.unlabelled, *labels), True, *pairs, groups)


def _mapped(answers: Answers, columns: Columns, labels: Sequence[str]) -> Array:
    """Return the probabilities of our labels. One that has no columns at all takes what the others leave."""
    join = np.sum if answers.outputs.exclusive else np.max
    table = np.stack(
        [join(answers.values[:, columns.get(label, [])], axis=1, initial=0) for label in labels], 1
    )
    table[:, [label not in columns for label in labels]] = 1 - table.sum(axis=1, keepdims=True)
    table[np.isnan(answers.values).any(axis=1)] = np.nan
    return table.clip(0, 1)


def _agree(probabilities: Array, named: Predictions) -> bool:
    """Tell whether the labels that a system names could follow from these probabilities."""
    answered = ~np.isnan(named.probabilities[:, 0])
    probabilities, predicted = probabilities[answered], named.predicted[answered]
    if np.isnan(probabilities).any():
        return False
    if named.exclusive and len(named.labels) > 2:
        return bool(probabilities[predicted].mean() > 1 / len(named.labels))
    return all(
        own[given].min(initial=1) >= own[~given].max(initial=0)
        for own, given in zip(probabilities.T, predicted.T, strict=True)
    )


def _score(saved: SavedModel, items: Sequence[Item], progress: Progress | None) -> list[Scored]:
    assert isinstance(saved.model, MessageScorer)
    scores: list[Scored] = []
    for start in range(0, len(items), _MESSAGES_AT_ONCE):
        batch = items[start : start + _MESSAGES_AT_ONCE]
        messages = [prepare(item.thread.messages[0].text, item.language) for item in batch]
        scores += saved.model.score(messages)
        for at in () if saved.entry.multilingual else foreign_places(saved.card, messages):
            scores[start + at] = replace(scores[start + at], unread="language")
        if progress:
            progress(len(scores), len(items))
    return scores

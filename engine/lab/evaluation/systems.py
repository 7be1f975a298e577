"""Gets answers from a researcher's own system: a Hugging Face classifier, a file of predictions or a function."""

import hashlib
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from engine.errors import InputError, ModelError
from engine.lab.data.dataset import Dataset, Item
from engine.lab.data.sources import open_sheet
from engine.lab.evaluation.label_mapping import (
    HARMLESS,
    SCORE,
    Columns,
    LabelMap,
    listed,
    match_labels,
    renamed,
)
from engine.lab.evaluation.metrics import Array
from engine.lab.unread import UnreadItem, by_cause
from engine.models.hub import files
from engine.progress import Progress
from engine.readers.values import as_text, folded

if TYPE_CHECKING:
    from engine.models.hub.classifier import HubNetwork

_TEXTS_AT_ONCE = 64


@dataclass(frozen=True, kw_only=True)
class Outputs:
    """The labels that a system gives. Unless `scored`, it only names them, and gives no probabilities."""

    labels: tuple[str, ...]
    exclusive: bool
    scored: bool = True

    def match(self, ours: Sequence[str], exclusive: bool, label_map: LabelMap) -> Columns | None:
        """Return which of these labels give each of ours, or None if that isn't plain."""
        theirs = renamed(self.labels, label_map)
        return match_labels(theirs, ours, theirs_exclusive=self.exclusive, ours_exclusive=exclusive)

    def fit(self, data: Dataset, label_map: LabelMap) -> bool:
        """Tell whether these labels give the data's."""
        return self.match(data.labels, data.exclusive, label_map) is not None


@dataclass(frozen=True, kw_only=True)
class Answers:
    """A system's `values` [items, labels], which are NaN for an item that it left out.

    `support` has the probabilities that a file gives beside the labels that it names.
    """

    outputs: Outputs
    values: Array
    unread: Sequence[UnreadItem] = ()
    support: "Answers | None" = None


class System(Protocol):
    """A system that Upstander didn't train. Its speed is measured if it `is_run` here."""

    is_run: bool

    @property
    def version(self) -> str:
        """What tells this system from a later one of the same name."""

    @property
    def size_mb(self) -> float | None:
        """The size of its weights, if that is known."""

    def outputs(self) -> Outputs | None:
        """Return its labels, or None if only its answers will show them."""

    def prefers(self, messages: Dataset, threads: Dataset, label_map: LabelMap) -> bool:
        """Tell whether it speaks of messages, in data that has labels for its threads too."""

    def answer(
        self, data: Dataset, items: Sequence[Item], label_map: LabelMap, progress: Progress | None
    ) -> Answers:
        """Return its answers for some of the data's items."""


class HubClassifier(System):
    """A Hugging Face classifier. One that knows no severities scores a thread by its most abusive message."""

    is_run = True

    def __init__(self, name: str) -> None:
        self.name = name

    @cached_property
    def network(self) -> "HubNetwork":
        from engine.models.hub.classifier import load_network

        return load_network(self.name)

    @property
    def version(self) -> str:
        return f"{self.name}@{self.network.version}"

    @property
    def size_mb(self) -> float:
        return self.network.size_mb

    def outputs(self) -> Outputs:
        return Outputs(labels=files.labels_of(self.name), exclusive=files.is_exclusive(self.name))

    def prefers(self, messages: Dataset, threads: Dataset, label_map: LabelMap) -> bool:
        return not self.outputs().fit(threads, label_map)

    def answer(
        self, data: Dataset, items: Sequence[Item], label_map: LabelMap, progress: Progress | None
    ) -> Answers:
        outputs = self.outputs()
        abusive = outputs.match(["abuse"], False, label_map)
        if data.task == "threads" and abusive and not outputs.fit(data, label_map):
            return self._by_worst_message(items, abusive["abuse"], progress)
        rows, unread = [], []
        for batch in _batches(items, progress):
            values, causes = self.network.classify([_text(item) for item in batch])
            rows.append(values)
            for item, why in zip(batch, causes, strict=True):
                if why:
                    lost = self._lost(item) if why == "cut_short" and data.task == "threads" else ()
                    unread.append(UnreadItem(id=item.thread.id, why=why, messages=lost))
        return Answers(outputs=outputs, values=np.concatenate(rows), unread=unread)

    def _by_worst_message(
        self, items: Sequence[Item], abusive: list[int], progress: Progress | None
    ) -> Answers:
        join, rows = np.sum if self.network.exclusive else np.max, []
        unread: list[UnreadItem] = []
        for (item,) in _batches(items, progress, 1):
            messages = item.thread.messages
            values, causes = self.network.classify([message.text for message in messages])
            rows.append(values[join(values[:, abusive], axis=1).argmax()])
            lost = by_cause((one.id, why) for one, why in zip(messages, causes, strict=True) if why)
            unread += (UnreadItem(id=item.thread.id, why=why, messages=ids) for why, ids in lost.items())
        return Answers(outputs=self.outputs(), values=np.array(rows), unread=unread)

    def _lost(self, item: Item) -> list[str]:
        """Return the ids of a thread's messages, from the one in which the classifier stops reading."""
        messages = item.thread.messages

        def is_cut(last: int) -> bool:
            return self.network.encode("\n".join(one.text for one in messages[: last + 1]))[1] == "cut_short"

        return [one.id for one in messages[bisect_left(range(len(messages)), True, key=is_cut) :]]


class PredictingFunction(System):
    """A Python function of one text, or of a list of them. A thread is its messages, one on each line.

    An answer is a score, a label, a row or a mapping of probabilities, or what a Transformers pipeline returns.
    """

    is_run, size_mb = True, None

    def __init__(self, name: str, function: Callable[[Any], Any]) -> None:
        self.name, self.function = name, function
        self._takes_lists: bool | None = None

    @property
    def version(self) -> str:
        return self.name

    def outputs(self) -> None:
        return None

    def prefers(self, messages: Dataset, threads: Dataset, label_map: LabelMap) -> bool:
        return not self.answer(threads, threads.items[:20], label_map, None).outputs.fit(threads, label_map)

    def answer(
        self, data: Dataset, items: Sequence[Item], label_map: LabelMap, progress: Progress | None
    ) -> Answers:
        returned = [one for batch in _batches(items, progress) for one in self._call(list(map(_text, batch)))]
        rows = [self._row(one, item, len(data.labels)) for one, item in zip(returned, items, strict=True)]
        is_named = [isinstance(row, list) for row in rows if row is not None]
        if any(is_named) and not all(is_named):
            rows = [
                [str(int(row[SCORE] >= 0.5))] if isinstance(row, dict) and SCORE in row else row
                for row in rows
            ]
        return _named(rows) if any(is_named) else _scored(rows)

    def _call(self, texts: list[str]) -> list[Any]:
        if self._takes_lists is None:
            self._takes_lists = False
            # No function of one text gives as many answers as there are texts in both lists.
            with suppress(Exception):
                self._takes_lists = all(len(_listed(self.function(texts[:1] * n))) == n for n in (1, 2))
        try:
            answers = _listed(self.function(texts)) if self._takes_lists else list(map(self.function, texts))
        except Exception as error:
            raise ModelError("{name} raised {error}.", name=self.name, error=repr(error)[:200]) from error
        if len(answers) != len(texts):
            raise ModelError(
                "{name} gave {count} answers for {texts} texts.",
                name=self.name,
                count=len(answers),
                texts=len(texts),
            )
        return answers

    def _row(self, answer: Any, item: Item, most: int) -> dict[str, float] | list[str] | None:
        """Return an answer as probabilities by label, as the labels that it names, or as None if it is missing.

        A whole number up to `most` names a class.
        """
        answer = answer.tolist() if hasattr(answer, "tolist") else answer
        if answer is None or (isinstance(answer, float) and np.isnan(answer)):
            return None
        if isinstance(answer, str) or (isinstance(answer, int) and 0 <= answer <= most):
            return _labels_in(str(answer))
        parts = list(answer) if isinstance(answer, list | tuple | set) else [answer]
        if all(isinstance(part, str) for part in parts):
            return parts or [HARMLESS]
        if all(isinstance(part, Mapping) and part.keys() == {"label", "score"} for part in parts):
            # A pipeline gives the likeliest label alone, unless it is asked for all.
            if len(parts) == 1 and parts[0]["score"] >= 0.5:
                return [str(parts[0]["label"])]
            answer = {part["label"]: part["score"] for part in parts}
        elif not isinstance(answer, Mapping):
            answer = dict(enumerate(parts)) if len(parts) > 1 else {SCORE: parts[0]}
        if not all(isinstance(value, Real) and 0 <= float(value) <= 1 for value in answer.values()):
            raise ModelError(
                "{name} gave {answer} for {id}, where a score from 0 to 1, a label or probabilities by label are "
                "expected.",
                name=self.name,
                answer=repr(list(answer.values()))[1:-1][:60],
                id=item.thread.id,
            )
        return {str(label): float(value) for label, value in answer.items()}


def _listed(returned: Any) -> list[Any]:
    """Return a function's answers to a list of texts, one for each."""
    if isinstance(returned, Mapping):
        return [dict(zip(returned, row, strict=True)) for row in zip(*returned.values(), strict=True)]
    if hasattr(returned, "columns"):
        return list(returned.to_dict("records"))
    return [] if isinstance(returned, str) else list(returned)


_PREDICTIONS = ("prediction", "predicted", "pred", "flagged")
_SCORES = (SCORE, "probability", "prob")
# Beside a score, these more likely repeat the true label.
_PERHAPS_PREDICTIONS = ("label", "severity")
_SEPARATOR = re.compile("[;|；]")


class PredictionFile(System):
    """Another system's answers in a sheet, joined by `id`: a `score`, a `prediction`, or a column per label."""

    is_run, size_mb = False, None

    def __init__(self, name: str, content: bytes, encoding: str | None = None) -> None:
        self.name, self._hash = name, hashlib.sha256(content).hexdigest()[:10]
        sheet = open_sheet(content, name, encoding) if content.strip() else None
        if not (sheet and sheet.rows and "id" in map(folded, sheet.headings)):
            raise InputError(
                "{file} must be a sheet with a column `id`, and a `score` from 0 to 1, a `prediction`, or a column "
                "for each label.",
                file=name,
            )
        self._columns = {folded(heading): at for at, heading in reversed(list(enumerate(sheet.headings)))}
        self._sheet = sheet
        self._answers = self._read()

    @property
    def version(self) -> str:
        return f"{self.name}@{self._hash}"

    def outputs(self) -> Outputs:
        return self._answers.outputs

    def prefers(self, messages: Dataset, threads: Dataset, label_map: LabelMap) -> bool:
        return len(self._join(messages)) > len(self._join(threads))

    def check_ids(self, data: Dataset) -> None:
        """Raise an error unless some of the ids are the data's."""
        if not self._join(data):
            raise InputError(
                "No `id` in {file} names just one of the {task} in {data}: it has {theirs}, and they are {ours}. "
                "The data needs ids too, and a `thread` column here tells apart the ids that several threads share.",
                file=self.name,
                task=data.task,
                data=data.name,
                theirs=listed(self._cells("id")[:3]),
                ours=listed([item.thread.id for item in data.items[:3]]),
            )

    def answer(
        self, data: Dataset, items: Sequence[Item], label_map: LabelMap, progress: Progress | None
    ) -> Answers:
        self.check_ids(data)
        rows = self._join(data)
        for item in (item for item in items if len(rows.get(id(item), ())) > 1):
            raise InputError("{file} has several rows for {id}: keep one.", file=self.name, id=item.thread.id)
        places = [rows.get(id(item), [-1])[0] for item in items]

        def joined(own: Answers) -> Answers:
            missing = np.full((1, own.values.shape[1]), np.nan)
            values = np.concatenate([own.values, missing])[places]
            return replace(own, values=values, support=own.support and joined(own.support))

        return joined(self._answers)

    def _join(self, data: Dataset) -> dict[int, list[int]]:
        """Return the rows of each item, by whichever of its names finds most: its own id, or its thread's too."""
        ids = self._cells("id")
        ways = [(ids, [item.origin[part] for item in data.items]) for part in (1, 0)]
        ways.append((ids, [item.thread.id for item in data.items]))
        if threads := self._cells("thread"):
            ways.insert(
                0,
                (
                    list(map("/".join, zip(threads, ids, strict=True))),
                    ["/".join(one.origin) for one in data.items],
                ),
            )
        joins = []
        for theirs, ours in ways:
            rows: dict[str, list[int]] = {}
            for at, key in enumerate(theirs):
                rows.setdefault(key, []).append(at)
            counts, pairs = Counter(ours), zip(data.items, ours, strict=True)
            joins.append(
                {id(item): rows[key] for item, key in pairs if key and key in rows and counts[key] == 1}
            )
        return max(joins, key=len)

    def _cells(self, *headings: str) -> list[str]:
        """Return the cells under the first of these headings that the sheet has."""
        column = next((self._columns[one] for one in headings if one in self._columns), None)
        return [] if column is None else [cells[column].strip() for cells in self._sheet.rows.values()]

    def _read(self) -> Answers:
        sheet = self._sheet
        if cells := self._cells(*_SCORES) or self._scores_under_a_label_s_heading():
            for number, cell in zip(sheet.rows, cells, strict=True):
                if cell and _probability(cell) is None:
                    raise InputError(
                        "{file} has the score “{value}” in row {row}, where a number from 0 to 1 is expected.",
                        file=self.name,
                        value=cell[:30],
                        row=number,
                    )
            columns = {SCORE: cells}
        else:
            apart = ("id", "thread", *_PREDICTIONS, *_PERHAPS_PREDICTIONS)
            others = {one: self._cells(folded(one)) for one in sheet.headings if folded(one) not in apart}
            columns = {
                label: own
                for label, own in others.items()
                if any(own) and all(_probability(cell) is not None for cell in own if cell)
            }
        rows = [
            {label: _probability(cell) or 0.0 for label, cell in zip(columns, row, strict=True)}
            if any(row)
            else None
            for row in zip(*columns.values(), strict=True)
        ]
        scores = _scored(rows) if any(rows) else None
        # A pipeline's `score` is its confidence in its `label`, and so is never low.
        is_confidence = scores is not None and bool(cells) and np.nanmin(scores.values) >= 0.5
        headings = (*_PREDICTIONS, *_PERHAPS_PREDICTIONS * (scores is None or bool(is_confidence)))
        named = self._cells(*(one for one in headings if not _are_scores(self._cells(one))))
        if any(named):
            are_lists = any(map(_SEPARATOR.search, named))
            return replace(
                _named([_labels_in(one) if one or are_lists else None for one in named]), support=scores
            )
        if scores is None:
            raise InputError(
                "{file} has no `score`, no `prediction`, and no label's column of numbers from 0 to 1.",
                file=self.name,
            )
        return scores

    def _scores_under_a_label_s_heading(self) -> list[str]:
        """Return the probabilities in a column such as `label` or `prediction`, which usually holds labels."""
        return next(filter(_are_scores, map(self._cells, (*_PREDICTIONS, *_PERHAPS_PREDICTIONS))), [])


def _are_scores(cells: Sequence[str]) -> bool:
    """Tell a column of probabilities from one of the labels 0 and 1."""
    values = [_probability(cell) for cell in cells if cell]
    return None not in values and any(value not in (0, 1) for value in values)


def _probability(cell: str) -> float | None:
    with suppress(ValueError):
        value = float({"true": "1", "false": "0"}.get(folded(cell), cell.replace(",", ".")))
        return value if 0 <= value <= 1 else None
    return None


def _labels_in(answer: str) -> list[str]:
    parts = (re.sub(r"^(\d+)\.0$", r"\1", part.strip()) for part in _SEPARATOR.split(as_text(answer)))
    return [part for part in parts if part] or [HARMLESS]


def _named(rows: Sequence[Any]) -> Answers:
    """Return the answers of a system that names labels."""
    table = _table([row and dict.fromkeys(row, 1.0) for row in rows])
    return replace(table, outputs=replace(table.outputs, exclusive=True, scored=False))


def _scored(rows: Sequence[Any]) -> Answers:
    """Return the answers of a system that gives probabilities, which are exclusive if they always add up to 1."""
    table = _table(rows)
    totals = table.values.sum(axis=1)
    is_exclusive = table.values.shape[1] > 1 and np.allclose(totals[~np.isnan(totals)], 1, atol=0.03)
    return replace(table, outputs=replace(table.outputs, exclusive=bool(is_exclusive)))


def _table(rows: Sequence[Mapping[str, float] | None]) -> Answers:
    labels = tuple(dict.fromkeys(label for row in rows for label in row or ())) or (SCORE,)
    values = np.array([[row.get(label, 0.0) if row else np.nan for label in labels] for row in rows])
    return Answers(outputs=Outputs(labels=labels, exclusive=False), values=values)


def _text(item: Item) -> str:
    return "\n".join(message.text for message in item.thread.messages)


def _batches(
    items: Sequence[Item], progress: Progress | None, size: int = _TEXTS_AT_ONCE
) -> Iterator[Sequence[Item]]:
    for start in range(0, len(items), size):
        yield items[start : start + size]
        if progress:
            progress(min(start + size, len(items)), len(items))

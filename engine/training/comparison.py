"""The result of comparing models on one set of items. It names the items, and holds none of their text."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from engine.training.datasets import Task
from engine.training.metrics import Estimate
from engine.training.overlap import overlap_warnings
from engine.training.paired import Paired
from engine.training.scorecards import Bin, LabelFigures, Slice

Answer = tuple[str, ...]

# With fewer items than this in a class, its figures are mostly chance.
_FEW = 10


@dataclass(frozen=True, kw_only=True)
class Scorecard:
    """`model` is unique in its comparison, and `version` is `name@version`. `seen` counts items it learned from."""

    model: str
    version: str
    training_seed: int | None
    figures: Mapping[str, Estimate]
    labels: Mapping[str, LabelFigures]
    never_predicted: Sequence[str]
    reliability: Sequence[Bin]
    calibration_error: float
    slices: Sequence[Slice]
    size_mb: float
    items_per_second: float
    seen: int | None
    against_first: Paired | None


@dataclass(frozen=True, kw_only=True)
class Row:
    """One item: its labels, and each model's, in the models' order."""

    id: str
    key: str
    truth: Answer
    predicted: Sequence[Answer]


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """`part` says which of the data was used."""

    data: str
    part: str
    task: Task
    labels: tuple[str, ...]
    exclusive: bool
    seed: int
    versions: Mapping[str, str]
    warnings: Sequence[str]
    models: Sequence[Scorecard]
    rows: Sequence[Row]

    @property
    def description(self) -> str:
        return f"{len(self.rows):,} {self.task}: {self.part} of {self.data}. Seed {self.seed}; 95% intervals."

    def confusion(self, model: int, label: str | None = None) -> dict[tuple[str, str], list[Row]]:
        """The rows by true and by predicted class. Labels that aren't exclusive have a matrix for each `label`."""
        classes = self.labels if label is None else (f"not {label}", label)
        cells: dict[tuple[str, str], list[Row]] = {(true, said): [] for true in classes for said in classes}
        for row in self.rows:
            true, said = (
                answer[0] if label is None else classes[label in answer]
                for answer in (row.truth, row.predicted[model])
            )
            cells[true, said].append(row)
        return cells

    def disagreements(self, first: int, second: int) -> list[Row]:
        return [row for row in self.rows if row.predicted[first] != row.predicted[second]]

    def records(self) -> Iterator[dict[str, Any]]:
        """One for each model, whole in itself."""
        shared = {name: getattr(self, name) for name in ("data", "part", "task", "seed", "versions")}
        return ({"format_version": 1} | asdict(card) | shared for card in self.models)

    @classmethod
    def from_json(cls, record: Mapping[str, Any]) -> "Comparison":
        from pydantic import TypeAdapter

        return TypeAdapter(cls).validate_python(record)


def warnings_about(cards: Sequence[Scorecard], total: int, items: str) -> list[str]:
    """What a reader must know before trusting the figures."""
    warnings = [text for card in cards for text in overlap_warnings(card.model, card.seen, total, items)]
    warnings += [
        f"{card.model} never predicts {', '.join(card.never_predicted)}."
        for card in cards
        if card.never_predicted
    ]
    if rare := [
        f"{label} ({one.support})" for label, one in cards[0].labels.items() if 0 < one.support < _FEW
    ]:
        warnings.append(f"There are too few test {items} to judge recall for {', '.join(rare)}.")
    return warnings

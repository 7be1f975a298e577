"""Holds a comparison's results, and lays them out as tables."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, astuple, dataclass, field
from typing import Any

from engine.lab.data.dataset import FEWEST_GROUPS, TaskName, overlap_warnings
from engine.lab.evaluation.metrics import (
    FIGURE_NAMES,
    Estimate,
    LabelFigures,
    PairedTest,
    ReliabilityBin,
    Slice,
    Spread,
    title_of,
)
from engine.lab.unread import WHY_UNREAD, UnreadItem, first_few, unread_lines
from engine.models.card import titled

Answer = tuple[str, ...]

# With fewer items than this in a class, its figures are mostly chance.
_FEW = 10


@dataclass(frozen=True, kw_only=True)
class Scorecard:
    """One model's results in a comparison.

    `model` is unique in the comparison, `version` is `name@version`, and `seen` counts the items it learned from.
    `label_map` has another system's labels under those of ours that they stand for. A model that was trained with
    several `seeds` has their spread in `over_seeds`, and its other figures are the first seed's.
    """

    model: str
    version: str
    training_seed: int | None
    figures: Mapping[str, Estimate]
    labels: Mapping[str, LabelFigures]
    never_predicted: Sequence[str]
    reliability: Sequence[ReliabilityBin]
    calibration_error: float | None
    slices: Sequence[Slice]
    size_mb: float | None
    items_per_second: float | None
    seen: int | None
    against_first: PairedTest | None
    adapted_from: str | None = None
    label_map: Mapping[str, Sequence[str]] = field(default_factory=dict)
    unread: Sequence[UnreadItem] = ()
    seeds: Sequence[int] = ()
    over_seeds: Mapping[str, Spread] = field(default_factory=dict)

    @property
    def title(self) -> str:
        """The model's name as tables and charts show it."""
        return titled(self.model, self.adapted_from)


@dataclass(frozen=True, kw_only=True)
class ItemResult:
    """One item's true labels, and each model's labels in the models' order."""

    id: str
    key: str
    truth: Answer
    predicted: Sequence[Answer]


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """The results of several models on the same items. `part` says which of the data was used."""

    data: str
    part: str
    task: TaskName
    labels: tuple[str, ...]
    exclusive: bool
    seed: int
    versions: Mapping[str, str]
    warnings: Sequence[str]
    models: Sequence[Scorecard]
    rows: Sequence[ItemResult]

    @property
    def description(self) -> str:
        """A line that says what the models were tested on."""
        return f"{len(self.rows):,} {self.task}: {self.part} of {self.data}. Seed {self.seed}; 95% intervals."

    @property
    def method(self) -> list[str]:
        """Lines that say how other systems' labels were read, and which seed the main figures come from."""
        lines = []
        for card in self.models:
            pairs = [
                f"{' + '.join(own)} as {label}"
                for label, own in card.label_map.items()
                if list(own) != [label]
            ]
            lines += [f"From {card.title}, we read {', '.join(pairs)}."] * bool(pairs)
        if seeds := next((card.seeds for card in self.models if card.seeds), None):
            lines.append(
                f"Trained with seeds {seeds[0]} to {seeds[-1]} on one split. Only a mean ± its standard deviation "
                f"covers them all; other figures are seed {seeds[0]}'s."
            )
        return lines

    @property
    def notes(self) -> list[str]:
        """All that must go with a chart or table when it leaves the page."""
        unread = (line for card in self.models for line in unread_lines(card.title, card.unread, self.task))
        return [self.description, *self.method, *self.warnings, *unread]

    def confusion(self, model: int, label: str | None = None) -> dict[tuple[str, str], list[ItemResult]]:
        """Group the items by true and predicted class. Labels that aren't exclusive have a matrix per `label`."""
        classes = self.labels if label is None else (f"not {label}", label)
        cells: dict[tuple[str, str], list[ItemResult]] = {
            (true, predicted): [] for true in classes for predicted in classes
        }
        for row in self.rows:
            true, predicted = (
                answer[0] if label is None else classes[label in answer]
                for answer in (row.truth, row.predicted[model])
            )
            cells[true, predicted].append(row)
        return cells

    def disagreements(self, first: int, second: int) -> list[ItemResult]:
        """Return the items on which the models at these two positions differ."""
        return [row for row in self.rows if row.predicted[first] != row.predicted[second]]

    def records(self) -> Iterator[dict[str, Any]]:
        """Yield a self-contained JSON record for each model."""
        shared = {name: getattr(self, name) for name in ("data", "part", "task", "seed", "versions")}
        return ({"format_version": 1} | asdict(card) | shared for card in self.models)

    @classmethod
    def from_json(cls, record: Mapping[str, Any]) -> "Comparison":
        """Rebuild a comparison from a job's result."""
        from pydantic import TypeAdapter

        return TypeAdapter(cls).validate_python(record)


def warnings_about(cards: Sequence[Scorecard], total: int, items: str) -> list[str]:
    """Return what a reader must know before trusting the figures."""
    warnings = [text for card in cards for text in overlap_warnings(card.model, card.seen, total, items)]
    warnings += [
        f"{card.model} never predicts {', '.join(card.never_predicted)}."
        for card in cards
        if card.never_predicted
    ]
    if cards[0].figures["accuracy"].low is None:
        warnings.append(
            f"There is no interval or test: they need {FEWEST_GROUPS} or more separate threads, or messages "
            "that have no thread column."
        )
    if rare := [
        f"{label} ({one.support})" for label, one in cards[0].labels.items() if 0 < one.support < _FEW
    ]:
        warnings.append(f"There are too few test {items} to judge recall for {', '.join(rare)}.")
    return warnings


Cell = str | int | float | None
Table = tuple[list[str], list[list[Cell]]]

SIGNIFICANT = 0.05


def summary(result: Comparison) -> Table:
    """Return a table of each model's main figures, size and speed."""
    headings = [
        "Model",
        *FIGURE_NAMES.values(),
        "Calibration error",
        "MB",
        f"{result.task.capitalize()} a second",
    ]
    return headings, [
        [
            card.title,
            *(str(card.figures[name]) for name in FIGURE_NAMES),
            _written(card.calibration_error),
            *("–" if cost is None else cost for cost in (card.size_mb, card.items_per_second)),
        ]
        for card in result.models
    ]


def by_label(result: Comparison) -> Table:
    """Return a table of each model's figures for each label."""
    headings = [
        "Label",
        "Model",
        "True",
        "Predicted",
        "F1",
        "Recall",
        "Precision",
        "ROC AUC",
        "Average precision",
    ]
    rows: list[list[Cell]] = []
    for label in result.labels:
        for card in result.models:
            one = card.labels[label]
            figures = (one.f1, one.recall, one.precision, one.auc, one.average_precision)
            if one.support or one.predicted:
                rows.append([label, card.title, one.support, one.predicted, *map(_written, figures)])
    return headings, rows


def paired_tests(result: Comparison) -> Table:
    """Return a table of each model's test against the first."""
    first = result.models[0].title
    headings = [f"Against {first}", "Change in overall F1", "Now right", "Now wrong", "p (Holm)", "Reading"]
    return headings, [
        [
            card.title,
            str(one.difference),
            one.gained,
            one.lost,
            "–" if one.p_holm is None else one.p_holm,
            verdict(one.difference, one.p_holm),
        ]
        for card in result.models
        if (one := card.against_first)
    ]


def by_slice(result: Comparison) -> Table:
    """Return a table of each model's overall F1 by language, by length and by any chosen column."""
    headings = ["Slice", result.task.capitalize(), *(f"{card.title}: overall F1" for card in result.models)]
    return headings, [
        [f"{same[0].by}: {same[0].name}", same[0].f1_overall.count, *(str(one.f1_overall) for one in same)]
        for same in zip(*(card.slices for card in result.models), strict=True)
    ]


def by_seed(result: Comparison) -> Table:
    """Return a table of the mean and standard deviation of each model that was trained with several seeds."""
    cards = [card for card in result.models if card.over_seeds]
    names = list(cards[0].over_seeds) if cards else []
    return ["Model", "Seeds", *map(title_of, names)], [
        [card.title, len(card.seeds), *(str(card.over_seeds[name]) for name in names)] for card in cards
    ]


def unread_items(result: Comparison) -> Table:
    """Return a table of what each model didn't read whole, and why."""
    is_threads = result.task == "threads"
    return ["Model", result.task.capitalize().removesuffix("s"), "Why", *["Messages"] * is_threads], [
        [card.title, one.id, WHY_UNREAD[one.why], *[first_few(one.messages)] * is_threads]
        for card in result.models
        for one in card.unread
    ]


def every_figure(result: Comparison) -> Table:
    """Return a table with one figure a row, each with what is needed to repeat it."""
    headings = ["model", "version", "figure", "of", "value", "low", "high", "count", "data", "part", "seed"]
    shared: list[Cell] = [result.data, result.part, result.seed, *result.versions.values()]
    rows: list[list[Cell]] = []
    for card in result.models:
        figures: list[tuple[str, str, Estimate | float | None]] = [
            *((name, "", figure) for name, figure in card.figures.items()),
            *(
                (name, "", getattr(card, name))
                for name in ("calibration_error", "size_mb", "items_per_second", "seen")
            ),
            *(("f1_overall", f"{one.by}: {one.name}", one.f1_overall) for one in card.slices),
        ]
        for label, one in card.labels.items():
            names = ("support", "predicted", "f1", "recall", "precision", "auc", "average_precision")
            figures += [(name, label, getattr(one, name)) for name in names]
        for name, spread in card.over_seeds.items():
            figures += [(name, "mean over seeds", spread.mean), (name, "sd over seeds", spread.sd)]
            figures += [
                (name, f"seed {seed}", own) for seed, own in zip(card.seeds, spread.values, strict=True)
            ]
        for item in card.unread:
            ids = [f"{item.id}/{message}" for message in item.messages] or [item.id]
            figures += [(f"unread_{item.why}", id, 1) for id in ids]
        if paired := card.against_first:
            first = result.models[0].model
            figures += [("f1_overall_gain", first, paired.difference), ("p_holm", first, paired.p_holm)]
        for name, of, figure in figures:
            values = astuple(figure) if isinstance(figure, Estimate) else (figure, None, None, None)
            rows.append([card.model, card.version, name, of, *values, *shared, card.adapted_from])
    return [*headings, *result.versions, "adapted_from"], rows


def verdict(difference: Estimate, p_value: float | None) -> str:
    """Say whether a difference is for the better or the worse, could be chance, or can't be tested."""
    if p_value is None:
        return "too few threads to test"
    if p_value >= SIGNIFICANT:
        return "could be chance"
    return "better" if difference.value > 0 else "worse"


def _written(figure: Estimate | float | None) -> str:
    return "–" if figure is None else f"{figure:.3f}" if isinstance(figure, float) else str(figure)

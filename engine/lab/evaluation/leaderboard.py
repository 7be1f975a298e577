"""Loads the leaderboard that comes with Upstander, and lays it out as tables."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from engine.assets import ASSETS
from engine.lab.evaluation.metrics import Estimate, title_of
from engine.lab.evaluation.results import Table

LEADERBOARD_FILE = ASSETS / "leaderboard.json"
BASELINE = "svm"
MAIN_FIGURE = "four_level_f1_overall"
FIGURES = {
    name: title_of(name)
    for name in (
        MAIN_FIGURE,
        "three_level_f1_overall",
        "bullying_or_not_macro_f1",
        "accuracy",
        "f1_macro",
        "f1_weighted",
    )
}
RANKED = (
    "A figure is the mean over the seeds. Its interval comes from resampling the threads and, with several seeds, "
    f"the trainings. Where the difference from {BASELINE} may be zero, the order is undetermined."
)
UNRANKED = (
    "These are slow to train, so each was trained once. Another seed can move such a "
    "figure by ten points, so they are listed by name and can't be ranked."
)


@dataclass(frozen=True, kw_only=True)
class LeaderboardRow:
    """One model's measured figures, and the training budget behind them.

    It was trained once for each of the `seeds` in each of the `folds`. If it was cross-validated, `by_seed` has
    each seed's figures, and `against_baseline` its paired differences from the baseline.
    """

    model: str
    budget: str
    figures: Mapping[str, Estimate]
    never_predicted: Sequence[str]
    size_mb: float
    threads_per_second: float
    folds: int = 1
    seeds: int = 1
    by_seed: Mapping[str, Sequence[float]] = field(default_factory=dict)
    against_baseline: Mapping[str, Estimate] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class PaperResults:
    """The HSAN paper's figures, which come from other data. Each row has a `model`, its `part`, and its figures."""

    data: str
    rows: Sequence[Mapping[str, Any]]

    @property
    def description(self) -> str:
        """A line that says why these figures stand apart from ours."""
        return f"{self.data}. This is not a like-for-like result, and the paper gives no intervals."

    def overall_f1(self) -> dict[str, float]:
        """Return each model's overall F1, best first. A figure from the validation part is named as such."""
        rows = sorted(self.rows, key=lambda row: -row["f1_overall"])
        return {row["model"] + " (validation)" * (row["part"] != "test"): row["f1_overall"] for row in rows}


@dataclass(frozen=True, kw_only=True)
class Leaderboard:
    """The thread models' figures. `data` describes the cross-validation, and `split` the one split of the rest."""

    data: str
    split: str
    seed: int
    rows: Sequence[LeaderboardRow]
    not_measured: Mapping[str, str]
    paper: PaperResults
    hardware: Mapping[str, Any]
    versions: Mapping[str, str]

    @property
    def description(self) -> str:
        """A line that says how the ranked figures were measured."""
        return f"Measured on {self.data}; {self.hardware['processor']}. {RANKED}"

    @property
    def unranked_description(self) -> str:
        """A line that says how the other figures were measured."""
        return f"Measured on {self.split}. {UNRANKED}"

    @property
    def unranked(self) -> list[LeaderboardRow]:
        """The rows that rest on one split and one seed, by name."""
        return sorted((row for row in self.rows if row.folds == 1), key=lambda row: row.model)

    def ranked(self, figure: str = MAIN_FIGURE) -> list[LeaderboardRow]:
        """Return the cross-validated rows by this figure, best first."""
        return sorted((row for row in self.rows if row.folds > 1), key=lambda row: -row.figures[figure].value)

    def table(self, figure: str = MAIN_FIGURE) -> Table:
        """Return a table of the cross-validated models, ranked by this figure."""
        headings = ["Model", FIGURES[figure], f"Against {BASELINE}", "Each seed", *_COST_HEADINGS]
        return headings, [
            [
                row.model,
                str(row.figures[figure]),
                str(row.against_baseline.get(figure, "")),
                ", ".join(f"{value:.3f}" for value in row.by_seed[figure]),
                *_cost_cells(row),
            ]
            for row in self.ranked(figure)
        ]

    def unranked_table(self, figure: str = MAIN_FIGURE) -> Table:
        """Return a table of the models that were trained once."""
        rows = [[row.model, str(row.figures[figure]), *_cost_cells(row)] for row in self.unranked]
        return ["Model", FIGURES[figure], *_COST_HEADINGS], rows

    def records(self) -> Iterator[dict[str, Any]]:
        """Yield a self-contained JSON record for each model: the ranked ones best first, and then the rest."""
        for row in (*self.ranked(), *self.unranked):
            data = self.data if row.folds > 1 else self.split
            yield asdict(row) | {"data": data, "seed": self.seed, "versions": self.versions}


_COST_HEADINGS = ("Never predicts", "MB", "Threads a second", "Training budget")


def _cost_cells(row: LeaderboardRow) -> list[Any]:
    return [", ".join(row.never_predicted), row.size_mb, row.threads_per_second, row.budget]


def leaderboard() -> Leaderboard:
    """Load the leaderboard that comes with Upstander."""
    from pydantic import TypeAdapter

    record = json.loads(LEADERBOARD_FILE.read_text(encoding="utf-8"))
    return TypeAdapter(Leaderboard).validate_python(record | record["figures"])

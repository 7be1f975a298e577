"""The leaderboard that ships with Upstander, as `benchmarks/` measured it."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from engine.assets import ASSETS
from engine.training.comparison_tables import Table
from engine.training.metrics import Estimate, title_of

LEADERBOARD_FILE = ASSETS / "leaderboard.json"

FIGURES = {
    name: title_of(name)
    for name in (
        "four_level_f1_overall",
        "three_level_f1_overall",
        "bullying_or_not_macro_f1",
        "accuracy",
        "f1_macro",
        "f1_weighted",
    )
}
# The paper has three levels throughout.
PAPER_FIGURES = {
    "four_level_f1_overall": "f1_overall",
    "three_level_f1_overall": "f1_overall",
    "accuracy": "accuracy",
    "f1_macro": "f1_macro",
    "f1_weighted": "f1_weighted",
}


@dataclass(frozen=True, kw_only=True)
class Measured:
    model: str
    budget: str
    figures: Mapping[str, Estimate]
    never_predicted: Sequence[str]
    size_mb: float
    threads_per_second: float


@dataclass(frozen=True, kw_only=True)
class Paper:
    """Figures from other data, as each model's `model` and its figures by name."""

    data: str
    rows: Sequence[Mapping[str, Any]]


@dataclass(frozen=True, kw_only=True)
class Leaderboard:
    data: str
    seed: int
    rows: Sequence[Measured]
    not_measured: Mapping[str, str]
    paper: Paper
    hardware: Mapping[str, Any]
    versions: Mapping[str, str]

    @property
    def description(self) -> str:
        return (
            f"Measured on {self.data.rstrip('.')}. Seed {self.seed}; {self.hardware['processor']}. Each model was "
            "trained once, and an interval doesn't cover the luck of that seed."
        )

    def ranked(self, figure: str = "four_level_f1_overall") -> list[Measured]:
        return sorted(self.rows, key=lambda row: -row.figures[figure].value)

    def in_paper(self, figure: str) -> dict[str, float]:
        """By model: the paper's nearest figure to one of ours, if it has any."""
        name = PAPER_FIGURES.get(figure)
        return {row["model"]: row[name] for row in self.paper.rows if name and row.get(name)}

    def table(self, figure: str = "four_level_f1_overall") -> Table:
        headings = ["Model", FIGURES[figure], "Never predicts", "MB", "Threads a second", "Training budget"]
        return headings, [
            [
                row.model,
                str(row.figures[figure]),
                ", ".join(row.never_predicted),
                row.size_mb,
                row.threads_per_second,
                row.budget,
            ]
            for row in self.ranked(figure)
        ]

    def records(self) -> Iterator[dict[str, Any]]:
        return (
            asdict(row) | {"data": self.data, "seed": self.seed, "versions": self.versions}
            for row in self.ranked()
        )


def leaderboard() -> Leaderboard:
    from pydantic import TypeAdapter

    record = json.loads(LEADERBOARD_FILE.read_text(encoding="utf-8"))
    return TypeAdapter(Leaderboard).validate_python(record | record["figures"])

"""What a finished grid shows: densities, F1 with intervals, their correlation, and which preprocessing to use."""

from dataclasses import dataclass

import numpy as np

from engine.density import scores
from engine.density.classifiers import CLASSIFIERS
from engine.density.grid import Grid, Trial
from engine.density.sample import Flags
from engine.density.spec import Telling
from engine.training.metrics import Column, Estimate, estimate

# Guessing at random gets no more than this, whatever the balance of the classes.
CHANCE = 0.5
FEWEST_TO_CORRELATE = 3


@dataclass(frozen=True, kw_only=True)
class Density:
    """`mean_f1` is over the classifiers, and `behind` is how far it is below the recommended one's."""

    preprocessing: str
    distinct: int
    total: int
    density: float
    mean_f1: Estimate
    behind: Estimate


@dataclass(frozen=True, kw_only=True)
class Cell:
    preprocessing: str
    classifier: str
    f1: Estimate
    precision: float
    recall: float
    accuracy: float
    seconds: float


@dataclass(frozen=True, kw_only=True)
class Correlation:
    """Pearson's r of density and F1, with its two-sided p. None under three preprocessings, or where nothing varies."""

    classifier: str
    r: float | None
    p: float | None


@dataclass(frozen=True, kw_only=True)
class Findings:
    """`majority_f1` is that of always answering the larger class."""

    name: str
    language: str
    parser: str
    messages: int
    harmful: int
    cases: int
    folds: int
    seed: int
    notes: list[str]
    majority_f1: float
    recommended: str
    densities: list[Density]
    cells: list[Cell]
    correlations: list[Correlation]
    patterns: dict[str, list[Telling]]

    @property
    def description(self) -> str:
        return (
            f"{self.name}: {self.messages:,} messages ({self.harmful:,} harmful) in {self.cases:,} cases, "
            f"parsed with {self.parser}; {self.folds} folds, seed {self.seed}."
        )

    @property
    def beats_chance(self) -> bool:
        return self._best.f1.low > CHANCE

    @property
    def advice(self) -> str:
        best = self._best
        result = f"is {CLASSIFIERS[best.classifier].title}, with F1 {best.f1}"
        if not self.beats_chance:
            return (
                f"No preprocessing can be recommended: the best classifier under {self.recommended}, which does "
                f"best on average, {result}, and guessing gets {CHANCE}. More labelled messages may help."
            )
        others = [one for one in self.densities if one.preprocessing != self.recommended]
        reason = "has the highest mean F1 over the classifiers" if others else "is the only one tried"
        level = ", ".join(one.preprocessing for one in others if one.behind.low <= 0)
        advice = f"Use {self.recommended}, which {reason}. Its best classifier {result}."
        return f"{advice} Not clearly worse: {level}." if level else advice

    @property
    def _best(self) -> Cell:
        cells = (cell for cell in self.cells if cell.preprocessing == self.recommended)
        return max(cells, key=lambda cell: cell.f1.value)


def findings_of(grid: Grid, among: Flags | None = None) -> Findings:
    """`among` picks the messages whose predictions are scored."""
    sample = grid.sample
    rows = slice(None) if among is None else among
    truth, cases = sample.harmful[rows], sample.cases[rows]
    counts = {
        trial.preprocessing: np.stack(
            [scores.case_counts(truth, labels[rows], cases) for labels in trial.predicted.values()], axis=1
        )
        for trial in grid.trials
    }
    recommended = max(counts, key=lambda name: scores.f1(counts[name]))
    densities = [_density(trial, counts[trial.preprocessing], counts[recommended]) for trial in grid.trials]
    cells = [
        _cell(trial, classifier, counts[trial.preprocessing][:, at])
        for trial in grid.trials
        for at, classifier in enumerate(trial.predicted)
    ]
    majority = scores.case_counts(truth, np.full(len(truth), truth.mean() > 0.5), cases)
    return Findings(
        name=sample.name,
        language=sample.language,
        parser=grid.parser,
        messages=len(truth),
        harmful=int(truth.sum()),
        cases=len(majority),
        folds=sample.fold_count,
        seed=sample.seed,
        notes=list(sample.notes),
        majority_f1=round(scores.f1(majority), 4),
        recommended=recommended,
        densities=densities,
        cells=cells,
        correlations=[_correlation(name, densities, cells) for name in grid.trials[0].predicted],
        patterns={trial.preprocessing: trial.telling for trial in grid.trials},
    )


def _density(trial: Trial, counts: Column, best: Column) -> Density:
    return Density(
        preprocessing=trial.preprocessing,
        distinct=trial.distinct,
        total=trial.total,
        density=round(trial.distinct / trial.total, 6),
        mean_f1=estimate(scores.f1, counts),
        behind=estimate(lambda first, own: scores.f1(first) - scores.f1(own), best, counts),
    )


def _cell(trial: Trial, classifier: str, counts: Column) -> Cell:
    return Cell(
        preprocessing=trial.preprocessing,
        classifier=classifier,
        f1=estimate(scores.f1, counts),
        precision=round(scores.precision(counts), 4),
        recall=round(scores.recall(counts), 4),
        accuracy=round(scores.accuracy(counts), 4),
        seconds=round(trial.seconds[classifier], 2),
    )


def _correlation(classifier: str, densities: list[Density], cells: list[Cell]) -> Correlation:
    from scipy.stats import pearsonr

    across = [one.density for one in densities]
    up = [cell.f1.value for cell in cells if cell.classifier == classifier]
    if len(across) < FEWEST_TO_CORRELATE or 1 in (len(set(across)), len(set(up))):
        return Correlation(classifier=classifier, r=None, p=None)
    r, p = pearsonr(across, up)
    return Correlation(classifier=classifier, r=round(float(r), 4), p=float(f"{p:.3g}"))

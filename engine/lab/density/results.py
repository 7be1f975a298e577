"""Summarises a finished grid as densities, scores with intervals and tables.

They are worked out from each case's counts, so that resampling whole cases is quick for hundreds of cells.
"""

from dataclasses import dataclass

import numpy as np

from engine.lab.density.classifiers import CLASSIFIERS, IndicativePattern
from engine.lab.density.grid import StudyGrid, Trial
from engine.lab.density.sample import Flags
from engine.lab.evaluation.metrics import Array, Estimate, estimate
from engine.lab.evaluation.results import Table


def case_counts(truth: Flags, predicted: Flags, cases: Array) -> Array:
    """Return each case's confusion matrix, as [case, true class, predicted class]."""
    case = np.unique(cases, return_inverse=True)[1]
    return np.bincount(case * 4 + truth * 2 + predicted, minlength=(case.max() + 1) * 4).reshape(-1, 2, 2)


def precision(counts: Array) -> float:
    """Return the mean precision over the two classes."""
    return _hits_over(counts, called=1)


def recall(counts: Array) -> float:
    """Return the mean recall over the two classes."""
    return _hits_over(counts, called=0)


def f1(counts: Array) -> float:
    """Return the mean F1 over the two classes, and over the classifiers if `counts` has a second axis for them."""
    return _hits_over(counts, called=0.5)


def accuracy(counts: Array) -> float:
    """Return the share of messages that were labelled correctly."""
    return float(np.trace(counts.sum(axis=0)) / counts.sum())


def _hits_over(counts: Array, *, called: float) -> float:
    """Each class's hits, over a blend of how often it was called and how often it was true."""
    table = counts.sum(axis=0)
    totals = called * table.sum(axis=-2) + (1 - called) * table.sum(axis=-1)
    return float((table.diagonal(axis1=-2, axis2=-1) / np.maximum(totals, 1e-9)).mean())


# Guessing at random gets no more than this, whatever the balance of the classes.
CHANCE = 0.5
FEWEST_TO_CORRELATE = 3


@dataclass(frozen=True, kw_only=True)
class Density:
    """Holds one preprocessing's feature density.

    `mean_f1` is over the classifiers, and `behind` is how far it is below the recommended one's.
    """

    preprocessing: str
    distinct: int
    total: int
    density: float
    mean_f1: Estimate
    behind: Estimate


@dataclass(frozen=True, kw_only=True)
class GridCell:
    """Holds the scores of one classifier under one preprocessing."""

    preprocessing: str
    classifier: str
    f1: Estimate
    precision: float
    recall: float
    accuracy: float
    seconds: float


@dataclass(frozen=True, kw_only=True)
class Correlation:
    """Holds Pearson's r of density and F1 for one classifier, with its two-sided p.

    Both are None with fewer than three preprocessings, or where nothing varies.
    """

    classifier: str
    r: float | None
    p: float | None


@dataclass(frozen=True, kw_only=True)
class Findings:
    """Holds all that a study reports. `majority_f1` is that of always answering the larger class."""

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
    cells: list[GridCell]
    correlations: list[Correlation]
    patterns: dict[str, list[IndicativePattern]]

    @property
    def description(self) -> str:
        """Return a sentence on the data and how it was split."""
        return (
            f"{self.name}: {self.messages:,} messages ({self.harmful:,} harmful) in {self.cases:,} cases, "
            f"parsed with {self.parser}; {self.folds} folds, seed {self.seed}."
        )

    @property
    def beats_chance(self) -> bool:
        """Return whether the recommended preprocessing's best classifier is clearly better than guessing."""
        return self._best.f1.is_above(CHANCE)

    @property
    def advice(self) -> str:
        """Return the sentences that recommend a preprocessing, or say why none can be."""
        best = self._best
        result = f"is {CLASSIFIERS[best.classifier].title}, with F1 {best.f1}"
        if best.f1.low is None:
            return f"No preprocessing can be recommended: {self.cases} cases are too few to tell them apart."
        if not self.beats_chance:
            return (
                f"No preprocessing can be recommended: the best classifier under {self.recommended}, which does "
                f"best on average, {result}, and guessing gets {CHANCE}. More labelled messages may help."
            )
        others = [one for one in self.densities if one.preprocessing != self.recommended]
        reason = "has the highest mean F1 over the classifiers" if others else "is the only one tried"
        level = ", ".join(one.preprocessing for one in others if not one.behind.is_above(0))
        advice = f"Use {self.recommended}, which {reason}. Its best classifier {result}."
        return f"{advice} Not clearly worse: {level}." if level else advice

    @property
    def _best(self) -> GridCell:
        cells = (cell for cell in self.cells if cell.preprocessing == self.recommended)
        return max(cells, key=lambda cell: cell.f1.value)


def findings_of(grid: StudyGrid, among: Flags | None = None) -> Findings:
    """Score a finished grid. `among` picks the messages whose predictions are scored."""
    sample = grid.sample
    rows = slice(None) if among is None else among
    truth, cases = sample.harmful[rows], sample.cases[rows]
    counts = {
        trial.preprocessing: np.stack(
            [case_counts(truth, labels[rows], cases) for labels in trial.predicted.values()], axis=1
        )
        for trial in grid.trials
    }
    recommended = max(counts, key=lambda name: f1(counts[name]))
    densities = [_density(trial, counts[trial.preprocessing], counts[recommended]) for trial in grid.trials]
    cells = [
        _cell(trial, classifier, counts[trial.preprocessing][:, at])
        for trial in grid.trials
        for at, classifier in enumerate(trial.predicted)
    ]
    majority = case_counts(truth, np.full(len(truth), truth.mean() > 0.5), cases)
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
        majority_f1=round(f1(majority), 4),
        recommended=recommended,
        densities=densities,
        cells=cells,
        correlations=[_correlation(name, densities, cells) for name in grid.trials[0].predicted],
        patterns={trial.preprocessing: trial.indicative_patterns for trial in grid.trials},
    )


def _density(trial: Trial, counts: Array, best: Array) -> Density:
    return Density(
        preprocessing=trial.preprocessing,
        distinct=trial.distinct,
        total=trial.total,
        density=round(trial.distinct / trial.total, 6),
        mean_f1=estimate(f1, counts),
        behind=estimate(lambda first, own: f1(first) - f1(own), best, counts),
    )


def _cell(trial: Trial, classifier: str, counts: Array) -> GridCell:
    return GridCell(
        preprocessing=trial.preprocessing,
        classifier=classifier,
        f1=estimate(f1, counts),
        precision=round(precision(counts), 4),
        recall=round(recall(counts), 4),
        accuracy=round(accuracy(counts), 4),
        seconds=round(trial.seconds[classifier], 2),
    )


def _correlation(classifier: str, densities: list[Density], cells: list[GridCell]) -> Correlation:
    from scipy.stats import pearsonr

    across = [one.density for one in densities]
    up = [cell.f1.value for cell in cells if cell.classifier == classifier]
    if len(across) < FEWEST_TO_CORRELATE or 1 in (len(set(across)), len(set(up))):
        return Correlation(classifier=classifier, r=None, p=None)
    r, p = pearsonr(across, up)
    return Correlation(classifier=classifier, r=round(float(r), 4), p=float(f"{p:.3g}"))


def densities(findings: Findings) -> Table:
    """Return the table of preprocessings, from the densest."""
    headings = ["Preprocessing", "Distinct", "All", "Density", "Mean F1", "Behind the best"]
    return headings, [
        [
            one.preprocessing,
            one.distinct,
            one.total,
            round(one.density, 4),
            str(one.mean_f1),
            "" if one.preprocessing == findings.recommended else str(one.behind),
        ]
        for one in sorted(findings.densities, key=lambda one: -one.density)
    ]


def f1_grid(findings: Findings) -> Table:
    """Return the table of F1 by classifier and preprocessing, with each classifier's correlation."""
    headings = ["F1", *(one.preprocessing for one in findings.densities), "r", "p"]
    return headings, [
        [
            CLASSIFIERS[one.classifier].title,
            *(f"{cell.f1.value:.3f}" for cell in findings.cells if cell.classifier == one.classifier),
            None if one.r is None else f"{one.r:+.2f}",
            one.p,
        ]
        for one in findings.correlations
    ]


def cells(findings: Findings) -> Table:
    """Return the table of all scores, with a row for each classifier under each preprocessing."""
    density = {one.preprocessing: one.density for one in findings.densities}
    headings = [
        "preprocessing",
        "density",
        "classifier",
        "f1",
        "low",
        "high",
        "precision",
        "recall",
        "accuracy",
    ]
    return headings, [
        [
            cell.preprocessing,
            density[cell.preprocessing],
            CLASSIFIERS[cell.classifier].title,
            *(cell.f1.value, cell.f1.low, cell.f1.high),
            *(cell.precision, cell.recall, cell.accuracy),
        ]
        for cell in findings.cells
    ]


def patterns(findings: Findings, preprocessing: str) -> Table:
    """Return the table of one preprocessing's most indicative patterns."""
    return ["Pattern", "Weight", "Harmful", "Harmless"], [
        [" | ".join(one.elements), one.weight, one.harmful, one.harmless]
        for one in findings.patterns[preprocessing]
    ]

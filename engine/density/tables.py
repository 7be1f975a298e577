"""The findings as tables, for the command, the page and its download."""

from engine.density.classifiers import CLASSIFIERS
from engine.density.findings import Findings

Table = tuple[list[str], list[list[str | int | float | None]]]


def densities(findings: Findings) -> Table:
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
    """With each classifier's correlation."""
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
    return ["Pattern", "Weight", "Harmful", "Harmless"], [
        [" | ".join(one.elements), one.weight, one.harmful, one.harmless]
        for one in findings.patterns[preprocessing]
    ]

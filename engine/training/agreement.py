"""How well the raters of one file agree."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from engine.text import fold
from engine.training.metrics import Column, Estimate, estimate, rate
from engine.training.pair_files import Cell, RatedFile, Rater, pair_of, text_of


@dataclass(frozen=True)
class Agreement:
    """For spellings, `kappa` is on whether a word needs changing and `same` on what to, where both change it.

    For labels, both are on the label. A figure is None where it is undefined.
    """

    raters: tuple[str, str]
    about: str
    kappa: Estimate | None
    same: Estimate | None


def agreements(rated: RatedFile) -> list[Agreement]:
    """Of every two raters, over the lines that both answered."""
    return [
        *(_on_spelling(rated.lines, *two) for two in combinations(rated.spellings, 2)),
        *(_on_labels(*two) for two in combinations(rated.labels, 2)),
    ]


def cohen_kappa(first: Column, second: Column) -> float:
    """Quick enough to resample; NaN where both raters give one and the same answer throughout."""
    chance = sum(np.mean(first == kind) * np.mean(second == kind) for kind in np.unique(first))
    return float((np.mean(first == second) - chance) / (1 - chance)) if chance < 1 else float("nan")


def _on_spelling(lines: Sequence[Cell], first: Rater, second: Rater) -> Agreement:
    words = [
        (number, fold(written), fold(own), fold(theirs))
        for number, (line, one, other) in enumerate(zip(lines, first.cells, second.cells, strict=True))
        if one and other
        for pair in [pair_of(line, one)]
        for written, own, theirs in zip(
            pair.written, pair.standard, pair_of(line, other).standard, strict=True
        )
    ]
    changes = [(number, one != written, other != written) for number, written, one, other in words]
    both = [(number, one == other) for number, written, one, other in words if written not in (one, other)]
    return Agreement((first.heading, second.heading), "spelling", _kappa(changes), _share(both))


def _on_labels(first: Rater, second: Rater) -> Agreement:
    labels = [
        (number, fold(text_of(one)), fold(text_of(other)))
        for number, (one, other) in enumerate(zip(first.cells, second.cells, strict=True))
        if one and other
    ]
    same = [(number, one == other) for number, one, other in labels]
    return Agreement((first.heading, second.heading), "labels", _kappa(labels), _share(same))


def _kappa(rows: Sequence[tuple[int, object, object]]) -> Estimate | None:
    if len({answer for row in rows for answer in row[1:]}) < 2:
        return None
    lines, first, second = zip(*rows, strict=True)
    return estimate(cohen_kappa, first, second, groups=lines)


def _share(rows: Sequence[tuple[int, bool]]) -> Estimate | None:
    return estimate(rate, [hit for _, hit in rows], groups=[line for line, _ in rows]) if rows else None

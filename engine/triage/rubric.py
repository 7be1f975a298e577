"""The HSAN paper's rubric: intent, repetition and aggression, 1 to 3 each, from any number of raters."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations
from math import floor
from statistics import variance

from engine.threads import Severity

CRITERIA = ("intent", "repetition", "aggression")
SCALE = (1, 2, 3)

# Scores in the order of CRITERIA, or None from a rater who says that this is no bullying at all.
Rating = tuple[int, int, int] | None

_MAJORITY = Fraction(3, 5)


@dataclass(frozen=True, slots=True, kw_only=True)
class Consensus:
    """`scores` and `total` are None for no bullying. `agreement` is the share of pairs of raters whose own
    grades are equal, and None for a single rater.
    """

    severity: Severity
    scores: tuple[float, ...] | None
    total: int | None
    agreement: float | None


def band(total: int) -> Severity:
    return "slight" if total <= 5 else "medium" if total <= 7 else "serious"


def grade_of(rating: Rating) -> Severity:
    return band(sum(rating)) if rating else "none"


def consensus(ratings: Sequence[Rating]) -> Consensus:
    """It is bullying if at least half say so, and those raters' scores then grade it."""
    pairs = [grade_of(one) == grade_of(other) for one, other in combinations(ratings, 2)]
    agreement = sum(pairs) / len(pairs) if pairs else None
    scored = [rating for rating in ratings if rating]
    if 2 * len(scored) < len(ratings):
        return Consensus(severity="none", scores=None, total=None, agreement=agreement)
    scores = [_pooled(values) for values in zip(*scored, strict=True)]
    total = floor(sum(scores) + Fraction(1, 2))
    return Consensus(severity=band(total), scores=tuple(map(float, scores)), total=total, agreement=agreement)


def krippendorff_alpha(units: Iterable[Sequence[int]]) -> float | None:
    """Agreement beyond chance on an interval scale, for cases with any number of raters each.

    None where it is undefined: no case has two raters, or nobody's answer ever differs.
    """
    rated = [unit for unit in units if len(unit) > 1]
    values = [value for unit in rated for value in unit]
    if len(set(values)) < 2:
        return None
    observed = sum(len(unit) * variance(unit) for unit in rated) / len(values)
    return 1 - observed / variance(values)


def _pooled(values: Sequence[int]) -> Fraction:
    """The value that over 60% chose, else the mean."""
    value, votes = Counter(values).most_common(1)[0]
    return Fraction(value) if Fraction(votes, len(values)) > _MAJORITY else Fraction(sum(values), len(values))

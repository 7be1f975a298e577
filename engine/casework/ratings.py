"""Stores raters' answers to the HSAN paper's rubric, and works out their grade and their agreement."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations
from math import floor
from statistics import variance

from sqlalchemy import Connection

from engine.errors import InputError
from engine.phrases import N_
from engine.threads import Severity
from engine.workspace import audit, cases
from engine.workspace.database import reading, writing
from engine.workspace.schema import ratings

CRITERIA = ("intent", "repetition", "aggression")
SCALE = (1, 2, 3)

# Scores in the order of CRITERIA, or None from a rater who says that this is no bullying at all.
Rating = tuple[int, int, int] | None

_MAJORITY = Fraction(3, 5)


@dataclass(frozen=True, slots=True, kw_only=True)
class Consensus:
    """Holds what several raters say together.

    `scores` and `total` are None for no bullying. `agreement` is the share of pairs of raters whose own grades
    are equal, and None for a single rater.
    """

    severity: Severity
    scores: tuple[float, ...] | None
    total: int | None
    agreement: float | None


def band(total: int) -> Severity:
    """Return the severity for a sum of the three scores."""
    return "slight" if total <= 5 else "medium" if total <= 7 else "serious"


def rated_grade(rating: Rating) -> Severity:
    """Return the severity that one rater's answers give."""
    return band(sum(rating)) if rating else "none"


def consensus(ratings: Sequence[Rating]) -> Consensus:
    """Combine raters' answers. It is bullying if at least half say so, and those raters' scores grade it."""
    pairs = [rated_grade(one) == rated_grade(other) for one, other in combinations(ratings, 2)]
    agreement = sum(pairs) / len(pairs) if pairs else None
    scored = [rating for rating in ratings if rating]
    if 2 * len(scored) < len(ratings):
        return Consensus(severity="none", scores=None, total=None, agreement=agreement)
    scores = [_pooled(values) for values in zip(*scored, strict=True)]
    total = floor(sum(scores) + Fraction(1, 2))
    return Consensus(severity=band(total), scores=tuple(map(float, scores)), total=total, agreement=agreement)


def krippendorff_alpha(units: Iterable[Sequence[int]]) -> float | None:
    """Return the agreement beyond chance on an interval scale, for cases with any number of raters each.

    It is None where it is undefined: no case has two raters, or nobody's answer ever differs.
    """
    rated = [unit for unit in units if len(unit) > 1]
    values = [value for unit in rated for value in unit]
    if len(set(values)) < 2:
        return None
    observed = sum(len(unit) * variance(unit) for unit in rated) / len(values)
    return 1 - observed / variance(values)


def _pooled(values: Sequence[int]) -> Fraction:
    """Return the value that over 60% chose, or else the mean."""
    value, votes = Counter(values).most_common(1)[0]
    return Fraction(value) if Fraction(votes, len(values)) > _MAJORITY else Fraction(sum(values), len(values))


def save(db: Connection, case_id: str, rater: str, rating: Rating) -> None:
    """Store a rater's answer in place of their earlier one, within the caller's transaction."""
    scores = dict(zip(CRITERIA, rating, strict=True)) if rating else {}
    db.execute(ratings.insert().prefix_with("OR REPLACE"), {"case_id": case_id, "rater": rater, **scores})


def load(db: Connection, case_id: str | None = None) -> dict[str, dict[str, Rating]]:
    """Return the ratings of one case or of all, by case and then by rater."""
    query = ratings.select() if case_id is None else ratings.select().where(ratings.c.case_id == case_id)
    found = defaultdict[str, dict[str, Rating]](dict)
    for row in db.execute(query):
        found[row.case_id][row.rater] = (row.intent, row.repetition, row.aggression) if row.intent else None
    return found


@dataclass(frozen=True, kw_only=True)
class Ratings:
    """Holds one case's ratings, and their consensus if there are any."""

    by_rater: Mapping[str, Rating]
    consensus: Consensus | None


@dataclass(frozen=True, kw_only=True)
class Agreement:
    """Holds Krippendorff's alpha for "bullying" and for each criterion, over the cases with several raters."""

    cases: int
    alphas: Mapping[str, float | None]


def rate(case_id: str, rater: str, rating: Rating) -> None:
    """Store and log a rater's answer. It replaces their earlier one, which stays in the log."""
    if rating and not set(rating) <= set(SCALE):
        raise InputError(N_("Score intent, repetition and aggression from 1 to 3 each."))
    with writing() as db:
        cases.case_row(db, case_id)
        save(db, case_id, rater, rating)
        audit.append_event(db, case_id, "rating", who=rater, value=rating and " + ".join(map(str, rating)))


def ratings_of(case_id: str) -> Ratings:
    """Return a case's ratings with their consensus."""
    with reading() as db:
        found = load(db, case_id)[case_id]
    return Ratings(by_rater=found, consensus=consensus(list(found.values())) if found else None)


def agreement() -> Agreement:
    """Measure how well the raters agree across the workspace."""
    with reading() as db:
        units = [list(case.values()) for case in load(db).values() if len(case) > 1]
    alphas = {"bullying": krippendorff_alpha([int(bool(each)) for each in unit] for unit in units)}
    for index, name in enumerate(CRITERIA):
        alphas[name] = krippendorff_alpha([each[index] for each in unit if each] for unit in units)
    return Agreement(cases=len(units), alphas=alphas)

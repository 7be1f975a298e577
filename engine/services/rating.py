"""Raters' answers to the rubric, what they add up to, and how well the raters agree."""

from collections.abc import Mapping
from dataclasses import dataclass

from engine.errors import InputError
from engine.phrases import N_
from engine.triage import rubric
from engine.triage.rubric import Consensus, Rating
from engine.workspace import evidence, log, ratings
from engine.workspace.database import reading, writing


@dataclass(frozen=True, kw_only=True)
class Ratings:
    by_rater: Mapping[str, Rating]
    consensus: Consensus | None


@dataclass(frozen=True, kw_only=True)
class Agreement:
    """Krippendorff's alpha for "bullying" and for each criterion, over the cases with several raters."""

    cases: int
    alphas: Mapping[str, float | None]


def rate(case_id: str, rater: str, rating: Rating) -> None:
    """A rater's new answer takes the place of their earlier one, which stays in the log."""
    if rating and not set(rating) <= set(rubric.SCALE):
        raise InputError(N_("Score intent, repetition and aggression from 1 to 3 each."))
    with writing() as db:
        evidence.case_row(db, case_id)
        ratings.save(db, case_id, rater, rating)
        log.append(db, case_id, "rating", who=rater, value=rating and " + ".join(map(str, rating)))


def ratings_of(case_id: str) -> Ratings:
    with reading() as db:
        found = ratings.load(db, case_id)[case_id]
    return Ratings(by_rater=found, consensus=rubric.consensus(list(found.values())) if found else None)


def agreement() -> Agreement:
    with reading() as db:
        units = [list(case.values()) for case in ratings.load(db).values() if len(case) > 1]
    alphas = {"bullying": rubric.krippendorff_alpha([int(bool(each)) for each in unit] for unit in units)}
    for index, name in enumerate(rubric.CRITERIA):
        alphas[name] = rubric.krippendorff_alpha([each[index] for each in unit if each] for unit in units)
    return Agreement(cases=len(units), alphas=alphas)

"""Tests an explanation by deleting words: ERASER's comprehensiveness and sufficiency (DeYoung et al. 2020)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil
from typing import Literal

import numpy as np

from engine.lab.explain.subject import Subject
from engine.models.base import Floats
from engine.progress import UNCOUNTED, StepCounter

SHARES = (0.1, 0.2, 0.5)
DRAWS = 3
# The texts that one test scores, which is what its progress counts.
TRIALS = 2 * len(SHARES) * (1 + DRAWS)
# A smaller lead over random deletion, in probability or in grades, counts as none.
_MARGIN = 0.01

Verdict = Literal["better", "mixed", "no better", "untested"]
VERDICTS: Mapping[Verdict, str] = {
    "better": "Beats random deletion",
    "mixed": "Beats random deletion on one test of two",
    "no better": "No better than random deletion",
    "untested": "The score hardly moves, so there is nothing to test",
}


@dataclass(frozen=True)
class Falls:
    """Holds how far the score falls with each of `SHARES` of the words `deleted`, and with only that share `kept`."""

    deleted: Sequence[float]
    kept: Sequence[float]

    @property
    def comprehensiveness(self) -> float:
        """Return how much the score needs these words. Higher is better."""
        return float(np.mean(self.deleted))

    @property
    def sufficiency(self) -> float:
        """Return how much the score needs the other words. Lower is better."""
        return float(np.mean(self.kept))


@dataclass(frozen=True)
class Faithfulness:
    """Holds the falls for the explanation's `top` words, and for as many `random` ones."""

    top: Falls
    random: Falls

    @property
    def verdict(self) -> Verdict:
        falls = np.array([[own.deleted, own.kept] for own in (self.top, self.random)])
        if np.abs(falls).max() < 2 * _MARGIN:
            return "untested"
        leads = (
            # Words whose deletion raises the score don't explain it, however much random ones raise it.
            self.top.comprehensiveness - max(self.random.comprehensiveness, 0),
            self.random.sufficiency - self.top.sufficiency,
        )
        if max(leads) < _MARGIN:
            return "no better"
        return "better" if min(leads) >= _MARGIN else "mixed"


def falls_by(subject: Subject, ranks: Floats, counter: StepCounter = UNCOUNTED) -> Falls:
    """Return how far the score falls when words are deleted by rank.

    `ranks` follow the subject's words, and the highest go first.
    """
    ranked = [subject.words[index] for index in np.argsort(-ranks, kind="stable")]
    counts = [ceil(share * len(ranked)) for share in SHARES]
    trials = [*(ranked[:count] for count in counts), *(ranked[count:] for count in counts)]
    falls = (subject.score - subject.without(trials, counter)).tolist()
    return Falls(falls[: len(SHARES)], falls[len(SHARES) :])


def random_falls(subject: Subject, counter: StepCounter = UNCOUNTED) -> Falls:
    """Return how far the score falls when words are deleted at random, as the mean of `DRAWS` seeded orders."""
    orders = np.random.default_rng(0).random((DRAWS, len(subject.words)), dtype=np.float32)
    return _mean([falls_by(subject, ranks, counter) for ranks in orders])


def averaged(tests: Sequence[Faithfulness]) -> Faithfulness:
    """Return the mean of several deletion tests, for the top words and for random ones."""
    return Faithfulness(_mean([test.top for test in tests]), _mean([test.random for test in tests]))


def _mean(several: Sequence[Falls]) -> Falls:
    """Return the mean of the falls. Where there was no word to delete, nothing falls."""
    falls = [[one.deleted, one.kept] for one in several] or np.zeros((1, 2, len(SHARES)))
    return Falls(*np.mean(falls, axis=0).tolist())

"""RIPPER (Cohen, 1995) over a sparse bag of elements. Rules describe the rarer class."""

from collections.abc import Iterable, Sequence
from math import log2

import numpy as np
from scipy.sparse import csr_matrix, hstack
from scipy.special import betaln

from engine.density.sample import Flags

# Each condition is a column of tests, and whether the test must hold or fail.
Rule = tuple[tuple[int, bool], ...]

# A test asks whether an element occurs at least this often.
_AT_LEAST = (1, 2, 3, 5, 8, 13)
_GROWING_SHARE = 2 / 3
_SLACK_BITS = 64
_OPTIMISATIONS = 2


def classify(counts: csr_matrix, harmful: Flags, unseen: csr_matrix, seed: int) -> Flags:
    tests, unseen_tests = (hstack([part >= least for least in _AT_LEAST], "csc") for part in (counts, unseen))
    useful = tests.getnnz(axis=0) > 1
    rarer = harmful.mean() <= 0.5
    rules = _Learner(tests[:, useful], harmful == rarer, seed).learn() if useful.any() else []
    return _covered(rules, unseen_tests[:, useful].toarray("F")) == rarer


def _covered(rules: Iterable[Rule], tests: Flags) -> Flags:
    covered = np.zeros(len(tests), bool)
    for rule in rules:
        covered |= np.all([tests[:, test] == wanted for test, wanted in rule], axis=0)
    return covered


def _choice_bits(count: int, chosen: int) -> float:
    """log2 of the binomial coefficient."""
    return float(-betaln(count - chosen + 1, chosen + 1) / np.log(2) - log2(count + 1))


class _Learner:
    def __init__(self, tests: csr_matrix, target: Flags, seed: int) -> None:
        self.by_test, self.tests = tests.T.astype(float), tests.toarray("F")
        self.target, self.random = target, np.random.default_rng(seed)

    def learn(self) -> list[Rule]:
        rules = self._extended([])
        for _ in range(_OPTIMISATIONS):
            for at in range(len(rules)):
                rules[at] = self._optimised(rules[at], rules[:at] + rules[at + 1 :])
            rules = self._extended(rules)
        return rules

    def _extended(self, rules: list[Rule]) -> list[Rule]:
        """IREP*: adds rules while they pay their way, then drops those that lengthen the description."""
        shortest = self._bits(rules)
        while ((left := ~_covered(rules, self.tests)) & self.target).any():
            growing, pruning = self._split(left)
            grown = self._grown((), growing)
            if not grown:
                break
            rule = max(self._prefixes(grown), key=lambda prefix: self._precision(prefix, pruning))
            bits = self._bits([*rules, rule])
            if self._precision(rule, left) <= 0.5 or bits > shortest + _SLACK_BITS:
                break
            rules, shortest = [*rules, rule], min(shortest, bits)
        for rule in reversed(rules):
            rules = min(rules, [other for other in rules if other != rule], key=self._bits)
        return rules

    def _optimised(self, rule: Rule, others: list[Rule]) -> Rule:
        """The rule, its replacement or its revision, the last two pruned for the whole set's accuracy."""
        growing, pruning = self._split(~_covered(others, self.tests))

        def errors(prefix: Rule) -> int:
            return int((pruning & (_covered([prefix], self.tests) != self.target)).sum())

        grown = filter(None, (self._grown(start, growing) for start in ((), rule)))
        rivals = [min(self._prefixes(one), key=errors) for one in grown]
        return min([rule, *rivals], key=lambda rival: self._bits([*others, rival]))

    def _grown(self, rule: Rule, rows: Flags) -> Rule:
        """Adds the condition of the highest FOIL gain until no negative is covered."""
        rows = rows & _covered([rule], self.tests)
        while (positives := rows & self.target).any() and (rows & ~self.target).any():
            hits, covers = (self.by_test @ part for part in (positives, rows))
            hits, covers = np.append(hits, positives.sum() - hits), np.append(covers, rows.sum() - covers)
            gain = hits * np.log2((hits + 1) / (covers + 1) * (rows.sum() + 1) / (positives.sum() + 1))
            if gain.max() < 1e-9:
                break
            negated, test = divmod(int(gain.argmax()), self.tests.shape[1])
            rule += ((test, not negated),)
            rows = rows & _covered([rule[-1:]], self.tests)
        return rule

    def _split(self, rows: Flags) -> tuple[Flags, Flags]:
        growing = np.zeros_like(rows)
        for side in (self.target, ~self.target):
            shuffled = self.random.permutation(np.flatnonzero(rows & side))
            growing[shuffled[: round(len(shuffled) * _GROWING_SHARE)]] = True
        return growing, rows & ~growing

    def _precision(self, rule: Rule, rows: Flags) -> float:
        """With Laplace's correction. It ranks rules as Cohen's (p - n) / (p + n) does."""
        covered = rows & _covered([rule], self.tests)
        return float(((covered & self.target).sum() + 1) / (covered.sum() + 2))

    def _bits(self, rules: Sequence[Rule]) -> float:
        """The description length: half of the rules' own bits, for redundancy, and those of their mistakes."""
        conditions, covered = 2 * self.tests.shape[1], _covered(rules, self.tests)
        theory = sum(log2(len(rule) + 1) + _choice_bits(conditions, len(rule)) for rule in rules)
        wrong = covered != self.target
        return theory / 2 + sum(
            _choice_bits(part.sum(), (part & wrong).sum()) for part in (covered, ~covered)
        )

    @staticmethod
    def _prefixes(rule: Rule) -> list[Rule]:
        return [rule[:length] for length in range(1, len(rule) + 1)]

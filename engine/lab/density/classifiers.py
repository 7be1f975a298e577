"""Implements the paper's classifiers, including RIPPER (Cohen, 1995) and the ordered-pattern method SPEC."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from math import log2
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix, hstack
from scipy.special import betaln

from engine.lab.density.features import MIN_SUPPORT, Features
from engine.lab.density.sample import Flags

# Each condition is a column of tests, and whether the test must hold or fail.
Rule = tuple[tuple[int, bool], ...]

# A test asks whether an element occurs at least this often.
_AT_LEAST = (1, 2, 3, 5, 8, 13)
_GROWING_SHARE = 2 / 3
_SLACK_BITS = 64
_OPTIMISATIONS = 2


def classify_by_rules(counts: csr_matrix, harmful: Flags, unseen: csr_matrix, seed: int) -> Flags:
    """Learn RIPPER's rules from element counts, and return which `unseen` messages they call harmful."""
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


Scores = NDArray[np.floating]

PATTERNS_SHOWN = 12
_CONSIDERED = 300
# Two patterns say the same if they share this much of the messages that have either.
_SAME = 0.5


@dataclass(frozen=True)
class IndicativePattern:
    """Holds a pattern that points to one class, with how many harmful and harmless messages have it."""

    elements: list[str]
    weight: float
    harmful: int
    harmless: int


def classify_by_patterns(
    threshold: Callable[[Scores, Flags], float], features: Features, fold: int, *, ambiguous: bool = True
) -> Flags:
    """Return which of a fold's messages are harmful, by the sum of their patterns' weights.

    The threshold is chosen on training messages, each scored with weights from the other training folds.
    """
    sample, found = features.sample, features.patterns.found
    train = sample.folds != fold
    scores = np.zeros(len(train))
    for scored in range(sample.fold_count):
        rows = sample.folds == scored
        scores[rows] = found[rows] @ pattern_weights(features, train & ~rows, ambiguous=ambiguous)
    return scores[~train] > threshold(scores[train], sample.harmful[train])


def pattern_weights(features: Features, rows: Flags, *, ambiguous: bool = True) -> Scores:
    """Return each pattern's weight, from -1 (only in harmless messages) to 1 (only in harmful ones).

    Only `rows` count, and both classes weigh the same. Without `ambiguous`, a pattern that occurs in both classes
    is deleted, so it weighs 0.
    """
    sample, found = features.sample, features.patterns.found
    harmful, harmless = (
        (side / np.float32(max(side.sum(), 1))) @ found
        for side in (rows & sample.harmful, rows & ~sample.harmful)
    )
    chosen = np.flatnonzero(rows)
    by_case = csr_matrix((np.ones(len(chosen), np.float32), (sample.cases[chosen], chosen)), (len(rows),) * 2)
    supported = (by_case @ found).getnnz(axis=0) >= MIN_SUPPORT
    if not ambiguous:
        supported &= (harmful == 0) | (harmless == 0)
    return np.divide(harmful - harmless, harmful + harmless, np.zeros_like(harmful), where=supported)


def best_f1(scores: Scores, harmful: Flags) -> float:
    """Return the threshold with the highest mean F1 over the two classes."""
    cuts = np.unique(scores)
    missed, cleared = (np.searchsorted(np.sort(scores[side]), cuts, "right") for side in (harmful, ~harmful))
    caught = harmful.sum() - missed
    errors = len(scores) - caught - cleared
    return float(cuts[np.argmax(caught / (2 * caught + errors) + cleared / (2 * cleared + errors))])


def break_even(scores: Scores, harmful: Flags) -> float:
    """Return the threshold where precision equals recall, which calls as many harmful as are."""
    return float(np.sort(scores)[(~harmful).sum() - 1])


def indicative_patterns(features: Features) -> list[IndicativePattern]:
    """Return each class's top patterns by the z-score of their difference in rate, without near repeats."""
    patterns, labels = features.patterns, features.sample.harmful
    harmful, harmless = (side.astype(float) @ patterns.found for side in (labels, ~labels))
    rate = (harmful + harmless) / (len(labels) + 1)
    z = (harmful / labels.sum() - harmless / (~labels).sum()) / np.sqrt(rate * (1 - rate))
    weight, columns = pattern_weights(features, np.ones_like(labels)), patterns.found.tocsc()
    chosen: list[int] = []
    for evidence in (z, -z):
        shown: dict[int, set[int]] = {}
        for pattern in np.argsort(-evidence, stable=True)[: min(_CONSIDERED, (evidence > 0).sum())]:
            messages = set(columns[:, [pattern]].indices)
            if all(len(messages & other) < _SAME * len(messages | other) for other in shown.values()):
                shown[pattern] = messages
        chosen += list(shown)[:PATTERNS_SHOWN]
    return [
        IndicativePattern(
            patterns.spelling(at, features.elements),
            round(float(weight[at]), 3),
            int(harmful[at]),
            int(harmless[at]),
        )
        for at in chosen
    ]


@dataclass(frozen=True)
class DensityClassifier:
    """Describes one of the study's classifiers.

    `paper_r` is the paper's correlation of its F1 with density, on other data, if it gives one.
    """

    title: str
    paper_r: float | None
    classify: Callable[[Features, int], Flags]


def _on_tfidf(estimator: Any, features: Features, fold: int) -> Flags:
    matrix, train = features.tfidf(fold), features.sample.folds != fold
    return estimator.fit(matrix[train], features.sample.harmful[train]).predict(matrix[~train])


def _knn(features: Features, fold: int) -> Flags:
    from sklearn.neighbors import KNeighborsClassifier

    return _on_tfidf(KNeighborsClassifier(1, metric="cosine"), features, fold)


def _naive_bayes(features: Features, fold: int) -> Flags:
    from sklearn.naive_bayes import MultinomialNB

    return _on_tfidf(MultinomialNB(fit_prior=False), features, fold)


def _ripper(features: Features, fold: int) -> Flags:
    sample, train = features.sample, features.sample.folds != fold
    return classify_by_rules(
        features.counts[train], sample.harmful[train], features.counts[~train], sample.seed
    )


def _tree(features: Features, fold: int) -> Flags:
    from sklearn.tree import DecisionTreeClassifier

    tree = DecisionTreeClassifier(
        criterion="entropy", min_samples_leaf=2, class_weight="balanced", random_state=features.sample.seed
    )
    return _on_tfidf(tree, features, fold)


def _forest(features: Features, fold: int) -> Flags:
    from sklearn.ensemble import RandomForestClassifier

    forest = RandomForestClassifier(100, class_weight="balanced", random_state=features.sample.seed)
    return _on_tfidf(forest, features, fold)


def _svm(kernel: str, features: Features, fold: int, **parameters: float) -> Flags:
    """One sparse product gives the whole kernel, several times faster than libsvm works it out."""
    from sklearn.metrics.pairwise import pairwise_kernels
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import Normalizer
    from sklearn.svm import SVC

    svm = SVC(kernel=partial(pairwise_kernels, metric=kernel, **parameters), class_weight="balanced")
    return _on_tfidf(make_pipeline(Normalizer(), svm), features, fold)


def _cnn(layers: int, features: Features, fold: int) -> Flags:
    from engine.lab.density import cnn

    return cnn.classify(layers, features, fold)


CLASSIFIERS = {
    "knn": DensityClassifier("kNN", -0.809, _knn),
    "naive-bayes": DensityClassifier("Naive Bayes", -0.736, _naive_bayes),
    "ripper": DensityClassifier("RIPPER", -0.729, _ripper),
    "tree": DensityClassifier("Decision tree", -0.791, _tree),
    "forest": DensityClassifier("Random forest", -0.560, _forest),
    "svm-linear": DensityClassifier("SVM, linear", -0.564, partial(_svm, "linear")),
    "svm-poly": DensityClassifier(
        "SVM, polynomial", -0.431, partial(_svm, "poly", gamma=1, coef0=1, degree=3)
    ),
    "svm-radial": DensityClassifier("SVM, radial", -0.639, partial(_svm, "rbf", gamma=1)),
    "svm-sigmoid": DensityClassifier("SVM, sigmoid", -0.534, partial(_svm, "sigmoid", gamma=1, coef0=0)),
    "patterns-bep": DensityClassifier(
        "Patterns, break-even", -0.550, partial(classify_by_patterns, break_even)
    ),
    "patterns-f1": DensityClassifier("Patterns, best F1", -0.636, partial(classify_by_patterns, best_f1)),
    "patterns-unambiguous": DensityClassifier(
        "Patterns, unambiguous", None, partial(classify_by_patterns, best_f1, ambiguous=False)
    ),
    "cnn-1": DensityClassifier("CNN, one layer", -0.709, partial(_cnn, 1)),
    "cnn-2": DensityClassifier("CNN, two layers", 0.685, partial(_cnn, 2)),
}

"""The paper's classifiers. Each trains on the messages outside a fold, and labels those in it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from engine.density import ripper, spec
from engine.density.features import Features
from engine.density.sample import Flags


@dataclass(frozen=True)
class Classifier:
    """`paper_r` is the paper's correlation of its F1 with density, on other data."""

    title: str
    paper_r: float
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
    return ripper.classify(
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
    from engine.density import cnn

    return cnn.classify(layers, features, fold)


CLASSIFIERS = {
    "knn": Classifier("kNN", -0.809, _knn),
    "naive-bayes": Classifier("Naive Bayes", -0.736, _naive_bayes),
    "ripper": Classifier("RIPPER", -0.729, _ripper),
    "tree": Classifier("Decision tree", -0.791, _tree),
    "forest": Classifier("Random forest", -0.560, _forest),
    "svm-linear": Classifier("SVM, linear", -0.564, partial(_svm, "linear")),
    "svm-poly": Classifier("SVM, polynomial", -0.431, partial(_svm, "poly", gamma=1, coef0=1, degree=3)),
    "svm-radial": Classifier("SVM, radial", -0.639, partial(_svm, "rbf", gamma=1)),
    "svm-sigmoid": Classifier("SVM, sigmoid", -0.534, partial(_svm, "sigmoid", gamma=1, coef0=0)),
    "patterns-bep": Classifier("Patterns, break-even", -0.550, partial(spec.classify, spec.break_even)),
    "patterns-f1": Classifier("Patterns, best F1", -0.636, partial(spec.classify, spec.best_f1)),
    "cnn-1": Classifier("CNN, one layer", -0.709, partial(_cnn, 1)),
    "cnn-2": Classifier("CNN, two layers", 0.685, partial(_cnn, 2)),
}

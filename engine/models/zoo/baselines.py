"""Defines the baselines: the commonest label, and an SVM and a random forest on TF-IDF."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.ensemble import RandomForestRegressor
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.svm import SVC, LinearSVC

from engine.models.base import Floats, Grade, Loop, State
from engine.models.settings import ForestSettings, Settings, SvmSettings
from engine.models.zoo.base import Classifier, LabelledDocuments, Labels, PreparedDocument, Problem, words_of


def fit_tfidf(documents: Sequence[PreparedDocument]) -> tuple[TfidfVectorizer, Any]:
    """Fit a TF-IDF vectoriser, and return it with the documents' sparse features."""
    vectorizer = TfidfVectorizer(analyzer=words_of, sublinear_tf=True, max_features=20_000)
    return vectorizer, vectorizer.fit_transform(documents)


def tfidf_state(vectorizer: TfidfVectorizer) -> State:
    """Return the vectoriser's vocabulary and weights, for saving."""
    return State({"words": vectorizer.get_feature_names_out().tolist()}, {"idf": vectorizer.idf_})


def restore_tfidf(state: State) -> TfidfVectorizer:
    """Rebuild the vectoriser that `tfidf_state` saved."""
    vectorizer = TfidfVectorizer(analyzer=words_of, sublinear_tf=True, vocabulary=state.config["words"])
    vectorizer.idf_ = state.arrays["idf"]
    return vectorizer


@dataclass(frozen=True)
class Majority(Classifier[Settings]):
    """A baseline that gives every document the labels' shares in the training data."""

    shares: Floats

    @classmethod
    def learn(cls, problem: Problem, loop: Loop, settings: Settings) -> Self:
        return cls(problem.train.targets.mean(axis=0))

    @classmethod
    def restore(cls, state: State, labels: Labels) -> Self:
        return cls(state.arrays["shares"])

    def state(self) -> State:
        return State({}, {"shares": self.shares})

    def predict(self, documents: Sequence[PreparedDocument]) -> list[Grade]:
        return [Grade(self.shares) for _ in documents]


ForestNodes = Mapping[str, NDArray[Any]]


@dataclass(frozen=True)
class RandomForest(Classifier[ForestSettings]):
    """A random forest on TF-IDF. Its trees are kept as plain arrays, so that saving them needs no pickle."""

    vectorizer: TfidfVectorizer
    nodes: ForestNodes

    @classmethod
    def learn(cls, problem: Problem, loop: Loop, settings: ForestSettings) -> Self:
        vectorizer, features = fit_tfidf(problem.train.documents)
        targets = problem.train.targets
        # On columns of 0 and 1 the squared error is the Gini impurity, so one forest serves both kinds of labels.
        forest = RandomForestRegressor(settings.trees, max_features="sqrt", random_state=loop.seed)
        weights = problem.class_weights(settings.balanced)[targets.argmax(axis=1)]
        return cls(vectorizer, flatten(forest.fit(features, targets.squeeze(), weights)))

    @classmethod
    def restore(cls, state: State, labels: Labels) -> Self:
        return cls(restore_tfidf(state), state.arrays)

    def state(self) -> State:
        words = tfidf_state(self.vectorizer)
        return State(words.config, {**words.arrays, **self.nodes})

    def predict(self, documents: Sequence[PreparedDocument]) -> list[Grade]:
        return [Grade(vote(self.nodes, row.toarray()[0])) for row in self.vectorizer.transform(documents)]


def flatten(forest: RandomForestRegressor) -> ForestNodes:
    """Return all the trees' nodes end to end. `children` [nodes, 2] count from a root, and are -1 at a leaf."""
    trees = [one.tree_ for one in forest.estimators_]
    children = [np.stack([tree.children_left, tree.children_right], axis=1) for tree in trees]
    return {
        "roots": np.cumsum([0, *(tree.node_count for tree in trees[:-1])]),
        "children": np.concatenate(children, dtype=np.int32),
        "feature": np.concatenate([tree.feature for tree in trees], dtype=np.int32),
        "threshold": np.concatenate([tree.threshold for tree in trees]),
        "shares": np.concatenate([tree.value[:, :, 0] for tree in trees]),
    }


def vote(nodes: ForestNodes, features: NDArray[Any]) -> NDArray[np.float32]:
    """Return the trees' mean prediction for one document. Like scikit-learn, it compares in single precision."""
    roots, features = nodes["roots"], features.astype(np.float32)
    at = roots.copy()
    while (inner := nodes["children"][at, 0] >= 0).any():
        here = at[inner]
        right = features[nodes["feature"][here]] > nodes["threshold"][here]
        at[inner] = roots[inner] + nodes["children"][here, right.astype(int)]
    return nodes["shares"][at].mean(axis=0).astype(np.float32)


_CONSTANT_MARGIN = 1e4
_SPARSE = ("data", "indices", "indptr")


@dataclass(frozen=True)
class Svm(Classifier[SvmSettings]):
    """One-against-the-rest SVMs on TF-IDF.

    With a linear kernel, `weights` [labels, …] apply to the words. With any other, they apply to the kernel's values
    for the rows of `support`.
    """

    labels: Labels
    vectorizer: TfidfVectorizer
    kernel: str
    gamma: float
    support: Any
    weights: Floats
    biases: Floats

    @classmethod
    def learn(cls, problem: Problem, loop: Loop, settings: SvmSettings) -> Self:
        vectorizer, features = fit_tfidf(problem.train.documents)
        linear, targets = settings.kernel == "linear", problem.train.targets
        weights = np.zeros((targets.shape[1], features.shape[linear]), dtype=np.float32)
        biases = np.where(targets.any(axis=0), _CONSTANT_MARGIN, -_CONSTANT_MARGIN).astype(np.float32)
        for label, class_weight in enumerate(problem.class_weights(settings.balanced)):
            if targets[:, label].min() == targets[:, label].max():
                continue
            options = {"C": settings.cost, "class_weight": {0: 1, 1: class_weight}, "random_state": loop.seed}
            if linear:
                svm = LinearSVC(**options).fit(features, targets[:, label])
                weights[label] = svm.coef_[0]
            else:
                svm = SVC(kernel=settings.kernel, gamma=settings.gamma, **options).fit(
                    features, targets[:, label]
                )
                weights[label, svm.support_] = svm.dual_coef_.toarray()[0]
            biases[label] = svm.intercept_[0]
        support = features[:0] if linear else features
        model = cls(problem.labels, vectorizer, settings.kernel, settings.gamma, support, weights, biases)
        return model._calibrated(problem.validation)

    @classmethod
    def restore(cls, state: State, labels: Labels) -> Self:
        config, arrays = state.config, state.arrays
        shape = (len(arrays["indptr"]) - 1, len(config["words"]))
        support = sparse.csr_matrix(tuple(arrays[part] for part in _SPARSE), shape=shape)
        kernel = config["kernel"], config["gamma"]
        return cls(labels, restore_tfidf(state), *kernel, support, arrays["weights"], arrays["biases"])

    def state(self) -> State:
        words = tfidf_state(self.vectorizer)
        support = {part: getattr(self.support, part) for part in _SPARSE}
        return State(
            {**words.config, "kernel": self.kernel, "gamma": self.gamma},
            {**words.arrays, **support, "weights": self.weights, "biases": self.biases},
        )

    def predict(self, documents: Sequence[PreparedDocument]) -> list[Grade]:
        return [Grade(row) for row in self.labels.probabilities(self._margins(documents))]

    def _margins(self, documents: Sequence[PreparedDocument]) -> Floats:
        features = self.vectorizer.transform(documents)
        if self.kernel != "linear":
            features = pairwise_kernels(
                features, self.support, self.kernel, filter_params=True, gamma=self.gamma, coef0=0
            )
        return features @ self.weights.T + self.biases

    def _calibrated(self, validation: LabelledDocuments) -> Self:
        """Scale the margins into log-odds, by the factor that suits the validation part best."""
        margins, targets = self._margins(validation.documents), validation.targets

        def likelihood(factor: int) -> float:
            probabilities = self.labels.probabilities(factor * margins)
            otherwise = 1 if self.labels.exclusive else 1 - probabilities
            return np.log(np.where(targets, probabilities, otherwise) + 1e-9).sum()

        factor = max(range(1, 11), key=likelihood)
        return replace(self, weights=factor * self.weights, biases=factor * self.biases)

"""TF-IDF of a document's words, and an SVM for each label against the rest."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.svm import SVC, LinearSVC

from engine.models.contract import Floats, Grade, State
from engine.models.documents.classifier import Classifier
from engine.models.documents.problem import Labels, Part, Problem
from engine.models.documents.tfidf import fit_tfidf, restore_tfidf, tfidf_state
from engine.models.documents.words import Document
from engine.models.settings import Settings
from engine.models.task import Loop

_CERTAIN = 1e4
_SPARSE = ("data", "indices", "indptr")


@dataclass(frozen=True)
class Svm(Classifier):
    """`weights` [labels, …] are on the words if the kernel is linear, and else on the likeness to `support`'s rows."""

    labels: Labels
    vectorizer: TfidfVectorizer
    kernel: str
    gamma: float
    support: Any
    weights: Floats
    biases: Floats

    @classmethod
    def learn(cls, problem: Problem, loop: Loop, settings: Settings) -> Self:
        vectorizer, features = fit_tfidf(problem.train.documents)
        linear, targets = settings.kernel == "linear", problem.train.targets
        weights = np.zeros((targets.shape[1], features.shape[linear]), dtype=np.float32)
        biases = np.where(targets.any(axis=0), _CERTAIN, -_CERTAIN).astype(np.float32)
        for label, say in enumerate(problem.class_weights(settings.balanced)):
            if targets[:, label].min() == targets[:, label].max():
                continue
            options = {"C": settings.cost, "class_weight": {0: 1, 1: say}, "random_state": loop.seed}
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
        return model._sharpened(problem.validation)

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

    def predict(self, documents: Sequence[Document]) -> list[Grade]:
        return [Grade(row) for row in self.labels.probabilities(self._margins(documents))]

    def _margins(self, documents: Sequence[Document]) -> Floats:
        features = self.vectorizer.transform(documents)
        if self.kernel != "linear":
            features = pairwise_kernels(
                features, self.support, self.kernel, filter_params=True, gamma=self.gamma, coef0=0
            )
        return features @ self.weights.T + self.biases

    def _sharpened(self, validation: Part) -> Self:
        """Margins become log-odds by the factor that suits the validation part best."""
        margins, targets = self._margins(validation.documents), validation.targets

        def likelihood(factor: int) -> float:
            chances = self.labels.probabilities(factor * margins)
            otherwise = 1 if self.labels.exclusive else 1 - chances
            return np.log(np.where(targets, chances, otherwise) + 1e-9).sum()

        factor = max(range(1, 11), key=likelihood)
        return replace(self, weights=factor * self.weights, biases=factor * self.biases)

"""TF-IDF of a document's words and a random forest. The trees are saved as plain arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestRegressor
from sklearn.feature_extraction.text import TfidfVectorizer

from engine.models.contract import Grade, State
from engine.models.documents.classifier import Classifier
from engine.models.documents.problem import Labels, Problem
from engine.models.documents.tfidf import fit_tfidf, restore_tfidf, tfidf_state
from engine.models.documents.words import Document
from engine.models.settings import Settings
from engine.models.task import Loop

Arrays = Mapping[str, NDArray[Any]]


@dataclass(frozen=True)
class RandomForest(Classifier):
    vectorizer: TfidfVectorizer
    nodes: Arrays

    @classmethod
    def learn(cls, problem: Problem, loop: Loop, settings: Settings) -> Self:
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

    def predict(self, documents: Sequence[Document]) -> list[Grade]:
        return [Grade(vote(self.nodes, row.toarray()[0])) for row in self.vectorizer.transform(documents)]


def flatten(forest: RandomForestRegressor) -> Arrays:
    """All the trees' nodes in one row. `children` [nodes, 2] count from a tree's root, and are -1 at a leaf."""
    trees = [one.tree_ for one in forest.estimators_]
    children = [np.stack([tree.children_left, tree.children_right], axis=1) for tree in trees]
    return {
        "roots": np.cumsum([0, *(tree.node_count for tree in trees[:-1])]),
        "children": np.concatenate(children, dtype=np.int32),
        "feature": np.concatenate([tree.feature for tree in trees], dtype=np.int32),
        "threshold": np.concatenate([tree.threshold for tree in trees]),
        "shares": np.concatenate([tree.value[:, :, 0] for tree in trees]),
    }


def vote(nodes: Arrays, features: NDArray[Any]) -> NDArray[np.float32]:
    """Walks down every tree at once. Like scikit-learn, it compares single-precision features."""
    roots, features = nodes["roots"], features.astype(np.float32)
    at = roots.copy()
    while (inner := nodes["children"][at, 0] >= 0).any():
        here = at[inner]
        right = features[nodes["feature"][here]] > nodes["threshold"][here]
        at[inner] = roots[inner] + nodes["children"][here, right.astype(int)]
    return nodes["shares"][at].mean(axis=0).astype(np.float32)

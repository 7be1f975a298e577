"""The baseline: TF-IDF over all the words of a thread, and a linear SVM."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from scipy.special import softmax
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

from engine.models.contract import Floats, Grade, State, Stretch
from engine.models.corpus import Corpus
from engine.models.prepared import Prepared, prepare_thread
from engine.models.settings import Settings
from engine.models.task import Loop
from engine.text import word_spans
from engine.threads import SEVERITIES, Thread

_UNSEEN_GRADE = -1e4


class Svm:
    outputs: tuple[str, ...] = ()

    def __init__(self, vectorizer: TfidfVectorizer, weights: Floats, biases: Floats) -> None:
        self.vectorizer, self.weights, self.biases = vectorizer, weights, biases

    @classmethod
    def fit(cls, corpus: Corpus, loop: Loop, settings: Settings) -> Self:
        vectorizer = TfidfVectorizer(analyzer=_words, sublinear_tf=True, max_features=20_000)
        features = vectorizer.fit_transform(prepare_thread(thread) for thread in corpus.train)
        svm = LinearSVC(class_weight="balanced", random_state=loop.seed).fit(features, _grades(corpus.train))
        # With two grades scikit-learn keeps one row, which speaks for the second.
        signs = np.array([[-1.0], [1.0]]) if len(svm.classes_) == 2 else np.ones((1, 1))
        weights = np.zeros((len(SEVERITIES), features.shape[1]), dtype=np.float32)
        biases = np.full(len(SEVERITIES), _UNSEEN_GRADE, dtype=np.float32)
        weights[svm.classes_], biases[svm.classes_] = signs * svm.coef_, signs[:, 0] * svm.intercept_

        margins = (
            vectorizer.transform(prepare_thread(thread) for thread in corpus.validation) @ weights.T + biases
        )
        truth = np.arange(len(margins)), _grades(corpus.validation)
        sharpness = max(
            range(1, 11), key=lambda factor: np.log(softmax(factor * margins, 1)[truth] + 1e-9).sum()
        )
        return cls(vectorizer, sharpness * weights, sharpness * biases)

    @classmethod
    def from_state(cls, state: State) -> Self:
        vectorizer = TfidfVectorizer(analyzer=_words, sublinear_tf=True, vocabulary=state.config["words"])
        vectorizer.idf_ = state.arrays["idf"]
        return cls(vectorizer, state.arrays["weights"], state.arrays["biases"])

    def state(self) -> State:
        arrays = {"idf": self.vectorizer.idf_, "weights": self.weights, "biases": self.biases}
        return State({"words": self.vectorizer.get_feature_names_out().tolist()}, arrays)

    def grade(self, stretches: Sequence[Stretch]) -> list[Grade]:
        features = self.vectorizer.transform(stretch.messages for stretch in stretches)
        return [Grade(row) for row in softmax(features @ self.weights.T + self.biases, axis=1)]


def _words(messages: Sequence[Prepared]) -> list[str]:
    return [
        passage.text[start:end]
        for message in messages
        for passage in message.passages
        for sentence in passage.sentences
        for start, end in word_spans(passage.text, sentence, passage.language)
    ]


def _grades(threads: Sequence[Thread]) -> list[int]:
    return [SEVERITIES.index(thread.severity) for thread in threads]

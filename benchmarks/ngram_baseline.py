"""The baseline beside the default model: scikit-learn's character n-grams and logistic regression, one per set."""

from collections.abc import Callable, Sequence

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from engine.assessments import Assessment, MessageScore
from engine.models.base import Example
from engine.threads import SEVERITIES, Thread

Scores = dict[str, np.ndarray]


def fit_messages(train: Sequence[Example], outputs: Sequence[str]) -> Callable[[Sequence[str]], Scores]:
    """Gives a function from texts to each output's probabilities."""
    vectorizer = _vectorizer(train[0].language)
    features = vectorizer.fit_transform(example.text for example in train)
    models = {}
    for output in outputs:
        known = [row for row, example in enumerate(train) if output in example.targets]
        models[output] = _regression().fit(features[known], [train[row].targets[output] for row in known])

    def score(texts: Sequence[str]) -> Scores:
        rows = vectorizer.transform(texts)
        return {output: model.predict_proba(rows)[:, 1] for output, model in models.items()}

    return score


def grade_threads(train: Sequence[Thread], test: Sequence[Thread]) -> list[Assessment]:
    """Out-of-fold comment scores, summarised per thread, into a second logistic regression."""
    rows = [
        (at, one) for at, thread in enumerate(train) for one in thread.messages if one.abusive is not None
    ]
    groups, labels = np.array([at for at, _ in rows]), [one.abusive for _, one in rows]
    vectorizer = _vectorizer("zh")
    features = vectorizer.fit_transform(one.text for _, one in rows)
    unseen = cross_val_predict(
        _regression(), features, labels, groups=groups, cv=GroupKFold(5), method="predict_proba"
    )
    head = make_pipeline(StandardScaler(), LogisticRegression(C=3, class_weight="balanced"))
    grades = [SEVERITIES.index(thread.severity) for thread in train]
    head.fit([_summary(unseen[groups == at, 1]) for at in range(len(train))], grades)
    comments = _regression().fit(features, labels)
    results = []
    for thread in test:
        scores = comments.predict_proba(vectorizer.transform(one.text for one in thread.messages))[:, 1]
        probabilities = dict(zip(SEVERITIES, head.predict_proba([_summary(scores[1:])])[0], strict=True))
        results.append(
            Assessment(
                id=thread.id,
                model="n-grams",
                language="zh",
                validity="validated",
                severity=max(probabilities, key=probabilities.__getitem__),
                probabilities=probabilities,
                messages=tuple(MessageScore(id="", abuse=score) for score in scores),
            )
        )
    return results


def _summary(scores: np.ndarray) -> list[float]:
    return [scores.mean(), np.log(len(scores))]


def _vectorizer(language: str) -> TfidfVectorizer:
    analyzer, lengths = ("char", (1, 3)) if language in ("zh", "ja") else ("char_wb", (2, 5))
    return TfidfVectorizer(analyzer=analyzer, ngram_range=lengths, min_df=2, sublinear_tf=True)


def _regression() -> LogisticRegression:
    return LogisticRegression(C=3, solver="liblinear", dual=True, random_state=0)

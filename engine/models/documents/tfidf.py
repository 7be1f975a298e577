"""TF-IDF of a document's words, for the SVM and the random forest."""

from collections.abc import Sequence
from typing import Any

from sklearn.feature_extraction.text import TfidfVectorizer

from engine.models.contract import State
from engine.models.documents.words import Document, words_of


def fit_tfidf(documents: Sequence[Document]) -> tuple[TfidfVectorizer, Any]:
    """The vectoriser, and the documents' sparse features."""
    vectorizer = TfidfVectorizer(analyzer=words_of, sublinear_tf=True, max_features=20_000)
    return vectorizer, vectorizer.fit_transform(documents)


def tfidf_state(vectorizer: TfidfVectorizer) -> State:
    return State({"words": vectorizer.get_feature_names_out().tolist()}, {"idf": vectorizer.idf_})


def restore_tfidf(state: State) -> TfidfVectorizer:
    vectorizer = TfidfVectorizer(analyzer=words_of, sublinear_tf=True, vocabulary=state.config["words"])
    vectorizer.idf_ = state.arrays["idf"]
    return vectorizer

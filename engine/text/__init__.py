"""Cleans text in four languages and cuts it into sentences and words, keeping offsets into the original."""

from engine.text.cleaning import Aligned, Span, clean, fold
from engine.text.langid import language_of, message_languages, thread_language
from engine.text.tokenize import LANGUAGES, SegmentedWord, sentence_spans, word_spans, words

__all__ = [
    "LANGUAGES",
    "Aligned",
    "SegmentedWord",
    "Span",
    "clean",
    "fold",
    "language_of",
    "message_languages",
    "sentence_spans",
    "thread_language",
    "word_spans",
    "words",
]

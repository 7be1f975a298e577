"""Cleaning, sentences and words in four languages, always with offsets into the unchanged original."""

from engine.text.aligned import Aligned, Span
from engine.text.cleaning import clean
from engine.text.folding import fold
from engine.text.identify import language_of, message_languages, thread_language
from engine.text.segmenting import LANGUAGES, Word, sentence_spans, word_spans, words

__all__ = [
    "LANGUAGES",
    "Aligned",
    "Span",
    "Word",
    "clean",
    "fold",
    "language_of",
    "message_languages",
    "sentence_spans",
    "thread_language",
    "word_spans",
    "words",
]

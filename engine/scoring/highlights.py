"""Chooses which sentences and words of a message to mark as evidence, from the network's own attention."""

from dataclasses import dataclass
from heapq import nlargest

from engine.assessments import MessageScore, SentenceWeight
from engine.text import Span

# Marked is what drew at least this share of the attention that the strongest rival drew.
_SHARE_OF_TOP = 0.5
_MOST_SENTENCES = 3
_MOST_WORDS = 3


@dataclass(frozen=True, slots=True, kw_only=True)
class Highlights:
    """The spans of a message's original text that a page marks."""

    sentences: tuple[Span, ...] = ()
    words: tuple[Span, ...] = ()


def highlights(score: MessageScore) -> Highlights:
    """Return the few sentences and words that drew most of the attention."""
    sentences = nlargest(_MOST_SENTENCES, score.sentences or (), key=lambda sentence: sentence.attention)
    top = max((sentence.attention for sentence in sentences), default=0)
    strong = [sentence for sentence in sentences if sentence.attention >= _SHARE_OF_TOP * top > 0]
    return Highlights(
        sentences=tuple((sentence.start, sentence.end) for sentence in strong),
        words=tuple(span for sentence in strong for span in _strong_words(sentence)),
    )


def _strong_words(sentence: SentenceWeight) -> list[Span]:
    words = sorted(sentence.words, key=lambda word: -word.attention)
    if not words:
        return []
    average = sum(word.attention for word in words) / len(words)
    least = max(_SHARE_OF_TOP * words[0].attention, average)
    return sorted((word.start, word.end) for word in words[:_MOST_WORDS] if word.attention >= least)

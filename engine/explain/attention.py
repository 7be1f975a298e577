"""The network's weights laid over whole words and sentences of the original text."""

from engine.assessments import SentenceWeight, WordWeight
from engine.models.contract import Floats
from engine.models.prepared import Prepared
from engine.text import word_spans


def weigh_sentences(
    message: Prepared, sentence_attention: Floats, attention: Floats, attribution: Floats | None = None
) -> tuple[SentenceWeight, ...]:
    """`attention` and `attribution` are per cleaned character: a word takes their largest and their sum."""
    cleaned = message.cleaned
    sentences = []
    for sentence, weight in zip(message.sentences, sentence_attention.tolist(), strict=False):
        words = []
        for start, end in word_spans(cleaned.text, sentence, message.language):
            first, last = cleaned.original(start, end)
            push = None if attribution is None else float(attribution[start:end].sum())
            words.append(
                WordWeight(
                    start=first, end=last, attention=float(attention[start:end].max()), attribution=push
                )
            )
        first, last = cleaned.original(*sentence)
        sentences.append(SentenceWeight(start=first, end=last, attention=weight, words=tuple(words)))
    return tuple(sentences)

"""The network's weights laid over whole words and sentences of the original text."""

from collections.abc import Iterator, Sequence

from engine.assessments import SentenceWeight, WordWeight
from engine.models.contract import Floats, Grade, Stretch
from engine.models.prepared import Prepared
from engine.text import word_spans


def weigh_messages(
    stretch: Stretch, grades: Sequence[Grade], *, attributed: bool
) -> Iterator[tuple[SentenceWeight, ...]]:
    """`grades` cover the stretch in order. There are none from a model that only scores messages."""
    sentences = [weights for grade in grades for weights in grade.attention or ()]
    words = [weights for grade in grades for weights in grade.word_attention or ()]
    for at, message in enumerate(stretch.messages):
        attention = words[at] if words else stretch.scores[at].attention
        assert attention is not None
        contribution = stretch.scores[at].contribution if attributed and stretch.scores else None
        yield weigh_sentences(message, sentences[at] if sentences else None, attention, contribution)


def weigh_sentences(
    message: Prepared, sentence_attention: Floats | None, attention: Floats, attribution: Floats | None = None
) -> tuple[SentenceWeight, ...]:
    """`attention` and `attribution` are per cleaned character: a word takes their largest and their sum.

    A sentence without a weight of its own takes its strongest word's.
    """
    cleaned = message.cleaned
    sentences = []
    for at, sentence in enumerate(message.sentences):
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
        weight = attention[slice(*sentence)].max() if sentence_attention is None else sentence_attention[at]
        sentences.append(SentenceWeight(start=first, end=last, attention=float(weight), words=tuple(words)))
    return tuple(sentences)

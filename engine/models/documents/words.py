"""A document's words, as the models without a pretrained tokeniser see them."""

from collections.abc import Iterator, Sequence

from engine.models.prepared import Prepared
from engine.text import Span, word_spans

# A thread's messages, or one message alone.
Document = Sequence[Prepared]


def sentences_of(document: Document) -> Iterator[tuple[int, int, list[Span]]]:
    """Each sentence with words in it: its message's number, its own number in that message, and its words."""
    for number, message in enumerate(document):
        for place, sentence in enumerate(message.sentences):
            if spans := list(word_spans(message.cleaned.text, sentence, message.language)):
                yield number, place, spans


def words_of(document: Document) -> list[str]:
    return [
        document[number].cleaned.text[start:end]
        for number, _, spans in sentences_of(document)
        for start, end in spans
    ]

"""A message as every model reads it."""

from dataclasses import dataclass

from engine.text import Aligned, Span, clean, message_languages, sentence_spans
from engine.threads import Thread

# In UTF-8 bytes, which cost about the same number of tokens in each language: 150 Chinese characters.
PASSAGE_BYTES = 450


@dataclass(frozen=True, slots=True)
class Passage:
    """Whole sentences that a network reads at once. `start` indexes the cleaned text, `sentences` `text`."""

    text: str
    start: int
    sentences: tuple[Span, ...]
    language: str


@dataclass(frozen=True, slots=True)
class Prepared:
    """A long message is read to its end, in several passages. One without words has one empty passage."""

    original: str
    language: str
    cleaned: Aligned
    passages: tuple[Passage, ...]

    @property
    def sentences(self) -> list[Span]:
        """Spans of the cleaned text."""
        return [
            (passage.start + start, passage.start + end)
            for passage in self.passages
            for start, end in passage.sentences
        ]


def prepare_thread(thread: Thread) -> list[Prepared]:
    pairs = zip(thread.messages, message_languages(thread), strict=True)
    return [prepare(message.text, language) for message, language in pairs]


def prepare(text: str, language: str) -> Prepared:
    cleaned = clean(text, language)
    groups: list[list[Span]] = []
    for sentence in sentence_spans(cleaned.text):
        if not groups or len(cleaned.text[groups[-1][0][0] : sentence[1]].encode()) > PASSAGE_BYTES:
            groups.append([])
        groups[-1].append(sentence)
    passages = []
    for group in groups:
        first, last = group[0][0], group[-1][1]
        sentences = tuple((start - first, end - first) for start, end in group)
        passages.append(Passage(cleaned.text[first:last], first, sentences, language))
    return Prepared(text, language, cleaned, tuple(passages) or (Passage("", 0, (), language),))

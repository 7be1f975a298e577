"""Cuts a cleaned text into sentences and words."""

from collections.abc import Iterator
from dataclasses import dataclass

import regex

from engine.text.cleaning import CJK, Span, clean, fold
from engine.text.lang import ja, zh
from engine.text.langid import language_of

LANGUAGES = ("zh", "en", "ja", "vi")

MAX_SENTENCE = 140

# The HSAN paper's breaks (comma, full stop, question and exclamation marks, semicolon, new line), and the
# space that Chinese and Japanese chat uses in their place. 3.5 and 1,000 stay whole.
_BREAK = regex.compile(
    rf"(?:[?!;。、\n\r]|[,.](?![a-z0-9])|(?<![0-9]),|(?<={CJK})\s(?=\s{{0,9}}{CJK}))[?!;。、,.\s\"'」』”)]*"
)
_PIECE = regex.compile(
    rf"(?V1)(?P<run>{CJK}+)"
    rf"|[[\p{{L}}\p{{N}}]--{CJK}](?:[*'@$!]{{0,3}}[[\p{{L}}\p{{M}}\p{{N}}]--{CJK}])*"
    r"|\p{Extended_Pictographic}\p{Emoji_Modifier}?"
)


@dataclass(frozen=True, slots=True)
class SegmentedWord:
    """Holds one word of a text. `start` and `end` index the original text; `form` is the folded spelling."""

    start: int
    end: int
    form: str


def words(text: str, language: str | None = None) -> list[SegmentedWord]:
    """Clean a text and return its words. The language is detected unless it is given."""
    language = language or language_of(text)
    cleaned = clean(text, language)
    return [
        SegmentedWord(*cleaned.original(start, end), fold(cleaned.text[start:end]))
        for sentence in sentence_spans(cleaned.text)
        for start, end in word_spans(cleaned.text, sentence, language)
    ]


def sentence_spans(text: str) -> list[Span]:
    """Return the sentences as spans that cover all but the white space, each with its closing punctuation."""
    spans = []
    start = 0
    for end in [*(match.end() for match in _BREAK.finditer(text)), len(text)]:
        while start < end:
            stop = end
            if end - start > MAX_SENTENCE:
                limit = start + MAX_SENTENCE
                stop = text.rfind(" ", start + MAX_SENTENCE // 2, limit) + 1 or limit
            piece = text[start:stop]
            if not piece.isspace():
                spans.append((stop - len(piece.lstrip()), start + len(piece.rstrip())))
            start = stop
    return spans


def word_spans(text: str, within: Span, language: str) -> Iterator[Span]:
    """Yield the spans of the words and emoji `within` a span of the text.

    f**k and it's stay whole. Each script in a mixed line is cut in its own way.
    """
    cut = ja.cut if language == "ja" else zh.cut
    for piece in _PIECE.finditer(text, *within):
        if piece["run"]:
            start = piece.start()
            for word in cut(piece["run"]):
                yield start, start + len(word)
                start += len(word)
        else:
            yield piece.span()

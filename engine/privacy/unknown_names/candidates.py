"""Holds what the finders of unknown names share."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import regex

from engine.text import Aligned, Span

_WORD = regex.compile(r"(?<![\p{Latin}\d])\p{Latin}+(?:'\p{Latin}+)?(?![\p{Latin}\d])")
_SENTENCE_BREAK = regex.compile(r"[.!?:\n\"“(*\p{So}]")


class Candidate(NamedTuple):
    """A span of the original text that may be a name. One that is `likely` is hidden, and the rest are reviewed."""

    start: int
    end: int
    likely: bool = True


class LatinWord(NamedTuple):
    """A word in Latin letters, with its span of the original text.

    `form` is folded, and `ending` is what follows an apostrophe. `gap` is what parts it from the word before.
    `known` says that it is part of a known person's name.
    """

    start: int
    end: int
    form: str
    ending: str
    written: str
    gap: str
    known: bool

    @property
    def capitalised(self) -> bool:
        return self.written[0].isupper() and (not self.written.isupper() or self.written in ("Ý", "Ỷ"))

    @property
    def opens_sentence(self) -> bool:
        return bool(_SENTENCE_BREAK.search(self.gap))


def latin_words(text: str, folded: Aligned, known: Collection[Span]) -> Iterator[LatinWord]:
    """Cut out the words in Latin letters. `known` are the spans of known people's names."""
    taken = {at for span in known for at in range(*span)}
    previous = 0
    for match in _WORD.finditer(folded.text):
        form, _, ending = match[0].partition("'")
        if len(form) == 1 and len(ending) > 2:
            form, ending = match[0], ""
        start, end = folded.original(match.start(), match.start() + len(form))
        gap = folded.text[previous : match.start()] if previous else f".{folded.text[: match.start()]}"
        previous = match.end()
        yield LatinWord(start, end, form, ending, text[start:end], gap, start in taken)


def neighbours(words: list[LatinWord], at: int) -> tuple[str, str]:
    """Return the words just before and just after one, or nothing where more than a space parts them."""
    before = words[at - 1].form if at and words[at].gap == " " else ""
    after = words[at + 1].form if at + 1 < len(words) and words[at + 1].gap == " " else ""
    return before, after


def is_listed_with(
    words: list[LatinWord], at: int, names: Collection[int], conjunctions: Collection[str]
) -> bool:
    """Tell whether a conjunction joins a word to one of the words at `names`, as in "Hope and Priya"."""
    before, after = neighbours(words, at)
    return (before in conjunctions and at - 2 in names) or (after in conjunctions and at + 2 in names)

"""From a normaliser's answers to a reading of the line, with every change tied to the words as they were written."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from engine.models.contract import Normaliser
from engine.readers.limits import MESSAGE_CHARACTERS
from engine.text.vi_keeping import open_to_change
from engine.text.vi_tokens import Token, tokens_of

_TOKENS_AT_ONCE = 4000


class Change(NamedTuple):
    """`standard` is read in place of `original[start:end]`."""

    start: int
    end: int
    standard: str


@dataclass(frozen=True, slots=True)
class Normalised:
    original: str
    changes: tuple[Change, ...] = ()

    @property
    def text(self) -> str:
        return "".join(standard for _, standard in self.pieces())

    def pieces(self) -> Iterator[tuple[str, str]]:
        """The whole line in order, as written and as read; between changes the two are the same."""
        position = 0
        for start, end, standard in self.changes:
            yield (kept := self.original[position:start]), kept
            yield self.original[start:end], standard
            position = end
        yield (kept := self.original[position:]), kept


def rewrite(model: Normaliser, lines: Sequence[str], names: Collection[str] = ()) -> Iterator[Normalised]:
    """A model may respell words and nothing else. It never sees a line in another language, or an overlong one."""
    kept = {token.form.lower() for name in names for token in tokens_of(name) if len(token.form) > 1}
    batch: list[tuple[str, list[Token], list[int]]] = []
    size = 0
    for number, line in enumerate(lines, 1):
        tokens = tokens_of(line) if len(line) <= MESSAGE_CHARACTERS else []
        batch.append((line, tokens, open_to_change(tokens, kept)))
        size += len(tokens) + 1
        if size >= _TOKENS_AT_ONCE or number == len(lines):
            asked = [[token.form for token in tokens] for _, tokens, places in batch if places]
            answers = iter(model.normalise(asked) if asked else ())
            for text, tokens, places in batch:
                yield Normalised(text, tuple(_changes(tokens, places, next(answers))) if places else ())
            batch, size = [], 0


def _changes(tokens: Sequence[Token], places: Sequence[int], answers: Sequence[str]) -> Iterator[Change]:
    for place in places:
        (start, end, form, _), answer = tokens[place], answers[place]
        if answer and answer != form.lower():
            nearby = [token.form for token in tokens[max(place - 1, 0) : place + 2] if token.is_word]
            shouted = form.isupper() and all(map(str.isupper, nearby)) and max(map(len, nearby)) > 1
            capitalised = answer[0].upper() + answer[1:] if form[0].isupper() else answer
            yield Change(start, end, answer.upper() if shouted else capitalised)

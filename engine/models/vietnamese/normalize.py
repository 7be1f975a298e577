"""Puts Vietnamese chat into standard spelling, and records each change beside the original."""

import io
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from engine.errors import ModelError
from engine.models.base import Normaliser
from engine.models.card import read_card
from engine.models.registry import DEFAULT_NORMALISER, SPELLING, entry_for, folder_of
from engine.models.storage import load_model
from engine.readers import limits
from engine.readers.io import decode
from engine.readers.limits import MESSAGE_CHARACTERS
from engine.text.lang.vi import Token, open_to_change, tokens_of

_TOKENS_AT_ONCE = 4000


class Change(NamedTuple):
    """One respelling, in which `standard` replaces `original[start:end]`."""

    start: int
    end: int
    standard: str


@dataclass(frozen=True, slots=True)
class Normalised:
    """A line as it was written, with the changes that put it into standard spelling."""

    original: str
    changes: tuple[Change, ...] = ()

    @property
    def text(self) -> str:
        """The line in standard spelling."""
        return "".join(standard for _, standard in self.pieces())

    def pieces(self) -> Iterator[tuple[str, str]]:
        """Yield the line piece by piece, as written and as normalised. Between changes the two are the same."""
        position = 0
        for start, end, standard in self.changes:
            yield (kept := self.original[position:start]), kept
            yield self.original[start:end], standard
            position = end
        yield (kept := self.original[position:]), kept


def rewrite(model: Normaliser, lines: Sequence[str], names: Collection[str] = ()) -> Iterator[Normalised]:
    """Normalise the lines with a loaded model, which may respell words and nothing else.

    The model never sees a line in another language, or an overlong one.
    """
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


def normalise(
    lines: Sequence[str], *, model: str | None = None, names: Collection[str] = ()
) -> Iterator[Normalised]:
    """Yield each line normalised, in order. `model` is a name or a folder, and `names` are never changed."""
    return rewrite(open_normaliser(model), lines, names)


def is_vietnamese(text: str) -> bool:
    """Return whether a normaliser would read the text at all. No model is loaded."""
    return bool(open_to_change(tokens_of(text)))


def commonest_changes(lines: Iterable[Normalised], most: int = 100) -> list[tuple[str, str, int]]:
    """Return the commonest changes in lower case, each as written, as normalised, and with its count."""
    counts = Counter(
        (one.original[start:end].lower(), standard.lower())
        for one in lines
        for start, end, standard in one.changes
    )
    return [(written, standard, count) for (written, standard), count in counts.most_common(most)]


def lines_in(data: bytes, file: str, encoding: str | None = None) -> list[str]:
    """Decode a text file, and return its lines."""
    limits.check_file_size(file, len(data))
    text = decode(data, file, encoding)[0] if data else ""
    return [line.removesuffix("\n") for line in io.StringIO(text, newline=None)]


def open_normaliser(model: str | None = None) -> Normaliser:
    """Load a normaliser by its name or folder, or else the bundled one. It stays loaded for later calls."""
    folder = folder_of(model or DEFAULT_NORMALISER)
    card = read_card(folder)
    if SPELLING not in entry_for(card.name).tasks:
        raise ModelError(
            "{name} is no normaliser: `upstander models` lists those that learn spelling.", name=card.name
        )
    return _load(folder, card.version)


@lru_cache(maxsize=3)
def _load(folder: Path, version: str) -> Normaliser:
    model = load_model(folder).model
    assert isinstance(model, Normaliser)
    return model

"""Puts Vietnamese chat into standard spelling. The original is never changed, and nothing is stored."""

import io
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from engine.errors import ModelError
from engine.models.card import read_card
from engine.models.contract import Normaliser
from engine.models.normalisers.rewriting import Normalised, rewrite
from engine.models.registry import DEFAULT_NORMALISER, SPELLING, entry_for, folder_of
from engine.models.storage import load_model
from engine.readers import limits
from engine.readers.decoding import decode
from engine.text.vi_keeping import open_to_change
from engine.text.vi_tokens import tokens_of


def normalise(
    lines: Sequence[str], *, model: str | None = None, names: Collection[str] = ()
) -> Iterator[Normalised]:
    """One reading per line, in order. `model` is a name or a folder; `names` are kept however they are typed."""
    return rewrite(open_normaliser(model), lines, names)


def is_vietnamese(text: str) -> bool:
    """Whether a normaliser would read it at all. No model is loaded."""
    return bool(open_to_change(tokens_of(text)))


def commonest_changes(readings: Iterable[Normalised], most: int = 100) -> list[tuple[str, str, int]]:
    counts = Counter(
        (one.original[start:end].lower(), standard.lower())
        for one in readings
        for start, end, standard in one.changes
    )
    return [(written, standard, count) for (written, standard), count in counts.most_common(most)]


def lines_in(data: bytes, file: str, encoding: str | None = None) -> list[str]:
    limits.check_file_size(file, len(data))
    text = decode(data, file, encoding)[0] if data else ""
    return [line.removesuffix("\n") for line in io.StringIO(text, newline=None)]


def open_normaliser(model: str | None = None) -> Normaliser:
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

"""The paper's eleven ways of turning a parsed message into elements."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter

from engine.density.tokens import Token

Elements = Callable[[Sequence[Token]], Iterator[str]]


@dataclass(frozen=True)
class Preprocessing:
    meaning: str
    elements: Elements


def _words(*fields: str, entities: bool = False) -> Elements:
    """An entity's type follows its words as an element of its own."""

    def elements(tokens: Sequence[Token]) -> Iterator[str]:
        for entity, run in groupby(tokens, attrgetter("entity")):
            yield from ("/".join(getattr(token, field) for field in fields) for token in run)
            if entities and entity:
                yield f"<{entity}>"

    return elements


def _chunks(*, heads: bool = False, entities: bool = False) -> Elements:
    """An entity's type takes the place of its words. The paper writes chunk 0 that depends on 3 as `*0 3D`."""

    def elements(tokens: Sequence[Token]) -> Iterator[str]:
        for (_, number, head), chunk in groupby(tokens, attrgetter("sentence", "chunk", "head")):
            text = "".join(
                f"<{entity}>" if entities and entity else "".join(token.text for token in run)
                for entity, run in groupby(chunk, attrgetter("entity"))
            )
            yield f"*{number} {head}D {text}" if heads else text

    return elements


PREPROCESSINGS = {
    "TOK": Preprocessing("Words as written", _words("text")),
    "LEM": Preprocessing("Dictionary forms", _words("lemma")),
    "POS": Preprocessing("Parts of speech", _words("pos")),
    "TOK+POS": Preprocessing("Words with parts of speech", _words("text", "pos")),
    "LEM+POS": Preprocessing("Dictionary forms with parts of speech", _words("lemma", "pos")),
    "TOK+NER": Preprocessing("Words and named entities", _words("text", entities=True)),
    "LEM+NER": Preprocessing("Dictionary forms and named entities", _words("lemma", entities=True)),
    "CHNK": Preprocessing("Chunks", _chunks()),
    "DEP": Preprocessing("Chunks with dependencies", _chunks(heads=True)),
    "CHNK+NER": Preprocessing("Chunks with named entities", _chunks(entities=True)),
    "DEP+NER": Preprocessing("Chunks with dependencies and entities", _chunks(heads=True, entities=True)),
}

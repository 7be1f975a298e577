"""Parses messages in each language, and turns them into elements in the paper's eleven ways."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from importlib.metadata import version
from importlib.util import find_spec
from itertools import accumulate, groupby
from operator import attrgetter
from threading import Lock
from typing import Any, NamedTuple

import regex

from engine.errors import InputError, install_line
from engine.text import words
from engine.text.cleaning import fold_aligned


class ParsedToken(NamedTuple):
    """Holds a word and what the parser says of it.

    `chunk` numbers the chunks of the word's `sentence`. `head` is the chunk that its own depends on, or -1.
    """

    text: str
    lemma: str = ""
    pos: str = ""
    entity: str = ""
    sentence: int = 0
    chunk: int = 0
    head: int = -1


# GiNZA refuses text over 49,149 bytes. A longer message is cut after a sentence where there is one.
_PIECE = regex.compile(r"(?s).{1,2000}\Z|.{1,2000}[。!?]|.{2000}")
# The dictionary's word classes, which are MeCab's kind, under short English names.
_PARTS_OF_SPEECH = {
    "名詞": "N",
    "代名詞": "PRON",
    "動詞": "V",
    "形容詞": "ADJ",
    "形状詞": "ADJN",
    "連体詞": "DET",
    "副詞": "ADV",
    "助詞": "PP",
    "助動詞": "AUX",
    "接続詞": "CONJ",
    "感動詞": "INTJ",
    "接頭辞": "PREF",
    "接尾辞": "SUF",
}
# Its tokeniser serves one thread at a time, and the dashboard has one for each visitor.
_IN_USE = Lock()


def parse(texts: Sequence[str]) -> list[list[ParsedToken]]:
    """Parse Japanese messages with GiNZA."""
    pieces = [
        (piece, number)
        for number, text in enumerate(texts)
        for piece in _PIECE.findall(" ".join(fold_aligned(text, simplify=False).text.split()))
    ]
    sentences: list[list[Any]] = [[] for _ in texts]
    with _IN_USE:
        for document, number in _ginza().pipe(pieces, as_tuples=True, batch_size=32):
            sentences[number] += document.sents
    return [[token for at, one in enumerate(own) for token in _tokens(one, at)] for own in sentences]


def _tokens(sentence: Any, number: int) -> Iterator[ParsedToken]:
    from ginza import bunsetu_bi_labels

    starts = [label == "B" for label in bunsetu_bi_labels(sentence)]
    chunks = dict(zip(sentence, accumulate(starts[1:], initial=0), strict=True))
    heads = {chunk: chunks[word.head] for word, chunk in chunks.items() if chunks[word.head] != chunk}
    for word, chunk in chunks.items():
        pos = _PARTS_OF_SPEECH.get(word.tag_.partition("-")[0], "SYM")
        if not word.is_space:
            yield ParsedToken(
                word.text, word.lemma_, pos, word.ent_type_, number, chunk, heads.get(chunk, -1)
            )


@cache
def _ginza() -> Any:
    import spacy

    return spacy.load("ja_ginza")


Elements = Callable[[Sequence[ParsedToken]], Iterator[str]]


@dataclass(frozen=True)
class Preprocessing:
    """Describes one way to turn a parsed message into the elements that classifiers count."""

    meaning: str
    elements: Elements


def _words(*fields: str, entities: bool = False) -> Elements:
    """An entity's type follows its words as an element of its own."""

    def elements(tokens: Sequence[ParsedToken]) -> Iterator[str]:
        for entity, run in groupby(tokens, attrgetter("entity")):
            yield from ("/".join(getattr(token, field) for field in fields) for token in run)
            if entities and entity:
                yield f"<{entity}>"

    return elements


def _chunks(*, heads: bool = False, entities: bool = False) -> Elements:
    """An entity's type takes the place of its words. The paper writes chunk 0 that depends on 3 as `*0 3D`."""

    def elements(tokens: Sequence[ParsedToken]) -> Iterator[str]:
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


_JIEBA_ENTITIES = {"nr": "Person", "ns": "Place", "nt": "Organization"}


@dataclass(frozen=True)
class Pipeline:
    """Holds a language's parser and the preprocessings that it allows.

    `name` changes whenever the parses may.
    """

    name: str
    preprocessings: tuple[str, ...]
    parse: Callable[[Sequence[str]], list[list[ParsedToken]]]


def pipeline_for(language: str) -> Pipeline:
    """Return a language's pipeline, or raise an `InputError` if its parser isn't installed."""
    if language == "zh":
        return Pipeline(f"jieba {version('jieba')}", ("TOK", "POS", "TOK+POS", "TOK+NER"), _chinese)
    if language != "ja":
        return Pipeline(f"words ({language})", ("TOK",), partial(_words_only, language))
    if not find_spec("ja_ginza"):
        raise InputError(
            "Japanese is parsed by GiNZA (370 MB), which is not installed: in Upstander's folder, run {install}",
            install=install_line("ja"),
        )
    return Pipeline(f"GiNZA {version('ja_ginza')}", tuple(PREPROCESSINGS), parse)


def _words_only(language: str, texts: Sequence[str]) -> list[list[ParsedToken]]:
    return [[ParsedToken(word.form) for word in words(text, language)] for text in texts]


def _chinese(texts: Sequence[str]) -> list[list[ParsedToken]]:
    """A word has the one tag that jieba's dictionary gives it, and `x` if it isn't there."""
    with warnings.catch_warnings(action="ignore"):
        from jieba import posseg

    def tagged(token: ParsedToken) -> ParsedToken:
        tag = posseg.dt.word_tag_tab.get(token.text, "x")
        return token._replace(pos=tag, entity=_JIEBA_ENTITIES.get(tag[:2], ""))

    return [list(map(tagged, tokens)) for tokens in _words_only("zh", texts)]

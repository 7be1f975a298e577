"""Each language's parser, and the preprocessings that it can supply."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from importlib.util import find_spec

from engine.density import japanese
from engine.density.preprocessing import PREPROCESSINGS
from engine.density.tokens import Token
from engine.errors import InputError
from engine.text import words

_JIEBA_ENTITIES = {"nr": "Person", "ns": "Place", "nt": "Organization"}


@dataclass(frozen=True)
class Pipeline:
    """`name` changes whenever the parses may."""

    name: str
    preprocessings: tuple[str, ...]
    parse: Callable[[Sequence[str]], list[list[Token]]]


def pipeline_for(language: str) -> Pipeline:
    if language == "zh":
        return Pipeline(f"jieba {version('jieba')}", ("TOK", "POS", "TOK+POS", "TOK+NER"), _chinese)
    if language != "ja":
        return Pipeline(f"words ({language})", ("TOK",), partial(_words_only, language))
    if not find_spec("ja_ginza"):
        raise InputError(
            "Japanese is parsed by GiNZA (370 MB), which is not installed: in Upstander's folder, run "
            ".venv/bin/pip install -c constraints.txt -e '.[ja]'"
        )
    return Pipeline(f"GiNZA {version('ja_ginza')}", tuple(PREPROCESSINGS), japanese.parse)


def _words_only(language: str, texts: Sequence[str]) -> list[list[Token]]:
    return [[Token(word.form) for word in words(text, language)] for text in texts]


def _chinese(texts: Sequence[str]) -> list[list[Token]]:
    """A word has the one tag that jieba's dictionary gives it, and `x` if it isn't there."""
    with warnings.catch_warnings(action="ignore"):
        from jieba import posseg

    def tagged(token: Token) -> Token:
        tag = posseg.dt.word_tag_tab.get(token.text, "x")
        return token._replace(pos=tag, entity=_JIEBA_ENTITIES.get(tag[:2], ""))

    return [list(map(tagged, tokens)) for tokens in _words_only("zh", texts)]

"""A line's tokens, as Vietnamese normalisers read it."""

import unicodedata
from functools import lru_cache
from typing import NamedTuple

import regex

_LONGEST_WORD = 30

_TOKEN = regex.compile(
    r"""(?V1x)
    \p{Latin}++(?=\ |$)                                                 # most tokens, found quickly
    | (?i:https?://|www\.)\S* | [@\#][\w.]+ | [\w.+-]{1,64}@[\w-]+\.[\w.-]+
    | [a-zA-Z0-9.-]{1,64}\.(?:com|net|org|vn|edu|gov|io|info|tv|ly|gg|jpe?g|png|gif|pdf|docx?|mp[34])\b\S*
    | [:;=]['"-]?([vVdDpPoOxX3])\1*(?!\w) | (?:\p{Latin}[.\/])+\p{Latin}(?!\w)  # :v, and đ.m
    | \d+(?:[.,:/-]\d+)+\w*
    | [\p{Latin}\d_][\p{Latin}\p{M}\d_]*(?:['’*-]+[\p{Latin}\d][\p{Latin}\p{M}\d_]*)*
    | (?P<markup></?[a-z]{1,10}/?>|&[a-z]{2,8};)
    | (?:(?!(?&markup))[^\s\x1c-\x1f\p{Latin}\d:;=@\#])+ | [^\s\x1c-\x1f]
    """
)
_WORD = regex.compile(r"(?![xX]D+$)\d*\p{Latin}[\p{Latin}\d]*")
_STRETCH = regex.compile(r"(.)\1+")


class Token(NamedTuple):
    """`start` and `end` index the line as it was written; `form` has its accents composed."""

    start: int
    end: int
    form: str
    is_word: bool


def tokens_of(line: str) -> list[Token]:
    """Links, addresses, mentions, tags, emoticons, numbers and other scripts are tokens but not words."""
    return [Token._make(found.span() + _read(found[0])) for found in _TOKEN.finditer(line)]


@lru_cache(maxsize=1 << 16)
def destretched(word: str) -> str:
    return _STRETCH.sub(r"\1", word)


@lru_cache(maxsize=1 << 16)
def _read(written: str) -> tuple[str, bool]:
    form = unicodedata.normalize("NFC", written)
    return form, len(form) <= _LONGEST_WORD and bool(_WORD.fullmatch(form))

"""The copy of a message that models read: folded, without links and tags, and with disguises undone."""

from collections.abc import Iterator

import regex

from engine.text.aligned import Aligned, Span
from engine.text.folding import fold_aligned
from engine.text.scripts import CJK

_LINK_OR_TAG = regex.compile(
    r"(?:https?://|www\.)[!-~]*"
    r"|</?(?:a|b|br|div|em|font|i|img|p|span|strong|u)(?:\s+[a-z-]+=[^<>]{0,500})?\s*/?>"
)
_STRETCH = regex.compile(r"([^\d\s])\1\K\1+")
_SPACED_LETTERS = regex.compile(r"(?<![\w'])\p{Latin}([ .*_/-])\p{Latin}(?:\1\p{Latin})+(?![\w'])")
_CJK_SPACER = regex.compile(
    rf"(?<={CJK})[.*_/|·・-](?={CJK})|(?<=(?<!{CJK}){CJK}) (?={CJK}(?!{CJK}))",
)
# "u r a" and "t k v" are three words each, where "f a t" and "n g u" are one.
_ONE_LETTER_WORDS = set("abceikmnrtuvyàạởơừý")


def clean(text: str, language: str) -> Aligned:
    cleaned = fold_aligned(text, simplify=language != "ja")
    cleaned = cleaned.replace((link.span() for link in _LINK_OR_TAG.finditer(cleaned.text)), " ")
    cleaned = cleaned.replace(_letter_spacers(cleaned.text))
    for noise in (_CJK_SPACER, _STRETCH):
        cleaned = cleaned.replace(match.span() for match in noise.finditer(cleaned.text))
    return cleaned


def _letter_spacers(text: str) -> Iterator[Span]:
    for match in _SPACED_LETTERS.finditer(text):
        if match[1] != " " or not set(match[0][::2]) <= _ONE_LETTER_WORDS:
            yield from ((gap, gap + 1) for gap in range(match.start() + 1, match.end(), 2))

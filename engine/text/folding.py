"""One spelling for what people type in many: width, case, accents' encoding, Traditional or Simplified."""

import unicodedata
from functools import lru_cache

import regex

from engine.text import zh
from engine.text.aligned import Aligned

# Half-width kana carry their voicing in a separate character that isn't a combining mark.
_MARKS = r"[\p{M}ﾞﾟ]"
_CLUSTER = regex.compile(rf"(?s).{_MARKS}{{0,8}}")
_HAS_MARK = regex.compile(_MARKS)
_INVISIBLE = regex.compile(r"(?![\n\t\r])[\p{Default_Ignorable_Code_Point}\p{Cc}\p{Cs}]")


def fold(text: str) -> str:
    """The text as search and word lists compare it, so that 噁心 finds 恶心."""
    return fold_aligned(text, simplify=True).text


def fold_aligned(text: str, *, simplify: bool) -> Aligned:
    if not _HAS_MARK.search(text):
        pieces = [_fold_cluster(character, simplify) for character in text]
        folded = "".join(pieces)
        if len(folded) == len(text) and all(pieces):
            return Aligned(folded, range(len(text)), range(1, len(text) + 1))
    pieces = []
    starts: list[int] = []
    ends: list[int] = []
    for cluster in _CLUSTER.finditer(text):
        piece = _fold_cluster(cluster[0], simplify)
        pieces.append(piece)
        starts += [cluster.start()] * len(piece)
        ends += [cluster.end()] * len(piece)
    return Aligned("".join(pieces), starts, ends)


@lru_cache(maxsize=1 << 16)
def _fold_cluster(cluster: str, simplify: bool) -> str:
    folded = unicodedata.normalize("NFKC", _INVISIBLE.sub("", cluster)).lower().replace("’", "'")
    return zh.simplify(folded) if simplify and not folded.isascii() else folded

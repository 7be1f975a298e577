"""Makes the copy of a message that models and searches read, with offsets back into the original."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from string import ascii_lowercase

import regex

from engine.text.lang import zh

Span = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Aligned:
    """Holds a changed text with its offsets into the original.

    Character `i` of `text` stands for `original[starts[i]:ends[i]]`.
    """

    text: str
    starts: Sequence[int]
    ends: Sequence[int]

    def original(self, start: int, end: int) -> Span:
        """Return the span of the original that a span of this text stands for."""
        return self.starts[start], self.ends[end - 1]

    def replace(self, spans: Iterable[Span], filler: str = "") -> "Aligned":
        """Put `filler`, at most one character, in place of each span. The spans come in order."""
        pieces: list[str] = []
        starts: list[int] = []
        ends: list[int] = []
        position = 0
        for start, end in spans:
            pieces += self.text[position:start], filler
            starts += self.starts[position : start + len(filler)]
            ends += self.ends[position : start + len(filler)]
            position = end
        if not pieces:
            return self
        return Aligned(
            "".join(pieces) + self.text[position:],
            [*starts, *self.starts[position:]],
            [*ends, *self.ends[position:]],
        )


# Half-width kana carry their voicing in a separate character that isn't a combining mark.
_MARKS = r"[\p{M}ﾞﾟ]"
_CLUSTER = regex.compile(rf"(?s).{_MARKS}{{0,8}}")
_HAS_MARK = regex.compile(_MARKS)
_INVISIBLE = regex.compile(r"(?![\n\t\r])[\p{Default_Ignorable_Code_Point}\p{Cc}\p{Cs}]")
# "Fancy text" keyboards use letters that NFKC leaves alone: small capitals, and white on black. Their strokes
# through and under letters are dropped.
_FANCY = str.maketrans(
    "ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘꞯʀꜱᴛᴜᴠᴡʏᴢғǫ"
    + "".join(chr(first + at) for first in (0x1F150, 0x1F170) for at in range(26)),
    ascii_lowercase.replace("x", "") + "fq" + 2 * ascii_lowercase,
    "".join(map(chr, range(0x332, 0x339))),
)


def fold(text: str) -> str:
    """Return the text as search and word lists compare it, so that 噁心 finds 恶心."""
    return fold_aligned(text, simplify=True).text


def fold_aligned(text: str, *, simplify: bool) -> Aligned:
    """Fold case, width and fancy letters, keeping offsets. `simplify` also makes Chinese Simplified."""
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
    folded = (
        unicodedata.normalize("NFKC", _INVISIBLE.sub("", cluster)).lower().replace("’", "'").translate(_FANCY)
    )
    return zh.simplify(folded) if simplify and not folded.isascii() else folded


_LATIN_WORD = regex.compile(r"([\p{Latin}0-9]+) *")
WORD_START, WORD_END = "\x02", "\x03"


def searchable(text: str) -> str:
    """Return folded text with each Latin word between markers, so that "rat" is not found in "rather"."""
    return _LATIN_WORD.sub(rf"{WORD_START}\1{WORD_END}", fold(text).replace("'", ""))


HAN = r"[\p{Han}\p{Bopomofo}]"
KANA = r"[\p{Hiragana}\p{Katakana}]"
CJK = r"[\p{Han}\p{Bopomofo}\p{Hiragana}\p{Katakana}ー]"


_LINK_OR_TAG = regex.compile(
    r"(?:https?://|www\.)[!-~]*"
    r"|</?(?:a|b|br|div|em|font|i|img|p|span|strong|u)(?:\s+[a-z-]+=[^<>]{0,500})?\s*/?>"
)
# What WhatsApp writes and nobody typed: a poll's frame, and the digits that stand for a mentioned person.
_POLL = regex.compile(r"(?s)poll:\s*\n.*\noption: ")
_POLL_FRAME = regex.compile(r"(?m)\Apoll:\s*|^option: | \(\d+ votes?\)(?=\r?$)")
_MENTIONED_NUMBER = regex.compile(r"(?<![a-z0-9])@\K\+?[1-9]\d{7,14}(?!\d)")
_ELONGATION = regex.compile(r"([^\d\s])\1\K\1+")
_SPACED_LETTERS = regex.compile(r"(?<![\w'])\p{Latin}([ .*_/-])\p{Latin}(?:\1\p{Latin})+(?![\w'])")
_CJK_SPACER = regex.compile(
    rf"(?<={CJK})[.*_/|·・-](?={CJK})|(?<=(?<!{CJK}){CJK}) (?={CJK}(?!{CJK}))",
)
# "u r a" and "t k v" are three words each, where "f a t" and "n g u" are one.
_ONE_LETTER_WORDS = set("abceikmnrtuvyàạởơừý")


def clean(text: str, language: str) -> Aligned:
    """Return the text as a model reads it: folded, and without links, an app's own words or disguising gaps."""
    cleaned = fold_aligned(text, simplify=language != "ja")
    if _POLL.match(cleaned.text):
        cleaned = cleaned.replace(match.span() for match in _POLL_FRAME.finditer(cleaned.text))
    cleaned = cleaned.replace((link.span() for link in _LINK_OR_TAG.finditer(cleaned.text)), " ")
    cleaned = cleaned.replace(_letter_spacers(cleaned.text))
    for noise in (_MENTIONED_NUMBER, _CJK_SPACER, _ELONGATION):
        cleaned = cleaned.replace(match.span() for match in noise.finditer(cleaned.text))
    return cleaned


def _letter_spacers(text: str) -> Iterator[Span]:
    for match in _SPACED_LETTERS.finditer(text):
        if match[1] != " " or not set(match[0][::2]) <= _ONE_LETTER_WORDS:
            yield from ((gap, gap + 1) for gap in range(match.start() + 1, match.end(), 2))

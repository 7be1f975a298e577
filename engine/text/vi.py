"""Vietnamese, with or without its accents. A word here is a syllable, as the spelling has it."""

import unicodedata
from collections.abc import Sequence

import regex

_OWN_LETTER = regex.compile("[ơưđăĩũ\u1ea0-\u1ef9]")
_SYLLABLE = regex.compile(
    r"(?:ngh?|[ckpt]h|nh|tr|g[hi]|qu|[bcdghklmnrstvx])?"
    r"(?:[ou]?(?:a[ioy]?|e[ou]?)|au|ieu?|u?y[ae]?u?|i[au]?|oi?|uo[iu]?|u[iu]?)"
    r"(?:ng|nh|ch|[cmnpt])?"
)
# Frequent without accents or in teencode, and no English word.
_COMMON = frozenset(
    """anh biet bon chua cho chi chu cung cua dang dau dc di dm dung duoc gi giup hoc hok khong ko lai lam luon
    minh mn moi mot muon nao nay ngu nguoi nha nhe nhi nhu nhung nua oi phai qua roi sao tao thang thi
    thoi toi trong vai vay vcl vl voi xau""".split()  # noqa: SIM905
)


def strip_accents(text: str) -> str:
    letters = unicodedata.normalize("NFD", text.replace("đ", "d").replace("Đ", "D"))
    return unicodedata.normalize("NFC", regex.sub("[\u0300-\u036f]", "", letters))


def is_syllable(bare: str) -> bool:
    """Whether standard spelling allows this lower-case word, given without its accents."""
    return bool(_SYLLABLE.fullmatch(bare))


def likeness(words: Sequence[str]) -> float:
    """The share of folded words that speak for Vietnamese, or 0 when many can't be its syllables."""
    plain = strip_accents(" ".join(words)).split(" ")
    possible = sum(len(word) <= 2 or word in _COMMON or bool(_SYLLABLE.fullmatch(word)) for word in plain)
    if possible < 0.66 * len(words):
        return 0.0
    pairs = zip(words, plain, strict=True)
    return sum(bare in _COMMON or bool(_OWN_LETTER.search(word)) for word, bare in pairs) / len(words)

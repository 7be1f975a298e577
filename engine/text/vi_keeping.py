"""What a Vietnamese normaliser must leave alone: other languages, names and units."""

from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import groupby
from typing import Literal

import regex

from engine.text import en, vi
from engine.text.vi_tokens import Token, destretched

_OTHER_SCRIPT = regex.compile(r"(?V1)[\p{L}--\p{Latin}--\p{Common}]")
_OWN_LETTER = regex.compile("[đơư\u1ea0-\u1ef9]")
# Syllables that French, Spanish, Portuguese or Italian spell in the same way.
_SHARED = regex.compile(
    r"[a-z]*[àáéèêíìóòôúùã]|[a-z]*[éèê][mnt]|[nmps]ão|aún|[tm]ío|[dmt]ía|[mt]oi|bon|di|oi|qua"
)
_TYPICAL = regex.compile("^(?:ng|nh|kh|x)|uo[cint]|[iy]e[cptu]|[iy]eng|nh$|oa[in]")
_VOWELLESS = regex.compile("[b-dđf-hj-np-tv-xz]{1,5}")
_LAUGH = regex.compile("(?:[hk][aeio])+[hk]?|ok")
_SENTENCE_END = regex.compile(r"[.!?…]")
_UNITS = frozenset(["cm", "g", "gb", "k", "kb", "kg", "km", "l", "m", "mb", "ml", "mm", "s"])
# As they are typed without accents, where many are also words: Minh, Dung, Trang.
_NAMES = frozenset(map(vi.strip_accents, vi.NAMES))

Sign = Literal["vietnamese", "maybe vietnamese", "syllable", "english", "maybe english", "foreign", "none"]

_FOR_VIETNAMESE: dict[Sign, float] = {
    "vietnamese": 3,
    "maybe vietnamese": 1,
    "syllable": 0.25,
    "none": 0,
    "maybe english": -0.5,
    "foreign": -1,
    "english": -2,
}


def open_to_change(tokens: Sequence[Token], names: Collection[str] = ()) -> list[int]:
    """The places of the words that may be respelled. `names` are further ones to keep, in lower case."""
    signs = [_sign(token.form, token.is_word) for token in tokens]
    if not _is_vietnamese(signs):
        return []
    english = _english_places(tokens, signs) if "english" in signs or "foreign" in signs else ()
    return [
        place
        for place, (_, _, form, is_word) in enumerate(tokens)
        if is_word
        and place not in english
        and form.lower() not in names
        and not (form[0].isupper() and _is_name(tokens, place))
        and not (form in _UNITS and place and tokens[place - 1].form[-1].isdigit())
    ]


@lru_cache(maxsize=1 << 16)
def _sign(form: str, is_word: bool) -> Sign:
    """What one token says of its line's language."""
    word = form.lower()
    if not is_word:
        return "foreign" if _OTHER_SCRIPT.match(word) or (word[0].isalpha() and "'" in word) else "none"
    if en.likeness([word]) or word in ("i", "am"):
        return "maybe english" if vi.is_syllable(word) else "english"
    short = destretched(word)
    bare = vi.strip_accents(short)
    syllable = vi.is_syllable(bare)
    if syllable and _SHARED.fullmatch(short):
        return "maybe vietnamese"
    if _OWN_LETTER.search(short) or (syllable and bare != short) or (word == short and vi.likeness([word])):
        return "vietnamese"
    if _VOWELLESS.fullmatch(short):
        return "maybe vietnamese" if len(word) < 3 and not form.isupper() else "none"
    if syllable:
        return "maybe vietnamese" if _TYPICAL.search(short) else "syllable"
    return "none" if _LAUGH.fullmatch(short) or form != word else "foreign"


def _is_vietnamese(signs: list[Sign]) -> bool:
    """Chat lines are too short and slangy for a statistical identifier. In doubt, a line is left alone."""
    weight = sum(map(_FOR_VIETNAMESE.__getitem__, signs))
    if "vietnamese" in signs:
        return weight > 0
    return weight > 1 and "maybe vietnamese" in signs and not {"english", "foreign"}.intersection(signs)


def _english_places(tokens: Sequence[Token], signs: Sequence[Sign]) -> set[int]:
    """Runs of unaccented words that are plainly English, as in: nó bảo I am a loser."""
    places: set[int] = set()
    plain = [
        token.is_word and token.form.isascii() and sign != "vietnamese"
        for token, sign in zip(tokens, signs, strict=True)
    ]
    for is_plain, group in groupby(range(len(tokens)), plain.__getitem__):
        run = list(group)
        own = [signs[place] for place in run if is_plain and _FOR_VIETNAMESE[signs[place]] < 0]
        if len(own) > (1 if "english" in own else 2) and set(own) != {"maybe english"}:
            places.update(run)
    return places


def _is_name(tokens: Sequence[Token], place: int) -> bool:
    """A capitalised word inside a sentence; at its start, one before another such, or a common name."""
    form = tokens[place].form
    if not _is_capitalised(form):
        return False
    if place and not _SENTENCE_END.search(tokens[place - 1].form):
        return True
    return form.lower() in _NAMES or any(_is_capitalised(one.form) for one in tokens[place + 1 : place + 2])


@lru_cache(maxsize=1 << 14)
def _is_capitalised(form: str) -> bool:
    return form[0].isupper() and not form.isupper() and not _VOWELLESS.fullmatch(form.lower())

"""Finds people whom a thread doesn't list, as it often doesn't the target: by an @, a title or a common name."""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

import regex

from engine.privacy.known_names import EVERYDAY, in_longer_word
from engine.privacy.name_lists import (
    CHINESE_GIVEN,
    CHINESE_SURNAMES,
    ENGLISH_NAMES,
    JAPANESE_GIVEN,
    JAPANESE_SURNAMES,
    OPENING_WORDS,
    PLAIN_GIVEN,
    PLAIN_SURNAMES,
    WORDLIKE_NAMES,
)
from engine.text import Aligned, Span
from engine.text.cleaning import KANA
from engine.text.lang import en, vi

# The patterns are written against folded text.
_CHINESE = regex.compile(
    rf"(?:[{PLAIN_SURNAMES}]\p{{Han}}{{1,2}}?(?<![的是个位些们班学和跟])|[{CHINESE_SURNAMES}][{CHINESE_GIVEN}]{{0,2}})"
    r"(?<![对双地官男女]方|历史|[主前现担]任|[感多谢]谢|[几十百千]万|[一这那上下每]周|[非经通平正]常|[如任为]何|连)"
    r"(?=同学|老师|主任|教官|校长|阿姨|先生|小姐|妈妈|爸爸|学[长姐弟妹]|姓)"
    rf"|(?:[{PLAIN_SURNAMES}]|(?<![一两这那几紧夸主也或允感谢多])[张黄周胡罗梁谢唐许韩叶苏钟江赖洪庄曾何])"
    rf"(?:[{CHINESE_GIVEN}]{{2}}|[xo○〇*][{CHINESE_GIVEN}])(?<!小心|如此|家庭|文明|美丽|思维|小子|子女)"
    rf"|[王李刘陈杨赵吴徐孙郭郑][{CHINESE_GIVEN}](?<![子家小如心然信品语思文依若建英])(?<!国王.|行李.)"
    rf"|(?!豪华|豪杰|欣然|欣悦|文豪|富豪|内涵)(?:[{CHINESE_GIVEN}阿](?<![大人国]家)[{PLAIN_GIVEN}]|[{PLAIN_GIVEN}][{CHINESE_GIVEN}])"
)
_JAPANESE = regex.compile(
    rf"(?:{'|'.join(JAPANESE_SURNAMES)})(?![県县市区町駅])(?: ?[{JAPANESE_GIVEN}]{{1,3}})?"
    r"|(?:(?<![おご])\p{Han}{1,3}(?<![皆母父兄姉赤客奥娘屋者猫犬员達达供孫孙嫁]|旦那|担任|[彼贵]女)|[\p{Katakana}ー]{2,8})"
    rf"(?=ちゃん(?!と)|(?<=[{JAPANESE_GIVEN}\p{{Katakana}}])ちゃん|さん|くん(?!な(?![らんの]))|先辈)"
    r"|(?![はがをにのとへ]..[ちく])\p{Hiragana}{2,3}(?<![ばじにねかと][あいえう]|あか|おっ|わん|ねこ)"
    r"(?=ちゃん(?!と)|くん(?![だでじかなやの]))"
)
_VIETNAMESE_IN_FULL = regex.compile(
    r"\b(?:nguy[ễe]n|tr[ầa]n|l[êe]|ph[ạa]m|ho[àa]ng|hu[ỳy]nh|phan|v[ũu]|võ|đặng|b[ùu]i|đỗ|ng[ôo])(?: \L<names>\b){2,3}",
    names=[*vi.NAMES, *map(vi.strip_accents, vi.NAMES)],
)
_HAS_KANA = regex.compile(KANA)
_WORD = regex.compile(r"(?<![\p{Latin}\d])\p{Latin}+(?![\p{Latin}\d])")
_SENTENCE_BREAK = regex.compile(r"[.!?:\n\"“]")

_TITLES = frozenset(["mr", "mrs"])
# Also everyday words, so only a capital makes a name of what follows.
_WORDLIKE_TITLES = frozenset(["ms", "miss", "dr", "coach", "thầy", "cô", "thằng", "bạn", "chị"])
_FAMILIAR = frozenset(["con", "thằng", "nhỏ"])
_LONGEST_NAME = 4


class _Word(NamedTuple):
    """`gap` is what parts it from the word before, and counts as a full stop at the start of the text."""

    start: int
    end: int
    form: str
    gap: str
    capitalised: bool


def find_strangers(text: str, folded: Aligned) -> Iterator[Span]:
    """Spans of `folded`, which is the text's folded copy. They may overlap."""
    # Many Japanese family names are words in Chinese.
    for pattern in (_CHINESE, _VIETNAMESE_IN_FULL, *[_JAPANESE] * bool(_HAS_KANA.search(folded.text))):
        yield from (match.span() for match in pattern.finditer(folded.text))
    words = list(_words(text, folded))
    for at, word in enumerate(words):
        rest = _rest_of_name(words[at + 1 : at + _LONGEST_NAME])
        before = words[at - 1].form if at and word.gap in (" ", ". ", ".") else ""
        if _opens_a_name(word, before, rest) and not in_longer_word(folded.text, word.start, word.end):
            yield word.start, (rest[-1] if rest else word).end


def _words(text: str, folded: Aligned) -> Iterator[_Word]:
    end = 0
    for match in _WORD.finditer(folded.text):
        written = text[slice(*folded.original(*match.span()))]
        gap = folded.text[end : match.start()] if end else "."
        end = match.end()
        yield _Word(match.start(), end, match[0], gap, written[0].isupper() and not written.isupper())


def _rest_of_name(following: Sequence[_Word]) -> list[_Word]:
    return list(
        takewhile(
            lambda word: word.capitalised and word.gap in (" ", "-") and not _is_common(word), following
        )
    )


def _opens_a_name(word: _Word, before: str, rest: Sequence[_Word]) -> bool:
    form = word.form
    if before in _TITLES or (before in _WORDLIKE_TITLES and word.capitalised and word.gap == " "):
        return not _is_common(word)
    if form in ENGLISH_NAMES and form not in WORDLIKE_NAMES:
        return True
    if form in vi.NAMES and before in _FAMILIAR and word.gap == " ":
        return True
    if not (word.capitalised and (form in WORDLIKE_NAMES or form in vi.NAMES)):
        return False
    if form in EVERYDAY:
        return bool(rest) and rest[0].form in vi.NAMES
    return bool(rest) or form not in OPENING_WORDS or not _SENTENCE_BREAK.search(word.gap)


def _is_common(word: _Word) -> bool:
    return bool(en.likeness([word.form]))

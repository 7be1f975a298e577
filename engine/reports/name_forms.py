"""The ways in which people shorten and respell a name."""

from collections.abc import Iterator
from itertools import pairwise

import regex

from engine.reports.name_lists import CHINESE_SURNAMES, JAPANESE_SURNAMES, NICKNAMES
from engine.text import fold
from engine.text.vi import strip_accents

_SURNAME_INITIALS = {*CHINESE_SURNAMES, *"森原", *(surname[0] for surname in JAPANESE_SURNAMES)}

_PART = regex.compile(
    r"\p{Han}[\p{Han}ヶノ]*|[\p{Hiragana}ー]+|[\p{Katakana}ーｰﾞﾟ]+|\p{Lu}?[\p{Ll}\p{M}]+|[\p{L}\p{M}]+?(?!\p{Lu})"
    r"(?<!\p{Lo})|\p{Lo}[\p{Lo}\p{M}]*"
)
_TITLE = regex.compile(
    r"(?<=.)(?:ちゃん|くん|さん|先輩|先生|同[學学]|老[師师]|の?ママ|の?パパ|的?[媽妈爸]{2})"
)
_BRACKETS = regex.compile(r"[\p{Ps}\p{Pe}|/]")
_UNDECORATED = regex.compile(r"[\p{L}\p{N}](?:.*[\p{L}\p{N}]\p{M}*)?")
_HAN = regex.compile(r"\p{Han}+")
_WRITTEN_AS_A_NAME = regex.compile(r"\p{Lu}[\p{Ll}\p{M}']+(?:[ -]\p{Lu}[\p{Ll}\p{M}']+){1,3}")
_NO_NAME = frozenset(
    """the of and you your is it in on at for not am are me we im its mr mrs ms miss dr user deleted account
    unknown official anonymous person school 学校 com net org www""".split()  # noqa: SIM905
)


# Characters of a phrase, which is no name to cut up, and the words that a pet name would collide with.
_GRAMMAR = regex.compile("[的了是不我你他她们吗呢什么这那很在吃个没要]")
_WORDS = regex.compile(
    "小[心时学说孩子人姐]|[小大老表学][哥姐]|阿姨|匿名|明明|天天|常常|好好|谢谢|哈哈|人人|[妈爸哥姐弟妹]{2}"
)


def forms(name: str, *, in_crowd: bool) -> Iterator[str]:
    """The name, a nickname in brackets after it, and what each is shortened to.

    A crowd's screen names hold every common word, so there only what looks like a real name is taken apart.
    """
    yield name
    for piece in _BRACKETS.split(name):
        if bare := _UNDECORATED.search(piece):
            yield from _short_forms(bare[0], in_crowd)


def _short_forms(name: str, in_crowd: bool) -> Iterator[str]:
    if len(name) > 1 and not name.isdigit():
        yield name
    parts = _PART.findall(_TITLE.sub(" ", name))
    if in_crowd and not _looks_real(name, parts):
        return
    words = [part for part in parts if strip_accents(fold(part)) not in _NO_NAME]
    for word in words:
        if _HAN.fullmatch(word):
            yield word
            yield from (form for form in _han_forms(word) if not _WORDS.fullmatch(fold(form)))
            if not in_crowd:
                yield from _pinyin_forms(fold(word))
        elif len(word) > 1:
            yield word
            yield from NICKNAMES.get(fold(word), ())
    if 1 < len(parts) <= 5:
        # Run together, as in a hashtag or a file name, in either order and without the middle name.
        yield from map("".join, (parts, parts[::-1], *pairwise(parts), (parts[0], parts[-1])))


def _looks_real(name: str, parts: list[str]) -> bool:
    if _WRITTEN_AS_A_NAME.fullmatch(name):
        return True
    letters = "".join(parts)
    return len(letters) <= 4 and bool(_HAN.fullmatch(letters)) and fold(letters[0]) in _SURNAME_INITIALS


def _han_forms(name: str) -> Iterator[str]:
    if _GRAMMAR.search(fold(name)):
        return
    if 3 <= len(name) <= 5:
        # A given name and a family name, wherever Chinese or Japanese would cut them.
        yield from (name[:2], name[-2:])
        if len(name) == 5:
            yield from (name[:3], name[-3:])
    if 2 <= len(name) <= 3:
        last = name[-1]
        yield from (f"小{last}", f"阿{last}")
        yield from (last + ending for ending in (last, "哥", "姐", "ちゃん", "くん", "さん"))
    if len(name) <= 3 and fold(first := name[0]) in CHINESE_SURNAMES:
        yield from (f"小{first}", f"老{first}", f"姓{first}", f"{first}同学", f"{first}某")
        if len(name) == 3:
            yield from (first + mask + name[2] for mask in "xo○〇*某")


def _pinyin_forms(name: str) -> Iterator[str]:
    """刘子涵 gives Liu Zihan, Zi-han and lzh."""
    if len(name) not in (2, 3) or name[0] not in CHINESE_SURNAMES or _GRAMMAR.search(name):
        return
    from pypinyin import lazy_pinyin

    family, *given = lazy_pinyin(name)
    for whole in {gap.join(given) for gap in ("", " ", "-")}:
        yield from (family + whole, f"{family} {whole}", f"{whole} {family}")
        if len(given) == 2:
            yield whole
    if len(given) == 2:
        yield family[0] + given[0][0] + given[1][0]

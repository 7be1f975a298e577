"""The ways in which people shorten and respell a name."""

from collections.abc import Iterator

import regex

from engine.text import fold
from engine.text.vi import strip_accents

# Both are Simplified, as folded text is.
CHINESE_SURNAMES = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林高罗郑梁谢宋唐许邓韩冯曹彭曾萧肖田董潘袁蔡蒋余于杜叶程魏苏吕丁任卢"
    "姚沈钟锺姜崔谭陆范汪廖石金韦贾夏傅方邹熊白孟秦邱侯江尹薛阎段雷龙黎史陶贺毛郝顾龚邵万钱戴严莫孔常汤赖武"
    "康施洪庄简游詹颜柯翁温纪连欧卓涂古阮"
)
_SURNAME_INITIALS = CHINESE_SURNAMES + "佐铃伊渡山中加吉松井木斋清森池桥阿前藤冈长村近坂远青西福三原竹"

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
    unknown official com net org www""".split()  # noqa: SIM905
)


# Characters of a phrase, which is no name to cut up, and the words that a pet name would collide with.
_GRAMMAR = regex.compile("[的了是不我你他她们吗呢什么这那很在吃个没要]")
_WORDS = regex.compile("小[心时学说孩子人姐]|阿姨|明明|天天|常常|好好|谢谢|哈哈|人人|[妈爸哥姐弟妹]{2}")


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
        elif len(word) > 1:
            yield word
    if 1 < len(parts) <= 4:
        # Run together, as in a hashtag or a file name, in either order and without the middle name.
        yield from map("".join, (parts, parts[::-1], parts[-2:], parts[:2], (parts[0], parts[-1])))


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
        yield from (f"小{last}", f"阿{last}", last * 2, f"{last}ちゃん", f"{last}くん", f"{last}さん")
        if fold(name[0]) in CHINESE_SURNAMES:
            yield from (f"小{name[0]}", f"老{name[0]}", f"姓{name[0]}", f"{name[0]}同学", f"{name[0]}某")

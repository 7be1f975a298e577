"""Recognises Vietnamese with or without its accents, and cuts it into the tokens that normalisers read."""

import unicodedata
from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import groupby
from typing import Literal, NamedTuple

import regex

from engine.text.lang import en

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
# Common family and given names. Many are also words.
NAMES = frozenset(
    """an ân anh ánh bách bạch bảo bích bình bùi cẩm cao châu chi chí chiến chinh chính công cúc cường đại
    dân đan đặng đăng danh đào đạt diễm diệp diệu đinh định đỗ đoàn đông đức dung dũng dương duy duyên gia
    giang hà hạ hải hân hằng hạnh hào hảo hậu hiền hiển hiệp hiếu hồ hoa hoà hòa hoài hoàn hoàng hồng huệ
    hùng hưng hương hường hữu huy huyền huỳnh kha khải khang khanh khánh khoa khôi kiên kiệt kiều kim lam
    lâm lan lân lê lệ liên linh loan lộc lợi long luân lương lưu ly lý mai mạnh minh my mỹ nam nga ngân nghi
    nghĩa ngô ngọc nguyên nguyễn nguyệt nhàn nhân nhật nhi như nhung ninh oanh phạm phan phát phi phong phú
    phúc phùng phụng phước phương phượng quân quang quốc quý quyên quyền quỳnh sang sinh sơn tài tâm tân tấn
    thạch thái thắng thanh thành thảo thi thị thiên thiện thịnh thọ thơ thu thư thuận thục thương thúy thuý
    thùy thuỳ thủy thuỷ tiên tiến tín tình toàn trà trâm trần trân trang trí triệu trinh trịnh trọng trúc
    trung trương trường tú tuấn tùng tường tuyên tuyền tuyết uyên văn vân vi việt vinh vĩnh võ vũ vương vy
    xuân yên yến""".split()  # noqa: SIM905
)
_ACCENT = regex.compile("[\u0300-\u036f]")


def strip_accents(text: str) -> str:
    """Return the text without its accents, and with d for đ."""
    letters = unicodedata.normalize("NFD", text.replace("đ", "d").replace("Đ", "D"))
    return unicodedata.normalize("NFC", _ACCENT.sub("", letters))


def is_syllable(bare: str) -> bool:
    """Return whether standard spelling allows this lower-case word, given without its accents."""
    return bool(_SYLLABLE.fullmatch(bare))


def likeness(words: Sequence[str]) -> float:
    """Return the share of these folded words that point to Vietnamese, or 0 if many can't be its syllables."""
    plain = strip_accents(" ".join(words)).split(" ")
    possible = sum(len(word) <= 2 or word in _COMMON or bool(_SYLLABLE.fullmatch(word)) for word in plain)
    if possible < 0.66 * len(words):
        return 0.0
    pairs = zip(words, plain, strict=True)
    return sum(bare in _COMMON or bool(_OWN_LETTER.search(word)) for word, bare in pairs) / len(words)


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
_ELONGATION = regex.compile(r"(.)\1+")


class Token(NamedTuple):
    """Holds one token of a Vietnamese line.

    `start` and `end` index the line as it was written; `form` has its accents composed.
    """

    start: int
    end: int
    form: str
    is_word: bool


def tokens_of(line: str) -> list[Token]:
    """Cut a line into tokens.

    Links, addresses, mentions, tags, emoticons, numbers and other scripts are tokens but not words.
    """
    return [Token._make(found.span() + _read(found[0])) for found in _TOKEN.finditer(line)]


@lru_cache(maxsize=1 << 16)
def destretched(word: str) -> str:
    """Return the word with each run of one letter cut to a single letter, so that "quaaa" gives "qua"."""
    return _ELONGATION.sub(r"\1", word)


@lru_cache(maxsize=1 << 16)
def _read(written: str) -> tuple[str, bool]:
    form = unicodedata.normalize("NFC", written)
    return form, len(form) <= _LONGEST_WORD and bool(_WORD.fullmatch(form))


_OTHER_SCRIPT = regex.compile(r"(?V1)[\p{L}--\p{Latin}--\p{Common}]")
_DISTINCTIVE_LETTER = regex.compile("[đơư\u1ea0-\u1ef9]")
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
_NAMES = frozenset(map(strip_accents, NAMES))

LanguageSign = Literal[
    "vietnamese", "maybe vietnamese", "syllable", "english", "maybe english", "foreign", "none"
]

_FOR_VIETNAMESE: dict[LanguageSign, float] = {
    "vietnamese": 3,
    "maybe vietnamese": 1,
    "syllable": 0.25,
    "none": 0,
    "maybe english": -0.5,
    "foreign": -1,
    "english": -2,
}


def open_to_change(tokens: Sequence[Token], names: Collection[str] = ()) -> list[int]:
    """Return the places of the words that may be respelled. `names` are more to keep, in lower case."""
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
def _sign(form: str, is_word: bool) -> LanguageSign:
    """What one token says of its line's language."""
    word = form.lower()
    if not is_word:
        return "foreign" if _OTHER_SCRIPT.match(word) or (word[0].isalpha() and "'" in word) else "none"
    if en.likeness([word]) or word in ("i", "am"):
        return "maybe english" if is_syllable(word) else "english"
    short = destretched(word)
    bare = strip_accents(short)
    syllable = is_syllable(bare)
    if syllable and _SHARED.fullmatch(short):
        return "maybe vietnamese"
    if (
        _DISTINCTIVE_LETTER.search(short)
        or (syllable and bare != short)
        or (word == short and likeness([word]))
    ):
        return "vietnamese"
    if _VOWELLESS.fullmatch(short):
        return "maybe vietnamese" if len(word) < 3 and not form.isupper() else "none"
    if syllable:
        return "maybe vietnamese" if _TYPICAL.search(short) else "syllable"
    return "none" if _LAUGH.fullmatch(short) or form != word else "foreign"


def _is_vietnamese(signs: list[LanguageSign]) -> bool:
    """Chat lines are too short and slangy for a statistical identifier. In doubt, a line is left alone."""
    weight = sum(map(_FOR_VIETNAMESE.__getitem__, signs))
    if "vietnamese" in signs:
        return weight > 0
    return weight > 1 and "maybe vietnamese" in signs and not {"english", "foreign"}.intersection(signs)


def _english_places(tokens: Sequence[Token], signs: Sequence[LanguageSign]) -> set[int]:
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

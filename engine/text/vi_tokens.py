"""A line's tokens, and which of them a Vietnamese normaliser may respell."""

import unicodedata
from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import groupby
from typing import Literal, NamedTuple

import regex

from engine.text import en, vi

_LONGEST_WORD = 30

_TOKEN = regex.compile(
    r"""(?V1x)
    (?i:https?://|www\.)\S*
    | [@\#][\w.]+
    | [\w.+-]{1,64}@[\w-]+\.[\w.-]+
    | [a-zA-Z0-9.-]{1,64}\.(?:com|net|org|vn|edu|gov|io|info|tv|ly|gg|jpe?g|png|gif|pdf|docx?|mp[34])\b\S*
    | [:;=]['"-]?([vVdDpPoOxX3])\1*(?!\w) | (?:T[.-]T|[xX]D+)(?!\w)
    | \d+(?:[.,:/-]\d+)+\w*
    | (?P<word>[\p{Latin}\d_][\p{Latin}\p{M}\d_]*(?:['’*-]+[\p{Latin}\d][\p{Latin}\p{M}\d_]*)*)
    | [^\s\p{Latin}\d:;=@\#]+ | \S
    """
)
_SPELLING = regex.compile(r"[\p{Latin}\d]*\p{Latin}[\p{Latin}\d]*")
_STRETCH = regex.compile(r"(.)\1+")
_OTHER_SCRIPT = regex.compile(r"(?V1)[\p{L}--\p{Latin}--\p{Common}]")
_SENTENCE_END = regex.compile(r"[.!?…\"“(]")
# Short words that French, Spanish, Portuguese or Italian spell with the same accents.
_SHARED = regex.compile(r"[a-z]*[àáéèêíìóòôúùã]|[a-z]*[éèê][mnt]|[nmps]ão|aún|tío|mío|mía|día|tía|moi|toi")
_OWN_LETTER = regex.compile("[đơư\u1ea0-\u1ef9]")
_LAUGH = regex.compile("(?:[hk][aeio])+[hk]?|ok")
_VOWELLESS = regex.compile("[b-df-hj-np-tv-xz]{1,5}")
# Family and given names as they are typed without accents, where many are also words: Minh, Dung, Trang.
_NAMES = frozenset(
    """an anh bach bao bich binh bui cam cao chau chi chien chinh cong cuc cuong dai dan dang danh dao dat diem
    diep dieu dinh do doan dong duc dung duong duy duyen gia giang ha hai han hang hanh hao hau hien hiep hieu ho
    hoa hoai hoan hoang hong hue hung huong huu huy huyen huynh kha khai khang khanh khoa khoi kien kiet kieu kim
    lam lan le lien linh loan loc loi long luan luong luu ly mai manh minh my nam nga ngan nghi nghia ngo ngoc
    nguyen nguyet nhan nhat nhi nhu nhung ninh oanh pham phan phat phi phong phu phuc phung phuoc phuong quan quang
    quoc quy quyen quynh sang sinh son tai tam tan thach thai thang thanh thao thi thien thinh tho thu thuan thuc
    thuong thuy tien tin tinh toan tra tram tran trang tri trieu trinh trong truc trung truong tu tuan tung tuong
    tuyen tuyet uyen van vi viet vinh vo vu vuong vy xuan yen""".split()  # noqa: SIM905
)

Sign = Literal["vietnamese", "maybe vietnamese", "syllable", "english", "maybe english", "foreign", "none"]


class Token(NamedTuple):
    """`start` and `end` index the line as it was written; `form` has its accents composed."""

    start: int
    end: int
    form: str
    is_word: bool


def tokens_of(line: str) -> list[Token]:
    """Links, addresses, mentions, tags, emoticons, numbers and other scripts are tokens but not words."""
    return [
        Token(*found.span(), form, found.lastgroup == "word" and _is_word(form))
        for found in _TOKEN.finditer(line)
        for form in [unicodedata.normalize("NFC", found[0])]
    ]


def open_to_change(tokens: Sequence[Token], names: Collection[str] = ()) -> list[int]:
    """The places of the Vietnamese words that are no names. `names` are further ones, in lower case."""
    signs = [_sign(token.form, token.is_word) for token in tokens]
    if not _is_vietnamese(signs):
        return []
    english = _english_places(tokens, signs) if "english" in signs else ()
    return [
        place
        for place, token in enumerate(tokens)
        if token.is_word
        and place not in english
        and token.form.lower() not in names
        and not (token.form[0].isupper() and _is_name(tokens, place))
    ]


def destretched(word: str) -> str:
    return _STRETCH.sub(r"\1", word)


@lru_cache(maxsize=1 << 16)
def _is_word(form: str) -> bool:
    return len(form) <= _LONGEST_WORD and bool(_SPELLING.fullmatch(form))


@lru_cache(maxsize=1 << 16)
def _sign(form: str, is_word: bool) -> Sign:
    """What one token says of its line's language."""
    word = form.lower()
    if not is_word:
        return "foreign" if _OTHER_SCRIPT.match(word) or (word[0].isalpha() and "'" in word) else "none"
    short = destretched(word)
    bare = vi.strip_accents(short)
    if en.likeness([word]):
        return "maybe english" if vi.is_syllable(word) else "english"
    if _SHARED.fullmatch(short) and vi.is_syllable(bare):
        return "maybe vietnamese"
    if vi.likeness([short]) or _OWN_LETTER.search(short) or (bare != short and vi.is_syllable(bare)):
        return "vietnamese"
    if _VOWELLESS.fullmatch(short) and len(word) < 3:
        return "maybe vietnamese"
    if vi.is_syllable(bare):
        return "syllable"
    return "none" if _VOWELLESS.fullmatch(short) or _LAUGH.fullmatch(short) or form != word else "foreign"


def _is_vietnamese(signs: list[Sign]) -> bool:
    sure, others = signs.count("vietnamese"), signs.count("english") + signs.count("foreign")
    if sure:
        return 3 * sure + signs.count("maybe vietnamese") >= others
    return not others and signs.count("maybe vietnamese") + signs.count("syllable") // 3 > signs.count(
        "maybe english"
    )


def _english_places(tokens: Sequence[Token], signs: Sequence[Sign]) -> set[int]:
    """Runs of unaccented words that are plainly English, as in: nó bảo I am a loser."""
    places: set[int] = set()
    plain = [token.form.isascii() and sign != "vietnamese" for token, sign in zip(tokens, signs, strict=True)]
    for is_plain, group in groupby(range(len(tokens)), plain.__getitem__):
        run = list(group)
        own = [signs[place] for place in run]
        if is_plain and "english" in own and sum(sign.endswith(("english", "foreign")) for sign in own) > 1:
            places.update(run)
    return places


def _is_name(tokens: Sequence[Token], place: int) -> bool:
    """A capitalised word inside a sentence; at its start, one before another such, or a common name."""
    form = tokens[place].form
    if not _is_capitalised(form):
        return False
    if place and (tokens[place - 1].is_word or not _SENTENCE_END.search(tokens[place - 1].form)):
        return True
    return form.lower() in _NAMES or any(_is_capitalised(one.form) for one in tokens[place + 1 : place + 2])


def _is_capitalised(form: str) -> bool:
    return (
        form[0].isupper() and not form.isupper() and not _VOWELLESS.fullmatch(form.lower().replace("đ", "d"))
    )

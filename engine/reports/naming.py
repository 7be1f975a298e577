"""Finds known people's names in a text, in either Chinese script, either kana, with or without accents."""

import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import regex
from ahocorasick_rs import AhoCorasick

from engine.reports.name_forms import forms
from engine.text import Aligned, clean, fold, vi
from engine.text.folding import fold_aligned

# Past this many names a thread is a public crowd, not a group who know each other.
CROWD = 120

# Names that are also everyday words count only with a capital or an @. Hiding the "will" of "I will" would
# give the name away.
EVERYDAY = frozenset(
    """will may can so do he no to be go an my us up an as by or if oh ok one who how why all her him his she
    just big little good bad real love best new day man boy girl baby mom mum dad class team
    ha anh em thi van la co ba con cho chi ban toi tao khong""".split()  # noqa: SIM905
)
# Words that would be common Vietnamese names but for their accents, and often open a sentence.
_UNLIKE_A_NAME = frozenset(
    "ảnh ăn báo chị chỉ đang đừng đúng dùng hả làm lần mãi mình năm nhà thứ thử tuần vẫn vì".split()  # noqa: SIM905
)
# Words that merely hold a name.
_LONGER_WORDS = regex.compile(
    "あい(?:つ|だ|さつ|て)|りんご|ゆうべ|けんか|まいにち|[うあせし]まい|かゆい|はな[いくしすせれんに]|はなかっ|あやま|なおし|さくらんぼ"
    r"|\b(?:(?:ngày|sáng|chiều|tối) mai|thông minh|đạo đức|thư viện|lan truyền|kiệt sức|tiếng (?:anh|việt|trung|nhật)"
    r"|vi[ệe]t nam|hà nội|trung quốc|bao giờ|(?:nó|tao|mày|ai|đã) bảo|bảo vệ|bình (?:thường|luận|tĩnh)|học sinh"
    r"|hạnh phúc|thành (?:công|phố)|quan tâm|trang (?:phục|điểm)|xin lỗi)\b"
)
_LONGEST_WORD = 16

_SPACED_LETTER = regex.compile(r"[\p{Latin}\p{Cyrillic}\p{Greek}]")
_SCRIPTS_WITHOUT_SPACES = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]")
_HAN = regex.compile(r"\p{Han}")
_KATAKANA = regex.compile(r"[\p{Katakana}]+")
_ONE_CHARACTER_WITH_HONORIFIC = regex.compile(r"\p{Han}(?:ちゃん|くん|さん)")
_HONORIFIC = regex.compile("君|様|先輩|先生|同学")


class Mention(NamedTuple):
    start: int
    end: int
    person: str


@dataclass(frozen=True, slots=True)
class _Form:
    """`spelling` is folded, with its accents. `whole` is false for a part of a name."""

    person: str
    spelling: str
    whole: bool


class NameFinder:
    """`names` are pairs of a person's key and one of their names or account ids."""

    def __init__(self, names: Iterable[tuple[str, str]]) -> None:
        pairs = list(dict.fromkeys(names))
        in_crowd = len({person for person, _ in pairs}) > CROWD
        by_key: dict[str, list[_Form]] = {}
        for person, name in pairs:
            for key, spelling, whole in _spellings(name, in_crowd):
                by_key.setdefault(key, []).append(_Form(person, spelling, whole))
        self._forms = list(by_key.values())
        self._matcher = AhoCorasick(list(by_key))

    def find(self, text: str) -> list[Mention]:
        """In order and apart. `person` is empty where several people go by that name."""
        # The cleaned copy has disguises such as "m.e.i" undone, but has lost links and tags.
        copies = {copy.text: copy for copy in (clean(text, "zh"), fold_aligned(text, simplify=True))}
        found = [mention for copy in copies.values() for mention in self._mentions(text, copy)]
        mentions: list[Mention] = []
        for mention in sorted(found, key=lambda each: (each.start, -each.end)):
            if not mentions or mention.end > mentions[-1].end:
                _append(mentions, mention, text)
        return mentions

    def _mentions(self, text: str, folded: Aligned) -> Iterator[Mention]:
        for index, first, last in self._matcher.find_matches_as_indexes(_key(folded.text), overlapping=True):
            start, end = folded.original(first, last)
            name_end = _name_end(folded.text, first, last, _humps(text, start, end))
            if name_end is None or in_longer_word(folded.text, first, last):
                continue
            called = text[start].isupper() or folded.text[first - 1 : first] == "@"
            fitting = [form for form in self._forms[index] if _fits(form, folded.text[first:last], called)]
            if people := {form.person for form in fitting if form.whole} or {form.person for form in fitting}:
                yield Mention(*folded.original(first, name_end), people.pop() if len(people) == 1 else "")


def in_longer_word(folded: str, start: int, end: int) -> bool:
    nearby = _LONGER_WORDS.finditer(folded, max(start - _LONGEST_WORD, 0), end + _LONGEST_WORD)
    return any(word.start() <= start and end <= word.end() and word.span() != (start, end) for word in nearby)


@lru_cache(maxsize=1 << 14)
def _spellings(name: str, in_crowd: bool) -> list[tuple[str, str, bool]]:
    whole = fold(name).strip()
    spellings = {fold(form).strip() for form in forms(name, in_crowd=in_crowd)}
    return [(_key(spelling), spelling, spelling == whole) for spelling in _findable(spellings)]


def _findable(spellings: Iterable[str]) -> Iterator[str]:
    """A lone letter or sign, or a small number, is a name only after an @."""
    for spelling in filter(None, spellings):
        too_short = len(spelling) < 5 if spelling.isdigit() else len(spelling) < 2
        wordless = not any(map(str.isalnum, spelling))
        yield f"@{spelling}" if wordless or (too_short and not _HAN.match(spelling)) else spelling


def _key(folded: str) -> str:
    """Without accents and in hiragana, one character for each."""
    return folded if folded.isascii() else "".join(map(_plain, folded))


@lru_cache(maxsize=1 << 16)
def _plain(character: str) -> str:
    if "ァ" <= character <= "ヶ":
        return chr(ord(character) - 0x60)
    bare = vi.strip_accents(character)
    return bare if len(bare) == 1 else character


def _fits(form: _Form, written: str, called: bool) -> bool:
    """Dũng may be typed "dung", but "đừng" is another word."""
    if written in EVERYDAY:
        return called
    if written.isascii() or " " in written or _SCRIPTS_WITHOUT_SPACES.search(written):
        return True
    if form.spelling.isascii():
        likely = called or len(written) > 4 or not vi.is_syllable(form.spelling)
        return written in vi.NAMES or (likely and written not in _UNLIKE_A_NAME)
    # Hoà and Hòa differ only in where the accent sits, and a capital excuses a missing one.
    typed, own = (set(unicodedata.normalize("NFD", each)) for each in (written, form.spelling))
    return typed == own or (called and typed <= own | {"d"})


def _humps(text: str, start: int, end: int) -> tuple[bool, bool]:
    """Whether a capital parts the match from its neighbours, as in #WeHateMei."""
    return (
        text[start].isupper() and text[start - 1 : start].islower(),
        text[end - 1].islower() and text[end : end + 1].isupper() and text[start].isupper(),
    )


def _name_end(text: str, start: int, end: int, humps: tuple[bool, bool]) -> int | None:
    """Where the name ends in the folded text, or None if the match is part of another word."""
    written, before = text[start:end], text[start - 1 : start]
    if _SCRIPTS_WITHOUT_SPACES.search(written):
        return None if _inside_a_word(text, start, end) else end
    if (written[0].isdigit() and before.isdigit()) or (
        written[-1].isdigit() and text[end : end + 1].isdigit()
    ):
        return None
    is_long = len(written) >= 7
    if _SPACED_LETTER.match(written) and _SPACED_LETTER.match(before) and not (humps[0] or is_long):
        return None
    if humps[1] or not _SPACED_LETTER.match(written[-1]):
        return end
    while len(written) > 2 and text.startswith(written[-1], end):
        end += 1
    # "meis phone" has lost its apostrophe.
    after = end + (len(written) > 2 and text.startswith("s", end))
    return None if _SPACED_LETTER.match(text, after) and not is_long else end


def _inside_a_word(text: str, start: int, end: int) -> bool:
    before, after = text[start - 1 : start], text[end : end + 1]
    if end - start == 1:
        return before != "@" and not _HONORIFIC.match(text, end) and bool(_HAN.search(before + after))
    if _ONE_CHARACTER_WITH_HONORIFIC.fullmatch(text, start, end):
        return bool(_HAN.match(before))
    return bool(
        end - start == 2 and _KATAKANA.fullmatch(text, start, end) and _KATAKANA.search(before + after)
    )


def _append(mentions: list[Mention], new: Mention, text: str) -> None:
    """Overlapping names, and the parts of one name side by side, become one mention."""
    if mentions:
        last = mentions[-1]
        same = last.person == new.person or not (last.person and new.person)
        if new.start < last.end or (same and text[last.end : new.start] in (" ", "　", "_", ".", "-")):
            mentions[-1] = Mention(last.start, new.end, last.person or new.person)
            return
    mentions.append(new)

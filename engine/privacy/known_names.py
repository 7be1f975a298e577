"""Finds known people's names in a text, however they are shortened or respelled."""

import unicodedata
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise, permutations
from typing import NamedTuple

import regex
from ahocorasick_rs import AhoCorasick

from engine.privacy.name_lists import (
    characters,
    common_names,
    given_names,
    is_english_word,
    is_in_dictionary,
    listed,
    short_forms,
)
from engine.privacy.unknown_names.japanese import NICKNAME_ENDINGS, readings
from engine.privacy.unknown_names.vietnamese import is_compound, is_wordlike
from engine.text import Aligned, clean, fold
from engine.text.cleaning import fold_aligned
from engine.text.lang import vi, zh
from engine.text.lang.vi import strip_accents
from engine.threads import OWNER

_CHINESE_SURNAMES = characters("zh", "surnames") + characters("zh", "rarer_surnames")
_SURNAME_INITIALS = {
    *characters("zh", "surnames"),
    *"森原",
    *(fold(name[0]) for name in listed("ja", "surnames")),
}

_PART = regex.compile(
    r"\p{Han}[\p{Han}ヶノ]*|[\p{Hiragana}ー]+|[\p{Katakana}ーｰﾞﾟ]+|\p{Lu}?[\p{Ll}\p{M}]+|[\p{L}\p{M}]+?(?!\p{Lu})"
    r"(?<!\p{Lo})|\p{Lo}[\p{Lo}\p{M}]*"
)
_TITLE = regex.compile(
    r"(?<=.)(?:ちゃん|くん|さん|先輩|先生|同[學学]|老[師师]|の?ママ|の?パパ|的?[媽妈爸]{2})"
)
_BRACKETS = regex.compile(r"[\p{Ps}\p{Pe}|/]")
_UNDECORATED = regex.compile(r"[\p{L}\p{N}](?:.*[\p{L}\p{N}]\p{M}*)?")
_HAN_RUN = regex.compile(r"\p{Han}+")
_WRITTEN_AS_A_NAME = regex.compile(r"\p{Lu}[\p{Ll}\p{M}']+(?:[ -]\p{Lu}[\p{Ll}\p{M}']+){1,3}")
_NO_NAME = frozenset(
    """the of and you your is it in on at for not am are me we im its mr mrs ms miss dr user deleted account
    unknown official anonymous person school 学校 com net org www""".split()  # noqa: SIM905
)


# Characters of a phrase, which is no name to cut up, and the words that a pet name would collide with.
_GRAMMAR = regex.compile("[的了是不我你他她们吗呢什么这那很在吃个没要]")
_WORDS = regex.compile(
    "小[心时学说孩子人姐]|[小大老表学][哥姐]|阿姨|匿名|[胖肥][子仔]|明明|天天|常常|好好|谢谢|哈哈|人人|[妈爸哥姐弟妹]{2}"
)


def _name_forms(name: str, among_many: bool) -> Iterator[str]:
    """Yield the name, a nickname in brackets after it, and what each is shortened to.

    Many screen names hold every common word, so `among_many` only what looks like a real name is taken apart.
    """
    yield name
    for piece in _BRACKETS.split(name):
        if bare := _UNDECORATED.search(piece):
            yield from _short_forms(bare[0], among_many)


def _short_forms(name: str, among_many: bool) -> Iterator[str]:
    if len(name) > 1 and not name.isdigit():
        yield name
    parts = _PART.findall(_TITLE.sub(" ", name))
    if among_many and not _looks_real(name, parts):
        return
    words = [part for part in parts if strip_accents(fold(part)) not in _NO_NAME]
    for word in words:
        if _HAN_RUN.fullmatch(word):
            yield word
            yield from (form for form in _han_forms(word) if not _WORDS.fullmatch(fold(form)))
            if not among_many:
                yield from _pinyin_forms(fold(word))
        elif len(word) > 1:
            yield word
            yield from short_forms().get(fold(word), ())
    if 1 < len(parts) <= 5:
        # Run together, as in a hashtag or a file name, in either order and without the middle name.
        yield from map(" ".join, pairwise(words)) if len(words) > 2 else ()
        yield from map("".join, (parts, parts[::-1], *pairwise(parts), (parts[0], parts[-1])))


def _looks_real(name: str, parts: list[str]) -> bool:
    if _WRITTEN_AS_A_NAME.fullmatch(name):
        return True
    letters = "".join(parts)
    return len(letters) <= 4 and bool(_HAN_RUN.fullmatch(letters)) and fold(letters[0]) in _SURNAME_INITIALS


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
        yield from (last + ending for ending in (last, *"哥姐姊仔宝儿", "ちゃん", "くん", "さん"))
        yield from (form for each in (name[0], last) for form in (f"{each}胖", f"胖{each}", f"肥{each}"))
    if len(name) <= 3 and fold(first := name[0]) in _CHINESE_SURNAMES:
        yield from (f"小{first}", f"老{first}", f"姓{first}", f"{first}同学", f"{first}某")
        if len(name) == 3:
            yield from (first + mask + name[2] for mask in "xo○〇*某")


def _guessed_forms(name: str) -> Iterator[str]:
    """Yield what friends may make of a name. Some are everyday words, so they are matched more warily."""
    parts = _PART.findall(_TITLE.sub(" ", name))
    for part in map(fold, parts[:1]):
        if part.isascii() and len(part) > 3 and not vi.is_syllable(part) and part not in _NO_NAME:
            for stem in (part[:length] for length in range(2, min(len(part), 6))):
                endings = ("y", "ie", "s", "z", f"{stem[-1]}y", f"{stem[-1]}ie") * (stem[-1] not in "aeiouy")
                yield from (stem + ending for ending in ("", *endings))
            yield from (part[start:] for start in range(1, len(part) - 2) if part[start] not in "aeiouy")
    parts = parts[:3]
    # 鈴木健太 may be スズケン.
    stems = {reading[:2] for part in parts for reading in readings(part)}
    yield from map("".join, permutations(stems, 2))
    for part in parts:
        for reading in readings(part) if _HAN.match(part) or part.isascii() else [_key(fold(part))]:
            stem = reading[: 2 + (reading[2:3] in ("ゃ", "ゅ", "ょ"))]
            yield from (
                reading,
                f"{reading}ん",
                stem * 2,
                reading[:3] * 2,
                _LONG_VOWEL.sub("ー", reading),
                *[stem] * (len(reading) > 2 and stem not in listed("ja", "short_words")),
            )
            for start in (reading, stem, reading[:3], f"{reading[0]}っ", f"{reading[0]}ー"):
                yield from (
                    start + ending for ending in (*NICKNAME_ENDINGS, "ちゃん", "くん") if len(start) > 1
                )


def is_everyday_word(name: str) -> bool:
    """Tell whether a name is also a word, so that finding it once says little about its other uses."""
    folded = fold(name)
    if _SCRIPTS_WITHOUT_SPACES.search(folded):
        return name in listed("ja", "common_words") or (
            _HAN.match(name) is not None and zh.frequency(folded) > 1e-6
        )
    if vi.is_syllable(strip_accents(folded)) and folded not in common_names():
        return is_wordlike(folded) or folded not in vi.NAMES
    return is_english_word(folded) and folded not in common_names()


def used_as_names(names: Iterable[str], text: str) -> set[str]:
    """Return the parts of these names that a short text holds.

    Screen names hold every common word, so a part that is a word counts only if people bear it and it has a capital.
    """
    plain, used = _key(fold(text)), set()
    words = {_key(fold(word)): word for word in sorted(_PART.findall(text), reverse=True)}
    by_word, by_piece, pieces = _parts_of("\n".join(names))
    for piece in pieces.find_matches_as_strings(plain, overlapping=True):
        if not is_everyday_word(piece):
            used |= by_piece[piece]
    for key, word in words.items():
        for part in by_word.get(key, ()) if key not in _NO_NAME else ():
            is_borne = key in given_names() or fold(part) in vi.NAMES
            if not is_everyday_word(part) or (is_borne and word[0].isupper()):
                used.add(part)
    return used


# A page asks several times about the same names, which are those of a whole workspace.
@lru_cache(maxsize=1)
def _parts_of(names: str) -> tuple[dict[str, set[str]], dict[str, set[str]], AhoCorasick]:
    """Index names' parts by their word or, in scripts without spaces, by pieces. The matcher finds those pieces."""
    by_word: dict[str, set[str]] = {}
    by_piece: dict[str, set[str]] = {}
    for part in {part for part in _PART.findall(names) if len(part) > 1}:
        key = part.lower() if part.isascii() else _key(fold(part))
        if not _SCRIPTS_WITHOUT_SPACES.match(part):
            by_word.setdefault(key, set()).add(part)
        elif key:
            for piece in (key[:2], key[-2:]) if _HAN.match(part) and len(part) <= 5 else (key,):
                by_piece.setdefault(piece, set()).add(part)
    return by_word, by_piece, AhoCorasick(list(by_piece))


def _pinyin_forms(name: str) -> Iterator[str]:
    """Yield a Chinese name's romanisations: 刘子涵 gives Liu Zihan, Zi-han and lzh."""
    if len(name) not in (2, 3) or name[0] not in _CHINESE_SURNAMES or _GRAMMAR.search(name):
        return
    from pypinyin import lazy_pinyin

    family, *given = lazy_pinyin(name)
    for whole in {gap.join(given) for gap in ("", " ", "-")}:
        yield from (family + whole, f"{family} {whole}", f"{whole} {family}")
        if len(given) == 2:
            yield whole
    if len(given) == 2:
        yield family[0] + given[0][0] + given[1][0]


# Past this many people, taking every screen name apart would hide most common words. It is a size limit, and
# no test for a crowd: a small crowd's names are taken apart like a chat's, which hides more.
MOST_PEOPLE_TAKEN_APART = 120

# Names that are also everyday words count only with a capital or an @. Hiding the "will" of "I will" would
# give the name away.
_EVERYDAY = frozenset(
    """will may can so do he no to be go an my us up an as by or if oh ok one who how why all her him his she
    just big little good bad real love best new day man boy girl baby mom mum dad class team
    ha anh em thi van la co ba con cho chi ban toi tao khong""".split()  # noqa: SIM905
)
_TWO_LETTER_WORDS = frozenset("ad ah am at ex ha hi in is it ma me of on ow pa re um we".split())  # noqa: SIM905
# Words that would be common Vietnamese names but for their accents, and often open a sentence.
_UNLIKE_A_NAME = frozenset(
    "ảnh ăn báo chị chỉ đang đừng đúng dùng hả làm lần mãi mình năm nhà thứ thử tuần vẫn vì".split()  # noqa: SIM905
)
# Words that merely hold a name.
_LONGER_WORDS = regex.compile(
    "あい(?:つ|だ|さつ|て)|りんご|ゆうべ|けんか|まいにち|[うあせし]まい|かゆい|はな[いくしすせれんに]|はなかっ|あやま|なおし|さくらんぼ"
)
_SYLLABLE_BEFORE, _SYLLABLE_AFTER = (
    regex.compile(r"(?r)(\p{Latin}{1,7}) "),
    regex.compile(r" (\p{Latin}{1,7})"),
)
_LONGEST_WORD = 16

_SPACED_LETTER = regex.compile(r"[\p{Latin}\p{Cyrillic}\p{Greek}]")
_SCRIPTS_WITHOUT_SPACES = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]")
_HAN = regex.compile(r"\p{Han}")
_KATAKANA = regex.compile(r"[\p{Katakana}]+")
_ONE_CHARACTER_WITH_HONORIFIC = regex.compile(r"\p{Han}(?:ちゃん|くん|さん)")
_KANA_NAME = regex.compile(r"(?<=^|\P{Hiragana}|[はがもとに])(?<!\p{Han})")
_AFTER_A_KANA_NAME = regex.compile(r"[はがもとにのを]|って|だ[っけ]|[くさ]ん|ちゃん|\P{Hiragana}|$")
_VERB = regex.compile(r"(?:'s|,| (?:is|was|has|said|says|did|you|u))\b")
_LONG_VOWEL = regex.compile("(?<=.)う")
_SENTENCE_START = regex.compile(r"(?r)(?:^|[.!?\n])\s{0,3}")
_HONORIFIC = regex.compile("君|様|先輩|先生|同学")


class Mention(NamedTuple):
    """A span of a text that names a person."""

    start: int
    end: int
    person: str


@dataclass(frozen=True, slots=True)
class _Form:
    """One way to write a person's name. `spelling` is folded, and `whole` is false for a part of a name."""

    person: str
    spelling: str
    whole: bool
    guessed: bool


class NameFinder:
    """Finds people in texts. `names` are pairs of a person's key and one of their names or account ids.

    The people in `chosen` were named by a worker, so their names are found even where they are everyday words.
    """

    def __init__(self, names: Iterable[tuple[str, str]], *, chosen: Collection[str] = ()) -> None:
        pairs = [pair for pair in dict.fromkeys(names) if pair[1] != OWNER]
        self._chosen = set(chosen)
        among_many = len({person or name for person, name in pairs}) > MOST_PEOPLE_TAKEN_APART
        by_key: dict[str, list[_Form]] = {}
        for person, name in pairs:
            for key, spelling, whole, guessed in _spellings(name, among_many):
                by_key.setdefault(key, []).append(_Form(person, spelling, whole, guessed))
        self._forms = list(by_key.values())
        self._matcher = AhoCorasick(list(by_key))

    def find(self, text: str) -> list[Mention]:
        """Return a text's mentions in order. `person` is empty where several people go by that name."""
        if not self._forms:
            return []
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
            forms, written = self._forms[index], folded.text[first:last]
            if chosen := [
                one.person
                for one in forms
                if one.person in self._chosen and one.whole and one.spelling == written
            ]:
                if name_end is not None or (len(written) > 1 and not _SPACED_LETTER.match(written)):
                    yield Mention(start, end, chosen[0])
                continue
            if name_end is None:
                continue
            called = text[start].isupper() or folded.text[first - 1 : first] == "@"
            if not (called and first) and _in_longer_word(folded.text, first, last):
                continue
            fitting = [
                form
                for form in forms
                if (
                    _fits_a_guess(form, folded.text, first, last, called)
                    if form.guessed
                    else _fits(form, written, called)
                )
            ]
            rank = max(((form.whole, not form.guessed) for form in fitting), default=None)
            if people := {form.person for form in fitting if (form.whole, not form.guessed) == rank}:
                yield Mention(*folded.original(first, name_end), people.pop() if len(people) == 1 else "")


def _in_longer_word(folded: str, start: int, end: int) -> bool:
    before, after = _SYLLABLE_BEFORE.match(folded, 0, start), _SYLLABLE_AFTER.match(folded, end)
    if (before and is_compound(before[1], folded[start:end])) or (
        after and is_compound(folded[start:end], after[1])
    ):
        return True
    nearby = _LONGER_WORDS.finditer(folded, max(start - _LONGEST_WORD, 0), end + _LONGEST_WORD)
    return any(word.start() <= start and end <= word.end() and word.span() != (start, end) for word in nearby)


# A crowd's names are asked for in order, so a cache with room for only some of them would never be hit.
@lru_cache(maxsize=1 << 17)
def _spellings(name: str, among_many: bool) -> list[tuple[str, str, bool, bool]]:
    whole = fold(name).strip()
    spellings = {fold(form).strip() for form in _name_forms(name, among_many)}
    guessed = set() if among_many else set(_guessed_forms(name)) - spellings
    return [(_key(one), one, one == whole, one in guessed) for one in _findable(spellings | guessed)]


def _findable(spellings: Iterable[str]) -> Iterator[str]:
    """Yield each spelling as it is searched for. A lone letter or sign, or a small number, needs an @."""
    for spelling in filter(None, spellings):
        too_short = len(spelling) < 5 if spelling.isdigit() else len(spelling) < 2
        wordless = not any(map(str.isalnum, spelling))
        yield f"@{spelling}" if wordless or (too_short and not _HAN.match(spelling)) else spelling


def _key(folded: str) -> str:
    """Return the text without accents and in hiragana, one character for each."""
    return folded if folded.isascii() else "".join(map(_plain, folded))


@lru_cache(maxsize=1 << 16)
def _plain(character: str) -> str:
    if "ァ" <= character <= "ヶ":
        return chr(ord(character) - 0x60)
    bare = vi.strip_accents(character)
    return bare if len(bare) == 1 else character


def _fits_a_guess(form: _Form, text: str, start: int, end: int, called: bool) -> bool:
    """Tell whether a guessed nickname is meant: it must be no word where it stands."""
    written = text[start:end]
    if not _SPACED_LETTER.match(written):
        opens, closes = _KANA_NAME.match(text, start), _AFTER_A_KANA_NAME.match(text, end)
        return len(written) > 3 or bool(opens and (closes or len(written) == 3 or start == 0))
    if written != form.spelling or _SPACED_LETTER.match(text, end) or written in _EVERYDAY:
        return False
    if len(written) == 2:
        return written not in listed("en", "words") and written not in _TWO_LETTER_WORDS
    if not is_english_word(written) or written in listed("en", "wordlike_names"):
        return True
    return called and (
        len(written) > 4 or not _SENTENCE_START.match(text, 0, start) or bool(_VERB.match(text, end))
    )


def _fits(form: _Form, written: str, called: bool) -> bool:
    """Tell whether what is written is this name: Dũng may be typed "dung", but "đừng" is another word."""
    if written in _EVERYDAY:
        return called
    if " " in written and not form.whole and not written.isascii():
        pairs = zip(form.spelling.split(), written.split(), strict=False)
        return all(_fits(replace(form, spelling=own), typed, called=True) for own, typed in pairs)
    if written.isascii() or " " in written or _SCRIPTS_WITHOUT_SPACES.search(written):
        return True
    if form.spelling.isascii():
        likely = called or len(written) > 4 or not vi.is_syllable(form.spelling)
        return written in vi.NAMES or (likely and written not in _UNLIKE_A_NAME)
    # Hoà and Hòa differ only in where the accent sits, and a capital excuses a missing one.
    typed, own = (set(unicodedata.normalize("NFD", each)) for each in (written, form.spelling))
    return typed == own or (called and typed <= own | {"d"})


def _humps(text: str, start: int, end: int) -> tuple[bool, bool]:
    """Tell whether a capital parts the match from its neighbours, as in #WeHateMei."""
    return (
        text[start].isupper() and text[start - 1 : start].islower(),
        text[end - 1].islower() and text[end : end + 1].isupper() and text[start].isupper(),
    )


def _name_end(text: str, start: int, end: int, humps: tuple[bool, bool]) -> int | None:
    """Return where the name ends in the folded text, or None if the match is part of another word."""
    written, before = text[start:end], text[start - 1 : start]
    if _SCRIPTS_WITHOUT_SPACES.search(written):
        return None if _inside_a_word(text, start, end) else end + text.startswith("ー", end)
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
    # Cal is not stretched in "call", nor Kil in "kill".
    if end - start == len(written) + 1 and is_in_dictionary(text[start:end]):
        return None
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
    """Add a mention, joining it to the last if they overlap or are parts of one name."""
    if mentions:
        last = mentions[-1]
        same = last.person == new.person or not (last.person and new.person)
        if new.start < last.end or (same and text[last.end : new.start] in (" ", "　", "_", ".", "-")):
            mentions[-1] = Mention(last.start, new.end, last.person or new.person)
            return
    mentions.append(new)

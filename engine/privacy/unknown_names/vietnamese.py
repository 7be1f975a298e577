"""Finds Vietnamese names by their capitals, by a list of names and by the words around them."""

from collections.abc import Iterator
from functools import cache

from engine.privacy.name_lists import (
    common_names,
    everyday_words,
    given_names,
    is_english_word,
    is_noise,
    listed,
)
from engine.privacy.unknown_names.candidates import Candidate, LatinWord, is_listed_with, neighbours
from engine.text.lang import vi

_FAMILY_NAMES = frozenset(
    "nguyễn nguyen trần tran lê le phạm pham hoàng hoang huỳnh huynh phan vũ vu võ đặng bùi bui đỗ ngô".split()  # noqa: SIM905
)
_FAMILIAR = frozenset(["con", "thằng", "nhỏ", "bé", "thg", "thang"])
# After these, a name is as often another word: "cô bảo" is "she said".
_BEFORE_A_NAME = frozenset("mẹ bố cô thầy bạn chị anh em với và gọi hỏi rủ kêu cho của".split())  # noqa: SIM905
_AFTER_A_NAME = frozenset("ơi oi nói bảo kể cũng với và đâu là bị đã đang vừa mới rồi".split())  # noqa: SIM905
_CONJUNCTIONS = ("với", "và", "vs", "voi", "va")
# These are so often words that no neighbour but a capital makes them names.
_FUNCTION_WORDS = frozenset("anh bằng bảo chính được mai như sang thi tí xíu ý định thương".split())  # noqa: SIM905
_OPENERS = frozenset(
    """bi bo cao chiến công dân danh đại đăng đông gia giao hoàn hợp lập lợi nghi nguyên nhân phát quyền sinh tài
    thành thắng thơm thông thu thức tình toàn trường truyền văn yên""".split()  # noqa: SIM905
)
# Whom one calls without naming them, as in "mẹ ơi" and "trời ơi".
_CALLED = frozenset(
    "me ma ba bo cha ong co thay chi anh em ban may tao no ai troi gioi chao oi be cau chu di bac nguoi lop con".split()  # noqa: SIM905
)
_PLACES = frozenset(["việt nam", "hà nội", "sài gòn", "trung quốc", "hàn quốc", "nhật bản", "liên quân"])


def is_wordlike(form: str) -> bool:
    """Tell whether a syllable of a name, with or without its accents, is often a word by itself."""
    return form in _with_and_without_accents("wordlike_names")


def is_compound(first: str, second: str) -> bool:
    """Tell whether two syllables are a word that merely holds a name, as "thông minh" holds Minh."""
    return f"{first} {second}" in _with_and_without_accents("compounds")


def find_vietnamese_names(words: list[LatinWord]) -> Iterator[Candidate]:
    """Yield the syllables that are, or may be, someone's name."""
    verdicts = {at: _judge(words, at) for at in range(len(words))}
    names = {at for at, likely in verdicts.items() if likely or words[at].known}
    for at in [*range(len(words)), *reversed(range(len(words)))]:
        word, (before, after) = words[at], neighbours(words, at)
        if word.capitalised and after and at + 1 in names and _opens_a_full_name(word, words[at + 1]):
            names.add(at)
        if verdicts[at] is None:
            continue
        beside = (before and at - 1 in names) or (after and at + 1 in names)
        if (beside and (word.capitalised or word.form in _FAMILY_NAMES)) or (
            (word.capitalised or word.form not in _FUNCTION_WORDS)
            and is_listed_with(words, at, names, _CONJUNCTIONS)
        ):
            names.add(at)
    for at in range(len(words) - 2):
        if _is_full_name(words[at : at + 3]):
            names.update(range(at, at + 3))
    for at, word in enumerate(words):
        worth_a_look = verdicts[at] is not None and (word.capitalised or _has_telling_neighbour(words, at))
        if not word.known and (at in names or worth_a_look):
            yield Candidate(word.start, word.end, at in names)


def _judge(words: list[LatinWord], at: int) -> bool | None:
    """Return True for a likely name, False for a possible one, and None for any other word."""
    word, (before, after) = words[at], neighbours(words, at)
    form, bare = word.form, vi.strip_accents(word.form)
    if not vi.is_syllable(bare) and form not in _names():
        if word.capitalised and before and words[at - 1].capitalised and not words[at - 1].opens_sentence:
            return form not in everyday_words() or None
        if form in common_names() or is_english_word(form) or is_noise(bare):
            return form in common_names() or None
        return True if word.capitalised and (form in given_names() or not word.opens_sentence) else None
    in_compound = is_compound(before, form) or is_compound(form, after)
    if {f"{before} {form}", f"{form} {after}"} & _PLACES:
        return None
    if word.capitalised and not word.opens_sentence:
        if form in listed("vi", "not_names") and before not in (*_FAMILIAR, *_BEFORE_A_NAME):
            return False if form in _names() and not in_compound else None
        return True
    if in_compound:
        return None
    if form not in _names():
        if after in ("ơi", "oi") and (word.capitalised or form in _unaccented_names()):
            return bare not in _CALLED or None
        if form in _unaccented_names():
            return word.capitalised and (not after or not _is_frequent(form))
        if not _is_frequent(form) and (word.capitalised or before in _CONJUNCTIONS):
            return word.capitalised and after in _AFTER_A_NAME
        return None
    if not is_wordlike(form):
        # Typed without accents, a name is also many other words.
        return (
            word.capitalised
            or not all(one.form.isascii() for one in words)
            or _has_telling_neighbour(words, at)
        )
    if form in _FUNCTION_WORDS:
        return word.capitalised and after == "ơi" and form != "anh"
    if word.capitalised:
        return after in _AFTER_A_NAME or not after or form not in _OPENERS
    return (
        before in _FAMILIAR or after == "ơi" or (before in _BEFORE_A_NAME and after in ("", *_AFTER_A_NAME))
    )


def _opens_a_full_name(word: LatinWord, following: LatinWord) -> bool:
    """Tell whether a capitalised word before a name is part of it, and not just the first word of a sentence."""
    return following.capitalised and (following.form in ("thị", "văn") or not _is_frequent(word.form))


def _is_frequent(form: str) -> bool:
    return form in listed("vi", "everyday_words") or vi.strip_accents(form) in _CALLED or not form.isalpha()


def _has_telling_neighbour(words: list[LatinWord], at: int) -> bool:
    before, after = neighbours(words, at)
    telling = before in _FAMILIAR or before in _BEFORE_A_NAME or after in _AFTER_A_NAME
    return telling and words[at].form not in _FUNCTION_WORDS


def _is_full_name(three: list[LatinWord]) -> bool:
    family, *given = three
    known = _names() | _unaccented_names()
    return family.form in _FAMILY_NAMES and all(one.gap == " " and one.form in known for one in given)


@cache
def _names() -> frozenset[str]:
    return vi.NAMES | listed("vi", "more_names")


@cache
def _unaccented_names() -> frozenset[str]:
    return frozenset(map(vi.strip_accents, vi.NAMES))


@cache
def _with_and_without_accents(key: str) -> frozenset[str]:
    return listed("vi", key) | frozenset(map(vi.strip_accents, listed("vi", key)))

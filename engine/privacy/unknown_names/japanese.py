"""Finds Japanese names with Sudachi's dictionary, lists of given names and the particles around them.

Sudachi reads many names as other words, so whatever its dictionary has as a name counts as one, unless chats use it
as an everyday word. Such a word needs a title, a verb for people or another name beside it.
"""

from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any

import regex

from engine.privacy.name_lists import characters, listed
from engine.privacy.unknown_names.candidates import Candidate
from engine.text import Aligned, Span
from engine.text.cleaning import fold_aligned

# Sudachi refuses a text of over 49,149 bytes.
_PIECE = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}ー々、]{1,2000}")
_HAN = regex.compile(r"[\p{Han}々ヶ]+")
_HIRAGANA = regex.compile(r"[\p{Hiragana}ー]+")
_KATAKANA = regex.compile(r"[\p{Katakana}ー]+")
_HONORIFIC = regex.compile(r"ちゃん(?!と)|くん(?![だでじかなや])|君|さん|先輩|先生|コーチ|老師")
_PARTICLE = regex.compile(
    r"[はがもとにのをへ]|って|か[らな]|たち|まで|だけ|じゃ|だ[よろねっ]|\P{L}|\p{Latin}|$"
)
_PERSONAL = regex.compile(r"(?:[はがもとに]|から)[言聞話誘呼泣怒謝]|たち|のこと")
NICKNAME_ENDINGS = (
    "ぴ",
    "ぴー",
    "ぽん",
    "っち",
    "ちん",
    "りん",
    "にゃん",
    "たん",
    "のん",
    "ぴょん",
    "ぴん",
    "やん",
    "ち",
    "ぺ",
    "っぺ",
)
_TO_HIRAGANA = {code: code - 0x60 for code in range(ord("ァ"), ord("ヶ") + 1)}
_KANA_NICKNAME = regex.compile(
    r"(?<=^|\P{Hiragana}|(?<!\p{Hiragana})[はがもとに])(?![はがをにのとへも]..[ちく]|って)"
    r"(?:(?<name>\p{Hiragana}{2,3}?)(?=ちゃん(?!と)|くん(?![だでじかなや]))|(?<name>\p{Hiragana}{2,4}(?:ぴょん|ぽん|にゃん|っぴ)))"
)
_RELATIVE = regex.compile("お?(?:ばあ|じい|にい|ねえ|かあ|とう|ば|じ)")
_BUILT_IN_KANA = regex.compile(
    "(?<stem>.[ゃゅょ]?.)(?:[あかこなみきとたやまりほえ]|せい|すけ|へい|たろう|いち)"
)
_LONGEST_IN_KANA = 6


def find_japanese_names(text: str) -> Iterator[Candidate]:
    """Yield the spans that are, or may be, someone's name."""
    folded = fold_aligned(text, simplify=False)
    for piece in _PIECE.finditer(folded.text):
        yield from _in_piece(piece[0], piece.start(), folded)


@lru_cache(maxsize=1 << 12)
def readings(name: str) -> frozenset[str]:
    """Return the ways to read a name, or each name in a full name, in hiragana."""
    parts = {name, *(word.surface() for word in _dictionary().create().tokenize(name[:20]))}
    return frozenset(
        entry.reading_form().translate(_TO_HIRAGANA)
        for part in parts
        for entry in _dictionary().lookup(part)
        if _is_person(entry)
    )


def _in_piece(piece: str, offset: int, folded: Aligned) -> Iterator[Candidate]:
    # A tokenizer can't be shared between threads, and a new one costs little.
    words = list(_dictionary().create().tokenize(piece))
    spans = {*_in_kanji_or_katakana(piece, words), *_in_hiragana(piece, words)}
    found = {
        span: _is_meant_as_a_name(piece, *span) for span in spans if not _is_never_a_name(piece[slice(*span)])
    }
    starts, ends = (
        {span[side] for span in found if found[span] or _is_borne(piece[slice(*span)])} for side in (0, 1)
    )
    for (start, end), likely in found.items():
        paired = (end + 1 in starts and piece[end] in "とや") or (
            start - 1 in ends and piece[start - 1] in "とや"
        )
        if likely or _is_borne(piece[start:end]):
            yield Candidate(*folded.original(offset + start, offset + end), likely or paired)


def _is_meant_as_a_name(piece: str, start: int, end: int) -> bool:
    form = piece[start:end]
    if _HONORIFIC.match(piece, end) or not (_is_borne(form) or form in listed("ja", "everyday_words")):
        return True
    called = start == 0 and piece[end : end + 1] in ("、", "は", "が", "も") and form not in ("そう", "こう")
    return _is_borne(form) and (bool(_PERSONAL.match(piece, end)) or (called and not _HAN.match(form)))


def _is_borne(form: str) -> bool:
    """Tell whether a word is a common name as well as an everyday word."""
    return form.translate(_TO_HIRAGANA) in listed("ja", "common_words")


def _is_never_a_name(form: str) -> bool:
    return form in listed("ja", "not_names") or bool(_RELATIVE.fullmatch(form))


def _in_kanji_or_katakana(piece: str, words: list[Any]) -> Iterator[Span]:
    verbs = {word.begin() for word in words if word.part_of_speech()[0] == "動詞"}
    for word in words:
        form, span = word.surface(), (word.begin(), word.end())
        if _HAN.fullmatch(form) and len(form) > 1 and _is_person(word):
            yield span
        elif _HAN.fullmatch(form) and word.part_of_speech()[0] == "名詞":
            # After a word for a time, as in 今日颯真, a name has kanji beside it.
            proper = word.part_of_speech()[1] == "固有名詞" and span[1] in verbs
            alone = _stands_alone(piece, *span) or (
                len(form) > 1 and (proper or _PARTICLE.match(piece, span[1]))
            )
            spoken_of = _PERSONAL.match(piece, span[1]) and any(map(_is_person, _dictionary().lookup(form)))
            if alone and (spoken_of or _could_be_a_name(form)):
                yield span
    for first, second in pairwise(words):
        # A name that the dictionary lacks falls into single kanji, which may run on into a verb.
        pair = first.surface() + second.surface()
        if len(pair) == 2 and _HAN.fullmatch(pair) and not _HAN.match(piece[: first.begin()][-1:]):
            yield from [(first.begin(), second.end())] * _could_be_a_name(pair)
    ends = {word.end() for word in words}
    for script in (_HAN, _KATAKANA):
        for run in script.finditer(piece):
            # Kanji that end inside a word are a verb's stem.
            whole = run.end() in ends or _PARTICLE.match(piece, run.end())
            if (
                whole
                and _stands_alone(piece, *run.span())
                and (_could_be_a_name(run[0]) or _is_new_name(run, words))
            ):
                yield run.span()


def _could_be_a_name(form: str) -> bool:
    if len(form) == 1:
        known = form in characters("ja", "given_characters") or form in listed("ja", "wordlike_names")
        return known or _is_borne(form) or form in listed("ja", "surnames")
    if form in listed("ja", "wordlike_names") or _kana_names().fullmatch(form.translate(_TO_HIRAGANA)):
        return True
    if len(form) == 2 and set(form) <= set(characters("ja", "given_characters")):
        return True
    entries = list(_dictionary().lookup(form)) if len(form) <= _LONGEST_IN_KANA else []
    if not entries and (built := _BUILT_IN_KANA.fullmatch(form.translate(_TO_HIRAGANA))):
        return built["stem"] in _stems()
    # The dictionary has nearly every loanword as some foreigner's name too.
    is_loanword = _KATAKANA.match(form) and any(entry.part_of_speech()[1] != "固有名詞" for entry in entries)
    return not is_loanword and any(map(_is_person, entries))


def _is_new_name(run: regex.Match[str], words: list[Any]) -> bool:
    """Tell whether kanji are no ordinary word and are built as a given name is, since parents coin new ones."""
    given = [character in characters("ja", "given_characters") for character in run[0]]
    if len(given) not in (2, 3) or not given[-1] or sum(given) < 2:
        return False
    parts = [word for word in words if run.start() <= word.begin() < run.end()]
    return all(
        len(word.surface()) == 1 or word.is_oov() or word.part_of_speech()[1] == "固有名詞" for word in parts
    )


def _in_hiragana(piece: str, words: list[Any]) -> Iterator[Span]:
    """Yield names in hiragana. Sudachi often cuts one into particles, so each start of a clause is looked up."""
    yield from (match.span("name") for match in _KANA_NICKNAME.finditer(piece))
    ends = {word.end() for word in words}
    for previous, word in zip([None, *words], words, strict=False):
        start = word.begin()
        if not (run := _HIRAGANA.match(piece, start, start + _LONGEST_IN_KANA)):
            continue
        opens = previous is None or _ends_a_phrase(previous)
        for end in range(start + 2, run.end() + 1):
            form = piece[start:end]
            closes = bool(_HONORIFIC.match(piece, end) or _PARTICLE.match(piece, end))
            closes = closes or not _HIRAGANA.match(piece, end)
            if _kana_names().fullmatch(form):
                fits = (closes or end in ends) if len(form) > 2 else (opens and closes and word.end() <= end)
                if fits and (opens or len(form) > 3 or _is_person(word)):
                    yield start, end
            elif len(form) > 2 and opens and closes and end >= word.end() and _could_be_a_name(form):
                yield start, end


def _ends_a_phrase(word: Any) -> bool:
    kind, subkind, *_ = word.part_of_speech()
    if kind == "助詞":
        return subkind != "接続助詞"
    return kind in ("補助記号", "副詞", "代名詞", "名詞", "接続詞", "感動詞")


def _stands_alone(piece: str, start: int, end: int) -> bool:
    script = _HAN if _HAN.match(piece, start) else _KATAKANA
    joined = (start and script.match(piece, start - 1)) or script.match(piece, end)
    return bool(_HONORIFIC.match(piece, end)) or (
        not joined and bool(_PARTICLE.match(piece, end) or end - start > 1)
    )


def _is_person(word: Any) -> bool:
    return bool(word.part_of_speech()[2] == "人名")


@cache
def _stems() -> frozenset[str]:
    """Return how names in kana begin, leaving out what begins everyday words."""
    stems = {name[: 2 + (name[1] in "ゃゅょ")] for name in listed("ja", "kana_names")}
    return frozenset(stems - listed("ja", "short_words"))


@cache
def _kana_names() -> regex.Pattern[str]:
    names = listed("ja", "kana_names")
    endings = [ending for ending in NICKNAME_ENDINGS if ending != "ち"]
    stems = {name[:2] for name in names if name[:2] in names}
    return regex.compile(r"\L<stems>\L<endings>|\L<names>", names=names, stems=stems, endings=endings)


@cache
def _dictionary() -> Any:
    from sudachipy import Dictionary

    return Dictionary(dict="core")

"""Finds Japanese names with Sudachi's dictionary, lists of given names and the particles around them."""

from collections.abc import Iterator
from functools import cache, lru_cache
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
_PARTICLE = regex.compile(r"[はがもとにのをへ]|って|から|たち|まで|だけ|じゃ|だ[よろねっ]|\P{L}|\p{Latin}|$")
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
)
_TO_HIRAGANA = {code: code - 0x60 for code in range(ord("ァ"), ord("ヶ") + 1)}
_KANA_NICKNAME = regex.compile(
    r"(?<=^|\P{Hiragana}|(?<!\p{Hiragana})[はがもとに])(?![はがをにのとへも]..[ちく]|って)"
    r"(?:(?<name>\p{Hiragana}{2,3}?)(?=ちゃん(?!と)|くん(?![だでじかなや]))|(?<name>\p{Hiragana}{2,4}(?:ぴょん|ぽん|にゃん|っぴ)))"
)
_OPENING_KANA = regex.compile(r"(?<=^|、|\P{Hiragana}[とやもはが])\p{Hiragana}{3,5}")
_BEFORE_A_NAME = ("助詞", "補助記号", "副詞", "代名詞", "名詞", "接続詞", "感動詞")
_RELATIVE = regex.compile("お?(?:ばあ|じい|にい|ねえ|かあ|とう|ば|じ)")
_KNOWN_PLACES = frozenset(
    "日本 東京 大阪 京都 奈良 沖縄 北海道 横浜 渋谷 原宿 新宿 中国 韓国 台湾 アメリカ".split()  # noqa: SIM905
)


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
    found = dict[Span, bool]()
    for start, end, likely in (
        *_by_dictionary(piece, words),
        *_by_characters(piece, words),
        *_in_kana(piece, words),
    ):
        if piece[start:end] not in listed("ja", "not_names"):
            found[start, end] = likely or found.get((start, end), False)
    # Two words that may each be a name are names when と joins them.
    names = [
        (start, end)
        for (start, end), likely in found.items()
        if likely or piece[start:end] in listed("ja", "common_words")
    ]
    starts, ends = ({span[side] for span in names} for side in (0, 1))
    for (start, end), likely in found.items():
        listed_with = (end + 1 in starts and piece[end] in "とや") or (
            start - 1 in ends and piece[start - 1] in "とや"
        )
        yield Candidate(*folded.original(offset + start, offset + end), likely or listed_with)


def _by_dictionary(piece: str, words: list[Any]) -> Iterator[tuple[int, int, bool]]:
    for word in words:
        start, end, form, kind = word.begin(), word.end(), word.surface(), word.part_of_speech()
        titled, alone = bool(_HONORIFIC.match(piece, end)), _stands_alone(piece, start, end)
        if kind[0] != "名詞" and not (alone and _HAN.fullmatch(form)):
            continue
        if form in listed("ja", "common_words"):
            if alone and _HAN.fullmatch(form):
                yield start, end, titled or bool(_PERSONAL.match(piece, end))
        elif _HIRAGANA.fullmatch(form):
            if _is_person(word) and len(form) > 2:
                yield start, end, True
        elif _is_person(word) or form in listed("ja", "surnames"):
            if _KATAKANA.fullmatch(form):
                also_a_word = any(
                    entry.part_of_speech()[1] == "普通名詞" for entry in _dictionary().lookup(form)
                )
                yield start, end, titled or (alone and not also_a_word)
            else:
                yield start, end, titled or alone or len(form) > 1
        elif alone and form in listed("ja", "wordlike_names"):
            yield start, end, True
        elif alone and len(form) > 1 and form not in _KNOWN_PLACES:
            proper = kind[1] == "固有名詞"
            if any(map(_is_person, _dictionary().lookup(form))):
                if proper or titled or (_HAN.match(form) and piece[end : end + 1] in "はがもとにの、たっか"):
                    yield (
                        start,
                        end,
                        titled
                        or (
                            bool(_HAN.match(form))
                            and (proper or _is_mostly_a_name(form) or bool(_PERSONAL.match(piece, end)))
                        ),
                    )
            elif len(form) == 2 and proper and set(form) <= set(characters("ja", "given_characters")):
                yield start, end, True
            elif (proper or word.is_oov()) and piece[end : end + 1] in "はがもとにの、っ":
                yield start, end, titled


def _by_characters(piece: str, words: list[Any]) -> Iterator[tuple[int, int, bool]]:
    """Yield the runs of kanji that are no word and hold only what given names do, as new names are written."""
    whole = {(word.begin(), word.end()) for word in words if not word.is_oov()}
    for run in _HAN.finditer(piece):
        if (
            2 <= len(run[0]) <= 3
            and run.span() not in whole
            and set(run[0]) <= set(characters("ja", "given_characters"))
        ):
            pieces = [word for word in words if run.start() <= word.begin() < run.end()]
            if all(len(word.surface()) == 1 or word.is_oov() or _is_person(word) for word in pieces):
                yield *run.span(), True


def _in_kana(piece: str, words: list[Any]) -> Iterator[tuple[int, int, bool]]:
    for match in _KANA_NICKNAME.finditer(piece):
        if not _RELATIVE.fullmatch(match["name"]):
            yield *match.span("name"), True
    starts = {word.begin(): word for word in words}
    ends = {word.end(): word for word in words}
    # Sudachi often cuts a name in kana into particles, so what opens a clause is also looked up whole.
    for match in _OPENING_KANA.finditer(piece):
        for end in range(match.start() + 3, match.end() + 1):
            entries = list(_dictionary().lookup(piece[match.start() : end]))
            if (
                any(map(_is_person, entries))
                and _PARTICLE.match(piece, end)
                and piece[match.start() : end] not in listed("ja", "common_words")
            ):
                yield (
                    match.start(),
                    end,
                    all(map(_is_person, entries))
                    and (len(entries) > 1 or end not in ends or ends[end].part_of_speech()[0] == "名詞"),
                )
    for match in _kana_names().finditer(piece.translate(_TO_HIRAGANA), overlapped=True):
        start, end = match.span()
        previous, word = ends.get(start), starts.get(start)
        if _KATAKANA.fullmatch(piece, start, end):
            if not _stands_alone(piece, start, end):
                continue
        elif start and not (
            previous and (previous.part_of_speech()[0] in _BEFORE_A_NAME or len(match[0]) > 2)
        ):
            continue
        if not word or (word.end() > end and not word.is_oov() and len(match[0]) == 2):
            continue
        titled = bool(_HONORIFIC.match(piece, end))
        if not (
            titled or _PARTICLE.match(piece, end) or not _HIRAGANA.match(piece, end) or len(match[0]) > 2
        ):
            continue
        if match[0] in listed("ja", "common_words"):
            if (
                start == 0
                and match[0] not in ("そう", "こう")
                and piece[end : end + 1] in ("、", "は", "が", "も")
            ):
                yield start, end, True
            elif titled or word.part_of_speech()[0] == "名詞":
                yield start, end, titled or _is_person(word) or bool(_PERSONAL.match(piece, end))
        elif titled or end in ends or _PARTICLE.match(piece, end):
            yield start, end, True


def _stands_alone(piece: str, start: int, end: int) -> bool:
    script = _HAN if _HAN.match(piece, start) else _KATAKANA
    joined = (start and script.match(piece, start - 1)) or script.match(piece, end)
    return bool(_HONORIFIC.match(piece, end)) or (
        not joined and bool(_PARTICLE.match(piece, end) or end - start > 1)
    )


def _is_mostly_a_name(form: str) -> bool:
    """Tell whether kanji are built as a name is, or the dictionary has them more often as a name than as a word."""
    entries = [entry.part_of_speech()[1] == "固有名詞" for entry in _dictionary().lookup(form)]
    return 2 * sum(entries) > len(entries) or set(form) <= set(characters("ja", "given_characters"))


def _is_person(word: Any) -> bool:
    return bool(word.part_of_speech()[2] == "人名")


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

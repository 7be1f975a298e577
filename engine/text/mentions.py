"""Finds the participants whom a message names, by a full name, a part of one or a likely nickname."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import regex
from ahocorasick_rs import AhoCorasick, MatchKind

from engine.text.cleaning import fold, fold_aligned
from engine.text.lang.vi import strip_accents
from engine.threads import OWNER

# A name in Latin letters counts only as a whole word, so that Al isn't found in "also".
_WITHIN_WORD = regex.compile(r"(?<=[\p{Latin}\d])(?=[\p{Latin}\d])")
_PART = regex.compile(r"\p{Latin}{2,}|\p{Han}+|[\p{Hiragana}ー]{2,}|[\p{Katakana}ー]{2,}")
_CAPITAL_WITHIN = regex.compile(r"(?<=\p{Ll})(?=\p{Lu})")
_LATIN = regex.compile(r"\p{Latin}+")
_LETTER = regex.compile(r"[\p{Latin}\d]")
_NUMBER = regex.compile(r"\+[\d ()-]{8,}")
_HAN = regex.compile(r"\p{Han}+")
_HONORIFIC = regex.compile(r"(?<=.)(?:ちゃん|くん|さん|先輩|同学)$")
_TO_HIRAGANA = {code: code - 0x60 for code in range(ord("ァ"), ord("ヶ") + 1)}
_TO_KATAKANA = {hiragana: katakana for katakana, hiragana in _TO_HIRAGANA.items()}
_NO_NAME = frozenset(
    """the and you not are for but was her his him she its all can too out see now how why who got get did
    has had yes one our any bro man mum mom dad user real just like some this that what
    thi van không""".split()  # noqa: SIM905
)
_ALSO_WORDS = frozenset(
    "will may mark grace hope joy rose bill art max page chase miles king young long summer sky".split()  # noqa: SIM905
)

_WHOLE, _PARTIAL, _NICKNAME = range(3)


@dataclass(frozen=True, slots=True)
class Named:
    """The authors whom a text surely names, and those whom it may name, each in order of appearance."""

    surely: tuple[str, ...] = ()
    possibly: tuple[str, ...] = ()


class Mentions:
    """Matches text against `names`, which are by author. A form that two people share points to neither.

    People in a chat go by any part of their name. In a crowd only a whole name counts.
    """

    def __init__(self, names: Mapping[str, str], *, crowd: bool = False) -> None:
        bearers: dict[str, dict[int, set[str]]] = defaultdict(lambda: defaultdict(set))
        for author, name in names.items():
            forms = [
                (fold(name), _WHOLE),
                (f"@{fold(author)}", _WHOLE),
                *(() if crowd else _short_forms(name)),
            ]
            for form, rank in forms:
                if len(form) > 1 and name != OWNER:
                    bearers[form][rank].add(author)
        self._forms = [
            (min(authors) if len(authors) == 1 else None, rank)
            for by_rank in bearers.values()
            for rank, authors in [min(by_rank.items())]
        ]
        self._matcher = AhoCorasick(list(bearers), matchkind=MatchKind.LeftmostLongest)

    def find(self, text: str, writer: str | None = None) -> Named:
        """Return who is named in `text`, other than its `writer`."""
        folded = fold_aligned(text, simplify=True)
        found: dict[str, bool] = {}
        for index, start, end in self._matcher.find_matches_as_indexes(folded.text):
            author, rank = self._forms[index]
            if author in (None, writer) or any(_WITHIN_WORD.match(folded.text, at) for at in (start, end)):
                continue
            first, last = folded.original(start, end)
            sure = rank == _WHOLE or text[first - 1 : first] == "@"
            sure = sure or (rank == _PARTIAL and not _may_be_a_word(text[first:last]))
            found[str(author)] = sure or found.get(str(author), False)
        return Named(
            tuple(author for author, sure in found.items() if sure),
            tuple(author for author, sure in found.items() if not sure),
        )


class CodeNames:
    """Finds the words and emoji that stand for someone. A Latin word counts whole, drawn out or in the plural."""

    def __init__(self, names: Iterable[str]) -> None:
        forms = sorted(filter(None, set(map(fold, names))), key=len, reverse=True)
        self._pattern = regex.compile("|".join(map(_code_name_pattern, forms))) if forms else None

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Return where the code names are in `text`, in order."""
        if not self._pattern:
            return []
        folded = fold_aligned(text, simplify=True)
        return [folded.original(*found.span()) for found in self._pattern.finditer(folded.text)]


def _code_name_pattern(form: str) -> str:
    start = r"(?<![\p{Latin}\d])" if _LETTER.match(form[0]) else ""
    end = r"+s?(?![\p{Latin}\d])" if _LETTER.match(form[-1]) else ""
    return start + regex.escape(form) + end


def _may_be_a_word(written: str) -> bool:
    """Tell whether a part of a name, as written, could be an everyday word, as most Vietnamese names are."""
    is_plain = written.islower() and bool(_LATIN.fullmatch(written))
    return is_plain and (len(written) < 3 or not written.isascii() or written in _ALSO_WORDS)


def _short_forms(name: str) -> Iterator[tuple[str, int]]:
    if _NUMBER.fullmatch(name):
        yield "@" + "".join(filter(str.isdigit, name)), _WHOLE
    for part in _PART.findall(_HONORIFIC.sub("", fold(_CAPITAL_WITHIN.sub(" ", name)))):
        if _LATIN.fullmatch(part):
            partial, nicknames = [part], _latin_nicknames(part)
        elif _HAN.fullmatch(part):
            # A Chinese given name, or a Japanese family name.
            partial, nicknames = [part, part[-2:], *[part[:2]] * (len(part) > 2)], _han_nicknames(part)
        else:
            partial = [part.translate(_TO_HIRAGANA), part.translate(_TO_KATAKANA)]
            nicknames = (form[:2] + end for form in partial for end in ("ちゃん", "くん", "っち", "ぴ"))
        yield from ((form, _PARTIAL) for form in partial if form not in _NO_NAME)
        yield from ((form, _NICKNAME) for form in nicknames if form not in _NO_NAME)


def _latin_nicknames(part: str) -> Iterable[str]:
    if not part.isascii():
        return [strip_accents(part)]
    stems = [part[:length] for length in range(3, len(part) + 1)]
    return [
        stem + end for stem in stems for end in ("", "s", "y", "ie", "e", stem[-1] + "y", stem[-1] + "ie")
    ]


def _han_nicknames(part: str) -> Iterable[str]:
    shapes = ("小{}", "阿{}", "老{}", "{}哥", "{}姐", "{}同学", "{0}{0}", "{}ちゃん", "{}くん", "{}さん")
    return [shape.format(character) for character in {part[0], part[-1]} for shape in shapes]

"""Finds which participants a message names."""

from collections import defaultdict
from collections.abc import Iterator

import regex
from ahocorasick_rs import AhoCorasick, MatchKind

from engine.roles.lexicon import Lexicon
from engine.text.cleaning import searchable
from engine.text.lang.vi import strip_accents
from engine.threads import Thread

_PART = regex.compile(r"\p{Latin}{2,}|\p{Han}{2,}|[\p{Hiragana}ー]{2,}|[\p{Katakana}ー]{2,}")
_HAN = regex.compile(r"\p{Han}+")
_HONORIFIC = regex.compile(r"(?<=..)(?:ちゃん|くん|さん|先輩|同學|同学)$")
_TO_HIRAGANA = {code: code - 0x60 for code in range(ord("ァ"), ord("ヶ") + 1)}
_TO_KATAKANA = {hiragana: katakana for katakana, hiragana in _TO_HIRAGANA.items()}


class Names:
    """In a chat people go by any part of their name; in a crowd only an @ or a reply header names them."""

    def __init__(self, thread: Thread, lexicon: Lexicon, *, is_chat: bool) -> None:
        owners: dict[str, set[str]] = defaultdict(set)
        in_full: dict[str, set[str]] = defaultdict(set)
        for author in {message.author for message in thread.messages if message.author}:
            name = thread.name_of(author)
            for handle in {name, author}:
                in_full[searchable(f"@{handle}")].add(author)
            if is_chat:
                for form in _short_forms(name):
                    owners[searchable(f"@{form}")].add(author)
                    for spelling in (searchable(form), strip_accents(searchable(form))):
                        if len(spelling) > 1 and spelling not in lexicon:
                            owners[spelling].add(author)
        unique = {form: min(authors) for form, authors in (owners | in_full).items() if len(authors) == 1}
        self._authors = list(unique.values())
        self._matcher = AhoCorasick(list(unique), matchkind=MatchKind.LeftmostLongest)

    def named_in(self, text: str) -> tuple[str, ...]:
        """The authors named in `searchable` text, in order."""
        matches = self._matcher.find_matches_as_indexes(text)
        return tuple(dict.fromkeys(self._authors[index] for index, _, _ in matches))


def _short_forms(name: str) -> Iterator[str]:
    if len(name) > 1:
        yield name
    for part in _PART.findall(_HONORIFIC.sub("", name)):
        yield from (part, part.translate(_TO_HIRAGANA), part.translate(_TO_KATAKANA))
        if _HAN.fullmatch(part) and len(part) in (3, 4):
            # A Chinese given name, or a Japanese family name.
            yield from (part[-2:], part[:2])

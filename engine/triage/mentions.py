"""Which participants a message names."""

from collections.abc import Mapping

import regex
from ahocorasick_rs import AhoCorasick, MatchKind

from engine.text import fold

# A name in Latin letters counts only as a whole word, so that Al isn't found in "also".
_WITHIN_WORD = regex.compile(r"(?<=[\p{Latin}\d])(?=[\p{Latin}\d])")


class Mentions:
    """`names` are by author. A name of one character would match too much, and is left out."""

    def __init__(self, names: Mapping[str, str]) -> None:
        authors = {folded: author for author, name in names.items() if len(folded := fold(name)) > 1}
        self._authors = list(authors.values())
        self._matcher = AhoCorasick(list(authors), matchkind=MatchKind.LeftmostLongest)

    def authors_in(self, text: str) -> set[str]:
        folded = fold(text)
        return {
            self._authors[index]
            for index, start, end in self._matcher.find_matches_as_indexes(folded)
            if not (_WITHIN_WORD.match(folded, start) or _WITHIN_WORD.match(folded, end))
        }

"""Which participants a message names."""

from collections.abc import Mapping

import regex

from engine.text import fold

# A name in Latin letters counts only as a whole word, so that Al isn't found in "also".
_NAMED = r"(?<![\p{Latin}\d])\L<names>(?![\p{Latin}\d])|(?=\P{Latin})\L<names>"


class Mentions:
    """`names` are by author. A name of one character would match too much, and is left out."""

    def __init__(self, names: Mapping[str, str]) -> None:
        self._authors = {folded: author for author, name in names.items() if len(folded := fold(name)) > 1}
        self._pattern = regex.compile(_NAMED, names=list(self._authors))

    def authors_in(self, text: str) -> set[str]:
        return {self._authors[name] for name in self._pattern.findall(fold(text)) if name}

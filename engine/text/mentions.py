"""Whom a message is aimed at.

This puts abuse down to a person, so only a whole name counts. Pseudonyms, which must miss nobody, guess far more.
"""

from collections import Counter
from collections.abc import Mapping

import regex
from ahocorasick_rs import AhoCorasick, MatchKind

from engine.text import fold
from engine.threads import Message

# A name in Latin letters counts only as a whole word, so that Al isn't found in "also".
_WITHIN_WORD = regex.compile(r"(?<=[\p{Latin}\d])(?=[\p{Latin}\d])")


class Mentions:
    """`names` are by author. A name of one character, or one that two people share, points to nobody."""

    def __init__(self, names: Mapping[str, str]) -> None:
        folded = {author: fold(name) for author, name in names.items()}
        bearers = Counter(folded.values())
        authors = {
            name: author if bearers[name] == 1 else None for author, name in folded.items() if len(name) > 1
        }
        self._authors = list(authors.values())
        self._matcher = AhoCorasick(list(authors), matchkind=MatchKind.LeftmostLongest)

    def targets(self, message: Message, answered: str | None) -> list[str]:
        """The `answered` message's author, then those named, without the message's own."""
        folded = fold(message.text)
        named = [
            self._authors[index]
            for index, start, end in self._matcher.find_matches_as_indexes(folded)
            if not (_WITHIN_WORD.match(folded, start) or _WITHIN_WORD.match(folded, end))
        ]
        found = dict.fromkeys([answered, *sorted(filter(None, named))])
        return [author for author in found if author and author != message.author]

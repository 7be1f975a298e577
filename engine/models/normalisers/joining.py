"""Guesses at two words that were typed as one: ksao, hnay, caosu, 2p."""

from collections import defaultdict
from collections.abc import Iterator

from engine.models.normalisers.lexicon import Bigrams, Replacements, bare

_FEWEST_TOGETHER = 4
_NUMBER = 25


class Splitter:
    def __init__(self, replacements: Replacements, bigrams: Bigrams) -> None:
        self._replacements, self._bigrams = replacements, bigrams
        self._phrases: dict[str, list[tuple[str, float]]] = defaultdict(list)
        for left, right, count in bigrams.frequent(_FEWEST_TOGETHER):
            if left.isalpha() and right.isalpha():
                # Words that keep to each other are the ones that people shorten.
                weight = count**2 / (bigrams.frequency_of(left) * bigrams.frequency_of(right)) ** 0.5
                first, second = bare(left), bare(right)
                for short in {first + second, first[0] + second, first[0] + second[0]}:
                    self._phrases[short].append((f"{left} {right}", weight))

    def guesses(self, word: str, most: int) -> list[tuple[str, float]]:
        """Likeliest first, each with its weight."""
        found = dict(self._cuts(word)) | dict(self._phrases.get(bare(word), ()))
        return sorted(found.items(), key=lambda guess: -guess[1])[:most]

    def _cuts(self, word: str) -> Iterator[tuple[str, float]]:
        """Each half is taken for what it usually means."""
        for cut in range(1, len(word)):
            if (left := self._usual(word[:cut])) and (right := self._usual(word[cut:])):
                together = self._bigrams.together(left[0].split()[-1], right[0].split()[0])
                if together or word[:cut].isdigit():
                    yield f"{left[0]} {right[0]}", (min(left[1], right[1]) * (together + 0.5)) ** 0.5

    def _usual(self, word: str) -> tuple[str, float] | None:
        if word.isdigit():
            return word, _NUMBER
        return next(iter(self._replacements.get(word, {}).items()), None)

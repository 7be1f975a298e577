"""What a word may stand for, and all that speaks for each candidate before its context is read."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from math import log, log1p
from typing import NamedTuple

from rapidfuzz.distance import Indel

from engine.models.normalisers.habits import Habits
from engine.models.normalisers.lexicon import UNKNOWN, Bigrams, usual_answers
from engine.models.normalisers.pairs import Source
from engine.models.normalisers.respelling import Respeller
from engine.text.vi import is_syllable, strip_accents
from engine.text.vi_tokens import destretched

MOST_CANDIDATES = 12

_FROM_DICTIONARY = 6
_GUESSES = 6
# The dictionary is taken to know every reading of a word that it has seen this often.
_WELL_KNOWN = 25

_bare = lru_cache(maxsize=1 << 16)(strip_accents)


class Candidate(NamedTuple):
    """`first` and `last` are the ids of its outer words, and `weight` is its chance before it is scaled.

    The `features` end with its chance in each source.
    """

    text: str
    first: int
    last: int
    weight: float
    features: tuple[float, ...]


class Proposer:
    def __init__(self, habits: Habits, bigrams: Bigrams) -> None:
        self.habits, self.bigrams = habits, bigrams
        self.replacements = habits.pooled()
        self._respeller = Respeller(self.replacements, bigrams)

    @classmethod
    def count(cls, sources: Sequence[Source]) -> "Proposer":
        """Lines without answers add to the bigrams, each word taken for what it usually means."""
        pairs = [pair for source in sources for pair in source.train]
        usual = usual_answers(pairs)
        lines = [
            *{pair.written: pair.standard for pair in pairs}.values(),
            *([usual.get(word, word) for word in line] for source in sources for line in source.plain),
        ]
        return cls(Habits.count(sources), Bigrams.count([" ".join(line).split() for line in lines]))

    def candidates(self, word: str) -> list[Candidate]:
        """For a lower-case token; the first is always the token itself."""
        short, bare = destretched(word), _bare(word)
        own = self.replacements.get(word, {})
        unstretched = self.replacements.get(short, {}) if short != word else {}
        seen, seen_short = sum(own.values()), sum(unstretched.values())
        guesses: dict[str, float] = {}
        cuts: dict[str, float] = {}
        if word.isalnum() and not word.isdigit() and (seen < _WELL_KNOWN or own.get(word, 0) < 0.9 * seen):
            guesses = dict(self._respeller.guesses(word, _GUESSES))
        if word.isalnum() and seen < 3 and not is_syllable(bare):
            cuts = dict(sorted(self._cuts(word), key=lambda cut: -cut[1])[:2])
        texts = dict.fromkeys([word, *list(own)[:_FROM_DICTIONARY], *list(unstretched)[:3], *guesses, *cuts])

        about_word = (
            log1p(seen) / 3,
            (own.get(word, 0) + 0.25) / (seen + 0.5),
            not seen,
            log1p(self.bigrams.frequency_of(word)) / 3,
            is_syllable(bare),
            bare == word,
            short != word,
            not word.isalpha(),
            min(len(word), 10) / 5,
        )
        guessed = sum(guesses.values()) + 0.05
        chances = {text: own.get(text, 0) / (seen + 0.5) for text in list(texts)[:MOST_CANDIDATES]}
        found = []
        for text, *in_sources in zip(chances, *self.habits.chances(word, chances), strict=True):
            parts = text.split()
            count, guess = own.get(text, 0), guesses.get(text, 0)
            by_short = unstretched.get(text, 0) / (seen_short + 0.5)
            plain = _bare(text)
            features = (
                text == word,
                log1p(count) / 2,
                chances[text],
                log((count + 0.05) / (seen + 0.5)) / 3,
                by_short,
                log1p(100 * guess) / 3,
                guess / guessed,
                text in cuts,
                log1p(cuts.get(text, 0)) / 3,
                log1p(min(map(self.bigrams.frequency_of, parts))) / 3,
                len(parts) > 1,
                plain == bare,
                text == short,
                Indel.normalized_similarity(plain, bare),
            )
            weight = count + by_short + guess / guessed + 0.5 * (text == word) + 0.2 * (text in cuts)
            first, last = self.bigrams.ids.get(parts[0], UNKNOWN), self.bigrams.ids.get(parts[-1], UNKNOWN)
            found.append(Candidate(text, first, last, weight, (*about_word, *features, *in_sources)))
        return found

    def _cuts(self, word: str) -> Iterator[tuple[str, float]]:
        """Two words run together, as in ksao and 2p, with how well each half and their sequence are known."""
        for cut in range(1, len(word)):
            left, right = self._usual(word[:cut]), self._usual(word[cut:])
            if left and right:
                together = self.bigrams.together(left[0].split()[-1], right[0].split()[0])
                if together or word[:cut].isdigit():
                    yield f"{left[0]} {right[0]}", min(left[1], right[1]) ** 0.5 * (together + 0.5)

    def _usual(self, word: str) -> tuple[str, float] | None:
        if word.isdigit():
            return word, _WELL_KNOWN
        return next(iter(self.replacements.get(word, {}).items()), None)

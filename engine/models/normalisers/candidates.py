"""What a word may stand for, and all that speaks for each candidate before its context is read."""

from collections.abc import Sequence
from itertools import islice
from math import log, log1p
from typing import NamedTuple

from rapidfuzz.distance import Indel

from engine.models.normalisers.habits import Habits
from engine.models.normalisers.joining import Splitter
from engine.models.normalisers.lexicon import UNKNOWN, Bigrams, bare, usual_answers
from engine.models.normalisers.pairs import Source
from engine.models.normalisers.respelling import Respeller
from engine.text.vi import is_syllable
from engine.text.vi_tokens import destretched

MOST_CANDIDATES = 14

# The dictionary is taken to know every reading of an accented word seen this often, and mostly unchanged.
_WELL_KNOWN = 25
# Below this count, what is no syllable may be a slip or two words.
_RARE = 4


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
        self._splitter = Splitter(self.replacements, bigrams)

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
        short, plain = destretched(word), bare(word)
        own = self.replacements.get(word, {})
        unstretched = self.replacements.get(short, {}) if short != word else {}
        seen, seen_short = sum(own.values()), sum(unstretched.values())
        unsure = word.isalpha() and (plain == word or seen < _WELL_KNOWN or own.get(word, 0) < 0.9 * seen)
        odd = word.isalnum() and not word.isdigit() and seen < _RARE and not is_syllable(plain)
        guesses = dict(self._respeller.guesses(word, 6 if plain == word else 4) if unsure else ())
        slips = dict(self._respeller.slips(word, 2) if odd else ())
        splits = dict(self._splitter.guesses(word, 3) if odd else ())
        listed = self.habits.glossary.get(word) or self.habits.glossary.get(short, ())
        texts = dict.fromkeys(
            [word, *islice(own, 6), *listed, *islice(unstretched, 3), *guesses, *splits, *slips]
        )
        chances = {text: own.get(text, 0) / (seen + 0.5) for text in islice(texts, MOST_CANDIDATES)}

        frequency = self.bigrams.frequency_of
        about_word = (
            log1p(seen) / 3,
            (own.get(word, 0) + 0.25) / (seen + 0.5),
            not seen,
            bool(listed),
            log1p(frequency(word)) / 3,
            is_syllable(plain),
            plain == word,
            short != word,
            not word.isalpha(),
            min(len(word), 10) / 5,
        )
        guessed = sum(guesses.values()) + 0.05
        found = []
        for text, *in_sources in zip(chances, *self.habits.chances(word, chances), strict=True):
            parts, count, guess = text.split(), own.get(text, 0), guesses.get(text, 0)
            by_short = unstretched.get(text, 0) / (seen_short + 0.5)
            features = (
                *about_word,
                text == word,
                log1p(count) / 2,
                chances[text],
                log((count + 0.05) / (seen + 0.5)) / 3,
                by_short,
                log1p(100 * guess) / 3,
                guess / guessed,
                text in listed,
                text in listed[:1],
                text in slips,
                text in splits,
                log1p(splits.get(text, 0)) / 2,
                log1p(min(map(frequency, parts))) / 3,
                len(parts) > 1,
                bare(text) == plain,
                text == short,
                Indel.normalized_similarity(bare(text), plain),
                Indel.normalized_similarity(text, short),
                *in_sources,
            )
            weight = (
                count**0.5
                + by_short
                + guess / guessed
                + 0.5 * (text == word)
                + 0.2 * (text in splits or text in listed)
            )
            first, last = self.bigrams.ids.get(parts[0], UNKNOWN), self.bigrams.ids.get(parts[-1], UNKNOWN)
            found.append(Candidate(text, first, last, weight, features))
        return found

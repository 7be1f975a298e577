"""Communities differ in what a short form means: t is mostly tôi in one public set and tao in the other."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import log

from engine.assets import ASSETS
from engine.models.normalisers.lexicon import Replacements, count_replacements
from engine.models.normalisers.pairs import Source

# A source's own count is mixed with this many sightings at the pooled rate.
_POOLED_WORDS, _POOLED_ANSWERS = 4, 1


@dataclass(frozen=True)
class Habits:
    """For each source, a dictionary. For each word, the log of how much likelier it is in each source.

    `glossary` has the readings of common short forms, whether or not training saw them.
    """

    glossary: Mapping[str, Sequence[str]]
    dictionaries: Sequence[Replacements]
    leanings: Mapping[str, Sequence[float]]

    @classmethod
    def count(cls, sources: Sequence[Source]) -> "Habits":
        usage = [
            Counter(
                word.lower() for line in {*(pair.written for pair in one.train), *one.plain} for word in line
            )
            for one in sources
        ]
        pooled = sum(usage, Counter())
        shares = [(own.total() + 1) / (pooled.total() + 1) for own in usage]
        leanings = {
            word: [
                round(log((own[word] / share + _POOLED_WORDS) / (count + _POOLED_WORDS)), 2)
                for own, share in zip(usage, shares, strict=True)
            ]
            for word, count in sorted(pooled.items())
            if count > 2 and word.isalnum()
        }
        return cls(_glossary(), [count_replacements(one.train) for one in sources], leanings)

    def pooled(self) -> Replacements:
        counts: dict[str, dict[str, float]] = {}
        for dictionary in self.dictionaries:
            for word, answers in dictionary.items():
                own = counts.setdefault(word, {})
                for answer, count in answers.items():
                    own[answer] = own.get(answer, 0) + count
        return {word: dict(sorted(own.items(), key=lambda item: -item[1])) for word, own in counts.items()}

    def leaning(self, word: str) -> Sequence[float]:
        return self.leanings.get(word) or [0.0] * len(self.dictionaries)

    def chances(self, word: str, pooled: Mapping[str, float]) -> list[list[float]]:
        """For each source, the chance there of each answer in `pooled`, which has their chances overall."""
        return [
            [(own.get(answer, 0) + _POOLED_ANSWERS * chance) / total for answer, chance in pooled.items()]
            for dictionary in self.dictionaries
            for own in [dictionary.get(word, {})]
            for total in [sum(own.values()) + _POOLED_ANSWERS]
        ]


def _glossary() -> dict[str, list[str]]:
    lines = (ASSETS / "spelling" / "short_forms.txt").read_text(encoding="utf-8").splitlines()
    entries = (line.split(" = ") for line in lines if not line.startswith("#"))
    return {word: readings.split(", ") for word, readings in entries}

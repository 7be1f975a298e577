"""Guesses at a word that training never saw, from how people respell a syllable's onset, rime and tone."""

import unicodedata
from collections import Counter, defaultdict
from functools import lru_cache

import regex

from engine.models.normalisers.lexicon import Bigrams, Replacements, bare
from engine.text.vi import is_syllable
from engine.text.vi_tokens import destretched

_TONE = regex.compile("[\u0300\u0301\u0303\u0309\u0323]")
_ONSET = regex.compile("qu|gi(?=[aăâeêoôơuư])|[b-dđf-hj-np-tv-xz]*")
_RARE, _NEGLIGIBLE = 0.01, 0.002
_CHANGES_TRIED = 8


class Respeller:
    """A noisy channel: P(written | standard) is the product of the three parts' chances."""

    def __init__(self, replacements: Replacements, bigrams: Bigrams) -> None:
        self._syllables: dict[tuple[str, str], list[tuple[str, str, float]]] = defaultdict(list)
        self._weights = {
            word: bigrams.frequency_of(word) ** 0.7 for word in bigrams.words if is_syllable(bare(word))
        }
        for word, weight in self._weights.items():
            onset, rime, tone = _parts(word)
            self._syllables[onset, rime].append((word, tone, weight))
        changes = [
            (_parts(destretched(word)), _parts(answer))
            for word, answers in replacements.items()
            for answer in answers
            if answer != word and word.isalpha() and answer.isalpha()
        ]
        self._onsets, self._rimes, self._tones = (
            _chances([(written[part], standard[part]) for written, standard in changes]) for part in range(3)
        )
        for side, chances in enumerate((self._onsets, self._rimes)):
            for part in sorted({key[side] for key in self._syllables}):
                for written in (part, bare(part)):
                    chances[written].setdefault(part, 0.3)
        self._sounding_like = lru_cache(maxsize=1 << 14)(self._find_sounds)

    def guesses(self, word: str, most: int) -> list[tuple[str, float]]:
        """Known syllables that `word` may stand for, likeliest first, each with its weight."""
        onset, rime, tone = _parts(destretched(word))
        tones = self._tones.get(tone, {})
        found = [
            (weight * tones.get(own_tone, _RARE), syllable)
            for weight, syllable, own_tone in self._sounding_like(onset, rime)
            if syllable != word
        ]
        return [(syllable, weight) for weight, syllable in sorted(found, reverse=True)[:most]]

    def slips(self, word: str, most: int) -> list[tuple[str, float]]:
        """Known syllables that are `word` but for one stray letter, or two that changed places."""
        word = destretched(word)
        near = (
            word[:at] + swapped + word[at + 2 :]
            for at in range(len(word))
            for swapped in (word[at + 1 : at + 2], word[at : at + 2][::-1])
        )
        found = {one: self._weights[one] for one in near if one in self._weights and one != word}
        return sorted(found.items(), key=lambda guess: -guess[1])[:most]

    def _find_sounds(self, onset: str, rime: str) -> list[tuple[float, str, str]]:
        """Syllables of any tone, each with its weight and its tone."""
        return [
            (chance * weight, syllable, tone)
            for own_rime, rime_chance in self._rimes.get(rime, {}).items()
            for own_onset, onset_chance in self._onsets.get(onset, {}).items()
            if (chance := onset_chance * rime_chance) > _NEGLIGIBLE
            for syllable, tone, weight in self._syllables.get((own_onset, own_rime), ())
        ]


@lru_cache(maxsize=1 << 15)
def _parts(word: str) -> tuple[str, str, str]:
    letters = unicodedata.normalize("NFD", word)
    toneless = unicodedata.normalize("NFC", _TONE.sub("", letters))
    rime = _ONSET.sub("", toneless, count=1)
    return toneless.removesuffix(rime), rime, "".join(_TONE.findall(letters)[:1])


def _chances(changes: list[tuple[str, str]]) -> dict[str, dict[str, float]]:
    """For each written part, the standard parts that it most often stands for, with P(written | standard)."""
    totals = Counter(standard for _, standard in changes)
    chances: dict[str, dict[str, float]] = defaultdict(dict)
    for (written, standard), count in Counter(changes).most_common():
        if len(chances[written]) < _CHANGES_TRIED:
            chances[written][standard] = (count - 0.5) / (totals[standard] + 1)
    return chances

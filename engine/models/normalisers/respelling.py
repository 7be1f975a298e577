"""Guesses at a word that training never saw, from how people respell a syllable's onset, rime and tone."""

import heapq
import unicodedata
from collections import Counter, defaultdict
from functools import lru_cache

import regex

from engine.models.normalisers.lexicon import Bigrams, Replacements
from engine.text.vi import is_syllable, strip_accents
from engine.text.vi_tokens import destretched

_TONE = regex.compile("[\u0300\u0301\u0303\u0309\u0323]")
_ONSET = regex.compile("qu|gi(?=[aăâeêoôơuư])|[b-dđf-hj-np-tv-xz]*")
_RARE = 0.01
_CHANGES_TRIED = 8


class Respeller:
    """A noisy channel: P(written | standard) is the product of the three parts' chances."""

    def __init__(self, replacements: Replacements, bigrams: Bigrams) -> None:
        self._syllables: dict[tuple[str, str], list[tuple[str, str, float]]] = defaultdict(list)
        for word in bigrams.words:
            if (frequency := bigrams.frequency_of(word)) > 1 and is_syllable(strip_accents(word)):
                onset, rime, tone = _parts(word)
                self._syllables[onset, rime].append((word, tone, frequency**0.7))
        changes = [
            (_parts(destretched(word)), _parts(answer))
            for word, answers in replacements.items()
            for answer in answers
            if answer != word and word.isalpha() and answer.isalpha()
        ]
        self._onsets, self._rimes, self._tones = (
            _chances([(written[part], standard[part]) for written, standard in changes]) for part in range(3)
        )
        for onset, rime in self._syllables:
            for chances, part in ((self._onsets, onset), (self._rimes, rime)):
                for written in (part, strip_accents(part)):
                    chances[written].setdefault(part, 0.3)

    def guesses(self, word: str, most: int) -> list[tuple[str, float]]:
        """Known syllables that `word` may stand for, likeliest first, each with its weight."""
        onset, rime, tone = _parts(destretched(word))
        tones = self._tones.get(tone, {})
        found = (
            (onset_chance * rime_chance * tones.get(own_tone, _RARE) * frequency, syllable)
            for own_rime, rime_chance in self._rimes.get(rime, {}).items()
            for own_onset, onset_chance in self._onsets.get(onset, {}).items()
            for syllable, own_tone, frequency in self._syllables.get((own_onset, own_rime), ())
            if syllable != word
        )
        return [(syllable, weight) for weight, syllable in heapq.nlargest(most, found)]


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

"""The paper's extended insults: a scenario's own words whose embeddings lie near a core insult."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from engine.assessments import Assessment
from engine.roles.lexicon import Lexicon, lexicon_for, searchable, word_lists
from engine.text import LANGUAGES, words
from engine.threads import Thread

Embed = Callable[[Sequence[str]], np.ndarray]

SIMILARITY = 0.7
_SAMPLE = 1500
_MIN_USES = 2


def extended_insults(scored: Sequence[tuple[Thread, Assessment]], embed: Embed) -> Lexicon:
    """Embeddings put opposites close together too, so a word must also be typical of flagged messages."""
    texts: dict[tuple[str, bool], list[str]] = defaultdict(list)
    for thread, assessment in scored:
        for message, score in zip(thread.messages, assessment.messages, strict=True):
            if score.flagged is not None:
                texts[assessment.language, score.flagged].append(message.text)
    found: list[str] = []
    for language in LANGUAGES:
        flagged = _uses(texts[language, True], language)
        common = [word for word, uses in flagged.items() if uses >= _MIN_USES and len(word) > 1]
        others = _uses(texts[language, False], language) if common else Counter()
        candidates = [
            word
            for word in sorted(common)
            if flagged[word] >= 4 * others[word] and not lexicon_for(language).groups_in(searchable(word))
        ]
        if candidates:
            seeds = [entry.removesuffix("*") for entry in word_lists(language)["insult"] if " " not in entry]
            nearest = (embed(candidates) @ embed(seeds).T).max(axis=1)
            found += [word for word, near in zip(candidates, nearest, strict=True) if near >= SIMILARITY]
    return Lexicon({searchable(word): ["extended_insult"] for word in found})


def _uses(texts: Sequence[str], language: str) -> Counter[str]:
    """In how many messages of an evenly spread sample each word occurs."""
    sample = texts[:: len(texts) // _SAMPLE + 1]
    return Counter(form for text in sample for form in {word.form for word in words(text, language)})

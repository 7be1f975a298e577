"""The paper's extended insults: a scenario's own words whose embeddings lie near a core insult."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from engine.assessments import Assessment
from engine.roles.lexicon import Lexicon, lexicon_for, searchable, word_lists
from engine.text import LANGUAGES, words
from engine.threads import Thread

Embed = Callable[[Sequence[str]], np.ndarray]

_SAMPLE = 1500
_MIN_USES = 3
_ORDINARY_WORDS = 500


def extended_insults(scored: Sequence[tuple[Thread, Assessment]], embed: Embed) -> Lexicon:
    texts: dict[tuple[str, bool], list[str]] = defaultdict(list)
    for thread, assessment in scored:
        for message, score in zip(thread.messages, assessment.messages, strict=True):
            if score.flagged is not None:
                texts[assessment.language, score.flagged].append(message.text)
    return Lexicon(
        {
            searchable(word): ["extended_insult"]
            for language in LANGUAGES
            if len(texts[language, True]) >= _MIN_USES and texts[language, False]
            for word in _insult_like(texts[language, True], texts[language, False], language, embed)
        }
    )


def _insult_like(flagged: Sequence[str], others: Sequence[str], language: str, embed: Embed) -> list[str]:
    """Embeddings put opposites close together too, so a word must also be typical of flagged messages.

    What counts as near differs between models, so it is nearer than 99 in 100 ordinary words.
    """
    abusive, ordinary = _uses(flagged, language), _uses(others, language)
    candidates = [word for word, uses in abusive.items() if uses >= max(_MIN_USES, 6 * ordinary[word])]
    usual = [word for word, _ in ordinary.most_common(_ORDINARY_WORDS) if word not in candidates]
    if not (candidates and usual):
        return []
    seeds = embed([entry.removesuffix("*") for entry in word_lists(language)["insult"] if " " not in entry])
    nearness, usual_nearness = ((embed(group) @ seeds.T).max(axis=1) for group in (candidates, usual))
    bar = np.quantile(usual_nearness, 0.99)
    return [word for word, near in zip(candidates, nearness, strict=True) if near > bar]


def _uses(texts: Sequence[str], language: str) -> Counter[str]:
    """In how many messages of an evenly spread sample each unlisted word occurs."""
    sample = texts[:: len(texts) // _SAMPLE + 1]
    uses = Counter(form for text in sample for form in sorted({word.form for word in words(text, language)}))
    listed = lexicon_for(language).groups_in
    return Counter({word: n for word, n in uses.items() if len(word) > 1 and not listed(searchable(word))})

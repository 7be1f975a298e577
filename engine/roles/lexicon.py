"""Finds the bundled word lists' entries in a message, and extends the insults with a scenario's own."""

import csv
import os
import tomllib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np
import regex
from ahocorasick_rs import AhoCorasick, MatchKind

from engine.assessments import Assessment
from engine.assets import ASSETS
from engine.errors import InputError
from engine.phrases import N_
from engine.text import LANGUAGES, words
from engine.text.cleaning import WORD_END, WORD_START, searchable
from engine.text.lang.vi import strip_accents
from engine.threads import Thread

EMOTIONS = ("happy", "good", "surprise", "anger", "sad", "fear", "disgust")
PRONOUNS = ("first_person", "second_person", "third_person")

_DLUT_CLASSES = {
    "happy": "PA PE",
    "good": "PD PH PG PB PK",
    "surprise": "PC",
    "anger": "NA",
    "sad": "NB NJ NH PF",
    "fear": "NI NC NG",
    "disgust": "NE ND NN NK NL",
}
_QUOTATION = regex.compile(r'"[^"]{1,60}"|“[^”]{1,60}”|「[^」]{1,60}」|『[^』]{1,60}』')
_NEGATION_REACH = 8


class Lexicon:
    """Finds listed words in a text. The longest entry wins, so a `plain` one hides a shorter one inside it."""

    def __init__(self, entries: Mapping[str, Iterable[str]]) -> None:
        self._groups = [tuple(groups) for groups in entries.values()]
        self._matcher = AhoCorasick(list(entries), matchkind=MatchKind.LeftmostLongest)

    def groups_in(self, text: str) -> tuple[str, ...]:
        """Return a group for each match in `searchable` text. A quoted or denied insult is a `mention` instead."""
        found: list[str] = []
        denied_until = -1
        for index, start, end in self._matcher.find_matches_as_indexes(text):
            groups = self._groups[index]
            if "negation" in groups:
                denied_until = end + (_NEGATION_REACH if text[start] == WORD_START else 2)
            if "insult" in groups and (start <= denied_until or _is_quoted(text, start)):
                groups = ("mention",)
            found += groups
        return tuple(found)


@cache
def lexicon_for(*languages: str) -> Lexicon:
    """Return the English lists, which everyone borrows from, with these languages'. A later one wins a clash."""
    entries: dict[str, set[str]] = {}
    for language in ("en", *languages):
        if language in LANGUAGES:
            entries |= _entries(language)
    return Lexicon(entries)


@cache
def word_lists(language: str) -> dict[str, list[str]]:
    """Load a language's word lists, by the name of each group."""
    lists = tomllib.loads((ASSETS / "lexicons" / f"{language}.toml").read_text(encoding="utf-8"))
    return {group: regex.split(r" \| |\n", entries.strip()) for group, entries in lists.items()}


def _entries(language: str) -> dict[str, set[str]]:
    entries: dict[str, set[str]] = defaultdict(set)
    for group, listed in word_lists(language).items():
        for entry in listed:
            for spelling in _spellings(entry, language):
                entries[spelling].add(group)
    # A phrase hides the pronouns inside it from the matcher, so it carries them itself.
    pronouns = Lexicon(
        {entry: groups & {*PRONOUNS} for entry, groups in entries.items() if groups & {*PRONOUNS}}
    )
    for entry, groups in entries.items():
        if not groups & {"plain", "swearing"}:
            groups.update(pronouns.groups_in(entry))
    if language == "zh" and (path := os.environ.get("UPSTANDER_DLUT")):
        for word, emotion in _dlut(Path(path)):
            entries.setdefault(searchable(word), {emotion})
    return dict(entries)


def _spellings(entry: str, language: str) -> set[str]:
    spelling = searchable(entry.removesuffix("*"))
    if entry.endswith("*"):
        spelling = spelling.removesuffix(WORD_END)
    return {spelling, strip_accents(spelling)} if language == "vi" and " " in entry else {spelling}


def _is_quoted(text: str, position: int) -> bool:
    offset = max(position - 61, 0)
    quotations = _QUOTATION.finditer(text, offset, position + 62)
    return any(quotation.start() < position < quotation.end() for quotation in quotations)


def _dlut(path: Path) -> Iterator[tuple[str, str]]:
    """Read the DLUT ontology's words and emotions, which are in its first and fifth columns."""
    emotions = {code: emotion for emotion, codes in _DLUT_CLASSES.items() for code in codes.split()}
    try:
        rows = list(csv.reader(path.read_text(encoding="utf-8-sig").splitlines(), skipinitialspace=True))
    except (OSError, UnicodeDecodeError, csv.Error):
        rows = []
    rows = [row for row in rows if len(row) > 4 and row[0].strip() and row[4].strip() in emotions]
    if not rows:
        raise InputError(N_("{file} is not the DLUT emotion ontology saved as UTF-8 CSV."), file=path.name)
    return ((row[0].strip(), emotions[row[4].strip()]) for row in rows)


Embed = Callable[[Sequence[str]], np.ndarray]

_SAMPLE = 1500
_MIN_USES = 3
_ORDINARY_WORDS = 500


def extended_insults(scored: Sequence[tuple[Thread, Assessment]], embed: Embed) -> Lexicon:
    """Return a lexicon of further insults, learnt from the abusive and the other messages of these threads.

    It goes by the model's scores, so that a worker's ruling on one message changes nobody else's features.
    """
    texts: dict[tuple[str, bool], list[str]] = defaultdict(list)
    for thread, assessment in scored:
        for message, score in zip(thread.messages, assessment.messages, strict=True):
            if score.abuse is not None:
                texts[assessment.language, score.abuse >= 0.5].append(message.text)
    return Lexicon(
        {
            searchable(word): ["extended_insult"]
            for language in LANGUAGES
            if len(texts[language, True]) >= _MIN_USES and texts[language, False]
            for word in _insult_like(texts[language, True], texts[language, False], language, embed)
        }
    )


def _insult_like(abuse: Sequence[str], others: Sequence[str], language: str, embed: Embed) -> list[str]:
    """Return the words that lie near an insult and, since opposites do too, are typical of abuse.

    What counts as near differs between models, so it is nearer than 99 in 100 ordinary words.
    """
    abusive, ordinary = _uses(abuse, language), _uses(others, language)
    candidates = [word for word, uses in abusive.items() if uses >= max(_MIN_USES, 6 * ordinary[word])]
    usual = [word for word, _ in ordinary.most_common(_ORDINARY_WORDS) if word not in candidates]
    if not (candidates and usual):
        return []
    seeds = embed([entry.removesuffix("*") for entry in word_lists(language)["insult"] if " " not in entry])
    nearness, usual_nearness = ((embed(group) @ seeds.T).max(axis=1) for group in (candidates, usual))
    bar = np.quantile(usual_nearness, 0.99)
    return [word for word, near in zip(candidates, nearness, strict=True) if near > bar]


def _uses(texts: Sequence[str], language: str) -> Counter[str]:
    """Count in how many messages of an evenly spread sample each unlisted word occurs."""
    sample = texts[:: len(texts) // _SAMPLE + 1]
    uses = Counter(form for text in sample for form in sorted({word.form for word in words(text, language)}))
    listed = lexicon_for(language).groups_in
    return Counter({word: n for word, n in uses.items() if len(word) > 1 and not listed(searchable(word))})

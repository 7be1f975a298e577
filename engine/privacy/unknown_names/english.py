"""Finds names in Latin letters by what a dictionary lacks, by lists of given names and by the words around them."""

from collections.abc import Iterator

from engine.privacy.name_lists import (
    common_names,
    everyday_words,
    given_names,
    is_english_word,
    is_like_an_insult,
    is_noise,
    is_proper_noun,
    listed,
)
from engine.privacy.unknown_names.candidates import Candidate, LatinWord, is_listed_with, neighbours
from engine.text.lang import en, vi

_TITLES = frozenset(["mr", "mrs", "mx"])
# These are also everyday words, so what follows needs a capital or must be no word.
_WORDLIKE_TITLES = frozenset("ms miss dr coach sir principal professor officer aunt auntie uncle".split())  # noqa: SIM905
_BEFORE_A_NAME = frozenset(
    "ask asked tell told telling invite invited hey hi dear named brother sister cousin friend".split()  # noqa: SIM905
)
_AFTER_A_NAME = frozenset(
    "said says told tells asked reckons thinks knows likes fancies hates wants posted sent cried".split()  # noqa: SIM905
)
_AFTER_A_SUBJECT = frozenset(["is", "was", "has", "and", "can", "did", "got", "just"])
# At the start of a sentence these are more often the word than the name.
_OPENERS = frozenset(
    "will may hope mark bill chase summer winter art page rain blue king star bear honey buddy rich".split()  # noqa: SIM905
)
_PREPOSITIONS = frozenset(["with", "to", "and", "at", "for", "from", "about", "or"])
_CONJUNCTIONS = ("and", "or", "n")
_DETERMINERS = frozenset(
    "a an the my your ur his her our their this that some no of in so too very is are its".split()  # noqa: SIM905
)


def find_english_names(words: list[LatinWord]) -> Iterator[Candidate]:
    """Yield the words that are, or may be, someone's name."""
    # In A Line Written Like This, a capital says nothing.
    capitals = sum(word.capitalised and _is_common(word) and not word.opens_sentence for word in words) < 2
    verdicts = {at: _judge(words, at, capitals) for at in range(len(words))}
    names = {at for at, likely in verdicts.items() if likely or words[at].known}
    wordlike = {at for at, word in enumerate(words) if word.form in listed("en", "wordlike_names")}
    for at, word in enumerate(words):
        if at in names or word.ending not in ("", "s"):
            continue
        surname = at - 1 in names and word.gap in (" ", "-") and word.capitalised and not _is_common(word)
        possible = verdicts[at] is not None or at in wordlike
        partners = names | wordlike if at in wordlike else names
        if (surname and capitals) or (possible and is_listed_with(words, at, partners, _CONJUNCTIONS)):
            names.add(at)
    for at, word in enumerate(words):
        if not word.known and (at in names or verdicts[at] is not None):
            yield Candidate(word.start, word.end, at in names)


def _judge(words: list[LatinWord], at: int, capitals: bool) -> bool | None:
    """Return True for a likely name, False for a possible one, and None for any other word."""
    word, (before, after) = words[at], neighbours(words, at)
    form = vi.strip_accents(word.form)
    if word.ending not in ("", "s", "ll", "d") or form in _TITLES or form in _WORDLIKE_TITLES:
        return None
    title = words[at - 1].form if at and word.gap in (" ", ". ", ".") else ""
    if title in _TITLES or (title in _WORDLIKE_TITLES and word.capitalised and (before or len(title) == 2)):
        return None if _is_common(word) or form in everyday_words() else True
    if form in common_names() or (
        form.endswith("s") and form[:-1] in common_names() and not is_english_word(form)
    ):
        return True
    by_neighbour = before in _BEFORE_A_NAME or after in _AFTER_A_NAME
    if not is_english_word(form):
        if is_noise(form):
            return True if word.capitalised and form in given_names() else None
        if form in given_names() or (is_proper_noun(form) and form not in listed("en", "insults")):
            return True
        if is_like_an_insult(form):
            return False if word.capitalised else None
        if word.capitalised or word.ending == "s" or before in _WORDLIKE_TITLES:
            return True
        # Any other unknown word is as often slang or a slip, so it must stand where a name would.
        in_place = before in _PREPOSITIONS or after in _AFTER_A_SUBJECT or bool(before) != bool(after)
        return (by_neighbour or (in_place and not vi.is_syllable(form))) and before not in _DETERMINERS
    wordlike = form in listed("en", "wordlike_names")
    if word.capitalised and capitals and not word.opens_sentence:
        if _is_common(word) and not wordlike:
            return None
        if wordlike:
            return before not in ("in", "since", "until")
        return None if form in everyday_words() else form in given_names() or by_neighbour
    if before in _DETERMINERS or _is_common(word):
        return True if wordlike and word.capitalised and after in _AFTER_A_NAME else None
    if not wordlike:
        return (
            False if form in given_names() and (after in _AFTER_A_NAME or after in _AFTER_A_SUBJECT) else None
        )
    if word.capitalised:
        return form not in _OPENERS or by_neighbour or word.ending == "s" or after in _AFTER_A_SUBJECT
    subject = word.opens_sentence and after in _AFTER_A_SUBJECT and form not in _OPENERS
    if by_neighbour or subject:
        return True
    return False if form not in _OPENERS and {before, after} & {*_CONJUNCTIONS} else None


def _is_common(word: LatinWord) -> bool:
    return bool(en.likeness([word.form]))

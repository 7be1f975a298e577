"""Identifies the language of a message or a thread.

Scripts and frequent words settle most chat lines, which are too short and slangy for a statistical
identifier. That is asked only about text that looks like none of our four languages.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any

import regex

from engine.text.cleaning import HAN, KANA, clean
from engine.text.lang import en, vi
from engine.threads import Thread

UNDETERMINED = "und"

_HAN = regex.compile(HAN)
_KANA = regex.compile(KANA)
_LATIN_WORD = regex.compile(r"\p{Latin}[\p{Latin}\p{M}']*")
_OTHER_LETTER = regex.compile(
    r"(?V1)[\p{L}--[\p{Latin}\p{Han}\p{Bopomofo}\p{Hiragana}\p{Katakana}\p{Common}]]"
)
_NOT_SPEECH = regex.compile(r"(?i)(?:https?://|www\.|@)[!-~]*")
_SAMPLE = 2000


def language_of(text: str) -> str:
    """Return the code of a text's language, or `UNDETERMINED` if it has no words."""
    return _languages([text])[0]


def message_languages(thread: Thread) -> list[str]:
    """Return each message's language. The rest of the thread settles a line that could be either of two."""
    return _languages([message.text for message in thread.messages])


def thread_language(thread: Thread, languages: Sequence[str] | None = None) -> str:
    """Return the language of most of the text. Pass the `message_languages` if they are at hand."""
    weights: Counter[str] = Counter()
    for message, language in zip(thread.messages, languages or message_languages(thread), strict=True):
        if language != UNDETERMINED:
            weights[language] += min(len(message.text.encode(errors="replace")), 120)
    return max(weights, key=weights.__getitem__, default=UNDETERMINED)


def _languages(texts: Sequence[str]) -> list[str]:
    texts = [_NOT_SPEECH.sub(" ", text[:_SAMPLE]) for text in texts]
    scripts = [_script(text) for text in texts]
    counts = Counter(scripts)
    settled = {"none": UNDETERMINED, "kana": "ja", "han": "ja" if counts["kana"] > counts["han"] else "zh"}
    for script in {"latin", "other"} & counts.keys():
        sample = " ".join(text for text, own in zip(texts, scripts, strict=True) if own == script)[:_SAMPLE]
        settled[script] = _latin_language(sample) if script == "latin" else _identifier().classify(sample)[0]
    languages = [settled[script] for script in scripts]
    if settled.get("latin") in ("en", "vi") and counts["latin"] > 1:
        for index, script in enumerate(scripts):
            if script == "latin":
                languages[index] = _by_frequent_words(_latin_words(texts[index])) or languages[index]
    return languages


def _script(text: str) -> str:
    han, kana = len(_HAN.findall(text)), len(_KANA.findall(text))
    latin, other = len(_LATIN_WORD.findall(text)), len(_OTHER_LETTER.findall(text)) / 3
    if han + kana and han + kana >= max(latin, other):
        # A stray の is common in Taiwanese posts.
        return "kana" if (kana > 1 and kana * 8 > han) or (kana == 1 and han < 4) else "han"
    if other > latin:
        return "other"
    return "latin" if latin else "none"


def _latin_words(text: str) -> list[str]:
    return list(_LATIN_WORD.findall(clean(text, "en").text))


def _by_frequent_words(words: Sequence[str]) -> str | None:
    if not words:
        return None
    english, vietnamese = en.likeness(words), vi.likeness(words)
    if max(english, vietnamese) < 0.2:
        return None
    return "en" if english > vietnamese else "vi"


def _latin_language(text: str) -> str:
    words = _latin_words(text)
    if language := _by_frequent_words(words):
        return language
    if len(words) < 3:
        return "en" if "".join(words).isascii() or not vi.likeness(words) else "vi"
    language, probability = _identifier().classify(" ".join(words))
    if probability > 0.5:
        return str(language)
    return "vi" if vi.likeness(words) > en.likeness(words) else "en"


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)

"""Loads the lists of names, and tells English words from names."""

import tomllib
import warnings
from functools import cache, lru_cache
from importlib import import_module
from pathlib import Path
from typing import Any

import regex
from babel import Locale
from rapidfuzz import fuzz, process

from engine.assets import ASSETS
from engine.text.lang.vi import strip_accents

# Faker's locales whose given names are common in English-speaking schools.
_LOCALES = "en en_GB en_IE en_IN en_KE en_NG en_NZ en_PK en_US es_ES es_MX fr_FR it_IT pl_PL pt_BR ro_RO"
_STRETCH = regex.compile(r"(.)\1+")
_NOISE = regex.compile(r"[^aeiouy]+|.{1,2}|a?(?:[hj]+[aeiou]+){2,}h*|(?:lo)+l|x[xo]+")
_BRITISH = [("our", "or"), ("is(?=e|ing|ation)", "iz"), ("re(?=s?$)", "er"), ("ll(?=ed|ing|er)", "l")]


@cache
def listed(language: str, key: str) -> frozenset[str]:
    """Return the entries of one list in `assets/lexicons/names`."""
    return frozenset(entry.replace("_", " ") for entry in _lists(language)[key].split())


@cache
def characters(language: str, key: str) -> str:
    """Return a list of characters as one string."""
    return "".join(_lists(language)[key].split())


@cache
def short_forms() -> dict[str, list[str]]:
    """Return what each common English given name is shortened to."""
    return {name: short for name, *short in map(str.split, _lists("en")["short_forms"].split(","))}


@cache
def common_names() -> frozenset[str]:
    """Return the English given names that are names wherever they stand, even if a dictionary has them."""
    names = {
        *listed("en", "names"),
        *short_forms(),
        *(one for each in short_forms().values() for one in each),
    }
    return frozenset(names - listed("en", "wordlike_names"))


@cache
def given_names() -> frozenset[str]:
    """Return some ten thousand given names in Latin letters, in lower case and without accents."""
    providers = (import_module(f"faker.providers.person.{locale}").Provider for locale in _LOCALES.split())
    return frozenset(strip_accents(name.lower()) for one in providers for name in one.first_names)


@lru_cache(maxsize=1 << 16)
def is_english_word(word: str) -> bool:
    """Tell whether a lower-case word is everyday English, allowing for British spelling, slang and stretching."""
    spellings = {word, *(regex.sub(british, american, word) for british, american in _BRITISH)}
    if word not in given_names():
        spellings |= {
            _STRETCH.sub(r"\1", word),
            _STRETCH.sub(r"\1\1", word),
            regex.sub(r"(.)\1+$", r"\1", word),
        }
        spellings |= {regex.sub("^(?:un|re|de)(?=.{3})|(?<=.{3})(?:s|ass)$", "", word)}
        spellings |= {f"{word}g"} if word.endswith("in") else set()
    if not everyday_words().isdisjoint({*spellings, word.removesuffix("s")}):
        return True
    return any(map(is_in_dictionary, spellings))


def is_in_dictionary(word: str) -> bool:
    """Tell whether the spelling dictionary has a word exactly as it is written."""
    return word.isascii() and len(word) < 30 and bool(_dictionary().lookup(word))


def is_noise(word: str) -> bool:
    """Tell whether a lower-case word is laughter, has no vowel, or is too short to judge."""
    return bool(_NOISE.fullmatch(word))


def is_like_an_insult(word: str) -> bool:
    """Tell whether a lower-case word is spelled nearly as an insult is."""
    return bool(
        process.extractOne(
            _STRETCH.sub(r"\1", word), listed("en", "insults"), scorer=fuzz.ratio, score_cutoff=72
        )
    )


def is_proper_noun(word: str) -> bool:
    """Tell whether the dictionary has this lower-case word only with a capital."""
    return not is_english_word(word) and is_in_dictionary(word.capitalize())


@cache
def _lists(language: str) -> dict[str, str]:
    return tomllib.loads((ASSETS / "lexicons" / "names" / f"{language}.toml").read_text(encoding="utf-8"))


@cache
def everyday_words() -> frozenset[str]:
    """Return what the dictionary lacks: slang, brands, days, months, languages and countries."""
    english = Locale("en")
    days, months = (each["format"]["wide"].values() for each in (english.days, english.months))
    proper = {word.lower() for word in (*english.languages.values(), *english.territories.values())}
    # Chad, Georgia and Jordan are people too.
    return listed("en", "words") | (proper - given_names()) | {word.lower() for word in (*days, *months)}


@cache
def _dictionary() -> Any:
    # spylls leaves its files for the garbage collector to close.
    with warnings.catch_warnings(action="ignore"):
        from spylls.hunspell import Dictionary, data

        return Dictionary.from_files(str(Path(data.__file__).parent / "en" / "en_US"))

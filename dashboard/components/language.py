"""The interface's language, read from the gettext catalogues in `dashboard/locales/`."""

from collections.abc import Callable, Mapping
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st
from babel import Locale
from babel.messages.pofile import read_po

from engine.phrases import Phrase, Translate

LOCALES = Path(__file__).parents[1] / "locales"

LANGUAGES = {
    "en": "English",
    "zh_Hant": "繁體中文",
    "zh_Hans": "简体中文",
    "ja": "日本語",
    "vi": "Tiếng Việt",
}


def _(template: str) -> str:
    """Translate an English template into the interface's language."""
    return translator()(template)


def translator(language: str | None = None) -> Translate:
    """Return a function like `_` for work that goes on outside the page's run, as a download does."""
    catalogue = translations(language or current_language())
    return lambda template: catalogue.get(template, template)


def say(phrase: Phrase) -> str:
    """Translate a phrase from the engine into the interface's language. It may hold users' text."""
    return phrase.render(_)


def labels(names: Mapping[Any, str]) -> Callable[[Any], str]:
    """Return a widget's `format_func`, translated now, since Streamlit also calls it outside a page's run."""
    return {option: _(name) for option, name in names.items()}.__getitem__


def current_language() -> str:
    """Return the code of the interface's language."""
    return st.session_state.get("language", "en")


def use_language(chosen: str | None) -> None:
    """Set the interface's language. Without a choice, it follows the browser."""
    st.session_state["language"] = chosen or nearest_language(st.context.locale or "en")


def nearest_language(browser_locale: str) -> str:
    """Return the interface language that best fits a browser's locale, or else English."""
    language, *rest = browser_locale.lower().split("-")
    if language == "zh":
        traditional = "hans" not in rest and {"hant", "tw", "hk", "mo"}.intersection(rest)
        return "zh_Hant" if traditional else "zh_Hans"
    return language if language in LANGUAGES else "en"


def language_name(code: str) -> str:
    """Return the name of a thread's language."""
    return Locale.parse(current_language()).languages.get(code, code)


def local_time(time: datetime) -> str:
    """Write when something happened in the workspace, on this computer's clock."""
    return f"{time.astimezone():%Y-%m-%d %H:%M}"


def catalogue_path(language: str) -> Path:
    """Return the path of a language's catalogue of translations."""
    return LOCALES / language / "LC_MESSAGES" / "messages.po"


@cache
def translations(language: str) -> Mapping[str, str]:
    """Load a language's translations by their English template, leaving out empty and fuzzy ones."""
    path = catalogue_path(language)
    if not path.exists():
        return {}
    with path.open("rb") as file:
        entries = [entry for entry in read_po(file) if entry.id and entry.string and not entry.fuzzy]
    return {str(entry.id): str(entry.string) for entry in entries}

"""The interface's language."""

from engine.phrases import Phrase


def _(template: str) -> str:
    """An English template in the interface's language."""
    return template


def say(phrase: Phrase) -> str:
    """A phrase from the engine in the interface's language. It may hold users' text."""
    return phrase.render(_)

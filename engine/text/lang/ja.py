"""Cuts Japanese into words. A word here is a short phrase: a stem with its endings and particles."""

from collections.abc import Iterable
from functools import cache

import budoux


def cut(run: str) -> Iterable[str]:
    """Cut a run of Japanese characters into short phrases with BudouX."""
    return _parser().parse(run)


@cache
def _parser() -> budoux.Parser:
    return budoux.load_default_japanese_parser()

"""Analysed scenarios, kept in memory only, so that a page's controls answer at once."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from engine.roles.analysis import Analysis
    from engine.roles.lexicon import Lexicon
    from engine.roles.signals import ReadThread


@dataclass(frozen=True)
class ReadCase:
    revision: int
    read: "ReadThread"
    people: dict[str, str]


@dataclass
class Remembered:
    """`contents` tells when everything must be read again, and `basis` when roles must be found again."""

    contents: object
    extended: "Lexicon"
    cases: dict[str, ReadCase] = field(default_factory=dict)
    basis: object = None
    analysis: "Analysis | None" = None


SCENARIOS: dict[str, Remembered] = {}
# Texts about a scenario without its participants' names, and a hash of those names.
LABELS: dict[tuple[str, ...], tuple[tuple[str, ...], int]] = {}


def forget_scenarios() -> None:
    """Called on every deletion, so that a deleted case's text doesn't linger here."""
    SCENARIOS.clear()
    LABELS.clear()

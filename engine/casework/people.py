"""Counts what the people in a case wrote and what was aimed at them. Nobody gets a score."""

from collections import Counter
from dataclasses import dataclass, field

from engine.assessments import Cue
from engine.casework.case import Case
from engine.workspace.cases import counts_by_author
from engine.workspace.database import reading


@dataclass(kw_only=True)
class Behaviour:
    """One author's messages in a case: all, those flagged, and others' flagged ones that are aimed at them.

    `aims` counts their flagged messages by the author at whom each is aimed, and `cues` their cues.
    """

    author: str
    messages: int = 0
    flagged: int = 0
    received: int = 0
    aims: Counter[str] = field(default_factory=Counter)
    cues: Counter[Cue] = field(default_factory=Counter)


def conduct_in(case: Case) -> list[Behaviour]:
    """Return each participant's conduct. Those whom the abuse involves most come first."""
    with reading() as db:
        written = counts_by_author(db, case.summary.id)
    found: dict[str | None, Behaviour] = {
        author: Behaviour(author=author, messages=written.get(author, 0)) for author in case.names
    }
    for concern in case.concerns.values():
        score = concern.score
        victim = score.aimed_at if score.flagged else None
        if own := found.get(concern.author):
            own.flagged += bool(score.flagged)
            own.cues.update(score.cues or ())
            own.aims.update([victim] if victim else [])
        if other := found.get(victim):
            other.received += 1
    return sorted(
        found.values(), key=lambda one: (-one.flagged - one.received, -one.cues.total(), -one.messages)
    )

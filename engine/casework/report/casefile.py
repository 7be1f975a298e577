"""Holds everything that a report may say of a case, and chooses the excerpt of a long chat."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from engine.assessments import Assessment, Cue
from engine.casework.ratings import Rating
from engine.phrases import Phrase
from engine.threads import Severity, Source, Thread


@dataclass(frozen=True, slots=True, kw_only=True)
class LogEntry:
    """`who` is None for what Upstander did by itself, and `message_id` names the message it concerns."""

    at: datetime
    who: str | None
    what: Phrase
    text: str = ""
    message_id: str | None = None


@dataclass(frozen=True, kw_only=True)
class CaseFile:
    """`assessment` is the machine's. `grade`, `flags` and `cues` are what people put in its place.

    The inbox goes by the grade `standing` and by `urgent`. `names` and the confirmed `roles` are by author.
    """

    thread: Thread
    assessment: Assessment
    names: Mapping[str, str]
    status: Phrase
    first_seen: datetime
    standing: Severity | None
    urgent: bool = False
    assignee: str | None = None
    grade: Severity | None = None
    flags: Mapping[str, bool] = field(default_factory=dict)
    cues: Mapping[str, tuple[Cue, ...]] = field(default_factory=dict)
    roles: Mapping[str, Phrase] = field(default_factory=dict)
    ratings: Mapping[str, Rating] = field(default_factory=dict)
    log: Sequence[LogEntry] = ()
    sources: Sequence[tuple[Source, datetime]] = ()

    def is_flagged(self, position: int) -> bool:
        """With people's overrules applied, like `cues_at`."""
        score = self.assessment.messages[position]
        return self.flags.get(score.id, bool(score.flagged))

    def cues_at(self, position: int) -> tuple[Cue, ...]:
        score = self.assessment.messages[position]
        return self.cues.get(score.id, score.cues or ())

    def is_worrying(self, position: int) -> bool:
        return self.is_flagged(position) or bool(self.cues_at(position))


MOST_MESSAGES = 1_000
MOST_CHARACTERS = 300_000
CONTEXT = 2

_OPENING, _ENDING, _OF_WORST_EPISODE = 5, 20, 200


def chosen_positions(case: CaseFile) -> list[int]:
    """Every message if they fit, and otherwise the most pressing ones with their neighbours, in order."""
    sizes = [len(message.text) for message in case.thread.messages]
    if len(sizes) <= MOST_MESSAGES and sum(sizes) <= MOST_CHARACTERS:
        return list(range(len(sizes)))
    chosen: set[int] = set()
    room = MOST_CHARACTERS
    for passage in _passages(case):
        for position in passage:
            if 0 <= position < len(sizes) and position not in chosen and sizes[position] <= room:
                chosen.add(position)
                room -= sizes[position]
                if len(chosen) == MOST_MESSAGES:
                    return sorted(chosen)
    return sorted(chosen)


def _passages(case: CaseFile) -> Iterator[Iterable[int]]:
    """The most important first."""
    messages, scores = case.thread.messages, case.assessment.messages
    positions = {message.id: position for position, message in enumerate(messages)}

    def in_context(position: int) -> list[int]:
        answered = positions.get(messages[position].reply_to or "", position)
        return [position, answered, *range(position - CONTEXT, position + CONTEXT + 1)]

    episode = case.assessment.worst_episode
    worst = range(positions[episode.first], positions[episode.last] + 1) if episode else range(0)
    corrected = {positions[id] for id in (*case.flags, *case.cues) if id in positions}
    pressing = sorted(
        corrected | set(filter(case.is_worrying, range(len(messages)))),
        key=lambda position: (
            position not in corrected,
            not scores[position].urgent_cues,
            not case.cues_at(position),
            position not in worst,
            -(scores[position].abuse or 0),
            position,
        ),
    )
    yield range(_OPENING)
    yield range(len(messages) - _ENDING, len(messages))
    yield from map(in_context, pressing)
    # With no verdict to go by, the latest messages are the likeliest reason for the case.
    yield worst[:_OF_WORST_EPISODE] if episode else reversed(range(len(messages)))

"""Everything that a report may say of a case, as the workspace holds it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from engine.assessments import Assessment, Cue
from engine.phrases import Phrase
from engine.threads import Severity, Source, Thread
from engine.triage.rubric import Rating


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

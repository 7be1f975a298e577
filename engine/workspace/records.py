"""What the workspace says of a case."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal, get_args

from engine.assessments import Cue, Validity
from engine.phrases import N_
from engine.threads import Severity

Status = Literal["new", "reviewing", "escalated", "no_action", "closed"]
STATUSES: tuple[Status, ...] = get_args(Status)
DECISIONS = STATUSES[1:]
WAITING: tuple[Status, ...] = ("new", "reviewing")
OPEN: tuple[Status, ...] = (*WAITING, "escalated")
FINISHED: tuple[Status, ...] = ("no_action", "closed")

STATUS_NAMES: Mapping[Status, str] = {
    "new": N_("New"),
    "reviewing": N_("Reviewing"),
    "escalated": N_("Escalated"),
    "no_action": N_("No action"),
    "closed": N_("Closed"),
}


@dataclass(frozen=True, slots=True, kw_only=True)
class CaseSummary:
    """A line of the inbox. `severity`, `priority`, `urgent`, `cues` and `flagged_count` have people's
    overrules applied; `model_severity` is what the model said.

    `thread_id` is the source's id, and `scope` says where author ids are valid: two cases' authors are the
    same account only if their scopes are equal. `revision` grows with every change that a decision could
    depend on. `due` is None once the case no longer waits.
    """

    id: str
    thread_id: str
    title: str | None
    file: str
    platform: str | None
    scope: str
    scenario: str | None
    demo: bool
    message_count: int
    status: Status
    assignee: str | None
    held: bool
    revision: int
    first_seen: datetime
    due: datetime | None
    model: str
    language: str
    validity: Validity
    model_severity: Severity | None
    severity: Severity | None
    priority: float | None
    urgent: bool
    cues: tuple[Cue, ...]
    flagged_count: int

    @property
    def label(self) -> str:
        """What to call the case: many exports give no title."""
        return self.title or f"{self.file} · {self.thread_id[:12]}"

    @property
    def overdue(self) -> bool:
        return self.due is not None and self.due < datetime.now(UTC)


@dataclass(frozen=True, slots=True, kw_only=True)
class SourceFile:
    """A file that held the case. `kept` is false for a picture, and once it went with a deleted case."""

    file: str
    hash: str
    reader: str
    added: datetime
    kept: bool

"""Defines the workspace's tables and the records read from them. Every change to a table needs a migration.

Evidence, the machine's verdicts and people's work sit in separate tables, so that rescoring
replaces the second kind and never touches the others.
"""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import Any, Literal, get_args

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    ColumnElement,
    Date,
    Dialect,
    Float,
    ForeignKey,
    ForeignKeyConstraint,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    UniqueConstraint,
    func,
    select,
    text,
)

from engine.assessments import Cue, ShownGrade, Validity
from engine.phrases import N_
from engine.threads import Severity
from engine.workspace.titles import default_title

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

Outcome = Literal["stopped", "lessened", "unresolved", "referred", "unproven", "not_bullying"]
OUTCOME_NAMES: Mapping[Outcome, str] = {
    "stopped": N_("It stopped"),
    "lessened": N_("It lessened"),
    "unresolved": N_("Not resolved"),
    "referred": N_("Referred to another service"),
    "unproven": N_("Couldn't be established"),
    "not_bullying": N_("It wasn't bullying"),
}
# The outcomes which say that no bullying was found.
UNFOUNDED: tuple[Outcome, ...] = ("unproven", "not_bullying")

BullyingKind = Literal[
    "insults", "threats", "exclusion", "rumours", "exposure", "impersonation", "sexual", "prejudice", "other"
]
BULLYING_NAMES: Mapping[BullyingKind, str] = {
    "insults": N_("Insults and mockery"),
    "threats": N_("Threats or blackmail"),
    "exclusion": N_("Leaving someone out"),
    "rumours": N_("Spreading rumours"),
    "exposure": N_("Sharing private details or pictures"),
    "impersonation": N_("Impersonation"),
    "sexual": N_("Sexual harassment"),
    "prejudice": N_("Racism or other prejudice"),
    "other": N_("Another kind"),
}


@dataclass(frozen=True, slots=True, kw_only=True)
class CaseSummary:
    """A line of the inbox, with workers' overrules applied. `model_severity` is what the model said.

    `grade` is the `severity` as it is shown. `target` is the author who is most attacked, and `target_name`
    is their real name.

    `thread_id` is the source's id, and `scope` says where author ids are valid: two cases' authors are the
    same account only if their scopes are equal. `revision` grows with every change that a decision could
    depend on. `due` is None once the case no longer waits. `new_messages` have arrived since the last decision,
    and `danger_since` is when the first of them brought new danger. `own_title` is a worker's.
    """

    id: str
    thread_id: str
    title: str | None
    own_title: str | None
    file: str
    platform: str | None
    scope: str
    scenario: str | None
    demo: bool
    message_count: int
    new_messages: int
    danger_since: datetime | None
    status: Status
    assignee: str | None
    group: str | None
    review_on: date | None
    outcome: Outcome | None
    bullying_kind: BullyingKind | None
    held: bool
    revision: int
    first_seen: datetime
    due: datetime | None
    model: str
    language: str
    validity: Validity
    model_severity: Severity | None
    severity: Severity | None
    grade: ShownGrade
    priority: float | None
    urgent: bool
    target: str | None
    target_name: str | None
    cues: tuple[Cue, ...]
    flagged_count: int

    @property
    def label(self) -> str:
        """What to call the case: many exports give no title."""
        return self.own_title or self.title or default_title(self.file, self.thread_id)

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


metadata = MetaData()


class Moment(TypeDecorator[datetime]):
    """An aware time, stored as seconds since the epoch."""

    impl = Float
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> float | None:
        return value.timestamp() if value else None

    def process_result_value(self, value: Any, dialect: Dialect) -> datetime | None:
        return None if value is None else datetime.fromtimestamp(value, UTC)


def case_column(name: str = "case_id", *, primary_key: bool = True) -> Column[str]:
    """A reference to a case that is deleted with it."""
    reference = ForeignKey("cases.id", ondelete="CASCADE")
    return Column(name, Text, reference, primary_key=primary_key, nullable=False, index=not primary_key)


def among(column: ColumnElement[Any], values: Iterable[object]) -> ColumnElement[bool]:
    """`IN` for any number of values, which SQLite's limit on parameters would not allow."""
    return column.in_(select(func.json_each(json.dumps(list(values))).table_valued("value")))


cases = Table(
    "cases",
    metadata,
    Column("id", Text, primary_key=True),
    Column("thread_id", Text, nullable=False),
    Column("platform", Text),
    Column("platform_wide", Boolean, nullable=False),
    Column("scope", Text, nullable=False),
    Column("title", Text),
    Column("own_title", Text),
    Column("scenario", Text, index=True),
    Column("demo", Boolean, nullable=False),
    Column("message_count", Integer, nullable=False),
    Column("folded", Text, nullable=False),
    Column("first_seen", Moment, nullable=False),
    Column("waiting_since", Moment, nullable=False),
    Column("new_abuse_at", Moment),
    Column("danger_since", Moment),
    Column("last_activity", Moment, nullable=False),
    Column("status", Text, nullable=False),
    Column("assignee", Text),
    # The class, year or school that the case belongs to.
    Column("group", Text),
    Column("review_on", Date),
    Column("outcome", Text),
    Column("bullying_kind", Text),
    Column("held", Boolean, nullable=False),
    Column("revision", Integer, nullable=False),
)

# Evidence

originals = Table(
    "originals",
    metadata,
    Column("hash", Text, primary_key=True),
    Column("content", LargeBinary, nullable=False),
)

sources = Table(
    "sources",
    metadata,
    case_column(),
    Column("hash", Text, primary_key=True),
    Column("thread_id", Text, primary_key=True, index=True),
    Column("file", Text, nullable=False),
    Column("reader", Text, nullable=False),
    Column("added", Moment, nullable=False),
)

threads = Table(
    "threads",
    metadata,
    case_column(),
    Column("known_severity", Text),
    Column("markers", JSON, nullable=False),
)

messages = Table(
    "messages",
    metadata,
    case_column(),
    Column("position", Integer, primary_key=True),
    Column("id", Text, nullable=False),
    Column("author", Text),
    Column("time", Text),
    Column("text", Text, nullable=False),
    Column("folded", Text, nullable=False),
    Column("fingerprint", Integer, nullable=False, index=True),
    Column("loose_fingerprint", Integer, index=True),
    Column("details", JSON(none_as_null=True)),
    UniqueConstraint("case_id", "id"),
)

# Accounts that share a `person` are one human, which a worker says, or an export that has both as one.
accounts = Table(
    "accounts",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("scope", Text, nullable=False),
    Column("author", Text, nullable=False),
    Column("person", Text, nullable=False, index=True),
    UniqueConstraint("scope", "author"),
)

participants = Table(
    "participants",
    metadata,
    case_column(),
    Column("author", Text, primary_key=True),
    Column("account_id", Integer, ForeignKey("accounts.id"), nullable=False, index=True),
    Column("name", Text, nullable=False),
    Column("profile", JSON(none_as_null=True)),
    # The name and the author's id, as search compares them.
    Column("folded", Text),
)

# A case that may be the same conversation as an earlier one, and a worker's `answer` if it is not.
twins = Table(
    "twins",
    metadata,
    case_column(),
    Column("earlier_id", Text, ForeignKey("cases.id", ondelete="CASCADE"), primary_key=True, index=True),
    Column("shared", Integer, nullable=False),
    Column("renamed", Integer, nullable=False),
    Column("shift", Integer, nullable=False),
    Column("answer", Text),
)

# What was joined to a case, with a compressed `snapshot` of both sides from which that can be undone.
merges = Table(
    "merges",
    metadata,
    Column("id", Integer, primary_key=True),
    case_column(primary_key=False),
    Column("at", Moment, nullable=False),
    Column("other_id", Text),
    Column("file", Text, nullable=False),
    Column("same_file", Boolean, nullable=False),
    Column("added", Integer, nullable=False),
    Column("aliases", JSON, nullable=False),
    Column("snapshot", LargeBinary, nullable=False),
    sqlite_autoincrement=True,
)

# The messages, by id, that joined a case after it was opened and since its last decision.
arrivals = Table(
    "arrivals",
    metadata,
    case_column(),
    Column("subject", Text, primary_key=True),
)

# The machine's verdicts

grades = Table(
    "grades",
    metadata,
    case_column(),
    Column("model", Text, nullable=False),
    Column("language", Text, nullable=False),
    Column("validity", Text, nullable=False),
    Column("severity", Text),
    Column("priority", Float),
    Column("urgent", Boolean, nullable=False),
    Column("probabilities", JSON(none_as_null=True)),
    Column("episodes", JSON, nullable=False),
    Column("reasons", JSON, nullable=False),
    Column("target", Text),
)

scores = Table(
    "scores",
    metadata,
    case_column(),
    Column("position", Integer, primary_key=True),
    Column("abuse", Float),
    Column("flagged", Boolean),
    Column("cues", Text),
    Column("urgent_cues", Text, nullable=False),
    Column("weights", Text, nullable=False),
    Column("stance", Text),
    Column("aimed_at", Text),
    Column("behaviours", JSON(none_as_null=True)),
)

# A query that has this condition word for word reads only the few messages that are flagged or have a cue.
WORRYING = text("(flagged OR cues != '')")
Index("ix_scores_worrying", scores.c.case_id, scores.c.position, sqlite_where=WORRYING)

# What everyone is shown: the machine's verdict with people's overrules applied.
standings = Table(
    "standings",
    metadata,
    case_column(),
    Column("grade", Text, nullable=False),
    Column("severity", Text),
    Column("priority", Float),
    Column("urgent", Boolean, nullable=False),
    Column("target", Text),
    Column("cues", Text, nullable=False),
    Column("flagged_count", Integer, nullable=False),
    Column("quoted_position", Integer),
    Column("probabilities", JSON(none_as_null=True)),
    Column("reasons", JSON, nullable=False),
    # By message id, the scores that differ from the machine's.
    Column("corrections", JSON, nullable=False),
)

# People's work

events = Table(
    "events",
    metadata,
    Column("id", Integer, primary_key=True),
    case_column(primary_key=False),
    Column("at", Moment, nullable=False),
    Column("who", Text),
    Column("kind", Text, nullable=False),
    Column("subject", Text),
    Column("value", Text),
    Column("text", Text, nullable=False),
)

actions = Table(
    "actions",
    metadata,
    Column("id", Integer, primary_key=True),
    case_column(primary_key=False),
    Column("what", Text, nullable=False),
    Column("who", Text, nullable=False),
    Column("due", Date, nullable=False),
    Column("done_at", Moment),
    sqlite_autoincrement=True,
)

overrules = Table(
    "overrules",
    metadata,
    case_column(),
    Column("kind", Text, primary_key=True),
    Column("subject", Text, primary_key=True),
    Column("value", Text, nullable=False),
    Column("who", Text, nullable=False),
    Column("at", Moment, nullable=False),
)

# Whom a worker names as a case's target. One who never writes is a participant whose `author` is their name.
targets = Table(
    "targets",
    metadata,
    case_column(),
    Column("author", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("code_names", JSON, nullable=False),
)

ratings = Table(
    "ratings",
    metadata,
    case_column(),
    Column("rater", Text, primary_key=True),
    Column("intent", Integer),
    Column("repetition", Integer),
    Column("aggression", Integer),
)

# What workers wrote on a person's record, under the key that her accounts share. A case's summary and the
# messages picked for a brief are entries of the case's log.
pupils = Table(
    "pupils",
    metadata,
    Column("person", Text, primary_key=True),
    Column("names", JSON, nullable=False),
    Column("summary", Text, nullable=False),
)

trainings = Table(
    "trainings",
    metadata,
    case_column(),
    Column("model", Text, primary_key=True),
)

# No reference to its case, which it outlives.
accesses = Table(
    "accesses",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("at", Moment, nullable=False),
    Column("who", Text, nullable=False),
    Column("action", Text, nullable=False),
    Column("case_id", Text, nullable=False, index=True),
)

settings = Table(
    "settings",
    metadata,
    Column("key", Text, primary_key=True),
    Column("value", JSON, nullable=False),
)

# Labelling, on pseudonymised copies

labelling_sets = Table(
    "labelling_sets",
    metadata,
    Column("id", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("owner", Text),
    Column("shared_with", JSON, nullable=False),
    Column("sorted_by", Text),
    Column("created", Moment, nullable=False),
    Column("last_activity", Moment, nullable=False),
)

labelling_threads = Table(
    "labelling_threads",
    metadata,
    Column("id", Text, primary_key=True),
    Column("set_id", Text, ForeignKey("labelling_sets.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("platform", Text),
)

# The cases that a set's thread is a copy of. Deleting any of them deletes the thread.
labelling_cases = Table(
    "labelling_cases",
    metadata,
    case_column(),
    Column(
        "thread_id",
        Text,
        ForeignKey("labelling_threads.id", ondelete="CASCADE"),
        primary_key=True,
        index=True,
    ),
)

# `first` and `parent` are the positions of the thread's opening and of the message that this one replies to.
# One without text has no `certainty`, and is only context. `disclosed` says that its answers have been shown.
labelling_messages = Table(
    "labelling_messages",
    metadata,
    Column("set_id", Text, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column(
        "thread_id", Text, ForeignKey("labelling_threads.id", ondelete="CASCADE"), nullable=False, index=True
    ),
    Column("first", Integer, nullable=False),
    Column("parent", Integer),
    Column("certainty", Float),
    Column("disclosed", Boolean, nullable=False),
    Column("record", JSON, nullable=False),
)

# A rater's own answer, or the one that `settles` a disagreement.
labelling_answers = Table(
    "labelling_answers",
    metadata,
    Column("set_id", Text, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("settles", Boolean, primary_key=True),
    Column("rater", Text, primary_key=True),
    Column("answer", Text, nullable=False),
    Column("at", Moment, nullable=False),
    ForeignKeyConstraint(
        ["set_id", "position"],
        ["labelling_messages.set_id", "labelling_messages.position"],
        ondelete="CASCADE",
    ),
)

# Background work

jobs = Table(
    "jobs",
    metadata,
    Column("id", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("title", Text, nullable=False),
    Column("arguments", JSON, nullable=False),
    Column("state", Text, nullable=False),
    Column("started", Moment, nullable=False),
    Column("share", Float, nullable=False),
    Column("note", Text, nullable=False),
    Column("curves", JSON, nullable=False),
    Column("result", JSON(none_as_null=True)),
    Column("owner", Text),
)

job_files = Table(
    "job_files",
    metadata,
    Column("job_id", Text, ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True),
    Column("name", Text, primary_key=True),
    Column("content", LargeBinary, nullable=False),
)

# The cases whose text a job holds. Deleting any of them deletes the job.
job_cases = Table(
    "job_cases",
    metadata,
    case_column(),
    Column("job_id", Text, ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True),
)

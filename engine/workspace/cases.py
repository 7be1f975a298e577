"""Stores and loads a case's thread, source files, people and scores."""

import json
import secrets
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, fields, replace
from datetime import UTC, date, datetime
from hashlib import blake2b
from typing import Any, cast

from sqlalchemy import ColumnElement, Connection, Row, and_, bindparam, exists, func, literal_column, select

from engine.assessments import Assessment, Cue, Episode, MessageScore, Reason, SentenceWeight, WordWeight
from engine.errors import InputError
from engine.phrases import N_
from engine.scoring.named_target import NamedTarget
from engine.text import fold
from engine.threads import Marker, Message, Profile, Source, Thread, instant
from engine.workspace.alignment import wording
from engine.workspace.pupil_notes import join_typed
from engine.workspace.schema import (
    SourceFile,
    accounts,
    among,
    cases,
    grades,
    messages,
    originals,
    participants,
    scores,
    sources,
    targets,
    threads,
)

# These platforms' exports give people's names but no ids, and two chats can each have a different "Alex Chen".
NAMES_ONLY = frozenset({"messenger", "instagram"})

# Words shorter than this, such as "ok", are in too many cases to look one up by.
_COMMON_BYTES = 10


def fingerprint(message: Message) -> int:
    """Return the author, time and text as one 64-bit number."""
    return _digest([message.author, message.time and instant(message.time), message.text])


def loose_fingerprint(message: Message) -> int:
    """Return a 64-bit number that a message keeps under another name and, unless it is short, on another clock."""
    words = wording(message.text)
    is_common = len(words.encode()) < _COMMON_BYTES
    return _digest([words, instant(message.time) // 60 if is_common and message.time else None])


def _digest(values: list[object]) -> int:
    return int.from_bytes(blake2b(json.dumps(values).encode(), digest_size=8).digest(), signed=True)


def author_scope(thread: Thread, file: str, *, platform_wide: bool) -> str:
    """Return where a thread's author ids are valid: on its platform, in its `file`, or in the thread alone."""
    scope = thread.platform if platform_wide and thread.platform else file
    return f"{scope}:{thread.id}" if thread.platform in NAMES_ONLY else scope


def authors_of(thread: Thread) -> list[str]:
    """Return everyone who has a message, a marker or a profile in a thread, in order of appearance."""
    lines: tuple[Message | Marker, ...] = (*thread.messages, *thread.markers)
    named = [
        *(line.author for line in lines),
        *(marker.subject for marker in thread.markers),
        *thread.profiles,
    ]
    return list(dict.fromkeys(author for author in named if author is not None))


_APPEARANCES = select(
    *participants.c["case_id", "author", "name", "account_id"], accounts.c.person
).select_from(participants.join(accounts).join(cases))


@dataclass(frozen=True, slots=True, kw_only=True)
class Appearance:
    """One of a person's accounts in one case."""

    person: str
    account_id: int
    case_id: str
    author: str
    name: str


def person_keys(db: Connection, case_id: str) -> dict[str, str]:
    """Return each author's person key."""
    query = select(participants.c.author, accounts.c.person).join(accounts)
    return {row.author: row.person for row in db.execute(query.where(participants.c.case_id == case_id))}


def person_names(db: Connection, case_id: str) -> dict[str, str]:
    """Return each author's name, in the order of first appearance."""
    query = select(participants.c.author, participants.c.name).where(participants.c.case_id == case_id)
    return {row.author: row.name for row in db.execute(query.order_by(literal_column("rowid")))}


def names_in_scenario(db: Connection, scenario: str) -> dict[str, str]:
    """Return a scenario's names by author, in order. Where two files use one id, the later name is its own key."""
    query = select(participants.c.author, participants.c.name).join(cases).where(cases.c.scenario == scenario)
    names: dict[str, str] = {}
    for row in db.execute(query.order_by(literal_column("participants.rowid"))):
        if names.setdefault(row.author, row.name) != row.name:
            names[row.name] = row.name
    return names


def appearances_of(db: Connection, person: str) -> list[Appearance]:
    """Return each account of a person in each case, oldest case first."""
    rows = db.execute(_APPEARANCES.where(accounts.c.person == person).order_by(cases.c.first_seen))
    return [Appearance(**row._asdict()) for row in rows]


def merge_people(db: Connection, alias: str, person: str) -> list[str]:
    """Make two people one, and return the cases in which that person has several accounts."""
    join_typed(db, alias, person)
    _rekey(db, accounts.c.person == alias, person)
    return _cases_with_aliases(db, person)


def separate_person(db: Connection, account_id: int) -> list[str]:
    """Make an account a person of its own, and return the cases in which its person had several."""
    person = db.scalar(select(accounts.c.person).where(accounts.c.id == account_id))
    case_ids = _cases_with_aliases(db, person) if person else []
    _rekey(db, accounts.c.id == account_id, new_key())
    return case_ids


def _cases_with_aliases(db: Connection, person: str) -> list[str]:
    query = select(participants.c.case_id).join(accounts).where(accounts.c.person == person)
    return list(db.scalars(query.group_by(participants.c.case_id).having(func.count() > 1)))


def new_key() -> str:
    """Return a random key for a person."""
    return secrets.token_hex(8)


def _rekey(db: Connection, which: ColumnElement[bool], person: str) -> None:
    touched = select(participants.c.case_id).join(accounts).where(which)
    db.execute(cases.update().where(cases.c.id.in_(touched)).values(revision=cases.c.revision + 1))
    db.execute(accounts.update().where(which).values(person=person))


# No vowels, so that an id spells no word, and nothing that is misread on paper.
_ID_CHARACTERS = "23456789bcdfghjkmnpqrstvwxz"
_DETAILS = {field.name: field.default for field in fields(Message) if field.name not in messages.c}

_ACCOUNT = select(accounts.c.id).where(
    accounts.c.scope == bindparam("of"), accounts.c.author == bindparam("by")
)
_SAVE_PARTICIPANT = participants.insert().values(
    author=bindparam("by"), account_id=_ACCOUNT.scalar_subquery()
)


def _new_id() -> str:
    """Return an id that starts with a letter, so that no spreadsheet takes it for a number."""
    return secrets.choice(_ID_CHARACTERS[8:]) + "".join(secrets.choice(_ID_CHARACTERS) for _ in range(8))


def case_row(db: Connection, case_id: str) -> Row[Any]:
    """Return a case's row, or raise `InputError` if there is no such case."""
    row = db.execute(cases.select().where(cases.c.id == case_id)).first()
    if row is None:
        raise InputError(N_("There is no case {id} in this workspace."), id=case_id)
    return row


def update_case(db: Connection, case_id: str, **values: object) -> None:
    """Set columns of a case's row."""
    db.execute(cases.update().where(cases.c.id == case_id), values)


def create_case(db: Connection, thread: Thread, *, scope: str, platform_wide: bool, demo: bool) -> str:
    """Create an empty case for a thread, which `save_thread` then fills. `scope` names the thread's file."""
    now = datetime.now(UTC)
    values = {
        "id": (case_id := _new_id()),
        "thread_id": thread.id,
        "platform": thread.platform,
        "platform_wide": platform_wide,
        "scope": author_scope(thread, scope, platform_wide=platform_wide),
        "scenario": thread.scenario,
        "demo": demo,
        "message_count": 0,
        "folded": "",
        "first_seen": now,
        "waiting_since": now,
        "last_activity": now,
        "status": "new",
        "held": False,
        "revision": 0,
    }
    db.execute(cases.insert(), values)
    return case_id


def save_thread(db: Connection, case_id: str, thread: Thread) -> None:
    """Replace a case's messages, markers and participants with a thread's."""
    db.execute(messages.delete().where(messages.c.case_id == case_id))
    if thread.messages:
        db.execute(
            messages.insert(), [_message_values(case_id, *each) for each in enumerate(thread.messages)]
        )
    markers = [asdict(marker) | {"time": _written(marker.time)} for marker in thread.markers]
    db.execute(
        threads.insert().prefix_with("OR REPLACE"),
        {"case_id": case_id, "known_severity": thread.severity, "markers": markers},
    )
    update_case(
        db, case_id, title=thread.title, message_count=len(thread.messages), last_activity=datetime.now(UTC)
    )
    save_people(db, case_id, thread)


def save_people(db: Connection, case_id: str, thread: Thread) -> None:
    """Store a thread's authors and the case's named target as its participants, and every name that finds it."""
    case, target = case_row(db, case_id), load_target(db, case_id)
    names = {author: thread.name_of(author) for author in authors_of(thread)}
    file = thread.source.file if thread.source else None
    searchable = [case_id, case.thread_id, thread.title, case.own_title, file]
    if target:
        names.setdefault(target.author, target.name)
        searchable += target.code_names
    _save_participants(db, case_id, case.scope, names, thread.profiles)
    searchable += [*names, *names.values()]
    update_case(db, case_id, folded="\n".join(map(fold, filter(None, dict.fromkeys(searchable)))))


def load_targets(db: Connection, *where: ColumnElement[bool]) -> list[NamedTarget]:
    """Return the targets that workers have named."""
    rows = db.execute(targets.select().where(*where))
    return [NamedTarget(author=row.author, name=row.name, code_names=tuple(row.code_names)) for row in rows]


def load_target(db: Connection, case_id: str) -> NamedTarget | None:
    """Return the target that a worker has named for a case."""
    return next(iter(load_targets(db, targets.c.case_id == case_id)), None)


def save_target(db: Connection, case_id: str, target: NamedTarget | None) -> None:
    """Store a case's named target, or remove it. `save_people` then makes them a participant."""
    db.execute(targets.delete().filter_by(case_id=case_id))
    if target:
        db.execute(targets.insert(), asdict(target) | {"case_id": case_id})


def load_thread(db: Connection, case_id: str, *, whole: bool = True) -> Thread:
    """Return the thread under its case's id, with the first file that held it as its source.

    Unless it is `whole`, it has no messages or profiles.
    """
    case = case_row(db, case_id)
    people = db.execute(participants.select().where(participants.c.case_id == case_id)) if whole else ()
    first = source_files(db, case_id)[0]
    return Thread(
        id=case_id,
        messages=load_messages(db, case_id) if whole else (),
        title=case.title,
        platform=case.platform,
        scenario=case.scenario,
        severity=db.scalar(select(threads.c.known_severity).where(threads.c.case_id == case_id)),
        profiles={row.author: _profile_from(row.profile) for row in people if row.profile is not None},
        markers=load_markers(db, case_id),
        source=Source(file=first.file, hash=first.hash, reader=first.reader),
    )


def load_messages(db: Connection, case_id: str) -> tuple[Message, ...]:
    """Return a case's messages in order."""
    rows = db.execute(messages.select().where(messages.c.case_id == case_id).order_by(messages.c.position))
    return tuple(map(message_from, rows))


def load_markers(db: Connection, case_id: str) -> tuple[Marker, ...]:
    """Return a case's markers, such as stickers and media."""
    markers = db.execute(select(threads.c.markers).where(threads.c.case_id == case_id)).scalar_one()
    return tuple(Marker(**marker | {"time": _parsed(marker["time"])}) for marker in markers)


def message_from(row: Row[Any]) -> Message:
    """Return the message that a row holds."""
    return Message(id=row.id, text=row.text, author=row.author, time=_parsed(row.time), **row.details or {})


def keep_original(db: Connection, hash: str, content: bytes) -> None:
    """Store a file as evidence, unless it is stored already."""
    if not db.scalar(select(exists().where(originals.c.hash == hash))):
        db.execute(originals.insert(), {"hash": hash, "content": content})


def load_original(db: Connection, hash: str) -> bytes:
    """Return the stored file with this hash."""
    return db.execute(select(originals.c.content).where(originals.c.hash == hash)).scalar_one()


def add_source(db: Connection, case_id: str, source: Source, thread_id: str) -> None:
    """Record that a file held a case's lines, under that thread id."""
    values = asdict(source) | {"case_id": case_id, "thread_id": thread_id, "added": datetime.now(UTC)}
    db.execute(sources.insert().prefix_with("OR IGNORE"), values)


def source_files(db: Connection, case_id: str) -> list[SourceFile]:
    """Return the files that held a case's lines, oldest first."""
    kept = exists().where(originals.c.hash == sources.c.hash).label("kept")
    query = select(sources.c.file, sources.c.hash, sources.c.reader, sources.c.added, kept)
    rows = db.execute(query.where(sources.c.case_id == case_id).order_by(sources.c.added))
    return [SourceFile(**row._asdict()) for row in rows]


def _save_participants(
    db: Connection, case_id: str, scope: str, names: Mapping[str, str], known: Mapping[str, Profile]
) -> None:
    db.execute(participants.delete().where(participants.c.case_id == case_id))
    if names:
        db.execute(
            accounts.insert().prefix_with("OR IGNORE"),
            [{"scope": scope, "author": author, "person": new_key()} for author in names],
        )
        profiles = {author: _profile_values(profile) for author, profile in known.items()}
        db.execute(
            _SAVE_PARTICIPANT,
            [
                {"case_id": case_id, "of": scope, "by": author, "name": name, "profile": profiles.get(author)}
                | {"folded": folded_names(name, author)}
                for author, name in names.items()
            ],
        )


def folded_names(name: str, author: str) -> str:
    """Return a participant's name and id as search compares them."""
    return "\n".join(map(fold, dict.fromkeys([name, author])))


def _message_values(case_id: str, position: int, message: Message) -> dict[str, object]:
    details = {
        name: value for name, unset in _DETAILS.items() if (value := getattr(message, name)) is not unset
    }
    return {
        "case_id": case_id,
        "position": position,
        "id": message.id,
        "author": message.author,
        "time": _written(message.time),
        "text": message.text,
        "folded": fold(message.text),
        "fingerprint": fingerprint(message),
        "loose_fingerprint": loose_fingerprint(message),
        "details": details or None,
    }


def _profile_values(profile: Profile) -> dict[str, object]:
    return {name: value for name, value in asdict(profile).items() if value is not None}


def _profile_from(values: Mapping[str, Any]) -> Profile:
    return Profile(**{**values, "history": tuple(values["history"])})


def _written(time: datetime | None) -> str | None:
    return time.isoformat() if time else None


def _parsed(time: str | None) -> datetime | None:
    return datetime.fromisoformat(time) if time else None


SCORED_MESSAGES = messages.join(
    scores, and_(scores.c.case_id == messages.c.case_id, scores.c.position == messages.c.position)
)
SCORE_COLUMNS = scores.c["abuse", "flagged", "cues", "urgent_cues", "stance", "aimed_at", "behaviours"]

_VERDICT = ("severity", "priority", "urgent", "target", "probabilities")


def verdict_values(assessment: Assessment) -> dict[str, Any]:
    """Return the columns that the machine's grade and a case's standing have in common."""
    values = {name: getattr(assessment, name) for name in _VERDICT}
    return values | {"reasons": [asdict(reason) for reason in assessment.reasons]}


def verdict_from(row: Row[Any]) -> dict[str, Any]:
    """Return the fields of an assessment that `verdict_values` stored."""
    reasons = tuple(Reason(**each | {"message_ids": tuple(each["message_ids"])}) for each in row.reasons)
    return {name: getattr(row, name) for name in _VERDICT} | {"reasons": reasons}


def save_assessment(db: Connection, case_id: str, assessment: Assessment) -> None:
    """Replace the machine's grade and scores for a case."""
    values = verdict_values(assessment) | {
        "case_id": case_id,
        "model": assessment.model,
        "language": assessment.language,
        "validity": assessment.validity,
        "episodes": [asdict(episode) for episode in assessment.episodes],
    }
    db.execute(grades.insert().prefix_with("OR REPLACE"), values)
    db.execute(scores.delete().where(scores.c.case_id == case_id))
    if assessment.messages:
        db.execute(
            scores.insert(), [_score_values(case_id, *each) for each in enumerate(assessment.messages)]
        )


def load_grade(db: Connection, case_id: str) -> Assessment:
    """Return the machine's assessment without its messages, which is quick however long the thread."""
    row = db.execute(grades.select().where(grades.c.case_id == case_id)).one()
    return Assessment(
        id=case_id,
        model=row.model,
        language=row.language,
        validity=row.validity,
        messages=(),
        episodes=tuple(Episode(**episode) for episode in row.episodes),
        **verdict_from(row),
    )


def load_assessment(db: Connection, case_id: str, *, weights: bool = True) -> Assessment:
    """Return the machine's assessment. Its labels and attention `weights` are most of the time that this takes."""
    columns = [*SCORE_COLUMNS, scores.c.weights] if weights else SCORE_COLUMNS
    query = select(messages.c.id, *columns).select_from(SCORED_MESSAGES).where(messages.c.case_id == case_id)
    rows = db.execute(query.order_by(messages.c.position))
    found = tuple(score_from(row, row.weights if weights else None) for row in rows)
    return replace(load_grade(db, case_id), messages=found)


def score_from(row: Row[Any], weights: str | None = None) -> MessageScore:
    """Return the score that a row holds, with its stored `weights` if they are given."""
    labels, sentences = json.loads(weights) if weights else (None, None)
    return MessageScore(
        id=row.id,
        abuse=row.abuse,
        flagged=row.flagged,
        cues=None if row.cues is None else cues_from(row.cues),
        urgent_cues=cues_from(row.urgent_cues),
        stance=row.stance,
        aimed_at=row.aimed_at,
        labels=labels,
        behaviours=row.behaviours,
        sentences=None if sentences is None else tuple(_sentence_from(*each) for each in sentences),
    )


def cues_from(stored: str) -> tuple[Cue, ...]:
    """Return the cues that are stored as one string."""
    return cast(tuple[Cue, ...], tuple(stored.split()))


def _score_values(case_id: str, position: int, score: MessageScore) -> dict[str, object]:
    labels = score.labels and {name: _short(value) for name, value in score.labels.items()}
    sentences = score.sentences and [_sentence_values(sentence) for sentence in score.sentences]
    return {
        "case_id": case_id,
        "position": position,
        "abuse": score.abuse,
        "flagged": score.flagged,
        "cues": None if score.cues is None else " ".join(score.cues),
        "urgent_cues": " ".join(score.urgent_cues),
        "stance": score.stance,
        "aimed_at": score.aimed_at,
        "behaviours": score.behaviours,
        "weights": json.dumps([labels, sentences], separators=(",", ":")),
    }


def _sentence_values(sentence: SentenceWeight) -> list[object]:
    words = [(word.start, word.end, _short(word.attention)) for word in sentence.words]
    return [sentence.start, sentence.end, _short(sentence.attention), words]


def _sentence_from(start: int, end: int, attention: float, words: list[list[Any]]) -> SentenceWeight:
    weights = tuple(WordWeight(start=first, end=last, attention=weight) for first, last, weight in words)
    return SentenceWeight(start=start, end=end, attention=attention, words=weights)


def _short(weight: float) -> float:
    """Round to three significant digits: weights outnumber words, and full precision would triple the file."""
    return float(f"{weight:.3g}")


def by_id(db: Connection, case_id: str, ids: Collection[str]) -> dict[str, Message]:
    """Return a case's messages with these ids, by id."""
    rows = db.execute(messages.select().where(messages.c.case_id == case_id, messages.c.id.in_(ids)))
    return {row.id: message_from(row) for row in rows}


def message_positions(db: Connection, case_id: str, ids: Collection[str]) -> dict[str, int]:
    """Return the position in a case of each message with one of these ids."""
    query = select(messages.c.id, messages.c.position).where(messages.c.case_id == case_id)
    return {row.id: row.position for row in db.execute(query.where(among(messages.c.id, ids)))}


def positions_saying(db: Connection, case_id: str, term: str) -> list[int]:
    """Return the positions of a case's messages whose folded text holds `term`."""
    query = select(messages.c.position).where(messages.c.case_id == case_id)
    return list(
        db.scalars(query.where(func.instr(messages.c.folded, term) > 0).order_by(messages.c.position))
    )


def wall_clocks(db: Connection, case_id: str) -> list[datetime | None]:
    """Return each message's time as written, without its offset."""
    query = select(func.substr(messages.c.time, 1, 19)).where(messages.c.case_id == case_id)
    return [
        time and datetime.fromisoformat(time)
        for time in db.scalars(query.order_by(messages.c.position)).all()
    ]


def messages_by_day(db: Connection, case_id: str, authors: Collection[str] = ()) -> dict[date, int]:
    """Count a case's messages, or those of some `authors`, on each day as it is written."""
    day = func.substr(messages.c.time, 1, 10).label("day")
    query = select(day, func.count().label("total")).where(messages.c.case_id == case_id, day.is_not(None))
    if authors:
        query = query.where(among(messages.c.author, authors))
    return {date.fromisoformat(row.day): row.total for row in db.execute(query.group_by(day))}


def counts_by_author(db: Connection, case_id: str) -> dict[str, int]:
    """Return how many of a case's messages each author wrote."""
    query = select(messages.c.author, func.count().label("total")).where(messages.c.case_id == case_id)
    return {row.author: row.total for row in db.execute(query.group_by(messages.c.author))}
